"""Ellipses that hold a given share of normal scores."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import choice, real_number
from clustrd_py.errors import ArgumentError
from clustrd_py.plots.legends import add_legend, sample
from clustrd_py.plots.marks import are_measurements
from clustrd_py.plots.style import BELOW, GREY, Style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

_FEWEST_ROWS = 4  # any three rows lie on their own ellipse
_LOOKS: dict[str, dict[str, Any]] = {
    "T2": {"linestyle": "--", "linewidth": 1.1},
    "class": {"linestyle": "-", "linewidth": 1},
}


def outline(xy: np.ndarray, level: float, *, for_new_rows: bool = False) -> np.ndarray:
    """The ellipse that holds each of these rows, or each new one, with probability ``level``.

    A row's T² is a multiple of a beta if it helped to estimate the ellipse, and otherwise of an F.
    In two dimensions both quantiles have a closed form.
    """
    xy = xy[np.isfinite(xy).all(axis=1)]
    if (n := len(xy)) < _FEWEST_ROWS:
        return np.empty((0, 2))
    if for_new_rows:
        limit = (n**2 - 1) / n * ((1 - level) ** (-2 / (n - 2)) - 1)
    else:
        limit = (n - 1) ** 2 / n * (1 - (1 - level) ** (2 / (n - 3)))
    _, lengths, axes = np.linalg.svd(xy - xy.mean(axis=0), full_matrices=False)
    angles = np.linspace(0, 2 * np.pi, 241)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return xy.mean(axis=0) + (circle * lengths * np.sqrt(limit / (n - 1))) @ axes


@dataclass(frozen=True)
class Ellipses:
    """Those that a score plot was asked for."""

    kinds: tuple[str, ...]
    level: float
    training: pd.DataFrame | None
    """The scores of the training rows, if other scores are drawn."""

    @classmethod
    def of(
        cls, ellipse: Any, level: Any, shown: pd.DataFrame, training: Any, style: Style
    ) -> "Ellipses":
        listed = [] if ellipse is None else np.ravel(ellipse).tolist()
        kinds = tuple(dict.fromkeys(choice("ellipse", kind, _LOOKS) for kind in listed))
        if not 0 < real_number("level", level) < 1:
            raise ArgumentError(f"level must lie between 0 and 1, such as 0.95, not {level}.")
        if kinds and shown.shape[1] < 2:
            raise ArgumentError("An ellipse needs two comps, such as comps=(1, 2).")
        col = style.get("col")
        if "class" in kinds and (np.ndim(col) == 0 or are_measurements(pd.Series(col))):
            raise ArgumentError('ellipse="class" needs the class of each row. Pass them as col.')
        return cls(kinds, level, training)

    def draw(self, ax: "Axes", table: pd.DataFrame, classes: list["Line2D"], key: bool) -> None:
        """Draw them around the scores in ``table``, of which ``classes`` are the drawn groups."""
        if "T2" in self.kinds:
            basis = table if self.training is None else self.training[table.columns]
            xy = outline(basis.to_numpy(), self.level, for_new_rows=self.training is not None)
            ax.plot(*xy.T, color=GREY, **_LOOKS["T2"], zorder=1, gid="T2")
        for points in classes if "class" in self.kinds else []:
            xy = outline(np.asarray(points.get_xydata()), self.level)
            ax.plot(*xy.T, color=points.get_color(), **_LOOKS["class"], zorder=1, gid="class")
        share = f"{100 * self.level:g}%"
        names = {"T2": f"{share} limit of T²", "class": f"{share} of a class"}
        keys = [sample(names[kind], color=GREY, **_LOOKS[kind]) for kind in self.kinds]
        add_legend(ax, keys, BELOW if key else None)
