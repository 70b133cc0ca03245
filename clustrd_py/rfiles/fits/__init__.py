"""The fits among the objects of a file: where they are, and as this package's own results."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from clustrd_py.errors import ClustrdError, warn
from clustrd_py.rbase.syntax import Symbol
from clustrd_py.rfiles.objects import r_class

CLASSES = ("cluspca", "clusmca", "cluspcamix", "tuneclus", "mvr")


@dataclass(frozen=True)
class Place:
    """Where a fit is. ``path`` is how R would reach it, and is empty for a file's only object."""

    path: str
    kind: str
    container: Any
    key: Any

    @property
    def fields(self) -> Any:
        return self.container[self.key]


def find_fits(holder: list[Any]) -> Iterator[Place]:
    """The one item of ``holder``, or the fits in its lists, environments and list columns."""
    seen, pending = set(), deque([("", holder, 0)])
    while pending:
        path, container, key = pending.popleft()
        value = container[key]
        kinds = [name for name in r_class(value) if name in CLASSES]
        if kinds and isinstance(value, dict):
            yield Place(path, kinds[0], container, key)
        elif id(value) not in seen:  # an environment may contain itself
            seen.add(id(value))
            inside = [part for part in _parts(path, value) if _may_hold_fits(part[1][part[2]])]
            pending.extendleft(reversed(inside))


def restore_fits(value: Any) -> Any:
    """``value`` with results in place of its fits. One that cannot be restored stays a dict."""
    holder, variables = [value], variables_in(value)
    for place in list(find_fits(holder)):
        name = place.path or f"The {place.kind} object"
        try:
            place.container[place.key] = _restored(place, name, variables)
        except ClustrdError as error:
            warn(f"{name} was read as a dict, as it cannot be restored. {error}")
    return holder[0]


def variables_in(value: Any) -> Mapping[Any, Any]:
    """What a call in the same file may refer to by name."""
    return dict(value) if isinstance(value, dict) and not r_class(value) else {}


def _restored(place: Place, name: str, variables: Mapping[Any, Any]) -> Any:
    # Imported here, as clustering needs numba and pls does not.
    if place.kind == "mvr":
        from clustrd_py.rfiles.fits.regression.read import SavedModel

        saved = SavedModel(place.fields, variables)
        if changed := saved.table_has_changed:
            warn(
                f"{name} does not follow from the data that its call names, which may have changed "
                "since. It is read without them, and so predicts only from a predictor matrix."
            )
        return saved.restored(with_rows=not changed)
    from clustrd_py.rfiles.fits.clustering.read import restore_clustering

    return restore_clustering(place.fields, place.kind, name)


def _may_hold_fits(value: Any) -> bool:
    return isinstance(value, dict | list | pd.DataFrame)


def _parts(path: str, value: Any) -> Iterator[tuple[str, Any, Any]]:
    # Only the end of a very deep path is kept, or paths would take the square of the depth.
    path = path if len(path) < 200 else f"...{path[-150:]}"
    if isinstance(value, pd.DataFrame):
        for at in (value.dtypes == "object").to_numpy().nonzero()[0]:
            cells = _Column(value, int(at))
            column = _path_to(path, value.columns.get_level_values(0)[at])
            rows = (row for row, cell in enumerate(value.iloc[:, at]) if _may_hold_fits(cell))
            yield from ((_path_to(column, row), cells, row) for row in rows)
    elif isinstance(value, dict | list):
        keys = list(value) if isinstance(value, dict) else range(len(value))
        yield from ((_path_to(path, key), value, key) for key in keys)


def _path_to(path: str, key: Any) -> str:
    if isinstance(key, int):
        return f"{path}[[{key + 1}]]"
    return f"{path}${Symbol(key)}" if path else str(Symbol(key))


@dataclass(frozen=True)
class _Column:
    """A list column, whose cells can be replaced."""

    frame: pd.DataFrame
    position: int

    def __getitem__(self, row: int) -> Any:
        return self.frame.iat[row, self.position]

    def __setitem__(self, row: int, value: Any) -> None:
        self.frame.iat[row, self.position] = value
