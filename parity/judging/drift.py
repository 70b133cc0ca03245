"""Where the installed R departs from the R that recorded the fixtures."""

from parity.calls.reference_side import Reference
from parity.calls.steps import Step
from parity.comparing.codec import encode
from parity.comparing.verdicts import WHOLE_CALL, FieldResult, Verdict
from parity.judging.independent import allowed, paired
from parity.oracles.answers import Answer


def drift(step: Step, installed: Answer, recorded: Answer) -> tuple[FieldResult, ...]:
    """The fields that differ beyond the alignment and the tolerances that the port is held to."""
    if (installed.error is None) != (recorded.error is None):
        if installed.error is None:
            detail = f"The installed R gives a result. The recorded R stopped: {recorded.error}"
        else:
            detail = f"The recorded R gave a result. The installed R stops: {installed.error}"
        return (FieldResult(WHOLE_CALL, Verdict.DIFFERENT, detail=detail),)
    now, then = ({k: encode(v) for k, v in a.fields.items()} for a in (installed, recorded))
    if now == then:
        return ()
    pair = paired(Reference(step), installed.fields, recorded.fields, "the fixture")
    return tuple(result for result in allowed(pair) if result.verdict is Verdict.DIFFERENT)
