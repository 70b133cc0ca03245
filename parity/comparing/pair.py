"""Our fields beside R's or a reference's, while they are aligned and measured."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from clustrd_py.rbase.arrays import Floats
from parity.comparing import alignment
from parity.comparing.fields import Fields, Patterns, matches
from parity.comparing.measure import Measured, Scale
from parity.comparing.tolerances import DEFAULT, TOLERANCES, Tolerance
from parity.comparing.verdicts import FieldResult, Verdict

# Field pattern -> the axis, or axes, along which the transform acts.
Links = Mapping[str, int | tuple[int, ...]]


class Pair:
    """Transforms change ``ours`` only. A field that is absent or misshapen is left to fail."""

    def __init__(
        self, ours: Fields, theirs: Fields, tolerances: Mapping[str, str], source: str = "R"
    ) -> None:
        self.ours, self.theirs, self.source = dict(ours), dict(theirs), source
        self.notes: list[str] = []
        self._tolerances = [(pattern, TOLERANCES[name]) for pattern, name in tolerances.items()]
        self._scales: dict[str, Scale] = {}
        self._measured: dict[str, Measured] = {}
        self._transforms: dict[str, list[str]] = {}

    def flip(self, reference: str, links: Links) -> None:
        """Take one sign for each component from ``reference``, and apply it to all of ``links``."""
        if columns := self._columns(reference, links):
            signs = alignment.best_signs(*columns)
            if (signs < 0).any():
                flipped = ", ".join(map(str, np.flatnonzero(signs < 0) + 1))
                for name, axis in self._linked(links, len(signs)):
                    values = np.moveaxis(self.ours[name].values, axis, -1) * signs
                    self._set(name, np.moveaxis(values, -1, axis), f"sign of component {flipped}")

    def rotate(self, reference: str, links: Links, blocks: Iterable[Sequence[int]]) -> None:
        """As ``flip``, and rotate within ``blocks`` of components whose eigenvalues are tied."""
        self.flip(reference, links)
        blocks = list(blocks)
        if blocks and (columns := self._columns(reference, links)):
            rotation = alignment.best_rotation(*columns, blocks)
            within = "; ".join(", ".join(str(i + 1) for i in block) for block in blocks)
            for name, axis in self._linked(links, len(rotation)):
                values = np.moveaxis(self.ours[name].values, axis, -1) @ rotation
                self._set(name, np.moveaxis(values, -1, axis), f"rotation of components {within}")

    def relabel(self, labels: str, links: Links, *, any_sizes: bool = False) -> bool:
        """Renumber our clusters as R's, in ``labels`` (from 1) and along the axes of ``links``.

        Returns whether the partitions are the same. R numbers clusters by size, so only
        clusters of equal size may trade numbers, unless ``any_sizes``.
        """
        if not (columns := self._columns(labels, {labels: 0})):
            return False
        both = np.concatenate(columns)
        if not (both.size and np.isin(both, np.arange(1, both.size + 1)).all()):
            return False
        ours, theirs = both.astype(np.intp) - 1
        if np.array_equal(ours, theirs):
            return True
        count = int(both.max())
        new = alignment.best_labels(ours, theirs, count)
        same = np.array_equal(new[ours], theirs)
        if not same:
            moved = np.count_nonzero(new[ours] != theirs)
            self.note(f"Under the best matching of labels, {moved} of {len(ours)} rows differ.")
        sizes = np.bincount(ours, minlength=count)
        if same and (any_sizes or np.array_equal(sizes[new], sizes)):
            moves = ", ".join(f"{i + 1} as {j + 1}" for i, j in enumerate(new) if i != j)
            self._set(labels, new[ours] + 1.0, f"labels {moves}")
            for name, axis in self._linked(links, count):
                values = np.take(self.ours[name].values, np.argsort(new), axis)
                self._set(name, values, f"labels {moves}")
        return same

    def tolerate(self, fields: Patterns, tolerance: str | Tolerance) -> None:
        """Use another row of the table for these fields, in this comparison."""
        patterns = [fields] if isinstance(fields, str) else fields
        row = TOLERANCES[tolerance] if isinstance(tolerance, str) else tolerance
        self._tolerances[:0] = [(pattern, row) for pattern in patterns]
        self._measured.clear()

    def scale(
        self,
        fields: Patterns,
        least: Any = 0.0,
        *,
        along: tuple[int, ...] | None = None,
        units: Any = None,
        leeway: Any = None,
    ) -> None:
        """Say what errors in these fields are relative to. ``Scale`` explains the arguments."""
        given = {"along": along, "units": units, "leeway": leeway}
        changes = {k: v for k, v in given.items() if v is not None}
        for name in self.theirs | self.ours:
            if _names(name, fields):
                self.scale_only(name, least, **changes)

    def scale_only(self, name: str, least: Any, **changes: Any) -> None:
        """As ``scale``, for one field whose name is a user's, and so no pattern."""
        scale = self._scales.get(name, Scale())
        self._scales[name] = replace(scale, least=(*scale.least, least), **changes)
        self._measured.pop(name, None)

    def note(self, text: str) -> None:
        """A remark for the report, such as which of two optima is better."""
        self.notes.append(text)

    def different(self) -> list[str]:
        return [name for name in self.theirs | self.ours if self.measured(name).differs]

    def results(self) -> list[FieldResult]:
        return [self._result(name) for name in self.theirs | self.ours]

    def measured(self, name: str) -> Measured:
        ours, theirs = self.ours.get(name), self.theirs.get(name)
        known = self._measured.get(name)
        if known is None or known.ours is not ours or known.theirs is not theirs:
            scale = self._scales.get(name, Scale())
            known = Measured(name, ours, theirs, self._tolerance(name), scale, self.source)
        self._measured[name] = known
        return known

    def _result(self, name: str) -> FieldResult:
        result = self.measured(name).result()
        if result.verdict is Verdict.EQUAL and name in self._transforms:
            detail = "; ".join(filter(None, [*self._transforms[name], result.detail]))
            return replace(result, verdict=Verdict.ALIGNED, detail=detail)
        return result

    def _tolerance(self, name: str) -> Tolerance:
        if name in self.theirs and self.theirs[name].type != "double":
            return TOLERANCES["exact"]
        return next((t for p, t in self._tolerances if matches(name, p)), TOLERANCES[DEFAULT])

    def _columns(self, name: str, links: Links) -> tuple[Floats, Floats] | None:
        """Both sides of a field as matrices, with its linked axis across."""
        ours, theirs, axis = self.ours.get(name), self.theirs.get(name), links[name]
        if not ours or not theirs or ours.is_text or theirs.is_text:
            return None
        axis = axis if isinstance(axis, int) else axis[0]
        shape = ours.values.shape
        if shape != theirs.values.shape or not -len(shape) <= axis < len(shape) or 0 in shape:
            return None
        a, b = (np.moveaxis(x.values, axis, -1).reshape(-1, shape[axis]) for x in (ours, theirs))
        return a, b

    def _linked(self, links: Links, length: int) -> Iterator[tuple[str, int]]:
        for pattern, axes in links.items():
            for name, array in self.ours.items():
                if _names(name, pattern):
                    shape = array.values.shape
                    for axis in [axes] if isinstance(axes, int) else axes:
                        fits = -len(shape) <= axis < len(shape) and shape[axis] == length
                        if fits and not array.is_text:
                            yield name, axis

    def _set(self, name: str, values: Floats, transform: str) -> None:
        self.ours[name] = self.ours[name].with_values(values)
        if transform not in self._transforms.setdefault(name, []):
            self._transforms[name].append(transform)


def _names(name: str, patterns: Patterns) -> bool:
    """Links and scales do not reach an attribute, such as the variances kept with scores."""
    if isinstance(patterns, str):
        return _is_named(name, patterns)
    return any(_is_named(name, pattern) for pattern in patterns)


@lru_cache(maxsize=2**14)
def _is_named(name: str, pattern: str) -> bool:
    return matches(name, pattern) and ("@" in name) == ("@" in pattern)
