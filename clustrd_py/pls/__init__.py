"""R's pls 2.9-0: partial least squares and principal component regression."""

from typing import TYPE_CHECKING

from clustrd_py.lazy import on_first_use
from clustrd_py.pls.algorithms.methods import Recipe
from clustrd_py.pls.assembly import from_arrays
from clustrd_py.pls.call import ModelCall
from clustrd_py.pls.discriminant.fitting import plsda
from clustrd_py.pls.discriminant.model import Plsda
from clustrd_py.pls.extract import (
    Yloadings,
    Yscores,
    compnames,
    explvar,
    loading_weights,
    loadings,
    prednames,
    respnames,
    scores,
)
from clustrd_py.pls.fits.direct import cppls_fit, kernelpls_fit, simpls_fit, svdpc_fit
from clustrd_py.pls.fits.iterative import (
    nipals_fit,
    nipalspc_fit,
    oscorespls_fit,
    widekernelpls_fit,
)
from clustrd_py.pls.functions import cppls, mvr, nipals, nipalspcr, pcr, plsr
from clustrd_py.pls.importance import selratio, vip
from clustrd_py.pls.inference import JackTest, jack_test, var_jack
from clustrd_py.pls.matrix_columns import with_matrix
from clustrd_py.pls.metrics import Metrics
from clustrd_py.pls.model import Mvr
from clustrd_py.pls.notation import Notation
from clustrd_py.pls.options import pls_options
from clustrd_py.pls.outliers.diagnostics import Diagnostics
from clustrd_py.pls.preprocessing import Msc, Stdized, msc, stdize
from clustrd_py.pls.resampling.double import double_cv
from clustrd_py.pls.resampling.double_result import DoubleCV
from clustrd_py.pls.resampling.permutation import PermutationTest, permutation_test
from clustrd_py.pls.resampling.replicates import resample
from clustrd_py.pls.resampling.resampled import Resampled
from clustrd_py.pls.results import Fit, StrippedFit
from clustrd_py.pls.spectra import detrend, savgol, snv
from clustrd_py.pls.splitting import KennardStone, kennard_stone
from clustrd_py.pls.training import TrainingData
from clustrd_py.pls.validation.crossval import crossval
from clustrd_py.pls.validation.result import Validation
from clustrd_py.pls.validation.segments import Segments, cvsegments, fac2seg
from clustrd_py.pls.validation.selection import selectNcomp
from clustrd_py.pls.validation.statistics import MSEP, R2, RMSEP, ValStats, mvrValstats
from clustrd_py.pls.validation.values import MvrVal

if TYPE_CHECKING:
    from clustrd_py.plots.pls.components import corrplot, loadingplot, scoreplot
    from clustrd_py.plots.pls.curves import coefplot, validationplot
    from clustrd_py.plots.pls.predictions import predplot, predplotXy
else:
    # The plots build on this package, so they are imported when they are asked for.
    __getattr__ = on_first_use(
        __name__,
        {
            "clustrd_py.plots.pls.components": ["corrplot", "loadingplot", "scoreplot"],
            "clustrd_py.plots.pls.curves": ["coefplot", "validationplot"],
            "clustrd_py.plots.pls.predictions": ["predplot", "predplotXy"],
        },
    )

__all__ = [
    "MSEP", "R2", "RMSEP", "Diagnostics", "DoubleCV", "Fit", "JackTest", "KennardStone", "Metrics",
    "ModelCall", "Msc", "Mvr", "MvrVal", "Notation", "PermutationTest", "Plsda", "Recipe",
    "Resampled", "Segments", "Stdized", "StrippedFit", "TrainingData", "ValStats", "Validation",
    "Yloadings", "Yscores", "coefplot", "compnames", "corrplot", "cppls", "cppls_fit", "crossval",
    "cvsegments", "detrend", "double_cv", "explvar", "fac2seg", "from_arrays", "jack_test",
    "kennard_stone", "kernelpls_fit", "loading_weights", "loadingplot", "loadings", "msc", "mvr",
    "mvrValstats", "nipals", "nipals_fit", "nipalspc_fit", "nipalspcr", "oscorespls_fit", "pcr",
    "permutation_test", "pls_options", "plsda", "plsr", "prednames", "predplot", "predplotXy",
    "resample", "respnames", "savgol", "scoreplot", "scores", "selectNcomp", "selratio",
    "simpls_fit", "snv", "stdize", "svdpc_fit", "validationplot", "var_jack", "vip",
    "widekernelpls_fit", "with_matrix",
]  # fmt: skip


def __dir__() -> list[str]:
    return __all__
