"""R's compact forms of vectors (ALTREP), written out in full.

rdata's versions drop the end of a falling sequence and do not write numbers as R does.
"""

import numpy as np
from rdata.missing import is_na

from clustrd_py.errors import DataError
from clustrd_py.rbase.factors import as_character
from clustrd_py.rfiles.limits import STRING_BYTES, Budget
from clustrd_py.rfiles.nodes import Node

_SEQUENCES = {"compact_intseq": ("integer", np.int32), "compact_realseq": ("double", np.float64)}


def expand(description: Node, state: Node, budget: Budget) -> Node:
    """The vector that ``state`` stands for, without attributes."""
    name, package = (symbol.value for symbol in description.value[:2])
    if package == "base" and name in _SEQUENCES:
        r_type, dtype = _SEQUENCES[name]
        length, first, step = map(int, state.value)
        budget.spend(8 * length)
        return Node(r_type, np.arange(first, first + step * length, step, dtype=dtype))
    if package == "base" and name == "deferred_string":
        numbers, scipen = state.value
        budget.spend(STRING_BYTES * len(numbers.value))
        penalty = int(scipen.value[0])
        pairs = zip(numbers.value.tolist(), np.asarray(is_na(numbers.value)), strict=True)
        return Node("character", [None if gap else as_character(x, penalty) for x, gap in pairs])
    if package == "base" and name.startswith("wrap_"):
        return Node(state.value[0].type, state.value[0].value)
    raise DataError(
        f"it holds a vector of the kind {name!r}, which only R with the package {package!r} can "
        "rebuild. Save it again in R with version = 2, which writes every vector in full."
    )
