"""Each call of a trace as a step that the port and the references can make."""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from clustrd_py import ClustrdError, RRandom
from parity.calls.call import RandomState
from parity.calls.family import Family, Function
from parity.calls.steps import Step
from parity.oracles.traces.format import Trace, TracedCall
from parity.suite.families import families
from parity.tracing.draft import CannotRepeat, Draft, Given, NothingToCompare
from parity.tracing.inputs import Inputs
from parity.tracing.rules import rule_of

# Given a number as its seed, this starts afresh for each of its fits. Given a stream, it goes on.
RESEEDS = ("tuneclus",)
# These take the result of an earlier call. Other arguments go as the values that R had.
_TAKE_RESULTS = ("object", "segments", "res", "lc")
# A function that hands on its default passes all the choices, of which R takes the first.
_CHOICES = ("method", "validation", "segment_type", "type", "rotation", "criterion", "dst")


@dataclass(frozen=True)
class Repeat:
    """A traced call with its ``step``, or with the ``obstacle`` to making one."""

    traced: TracedCall
    step: Step | None = None
    obstacle: CannotRepeat | NothingToCompare | None = None
    arguments: Mapping[str, Given] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    has_computed: bool = False


def watched_functions(ported: Iterable[Family]) -> list[str]:
    """As ``package::name``, with underscores for R's dots, or ``*`` for all of a package."""
    return [
        f"{family.package}::{name.replace('.', '_')}"
        for family in ported
        for name in (
            ["*"]
            if family.whole
            else [
                *(f.traced_as or f.name for f in family.functions if f.python),
                *family.traced_methods,
            ]
        )
    ]


def repeats(trace: Trace) -> Iterator[Repeat]:
    """In the script's order. A fit is held only until the last call that is given it."""
    inputs = Inputs(trace)
    last_use = {a.value: at for at, call in enumerate(trace.calls) for a in call.arguments or ()}
    earlier: dict[str, Repeat] = {}
    for at, traced in enumerate(trace.calls):
        try:
            repeat = _repeat(traced, inputs, earlier)
        except (CannotRepeat, NothingToCompare) as obstacle:
            repeat = Repeat(traced, obstacle=obstacle)
        except ClustrdError as error:
            repeat = Repeat(traced, obstacle=CannotRepeat(f"An argument is unusable. {error}"))
        yield repeat
        # A call that hands its argument back, as model.frame does, is not where that came from.
        if traced.result and traced.result not in (a.value for a in traced.arguments or ()):
            earlier[traced.result] = repeat
        for checksum in [key for key in earlier if last_use.get(key, 0) <= at]:
            del earlier[checksum]


def _repeat(traced: TracedCall, inputs: Inputs, earlier: Mapping[str, Repeat]) -> Repeat:
    family, function = _function_of(traced)
    if traced.trouble or traced.arguments is None or not traced.finished:
        raise CannotRepeat(_why_incomplete(traced))
    draft = Draft(traced, function, {}, _accepted_by(function), doubts=list(traced.doubts or ()))
    is_method = traced.name.replace(".", "_") != function.name
    for at, argument in enumerate(traced.arguments):
        # R's generics disagree on the name of their first argument.
        name = function.positional[0] if is_method and at == 0 else argument.name.replace(".", "_")
        source = (
            earlier.get(argument.value)
            if name in _TAKE_RESULTS or (is_method and at == 0)
            else None
        )
        if source and source.step:
            draft.arguments[name] = Given(source.step, argument.variable)
            draft.doubts += source.doubts
            draft.has_computed |= source.has_computed
        elif (given := inputs.given(argument.value, argument.variable)).value is not None:
            is_all_choices = name in _CHOICES and isinstance(given.value, list)
            draft.arguments[name] = Given(given.value[0]) if is_all_choices else given
    if amend := rule_of(family, "amend"):
        amend(draft, inputs)
    for name in [name for name in draft.arguments if name not in draft.accepted]:
        draft.leave_out(name)
    if traced.state:
        _add_state(draft, inputs.read(traced.state))
    arguments = dict(sorted(draft.arguments.items(), key=lambda x: draft.accepted.index(x[0])))
    by_position = int(any(name in arguments for name in draft.function.positional[:1]))
    values = {name: given.value for name, given in arguments.items()}
    step = Step(family, draft.function, values, by_position, {}, kept={})
    doubts = tuple(dict.fromkeys(draft.doubts))
    notes = tuple(draft.notes)
    return Repeat(traced, step, None, arguments, draft.settings, notes, doubts, draft.has_computed)


def _function_of(traced: TracedCall) -> tuple[Family, Function]:
    if "plot" in traced.name:
        raise NothingToCompare("It draws a plot.")
    generic = traced.name.rpartition(".")[0]
    for name in (traced.name, generic):
        for family in (family for family in families() if family.package == traced.package):
            for function in family.functions:
                if (function.traced_as or function.name) == name.replace(".", "_"):
                    return family, function
    if generic in ("print", "summary"):
        raise NothingToCompare("It prints fields of a result, which are compared where it is made.")
    raise CannotRepeat(f"The port has no counterpart of {traced.package}'s {traced.name}.")


def _why_incomplete(traced: TracedCall) -> str:
    if traced.error:
        return f"R stopped with an error before it had all its arguments: {traced.error}"
    if traced.trouble:
        return f"Its arguments or its result could not be taken from R: {traced.trouble}"
    return "The script left this call before it had a result."


def _accepted_by(function: Function) -> list[str]:
    if function.python is None or function.parameters is not None:
        return list(function.positional)
    parameters = inspect.signature(function.python).parameters.values()
    return [p.name for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]


def _add_state(draft: Draft, state: Any) -> None:
    """R drew random numbers in this call."""
    try:
        stream = RRandom.from_state(state.astype(float))
    except ValueError as error:
        raise CannotRepeat(str(error)) from None
    if "seed" in draft.accepted and "seed" not in draft.arguments:
        words = tuple(stream.state.tolist())
        draft.arguments["seed"] = Given(RandomState(words), file=draft.traced.state)
    elif "seed" in draft.arguments and stream.sample_kind == "Rounding":
        _seed_old_sampler(draft)


def _seed_old_sampler(draft: Draft) -> None:
    """A function that sets its own seed keeps the script's sampler, which a number cannot carry."""
    if draft.function.name in RESEEDS:
        raise CannotRepeat(
            f"{draft.function.name} sets its seed afresh for each fit, which the port cannot do "
            "with the sampler of R before 3.6."
        )
    try:
        stream = RRandom(draft.arguments["seed"].value, "Rounding")
    except (TypeError, ValueError) as error:
        raise CannotRepeat(str(error)) from None
    draft.arguments["seed"] = Given(RandomState(tuple(stream.state.tolist())))
