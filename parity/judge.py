"""From a call and R's answer to a verdict for each field."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from clustrd_py import ClustrdError
from clustrd_py.differences import REGISTER, in_order
from parity.answers import Answer
from parity.errors import UsageError
from parity.family import Case
from parity.fields import Fields, Patterns, fingerprint, matches
from parity.measure import measure
from parity.pair import Pair
from parity.python_side import Run, run_python
from parity.steps import Step
from parity.tolerances import TOLERANCES
from parity.values import to_array
from parity.verdicts import WHOLE_CALL, CaseResult, FieldResult, Verdict

Reach = dict[str, Patterns]  # the fields that each entry may change

_INDEPENDENT = "(independent check)"


def require_close(name: str, ours: Any, expected: Any, tolerance: str, scale: float = 0.0) -> None:
    """For ``verify``: fail unless the values agree, under a row of the tolerance table."""
    a, b = (x.reshaped(*x.values.shape) for x in map(to_array, (ours, expected)))
    result = measure(name, a, b, TOLERANCES[tolerance], scale)
    if result.verdict is Verdict.DIFFERENT:
        raise AssertionError(f"{name}: {result.detail.replace('R has', 'the check gives')}")


def judge(case: Case, step: Step, answer: Answer) -> CaseResult:
    run = run_python(step)
    ids = _differences(run, answer, case.differences)
    fields, notes = _verdicts(case, step, run, answer, ids)
    shown = {f.detail.partition(":")[0] for f in fields if f.verdict is Verdict.KNOWN}
    if shown := shown & REGISTER.keys() - set(ids):  # by `Pair.r_is_wrong`
        ids = in_order([*ids, *shown])
        if all(result.name != _INDEPENDENT for result in fields):
            fields.append(_verify(run))
    left_out = dict(step.function.not_compared)
    left_out |= dict.fromkeys(answer.withheld, "Not stored, as it reveals example data.")
    return CaseResult(
        case.name,
        tuple(fields),
        step.function.name,
        versions=answer.versions,
        differences=ids,
        not_compared=left_out,
        notes=tuple(notes),
        refused=isinstance(run.error, ClustrdError) and answer.error is not None,
        fault=any(result.verdict is Verdict.UNCHECKED for result in fields),
    )


def compare_fields(run: Run, answer: Answer, reach: Reach | None = None) -> Pair:
    """Our result beside R's answer, in the form in which that was stored."""
    ours = {k: v for k, v in run.fields().items() if k not in answer.withheld}
    ours |= {name: fingerprint(ours[name]) for name in answer.hashed if name in ours}
    return pair_up(run, ours, answer.fields, reach)


def pair_up(run: Run, ours: Fields, theirs: Fields, reach: Reach | None = None) -> Pair:
    """Align two results and, if they still differ, ask the family why."""
    function = run.function
    theirs = {k: v for k, v in theirs.items() if not matches(k, function.not_compared)}
    pair = Pair(ours, theirs, function.tolerances)
    pair.run = run
    if function.align:
        function.align(pair)
    if function.explain and (different := pair.different()):
        if reach and all(any(matches(name, p) for p in reach.values()) for name in different):
            # Told that the register accounts for it all, the family need not search for evidence.
            pair.run = replace(run, differences=(*run.differences, *reach))
        function.explain(pair)
    return pair


def _named(run: Run, answer: Answer, declared: Iterable[str]) -> set[str]:
    """The entries that the case and the family name, having seen R's answer."""
    ids = set(declared)
    for link in run.chain():
        if link.function.differences:
            ids.update(link.function.differences(link, answer.error))
    return ids


def _differences(run: Run, answer: Answer, declared: Iterable[str]) -> tuple[str, ...]:
    ids = _named(run, answer, declared).union(*(link.differences for link in run.chain()))
    if unknown := ids - REGISTER.keys():
        raise UsageError(f"The register has no entry {', '.join(sorted(unknown))}.")
    return in_order(id_ for id_ in ids if REGISTER[id_].treatment != "follow")


