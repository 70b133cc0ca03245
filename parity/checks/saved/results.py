"""One of our results, or a call, against the object that R saved. The judge gives the verdict."""

from dataclasses import replace
from functools import wraps
from typing import Any

from clustrd_py import pls
from parity.calls.call import Call
from parity.calls.family import Case
from parity.calls.python_side import Run, run_python
from parity.calls.reference_side import Reference
from parity.calls.steps import Step
from parity.checks.live_call import users_case
from parity.checks.saved.remembered_calls import Origin
from parity.comparing.fields import Fields, flatten, matches
from parity.comparing.pair import Pair
from parity.comparing.values import Array, List, Value
from parity.comparing.verdicts import CaseResult, FieldResult, Verdict
from parity.judging.independent import INDEPENDENT, independent_check, why_no_fields
from parity.judging.judge import Port, judged
from parity.oracles.answers import Answer
from parity.references.expected import NoReference
from parity.suite.lookup import resolve

_SEGMENTS = "validation.segments"
_PASS_THE_CALL = (
    "The values differ, and nothing independent can say which side is right. Pass the call that "
    "makes this result, as parity.call(function, ...) with its data and seed, in its place."
)
_SAME_CALL = (
    "This takes for granted that R was given the same call. Where R's defect reaches, the file "
    "cannot show that."
)
_OTHER_CALL = (
    "The Python result is right for its own call. See whether R had the same data, arguments and "
    "seed. If the result came from update(), pass that chain as a parity.call(...)."
)


def judge_call(made: Call, saved: Value) -> CaseResult:
    return _judged(resolve(users_case(made, (), {}).call), saved, run_python)


def judge_result(result: Any, origin: Origin, saved: Value) -> CaseResult:
    """``result`` itself is compared. Its call is made again only to replay R with ``as_r``."""
    bare = resolve(origin.bare)
    own = run_python(replace(bare, arguments={}), make=lambda *_: result).fields
    if isinstance(result, pls.Segments):
        return _judged(_step(origin, own), saved, lambda *_: Run(_as_in(own, saved)))
    apart: list[FieldResult] = []
    if isinstance(result, pls.Mvr) and result.validation is not None:
        apart = _segment_results(result.validation.segments, _item(saved, "validation", "segments"))
        own = {name: array for name, array in own.items() if not name.startswith(_SEGMENTS)}
    step = _step(origin, own, (_SEGMENTS,) if apart else ())

    def port(step: Step, as_r: bool) -> Run:
        if as_r:
            return run_python(step, as_r=True)
        return Run({k: v for k, v in own.items() if k not in step.function.not_compared})

    case = _judged(step, saved, port)
    left_out = {name: why for name, why in case.not_compared.items() if name != _SEGMENTS}
    notes = case.notes
    if apart and not apart[0].verdict.passes and _item(saved, "validation"):
        notes = ("R validated the model on other segments. See whether it had the same seed.",)
        if _r_can_err_in_segments(Reference(step)):  # and nothing has checked ours
            apart, notes = [replace(apart[0], verdict=Verdict.UNCHECKED)], (_PASS_THE_CALL,)
    return replace(case, fields=(*apart, *case.fields), not_compared=left_out, notes=notes)


def _r_can_err_in_segments(reference: Reference) -> bool:
    if why_no_fields(reference):
        return False
    return any(matches(f"{_SEGMENTS}.1", defect.reach) for defect in reference.defects)


def _step(origin: Origin, own: Fields, apart: tuple[str, ...] = ()) -> Step:
    """The call whose reference sides with our result, or else the likeliest."""
    steps = [
        replace(_without(resolve(made), dict.fromkeys(apart, "")), kept={})
        for made in (*origin.calls, *origin.guesses)
    ]
    if len(origin.calls) != 1:
        for step in steps:
            if independent_check(own, Reference(step)).verdict is Verdict.EQUAL:
                return step
    if origin.calls:
        return steps[0]
    step = _without(resolve(origin.bare), dict.fromkeys(apart, ""))
    assert step.function.reference

    @wraps(step.function.reference)  # the families read the defaults from it
    def none(*_: Any, **__: Any) -> Any:
        raise NoReference(origin.lacking)

    return replace(step, function=replace(step.function, reference=none))


def _without(step: Step, reasons: dict[str, str]) -> Step:
    function = replace(step.function, not_compared={**step.function.not_compared, **reasons})
    return replace(step, function=function)


def _judged(step: Step, saved: Value, port: Port) -> CaseResult:
    theirs = flatten(saved)
    # A file does not name the release that wrote it, but an older one shows in what it lacks.
    too_new = {
        name: f"R's object lacks it, as in {step.family.package} before {release}."
        for name, release in step.function.since.items()
        if name not in theirs
    }
    step = _without(step, too_new)
    case = Case(step.function.name, Call(step.function.name, (), {}))
    result = judged(case, step, Answer({}, theirs), port=port)
    check = next((field.verdict for field in result.fields if field.name == INDEPENDENT), None)
    advice = {
        (Verdict.UNCHECKED, Verdict.UNCHECKED): "" if port is run_python else _PASS_THE_CALL,
        (Verdict.KNOWN, Verdict.EQUAL): _SAME_CALL,
        (Verdict.DIFFERENT, Verdict.EQUAL): _OTHER_CALL,
    }.get((result.verdict, check or Verdict.DIFFERENT))
    return replace(result, notes=(*result.notes, advice)) if advice else result


def _item(value: Value, *path: str) -> Value:
    for name in path:
        if not (isinstance(value, List) and value.names and name in value.names):
            return None
        value = value.items[value.names.index(name)]
    return value


def _segment_results(ours: pls.Segments, saved: Value) -> list[FieldResult]:
    """Only their rows count: R keeps whatever names and notes a user's list of segments had."""
    items = saved.items if isinstance(saved, List) else ()
    theirs = [Array("integer", x.values, x.names) if isinstance(x, Array) else x for x in items]
    theirs = [x.reshaped(x.values.size) if isinstance(x, Array) else x for x in theirs]
    sides = ([rows + 1 for rows in ours], theirs)
    fields = (flatten({"validation": {"segments": dict(enumerate(x, 1))}}) for x in sides)
    results = Pair(next(fields), next(fields), {}).results()
    shown = next((result for result in results if not result.verdict.passes), results[0])
    where = f"segment {shown.name.rpartition('.')[2]}: " if shown.detail else ""
    return [replace(shown, name=_SEGMENTS, detail=where + shown.detail)]


def _as_in(own: Fields, saved: Value) -> Fields:
    """``fac2seg`` gives segments no type in R, and ours cannot be told from a user's list."""
    untyped = isinstance(saved, List) and not saved.attributes
    is_users = list(own["value@type"].values) == ["user supplied"]
    return {k: v for k, v in own.items() if k != "value@type" or not (untyped and is_users)}
