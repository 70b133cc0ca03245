"""The verdict on a chain with a function that is not ours, which no register speaks for."""

import re
from dataclasses import replace

from parity.calls.family import Case
from parity.calls.python_side import Run, run_python
from parity.calls.steps import Step
from parity.comparing.verdicts import WHOLE_CALL, CaseResult, FieldResult, Verdict
from parity.errors import UsageError
from parity.judging.judge import judged
from parity.oracles.answers import Answer

_CHAIN = (
    "Only the last result of a chain is compared. To find the cause, compare its earlier calls."
)


def judged_with_pairs(
    case: Case, step: Step, answer: Answer, *, thorough: bool = False
) -> CaseResult:
    """Raises UsageError if the pair's own description does not fit the results."""
    run = run_python(step)
    culprit = run.failed_in or step
    if (run.error or answer.error is not None) and culprit.function.pairing:
        field = _on_errors(case.refused or culprit.function.pairing.refused, run, answer.error)
        result = CaseResult(
            case.name,
            (field,),
            step.function.name,
            versions=answer.versions,
            refused=run.error is not None and answer.error is not None,
            fault=field.verdict is Verdict.UNCHECKED,
        )
    else:
        left_out = {} if run.error else _left_out(step, run, answer)

        def port(step: Step, as_r: bool) -> Run:
            return run_python(step, as_r) if as_r else run

        result = judged(case, step, answer, thorough=thorough, port=port)
        result = replace(result, not_compared={**result.not_compared, **left_out})
    if result.verdict is Verdict.DIFFERENT and len(step.chain()) > 1:
        return replace(result, notes=(*result.notes, _CHAIN))
    return result


def _left_out(step: Step, run: Run, answer: Answer) -> dict[str, str]:
    """The fields that the user left out, with the reason. Those with one reason share a line."""
    if (pairing := step.function.pairing) is None:
        return {}
    selection = pairing.selection
    if missing := selection.not_stored(answer.fields):
        raise UsageError(
            f"R's answer was recorded without {', '.join(missing)}, which was left out then. "
            "Record it again."
        )
    pairing.check(run.fields, answer.fields)
    names: dict[str, list[str]] = {}
    for name in dict.fromkeys([*answer.fields, *run.left_out]):
        if reason := selection.why_left_out(name):
            names.setdefault(reason, []).append(name)
    return {", ".join(listed): reason for reason, listed in names.items()}


def _on_errors(words: str, run: Run, r_error: str | None) -> FieldResult:
    python = f"Python raised {type(run.error).__name__}: {run.error}".rstrip(". ")
    r = f"R stopped: {r_error}".rstrip(". ")
    if run.error is None:
        verdict, detail = Verdict.DIFFERENT, f"Python gives a result, and {r}."
    elif r_error is None:
        verdict, detail = Verdict.DIFFERENT, f"R gives a result, and {python}."
    elif words and re.search(words, str(run.error)):
        verdict, detail = Verdict.EQUAL, f"Both refuse. {python}. {r}."
    else:
        verdict, detail = Verdict.UNCHECKED, f"Neither side gives a result. {python}. {r}."
        detail += " If both should refuse, give parity.port the words of Python's as refused=."
    return FieldResult(WHOLE_CALL, verdict, detail=detail)
