"""One call of a script, while it is put into Python's terms."""

from dataclasses import dataclass, field
from typing import Any

from parity.calls.family import Function
from parity.oracles.traces.format import TracedCall


class CannotRepeat(Exception):
    """The port cannot make this call. The message says why."""


class NothingToCompare(Exception):
    """The call gives no values. The message says what it does."""


@dataclass(frozen=True)
class Given:
    """An argument. ``file`` is the checksum of the file from which ``read_r`` gives this value.

    A matrix whose columns count ``by_position`` has lost the names that they have in the file.
    """

    value: Any
    variable: str | None = None
    file: str | None = None
    by_position: bool = False


@dataclass
class Draft:
    """A package's own rules amend this, and it then becomes a Step.

    ``doubts`` say how the call may not be quite R's. They count only if the results differ, and
    then leave the call unchecked.
    """

    traced: TracedCall
    function: Function
    arguments: dict[str, Given]
    accepted: list[str]  # the arguments that the port takes
    settings: dict[str, Any] = field(default_factory=dict)  # the options that R had changed
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    has_computed: bool = False  # whether a formula names a variable that R worked out

    def leave_out(self, name: str) -> None:
        """R has no use for this argument, and says nothing. The port would refuse it."""
        del self.arguments[name]
        shown = f"the argument {name.replace('_', '.')}" if name else "an argument with no name"
        self.notes.append(f"R ignores {shown} here, so it was left out.")
        self.doubts.append(f"The port does not take {shown}.")
