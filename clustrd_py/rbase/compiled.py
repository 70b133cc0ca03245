"""How numba kernels are compiled: on first use, cached, and free to run on threads."""

from numba import njit

# No fastmath: reordered sums would break ties differently from R.
kernel = njit(cache=True, nogil=True, error_model="numpy")
# For the helpers of inner loops. A real call would pass every field of every array.
inlined = njit(error_model="numpy", forceinline=True)
