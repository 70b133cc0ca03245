"""A Python function that has been paired with an R function."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import update_wrapper
from typing import TYPE_CHECKING, Any

from clustrd_py.arguments import did_you_mean, random_stream, whole_number
from clustrd_py.rbase.random import MAX_SEED
from parity.calls.r_function import RFunction
from parity.calls.selection import FieldChoice
from parity.comparing.fields import Fields
from parity.errors import UsageError

if TYPE_CHECKING:
    from parity.calls.family import Function


@dataclass(frozen=True, eq=False)
class Pairing:
    """What the harness needs to know of a function that is not ours."""

    python: Callable[..., Any]
    r: RFunction
    renamed: Mapping[str, str | None]  # R's name of an argument; None if R does not get it
    selection: FieldChoice
    check: Callable[[Fields, Fields], None]  # raises if the user's patterns do not fit the fields
    stream: str | None = None  # the argument that takes an RRandom
    refused: str = ""  # finds Python's message where an error on both sides is agreement

    @property
    def signature(self) -> inspect.Signature | None:
        try:
            return inspect.signature(self.python)
        except (TypeError, ValueError):  # some built-ins have none
            return None

    @property
    def takes_seed(self) -> bool:
        signature = self.signature
        return signature is not None and "seed" in signature.parameters

    def names_by_position(self, count: int) -> list[str]:
        parameters = self.signature.parameters.values() if self.signature else ()
        names = [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
        return [*names, *(f"argument{at + 1}" for at in range(len(names), count))]

    def python_keywords(self, kwargs: Mapping[str, Any]) -> dict[str, Any]:
        """``seed`` as the Python function asks for it: a stream, the number, or not at all."""
        given = dict(kwargs)
        if self.stream is None:
            return given if self.takes_seed else {k: v for k, v in given.items() if k != "seed"}
        if self.stream == "seed" or self.stream not in given:
            given[self.stream] = random_stream(given.pop("seed", None))[0]
        return given

    def check_arguments(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        """A slip in the call is not a difference from R."""
        if self.stream not in (None, "seed") and self.stream in kwargs:
            raise UsageError(f"{name} gets {self.stream} from the harness. Pass seed= instead.")
        if (signature := self.signature) is None:
            return
        keywords = self.python_keywords({**kwargs, "seed": 1})
        if self.takes_seed and "seed" in self.names_by_position(0)[: len(args)]:
            keywords.pop("seed", None)
        try:
            signature.bind(*args, **keywords)
        except TypeError as error:
            unknown = (key for key in keywords if key not in signature.parameters)
            hint = did_you_mean(next(unknown, ""), signature.parameters)
            raise UsageError(f"{name}: {error}.{hint}") from None

    def check_seed(self, name: str, seed: Any, *, is_stream: bool) -> None:
        if is_stream and self.takes_seed and self.stream is None:
            raise UsageError(
                f"{name} takes its seed as a number, so it cannot share a parity.Stream. If it "
                'can take an RRandom there, pair it with stream="seed".'
            )
        if seed is not None and not is_stream:
            whole_number("seed", seed, -MAX_SEED, MAX_SEED)


class PairedFunction:
    """What ``parity.port`` returns. Calling it calls the Python function alone."""

    def __init__(self, function: "Function") -> None:
        assert function.pairing
        self._pairing = function.pairing
        update_wrapper(self, function.pairing.python, ("__doc__",), ())
        self.function, self.__name__ = function, function.name

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._pairing.python(*args, **self._pairing.python_keywords(kwargs))

    def __repr__(self) -> str:
        r = self._pairing.r
        home = r.source.name if r.source else r.package
        return f"<{self.__name__}, paired with R's {r.shown}{f' of {home}' if home else ''}>"
