"""R code as data. It can be read, walked and written as text, but it is never run.

There is one tree (``tree``, with its leaves in ``atoms``), whether the code comes from the text of
a formula (``parser``) or from a file that R saved. ``deparser`` writes it as R does.
"""

from clustrd_py.rbase.syntax.atoms import EMPTY, Embedded, Symbol, TypedNA, backticked, is_syntactic
from clustrd_py.rbase.syntax.deparser import deparse
from clustrd_py.rbase.syntax.parser import parse
from clustrd_py.rbase.syntax.tree import Call, Expression, is_call_of, names_in, operation

__all__ = [
    "EMPTY", "Call", "Embedded", "Expression", "Symbol", "TypedNA", "backticked", "deparse",
    "is_call_of", "is_syntactic", "names_in", "operation", "parse",
]  # fmt: skip
