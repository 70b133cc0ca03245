"""A call written down, so that Python and R can each make it."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from clustrd_py.rbase.random import SAMPLE_KINDS
from parity.calls.inputs import Input
from parity.calls.paired import PairedFunction
from parity.errors import UsageError

if TYPE_CHECKING:
    from parity.calls.family import Function


@dataclass(frozen=True)
class Stream:
    """As ``seed=``: one stream for all calls that name it, like one ``set.seed`` in a script."""

    seed: int
    """The number that ``set.seed`` is given."""
    sample_kind: str = "Rejection"
    """R's sampler. "Rounding" is that of R before 3.6."""

    def __post_init__(self) -> None:
        if self.sample_kind not in SAMPLE_KINDS:
            raise UsageError(
                f'sample_kind must be "Rejection" or "Rounding", not {self.sample_kind!r}.'
            )


@dataclass(frozen=True, eq=False)
class RandomState:
    """As ``seed=``: R's ``.Random.seed`` just before a call of a script."""

    words: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Call:
    """A function's Python name and arguments. An argument may be another Call, or an Input."""

    function: str
    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]
    paired: "Function | None" = None  # a function from parity.port, which no name can find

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
    """Write down ``function(*args, **kwargs)`` without running it.

    Args:
        function: a function of the port or its name, or one from ``parity.port``.
        *args: its arguments by position. Any argument may itself be such a call.
        **kwargs: its arguments by name.

    Returns:
        The call, for ``parity.compare``. Its ``then`` passes the result on to another function.

    Examples:
        >>> import parity
        >>> from clustrd_py import datasets, pls
        >>> fit = parity.call(pls.plsr, "mpg ~ wt + hp", 2, data=datasets.load("mtcars"))
        >>> fit.then(pls.RMSEP).function
        'RMSEP'
    """
    if isinstance(function, str):
        return Call(function, args, kwargs)
    if isinstance(function, PairedFunction):
        return Call(function.__name__, args, kwargs, function.function)
    # Only the name is kept, so a function from elsewhere would be swapped for its namesake.
    home = getattr(function, "__module__", None) or ""
    if not (inspect.isroutine(function) and home.startswith(("clustrd_py.", "parity."))):
        what = getattr(function, "__name__", f"A {type(function).__name__}")
        raise UsageError(
            f"{what} is not a function of clustrd_py. Pair any other function with R's first, "
            'as in parity.port(function, r="name"). Then pass the function and its arguments, as '
            "in (cluspca, data, 3, 2)."
        )
    return Call(function.__name__, args, kwargs)
