"""The differences from FactoMineR's PCA, CA, MCA and FAMD."""

from clustrd_py.differences.difference import Difference

DIFFERENCES: tuple[Difference, ...] = ()
