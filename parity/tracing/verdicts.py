"""A verdict on each call of a trace, and one report on them all."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from tqdm import tqdm

from clustrd_py import ClustrdError
from parity.calls.call import Call
from parity.calls.family import Case
from parity.calls.python_side import run_python
from parity.comparing.fields import flatten
from parity.comparing.verdicts import WHOLE_CALL, CaseResult, FieldResult, Skipped, Verdict
from parity.judging.judge import Port, judged
from parity.oracles.answers import Answer
from parity.oracles.saved_values import read_value
from parity.oracles.traces.format import Trace
from parity.reports.report import Report
from parity.tracing.draft import NothingToCompare
from parity.tracing.repeats import Repeat, repeats
from parity.tracing.rules import rule_of


def judge_trace(trace: Trace, source: str, port: Port = run_python) -> Report:
    """The cases are in the order of the calls that give values. A failed script adds a last one."""
    cases: list[CaseResult] = []
    skipped: Counter[tuple[str, str, str]] = Counter()
    seen: Counter[str] = Counter()
    progress = {"disable": None, "leave": False, "delay": 1, "unit": "call"}
    for repeat in tqdm(repeats(trace), total=len(trace.calls), **progress):
        traced = repeat.traced
        if isinstance(repeat.obstacle, NothingToCompare):
            skipped[traced.place, traced.code, str(repeat.obstacle)] += 1
            continue
        function = traced.code.partition("(")[0].rpartition(":")[2]
        seen[name := f"{traced.place} {function}"] += 1
        name += f" ({seen[name]})" if seen[name] > 1 else ""
        result = _verdict(repeat, name, trace, port)
        about = {"name": name, "function": function, "place": traced.place, "r_code": traced.code}
        cases.append(replace(result, **about, source=source, versions=trace.versions))
    if trace.failure:
        cases.append(replace(_unchecked(trace.script, trace.failure), place=trace.script))
    return Report(
        f"{trace.script} against R",
        tuple(cases),
        not_compared=tuple(Skipped(*what, count) for what, count in skipped.items()),
        script=trace.script,
    )


def _verdict(repeat: Repeat, name: str, trace: Trace, port: Port) -> CaseResult:
    step, traced = repeat.step, repeat.traced
    if step is None:
        return _unchecked(name, str(repeat.obstacle))
    try:
        value = read_value(trace.file(traced.result)) if traced.result else None
    except ClustrdError as error:
        return _unchecked(name, f"R's result is unusable. {error}")
    if as_compared := rule_of(step.family, "as_compared"):
        value = as_compared(step, value)
    answer = Answer(trace.versions, flatten(value), traced.error)
    result = judged(Case(name, Call(step.function.name, (), {})), step, answer, port=port)
    doubts = list(repeat.doubts)
    if result.verdict is Verdict.DIFFERENT and isinstance(
        error_ := port(step, False).error, ClustrdError
    ):
        return replace(
            _unchecked(name, f"The port refuses this call. {error_}"), notes=repeat.notes
        )
    if result.verdict is Verdict.DIFFERENT and doubts:
        reason = FieldResult(WHOLE_CALL, Verdict.UNCHECKED, detail=" ".join(doubts))
        result = replace(result, fields=(reason, *_undecided(result.fields)), fault=True)
    return replace(result, notes=(*repeat.notes, *result.notes))


def _undecided(fields: Iterable[FieldResult]) -> Iterable[FieldResult]:
    for field in fields:
        differs = field.verdict is Verdict.DIFFERENT
        yield replace(field, verdict=Verdict.UNCHECKED) if differs else field


def _unchecked(name: str, reason: str) -> CaseResult:
    return CaseResult(
        name, (FieldResult(WHOLE_CALL, Verdict.UNCHECKED, detail=reason),), fault=True
    )
