"""The audit of a ``cluspca``, ``clusmca`` or ``cluspcamix`` fit."""

from dataclasses import replace

import numpy as np

from clustrd_py import ClustrdError
from clustrd_py.cluster.kernels import nearest
from clustrd_py.cluster.restore import restored
from clustrd_py.cluster.restore.saved import CLOSE, Derivation, errors
from clustrd_py.cluster.restore.spectra import means_and_within
from clustrd_py.cluster.results import ClusterFit
from clustrd_py.cluster.rounding import rounding_noise
from clustrd_py.differences import in_order
from parity.alignment import best_signs
from parity.auditing import optima
from parity.auditing.corrections import with_correction
from parity.auditing.evidence import Comparison, failure, name_rows, row_label, suspect_rows
from parity.auditing.findings import Finding, Outcome, Setting
from parity.auditing.plots import cluster_map
from parity.auditing.request import Request
from parity.auditing.reruns import Agreement, Rerun, labels_of
from parity.verdicts import FieldResult, Verdict

_STOP, _RERUN = "(stopping point)", "(rerun)"
_IN_THE_FILE = ("nclus", "ndim", "center", "scale", "nstart")
_RERUNS_WITH_OTHER_ROUNDING = 8
# From this sum of squares on, R's fallback for k-means stops after one round.
_ONE_LLOYD_ROUND = 1e7


def audit_clustering(found: Derivation, request: Request) -> Finding:
    saved, rows = found.saved, found.data.frame.index
    rerun = Rerun.of(found, request.nclus)
    comparisons = _comparisons(found)
    fields = [
        c.result(Verdict.UNCHECKED, found.taken[c.name])
        if c.name in found.taken and not c.wrong.any()
        else c.result()
        for c in comparisons
    ]
    wrong, suspects = [c for c in comparisons if c.wrong.any()], suspect_rows(comparisons)
    finding = Finding(
        verdict=Outcome.CONSISTENT,
        reason="The scores, loadings, centroids, sizes and criterion follow from the data and "
        "the partition, and the method can stop at that partition.",
        settings=_settings(found, rerun, request),
        fields=tuple(fields),
        not_checked=dict(found.taken),
        notes=tuple(_notes(found, request)),
    )
    if wrong:
        what = "the data and the partition"
        if wrong[0].name == "cluster":
            what = (
                "the scores, on which all other fields agree" if len(wrong) == 1 else "the scores"
            )
        reason = failure([c.name for c in wrong], suspects, rows, what)
        if request.options_for(saved.function):
            reason += " That is under the options given."
        left_out = {f"{_STOP}, {_RERUN}": "They mean nothing while the fields disagree."}
        finding = _failed(replace(finding, not_checked=left_out), reason, suspects)
    elif saved.k == 1:
        reason = "With one cluster nothing is drawn, and every field matches the recomputed one."
        finding = replace(finding, verdict=Outcome.REPRODUCED, reason=reason)
    else:
        finding = _with_rerun(_with_stopping_point(finding, found), found, rerun, request)

    shown = next((c for c in wrong if c.tolerance != "exact"), comparisons[2]).plot()
    marks = {row - 1: row_label(row - 1, rows) for row in finding.rows[:50]}
    plots = [cluster_map("The saved clusters", saved.obscoord, saved.labels, marks), shown]
    finding = replace(finding, plots=tuple(filter(None, plots)))
    if finding.verdict is Outcome.FAILS:
        return finding
    if defects := in_order({*found.solution.entries, *finding.defects}):
        finding = with_correction(replace(finding, defects=defects), found, rerun, request)
    return _with_optima(finding, found, rerun, request)


def _failed(finding: Finding, reason: str, positions: list[int]) -> Finding:
    rows = tuple(position + 1 for position in positions)
    return replace(finding, verdict=Outcome.FAILS, reason=reason, rows=rows)


