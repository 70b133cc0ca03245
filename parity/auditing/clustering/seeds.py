"""The search of a saved clustering, repeated from the author's seed."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from clustrd_py import ClustrdError
from clustrd_py.differences import REGISTER, in_order
from clustrd_py.rfiles.fits.clustering.saved import Derivation
from parity.auditing.clustering.comparisons import (
    compared_with,
    in_unlike_units,
)
from parity.auditing.clustering.reruns import Agreement, Rerun, labels_of
from parity.auditing.evidence import bare, name_rows
from parity.auditing.impact import listed
from parity.auditing.request import Request
from parity.auditing.sides import Side
from parity.comparing.alignment import best_signs
from parity.comparing.fields import Fields
from parity.comparing.verdicts import FieldResult, Verdict
from parity.judging.independent import paired
from parity.references.expected import NoReference, Refusal
from parity.reports.audit.findings import Finding, Outcome, failed
from parity.suite.families.clustrd.evidence import explain

RERUN = "(rerun)"


def with_rerun(finding: Finding, found: Derivation, rerun: Rerun, request: Request) -> Finding:
    """The finding, with what the search gives from the author's seed, if that is known."""
    if request.seed is None or finding.verdict is Outcome.FAILS:
        reason = "R does not save the seed. Give it to have the search repeated."
        unseeded = {RERUN: reason} if request.seed is None else {}
        return replace(finding, not_checked={**finding.not_checked, **unseeded})
    call = rerun.changed(seed=request.seed, as_r=True)
    side = call.side()
    try:
        fit = side.result
    except ClustrdError as error:
        return replace(finding, not_checked={**finding.not_checked, RERUN: str(error)})
    if _same(found, call, side.fields):
        return _reproduced(finding, found, call)
    agreement = Agreement.of(found.saved.labels, fit)
    detail = f"With seed {request.seed}, {agreement}, and the criterion is {fit.criterion:.8g}."
    excuse = _why_no_rerun_can_match(finding, found)
    try:
        for other in () if excuse else _with_other_rounding(side):
            if _same(found, call, other):
                return _reproduced(finding, found, call)
            if Agreement.between(labels_of(fit), _labels(other)).moved:
                excuse = "Rounding in the last bit changes where this search ends."
        excuse = excuse or _defect_on_the_way(found, side)
    except (NoReference, Refusal) as error:
        reason = f"{detail} No independent reference can say whether rounding is the cause. {error}"
        left = {**finding.not_checked, RERUN: reason}
        return replace(finding, verdict=Outcome.NOT_CHECKED, reason=reason, not_checked=left)
    if excuse:
        result = FieldResult(RERUN, Verdict.ILL_DETERMINED, detail=f"{detail} {excuse}")
        reason = f"{finding.reason} The seed settles nothing. {excuse}"
        return replace(finding, reason=reason, fields=(*finding.fields, result))
    place = f" See {name_rows(agreement.moved, found.data.frame.index)}." if agreement.moved else ""
    reason = (
        f"Seed {request.seed} gives another result: {agreement}.{place} The fit is consistent in "
        "itself, so it may come from another seed, from smartStart, or from earlier draws."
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
    return f"R's search meets {listed(differences)}, and then follows its rounding errors."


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


def _reproduced(finding: Finding, found: Derivation, call: Rerun) -> Finding:
    """R's numbers may still rest on a defect that leaves no trace in them."""
    fit = call.changed(as_r=False).run()
    agreement = Agreement.of(found.saved.labels, fit)
    differences = fit.differs_from_r if agreement.moved else ()
    weaker = f"R kept its first start (C6). With the best of them, {agreement}."
    seed = call.arguments["seed"]
    detail = f"Seed {seed} gives this partition, these scores and this criterion."
    return replace(
        finding,
        verdict=Outcome.REPRODUCED,
        reason=f"The rerun with seed {seed} matches, and so does every field.",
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
        return "MCAk's search follows the signs that the author's LAPACK returned."
    return ""
