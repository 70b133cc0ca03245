"""The one table of tolerances.

An error is the largest absolute difference in a field, over the largest absolute value in R's.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tolerance:
    name: str
    limit: float
    reason: str


_ROWS = (
    # General
    Tolerance("exact", 0.0, "Counts, labels, text and random draws have no rounding."),
    Tolerance("arithmetic", 1e-12, "Sums and products taken in another order."),
    Tolerance("decomposition", 1e-8, "Eigenvectors lose digits as their eigenvalues draw close."),
    # Base R
    # clustrd
    # pls
)

TOLERANCES = {row.name: row for row in _ROWS}
DEFAULT = "arithmetic"
