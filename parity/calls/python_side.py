"""Make a call in Python, and keep what happened."""

import io
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from clustrd_py import RRandom
from parity.calls.steps import Step
from parity.comparing.fields import Fields, flatten, matches

# Every result may have these, and R's have not.
_ALWAYS_OURS = ("*differs_from_r", "*may_differ_from_r", "seed", "*.seed")


@dataclass(frozen=True)
class Run:
    """The fields of the last result of a chain, or the error that ended it."""

    fields: Fields = field(default_factory=dict)
    error: Exception | None = None
    failed_in: Step | None = None
    left_out: tuple[str, ...] = ()  # the fields of a paired function that its user left out


def make_call(step: Step, arguments: dict[str, Any]) -> Any:
    args, kwargs = step.split(arguments)
    python = step.function.python or getattr(args.pop(0), step.function.name)
    return python(*args, **kwargs)


def run_python(
    last: Step, as_r: bool = False, make: Callable[[Step, dict[str, Any]], Any] = make_call
) -> Run:
    results: dict[Step, Any] = {}
    step = last
    with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
        try:
            for step, arguments in last.calls(results, RRandom, as_r=as_r):
                results[step] = make(step, arguments)
        except Exception as error:  # the verdict says whether it was a refusal or a fault
            return Run(error=error, failed_in=step)
        if pairing := last.function.pairing:
            fields, left_out = pairing.selection.python_fields(results[last])
            return Run(fields, left_out=left_out)
        return Run(_fields(last, results[last]))


def results_of_pairs(last: Step, as_r: bool) -> dict[Step, tuple[Any, Any]]:
    """What each paired function of a chain returns, and the state in which it leaves its stream."""
    found = {}

    def make(step: Step, arguments: dict[str, Any]) -> Any:
        result, seed = make_call(step, arguments), arguments.get("seed")
        if step.function.pairing:
            found[step] = deepcopy(result), seed.state if isinstance(seed, RRandom) else None
        return result

    run_python(last, as_r, make)
    return found


def _fields(step: Step, result: Any) -> Fields:
    function = step.function
    result = function.view(result) if function.view else result
    fields = flatten(result, (*_ALWAYS_OURS, *function.ours_only, *function.not_compared))
    for name, array in fields.items():
        if matches(name, function.positions) and not array.is_text:
            fields[name] = array.with_values(array.values + 1)
    return fields
