"""What a family tells the harness: its functions, and its cases. See docs/extending.md."""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from parity.calls import Call

if TYPE_CHECKING:
    from parity.pair import Pair
    from parity.python_side import Run


@dataclass(frozen=True, eq=False)
class Function:
    """How one function is called on both sides, and how its results are compared."""

    name: str
    python: Callable[..., Any] | None = None  # None: the method `name` of the first argument
    _: KW_ONLY

    # The call
    r: str | None = None  # R's name, or the source of an R function; default: `name` with dots
    parameters: Sequence[str] | None = None  # positional order; default: from the signature
    seed: Literal["argument", "set.seed"] | None = None
    as_r: bool | None = None  # whether it takes as_r; default: from the signature
    to_r: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)

    # The result; these name fields by pattern
    view: Callable[[Any], Any] | None = None
    tolerances: Mapping[str, str] = field(default_factory=dict)
    positions: Sequence[str] = ()
    ours_only: Sequence[str] = ()
    not_compared: Mapping[str, str] = field(default_factory=dict)
    echoed: Sequence[str] = ()
    publishable: Sequence[str] = ()

    # The judgement
    align: "Callable[[Pair], None] | None" = None
    explain: "Callable[[Pair], None] | None" = None
    differences: "Callable[[Run, str | None], Iterable[str]] | None" = None
    verify: "Callable[[Run], str] | None" = None

    @property
    def r_name(self) -> str:
        return self.r or self.name.replace("_", ".")

    @property
    def positional(self) -> Sequence[str]:
        if self.parameters is not None:
            return self.parameters
        if self.python is None:
            return ("object",)
        parameters = inspect.signature(self.python).parameters.values()
        return [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]

    @property
    def takes_as_r(self) -> bool:
        if self.as_r is not None or self.python is None:
            return bool(self.as_r)
        return "as_r" in inspect.signature(self.python).parameters


@dataclass(frozen=True, eq=False)
class Case:
    """One call to put to both sides. ``name`` is "group/name"; a group is one fixture file."""

    name: str
    call: Call
    _: KW_ONLY
    refused: bool = False  # the port must refuse the call
    differences: Sequence[str] = ()  # register entries that the result cannot report itself
    r_instead: Call | None = None  # the same question, put in a way that R gets right

    @property
    def example(self) -> bool:
        return any(argument.example for argument in self.call.inputs())


@dataclass(frozen=True, eq=False)
class Family:
    """The functions of one R package, or of a part of it."""

    name: str
    package: str  # "base" for what every R has
    functions: Sequence[Function]
    cases: Callable[[], Iterable[Case]]
    _: KW_ONLY
    affects: Mapping[str, Sequence[str]] = field(default_factory=dict)
    formula_functions: Collection[str] = ()
    # {function: hypothesis strategy of Calls}. A function, as hypothesis is optional.
    strategies: Callable[[], Mapping[str, Any]] = dict
