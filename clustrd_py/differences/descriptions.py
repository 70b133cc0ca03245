"""The differences from FactoMineR's catdes."""

from clustrd_py.differences.difference import Difference

DIFFERENCES: tuple[Difference, ...] = ()
