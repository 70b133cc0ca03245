"""How numba kernels are compiled: on first use, cached, and free to run on threads."""

from numba import njit

# No fastmath: reordered sums would break ties differently from R.
kernel = njit(cache=True, nogil=True, error_model="numpy")
