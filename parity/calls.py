"""A call written down, so that Python and R can each make it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from parity.inputs import Input


@dataclass(frozen=True)
class Stream:
    """As ``seed=``: one stream for all calls that name it, like one ``set.seed`` in a script."""

    seed: int


@dataclass(frozen=True, eq=False)
class Call:
    """A function's Python name and arguments. An argument may be another Call, or an Input."""

    function: str
    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]

    def then(self, function: str | Callable[..., Any], /, *args: Any, **kwargs: Any) -> "Call":
        """Pass the result on, to a function or to a method such as ``"predict"``."""
        return call(function, self, *args, **kwargs)

    def inputs(self) -> Iterator[Input]:
        for argument in (*self.args, *self.kwargs.values()):
            if isinstance(argument, Call):
                yield from argument.inputs()
            elif isinstance(argument, Input):
                yield argument


def call(function: str | Callable[..., Any], /, *args: Any, **kwargs: Any) -> Call:
    """Write down ``function(*args, **kwargs)`` without running it."""
    name = function if isinstance(function, str) else getattr(function, "__name__", repr(function))
    return Call(name, args, kwargs)
