"""``parity.compare``: your data and your call, on both sides."""

import inspect
import secrets
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from clustrd_py.arguments import did_you_mean, real_number
from clustrd_py.rbase.random import MAX_SEED
from parity.calls.call import Call, call
from parity.calls.family import Case
from parity.calls.steps import Step
from parity.errors import RFailure, RUnavailable, UsageError
from parity.judging.judge import unchecked
from parity.oracles.live import DEFAULT_TIMEOUT, shared_r
from parity.reports.report import Report
from parity.suite.lookup import resolve
from parity.suite.trial import Trial


def compare(
    function: Callable[..., Any] | str | Call,
    /,
    *args: Any,
    timeout: float = DEFAULT_TIMEOUT,
    **kwargs: Any,
) -> Report:
    """Run ``function(*args, **kwargs)`` here and in live R, and compare every field.

    Args:
        function: a function of the port or from ``parity.port``, or a chain of calls such as
            ``parity.call(plsr, ...).then("predict", new_rows)``, which holds its own arguments.
        *args: the function's arguments by position.
        timeout: the most seconds that R may take.
        **kwargs: its arguments by name. With no ``seed``, one is picked for both sides. Under
            hypothesis it is 1.

    Returns:
        A report with a verdict for each field. If R is absent, or gives no answer in time, the
        verdict is "unchecked".

    Examples:
        >>> import parity
        >>> from clustrd_py import datasets, pls
        >>> parity.compare(pls.plsr, "mpg ~ wt + hp", 2, data=datasets.load("mtcars")).ok
        True
    """
    timeout = real_number("timeout", timeout, 0.001, 1e6)
    case = users_case(function, args, kwargs)
    # Hypothesis can shrink only a failure that repeats.
    trial = Trial.of(case, default_seed=1 if under_hypothesis() else secrets.randbelow(MAX_SEED))
    try:
        result = trial.conclude(shared_r().ask(trial.program, timeout), "live R")
    except (RUnavailable, RFailure) as error:
        result = replace(unchecked(case, error), r_code=trial.program.code)
    return Report(f"{case.name} against R", (result,))


def under_hypothesis() -> bool:
    hypothesis = sys.modules.get("hypothesis")
    return hypothesis is not None and hypothesis.currently_in_test_context()


def users_case(
    function: Callable[..., Any] | str | Call, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Case:
    if not isinstance(function, Call):
        function = call(function, *args, **kwargs)
    elif args or kwargs:
        raise UsageError("A parity.call(...) holds its own arguments. Pass it alone.")
    for step in resolve(function).chain():
        _refuse_unknown_arguments(step)
    return Case(function.function, function)


def _refuse_unknown_arguments(step: Step) -> None:
    """A slip in the call is not a difference from R, and should not wait for R either."""
    if step.function.python in (None, dict) or step.function.pairing:
        return
    signature = inspect.signature(step.function.python)
    given = list(step.arguments.items())
    try:
        signature.bind(*given[: step.by_position], **dict(given[step.by_position :]))
    except TypeError as error:
        unknown = (name for name in step.arguments if name not in signature.parameters)
        hint = did_you_mean(next(unknown, ""), signature.parameters)
        raise UsageError(f"{step.function.name}: {error}.{hint}") from None
