"""Files saved by R, read without R.

A file passes through ``stream`` (unpacking), ``parser`` (a tree of nodes), ``convert``
(Python values) and ``fits`` (results).
"""

from clustrd_py.rbase.syntax import Call, Symbol, TypedNA
from clustrd_py.rfiles.objects import Environment, Opaque, attributes, r_class
from clustrd_py.rfiles.read import read_r

__all__ = ["Call", "Environment", "Opaque", "Symbol", "TypedNA", "attributes", "r_class", "read_r"]
