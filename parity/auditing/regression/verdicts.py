"""Why fields of a saved ``mvr`` differ from the refit: the harness's judgement, on R's old answer.

The saved numbers must equal the replay of R, but for what the reference says that a defect
reaches or rounding moves. Whoever is then blamed, the reference must first bear the port out.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from clustrd_py.differences import REGISTER
from parity.auditing.evidence import Comparison
from parity.auditing.regression.refits import RepeatedModel
from parity.auditing.sides import Side, Unconfirmed
from parity.comparing.fields import Fields
from parity.comparing.pair import Pair
from parity.comparing.tolerances import TOLERANCES
from parity.comparing.verdicts import FieldResult, Verdict
from parity.judging.independent import allowed, paired
from parity.references.expected import Defect, NoReference, Part

# The audit replays these itself, so they excuse nothing.
_REPLAYED = ("P1", "P2", "P5")
_WIDE = "widekernelpls"
_NEGLIGIBLE = TOLERANCES["conditioning"]


def against_replay(
    pair: Pair, refit: RepeatedModel, fields: dict[str, Comparison]
) -> dict[str, FieldResult]:
    """The verdicts on ``fields``, which differ from what R should give."""
    side = refit.in_r.for_fields(fields)
    side.confirm(refit.in_r.whole.fields, [*fields, "scores"])
    return _judged(side, pair, fields, list(filter(_is_beyond_replay, _defects(side))))


def against_right(
    pair: Pair, refit: RepeatedModel, fields: dict[str, Comparison], unlike_replay: Collection[str]
) -> dict[str, FieldResult]:
    """The verdicts on ``fields``, which R may well give, and which differ from the right ones."""
    side = refit.right.for_fields(fields)
    undecided = side.confirm(refit.right.whole.fields, pair.theirs)
    defects = _defects(side)
    results: dict[str, FieldResult] = {}
    replayed = [d for d in defects if not _is_beyond_replay(d)]
    for causes, beyond in ((defects, True), (replayed, False)):
        if some := {k: field for k, field in fields.items() if (k in unlike_replay) == beyond}:
            results |= _judged(side, pair, some, [*causes, *refit.shown])
    if unexplained := [
        fields[k].name for k, r in results.items() if r.verdict is Verdict.DIFFERENT
    ]:
        raise Unconfirmed(f"No known defect explains why {', '.join(unexplained)} should differ.")
    for name in undecided & results.keys():
        if results[name].verdict is Verdict.KNOWN:
            detail = "The data do not determine it this closely."
            results[name] = fields[name].result(Verdict.ILL_DETERMINED, detail)
    return results


def _is_beyond_replay(defect: Defect) -> bool:
    return REGISTER[defect.id].treatment == "fix" and defect.id not in _REPLAYED


def _defects(side: Side) -> list[Defect]:
    try:
        return side.reference.defects
    except NoReference as reason:
        raise Unconfirmed(f"The reference cannot say what R's defects reach. {reason}") from reason


def _judged(
    side: Side, pair: Pair, fields: dict[str, Comparison], defects: Sequence[Defect]
) -> dict[str, FieldResult]:
    ours, theirs = (_only(part, [*fields, "scores"]) for part in (pair.ours, pair.theirs))
    spread = list(_spread_nan(defects, theirs)) if side.result.method == _WIDE else []
    results = allowed(paired(side.reference, ours, theirs), [*defects, *spread])
    return {r.name: _in_words(r, fields[r.name]) for r in results if r.name in fields}


def _spread_nan(defects: Sequence[Defect], saved: Fields) -> Iterator[Defect]:
    """The wide kernel's products take the NaN of a lost component to all sizes of that fit."""
    for defect in defects:
        for cause, in_folds in (("scores", False), ("validation.pred", True)):
            caps = defect.reach.get(cause, 0.0)
            if not isinstance(caps, Part) and np.isinf(caps).any():
                names = [name for name in saved if name.startswith("validation") == in_folds]
                gaps = {name: np.isnan(saved[name].values) for name in names}
                if (in_folds or gaps["scores"].any()) and any(map(np.any, gaps.values())):
                    yield Defect(defect.id, gaps)


def _only(fields: Fields, names: Iterable[str]) -> Fields:
    return {name: fields[name] for name in names if name in fields}


def _in_words(result: FieldResult, field: Comparison) -> FieldResult:
    """With the error on the plain scale, which the harness widens for conditioning."""
    mismatch = field.result()
    if result.verdict is Verdict.DIFFERENT:
        return mismatch
    if field.errors.max() <= _NEGLIGIBLE.limit:
        return replace(field, tolerance=_NEGLIGIBLE.name).result()
    if result.verdict is Verdict.KNOWN:
        return field.known(result.differences, mismatch.detail)
    return field.result(Verdict.ILL_DETERMINED, "The data do not determine it this closely.")
