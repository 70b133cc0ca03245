"""Linear algebra that works alike on floats and on arrays of decimals with many digits.

Columns in very different units are then no hardship, and the formulas can stay plain.
"""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from parity.references.pls.results import Array, ratio

EPS = 2.0**-52
DIGITS = 90
_MOST_SQUARINGS = 120


def decimals(values: Any) -> Array:
    return np.asarray(np.frompyfunc(Decimal, 1, 1)(np.asarray(values, float)), object)


def like(values: Any, model: Array) -> Array:
    """``values`` as decimals if ``model`` holds those, and otherwise as floats."""
    return decimals(values) if model.dtype == object else np.asarray(values, float)


def floats(values: Any) -> Array:
    return np.asarray(values, float)


def length(vector: Array) -> Any:
    squares = vector @ vector
    return squares.sqrt() if isinstance(squares, Decimal) else np.sqrt(squares)


def lengths(columns: Array) -> Array:
    """The length of each column, as a float."""
    return np.asarray(np.linalg.norm(floats(columns), axis=0))


def unit(vector: Array) -> Array:
    return np.asarray(ratio(vector, length(vector)))


def orthogonal_part(values: Array, basis: Sequence[Array] | Array) -> Array:
    """``values`` less their projection on an orthonormal ``basis``, taken twice for accuracy."""
    if len(basis):
        rows = np.asarray(basis)
        for _ in range(2):
            values = values - rows.T @ (rows @ values)
    return values


def leading(matrix: Array) -> Array:
    """The first left singular vector, with either sign."""
    rows, columns = matrix.shape
    if columns == 1:
        return unit(matrix[:, 0])
    if columns < rows:
        return unit(matrix @ leading(matrix.T))
    power = matrix @ matrix.T
    if matrix.dtype != object:
        return np.asarray(np.linalg.eigh(power)[1][:, -1])
    # High powers of a matrix are all but a multiple of that vector's outer product.
    power = ratio(power, power.trace())
    for _ in range(_MOST_SQUARINGS):
        power = power @ power
        purity = power.trace()
        power = ratio(power, purity)
        if 1 - purity < Decimal(10) ** (-DIGITS // 2):
            break
    return unit(power[:, power.diagonal().argmax()])
