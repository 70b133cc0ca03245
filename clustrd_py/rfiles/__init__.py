"""Files saved by R, read without R."""

from clustrd_py.rfiles.read import read_r

__all__ = ["read_r"]
