"""How far each value of a field may lie from the expected one, and why.

A defect of R allows what it reaches. Rounding allows a multiple of what it is seen to move.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from clustrd_py.differences import in_order
from clustrd_py.rbase.arrays import Floats
from parity.comparing.fields import matches
from parity.comparing.measure import Measured, spread_over
from parity.comparing.tolerances import TOLERANCES
from parity.comparing.verdicts import FieldResult, Verdict, as_known
from parity.references.expected import Defect, Part

# A stable method can err by this many times what one change of the last bits does.
MARGIN = 100


@dataclass
class Allowance:
    """A field that differs, and what is left of the difference as causes are found."""

    measured: Measured
    differences: list[str] = field(default_factory=list)
    _moved: Floats = field(default_factory=lambda: np.zeros(()))

    def __post_init__(self) -> None:
        self._beyond_defects = self.measured.wrong
        self._mislabelled = bool(self.measured.mislabelling)

    def allow_defects(self, defects: Iterable[Defect]) -> None:
        measured = self.measured
        for defect in defects:
            for pattern, reach in defect.reach.items():
                if not matches(measured.name, pattern):
                    continue
                reached = measured.wrong & self._within(reach)
                relabels = isinstance(reach, Part) and bool(measured.mislabelling)
                if reached.any() or relabels:
                    self.differences.append(defect.id)
                    self._beyond_defects = self._beyond_defects & ~reached
                    self._mislabelled &= not relabels

    def allow_rounding(self, rerun: Measured) -> None:
        """``rerun`` sets the reference under other rounding beside the reference itself."""
        if rerun.misfit or self.measured.misfit:
            moved = np.array(np.inf if rerun.misfit else 0.0)
        else:
            moved = spread_over(rerun.scale.largest(rerun.errors), self.measured.errors.shape, 0.0)
        self._moved = np.maximum(self._moved, moved)

    @property
    def needs_rounding(self) -> bool:
        """Whether values differ that nothing has explained yet."""
        return bool(self._unexplained().any())

    def result(self) -> FieldResult:
        measured, ids = self.measured, ", ".join(in_order(self.differences))
        if self._mislabelled or self.needs_rounding:
            result = measured.result(self._unexplained())
            beyond = f". That is beyond the reach of {ids}" if ids else ""
            return replace(result, detail=result.detail + beyond)
        result, left = measured.result(), self._beyond_defects
        if not left.any():
            return as_known(result, self.differences)
        moved = np.broadcast_to(self._moved, left.shape)[left].max()
        by = f"by {moved:.1e}" if np.isfinite(moved) else "altogether"
        evidence = f"Rounding alone changes the independent calculation {by}."
        row = TOLERANCES["conditioning"]
        if measured.errors[left].max() > row.limit:
            return replace(result, verdict=Verdict.ILL_DETERMINED, detail=evidence)
        if ids:
            return as_known(result, self.differences)
        limit = min(row.limit, MARGIN * float(moved))
        return FieldResult(result.name, Verdict.EQUAL, result.error, row.name, limit, evidence)

    def _within(self, reach: object) -> NDArray[np.bool_]:
        errors = self.measured.errors
        if isinstance(reach, Part) or self.measured.misfit:
            return np.full(errors.shape, reach is Part.WHOLE)
        caps = np.asarray(reach)
        caps = np.where(caps, np.inf, 0.0) if caps.dtype == bool else caps
        return errors <= spread_over(caps, errors.shape, 0.0)

    def _unexplained(self) -> NDArray[np.bool_]:
        return self._beyond_defects & (self.measured.errors > MARGIN * self._moved)
