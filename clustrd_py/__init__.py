"""R's clustrd and pls in Python: same call, same seed, same answer."""

from clustrd_py.errors import (
    ArgumentError,
    ArgumentTypeError,
    ClustrdError,
    DataError,
    RDifferenceWarning,
)
from clustrd_py.rbase.random import RRandom

__all__ = [
    "ArgumentError",
    "ArgumentTypeError",
    "ClustrdError",
    "DataError",
    "RDifferenceWarning",
    "RRandom",
]
