"""Scatter plots, laid out for the page's template to write as SVG."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from clustrd_py.rbase.arrays import Floats

_MOST_POINTS = 1200
_MOST_LABELS = 3
# The plotting area within a picture of 360 by 310.
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 350, 10, 268


@dataclass(frozen=True)
class Plot:
    """``marks`` labels the points to ring, the most telling first. ``groups`` count from 0."""

    title: str
    x_label: str
    y_label: str
    x: Floats
    y: Floats
    groups: Any = None
    marks: Mapping[int, str] = field(default_factory=dict)
    diagonal: bool = False

    def layout(self) -> dict[str, Any]:
        drawable = (np.abs(self.x) < 1e300) & (np.abs(self.y) < 1e300)
        usable = np.flatnonzero(drawable)
        x, y = self.x[usable], self.y[usable]
        both = np.concatenate([x, y])
        across = _Axis(both if self.diagonal else x, _LEFT, _RIGHT)
        up = _Axis(both if self.diagonal else y, _BOTTOM, _TOP)
        groups = np.zeros(len(self.x), int) if self.groups is None else self.groups
        marked = [at for at in self.marks if drawable[at]]
        sample = np.random.default_rng(0).permutation(usable)[:_MOST_POINTS]
        shown = dict.fromkeys([*sample, *marked])
        place = {at: (across.place(self.x[at]), up.place(self.y[at])) for at in shown}
        return {
            "box": (_LEFT, _RIGHT, _TOP, _BOTTOM),
            "x_ticks": across.ticks(),
            "y_ticks": up.ticks(),
            "points": [(*place[at], int(groups[at])) for at in shown],
            "rings": [place[at] for at in marked],
            "labels": _apart([(*place[at], self.marks[at][:24]) for at in marked]),
            "groups": [
                (across.place(x[member].mean()), up.place(y[member].mean()), int(group) + 1)
                for group in (np.unique(groups[usable]) if self.groups is not None else ())
                for member in [groups[usable] == group]
            ],
            "thinned": len(sample) < len(usable),
        }


def cluster_map(title: str, scores: Floats, labels: Any, marks: Mapping[int, str]) -> Plot:
    if scores.shape[1] == 1:
        rows = np.arange(1.0, len(scores) + 1)
        return Plot(title, "Dim.1", "row", scores[:, 0], rows, labels, marks)
    return Plot(title, "Dim.1", "Dim.2", scores[:, 0], scores[:, 1], labels, marks)


class _Axis:
    def __init__(self, values: Floats, start: float, end: float) -> None:
        low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
        margin = max(0.06 * (high - low), 1e-9 * abs(high), 1e-290) if high or low else 1.0
        self.low, self.high, self.start, self.end = low - margin, high + margin, start, end

    def place(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(float(self.start + share * (self.end - self.start)), 1)

    def ticks(self) -> list[tuple[float, str]]:
        least = (self.high - self.low) / 6
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        multiples = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(self.place(i * step), f"{i * step:.5g}") for i in multiples]


def _apart(labels: list[tuple[float, float, str]]) -> list[tuple[float, float, str]]:
    """The first few that do not run into each other."""
    kept: list[tuple[float, float, str]] = []
    for x, y, text in labels:
        if len(kept) < _MOST_LABELS and all(abs(y - other) > 13 for _, other, _ in kept):
            kept.append((x, y, text))
    return kept
