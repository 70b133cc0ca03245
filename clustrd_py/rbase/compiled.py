"""How numba kernels are compiled: on first use, cached, and free to run on threads.

None uses fastmath, as reordered sums would break ties differently from R.
"""

from collections.abc import Callable
from typing import Any

from numba import njit
from numba.extending import register_jitable

# Kernels get all their arrays from Python, so they need not count references to them. That
# shortens the wait for the first fit.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}

# For what only kernels call. It compiles faster, as it needs no way in from Python.
helper = register_jitable(**_OPTIONS)
# For the helpers of inner loops. A real call would pass every field of every array.
inlined = register_jitable(forceinline=True, **_OPTIONS)
# For a helper with one caller and large helpers of its own, which are then optimised once less.
merged_into_caller = njit(inline="always")


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls."""
    try:
        return njit(function, cache=True, nogil=True, **_OPTIONS)
    except RuntimeError:  # neither the package's folder nor the user's home can hold a cache
        return njit(function, nogil=True, **_OPTIONS)
