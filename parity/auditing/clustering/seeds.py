"""The search of a saved clustering, repeated from the author's seed."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from math import comb
from typing import Any, NamedTuple

import numpy as np

from clustrd_py import ClustrdError
from clustrd_py.differences import REGISTER, in_order
from clustrd_py.releases.clustrd import CLUSTRD, Releases
from clustrd_py.remedies import named, option
from clustrd_py.rfiles.fits.clustering.saved import Derivation
from parity.auditing.clustering.comparisons import (
    compared_with,
    in_unlike_units,
)
from parity.auditing.clustering.releases import as_r_for, release_setting, searching_alike
from parity.auditing.clustering.reruns import Agreement, Rerun, labels_of
from parity.auditing.evidence import bare, name_rows
from parity.auditing.request import Request
from parity.auditing.sides import Side
from parity.comparing.alignment import best_signs
from parity.comparing.fields import Fields
from parity.comparing.verdicts import FieldResult, Verdict
from parity.judging.independent import paired
from parity.references.expected import NoReference, Refusal
from parity.reports.audit.findings import Finding, Outcome, Setting, failed
from parity.reports.summary import listed
from parity.suite.families.clustrd.evidence import explain

RERUN = "(rerun)"
# A start that misses labels with a smaller chance than this is not looked for.
_LEAST_CHANCE = 1e-3


class _Replay(NamedTuple):
    """The search of some releases that agree on it."""

    releases: Releases
    call: Rerun
    side: Side


def with_rerun(finding: Finding, found: Derivation, rerun: Rerun, request: Request) -> Finding:
    """The finding, with what the search gives from the author's seed, if that is known."""
    if request.seed is None or finding.verdict is Outcome.FAILS:
        reason = f"R does not save the seed. To repeat the search, give it with {option('seed')}."
        unseeded = {RERUN: reason} if request.seed is None else {}
        return replace(finding, not_checked={**finding.not_checked, **unseeded})
    reruns, refusals = [], []
    for releases in searching_alike(found):
        call = rerun.changed(seed=request.seed, as_r=as_r_for(releases))
        try:
            reruns += [
                _Replay(releases, each, each.side()) for each in _asked(call, found, request)
            ]
            _ = [replay.side.result for replay in reruns]
        except ClustrdError as error:
            reruns = [replay for replay in reruns if replay.releases != releases]
            refusals.append(str(error))
    if matching := [r for r in reruns if _same(found, r.call, r.side.fields)]:
        return _reproduced(finding, found, matching, request)
    if not reruns:
        return replace(finding, not_checked={**finding.not_checked, RERUN: refusals[0]})
    return _unmatched(finding, found, reruns, refusals, request)


def _asked(call: Rerun, found: Derivation, request: Request) -> Iterator[Rerun]:
    """The call, and those for more clusters of which an older start may well have lost some."""
    yield call
    release, saved = CLUSTRD.replayed(call.arguments["as_r"]), found.saved
    loses = release and release.has("loadings_from_labels") and saved.function != "clusmca"
    if loses and not request.nclus:
        n = len(saved.labels)
        for k in range(saved.k + 1, min(saved.k + 4, len(found.data.frame.drop_duplicates()))):
            if comb(k, saved.k) * (saved.k / k) ** n > _LEAST_CHANCE:
                yield call.changed(nclus=k)


def _unmatched(
    finding: Finding,
    found: Derivation,
    reruns: list[_Replay],
    refusals: list[str],
    request: Request,
) -> Finding:
    """A seed fails a fit only if every release was replayed, and rounding excuses none."""
    fit = reruns[0].side.result
    agreement = Agreement.of(found.saved.labels, fit)
    detail = f"With seed {request.seed}, {agreement}, and the criterion is {fit.criterion:.8g}."
    excuse, unknown = _why_no_rerun_can_match(finding, found), ""
    asked = reruns[0].call.arguments["nclus"]
    for replay in () if excuse else (r for r in reruns if r.call.arguments["nclus"] == asked):
        try:
            for other in _with_other_rounding(replay.side):
                if _same(found, replay.call, other):
                    return _reproduced(finding, found, [replay], request)
                if Agreement.between(labels_of(replay.side.result), _labels(other)).moved:
                    excuse = "Rounding in the last bit changes where this search ends."
            excuse = excuse or _defect_on_the_way(found, replay.side)
        except (NoReference, Refusal) as error:
            unknown = f"No independent reference can say whether rounding is the cause. {error}"
    if refusals and not excuse:
        unknown = f"Not every release that could have made it can be replayed. {refusals[0]}"
    if unknown:
        reason = f"{detail} {unknown}"
        left = {**finding.not_checked, RERUN: reason}
        return replace(finding, verdict=Outcome.NOT_CHECKED, reason=reason, not_checked=left)
    if excuse:
        result = FieldResult(RERUN, Verdict.ILL_DETERMINED, detail=f"{detail} {excuse}")
        reason = f"{finding.reason} The seed settles nothing. {excuse}"
        return replace(finding, reason=reason, fields=(*finding.fields, result))
    place = f" See {name_rows(agreement.moved, found.data.frame.index)}." if agreement.moved else ""
    reason = (
        f"Seed {request.seed} gives another result: {agreement}.{place} The search was repeated "
        f"as in clustrd {CLUSTRD.span(found.releases)}. The fit is consistent in itself, so it "
        "may come from another seed, from smartStart, or from earlier draws. To check the rest, "
        f"leave {named('seed')} out."
    )
    result = FieldResult(RERUN, Verdict.DIFFERENT, detail=detail)
    return failed(replace(finding, fields=(*finding.fields, result)), reason, agreement.moved)


