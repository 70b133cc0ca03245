"""The audit of a ``cluspca``, ``clusmca`` or ``cluspcamix`` fit."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from clustrd_py import ClustrdError, remedies
from clustrd_py.cluster.engine.kernels import means_and_within
from clustrd_py.differences import in_order
from clustrd_py.rfiles.fits.clustering.saved import AXES, Derivation, SavedFit
from parity.auditing.clustering import optima
from parity.auditing.clustering.comparisons import (
    against_derived,
    in_unlike_units,
)
from parity.auditing.clustering.corrections import results_of, with_correction
from parity.auditing.clustering.lost_digits import lost_digits, with_accurate_solution
from parity.auditing.clustering.names import cluster_names
from parity.auditing.clustering.releases import on_saved_scale, release_setting
from parity.auditing.clustering.reruns import Rerun, labels_of, misplaced_rows
from parity.auditing.clustering.seeds import RERUN, with_rerun
from parity.auditing.evidence import Comparison, failure, name_rows, row_label, suspect_rows
from parity.auditing.impact import stand
from parity.auditing.request import Request
from parity.comparing.verdicts import FieldResult, Verdict, differences_in
from parity.reports.audit.findings import Finding, Outcome, Setting, failed
from parity.reports.audit.plots import cluster_map
from parity.reports.summary import listed

STOP = "(stopping point)"
# The arguments that a saved fit shows: in its shape, or as fields.
_IN_THE_FILE = ("nclus", "ndim", *AXES)
# From this sum of squares on, R's fallback for k-means stops after one round.
ONE_LLOYD_ROUND = 1e7


def audit_clustering(fields: Mapping[Any, Any], found: Derivation, request: Request) -> Finding:
    """The finding about one saved fit. ``fields`` are R's own, with their names."""
    saved, rerun = found.saved, Rerun.of(found, request.nclus)
    step = rerun.side().step
    comparisons = against_derived(found, step)
    results = {
        c.name: c.result(Verdict.UNCHECKED, found.underived[c.name])
        if c.name in found.underived and not c.wrong.any()
        else c.result()
        for c in comparisons
    }
    wrong, left_open = [c for c in comparisons if c.wrong.any()], dict(found.underived)
    lost: list[FieldResult] = []
    if not (wrong or found.solution.differences or "centroid" in left_open) and in_unlike_units(
        step
    ):
        found = with_accurate_solution(found, request)
        rerun = Rerun.of(found, request.nclus)
        lost = lost_digits(found, rerun)
        results |= {result.name: result for result in lost}
        why = "R's rounding leaves its values open. Only R's other fields check them."
        left_open |= {result.name: why for result in lost}
    if "C23" in found.data.differences:
        left_open["odata"] = "R left the text columns out of the fit, so nothing checks them."
    old_numbers = {"names of centroid": "R keeps the numbers from before it sorted the clusters."}
    finding = Finding(
        verdict=Outcome.CONSISTENT,
        headline=stand(results_of(saved)),
        reason="The scores, loadings, centroids, sizes and criterion follow from the data and "
        "the saved clusters, and the method's search could have ended with those clusters.",
        settings=_settings(found, rerun, request),
        fields=(*results.values(), *cluster_names(fields, found)),
        defects=in_order([*found.solution.differences, *differences_in(lost)]),
        not_checked=left_open | (old_numbers if found.keeps_old_numbers else {}),
        notes=tuple(_notes(found, request)),
    )
    if finding.wrong_fields:
        finding = _with_wrong_fields(finding, found, comparisons, request)
    elif unsettled := [r.detail for r in lost if r.verdict is Verdict.UNCHECKED]:
        finding = replace(finding, verdict=Outcome.NOT_CHECKED, reason=unsettled[0])
    elif saved.k == 1:
        reason = "With one cluster nothing is drawn, and every field matches the recomputed one."
        finding = replace(finding, verdict=Outcome.REPRODUCED, reason=reason)
    else:
        finding = with_rerun(_with_stopping_point(finding, found), found, rerun, request)

    shown = next(c for c in (*wrong, *comparisons) if c.tolerance != "exact").plot()
    marks = {row - 1: row_label(row - 1, found.data.frame.index) for row in finding.rows[:50]}
    plots = [cluster_map("The saved clusters", saved.obscoord, saved.labels, marks), shown]
    finding = replace(finding, plots=tuple(filter(None, plots)))
    if not finding.verdict.holds:
        return replace(finding, defects=())
    if finding.defects:
        finding = _with_open_defects(replace(finding, defects=in_order(finding.defects)), saved)
        finding = with_correction(finding, found, rerun, request)
    if left_open:
        finding = replace(finding, caveat=f"Not checked in full: {listed(list(left_open))}.")
    return _with_optima(finding, found, rerun, request)


def _with_open_defects(finding: Finding, saved: SavedFit) -> Finding:
    """The finding, with the defects under which R's results cannot be recomputed in full."""
    # MCAk's wrong category scores, and the digits lost in unlike units, are rounding error.
    differences = ["C38", "C41"]
    if finding.verdict is not Outcome.REPRODUCED:  # a rerun would confirm them
        differences.append("C13")  # stale centroids
        if STOP in finding.not_checked:  # in a wrong subspace the search can stop anywhere
            differences += ["C2", "C3", "C19"]
    if found := tuple(id_ for id_ in finding.defects if id_ in differences):
        return replace(finding, open_defects=found, open_results=tuple(results_of(saved)))
    return finding


