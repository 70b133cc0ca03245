"""The differences from mdatools, plsVarSel, prospectr and signal."""

from clustrd_py.differences.difference import Difference

DIFFERENCES: tuple[Difference, ...] = ()
