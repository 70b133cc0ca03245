"""R's files, read and written without R.

A file passes through ``stream`` (unpacking), ``parser`` (a tree of nodes), ``convert``
(Python values) and ``fits`` (results). ``writing`` is the way back, and ``results`` has what our
own results add to a file.
"""

from clustrd_py.rbase.syntax import Call, Symbol, TypedNA
from clustrd_py.rfiles.objects import Environment, Opaque, attributes, r_class
from clustrd_py.rfiles.read import read_r
from clustrd_py.rfiles.write import write_r

__all__ = [
    "Call", "Environment", "Opaque", "Symbol", "TypedNA", "attributes", "r_class", "read_r",
    "write_r",
]  # fmt: skip
