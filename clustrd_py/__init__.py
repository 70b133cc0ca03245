"""R's clustrd and pls in Python: same call, same seed, same answer."""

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

__all__ = [
    "ArgumentError",
    "ArgumentTypeError",
    "ClustrdError",
    "DataError",
    "RDifferenceWarning",
    "RRandom",
    "datasets",
    "read_r",
]
