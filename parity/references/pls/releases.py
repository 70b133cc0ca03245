"""Which older releases of pls give other numbers. The port has a table of its own."""

import re
from dataclasses import dataclass

# The first release that has each behaviour, and the first that no longer has it.
_SPANS = {
    "always centres": ((2, 6, 0), (2, 7, 0)),
    "no step limit": ((2, 6, 0), (2, 7, 0)),
    "centres folds": ((2, 7, 0), (2, 7, 2)),
    "uncentred responses": ((2, 6, 0), (2, 9, 0)),
}


@dataclass(frozen=True)
class ReplayedPls:
    """The release that an ``as_r`` names. True and False have no old behaviour."""

    as_r: bool | str

    def has(self, behaviour: str) -> bool:
        if not isinstance(self.as_r, str):
            return False
        first, mended = _SPANS[behaviour]
        return first <= (*map(int, re.findall(r"\d+", self.as_r)), 0) < mended
