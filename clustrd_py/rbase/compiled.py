"""How numba kernels are compiled: on first use, cached, and free to run on threads.

None uses fastmath, as reordered sums would break ties differently from R.
"""

from collections.abc import Callable
from typing import Any

from numba import njit

# For the helpers of inner loops. A real call would pass every field of every array.
inlined = njit(error_model="numpy", forceinline=True)


def kernel(function: Callable[..., Any]) -> Any:
    try:
        return njit(function, cache=True, nogil=True, error_model="numpy")
    except RuntimeError:  # neither the package's folder nor the user's home can hold a cache
        return njit(function, nogil=True, error_model="numpy")
