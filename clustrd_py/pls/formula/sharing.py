"""A private table that shares its numbers with the user's, where copy-on-write protects them.

pandas copies before a write only if the write goes through pandas. So numbers are shared only if
nothing else refers to their memory, as does an array that was wrapped with ``copy=False``. Python's
reference counts tell. Whenever they, or pandas's own records, are not as expected, we copy.
"""

import sys
from collections import Counter
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

from clustrd_py.tables import independent_copy, with_own_labels

_FEWEST_CELLS = 2**17  # a smaller table is copied sooner than it is examined
_MOST_BLOCKS = 32
_HAS_COPY_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3
# Memory that only pandas could write to. That stays so when our own views of it are added.
_protected: WeakValueDictionary[int, Any] = WeakValueDictionary()


def private_table(table: pd.DataFrame) -> tuple[pd.DataFrame, bool]:
    """A table that later writes to ``table`` cannot reach, and whether it shares any memory."""
    exposed = _exposed_columns(table) if table.size >= _FEWEST_CELLS else None
    if exposed is None or len(exposed) > min(_MOST_BLOCKS, table.shape[1] // 2):
        return independent_copy(table), False
    private = with_own_labels(table)
    for position in exposed:
        private.isetitem(position, independent_copy(table.iloc[:, position]).array)
    return private, True


def holding(values: Any, owner: object) -> Any:
    """A read-only view that keeps ``owner`` alive: pandas protects only a table that exists."""
    return np.asarray(_Held(values, owner))


class _Held:
    def __init__(self, values: Any, owner: object) -> None:
        interface = values.__array_interface__
        self.__array_interface__ = interface | {"data": (interface["data"][0], True)}
        self._alive = values, owner


def _exposed_columns(table: pd.DataFrame) -> list[int] | None:
    """The positions of the columns that must be copied, or None for all."""
    if not _HAS_COPY_ON_WRITE or sys.implementation.name != "cpython":
        return None
    try:
        blocks = table._mgr.blocks
        if len(blocks) > _MOST_BLOCKS:  # such columns are joined into a copy in any case
            return None
        return [at for x in blocks if not _is_protected(x) for at in x.mgr_locs.as_array.tolist()]
    except AttributeError:
        return None


def _is_protected(block: Any) -> bool:
    if type(block.values) is not np.ndarray or block.dtype.kind not in "fiub":
        return False
    key = id(_memory_of(block.values))
    if key not in _protected:
        arrays, expected = _known_references(block)
        arrays[0], expected[0] = np.empty(0), 0  # whose count is that of the counting itself
        found = {at: sys.getrefcount(array) for at, array in arrays.items()}
        if any(found[at] - found[0] != expected[at] for at in arrays if at):
            return False
        if type(arrays.get(key)) is not np.ndarray or not arrays[key].flags.owndata:
            return False
        _protected[key] = arrays[key]
    return True


def _known_references(block: Any) -> tuple[dict[int, Any], Counter[int]]:
    """By their ids: the arrays of all blocks that share this one's memory, and pandas's uses."""
    arrays, uses = {}, Counter[int]()
    for other in (reference() for reference in block.refs.referenced_blocks):
        if type(other) is type(block) and _memory_of(other.values) is _memory_of(block.values):
            values = other.values
            uses[id(values)] += 1
            if id(values) not in arrays and isinstance(values.base, np.ndarray):
                arrays[id(values.base)] = values.base
                uses[id(values.base)] += 1
            arrays[id(values)] = values
    return arrays, uses


def _memory_of(values: Any) -> Any:
    while isinstance(values.base, np.ndarray):
        values = values.base
    return values
