"""What the comments of a written script say about its calls."""

import textwrap
from collections.abc import Iterator

from clustrd_py.differences import REGISTER, in_order
from parity.comparing.verdicts import WHOLE_CALL, CaseResult, Verdict
from parity.oracles.traces.format import TracedCall
from parity.tracing.repeats import Repeat
from parity.tracing.writing.source import literal
from parity.tracing.writing.statements import Draws, Statement

OPTIONS = "R has these options in force from here on."
SHARED_STREAM = "Later calls go on drawing from this stream, as they do in R."
STILL_NEEDED = "R assigns this variable anew, and a later call needs what it holds now."

_LONGEST_DETAIL = 400
_GIVE_ROWS = ("cvsegments", "fac2seg", "global_bootclus", "local_bootclus")
_FAILED = {
    Verdict.DIFFERENT: "This call was judged DIFFERENT from R's.",
    Verdict.UNCHECKED: "This call is UNCHECKED against R.",
    Verdict.ILL_DETERMINED: "This result is ill-determined, and may differ from R's.",
}


def heading(statement: Statement, script: str) -> str:
    return f"R {_line(statement.traced, script)}: {statement.traced.code}"


def on_inputs(repeat: Repeat) -> Iterator[str]:
    yield from repeat.notes
    frame = repeat.traced.model_frame
    if frame and frame.outside and not frame.has_table and "data" in repeat.arguments:
        yield "The variables of the formula are gathered in one table here."
    for name in ("subset", "segments", "stratify"):
        rows = repeat.arguments[name].value if name in repeat.arguments else None
        kind = int if name == "subset" else list
        if isinstance(rows, list) and rows and type(rows[0]) is kind:
            yield f"The rows in {name} count from 0, and R's from 1."
    if repeat.traced.name in _GIVE_ROWS:
        yield "The rows in the result count from 0, and R's from 1."


def on_verdict(case: CaseResult, traced: TracedCall) -> Iterator[str]:
    if traced.error:
        yield f"R stopped here, and the port gives a result. R said: {brief(traced.error)}"
    if case.verdict in _FAILED:
        worst = next((field for field in case.fields if field.verdict is case.verdict), None)
        detail = worst.detail if worst and not traced.error else ""
        where = f"In {worst.name}: " if worst and detail and worst.name != WHOLE_CALL else ""
        yield f"{_FAILED[case.verdict]} {where}{brief(detail)}"


def on_refusal(case: CaseResult, traced: TracedCall, error: Exception) -> Iterator[str]:
    yield f"Not run, as the port refuses it: {brief(str(error))}"
    if traced.error:
        yield f"R stopped too: {brief(traced.error)}"
    yield from (REGISTER[id_].r_does for id_ in case.differences)
    yield from on_verdict_alone(case)


def on_verdict_alone(case: CaseResult) -> list[str]:
    return [_FAILED[case.verdict]] if case.verdict in _FAILED else []


def on_missing_input(case: CaseResult, earlier: Statement, script: str) -> Iterator[str]:
    yield f"Not run, as it needs the result of {_line(earlier.traced, script)}, which is not run."
    yield from on_verdict_alone(case)


def on_differences(statement: Statement, script: str) -> Iterator[str]:
    """Each defect is explained at the first call of a chain that it reaches."""
    if statement.replayed:
        defects = " ".join(REGISTER[id_].r_does for id_ in in_order(statement.replayed))
        yield f"R is wrong here. {defects}"
        yield f"as_r={literal(statement.as_r)} gives R's numbers. Remove it to get the right ones."
    if statement.traced.error:
        return
    fixed = [id_ for id_ in statement.differences if REGISTER[id_].treatment == "fix"]
    for earlier in statement.parts():
        if isinstance(earlier, Statement) and set(fixed) & set(earlier.differences):
            fixed = [id_ for id_ in fixed if id_ not in earlier.differences]
            if (line := _line(earlier.traced, script)) != _line(statement.traced, script):
                yield f"The result differs from R's, as that of {line} does."
    yield from (on_difference(id_, as_r=bool(statement.replayed)) for id_ in fixed)


def on_difference(id_: str, *, as_r: bool = False) -> str:
    start = "Even so, the result" if as_r else "The result"
    return f"{start} differs from R's. {REGISTER[id_].r_does} In the port: {REGISTER[id_].we_do}"


def on_state(draws: Draws) -> str:
    when = "before this call" if draws.is_first else "in between"
    return f"The script drew other random numbers {when}, so this is R's state at this point."


def brief(text: str) -> str:
    return text if len(text) <= _LONGEST_DETAIL else textwrap.shorten(text, _LONGEST_DETAIL)


def _line(traced: TracedCall, script: str) -> str:
    if traced.file is None:
        return "code in another process"
    is_own = traced.file in (script, f"./{script}")
    return f"line {traced.line}" if is_own else f"line {traced.line} of {traced.file}"
