"""A call with its function looked up, its arguments named and its inputs built."""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from clustrd_py import RRandom
from clustrd_py.arguments import did_you_mean
from parity.calls import Call, Stream
from parity.errors import UsageError
from parity.families import families
from parity.family import Family, Function
from parity.inputs import Input
from parity.values import Names, labels_of


@dataclass(frozen=True, eq=False)
class Step:
    """``arguments`` holds values and earlier Steps. The first ``by_position`` had no name."""

    family: Family
    function: Function
    arguments: dict[str, Any]
    by_position: int
    labels: Mapping[str, str]

    def chain(self) -> list["Step"]:
        """All steps in the order they run, once each, ending with this one."""
        return list(dict.fromkeys(self._walk()))

    @cached_property
    def row_labels(self) -> list[Names]:
        """Those of each pandas table or vector among the arguments of the chain."""
        given = [value for step in self.chain() for value in step.arguments.values()]
        given += [part for value in given if isinstance(value, dict) for part in value.values()]
        return [labels_of(x.index) for x in given if isinstance(x, pd.Series | pd.DataFrame)]

    def calls(
        self, results: Mapping["Step", Any], stream: Callable[[int], Any], *, as_r: bool
    ) -> Iterator[tuple["Step", dict[str, Any]]]:
        """Each step of the chain with its own copy of its arguments. Fill ``results`` as you go."""
        streams: dict[Stream, Any] = {}
        for step in self.chain():
            arguments = {
                name: results[value] if isinstance(value, Step) else deepcopy(value)
                for name, value in step.arguments.items()
            }
            if isinstance(seed := arguments.get("seed"), Stream):
                arguments["seed"] = streams.setdefault(seed, stream(seed.seed))
            if as_r and step.function.takes_as_r:
                arguments["as_r"] = True
            yield step, arguments

    def split(self, arguments: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """Those that were given by position, and those by name."""
        items = list(arguments.items())
        return [value for _, value in items[: self.by_position]], dict(items[self.by_position :])

    def _walk(self) -> Iterator["Step"]:
        for argument in self.arguments.values():
            if isinstance(argument, Step):
                yield from argument._walk()
        yield self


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
    family, function = find(call.function, owner)
    names = function.positional
    if len(call.args) > len(names):
        raise UsageError(
            f"{function.name} takes {len(names)} arguments by position. Name the rest."
        )
    given = dict(zip(names, call.args, strict=False))
    if twice := given.keys() & call.kwargs.keys():
        raise UsageError(f"{function.name} got {min(twice)!r} both by position and by name.")
    given |= call.kwargs
    arguments = {name: value_of(argument) for name, argument in given.items()}
    labels = {name: a.label for name, a in given.items() if isinstance(a, Input)}
    seen[call] = Step(family, function, arguments, len(call.args), labels)
    return seen[call]


def find(name: str, owner: Family | None = None) -> tuple[Family, Function]:
    """Methods such as ``predict`` belong to the family of the result that they are called on."""
    known = [(family, function) for family in families() for function in family.functions]
    named = [(family, function) for family, function in known if function.name == name]
    for family, function in sorted(named, key=lambda entry: entry[0] is not owner):
        if family is owner or function.python is not None:
            return family, function
    if named and owner is None:
        raise UsageError(
            f"{name} is a method. Pass the call that makes the fit, and not the fit itself: "
            f"parity.call(plsr, ...).then({name!r}, ...)."
        )
    if named and owner is not None:
        raise UsageError(f"R's {owner.package} has no {name} method to compare with.")
    hint = did_you_mean(name, (function.name for _, function in known))
    raise UsageError(f"{name!r} is not a function that the harness can put to R.{hint}")