def _with_wrong_fields(
    finding: Finding, found: Derivation, comparisons: list[Comparison], request: Request
) -> Finding:
    wrong, suspects, what = finding.wrong_fields, suspect_rows(comparisons), "the data"
    if wrong[0] == "cluster":
        what = "the scores, on which all other fields agree" if len(wrong) == 1 else "the scores"
    elif not wrong[0].startswith("names"):
        what += " and the partition"
    reason = failure(wrong, suspects, found.data.frame.index, what)
    # The criterion and the underived fields check each other, so either may be at fault.
    if wrong == ["criterion"] and found.underived:
        reason = f"The saved {listed([*found.underived, *wrong])} do not agree with each other."
    if request.options_for(found.saved.function):
        reason += " That is under the options given."
    left_out = {f"{STOP}, {RERUN}": "They mean nothing while the fields disagree."}
    return failed(replace(finding, not_checked=left_out), reason, suspects)


def _settings(found: Derivation, rerun: Rerun, request: Request) -> dict[str, Setting]:
    given = set(request.options_for(found.saved.function))
    if request.nclus:
        given.add("nclus")
    saved = set(_IN_THE_FILE) - ({"nclus"} if found.nclus > found.saved.k else set())
    settings = {
        name: Setting(value, "given" if name in given else "saved" if name in saved else "inferred")
        for name, value in rerun.arguments.items()
    }
    if not found.saved.says_scaling:
        unsaved = settings.keys() & {"center", "scale"}
        settings |= {name: replace(settings[name], origin="inferred") for name in unsaved}
    settings["release"] = release_setting(found.releases, request)
    return settings | ({} if request.seed is None else {"seed": Setting(request.seed, "given")})


def _notes(found: Derivation, request: Request) -> list[str]:
    notes = [
        f"{remedies.named(name)} does not apply to this fit."
        for name in request.unused_by(found.saved.function)
    ]
    if found.misfit >= 2:
        known = ", ".join(map(remedies.option, ("method", "alpha", "alphak", "rotation")))
        notes.append(
            "No settings give the saved numbers, so the nearest are shown. Give any of these that "
            f"you know: {known}."
        )
    if found.arbitrary_axes:
        notes.append(
            "An axis has a tied eigenvalue, as when ndim = nclus, so its direction is arbitrary. "
            "The saved direction was checked to be one of those allowed."
        )
    return notes


def would_go_on(gain: float, slack: float) -> str:
    return (
        f"Moving would lower the sum of squares by {gain:.3g}, and R's search goes on at any gain "
        f"above {slack:.1g}."
    )


def _with_stopping_point(finding: Finding, found: Derivation) -> Finding:
    """A search may leave a few rows outside their nearest cluster, if moving them gains little."""
    if found.clustered is None or "C41" in finding.defects:
        reason = "With this defect, R's search can end with any clusters."
        return replace(finding, not_checked={**finding.not_checked, STOP: reason})
    rows, gain, within = misplaced_rows(found.clustered, found.saved)
    named = name_rows(rows, found.data.frame.index)
    if not rows:
        result = FieldResult(STOP, Verdict.EQUAL, detail="Each row is in its nearest cluster.")
    elif gain <= found.slack:
        detail = f"Moving {named} would gain {gain:.2g}, little enough for R to stop."
        result = FieldResult(STOP, Verdict.EQUAL, detail=detail)
    elif within >= ONE_LLOYD_ROUND and found.analysis.tandem:
        reason = (
            f"Another cluster is nearer to {named}, but in these units R's k-means can stop early."
        )
        return replace(finding, not_checked={**finding.not_checked, STOP: reason})
    else:
        detail = f"Another cluster is nearer to {named}. {would_go_on(gain, found.slack)}"
        result = FieldResult(STOP, Verdict.DIFFERENT, detail=detail)
        reason = f"The search cannot have ended with these clusters: another is nearer to {named}."
        finding = failed(finding, reason, rows)
    return replace(finding, fields=(*finding.fields, result))


def _with_optima(finding: Finding, found: Derivation, rerun: Rerun, request: Request) -> Finding:
    """The finding, with what many more starts reach."""
    saved, tandem = found.saved, found.analysis.tandem
    if request.starts == 0 or saved.k == 1 or finding.verdict is Outcome.NOT_CHECKED:
        return finding
    labels, published, whose = saved.labels, saved.criterion, "published"
    if finding.correction:
        fit = finding.correction.result
        if len(fit.start_criteria) == 1 < fit.nstart and not tandem:
            return replace(finding, not_checked={**finding.not_checked, "(optima)": optima.TRIVIAL})
        labels, published, whose = labels_of(fit), fit.criterion, "corrected"
        rerun = replace(rerun, data=fit.odata)
    else:
        rerun = on_saved_scale(rerun, found)
    if tandem:
        if finding.correction or found.clustered is None:
            return finding
        published = means_and_within(found.clustered, labels, saved.k)[1]
    try:
        best = optima.search(rerun, found.analysis, labels, published, whose, request)
    except ClustrdError as error:
        return replace(finding, not_checked={**finding.not_checked, "(optima)": str(error)})
    noted = any("C6" in note for note in finding.notes)
    if best.better and tandem and found.saved.nstart > 1 and not noted:
        note = "In a tandem analysis R keeps its first start (defect C6), and others do better."
        finding = replace(finding, notes=(*finding.notes, note))
    return replace(finding, optima=best)
