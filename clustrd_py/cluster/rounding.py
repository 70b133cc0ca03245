"""A way to ask whether an answer rests on rounding error, which no port can reproduce."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from clustrd_py.rbase.kmeans import Floats

_NOISE = 4 * np.finfo(float).eps
_source: ContextVar[np.random.Generator | None] = ContextVar("rounding noise", default=None)


@contextmanager
def rounding_noise(seed: int) -> Iterator[None]:
    """Inside this block, fits with ``n_jobs=1`` round as another machine might."""
    token = _source.set(np.random.default_rng(seed))
    try:
        yield
    finally:
        _source.reset(token)


def under_noise() -> bool:
    """Where we settle by rule what R leaves to rounding error, this asks for R's way."""
    return _source.get() is not None


def shaken(values: Floats) -> Floats:
    """``values``, or under ``rounding_noise`` a copy with the last bits changed."""
    source = _source.get()
    if source is None:
        return values
    # A value near zero comes from cancellation, and has the rounding error of a typical one.
    sizes = np.maximum(np.abs(values), np.median(np.abs(values)))
    return values + _NOISE * sizes * source.uniform(-1, 1, np.shape(values))


def tie_width(size: float) -> float:
    """How far apart two results of this size may be and still count as a tie.

    The first of tied results wins. Under ``rounding_noise``, as in R, the last bits decide.
    """
    return 0.0 if under_noise() else 1e-13 * abs(size)
