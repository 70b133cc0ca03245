"""The arguments that choose rows and columns, weigh them, or ask for what is left out."""

import math
import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import Positions, in_row_order, named_rows
from clustrd_py.arguments import did_you_mean, flag, whole_number
from clustrd_py.cluster.description.inputs import LARGEST_WEIGHT, one_for_each
from clustrd_py.columns import quote_some
from clustrd_py.errors import ArgumentError, ArgumentTypeError
from clustrd_py.rbase.arrays import Floats
from clustrd_py.tables import as_pandas


def chosen(name: str, given: Any, labels: pd.Index, kind: str) -> Positions:
    """The positions of the rows or columns that names, positions from 0 or a mask choose."""
    if given is None:
        return np.empty(0, np.intp)
    if isinstance(given, pd.Index) and (found := named_rows(name, given, labels)) is not None:
        return _each_once(name, found, labels)
    if isinstance(given, slice):
        raise ArgumentTypeError(f"{name} must list its {kind}s. For a run of them, use range().")
    if isinstance(given, pd.Series) and given.dtype.kind == "b":
        given = in_row_order(name, given, labels)
    given = as_pandas(given)
    several = isinstance(given, Iterable) and not isinstance(given, str)
    if isinstance(given, range):
        given = given[: len(labels) + 1]  # enough to find one that is out of bounds
    items = list(given) if several else [given]
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        if len(items) != len(labels):
            raise ArgumentError(f"{name} has {len(items)} flags for {len(labels)} {kind}s.")
        return np.flatnonzero(items)
    if items and all(isinstance(item, str) for item in items):
        names = labels.map(str)
        if absent := [item for item in items if item not in names]:
            hint = did_you_mean(absent[0], names[:1000])
            raise ArgumentError(f"{name} names {quote_some(absent)}, which is no {kind}.{hint}")
        return np.flatnonzero(names.isin(items))  # in the table's order, as in R
    positions = [whole_number(f"A position in {name}", x, 0, len(labels) - 1) for x in items]
    return _each_once(name, np.array(positions, np.intp), labels)


def _each_once(name: str, positions: Positions, labels: pd.Index) -> Positions:
    if (again := pd.Index(positions).duplicated()).any():
        raise ArgumentError(f"{name} holds {quote_some(labels[positions[again]])} twice.")
    return positions


def weights(name: str, given: Any, labels: pd.Index, kind: str) -> Floats:
    """A positive weight for each of the active rows or columns, from values in their order."""
    if given is None:
        return np.ones(len(labels))
    values = one_for_each(name, given, labels, f"active {kind}")
    if (wrong := ~((values > 0) & (values < LARGEST_WEIGHT))).any():
        raise ArgumentError(
            f"{name} must be positive and below {LARGEST_WEIGHT:g}, but is {values[wrong][0]} for "
            f"the {kind} {quote_some(labels[wrong])}. For no weight, make it supplementary."
        )
    return values


def count(name: str, value: Any, low: int = 1) -> int:
    """A whole number, for which R's ``Inf`` means all that there are."""
    everything = isinstance(value, float) and value == math.inf
    return sys.maxsize if everything else whole_number(name, value, low)


def dimensions_kept(ncp: Any, most: int) -> int:
    """As in R, asking for more dimensions than there are gives all of them."""
    return max(min(count("ncp", ncp), most), 1)


def refuse_graph(graph: Any) -> None:
    if flag("graph", graph):
        raise ArgumentError("graph must be False. To draw the result, call its .plot().")


def refuse_left_out(name: str, value: Any, default: Any, remedy: str) -> None:
    """Raise unless an argument of R's that is not ported has its default."""
    if isinstance(value, str) and isinstance(default, str):
        value, default = value.lower(), default.lower()
    if not (value is default or (np.isscalar(value) and value == default)):
        raise ArgumentError(f"This use of FactoMineR's {name} is not ported. {remedy}")
