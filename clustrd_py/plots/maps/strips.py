"""A map of one dimension: a strip for each cluster, and a line for each variable or category."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from clustrd_py.plots.labels import Labels
from clustrd_py.plots.maps import members
from clustrd_py.plots.maps.plane import ROW_NAMES
from clustrd_py.plots.maps.scene import Naming, Scene, share_titles
from clustrd_py.plots.marks import dots, jitter, second_scale, stretch
from clustrd_py.plots.panels import label_axes, zero_lines
from clustrd_py.plots.style import GREY, INK, Style, literal_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def strips_size(scene: Scene, naming: Naming) -> tuple[float, float]:
    """The inches of a figure that has room for each line."""
    lines = sum(min(len(layer.table), naming.most) for layer in scene.layers)
    return 7.4, max(3.6, 1.5 + 0.16 * (lines + len(_strips(scene)) * _height(scene, lines)))


def draw_strips(ax: "Axes", scene: Scene, naming: Naming) -> Labels:
    """Draw all but the names of the rows, which wait for the layout of the whole figure."""
    labels, clusters, strips = Labels(ax, naming.most), scene.clusters, _strips(scene)
    loadings, categories = (_largest(scene, arrows, naming.most) for arrows in (True, False))
    height = _height(scene, len(loadings) + len(categories))
    levels = height * np.arange(len(strips))
    zero_lines(ax, horizontal=False)
    if clusters and scene.rows:
        spread = 0.7 * jitter(len(clusters.cluster))
        xy = np.column_stack([scene.rows.xy, height * (clusters.cluster - 1 + spread)])
        members.draw_rows(ax, xy, clusters)
        labels.add(xy, list(scene.rows.table.index) if scene.rows.named else None, ROW_NAMES, 7.5)
    if clusters and len(clusters.centroids):
        xy = np.column_stack([clusters.centroids, levels])
        members.draw_centroids(ax, xy)
        labels.add(xy, None, radius=members.CENTROID_RADIUS)

    lines = max(0, height * (len(strips) - 0.5) + 1) + np.arange(len(loadings) + len(categories))
    by = stretch(loadings.to_numpy(), scene.scores)
    ax.barh(lines[: len(loadings)], loadings.to_numpy() * by, 0.6, color=GREY, gid="loadings")
    if len(loadings) and len(scene.scores):
        second_scale(ax, by, "loadings", ROW_NAMES, right=False)
    if len(categories):
        ax.hlines(lines[len(loadings) :], 0, categories, GREY, linewidth=0.8)
        xy = np.column_stack([categories, lines[len(loadings) :]])
        dots(ax, xy, marker="o", markersize=4, color=INK, zorder=3, gid="categories")
    names = [*strips, *loadings.index, *categories.index]
    ax.set_yticks([*levels, *lines], list(map(literal_text, names)), fontsize=8)
    ax.set_ylim(
        max([*levels + height / 2, *lines + 0.7], default=1), -height / 2 if strips else -0.7
    )
    ax.use_sticky_edges = False
    ax.margins(x=0.06)
    total = sum(len(layer.table) for layer in scene.layers)
    some = f"the {len(lines)} largest of {total:,}" if len(lines) < total else ""
    label_axes(ax, Style({}), scene.titles[0], some)
    if clusters and scene.rows:
        members.explain_grades(ax, clusters)
    return labels


def _strips(scene: Scene) -> list[str]:
    clusters = scene.clusters
    shown = clusters and (scene.rows or len(clusters.centroids))
    return share_titles(clusters.size) if clusters and shown else []


def _height(scene: Scene, lines: int) -> float:
    """The height of a cluster's strip, in lines. It grows with the list beneath the strips."""
    return max(6.0 if scene.rows and scene.rows.named else 3.0, lines / 8)


def _largest(scene: Scene, arrows: bool, most: int) -> pd.Series:
    tables = [layer.table for layer in scene.layers if layer.are_arrows == arrows]
    values = tables[0].iloc[:, 0] if tables else pd.Series(dtype=float)
    return values.iloc[np.argsort(-values.abs().to_numpy(), kind="stable")[:most]].sort_values()