def _verdicts(
    case: Case, step: Step, run: Run, answer: Answer, ids: Sequence[str]
) -> tuple[list[FieldResult], list[str]]:
    if run.error or case.refused:
        return [_refusal(case, run, answer, ids)], []
    if answer.error is not None:
        failed = f"R stopped with an error: {answer.error}"
        # An entry that changed our numbers does not thereby explain why R has none.
        named = _named(run, answer, case.differences)
        ids = [i for i in ids if i in named or REGISTER[i].treatment == "fix"]
        if not ids or case.r_instead:
            return [FieldResult(WHOLE_CALL, Verdict.UNCHECKED, detail=failed)], []
        known = FieldResult(WHOLE_CALL, Verdict.KNOWN, detail=f"{', '.join(ids)}. {failed}")
        return [known, _verify(run)], []
    pair = compare_fields(run, answer, _reach(step, ids))
    fields = pair.results()
    if not fields:
        return [FieldResult(WHOLE_CALL, Verdict.UNCHECKED, detail="Neither side gave a field.")], []
    if case.r_instead:
        detail = f"{', '.join(ids)}. R was asked the same question in a way that it gets right."
        return [FieldResult(WHOLE_CALL, Verdict.KNOWN, detail=detail), *fields], pair.notes
    if not ids or all(result.verdict.passes for result in fields):
        return fields, pair.notes
    return _with_differences(case, step, run, answer, ids, fields), pair.notes


def _with_differences(
    case: Case, step: Step, run: Run, answer: Answer, ids: Sequence[str], fields: list[FieldResult]
) -> list[FieldResult]:
    """An entry excuses nothing: as_r=True must match R, and the default must pass a check."""
    excused = [_excuse(step, result, ids) for result in fields]
    if excused == fields:
        return fields
    if any(REGISTER[id_].treatment == "replay" for id_ in ids):
        replay = run_python(step, as_r=True)
        if replay.error:
            excused.append(FieldResult("as_r", Verdict.DIFFERENT, detail=repr(replay.error)))
        else:
            remaining = _differences(replay, answer, case.differences)
            fixed = [id_ for id_ in remaining if REGISTER[id_].treatment == "fix"]
            for result in compare_fields(replay, answer, _reach(step, fixed)).results():
                excused.append(replace(_excuse(step, result, fixed), name=f"as_r: {result.name}"))
    return [*excused, _verify(run)]


def _reach(step: Step, ids: Sequence[str]) -> Reach:
    return {id_: step.family.affects.get(id_, "*") for id_ in ids}


def _excuse(step: Step, result: FieldResult, ids: Sequence[str]) -> FieldResult:
    reaching = [id_ for id_, fields in _reach(step, ids).items() if matches(result.name, fields)]
    if result.verdict.passes or not reaching:
        return result
    return replace(result, verdict=Verdict.KNOWN, detail=", ".join(reaching))


def _verify(run: Run) -> FieldResult:
    if run.function.verify is None:
        detail = f"{run.function.name} has no independent check of the maths."
        return FieldResult(_INDEPENDENT, Verdict.UNCHECKED, detail=detail)
    try:
        return FieldResult(_INDEPENDENT, Verdict.EQUAL, detail=run.function.verify(run))
    except AssertionError as failure:
        return FieldResult(_INDEPENDENT, Verdict.DIFFERENT, detail=str(failure).strip())


def _refusal(case: Case, run: Run, answer: Answer, ids: Sequence[str]) -> FieldResult:
    def result(verdict: Verdict, detail: str) -> FieldResult:
        return FieldResult(WHOLE_CALL, verdict, detail=detail)

    if run.error is None:
        return result(Verdict.DIFFERENT, "The port should refuse this call, and gave a result.")
    ours = f"{type(run.error).__name__}: {run.error}"
    if not isinstance(run.error, ClustrdError) and not (
        case.refused and isinstance(run.error, ValueError | TypeError)
    ):
        return result(Verdict.DIFFERENT, f"The port failed with {ours}")
    if answer.error is not None:
        verdict = Verdict.EQUAL if case.refused else Verdict.UNCHECKED
        return result(verdict, f"Both refuse. {ours} R: {answer.error}")
    if ids:
        return result(Verdict.KNOWN, f"{', '.join(ids)}. The port refuses: {ours}")
    return result(Verdict.DIFFERENT, f"R gives a result, and the port refuses: {ours}")
