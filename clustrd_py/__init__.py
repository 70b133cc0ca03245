"""R's clustrd and pls in Python: same call, same seed, same answer."""

from typing import TYPE_CHECKING

from clustrd_py import datasets
from clustrd_py.errors import (
    ArgumentError,
    ArgumentTypeError,
    ClustrdError,
    DataError,
    RDifferenceWarning,
)
from clustrd_py.lazy import on_first_use
from clustrd_py.rbase.random import RRandom
from clustrd_py.rfiles import read_r, write_r

if TYPE_CHECKING:
    from clustrd_py.cluster.description.segments import Description
    from clustrd_py.cluster.fits import clusmca, cluspca, cluspcamix
    from clustrd_py.cluster.results.coordinates import ClusterFit
    from clustrd_py.cluster.results.fits import ClusMCAFit, ClusPCAFit, ClusPCAMixFit
    from clustrd_py.cluster.results.partition import Partition
    from clustrd_py.cluster.results.refits import PartitionStability
    from clustrd_py.cluster.results.stability import GlobalStability, LocalStability
    from clustrd_py.cluster.results.tuning import Tuning
    from clustrd_py.cluster.stability import global_bootclus, local_bootclus
    from clustrd_py.cluster.tuning import tuneclus
    from clustrd_py.evaluation.comparison import MethodComparison, compare_methods
    from clustrd_py.fuzzy.cmeans import CMeansFit, cmeans
    from clustrd_py.fuzzy.joint import fuzzyclus
    from clustrd_py.fuzzy.results import FuzzyClusFit
    from clustrd_py.latent import ClassTuning, LatentClasses, poLCA, tuneLCA
    from clustrd_py.rfiles.fits.caret.model import CaretModel
else:
    # Clustering needs numba, which is slow to import and of no use to someone who wants only PLS.
    __getattr__ = on_first_use(
        __name__,
        {
            "clustrd_py.cluster.description.segments": ["Description"],
            "clustrd_py.cluster.fits": ["clusmca", "cluspca", "cluspcamix"],
            "clustrd_py.cluster.results.coordinates": ["ClusterFit"],
            "clustrd_py.cluster.results.fits": ["ClusMCAFit", "ClusPCAFit", "ClusPCAMixFit"],
            "clustrd_py.cluster.results.partition": ["Partition"],
            "clustrd_py.cluster.results.refits": ["PartitionStability"],
            "clustrd_py.cluster.results.stability": ["GlobalStability", "LocalStability"],
            "clustrd_py.cluster.results.tuning": ["Tuning"],
            "clustrd_py.cluster.stability": ["global_bootclus", "local_bootclus"],
            "clustrd_py.cluster.tuning": ["tuneclus"],
            "clustrd_py.evaluation.comparison": ["MethodComparison", "compare_methods"],
            "clustrd_py.fuzzy.cmeans": ["CMeansFit", "cmeans"],
            "clustrd_py.fuzzy.joint": ["fuzzyclus"],
            "clustrd_py.fuzzy.results": ["FuzzyClusFit"],
            "clustrd_py.latent": ["ClassTuning", "LatentClasses", "poLCA", "tuneLCA"],
            "clustrd_py.rfiles.fits.caret.model": ["CaretModel"],
        },
    )

__all__ = [
    "ArgumentError",
    "ArgumentTypeError",
    "CMeansFit",
    "CaretModel",
    "ClassTuning",
    "ClusMCAFit",
    "ClusPCAFit",
    "ClusPCAMixFit",
    "ClusterFit",
    "ClustrdError",
    "DataError",
    "Description",
    "FuzzyClusFit",
    "GlobalStability",
    "LatentClasses",
    "LocalStability",
    "MethodComparison",
    "Partition",
    "PartitionStability",
    "RDifferenceWarning",
    "RRandom",
    "Tuning",
    "clusmca",
    "cluspca",
    "cluspcamix",
    "cmeans",
    "compare_methods",
    "datasets",
    "fuzzyclus",
    "global_bootclus",
    "local_bootclus",
    "poLCA",
    "read_r",
    "tuneLCA",
    "tuneclus",
    "write_r",
]


def __dir__() -> list[str]:
    return __all__
