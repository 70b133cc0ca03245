"""Lanes for four classes at once, as a model seldom has many more."""

from clustrd_py.rbase import lanes
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.compiled import inlined
from clustrd_py.rbase.lanes import Lanes

WIDTH = 4


@inlined
def load(array: Floats, row: int) -> Lanes:
    """A row of a contiguous array with ``WIDTH`` columns."""
    return lanes.load(array, (row, 0), WIDTH)


@inlined
def store(array: Floats, row: int, values: Lanes) -> None:
    """Write such a row."""
    lanes.store(array, (row, 0), values)


@inlined
def repeated(number: float) -> Lanes:
    """One number in every lane."""
    return lanes.repeated(float(number), WIDTH)


@inlined
def first_lane(values: Lanes) -> float:
    return float(lanes.lane(values, 0))
