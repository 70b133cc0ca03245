"""In very unlike units, R's eigenvectors are right only beside the largest eigenvalue (C41).

The derivation has that accuracy too, so the port's accurate fit of the partition decides.
"""

from dataclasses import replace

from clustrd_py.cluster.methods.metric import ROTATIONS
from clustrd_py.rfiles.fits.clustering.metric import accurate_solution
from clustrd_py.rfiles.fits.clustering.saved import Derivation
from parity.auditing.clustering.comparisons import (
    aligned_numbers,
    compared_with,
)
from parity.auditing.clustering.corrections import mended
from parity.auditing.clustering.reruns import Rerun
from parity.auditing.evidence import bare
from parity.auditing.request import Request
from parity.auditing.sides import Unconfirmed
from parity.comparing.tolerances import TOLERANCES
from parity.comparing.verdicts import FieldResult, Verdict
from parity.judging.independent import allowed, paired


def with_accurate_solution(found: Derivation, request: Request) -> Derivation:
    """The derivation, with our own accurate solution and the rotation that fits that best.

    Only the accurate solution can show a rotation of dimensions that are all small.
    """
    rotations = [request.rotation] if request.rotation else list(ROTATIONS)
    step, tried = Rerun.of(found, None).side().step, []
    for rotation in rotations if found.arbitrary_axes and found.saved.k > 1 else ():
        tried.append(replace(found, analysis=replace(found.analysis, rotation=rotation)))  # type: ignore[call-arg]

    def distance(one: Derivation) -> float:
        values = aligned_numbers(mended(one), one)
        fields = {c.name: c for c in compared_with(one, step, values)}
        return max(TOLERANCES["conditioning"].limit, float(fields["obscoord"].errors.max()))

    solved = (replace(one, without_defects=accurate_solution(one)) for one in [found, *tried])
    return min(solved, key=distance)


def lost_digits(found: Derivation, rerun: Rerun) -> list[FieldResult]:
    """The verdicts on the fields that differ from the accurate ones, where the data fix them."""
    side, negligible = rerun.at(mended(found)), TOLERANCES["conditioning"].limit
    values = aligned_numbers(side.result, found)
    compared = compared_with(found, side.step, values)
    differing = {c.name: c for c in compared if c.errors.max() > negligible}
    if not differing:
        return []
    try:
        undecided = side.confirm(names=[c.name for c in compared])
    except Unconfirmed as reason:
        return [c.result(Verdict.UNCHECKED, str(reason)) for c in differing.values()]
    theirs = {name: bare(x) for name, x in found.saved.fields().items()}
    pair = paired(side.reference, {name: side.fields[name] for name in theirs}, theirs)
    reach = [defect for defect in side.reference.defects if defect.id == "C41"]
    results = []
    for plain, excused in zip(allowed(pair), allowed(pair, reach), strict=True):
        if (field := differing.get(plain.name)) is None or plain.verdict.passes:
            continue
        if plain.verdict is Verdict.ILL_DETERMINED or plain.name in undecided:
            results.append(field.result(Verdict.ILL_DETERMINED, "Rounding decides these values."))
        elif excused.verdict is Verdict.DIFFERENT:
            results.append(field.result())
        else:
            results.append(field.known(["C41"], field.result().detail))
    return results
