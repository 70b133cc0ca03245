"""Compare one field: its shape, labels, missing values and values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustrd_py.rbase.arrays import Floats
from parity.comparing.tolerances import Tolerance
from parity.comparing.values import Array, Names
from parity.comparing.verdicts import FieldResult, Verdict


@dataclass(frozen=True)
class Scale:
    """What errors are relative to: by default, the largest expected value in the same column.

    ``along`` has the axes whose values share a scale, so ``()`` gives each value its own.
    ``units`` makes those values comparable, as its spread does for a predictor's coefficient.
    ``least`` is the smallest scale, for values that can be all but zero.
    ``leeway`` is the error that passes in each value, where that is more than the tolerance.
    All broadcast to the field, and are left out if they do not.
    """

    along: tuple[int, ...] = (0,)
    units: Any = 1.0
    least: tuple[Any, ...] = ()
    leeway: Any = 0.0

    def of(self, expected: Floats) -> Floats:
        sizes = np.where(np.isfinite(expected), np.abs(expected), 0.0)
        units = spread_over(self.units, sizes.shape, 1.0)
        usable = np.isfinite(units) & (units > 0)
        largest = self.largest(sizes * np.where(usable, units, 0.0))
        scale = np.where(usable, largest / np.where(usable, units, 1.0), self.largest(sizes))
        for least in self.least:
            scale = np.fmax(scale, spread_over(least, sizes.shape, 0.0))
        return scale

    def largest(self, values: Floats) -> Floats:
        """For each value, the largest of those that share its scale."""
        axes = tuple(axis for axis in self.along if -values.ndim <= axis < values.ndim)
        return np.broadcast_to(values.max(axis=axes, keepdims=True, initial=0.0), values.shape)


def spread_over(values: Any, shape: tuple[int, ...], otherwise: float) -> Floats:
    try:
        return np.broadcast_to(np.asarray(values, float), shape)
    except ValueError:  # the field has another shape than it should, and fails for that
        return np.full(shape, otherwise)


@dataclass(frozen=True)
class Measured:
    """Our field beside the expected one. ``source`` says whose that is."""

    name: str
    ours: Array | None
    theirs: Array | None
    tolerance: Tolerance
    scale: Scale = Scale()
    source: str = "R"

    @cached_property
    def misfit(self) -> str:
        """Why the values cannot be compared at all."""
        ours, theirs, source = self.ours, self.theirs, self.source
        if ours is None:
            return f"only {source} has this field"
        if theirs is None:
            return f"{source} has no such field"
        if ours.values.shape != theirs.values.shape:
            return f"shape {ours.values.shape}, and {source} has {theirs.values.shape}"
        if _kind(ours) != _kind(theirs) and not (_all_missing(ours) and _all_missing(theirs)):
            return f"holds {_kind(ours)}, and {source} holds {_kind(theirs)}"
        return ""

    @cached_property
    def mislabelling(self) -> str:
        if self.misfit:
            return ""
        ours, theirs = self._both()
        if theirs.type == "factor" and _levels(ours) != _levels(theirs):
            return f"levels {_levels(ours)}, and {self.source} has {_levels(theirs)}"
        for axis, (a, b) in enumerate(zip(ours.names, theirs.names, strict=True)):
            if b and not _same_names(a, b):
                at = next((i for i in range(len(b)) if a and a[i] != b[i]), 0)
                return (
                    f"label {at} of axis {axis} is {a and a[at]!r}, and {self.source} has {b[at]!r}"
                )
        return ""

    @cached_property
    def errors(self) -> Floats:
        """For each value. It is infinite where text, or what is missing, differs."""
        if self.misfit:
            return np.array(np.inf)
        ours, theirs = self._both()
        a, b = ours.values, theirs.values
        unlike = (a != b) & ((a == a) | (b == b))
        if ours.is_text or not unlike.any():
            return np.where(unlike, np.inf, 0.0)
        with np.errstate(all="ignore"):
            scale = self.scale.of(b)
            # A column of zeros has no scale, so it takes that of the whole field.
            scale = np.where(scale > 0, scale, scale.max() or 1.0)
            errors = np.nan_to_num(np.abs(a - b) / scale)
        return np.where(unlike, np.where(np.isfinite(a) & np.isfinite(b), errors, np.inf), 0.0)

    @cached_property
    def wrong(self) -> NDArray[np.bool_]:
        beyond = self.errors > self.tolerance.limit
        if not beyond.any():
            return beyond
        return beyond & (self.errors > spread_over(self.scale.leeway, beyond.shape, 0.0))

    @property
    def differs(self) -> bool:
        return bool(self.mislabelling or self.wrong.any())

    def result(self, among: NDArray[np.bool_] | None = None) -> FieldResult:
        """Equal or different. The mismatch shown is the worst ``among`` these values."""
        wrong = self.wrong if among is None else among
        detail = self.misfit or self.mislabelling or (self._mismatch(wrong) if wrong.any() else "")
        verdict = Verdict.DIFFERENT if detail else Verdict.EQUAL
        # The error shown is that of the values that are held to the limit.
        loose = (self.errors > self.tolerance.limit) & ~self.wrong
        error = float(self.errors[~loose].max(initial=0.0))
        if loose.any() and not detail:
            detail = (
                f"{loose.sum():,} of {loose.size:,} values err by up to "
                f"{self.errors[loose].max():.1e}, which their conditioning allows."
            )
        shown = error if np.isfinite(error) else None  # JSON has no infinity
        return FieldResult(
            self.name, verdict, shown, self.tolerance.name, self.tolerance.limit, detail
        )

    def _both(self) -> tuple[Array, Array]:
        assert self.ours
        assert self.theirs
        return self.ours, self.theirs

    def _mismatch(self, wrong: NDArray[np.bool_]) -> str:
        ours, theirs = self._both()
        at = np.unravel_index(np.argmax(np.where(wrong, self.errors, 0)), wrong.shape)
        where = ", ".join(repr(n[i]) if n else str(i) for n, i in zip(ours.names, at, strict=True))
        values = f"{ours.values.item(at)!r}, and {self.source} has {theirs.values.item(at)!r}"
        if wrong.size == 1:
            return values
        return f"{int(wrong.sum())} of {wrong.size} values differ; [{where}] is {values}"


def numbers_from(first: int, count: int) -> tuple[str, ...]:
    return tuple(map(str, range(first, first + count)))


def _same_names(ours: Names, theirs: tuple[str, ...]) -> bool:
    """Where nothing has a name, R numbers the rows from 1 and pandas from 0."""
    from_zero, from_one = numbers_from(0, len(theirs)), numbers_from(1, len(theirs))
    ours = ours or from_zero
    if theirs == from_one:  # which R also gives to rows whose names it has dropped
        return all(
            ours == numbers or set(ours) != set(numbers) for numbers in (from_zero, from_one)
        )
    shifted = tuple(str(int(name) + 1) if name.isdecimal() else None for name in ours)
    if len(set(ours)) < len(ours):  # R tells a row that is taken twice apart as "8" and "8.1"
        pairs = ((theirs, ours), (theirs, shifted))
        return any(all(map(_is_or_repeats, *pair)) for pair in pairs)
    return theirs in (ours, shifted)


def _is_or_repeats(name: str, label: str | None) -> bool:
    stem, _, number = name.rpartition(".")
    return name == label or (stem == label and number.isdecimal())


def _kind(array: Array) -> str:
    return "text" if array.is_text else "logicals" if array.type == "logical" else "numbers"


def _all_missing(array: Array) -> bool:
    """R's bare NA is a logical, wherever it stands."""
    return not array.is_text and bool(np.isnan(array.values).all())


def _levels(array: Array) -> str:
    return (" < " if array.ordered else ", ").join(map(repr, array.levels or ())) or "none"
