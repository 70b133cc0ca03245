"""R's pls 2.9-0: partial least squares and principal component regression."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from clustrd_py.pls.call import ModelCall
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
from clustrd_py.pls.fits import (
    Fit,
    cppls_fit,
    kernelpls_fit,
    nipals_fit,
    nipalspc_fit,
    oscorespls_fit,
    simpls_fit,
    svdpc_fit,
    widekernelpls_fit,
)
from clustrd_py.pls.fitting import cppls, mvr, nipals, nipalspcr, pcr, plsr
from clustrd_py.pls.inference import JackTest, jack_test, var_jack
from clustrd_py.pls.model import Mvr
from clustrd_py.pls.options import pls_options
from clustrd_py.pls.preprocessing import msc, stdize
from clustrd_py.pls.restore import from_arrays
from clustrd_py.pls.validation.crossval import crossval
from clustrd_py.pls.validation.segments import Segments, cvsegments, fac2seg
from clustrd_py.pls.validation.selection import selectNcomp
from clustrd_py.pls.validation.statistics import MSEP, R2, RMSEP, mvrValstats
from clustrd_py.pls.validation.values import MvrVal

if TYPE_CHECKING:
    from clustrd_py.plots.pls.components import corrplot, loadingplot, scoreplot
    from clustrd_py.plots.pls.curves import coefplot, validationplot
    from clustrd_py.plots.pls.predictions import predplot, predplotXy

__all__ = [
    "MSEP", "R2", "RMSEP", "Fit", "JackTest", "ModelCall", "Mvr", "MvrVal", "Segments", "Yloadings",
    "Yscores", "coefplot", "compnames", "corrplot", "cppls", "cppls_fit", "crossval", "cvsegments",
    "explvar", "fac2seg", "from_arrays", "jack_test", "kernelpls_fit", "loading_weights",
    "loadingplot", "loadings", "msc", "mvr", "mvrValstats", "nipals", "nipals_fit", "nipalspc_fit",
    "nipalspcr", "oscorespls_fit", "pcr", "pls_options", "plsr", "prednames", "predplot",
    "predplotXy", "respnames", "scoreplot", "scores", "selectNcomp", "simpls_fit", "stdize",
    "svdpc_fit", "validationplot", "var_jack", "widekernelpls_fit",
]  # fmt: skip

# The plots build on this package, so they are imported when they are asked for.
_MODULE_OF = {
    **dict.fromkeys(["corrplot", "loadingplot", "scoreplot"], "components"),
    **dict.fromkeys(["coefplot", "validationplot"], "curves"),
    **dict.fromkeys(["predplot", "predplotXy"], "predictions"),
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"clustrd_py.plots.pls.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
