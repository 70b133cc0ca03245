"""The one table of tolerances.

An error is an absolute difference over its scale, by default the largest value in R's column.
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
    Tolerance("conditioning", 1e-6, "The most that passes, where the last bits move it as much."),
    # clustrd
    Tolerance("criterion", 1e-10, "A loss is stationary in the axes, so their error is squared."),
    # pls
    Tolerance("regression", 1e-10, "Shuffling the data moves R's first 10 models by up to 1e-11."),
    Tolerance("many components", 1e-8, "Past 10 components, it moves them by up to 5e-10."),
    Tolerance("drifting", 1e-7, "R's wide kernel method drifts from its kernel method so far."),
    Tolerance("power search", 1e-6, "Brent's steps divide by differences of near-equal values."),
    Tolerance("early stop", 1e-4, "For checks of the maths: NIPALS and Brent stop short of it."),
    Tolerance("step counts", 0.05, "Rounding can move an iteration's stop by a step in twenty."),
)

TOLERANCES = {row.name: row for row in _ROWS}
DEFAULT = "arithmetic"
