"""The types of the arrays that the numerics pass around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# Cluster numbers from 0. Unsigned, so that numba leaves out its test for negative indexes.
Labels = NDArray[np.uint32]
# One element, which a thread sets to end another's compiled loop.
Flag = NDArray[np.bool_]
