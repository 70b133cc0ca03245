"""The audit of what ``tuneclus`` adds to its best fit: the grid, and the choice from it."""

from dataclasses import replace
from typing import Any

import numpy as np

from clustrd_py import ClustrdError
from clustrd_py.cluster.engine.quality import cluster_widths
from clustrd_py.cluster.results.tuning import Tuning
from clustrd_py.cluster.tuning import assess, higher_is_better
from clustrd_py.differences import in_order
from clustrd_py.releases.clustrd import having
from clustrd_py.releases.history import Release
from clustrd_py.remedies import option
from clustrd_py.rfiles.fits.clustering.saved import Derivation
from parity.auditing.clustering.cell_search import search_cell
from parity.auditing.clustering.corrections import STARTS_OF_A_CORRECTION, results_of, unconfirmed
from parity.auditing.clustering.releases import as_r_for, release_setting, searching_alike
from parity.auditing.clustering.reruns import Agreement, Rerun
from parity.auditing.evidence import Comparison, failure
from parity.auditing.impact import SEGMENTS, change, weighed
from parity.auditing.request import Request
from parity.auditing.sides import Side, Unconfirmed
from parity.comparing.measure import Scale
from parity.comparing.verdicts import Verdict
from parity.reports.audit.findings import Correction, Finding, Outcome, Setting, failed

_DECIMALS = 3
_VALUE = "value of the best cell"


def audit_tuning(saved: Tuning, found: Derivation, best: Finding, request: Request) -> Finding:
    """The finding about a tuning, from ``best``, the finding about its best fit."""
    fields = [
        f if f.name.startswith(("(", "names")) else replace(f, name=f"clusobjbest${f.name}")
        for f in best.fields
    ]
    best = replace(best, fields=tuple(fields))
    if best.verdict is Outcome.FAILS:
        return best
    distances = ["full"] if saved.crit == "crit" else ["full", "low"]
    scored = {dst: _scored(saved, found, dst) for dst in distances}
    dst = min(scored, key=lambda dst: [c.errors.max() for c in scored[dst][::-1]])
    value, *widths = scored[dst]
    grid, defects, unreached = _Grid(saved, found), [], ""
    comparisons = [*grid.comparisons(), *widths]
    results = [c.result() for c in comparisons]
    # A release whose seeds count up always has a seed, and so fits the best cell alike twice.
    unseeded = having(found.releases, "seeds_count_up", False) if request.seed is None else ()
    if value.wrong.any() and unseeded and not any(c.wrong.any() for c in comparisons):
        cell = _call(saved, found, nclusrange=[saved.nclusbest], ndimrange=[saved.ndimbest])
        # Only the silhouette widths show which distances were taken.
        taken = [dst] if widths and saved.cluasw is not None else distances
        as_r = list(map(as_r_for, searching_alike(replace(found, releases=unseeded))))
        others = search_cell(cell, taken, saved.critbest, request.seconds, as_r)
        detail = f"The fit returned has {value.recomputed.item():g}. {others}"
        unreached = "" if others.seed else f"The grid's best is {saved.critbest:g}. {detail}"
        if others.excludes(saved.critbest):
            results.append(value.result(Verdict.DIFFERENT, detail))
        else:
            results.append(value.known(["C27"], detail))
            defects.append("C27")
    else:
        results.append(value.result())
    choice = grid.choice()
    if choice.wrong.any() and grid.shows_mixed_up_tie():
        results.append(choice.known(["C24"], "cells tie for best, and R chose another."))
        defects.append("C24")
    else:
        results.append(choice.result())

    settings = {"criterion": Setting(saved.crit, "saved")}
    settings |= {"dst": Setting(dst, "inferred")} if len(distances) > 1 else {}
    finding = replace(best, fields=(*best.fields, *results), settings={**best.settings, **settings})
    finding = _with_other_cells(finding, saved, found, dst, request)
    if wrong := finding.wrong_fields:
        reason = failure(wrong, [], None, "the best fit and the grid")
        return failed(finding, f"{reason} {unreached}".strip())
    if "critgrid" in finding.not_checked:
        caveat = f"{finding.caveat} Not checked: the other cells of the grid."
        finding = replace(finding, caveat=caveat.strip())
    if not defects or finding.verdict is Outcome.NOT_CHECKED:
        return finding
    finding = replace(finding, defects=in_order([*finding.defects, *defects]))
    off = max(field.errors.max() for field in (value, choice))
    if "C27" in defects:
        differences, open_ = (*finding.open_defects, "C27"), (*finding.open_results, _VALUE)
        finding = replace(finding, open_defects=differences, open_results=open_)
    finding = _with_correction(finding, saved, found, _tuned_again(saved, found, dst, request), off)
    if unreached and finding.verdict.holds:
        finding = replace(finding, changes=(), correction=None)
        return unconfirmed(finding, f"{unreached} So nothing confirms it.")
    return replace(finding, notes=(*finding.notes, unreached)) if unreached else finding


def _scored(saved: Tuning, found: Derivation, dst: str) -> list[Comparison]:
    """The best fit's value of the criterion and, for silhouettes, its clusters' widths."""
    solution = replace(found.solution, criterion=found.saved.criterion)
    parts = found.analysis, found.data.table, found.design
    (value,), widths = assess([solution], saved.crit, dst, *parts, None)
    rounded = np.round([value], _DECIMALS)
    comparisons = [Comparison("critbest", np.array([saved.critbest]), rounded, "decomposition")]
    if widths and saved.cluasw is not None:
        means = cluster_widths(widths[0], solution.labels)
        comparisons.append(
            Comparison(
                "cluasw", saved.cluasw.to_numpy(), means, "decomposition", Scale(least=(1.0,))
            )
        )
    return comparisons


