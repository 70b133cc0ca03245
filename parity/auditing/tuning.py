"""The audit of what ``tuneclus`` adds to its best fit: the grid, and the choice from it."""

from dataclasses import replace
from typing import Any

import numpy as np

from clustrd_py import ClustrdError, tuneclus
from clustrd_py.cluster.restore.saved import Derivation
from clustrd_py.cluster.tuning import Tuning, assess
from clustrd_py.differences import in_order
from parity.auditing.corrections import STARTS_OF_A_CORRECTION
from parity.auditing.evidence import Comparison, failure
from parity.auditing.findings import Correction, Finding, Outcome, Setting
from parity.auditing.request import Request
from parity.auditing.reruns import Agreement, Rerun
from parity.verdicts import Verdict

_DECIMALS = 3


def audit_tuning(saved: Tuning, found: Derivation, best: Finding, request: Request) -> Finding:
    """``best`` is the finding about the best fit."""
    fields = [
        replace(f, name=f"clusobjbest${f.name}") if f.name[0] != "(" else f for f in best.fields
    ]
    best = replace(best, fields=tuple(fields))
    if best.verdict is Outcome.FAILS:
        return best
    distances = ["full"] if saved.crit == "crit" else ["full", "low"]
    scored = {dst: _scored(saved, found, dst) for dst in distances}
    dst = min(scored, key=lambda dst: [c.errors.max() for c in scored[dst][::-1]])
    value, *widths = scored[dst]
    grid, defects = _Grid(saved, found), []
    comparisons = [*grid.comparisons(), *widths]
    results = [c.result() for c in comparisons]
    if value.wrong.any() and request.seed is None and not any(c.wrong.any() for c in comparisons):
        detail = (
            f"C27: the fit returned has {value.recomputed.item():g}, so it is not the one scored."
        )
        results.append(value.result(Verdict.KNOWN, detail))
        defects.append("C27")
    else:
        results.append(value.result())
    choice = grid.choice()
    if choice.wrong.any() and grid.shows_c24():
        results.append(
            choice.result(Verdict.KNOWN, "C24: cells tie for best, and R chose another.")
        )
        defects.append("C24")
    else:
        results.append(choice.result())

    settings = {"criterion": Setting(saved.crit, "saved")}
    settings |= {"dst": Setting(dst, "inferred")} if len(distances) > 1 else {}
    finding = replace(best, fields=(*best.fields, *results), settings={**best.settings, **settings})
    finding = _with_other_cells(finding, saved, found, dst, request)
    if wrong := finding.wrong_fields:
        reason = failure(wrong, [], None, "the best fit and the grid")
        return replace(finding, verdict=Outcome.FAILS, reason=reason, correction=None, defects=())
    if not defects:
        return finding
    reason = f"Because of {' and '.join(defects)}, R returned another fit than the grid's best."
    if "C27" in defects:
        reason += " A grid whose best value was changed afterwards would look the same."
    return replace(
        finding,
        verdict=Outcome.DEFECT,
        reason=reason,
        defects=in_order([*finding.defects, *defects]),
        correction=_correction(saved, found, dst, request) or finding.correction,
    )


def _scored(saved: Tuning, found: Derivation, dst: str) -> list[Comparison]:
    """The best fit's value of the criterion and, for silhouettes, its clusters' widths."""
    solution = replace(found.solution, criterion=found.saved.criterion)
    parts = found.analysis, found.data.table, found.design
    (value,), widths = assess([solution], saved.crit, dst, *parts, None)
    rounded = np.round([value], _DECIMALS)
    comparisons = [Comparison("critbest", np.array([saved.critbest]), rounded, "decomposition")]
    if widths and saved.cluasw is not None:
        means = np.bincount(solution.labels, widths[0]) / np.bincount(solution.labels)
        comparisons.append(
            Comparison("cluasw", saved.cluasw.to_numpy(), means, "decomposition", 1e-3)
        )
    return comparisons