def _with_other_rounding(side: Side) -> Iterator[Fields]:
    return (other.fields for other in chain([side.reference], side.reference.reruns()))


def _defect_on_the_way(found: Derivation, side: Side) -> str:
    """A sentence on any defect that may have steered R's search, and left no trace at its end."""
    theirs = {name: bare(values) for name, values in found.saved.fields().items()}
    pair = paired(side.reference, {k: side.fields[k] for k in theirs if k in side.fields}, theirs)
    explain(pair)
    steering = (d.id for d in (*side.reference.defects, *pair.defects) if "cluster" in d.reach)
    differences = in_order(id_ for id_ in steering if REGISTER[id_].treatment == "fix")
    if not differences:
        return ""
    return f"R's search meets a known defect ({listed(differences)}), and rounding then steers it."


def _labels(fields: Fields) -> Any:
    return fields["cluster"].values.astype(np.uint32) - 1


def _same(found: Derivation, call: Rerun, fields: Fields) -> bool:
    """Whether a rerun has the saved partition, scores and criterion. The rest follows from them."""
    if Agreement.between(found.saved.labels, _labels(fields)).moved:
        return False
    values = {name: fields[name].values for name in ("obscoord", "attcoord", "criterion")}
    if values["obscoord"].shape != found.saved.obscoord.shape:
        return False
    values["obscoord"] = values["obscoord"] * best_signs(values["obscoord"], found.saved.obscoord)
    step = call.side().step
    if in_unlike_units(step):  # they were held to the accurate fit already
        return True
    names = [] if found.arbitrary_axes else ["obscoord"]
    if "C38" not in found.solution.differences:  # wrong category scores spoil the criterion
        names.append("criterion")
    compared = compared_with(found, step, values)
    return not any(field.wrong.any() for field in compared if field.name in names)


def _reproduced(
    finding: Finding, found: Derivation, matching: list[_Replay], request: Request
) -> Finding:
    """R's numbers may still rest on a defect that leaves no trace in them."""
    call, releases = matching[0].call, [x for replay in matching for x in replay.releases]
    # Where rounding steers the search, another release may have ended here too.
    possible = found.releases if _why_no_rerun_can_match(finding, found) else releases
    settings = {**finding.settings, "release": release_setting(possible, request)}
    differences: tuple[str, ...] = ()
    weaker, as_in = "", f" as in clustrd {CLUSTRD.span(releases)}"
    if CLUSTRD.current in releases:  # an older release has other starts than our own fit
        fit = call.changed(as_r=False).run()
        agreement, as_in = Agreement.of(found.saved.labels, fit), ""
        differences = fit.differs_from_r if agreement.moved else ()
        weaker = f"R kept its first start (defect C6). With the best start, {agreement}."
    if (asked := call.arguments["nclus"]) != settings["nclus"].value:
        settings["nclus"] = Setting(asked, "inferred")
        lost = f"The seed fits a call for {asked} clusters, of which R returned {found.saved.k}."
        finding = replace(finding, notes=(*finding.notes, lost))
    seed = call.arguments["seed"]
    detail = f"Seed {seed} gives this partition, these scores and this criterion."
    return replace(
        finding,
        verdict=Outcome.REPRODUCED,
        reason=f"The rerun with seed {seed}{as_in} matches, and so does every field.",
        settings=settings,
        fields=(*finding.fields, FieldResult(RERUN, Verdict.EQUAL, detail=detail)),
        # A weaker optimum (C6) is only a note, and stale centroids (C13) move no row.
        defects=(*finding.defects, *(id_ for id_ in differences if id_ not in ("C6", "C13"))),
        notes=(*finding.notes, weaker) if "C6" in differences else finding.notes,
    )


def _why_no_rerun_can_match(finding: Finding, found: Derivation) -> str:
    if {*found.solution.differences, *finding.defects} & {"C3", "C19", "C38", "C41"}:
        return "Under this defect R's search follows its rounding errors."
    if found.arbitrary_axes:
        return "An arbitrary axis steers the search, and rounding picks it."
    if found.analysis.r_follows_signs and not found.analysis.tandem:
        return "MCAk's search follows the signs of eigenvectors, which vary between machines."
    return ""
