"""Compare one field: its shape, names, missing values and values."""

import numpy as np
from numpy.typing import NDArray

from parity.tolerances import Tolerance
from parity.values import Array, Names
from parity.verdicts import FieldResult, Verdict


def measure(
    name: str, ours: Array | None, theirs: Array | None, tolerance: Tolerance, scale: float = 0.0
) -> FieldResult:
    """``scale`` is the least that the error is taken relative to."""

    def result(error: float | None, problem: str) -> FieldResult:
        verdict = Verdict.DIFFERENT if problem else Verdict.EQUAL
        return FieldResult(name, verdict, error, tolerance.name, tolerance.limit, problem)

    if ours is None or theirs is None:
        return result(None, "only R has this field" if ours is None else "R has no such field")
    if problem := _structure(ours, theirs):
        return result(None, problem)
    a, b = ours.values, theirs.values
    finite = np.zeros(a.shape, bool) if ours.is_text else np.isfinite(a) & np.isfinite(b)
    unlike = ~finite & (a != b) & ((a == a) | (b == b))
    if unlike.any():
        return result(None, _mismatch(ours, theirs, unlike, unlike))
    if not finite.any():
        return result(0.0, "")
    with np.errstate(over="ignore"):
        gaps = np.abs(np.where(finite, a, 0) - np.where(finite, b, 0))
        gaps /= max(np.abs(b[finite]).max(), scale) or 1.0
    gaps = np.nan_to_num(gaps)  # JSON has no infinity
    beyond = gaps > tolerance.limit
    return result(float(gaps.max()), _mismatch(ours, theirs, beyond, gaps) if beyond.any() else "")


def _structure(ours: Array, theirs: Array) -> str:
    if ours.values.shape != theirs.values.shape:
        return f"shape {ours.values.shape}, and R has {theirs.values.shape}"
    if _kind(ours) != _kind(theirs) and not (_all_missing(ours) and _all_missing(theirs)):
        return f"holds {_kind(ours)}, and R holds {_kind(theirs)}"
    if theirs.type == "factor" and (ours.levels, ours.ordered) != (theirs.levels, theirs.ordered):
        return f"levels {_levels(ours)}, and R has {_levels(theirs)}"
    for axis, (a, b) in enumerate(zip(ours.names, theirs.names, strict=True)):
        if b and not _same_names(a, b):
            at = next((i for i in range(len(b)) if a and a[i] != b[i]), 0)
            return f"label {at} of axis {axis} is {a and a[at]!r}, and R has {b[at]!r}"
    return ""


def _same_names(ours: Names, theirs: tuple[str, ...]) -> bool:
    """Where nothing has a name, R numbers the rows from 1 and pandas from 0."""
    if ours == theirs or theirs == tuple(map(str, range(1, len(theirs) + 1))):
        return True
    ours = ours or tuple(map(str, range(len(theirs))))
    shifted = tuple(str(int(name) + 1) if name.isdecimal() else None for name in ours)
    return theirs in (ours, shifted)


def _kind(array: Array) -> str:
    return "text" if array.is_text else "logicals" if array.type == "logical" else "numbers"


def _all_missing(array: Array) -> bool:
    """R's bare NA is a logical, wherever it stands."""
    return not array.is_text and bool(np.isnan(array.values).all())


def _levels(array: Array) -> str:
    return (" < " if array.ordered else ", ").join(map(repr, array.levels or ())) or "none"


def _mismatch(ours: Array, theirs: Array, wrong: NDArray[np.bool_], size: NDArray) -> str:
    at = np.unravel_index(np.argmax(size), size.shape)
    where = ", ".join(repr(n[i]) if n else str(i) for n, i in zip(ours.names, at, strict=True))
    values = f"{ours.values.item(at)!r}, and R has {theirs.values.item(at)!r}"
    if wrong.size == 1:
        return values
    return f"{int(wrong.sum())} of {wrong.size} values differ; [{where}] is {values}"
