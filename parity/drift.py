"""Where the installed R departs from the R that recorded the fixtures."""

from dataclasses import replace

from parity.answers import Answer
from parity.codec import encode
from parity.judge import pair_up
from parity.python_side import run_python
from parity.steps import Step
from parity.verdicts import WHOLE_CALL, FieldResult, Verdict


def drift(step: Step, installed: Answer, recorded: Answer) -> tuple[FieldResult, ...]:
    """The fields that differ beyond the alignment and the tolerances that the port is held to."""
    if (installed.error is None) != (recorded.error is None):
        if installed.error is None:
            detail = f"The installed R gives a result. The recorded R stopped: {recorded.error}"
        else:
            detail = f"The recorded R gave a result. The installed R stops: {installed.error}"
        return (FieldResult(WHOLE_CALL, Verdict.DIFFERENT, detail=detail),)
    now, then = ({k: encode(v) for k, v in a.fields.items()} for a in (installed, recorded))
    if now == then or (run := run_python(step)).error:
        return ()
    return tuple(
        replace(result, detail=result.detail.replace("R has", "the fixture has"))
        for result in pair_up(run, installed.fields, recorded.fields).results()
        if result.verdict is Verdict.DIFFERENT
    )
