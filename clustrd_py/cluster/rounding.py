"""A way to ask whether an answer rests on rounding error, which no port can reproduce."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustrd_py.rbase.arrays import Floats

_NOISE = 4 * np.finfo(float).eps


class _Noise(NamedTuple):
    source: np.random.Generator
    asymmetry: float


_noise: ContextVar[_Noise | None] = ContextVar("rounding noise", default=None)


@contextmanager
def rounding_noise(seed: int, asymmetry: float = 0.0) -> Iterator[None]:
    """Inside this block, fits with ``n_jobs=1`` round as another machine might.

    ``asymmetry`` is the chance that a symmetric matrix fails R's test of symmetry (C3).
    """
    token = _noise.set(_Noise(np.random.default_rng(seed), asymmetry))
    try:
        yield
    finally:
        _noise.reset(token)


def under_noise() -> bool:
    """Where we settle by rule what R leaves to rounding error, this asks for R's way."""
    return _noise.get() is not None


def shaken(values: Floats) -> Floats:
    """``values``, or under ``rounding_noise`` a copy with the last bits changed."""
    if (noise := _noise.get()) is None:
        return values
    # A value near zero comes from cancellation, and has the rounding error of a typical one.
    sizes = np.maximum(np.abs(values), np.median(np.abs(values)))
    return values + _NOISE * sizes * noise.source.uniform(-1, 1, np.shape(values))


def seem_asymmetric(count: int) -> NDArray[np.intp]:
    """Which of ``count`` symmetric matrices R would take for general ones: none, without noise."""
    if (noise := _noise.get()) is None:
        return np.empty(0, np.intp)
    return np.flatnonzero(noise.source.random(count) < noise.asymmetry)


def tie_width(size: float) -> float:
    """How far apart two results of this size may be and still count as a tie.

    The first of tied results wins. Under ``rounding_noise``, as in R, the last bits decide.
    """
    return 0.0 if under_noise() else 1e-13 * abs(size)
