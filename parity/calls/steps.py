"""A call with its function looked up, its arguments named and its inputs built."""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from parity.calls.call import Stream
from parity.calls.family import Family, Function
from parity.comparing.values import Names, labels_of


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
