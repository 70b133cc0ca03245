"""The fits among the objects of a file: where they are, and as this package's own results."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from clustrd_py.errors import ClustrdError, warn
from clustrd_py.rbase.syntax import Symbol
from clustrd_py.rfiles.objects import r_class

CLASSES = ("cluspca", "clusmca", "cluspcamix", "tuneclus", "mvr", "plsda", "train")
# Classes that only gather things, and compute nothing of their own.
_COLLECTIONS = {"list", "listof", "AsIs", "data.frame", "vctrs_list_of"}


@dataclass(frozen=True)
class Place:
    """Where a fit is. ``path`` is how R would reach it, and is empty for a file's only object."""

    path: str
    kind: str
    container: Any
    key: Any
    parent: "Place | None" = field(default=None, repr=False, compare=False)
    # The outermost object of another package that holds this one. Its kind is its class.
    owner: "Place | None" = field(default=None, repr=False, compare=False)

    @property
    def fields(self) -> Any:
        return self.container[self.key]

    @property
    def description(self) -> str:
        return f"the {self.kind} object {self.path}".rstrip()


def find_fits(
    holder: list[Any], other_kind: Callable[[Any], str | None] = lambda value: None
) -> Iterator[Place]:
    """The one item of ``holder``, or the fits in its lists, environments and list columns.

    ``other_kind`` names any further objects that count.
    """
    seen = set()
    pending: deque[tuple[str, Any, Any, Place | None]] = deque([("", holder, 0, None)])
    while pending:
        path, container, key, parent = pending.popleft()
        value = container[key]
        owner = parent and (parent.owner or (parent if parent.kind else None))
        if kind := _kind_of(value) or other_kind(value):
            yield Place(path, kind, container, key, parent, owner)
        elif id(value) not in seen:  # an environment may contain itself
            seen.add(id(value))
            classes = r_class(value)
            is_plain = not classes or classes[0] in _COLLECTIONS or isinstance(value, pd.DataFrame)
            here = Place(path, "" if is_plain else classes[0], container, key, parent, owner)
            inside = [part for part in _parts(path, value) if _may_hold_fits(part[1][part[2]])]
            pending.extendleft((at, within, key, here) for at, within, key in reversed(inside))


def beside(places: Sequence[Place]) -> Iterator[tuple[str, Any]]:
    """The path and the value of all else that the containers of these fits hold."""
    containers: dict[int, Place] = {}
    for place in places:
        while place.parent and id(place.parent.fields) not in containers:
            place = place.parent
            containers[id(place.fields)] = place
    covered = {*containers, *(id(place.fields) for place in places)}
    for place in containers.values():
        parts = [(path, holder[key]) for path, holder, key in _parts(place.path, place.fields)]
        if isinstance(place.fields, pd.DataFrame):
            parts += [
                (_path_to(place.path, name[0] if isinstance(name, tuple) else name), column)
                for name, column in place.fields.items()
                if not all(map(_may_hold_fits, column))
            ]
        yield from ((at, x) for at, x in parts if x is not None and id(x) not in covered)


def restore_fits(value: Any) -> Any:
    """``value`` with results in place of its fits. One that cannot be restored stays a dict."""
    holder, variables = [value], variables_in(value)
    places = list(find_fits(holder))
    for place in places:
        name = place.path or f"The {place.kind} object"
        try:
            place.container[place.key] = _restored(place, name, variables)
        except ClustrdError as error:
            warn(f"{name} was read as a dict, as it cannot be restored. {error}")
    if owned := [place for place in places if place.owner]:
        more = f" The same goes for {len(owned) - 1:,} more." if owned[1:] else ""
        warn(
            f"{owned[0].path} is part of {owned[0].owner and owned[0].owner.description}, which "
            "another package made. Only the fit is restored: any preprocessing of that object's "
            f"own is not applied to new data, and its own numbers are not checked.{more}"
        )
    return holder[0]


def variables_in(value: Any) -> Mapping[Any, Any]:
    """What a call in the same file may refer to by name."""
    return dict(value) if isinstance(value, dict) and not r_class(value) else {}


def _kind_of(value: Any) -> str:
    """Other packages have a class plsda too, and caret trains many other models."""
    if not isinstance(value, dict):
        return ""
    classes = r_class(value)
    foreign = {
        "plsda": "mvr" not in classes,
        "train": "mvr" not in r_class(value.get("finalModel")),
    }
    return next((name for name in classes if name in CLASSES and not foreign.get(name)), "")


def _restored(place: Place, name: str, variables: Mapping[Any, Any]) -> Any:
    # Imported here, as clustering needs numba and pls does not.
    if place.kind in ("train", "plsda"):
        from clustrd_py.rfiles.fits.caret.read import SavedTrain

        train = SavedTrain(place.fields, variables)
        model = train.restored()
        if train.obstacle:
            warn(f"{name} cannot predict. {train.obstacle}")
        return model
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
