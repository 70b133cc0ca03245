"""What a call asks for, as the reference reads it. None of this runs a search."""

import inspect
from dataclasses import replace
from functools import lru_cache
from typing import Any

from parity.extend import Step
from parity.references.clustrd import CallOptions
from parity.references.clustrd.coding import Coded
from parity.references.expected import NoReference, Refusal

_OPTIONS = ("alpha", "alphak", "center", "scale", "rotation", "gamma", "nstart")


def arguments_of(step: Step) -> dict[str, Any]:
    """With the defaults filled in."""
    assert step.function.reference
    parameters = inspect.signature(step.function.reference).parameters
    return {name: parameter.default for name, parameter in parameters.items()} | step.arguments


def options_of(step: Step) -> CallOptions:
    given = arguments_of(step)
    return CallOptions.of(
        given["method"], **{name: given[name] for name in _OPTIONS if name in given}
    )


@lru_cache(maxsize=1)
def coding_of(step: Step) -> Coded | None:
    """None for data that the reference refuses, or that are too large for it."""
    try:
        options = options_of(step)
        if options.categorical and step.arguments.get("nclus") == 1:
            return Coded.of(replace(options, method="MCAk"), options.read(step.arguments["data"]))
        return Coded.of(options, options.read(step.arguments["data"]))
    except (Refusal, NoReference):
        return None
