"""One entry of the register."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Difference:
    """A defect of R's packages, and how the port treats it.

    ``treatment`` is "follow" (R's numbers), "replay" (fixed, and ``as_r=True`` gives R's
    numbers) or "fix" (fixed, with no switch).
    """

    id: str
    treatment: Literal["follow", "replay", "fix"]
    functions: tuple[str, ...]
    r_does: str
    we_do: str

    def __str__(self) -> str:
        return f"{self.id}: {self.r_does} {self.we_do}"
