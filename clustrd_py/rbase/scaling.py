"""R's ``scale``."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Scaled:
    """``values`` is ``(x - center) / scale``, and zero in a column whose ``scale`` is zero."""

    values: NDArray[np.float64]
    center: NDArray[np.float64]
    scale: NDArray[np.float64]


def scale(x: ArrayLike, center: bool = True, scale: bool = True, ddof: int = 1) -> Scaled:
    """Subtract the column means, then divide by the root mean squares (divisor n - ``ddof``)."""
    values = np.array(x, np.float64, order="C")
    n, columns = values.shape
    means, spreads = np.zeros(columns), np.ones(columns)
    if center:
        # The second pass stands in for R's extended precision, and centres a constant exactly.
        means = values.mean(axis=0)
        values -= means
        means += values.mean(axis=0)
        values[...] = x  # a copy changes the layout faster than a subtraction does
        values -= means
    if scale:
        spreads = np.sqrt(np.einsum("ij,ij->j", values, values) / max(1, n - ddof))
        values /= np.where(spreads > 0, spreads, 1.0)
    return Scaled(values, means, spreads)
