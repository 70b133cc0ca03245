"""What the independent reference says: how to align, what to allow, and what is right."""

from collections.abc import Sequence
from dataclasses import replace

from parity.calls.pair import CallPair
from parity.calls.reference_side import Reference
from parity.calls.steps import Step
from parity.comparing.allowances import Allowance
from parity.comparing.fields import Fields, matches
from parity.comparing.measure import Measured, numbers_from
from parity.comparing.values import Array
from parity.comparing.verdicts import FieldResult, Verdict, worst
from parity.references.expected import Defect, NoReference, Refusal

INDEPENDENT = "(independent check)"


def paired(reference: Reference, ours: Fields, theirs: Fields, source: str = "R") -> CallPair:
    """Two results of the reference's call, aligned by its function."""
    function = reference.last.function
    theirs = {k: v for k, v in theirs.items() if not matches(k, function.not_compared)}
    for name in theirs.keys() & ours.keys():
        theirs[name] = _unless_renumbered(theirs[name], ours[name], reference.last)
    pair = CallPair(reference, ours, theirs, source)
    if function.align:
        function.align(pair)
    return pair


def _unless_renumbered(theirs: Array, ours: Array, step: Step) -> Array:
    """R can number rows from 1 where the port keeps the labels that the call gave them."""
    rows = ours.names[0]
    if rows and rows in step.row_labels and theirs.names[0] == numbers_from(1, len(rows)):
        return replace(theirs, names=(rows, *theirs.names[1:]))
    return theirs


def allowed(pair: CallPair, defects: Sequence[Defect] = ()) -> list[FieldResult]:
    """The verdict on each field, once ``defects`` and the rounding have been allowed for."""
    allowances = {name: Allowance(pair.measured(name)) for name in pair.different()}
    for allowance in allowances.values():
        allowance.allow_defects(defects)
    for rerun in pair.reference.reruns():
        waiting = {name: a for name, a in allowances.items() if a.needs_rounding}
        if not waiting:
            break
        moved = _movement(rerun, pair.reference)
        for name in waiting.keys() & moved.keys():
            waiting[name].allow_rounding(moved[name])
    return [allowances[r.name].result() if r.name in allowances else r for r in pair.results()]


def _movement(rerun: Reference, reference: Reference) -> dict[str, Measured]:
    """What the other rounding of ``rerun`` does to each field."""
    if rerun.movement is None:
        try:
            moved = paired(reference, rerun.fields, reference.fields)
            rerun.movement = {name: moved.measured(name) for name in moved.ours | moved.theirs}
        except (Refusal, NoReference):
            rerun.movement = {}
    return rerun.movement


def why_no_fields(reference: Reference) -> FieldResult | None:
    """The verdict on any result of a call that the reference refuses, or cannot work out."""
    try:
        _ = reference.fields
    except Refusal as refusal:
        detail = f"The port should refuse this call with {refusal.words!r}, and did not."
        return FieldResult(INDEPENDENT, Verdict.DIFFERENT, detail=detail)
    except NoReference as reason:
        return FieldResult(INDEPENDENT, Verdict.UNCHECKED, detail=str(reason))
    return None


def independent_check(ours: Fields, reference: Reference) -> FieldResult:
    """Every field against the reference."""
    if obstacle := why_no_fields(reference):
        return obstacle
    pair = paired(reference, ours, reference.fields, "the reference")
    results = allowed(pair)
    verdict = worst(result.verdict for result in results)
    if not verdict.passes:
        first, *others = (result for result in results if result.verdict is verdict)
        also = f" (and {', '.join(result.name for result in others)})" if others else ""
        return replace(first, name=INDEPENDENT, detail=f"{first.name}{also}: {first.detail}")
    nearest = max(results, key=lambda result: (result.error or 0) / (result.limit or 1))
    detail = f"All {len(results)} fields equal a reference computed from the call alone."
    return replace(nearest, name=INDEPENDENT, verdict=Verdict.EQUAL, detail=detail)
