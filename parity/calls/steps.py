"""A call with its function looked up, its arguments named and its inputs built."""

from collections.abc import Hashable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from parity.calls.call import RandomState, Stream
from parity.calls.family import Family, Function
from parity.comparing.values import Names, labels_of


@dataclass(frozen=True, eq=False)
class Step:
    """``arguments`` holds values and earlier Steps. The first ``by_position`` had no name.

    A step that shares no Stream can have its results ``kept``, for each later call that takes them.
    """

    family: Family
    function: Function
    arguments: dict[str, Any]
    by_position: int
    labels: Mapping[str, str]
    kept: dict[Any, Any] | None = None

    def chain(self) -> list["Step"]:
        """All steps in the order they run, once each, ending with this one."""
        return list(dict.fromkeys(self._walk()))

    @property
    def has_pairs(self) -> bool:
        """Whether the chain has a function from ``parity.port``."""
        return any(step.function.pairing for step in self.chain())

    @cached_property
    def row_labels(self) -> list[Names]:
        """Those of each pandas table or vector among the arguments of the chain."""
        given = [value for step in self.chain() for value in step.arguments.values()]
        given += [part for value in given if isinstance(value, dict) for part in value.values()]
        return [labels_of(x.index) for x in given if isinstance(x, pd.Series | pd.DataFrame)]

    def calls(
        self, results: dict["Step", Any], generator: Any, *, as_r: bool, side: Hashable = None
    ) -> Iterator[tuple["Step", dict[str, Any]]]:
        """Each step of the chain with its own copy of its arguments. Fill ``results`` as you go.

        ``generator`` is the side's class of random streams, and ``side`` names its kept results.
        """
        streams: dict[Stream, Any] = {}
        run = side, as_r
        for step in self.chain():
            if step.kept and run in step.kept:
                results[step] = step.kept[run]
                continue
            arguments = {
                name: results[value] if isinstance(value, Step) else deepcopy(value)
                for name, value in step.arguments.items()
            }
            if isinstance(seed := arguments.get("seed"), Stream):
                arguments["seed"] = streams.setdefault(seed, generator(seed.seed, seed.sample_kind))
            elif isinstance(seed, RandomState):
                arguments["seed"] = generator.from_state(seed.words)
            if as_r and step.function.takes_as_r and not isinstance(arguments.get("as_r"), str):
                arguments["as_r"] = True
            yield step, arguments
            if step.kept is not None:
                step.kept[run] = results[step]

    def split(self, arguments: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """Those that were given by position, and those by name."""
        items = list(arguments.items())
        return [value for _, value in items[: self.by_position]], dict(items[self.by_position :])

    def _walk(self) -> Iterator["Step"]:
        for argument in self.arguments.values():
            if isinstance(argument, Step):
                yield from argument._walk()
        yield self
