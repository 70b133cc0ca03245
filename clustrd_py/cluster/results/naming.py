"""The names that a user gives the segments."""

from collections.abc import Iterable, Mapping, Set
from itertools import islice
from typing import Any

import pandas as pd

from clustrd_py.cluster.results.text import cluster_title
from clustrd_py.columns import quote_some
from clustrd_py.errors import ArgumentError, ArgumentTypeError


def segment_names(names: Any, present: pd.Index) -> pd.Index:
    """A name for each of the clusters that are labelled ``present`` now."""
    count = len(present)
    # A Series that counts from 0, as a column of a table does, is a list.
    has_keys = isinstance(names, pd.Series) and not names.index.equals(pd.RangeIndex(len(names)))
    if has_keys or isinstance(names, Mapping):
        listed = _renamed(list(names.items()), present)
    elif isinstance(names, Iterable) and not isinstance(names, str | Set | pd.DataFrame):
        listed = list(islice(names, count + 1))
    else:
        raise ArgumentTypeError(
            "names must be a list with a name for each cluster, or a dict such as {1: 'Loyal'}, "
            f"not a {type(names).__name__}."
        )
    if len(listed) != count:
        raise ArgumentError(
            f"names must hold a name for each of the {count} clusters. To name only some, pass a "
            "dict such as {1: 'Loyal'}."
        )
    for name in listed:
        if not isinstance(name, str):
            raise ArgumentTypeError(f"names must hold text, not {name!r}.")
        if not name.strip():
            raise ArgumentError("names holds a blank name. Give that cluster one.")
    index = pd.Index(list(map(str, listed)))
    if not index.is_unique:
        repeated = quote_some(index[index.duplicated()], 1)
        raise ArgumentError(f"names gives several clusters the name {repeated}. Make them differ.")
    return index


def _renamed(changes: list[tuple[Any, Any]], present: pd.Index) -> list[Any]:
    listed: list[Any] = list(map(cluster_title, present))
    # JSON turns the numbers of a saved dict into text.
    keys = [(key, at) for at in range(len(listed)) for key in (at + 1, str(at + 1))]
    position = dict(keys) | {name: at for at, name in enumerate(listed)}
    if unknown := [key for key, _ in changes if key not in position]:
        raise ArgumentError(
            f"names has the key {quote_some(unknown, 1)}, but the clusters are numbered from 1 to "
            f"{len(listed)} and called {quote_some(listed)}."
        )
    if len({position[key] for key, _ in changes}) < len(changes):
        raise ArgumentError("names gives one cluster two names. Keep one of them.")
    for key, name in changes:
        listed[position[key]] = name
    return listed