class _Grid:
    def __init__(self, saved: Tuning, found: Derivation) -> None:
        self.saved, self.found, self.cells = saved, found, saved.critgrid.to_numpy()
        minimised = saved.crit == "crit" and found.analysis.method != "clusCA"
        self.top = (np.fmin if minimised else np.fmax).reduce(self.cells, axis=None, initial=np.nan)
        ks, ds = saved.critgrid.axes
        self.chosen = np.outer(ks == saved.nclusbest, ds == saved.ndimbest)

    def comparisons(self) -> list[Comparison]:
        saved, found = self.saved, self.found
        sizes = np.array([saved.nclusbest, saved.ndimbest], float)
        of_fit = np.array([found.nclus, found.saved.d], float)
        expected = np.where(self.chosen, saved.critbest, self.cells.round(_DECIMALS))
        return [
            Comparison("nclusbest, ndimbest", sizes, of_fit, "exact"),
            Comparison("critgrid", self.cells, expected, "arithmetic", labels=saved.critgrid.index),
        ]

    def choice(self) -> Comparison:
        chosen = self.cells[self.chosen] if self.chosen.sum() == 1 else np.array([np.nan])
        return Comparison("(best cell)", chosen, np.array([self.top]), "arithmetic")

    def shows_c24(self) -> bool:
        """R takes the row of the second tied cell for the column."""
        rows = np.nonzero((self.cells == self.top).T)[1]
        return len(rows) > 1 and [rows[:2].tolist()] == np.argwhere(self.chosen).tolist()


def _tuned(saved: Tuning, found: Derivation, dst: str, **changes: Any) -> Tuning:
    arguments = Rerun.of(found, None).arguments | changes
    kept = {k: value for k, value in arguments.items() if k not in ("nclus", "ndim", "gamma")}
    ks, ds = saved.critgrid.axes
    return tuneclus(found.data.frame, list(ks), list(ds), criterion=saved.crit, dst=dst, **kept)


def _with_other_cells(
    finding: Finding, saved: Tuning, found: Derivation, dst: str, request: Request
) -> Finding:
    reason = "R keeps only the best cell's fit, so only a rerun with the seed checks the others."
    if any(f.name == "(rerun)" and f.verdict is Verdict.EQUAL for f in finding.fields):
        try:
            again = _tuned(saved, found, dst, seed=request.seed, as_r=True)
        except ClustrdError as error:
            reason = str(error)
        else:
            cells, rows = again.critgrid.to_numpy(), saved.critgrid.index
            grid = Comparison(
                "critgrid (rerun)", saved.critgrid.to_numpy(), cells, "arithmetic", 0, rows
            )
            result = grid.result()
            if grid.wrong.any() and (
                found.analysis.method == "MCAk" or "C19" in again.differs_from_r
            ):
                detail = f"{result.detail}. R's search there follows rounding or LAPACK's signs."
                result = grid.result(Verdict.ILL_DETERMINED, detail)
                if finding.verdict is Outcome.REPRODUCED:
                    reason = "The rerun matches in the best cell, and cannot settle some others."
                    finding = replace(finding, verdict=Outcome.CONSISTENT, reason=reason)
            return replace(finding, fields=(*finding.fields, result))
    return replace(finding, not_checked={**finding.not_checked, "critgrid": reason})


def _correction(saved: Tuning, found: Derivation, dst: str, request: Request) -> Correction | None:
    search = {"seed": request.seed}
    if request.seed is None:
        search = {"seed": 1, "nstart": STARTS_OF_A_CORRECTION}
    try:
        right = _tuned(saved, found, dst, **search)
    except ClustrdError:
        return None
    agreement = Agreement.of(found.saved.labels, right.clusobjbest)
    names = ("nclusbest", "ndimbest", "critbest")
    figures = {name: (f"{getattr(saved, name):g}", f"{getattr(right, name):g}") for name in names}
    said = f"Tuned again with seed {search['seed']}, {agreement}."
    return Correction(said, figures, right, agreement.adjusted_rand)
