"""The differences from poLCA."""

from clustrd_py.differences.difference import Difference

DIFFERENCES: tuple[Difference, ...] = ()
