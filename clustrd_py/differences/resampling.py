"""The differences from caret and chemometrics."""

from clustrd_py.differences.difference import Difference

DIFFERENCES: tuple[Difference, ...] = ()
