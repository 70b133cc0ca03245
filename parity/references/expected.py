"""What a reference hands to the harness: its fields, R's defects in this call, or a refusal."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

# A nudge moves a number by up to four units in its last place.
_NUDGE = 2.0**-50


class Part(Enum):
    """What a defect can change in a field, besides chosen values."""

    WHOLE = "its values, labels and shape, and whether it is there"
    LABELS = "its labels only"


@dataclass(frozen=True)
class Defect:
    """A fault of R's, as it bears on one call. ``id`` names its difference in the register.

    ``reach`` maps a pattern of fields to a Part, or to an array that broadcasts to the field:
    True where R's value may be anything, or else the largest relative error that R can make.
    ``r_error`` is a regular expression for R's message, if the defect can make R stop.
    """

    id: str
    reach: Mapping[str, Any] = field(default_factory=dict)
    r_error: str | None = None

    def __post_init__(self) -> None:
        if "*" in self.reach or not (self.reach or self.r_error):
            raise ValueError(f"{self.id} must name the fields that it reaches, or R's message.")


class Expected(Protocol):
    """The result of a reference. It is also what the next reference of a chain is given."""

    def fields(self) -> Any:
        """The right result in R's form, with R's labels, and rows counted from 1."""

    def defects(self) -> Iterable[Defect]:
        """The defects that reach these fields, even through an earlier call, or that stop R."""


class Refusal(Exception):
    """The port must refuse the call, with a message that the expression ``words`` finds.

    ``difference`` is the id in the register, if R goes on to give a result.
    """

    def __init__(self, words: str, difference: str | None = None) -> None:
        super().__init__(words)
        self.words, self.difference = words, difference


class NoReference(Exception):
    """The reference cannot work this call out. The message says why."""


class Rounding:
    """A stand-in for another machine's rounding. With no seed, it changes nothing."""

    def __init__(self, seed: int | None = None) -> None:
        self.key: Hashable = seed  # roundings with equal keys do the same
        self.random = None if seed is None else np.random.default_rng(seed)

    def nudged(self, values: NDArray[np.float64], size: Any = None) -> NDArray[np.float64]:
        """Change the last bits of each value, or of terms of this ``size`` that it came from."""
        if self.random is None:
            return values
        noise = _NUDGE * self.random.uniform(-1, 1, np.shape(values))
        return np.asarray(values + noise * (values if size is None else size))
