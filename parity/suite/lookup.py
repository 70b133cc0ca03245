"""From a call, which names its functions, to the steps that the families know how to make."""

from typing import Any

from clustrd_py import RRandom
from clustrd_py.arguments import did_you_mean
from parity.calls.call import Call, Stream
from parity.calls.family import Family, Function
from parity.calls.inputs import Input
from parity.calls.steps import Step
from parity.errors import UsageError
from parity.suite.families import families


def resolve(call: Call, seen: dict[Call, Step] | None = None) -> Step:
    seen = {} if seen is None else seen
    if call in seen:
        return seen[call]

    def value_of(argument: Any) -> Any:
        if isinstance(argument, RRandom):
            raise UsageError("R cannot share an RRandom. Pass a number, or parity.Stream(seed).")
        if isinstance(argument, Call):
            return resolve(argument, seen)
        return argument.value if isinstance(argument, Input) else argument

    first = next(iter((*call.args, *call.kwargs.values())), None)
    owner = resolve(first, seen).family if isinstance(first, Call) else None
    family, function = _home_of(call.paired) if call.paired else find(call.function, owner)
    names = function.positional
    if pairing := function.pairing:
        pairing.check_arguments(function.name, call.args, call.kwargs)
        names = pairing.names_by_position(len(call.args))
    if len(call.args) > len(names):
        raise UsageError(
            f"{function.name} takes {len(names)} arguments by position. Name the rest."
        )
    given = dict(zip(names, call.args, strict=False))
    if twice := given.keys() & call.kwargs.keys():
        raise UsageError(f"{function.name} got {min(twice)!r} both by position and by name.")
    given |= call.kwargs
    arguments = {name: value_of(argument) for name, argument in given.items()}
    if pairing:
        seed = arguments.get("seed")
        pairing.check_seed(function.name, seed, is_stream=isinstance(seed, Stream))
    labels = {name: a.label for name, a in given.items() if isinstance(a, Input)}
    seen[call] = Step(family, function, arguments, len(call.args), labels)
    return seen[call]


def _home_of(paired: Function) -> tuple[Family, Function]:
    """The family that lists a function from ``parity.port``, or else one for it alone."""
    for family in families():
        if paired in family.functions:
            return family, paired
    allowed = {name for family in families() for name in family.formula_functions}
    return Family(paired.name, "base", [paired], list, formula_functions=allowed), paired


def find(name: str, owner: Family | None = None) -> tuple[Family, Function]:
    """Methods such as ``predict`` belong to the family of the result that they are called on."""
    known = [(family, function) for family in families() for function in family.functions]
    named = [(family, function) for family, function in known if function.name == name]
    for family, function in sorted(named, key=lambda entry: entry[0] is not owner):
        if family is owner or function.python is not None:
            return family, function
    if owner is not None and all(function.pairing for function in owner.functions):
        raise UsageError(
            f"The harness does not know {name!r} for the result of a paired function. Pair it too: "
            f".then(parity.port(lambda fit, ...: ..., r={name!r}), ...)."
        )
    if named and owner is None:
        raise UsageError(
            f"{name} is a method. Pass the call that makes the fit, and not the fit itself: "
            f"parity.call(plsr, ...).then({name!r}, ...)."
        )
    if named and owner is not None:
        raise UsageError(f"R's {owner.package} has no {name} method to compare with.")
    hint = did_you_mean(name, (function.name for _, function in known))
    raise UsageError(f"{name!r} is not a function that the harness can put to R.{hint}")