def _comparisons(found: Derivation) -> list[Comparison]:
    derived, rows, comparisons = found.fields(), found.data.frame.index, []
    labelled = restored(found)
    for name, values in found.saved.fields().items():
        of_rows = name in ("cluster", "obscoord")
        table = getattr(labelled, name) if name.startswith("att") else None
        comparisons.append(
            Comparison(
                name,
                values,
                derived.get(name, np.empty(0)),
                "exact" if name in ("cluster", "size") else "decomposition",
                found.scale(name),
                rows if of_rows else getattr(table, "index", None),
                of_rows,
            )
        )
    return comparisons


def _settings(found: Derivation, rerun: Rerun, request: Request) -> dict[str, Setting]:
    given = {*request.options_for(found.saved.function), *["nclus"] * bool(request.nclus)}
    saved = set(_IN_THE_FILE) - ({"nclus"} if found.nclus > found.saved.k else set())
    settings = {
        name: Setting(value, "given" if name in given else "saved" if name in saved else "inferred")
        for name, value in rerun.arguments.items()
    }
    return settings | ({} if request.seed is None else {"seed": Setting(request.seed, "given")})


def _notes(found: Derivation, request: Request) -> list[str]:
    notes = [
        f"{name} does not apply to this fit." for name in request.unused_by(found.saved.function)
    ]
    if found.misfit >= 2:
        notes.append(
            "The inferred settings are those that come nearest. If you know the method, alpha, "
            "alphak or rotation, give them."
        )
    if found.arbitrary_axes:
        notes.append(
            "An axis has a tied eigenvalue, as when ndim = nclus, so its direction is arbitrary. "
            "The saved direction was checked to be one of those allowed."
        )
    return notes


def _with_stopping_point(finding: Finding, found: Derivation) -> Finding:
    """A search may leave a few rows outside their nearest cluster, if moving them gains little."""
    scores, labels = found.clustered, found.saved.labels
    if scores is None:
        reason = "Under this defect the search can stop at any partition."
        return replace(finding, not_checked={**finding.not_checked, _STOP: reason})
    means, within = means_and_within(scores, labels, found.saved.k)
    own, least = (((scores - means[x]) ** 2).sum(axis=1) for x in (labels, nearest(scores, means)))
    gains = own - least
    strays = np.argsort(-gains)[: np.count_nonzero(gains > 1e-12 * own.max())].tolist()
    named = name_rows(strays, found.data.frame.index)
    if not strays:
        result = FieldResult(_STOP, Verdict.EQUAL, detail="Each row is in its nearest cluster.")
    elif gains.sum() <= found.slack:
        detail = f"Moving {named} would gain {gains.sum():.2g}, little enough for R to stop."
        result = FieldResult(_STOP, Verdict.EQUAL, detail=detail)
    elif within >= _ONE_LLOYD_ROUND and optima.is_tandem(Rerun.of(found, None)):
        reason = (
            f"Another cluster is nearer to {named}, but in these units R's k-means can stop early."
        )
        return replace(finding, not_checked={**finding.not_checked, _STOP: reason})
    else:
        detail = f"Moving {named} gains {gains.sum():.3g}, where R leaves up to {found.slack:.1g}."
        result = FieldResult(_STOP, Verdict.DIFFERENT, detail=detail)
        reason = f"The method cannot stop at this partition: another cluster is nearer to {named}."
        finding = _failed(finding, reason, strays)
    return replace(finding, fields=(*finding.fields, result))


