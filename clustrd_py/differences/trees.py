"""The differences from FactoMineR's HCPC, and from FactoClass."""

from clustrd_py.differences.difference import Difference

DIFFERENCES: tuple[Difference, ...] = ()
