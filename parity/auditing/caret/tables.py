"""Compare one of caret's saved tables with its recomputed counterpart."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from parity.auditing.caret.resampling import OPEN
from parity.auditing.evidence import Comparison
from parity.auditing.impact import MATERIAL
from parity.comparing.measure import Scale
from parity.comparing.verdicts import FieldResult, Verdict

TABLES = ("results", "resample", "resampledCM", "pred")
# A figure has passed through a search for a power, a decomposition and a regression.
TOLERANCE = "conditioning"
ROUNDING = "Some values differ, but only where rounding or a failed fit leaves R's open."
SLIGHTLY = f"Where rounding decides R's values, they agree with ours only to {MATERIAL:.0%}."
_KEYS = ("ncomp", "Resample", "rowIndex")
_SHARES = ("Rsquared", "Accuracy", "Kappa", "ROC", "Sens", "Spec")


@dataclass
class Checks:
    """The verdicts so far. One that is unchecked has its reason as its detail."""

    results: list[FieldResult] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)

    @property
    def faults(self) -> int:
        return sum(result.verdict is not Verdict.EQUAL for result in self.results)

    def add(self, other: "Checks") -> None:
        self.results += other.results
        self.comparisons += other.comparisons

    def leave(self, name: str, why: str) -> None:
        self.results.append(FieldResult(name, Verdict.UNCHECKED, detail=why))

    def require(self, name: str, holds: bool, otherwise: str, excuse: str = "") -> None:
        if holds:
            self.results.append(FieldResult(name, Verdict.EQUAL))
        elif excuse:
            self.leave(name, excuse)
        else:
            self.results.append(FieldResult(name, Verdict.DIFFERENT, detail=otherwise))

    def compare(
        self, name: str, saved: Any, ours: Any, excuse: str = "", is_open: Any = False, **how: Any
    ) -> None:
        """A difference is no fault if there is an ``excuse``, or in the rows that are open."""
        found = Comparison(
            name, np.asarray(saved, float), np.asarray(ours, float), TOLERANCE, **how
        )
        if not found.wrong.any():
            result = found.result()
        elif excuse:
            result = found.result(Verdict.UNCHECKED, excuse)
        elif (found.wrong & ~np.asarray(is_open)).any():
            result = found.result(Verdict.DIFFERENT, _mismatch(found, is_open))
        elif found.errors.max() <= MATERIAL:
            result = found.result(Verdict.ILL_DETERMINED, SLIGHTLY)
        else:
            result = found.result(Verdict.UNCHECKED, ROUNDING)
        self.results.append(result)
        if result.verdict is not Verdict.UNCHECKED:
            self.comparisons.append(found)

    def compare_tables(
        self,
        name: str,
        saved: pd.DataFrame,
        ours: pd.DataFrame,
        excuse: str = "",
        skipped: Collection[str] = (),
    ) -> None:
        """Rows are matched by their size, fold and row number, as caret's order varies."""
        keys = [key for key in _KEYS if key in saved and key in ours]
        saved, ours = _in_order(saved, keys), _in_order(ours, keys)
        if saved[keys].to_numpy().tolist() != ours[keys].to_numpy().tolist():
            fault = f"Its {len(saved)} rows are not the {len(ours)} that the folds and sizes give."
            self.require(name, False, fault)
            return
        labels = list(_labels(ours, keys))
        for column in (str(x) for x in saved if x not in keys and x not in skipped):
            if column not in ours:
                self.leave(f"{name}${column}", "Some figures are of a kind that we do not compute.")
                continue
            # A spread is measured against its figure, and a share against 1.
            mean = ours.get(column.removesuffix("SD"), ours[column])
            least = 1.0 if column.startswith(_SHARES) else np.nan_to_num(mean.to_numpy(float))
            self.compare(
                f"{name}${column}",
                saved[column].to_numpy(float, na_value=np.nan),
                ours[column],
                excuse,
                ours[OPEN].to_numpy(bool),
                scale=Scale(along=(0,) if name == "pred" else (), least=(np.abs(least),)),
                labels=labels,
            )


def _mismatch(found: Comparison, is_open: Any) -> str:
    if found.labels is None or found.of_rows or found.saved.shape != found.recomputed.shape:
        return found.result().detail
    at, count = np.where(is_open, 0, found.errors).argmax(), found.wrong.sum()
    more = f" In all, {count:,} of {found.wrong.size:,} values differ." if count > 1 else ""
    values = f"{found.saved[at]:.7g} is saved, but recomputed as {found.recomputed[at]:.7g}"
    return f"For {found.labels[int(at)]}, {values}.{more}"


def _in_order(table: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    table = table.astype({key: str if key == "Resample" else float for key in keys})
    return table.sort_values(list(keys), kind="stable", ignore_index=True)


def _labels(table: pd.DataFrame, keys: Sequence[str]) -> Iterator[str]:
    forms = {"ncomp": "ncomp = {:.0f}", "Resample": "{}", "rowIndex": "row {:.0f}"}
    return (", ".join(forms[key] for key in keys).format(*row) for row in table[list(keys)].values)