def _with_rerun(finding: Finding, found: Derivation, rerun: Rerun, request: Request) -> Finding:
    if request.seed is None or finding.verdict is Outcome.FAILS:
        reason = "R does not save the seed. Give it to have the search repeated."
        unseeded = {_RERUN: reason} if request.seed is None else {}
        return replace(finding, not_checked={**finding.not_checked, **unseeded})
    call = rerun.changed(seed=request.seed, as_r=True)
    try:
        fit = call.run()
    except ClustrdError as error:
        return replace(finding, not_checked={**finding.not_checked, _RERUN: str(error)})
    if _same(found, fit):
        return _reproduced(finding, found, call)
    agreement, excuse = Agreement.of(found.saved.labels, fit), _why_no_rerun_can_match(found)
    for noise in range(_RERUNS_WITH_OTHER_ROUNDING * (not found.solution.entries & {"C3", "C19"})):
        with rounding_noise(noise):
            other = call.changed(n_jobs=1).run()
        if _same(found, other):
            return _reproduced(finding, found, call)
        if Agreement.of(labels_of(fit), other).moved:
            excuse = "Rounding in the last bit changes where this search ends."
    detail = f"With seed {request.seed}, {agreement}, and the criterion is {fit.criterion:.8g}."
    if excuse:
        result = FieldResult(_RERUN, Verdict.ILL_DETERMINED, detail=f"{detail} {excuse}")
        reason = f"{finding.reason} The seed settles nothing. {excuse}"
        return replace(finding, reason=reason, fields=(*finding.fields, result))
    place = f" See {name_rows(agreement.moved, found.data.frame.index)}." * bool(agreement.moved)
    reason = (
        f"Seed {request.seed} gives another result: {agreement}.{place} The fit is consistent in "
        "itself, so it may come from another seed, from smartStart, or from earlier draws."
    )
    result = FieldResult(_RERUN, Verdict.DIFFERENT, detail=detail)
    return _failed(replace(finding, fields=(*finding.fields, result)), reason, agreement.moved)


def _same(found: Derivation, fit: ClusterFit) -> bool:
    saved, scores = found.saved, fit.obscoord.to_numpy()
    if Agreement.of(saved.labels, fit).moved:
        return False
    scores = scores * best_signs(scores, saved.obscoord)
    if not found.arbitrary_axes and errors(saved.obscoord, scores).max() > CLOSE:
        return False
    criteria = np.array([[saved.criterion], [fit.criterion]])
    if "C38" in found.solution.entries:  # which spoils the criterion
        return True
    return bool(errors(criteria[0], criteria[1], found.scale("criterion")).max() <= CLOSE)


def _reproduced(finding: Finding, found: Derivation, call: Rerun) -> Finding:
    """R's numbers may still rest on a defect that leaves no trace in them."""
    fit = call.changed(as_r=False).run()
    moved = Agreement.of(found.saved.labels, fit).moved
    # A weaker optimum (C6) is for the search to report, and stale centroids (C13) move no row.
    defects = tuple(id_ for id_ in fit.differs_from_r if moved and id_ not in ("C6", "C13"))
    seed = call.arguments["seed"]
    detail = f"Seed {seed} gives this partition, these scores and this criterion."
    return replace(
        finding,
        verdict=Outcome.REPRODUCED,
        reason=f"The rerun with seed {seed} matches, and so does every field.",
        fields=(*finding.fields, FieldResult(_RERUN, Verdict.EQUAL, detail=detail)),
        defects=defects,
    )


def _why_no_rerun_can_match(found: Derivation) -> str:
    if found.solution.entries & {"C3", "C19", "C38"}:
        return "Under this defect R's search follows its rounding errors."
    if found.arbitrary_axes:
        return "An arbitrary axis steers the search, and rounding picks it."
    if found.analysis.method == "MCAk" and not optima.is_tandem(Rerun.of(found, None)):
        return "MCAk's search follows the signs that the author's LAPACK returned."
    return ""


def _with_optima(finding: Finding, found: Derivation, rerun: Rerun, request: Request) -> Finding:
    saved = found.saved
    if request.starts == 0 or saved.k == 1 or (finding.defects and not finding.correction):
        return finding
    labels, published, whose = saved.labels, saved.criterion, "published"
    if finding.correction:
        fit = finding.correction.result
        if len(fit.start_criteria) == 1 < fit.nstart and not optima.is_tandem(rerun):
            reason = "Here the least loss is trivial, so a lower one would mean nothing."
            return replace(finding, not_checked={**finding.not_checked, "(optima)": reason})
        labels, published, whose = labels_of(fit), fit.criterion, "corrected"
        rerun = replace(rerun, data=fit.odata)
    if optima.is_tandem(rerun):
        if finding.correction or found.clustered is None:
            return finding
        published = means_and_within(found.clustered, labels, saved.k)[1]
    try:
        return replace(finding, optima=optima.search(rerun, labels, published, whose, request))
    except ClustrdError as error:
        return replace(finding, not_checked={**finding.not_checked, "(optima)": str(error)})
