"""Rows, centroids, variables and categories in the fitted space."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from clustrd_py.cluster.results.text import cluster_title
from clustrd_py.plots.labels import Labels
from clustrd_py.plots.marks import (
    arrows,
    circles,
    dots,
    group_look,
    jitter,
    marker_style,
    second_scale,
    stretch,
)
from clustrd_py.plots.panels import add_legend, label_axes, zero_lines
from clustrd_py.plots.style import GREY, INK, Style, literal_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

_LOADINGS = "#555555"
_CENTROID = {"markersize": 11, "markeredgecolor": INK, "markeredgewidth": 1.2, "zorder": 4}
_CATEGORY = {"marker": "+", "color": INK, "markersize": 6, "zorder": 3, "gid": "categories"}


@dataclass(frozen=True)
class Scene:
    """What a map shows. Each table has a column for each dimension, and may have no rows."""

    rows: pd.DataFrame
    cluster: np.ndarray
    name_rows: bool
    centroids: pd.DataFrame
    shares: list[str]  # for each cluster, such as "C1 (65%)"
    loadings: pd.DataFrame
    categories: pd.DataFrame

    @property
    def scores(self) -> np.ndarray:
        """All that lies on the scale of the scores."""
        return np.vstack([self.rows, self.centroids, self.categories])

    def members(self, position: int) -> np.ndarray:
        return self.rows.to_numpy()[self.cluster == position + 1]


def short_title(label: Hashable) -> str:
    return cluster_title(label, "C{}")


def share_titles(size: pd.Series) -> list[str]:
    """For each cluster, such as "C1 (65%)", or with its name."""
    return [f"{short_title(k)} ({round(100 * n / size.sum(), 1):g}%)" for k, n in size.items()]


def draw_plane(labels: Labels, scene: Scene) -> None:
    """A biplot; or, of loadings alone, R's correlation circle."""
    ax, centroids = labels.ax, scene.centroids.to_numpy()
    zero_lines(ax)
    look, handles = marker_style(len(scene.rows), 5.5), []
    if len(scene.categories) and len(scene.rows) > 200:  # the names lie on top of the rows
        look["alpha"] *= 0.55
    for at, share in enumerate(scene.shares):
        if len(scene.rows):
            dots(ax, scene.members(at), **group_look(at), **look, gid=f"C{at + 1}")
        if len(centroids):
            own = group_look(at) | _CENTROID
            handles.append(
                dots(ax, centroids[[at]], **own, label=literal_text(share), gid="centroid")
            )
    labels.add(centroids, list(map(short_title, scene.centroids.index)), size=11, heading=True)
    labels.keep_clear(centroids)
    if len(scene.loadings):
        by = stretch(scene.loadings.to_numpy(), scene.scores)
        tips = scene.loadings.to_numpy() * by
        arrows(ax, tips, _LOADINGS)
        labels.add(tips, scene.loadings.index, INK, 9.5)
        if len(scene.scores):
            second_scale(ax, by, "loadings", _LOADINGS)
        else:
            circles(ax, [1])
            reach = max(1.1, 1.1 * np.abs(tips).max())  # promax can leave the circle
            ax.set(xlim=(-reach, reach), ylim=(-reach, reach))
    if len(scene.categories):
        dots(ax, scene.categories.to_numpy(), **_CATEGORY)
        labels.add(scene.categories.to_numpy(), scene.categories.index)
    labels.add(scene.rows.to_numpy(), scene.rows.index if scene.name_rows else None, _LOADINGS, 7.5)
    ax.margins(0.08)
    label_axes(ax, Style({"asp": 1}), *scene.rows.columns)
    _legend_below(ax, handles)


def legend_columns(handles: list["Line2D"]) -> int:
    """Five, or fewer if the segments have long names."""
    longest = max((len(str(handle.get_label())) for handle in handles), default=0)
    return max(1, min(5, 90 // (longest + 6)))


def _legend_below(ax: "Axes", handles: list["Line2D"]) -> None:
    from matplotlib.transforms import ScaledTranslation

    below = ax.transAxes + ScaledTranslation(0, -0.5, ax.figure.dpi_scale_trans)
    layout = {"markerscale": 0.7, "columnspacing": 1, "handletextpad": 0.1}
    layout["ncols"] = legend_columns(handles)
    add_legend(ax, handles, "upper center", bbox_to_anchor=(0.5, 0), bbox_transform=below, **layout)


def draw_line(labels: Labels, scene: Scene) -> None:
    """One dimension, with a strip for each cluster and a line for each variable or category."""
    ax, centroids = labels.ax, scene.centroids.to_numpy()
    zero_lines(ax, horizontal=False)
    strips = scene.shares if len(scene.rows) or len(centroids) else []
    loadings, categories = (_largest(t, labels.most) for t in (scene.loadings, scene.categories))
    height = strip_height(scene, len(loadings) + len(categories))
    levels = height * np.arange(len(strips))
    spread = jitter(len(scene.rows)) * 0.7 * height
    xy = np.column_stack([scene.rows, height * (scene.cluster - 1) + spread])
    for at, level in enumerate(levels):
        members = xy[scene.cluster == at + 1]
        dots(ax, members, **group_look(at), **marker_style(len(xy), 5.5), gid=f"C{at + 1}")
        if len(centroids):
            centroid = np.array([[centroids[at, 0], level]])
            dots(ax, centroid, **group_look(at), **_CENTROID, gid="centroid")
            labels.keep_clear(centroid)
    labels.add(xy, scene.rows.index if scene.name_rows else None, _LOADINGS, 7.5)

    lines = max(0, height * (len(strips) - 0.5) + 1) + np.arange(len(loadings) + len(categories))
    by = stretch(loadings.to_numpy(), scene.scores)
    ax.barh(lines[: len(loadings)], loadings.to_numpy() * by, 0.6, color=GREY, gid="loadings")
    if len(loadings) and len(scene.scores):
        second_scale(ax, by, "loadings", _LOADINGS, right=False)
    if len(categories):
        ax.hlines(lines[len(loadings) :], 0, categories, GREY, linewidth=0.8)
        xy = np.column_stack([categories, lines[len(loadings) :]])
        dots(ax, xy, **(_CATEGORY | {"marker": "o", "markersize": 4}))
    names = [*strips, *loadings.index, *categories.index]
    ax.set_yticks([*levels, *lines], list(map(literal_text, names)), fontsize=8)
    ax.set_ylim(
        max([*levels + height / 2, *lines + 0.7], default=1), -height / 2 if strips else -0.7
    )
    ax.use_sticky_edges = False
    ax.margins(x=0.06)
    total = len(scene.loadings) + len(scene.categories)
    label_axes(ax, Style({}), scene.rows.columns[0], _some_of(len(lines), total))


def strip_height(scene: Scene, lines: int) -> float:
    """The height of a cluster's strip, in lines. It grows with the list beneath the strips."""
    return max(6.0 if scene.name_rows else 3.0, lines / 8)


def _largest(table: pd.DataFrame, most: int) -> pd.Series:
    values = table.iloc[:, 0]
    return values.iloc[np.argsort(-values.abs().to_numpy(), kind="stable")[:most]].sort_values()


def _some_of(shown: int, total: int) -> str:
    return f"the {shown} largest of {total:,}" if shown < total else ""
