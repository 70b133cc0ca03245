"""R's clustrd and pls in Python: same call, same seed, same answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from clustrd_py import datasets
from clustrd_py.errors import (
    ArgumentError,
    ArgumentTypeError,
    ClustrdError,
    DataError,
    RDifferenceWarning,
)
from clustrd_py.rbase.random import RRandom
from clustrd_py.rfiles import read_r

if TYPE_CHECKING:
    from clustrd_py.cluster.fits import clusmca, cluspca, cluspcamix
    from clustrd_py.cluster.stability import global_bootclus, local_bootclus
    from clustrd_py.cluster.tuning import tuneclus

__all__ = [
    "ArgumentError",
    "ArgumentTypeError",
    "ClustrdError",
    "DataError",
    "RDifferenceWarning",
    "RRandom",
    "clusmca",
    "cluspca",
    "cluspcamix",
    "datasets",
    "global_bootclus",
    "local_bootclus",
    "read_r",
    "tuneclus",
]

# Clustering needs numba, which is slow to import and of no use to someone who wants only PLS.
_MODULE_OF = {
    **dict.fromkeys(["clusmca", "cluspca", "cluspcamix"], "fits"),
    **dict.fromkeys(["global_bootclus", "local_bootclus"], "stability"),
    "tuneclus": "tuning",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"clustrd_py.cluster.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