class _Grid:
    """The saved grid, the cell that R chose from it, and its best value."""

    def __init__(self, saved: Tuning, found: Derivation) -> None:
        self.saved, self.found, self.cells = saved, found, saved.critgrid.to_numpy()
        minimised = not higher_is_better(saved.crit, found.analysis)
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
            Comparison(
                "critgrid", self.cells, expected, "arithmetic", Scale(()), saved.critgrid.index
            ),
        ]

    def choice(self) -> Comparison:
        chosen = self.cells[self.chosen] if self.chosen.sum() == 1 else np.array([np.nan])
        return Comparison("(best cell)", chosen, np.array([self.top]), "arithmetic")

    def shows_mixed_up_tie(self) -> bool:
        """Whether cells tie for best, and R took the row of the second for the column (C24)."""
        rows = np.nonzero((self.cells == self.top).T)[1]
        return len(rows) > 1 and [rows[:2].tolist()] == np.argwhere(self.chosen).tolist()


def _tuned(saved: Tuning, found: Derivation, dst: str, **changes: Any) -> Side:
    return _call(saved, found, dst=dst, **changes).side()


def _call(saved: Tuning, found: Derivation, **changes: Any) -> Rerun:
    arguments = Rerun.of(found, None).arguments
    kept = {k: value for k, value in arguments.items() if k not in ("nclus", "ndim", "gamma")}
    ks, ds = saved.critgrid.axes
    kept |= {"nclusrange": ks.tolist(), "ndimrange": ds.tolist(), "criterion": saved.crit}
    return Rerun("tuneclus", found.data.frame, kept | changes)


def _with_other_cells(
    finding: Finding, saved: Tuning, found: Derivation, dst: str, request: Request
) -> Finding:
    reason = f"R keeps only the best cell's fit. To check the others, give {option('seed')}."
    if any(f.name == "(rerun)" and f.verdict is Verdict.EQUAL for f in finding.fields):
        try:
            again, releases = _nearest_rerun(saved, found, dst, request)
        except ClustrdError as error:
            reason = str(error)
        else:
            cells, rows = again.critgrid.to_numpy(), saved.critgrid.index
            grid = Comparison(
                "critgrid (rerun)", saved.critgrid.to_numpy(), cells, "arithmetic", Scale(()), rows
            )
            result = grid.result()
            if not (grid.wrong.any() or found.analysis.r_follows_signs):
                named = {"release": release_setting(releases, request)}
                finding = replace(finding, settings={**finding.settings, **named})
            if grid.wrong.any() and (
                found.analysis.r_follows_signs or "C19" in again.differs_from_r
            ):
                detail = f"{result.detail}. R's search there follows rounding or LAPACK's signs."
                result = grid.result(Verdict.ILL_DETERMINED, detail)
                if finding.verdict is Outcome.REPRODUCED:
                    reason = "The rerun matches in the best cell, and cannot settle some others."
                    finding = replace(finding, verdict=Outcome.CONSISTENT, reason=reason)
            return replace(finding, fields=(*finding.fields, result))
    return replace(finding, not_checked={**finding.not_checked, "critgrid": reason})


def _nearest_rerun(
    saved: Tuning, found: Derivation, dst: str, request: Request
) -> tuple[Tuning, list[Release]]:
    """The rerun that has most of the saved grid, and the releases that have as much."""
    reruns, refusal = [], None
    for releases in searching_alike(found):
        try:
            again = _tuned(saved, found, dst, seed=request.seed, as_r=as_r_for(releases)).result
        except ClustrdError as error:
            refusal = error
        else:
            same = np.isclose(saved.critgrid, again.critgrid, rtol=1e-9, atol=0, equal_nan=True)
            reruns.append((np.count_nonzero(~same), again, releases))
    fewest = min((wrong for wrong, _, _ in reruns), default=1)
    if refusal and fewest:
        raise refusal
    nearest = [(again, releases) for wrong, again, releases in reruns if wrong == fewest]
    return nearest[0][0], [release for _, releases in nearest for release in releases]


def _tuned_again(saved: Tuning, found: Derivation, dst: str, request: Request) -> Side:
    if request.seed is not None:
        return _tuned(saved, found, dst, seed=request.seed)
    return _tuned(saved, found, dst, seed=1, nstart=min(found.saved.nstart, STARTS_OF_A_CORRECTION))


def _with_correction(
    finding: Finding, saved: Tuning, found: Derivation, side: Side, off: float
) -> Finding:
    """The fit that R returned is ``off`` the value of the grid's best cell, by this share."""
    try:
        right = side.result
        side.confirm()
    except (ClustrdError, Unconfirmed) as reason:
        return unconfirmed(replace(finding, changes=(), correction=None), str(reason))
    agreement = Agreement.of(found.saved.labels, right.clusobjbest)
    changes = list(finding.changes)
    if off:
        changes.append(change(_VALUE, off, is_result=True))
    if "C24" in finding.defects and agreement.moved:
        moved = len(agreement.moved) / len(agreement.labels)
        changes = [change(SEGMENTS, moved, is_result=True), *changes]
    names = ("nclusbest", "ndimbest", "critbest")
    figures = {name: (f"{getattr(saved, name):g}", f"{getattr(right, name):g}") for name in names}
    said = f"Tuned again with seed {side.step.arguments['seed']}, {agreement}."
    correction = Correction(said, figures, right, agreement.adjusted_rand)
    finding = replace(finding, correction=correction)
    return weighed(finding, changes, results_of(found.saved))
