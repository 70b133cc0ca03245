"""One difference from R, as the register holds it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Difference:
    """A defect of R's packages, and how the port treats it."""

    id: str
    """The key in the register: a letter for the package, such as C for clustrd, and a number."""
    treatment: Literal["follow", "replay", "fix"]
    """With "follow" we give R's numbers, with "replay" only for ``as_r=True``, with "fix" never."""
    functions: tuple[str, ...]
    """The functions whose results it can touch."""
    r_does: str
    """The defect, in words."""
    we_do: str
    """What the port does, in words."""

    def __str__(self) -> str:
        return f"{self.id}: {self.r_does} {self.we_do}"
