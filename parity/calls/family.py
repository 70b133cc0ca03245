"""What a family tells the harness: its functions, and its cases. See docs/extending.md."""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from parity.calls.call import Call
from parity.calls.paired import Pairing
from parity.references.expected import Defect, Expected

if TYPE_CHECKING:
    from parity.calls.pair import CallPair
    from parity.calls.steps import Step


@dataclass(frozen=True, eq=False)
class Function:
    """How one function is called on both sides, and how its results are compared."""

    name: str
    python: Callable[..., Any] | None = None  # None: the method `name` of the first argument
    _: KW_ONLY

    # The call
    r: str | None = None  # R's name, or the source of an R function; default: `name` with dots
    traced_as: str = ""  # R's name in a script, if that is not `name`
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
    since: Mapping[str, str] = field(default_factory=dict)  # the release that added a field

    # The judgement
    align: "Callable[[CallPair], None] | None" = None
    explain: "Callable[[CallPair], None] | None" = None
    reference: Callable[..., Expected] | None = None  # takes a Rounding, then the arguments
    reruns: "Callable[[Step], int]" = lambda step: 3
    negligible: float = 0.0  # values up to this size are only rounding error

    pairing: Pairing | None = None  # set by parity.port, for a function that is not ours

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
    refused: str = ""  # the port must refuse, with a message that this expression finds
    tied: bool = False  # an exact tie makes it ill-determined
    defects: Sequence[Defect] = ()  # those that show only in fields that a fixture withholds
    r_instead: tuple[str, Call] | None = None  # an entry, and the question put so that R is right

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
    release: str = ""  # the one that the port follows
    module: str = "clustrd_py"  # from which a written script imports the functions
    whole: bool = False  # all of the package is ported, so a trace lists each of its calls
    # R's names of the methods that a trace watches in a package that is ported in part.
    traced_methods: Collection[str] = ()
    formula_functions: Collection[str] = ()
    # {function: hypothesis strategy of Calls}. A function, as hypothesis is optional.
    strategies: Callable[[], Mapping[str, Any]] = dict
