"""How the two results of a pair may differ: in signs, rotation, labels and rounding."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from parity.calls.selection import FieldChoice, named_by, no_such_field
from parity.comparing.fields import Fields
from parity.comparing.pair import Pair
from parity.comparing.plain_arrays import as_column, label_ranks, set_scale
from parity.comparing.tolerances import TOLERANCES, Tolerance
from parity.comparing.values import Array
from parity.errors import UsageError

Axes = Mapping[str, int]


@dataclass(frozen=True)
class Freedoms:
    """Each transform maps patterns to axes, and is estimated from the first field named."""

    selection: FieldChoice
    signs: Axes
    rotation: Axes
    labels: Axes
    tolerances: Mapping[str, Tolerance]
    negligible: float

    def check(self, ours: Fields, theirs: Fields) -> None:
        """A pattern that does nothing must not pass for a check that was made."""
        everything = [*theirs, *(name for name in ours if name not in theirs)]
        for pattern in self.selection.only or ():
            if not named_by(pattern, everything):
                raise no_such_field("only", pattern, everything)
        theirs = self.selection.r_fields(theirs)
        fields = self.selection.as_r_has_them(ours, theirs) | theirs
        for pattern in self.tolerances.keys() - {"*"}:
            if not named_by(pattern, fields):
                raise no_such_field("tolerance", pattern, fields)
        transforms = {"signs": self.signs, "rotation": self.rotation, "labels": self.labels}
        for keyword, axes in transforms.items():
            for pattern, axis in axes.items():
                if not (names := _links({pattern: axis}, fields)):
                    raise no_such_field(keyword, pattern, fields)
                for name in names:
                    if axis not in range(-(ndim := fields[name].values.ndim), ndim):
                        raise UsageError(
                            f"{keyword}= gives {name} the axis {axis}, of {ndim} dimensions."
                        )
        if both := _links(self.signs, fields).keys() & _links(self.rotation, fields).keys():
            raise UsageError(f"{min(both)} is in signs= and rotation=. A rotation includes signs.")
        first = next(iter(_links(self.labels, fields)), None)
        if first in theirs and not _are_labels(theirs[first]):
            raise UsageError(f"labels= must begin with the label of each row, and not {first}.")

    def align(self, pair: Pair) -> None:
        pair.theirs = self.selection.r_fields(pair.theirs)
        pair.ours = self.selection.r_fields(self.selection.as_r_has_them(pair.ours, pair.theirs))
        for pattern, tolerance in [("*", TOLERANCES["decomposition"]), *self._last_first()]:
            pair.tolerate(named_by(pattern, pair.theirs | pair.ours), tolerance)
        for name in pair.ours.keys() & pair.theirs.keys():
            is_given = any(named_by(pattern, [name]) for pattern in self.tolerances.keys() - {"*"})
            pair.theirs[name] = _comparable(pair.theirs[name], pair.ours[name], is_given)
        self._relabel(pair)
        components = self._flip(pair) | self._rotate(pair)
        for name, array in pair.theirs.items():
            # The columns of a table have units of their own, but components share theirs.
            is_table = array.values.ndim == 2 and bool(array.names[1])
            shared = name in components or not is_table
            set_scale(pair, name, shared_units=shared, axis=components.get(name, -1))
            if limit := pair.measured(name).tolerance.limit:
                pair.scale_only(name, self.negligible / limit)

    def _last_first(self) -> list[tuple[str, Tolerance]]:
        """The first pattern that fits wins, but "*" stands for all other fields."""
        return sorted(self.tolerances.items(), key=lambda entry: entry[0] == "*")[::-1]

    def _relabel(self, pair: Pair) -> None:
        links = _links(self.labels, pair.theirs)
        first = next(iter(links), "")
        if all(first in side and _are_labels(side[first]) for side in (pair.ours, pair.theirs)):
            for side in (pair.ours, pair.theirs):
                side[first] = label_ranks(side[first])
            del links[first]
            pair.relabel(first, links, any_sizes=True)

    def _flip(self, pair: Pair) -> dict[str, int]:
        links = _links(self.signs, pair.theirs)
        # Vectors that stand alone are one component, and not one for each value.
        if links and pair.theirs[next(iter(links))].values.ndim == 1:
            vectors = [name for name in links if pair.theirs[name].values.ndim == 1]
            for side in (pair.ours, pair.theirs) if len(vectors) == len(links) else ():
                side |= {name: as_column(side[name]) for name in vectors if name in side}
                links = dict.fromkeys(links, 1)
        if links:
            pair.flip(_reference(links, pair), links)
        return links

    def _rotate(self, pair: Pair) -> dict[str, int]:
        if links := _links(self.rotation, pair.theirs):
            first = _reference(links, pair)
            shape = pair.theirs[first].values.shape
            if len(shape) > 1:  # any vector can be turned into any other of its length
                pair.rotate(first, links, [range(shape[links[first]])])
        return links


def _links(axes: Axes, fields: Fields) -> dict[str, int]:
    """By field. A pattern reaches an attribute only by naming one."""
    links: dict[str, int] = {}
    for pattern, axis in axes.items():
        for name in named_by(pattern, fields):
            if ("@" in name) == ("@" in pattern):
                links.setdefault(name, axis)
    return links


def _reference(links: Axes, pair: Pair) -> str:
    """The first matrix, as a vector has only one number to show for each component."""
    return min(links, key=lambda name: pair.theirs[name].values.ndim == 1)


def _are_labels(array: Array) -> bool:
    values = array.values
    if values.size != len(values):
        return False
    return array.is_text or bool(np.array_equal(values, np.round(values), equal_nan=True))


def _comparable(theirs: Array, ours: Array, has_own_tolerance: bool) -> Array:
    """Names count only where both sides have them, and counts have no rounding."""
    if theirs.values.ndim == ours.values.ndim:
        names = zip(ours.names, theirs.names, strict=True)
        theirs = replace(theirs, names=tuple(mine and its for mine, its in names))
    if theirs.type == "factor" and ours.type == "character":
        return replace(theirs, type="character", levels=None, ordered=False)
    if theirs.type == "integer" and not ours.is_text:
        is_whole = np.array_equal(ours.values, np.round(ours.values), equal_nan=True)
        if has_own_tolerance or not is_whole:
            return replace(theirs, type="double")
    return theirs
