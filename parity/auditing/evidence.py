"""What the comparator measures in one saved field, in the audit's words and plots."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.columns import plural
from clustrd_py.rbase.arrays import Floats
from parity.comparing.measure import Measured, Scale
from parity.comparing.pair import Pair
from parity.comparing.tolerances import TOLERANCES
from parity.comparing.values import Array
from parity.comparing.verdicts import FieldResult, Verdict, as_known
from parity.reports.audit.plots import Plot

_MOST_ROWS_NAMED = 5


@dataclass(frozen=True)
class Comparison:
    """``labels`` name the first axis, which ``of_rows`` says are the rows of the data."""

    name: str
    saved: Floats
    recomputed: Floats
    tolerance: str
    scale: Scale = field(default_factory=Scale)
    labels: Sequence[Any] | pd.Index | None = None
    of_rows: bool = False

    @classmethod
    def of(cls, pair: Pair, name: str, shown_as: str, **rows: Any) -> "Comparison":
        """A field of a pair in which the saved fit stands for R."""
        measured = pair.measured(name)
        saved, ours = (x.values if x else np.empty(0) for x in (measured.theirs, measured.ours))
        return cls(shown_as, saved, ours, measured.tolerance.name, measured.scale, **rows)

    @cached_property
    def _measured(self) -> Measured:
        sides = bare(self.saved), bare(self.recomputed)
        return Measured(self.name, *sides, TOLERANCES[self.tolerance], self.scale)

    @property
    def errors(self) -> Floats:
        return np.broadcast_to(self._measured.errors, self.saved.shape or 1)

    @property
    def wrong(self) -> Any:
        return np.broadcast_to(self._measured.wrong, self.saved.shape or 1)

    @property
    def wrong_positions(self) -> list[int]:
        return np.flatnonzero(self.wrong.any(axis=tuple(range(1, self.wrong.ndim)))).tolist()

    def known(self, differences: Sequence[str], detail: str) -> FieldResult:
        """It differs, and these differences of the register say why."""
        return as_known(self.result(Verdict.KNOWN), differences, detail)

    def result(self, verdict: Verdict | None = None, detail: str = "") -> FieldResult:
        """Equal or different, unless the caller has another ``verdict`` and its reason."""
        if verdict is None and self.wrong.any():
            verdict, detail = Verdict.DIFFERENT, self._mismatch()
        error = float(self.errors.max(initial=0.0))
        return FieldResult(
            self.name,
            verdict or Verdict.EQUAL,
            error if np.isfinite(error) and self.tolerance != "exact" else None,
            self.tolerance,
            None if self.tolerance == "exact" else TOLERANCES[self.tolerance].limit,
            detail,
        )

    def plot(self) -> Plot | None:
        if self.saved.shape != self.recomputed.shape:
            return None
        worst = np.argsort(-self.errors, axis=None)[: min(self.wrong.sum(), 50)]
        first = np.unravel_index(worst, self.saved.shape)[0]
        marks = {int(at): row_label(row, self.labels) for at, row in zip(worst, first, strict=True)}
        title = f"{self.name}: saved against recomputed"
        x, y = self.recomputed.ravel(), self.saved.ravel()
        return Plot(title, "recomputed", "saved", x, y, marks=marks, diagonal=True)

    def _mismatch(self) -> str:
        if self.saved.shape != self.recomputed.shape:
            return f"has the shape {self.saved.shape}, not {self.recomputed.shape}"
        at = np.unravel_index(self.errors.argmax(), self.saved.shape)
        values = f"{self.saved[at]:.8g}, but recomputed as {self.recomputed[at]:.8g}"
        if self.saved.size == 1:
            return f"is {values}"
        place = name_rows([int(at[0])], self.labels, "row" if self.of_rows or at[1:] else "value")
        if at[1:]:
            place += f" at [{', '.join(str(i + 1) for i in at)}]"
        if (count := int(self.wrong.sum())) == 1:
            return f"{place} is {values}"
        return f"{count:,} of {self.wrong.size:,} values differ; the worst, {place}, is {values}"


def bare(values: Any) -> Array:
    """Numbers without labels, which are checked apart."""
    values = np.array(values, float, ndmin=1, copy=None)
    return Array("double", values, (None,) * values.ndim)


def row_label(position: int, labels: Any) -> str:
    unnamed = labels is None or isinstance(labels, pd.RangeIndex)
    return str(position + 1 if unnamed else labels[position])


def name_rows(positions: Sequence[int], labels: Any, word: str = "row") -> str:
    """By R's numbers, from 1, and by their names if they have any: "row 7 (Connecticut)"."""
    names = {f"{at + 1}": row_label(at, labels) for at in positions[:_MOST_ROWS_NAMED]}
    shown = [number if name == number else f"{number} ({name})" for number, name in names.items()]
    return f"{plural(word, len(positions))} {_and_more(shown, len(positions))}"


def _and_more(shown: Sequence[str], count: int) -> str:
    return ", ".join(shown) + (f" and {count - len(shown):,} more" if count > len(shown) else "")


def suspect_rows(comparisons: Iterable[Comparison]) -> list[int]:
    """The rows of the field that singles out the fewest. One that faults most singles out none."""
    named = [(c.wrong_positions, len(c.saved)) for c in comparisons if c.of_rows]
    return min((rows for rows, n in named if 0 < 2 * len(rows) < n), key=len, default=[])


def failure(names: Sequence[str], rows: Sequence[int], labels: Any, what: str) -> str:
    listed = _and_more(names[:6], len(names))
    place = f" See {name_rows(rows, labels)}." if rows else ""
    verb = "does" if len(names) == 1 and not names[0].endswith("s") else "do"
    return f"The saved {listed} {verb} not follow from {what}.{place}"
