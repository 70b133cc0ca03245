"""The audit's scatter plots, as data. They are drawn only when a page is made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from clustrd_py.rbase.arrays import Floats

MOST_POINTS = 1200
# The range of an axis would overflow beyond this.
_LARGEST_DRAWN = 1e300


@dataclass(frozen=True)
class Plot:
    """A scatter plot of ``y`` against ``x``.

    ``groups`` has each point's cluster, counted from 0, and ``names`` their names if those are not
    1, 2 and so on. ``marks`` has a label for each point to ring, by position and the most telling
    first. ``diagonal`` asks for the line y = x.
    """

    title: str
    x_label: str
    y_label: str
    x: Floats
    y: Floats
    groups: Any = None
    marks: Mapping[int, str] = field(default_factory=dict)
    diagonal: bool = False
    names: Sequence[str] = ()

    @property
    def drawable(self) -> Any:
        """Whether each point has two coordinates that an axis can hold."""
        return (np.abs(self.x) < _LARGEST_DRAWN) & (np.abs(self.y) < _LARGEST_DRAWN)

    @property
    def is_sampled(self) -> bool:
        """Whether there are too many points to show them all."""
        return bool(self.drawable.sum() > MOST_POINTS)


def cluster_map(title: str, scores: Floats, labels: Any, marks: Mapping[int, str]) -> Plot:
    """The rows in the first two dimensions, or in the only one against their row numbers."""
    if scores.shape[1] == 1:
        rows = np.arange(1.0, len(scores) + 1)
        return Plot(title, "Dim.1", "row", scores[:, 0], rows, labels, marks)
    return Plot(title, "Dim.1", "Dim.2", scores[:, 0], scores[:, 1], labels, marks)
