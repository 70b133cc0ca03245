"""The parts of a script, before they have names."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from parity.oracles.traces.format import TracedCall


@dataclass(eq=False)
class Stored:
    """An input with a variable of its own: the file with this ``checksum``, or a plain value."""

    argument: str  # the first that it is given as
    variable: str | None = None
    checksum: str | None = None
    value: Any = None
    by_position: bool = False  # whether the names of the file's columns are to be dropped


@dataclass(eq=False)
class Draws:
    """A random stream. It starts from a seed, or from R's state."""

    start: int | tuple[int, ...]
    is_first: bool = False  # of the script's streams
    needs_object: bool = False  # whether the seed alone would give other draws
    sample_kind: str = "Rejection"  # of a stream that starts from a seed


@dataclass(eq=False)
class Statement:
    """One traced call. Without a ``function`` it is a comment, and so it is unless it ``runs``.

    An argument is a plain value, a Stored, a Draws or an earlier Statement.
    """

    traced: TracedCall
    function: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    by_position: int = 1
    module: str | None = None  # None: the function is a method of its first argument
    runs: bool = False
    settings: Mapping[str, Any] | None = None  # the options of pls, if the call depends on them
    remarks: list[str] = field(default_factory=list)
    differences: tuple[str, ...] = ()  # all that reach its result
    replayed: set[str] = field(default_factory=set)  # those for which it takes as_r=True
    as_r: bool | str = True  # or the release that it names in place of True
    variable: str | None = None
    aliases: list[str] = field(default_factory=list)  # its other names, in later calls

    def parts(self) -> Iterator["Held"]:
        return (value for value in self.arguments.values() if isinstance(value, Held))


# What a variable of the script can hold.
Held = Stored | Draws | Statement
