"""A map of two dimensions, which have the same unit."""

from typing import TYPE_CHECKING, Any

import numpy as np

from clustrd_py.plots import marks
from clustrd_py.plots.labels import Labels
from clustrd_py.plots.legends import add_legend, sample
from clustrd_py.plots.maps import members
from clustrd_py.plots.maps.scene import CROWD, ROWS, Layer, Naming, Scene, share_titles
from clustrd_py.plots.panels import label_axes, zero_lines
from clustrd_py.plots.style import Style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

ROW_NAMES = "#555555"
_MARGIN = 0.06


def plane_size(scene: Scene) -> tuple[float, float]:
    """The inches of a figure that has the shape of the points, and room for their names."""
    low, high = _corners(scene)
    width, height = (_widening(scene), 1) if scene.circle else high - low
    side = 6.8 if scene.points_named > 20 else 5.6
    shape = np.sqrt(np.clip(width / height, 0.5, 2.6)) if width and height else 1.0
    # Around the panel stand its axes, any legends, and any second scale.
    legends = bool(scene.clusters) or len(scene.all_layers) > 1 or scene.colours is not None
    is_fuzzy = scene.clusters is not None and scene.clusters.firmness is not None
    around = 0.45 * (len(scene.scores) > 0 and any(layer.are_arrows for layer in scene.layers))
    return (
        float(np.clip(side * shape, 4.4, 10)) + 0.75 + around,
        min(side / shape, 8.4) + 0.55 + around + 0.3 * legends + 0.45 * is_fuzzy,
    )


def draw_plane(ax: "Axes", scene: Scene, naming: Naming) -> Labels:
    """Draw all but the labels, which wait for the layout of the whole figure."""
    labels, clusters = Labels(ax, naming.most, "The named points contribute most."), scene.clusters
    share = naming.share if scene.points_named > CROWD else None
    zero_lines(ax)
    # Margins alone would be given up for the equal units.
    low, high = _corners(scene)
    ax.update_datalim([low - _MARGIN * (high - low), high + _MARGIN * (high - low)])
    ax.margins(0.01)
    label_axes(ax, Style({"asp": 1}), *scene.titles)
    if clusters:
        _draw_clusters(labels, scene)
    keys = []
    for layer in scene.all_layers:
        xy, look, ranked = _tips(scene, layer), layer.look, layer.ranked(share)
        if layer.are_arrows:
            _draw_arrows(labels, scene, layer)
            keys.append(sample(layer.title, color=look.colour))
        elif layer is scene.rows and scene.colours is not None:
            marks.styled_points(ax, xy, Style({"col": scene.colours, "cex": 0.9}))
        elif layer is not scene.rows or not clusters:
            keys.append(_draw_points(ax, layer, None if ranked is None else ranked[: naming.most]))
        colour, size = (ROW_NAMES, 7.5) if look is ROWS else (look.colour, 8.5)
        names = list(layer.table.index) if layer.named else None
        labels.add(xy, names, colour, size, radius=3.5, ranked=ranked, are_rows=ranked is None)
    if scene.circle:
        marks.circles(ax, [1])
        # Promax can leave the circle.
        reach = 1.15 * max(1, *(np.nanmax(np.abs(layer.xy)) for layer in scene.layers))
        ax.set(xlim=_widening(scene) * np.array([-reach, reach]), ylim=(-reach, reach))
        ax.set_adjustable("box")
    if len(keys) > 1 and not clusters:
        add_legend(ax, keys)
    return labels


def _widening(scene: Scene) -> float:
    """The room that names need to the left and right of a circle."""
    longest = max(len(str(name)) for layer in scene.layers for name in layer.table.index)
    return 1 + 0.015 * min(longest, 25)


def _corners(scene: Scene) -> tuple[np.ndarray, np.ndarray]:
    xy = np.vstack([scene.scores, *(_tips(scene, layer) for layer in scene.layers), [0, 0]])
    return np.nanmin(xy, axis=0), np.nanmax(xy, axis=0)


def _draw_points(ax: "Axes", layer: Layer, named: np.ndarray | None) -> "Line2D":
    """Points that contribute too little for a name are small and pale. Gives a legend's entry."""
    look = {"color": layer.look.colour, "marker": layer.look.marker, **_point_style(layer)}
    minor = np.zeros(len(layer.xy), bool)
    if layer.named and named is not None and len(named):
        minor = ~np.isin(np.arange(len(minor)), named)
    marks.dots(ax, layer.xy[~minor], **look, gid=layer.gid)
    if minor.any():
        pale = {"markersize": 0.7 * look["markersize"], "alpha": 0.45}
        marks.dots(ax, layer.xy[minor], **look | pale, gid=layer.gid)
    return sample(layer.title, **look, linestyle="none")


def _point_style(layer: Layer) -> dict[str, Any]:
    if layer.look.marker != "o":
        return {"markersize": 6.5 if layer.look.marker == "+" else 4.8, "zorder": 3}
    style = marks.marker_style(len(layer.table))
    is_backdrop = layer.look is ROWS and not layer.named
    return style | {"alpha": style["alpha"] * (0.5 if is_backdrop else 1)}


def _stretch(scene: Scene, layer: Layer) -> float:
    return marks.stretch(layer.xy, scene.scores) if layer.are_arrows else 1.0


def _tips(scene: Scene, layer: Layer) -> np.ndarray:
    return layer.xy * _stretch(scene, layer)


def _draw_arrows(labels: Labels, scene: Scene, layer: Layer) -> None:
    tips = _tips(scene, layer)
    tips = tips[np.isfinite(tips).all(axis=1)]
    marks.arrows(labels.ax, tips, layer.look.colour)
    labels.avoid(np.concatenate(np.linspace(0.2 * tips, tips, 40)), 0.15)
    if len(scene.scores):
        marks.second_scale(labels.ax, _stretch(scene, layer), "loadings", ROW_NAMES)


def _draw_clusters(labels: Labels, scene: Scene) -> None:
    ax, clusters = labels.ax, scene.clusters
    assert clusters is not None
    if scene.rows:
        # The names of categories lie among the rows.
        behind = len(scene.rows.xy) > 200 and any(not x.are_arrows for x in scene.layers)
        members.draw_rows(ax, scene.rows.xy, clusters, 0.7 if behind else 1)
    members.draw_centroids(ax, clusters.centroids)
    if len(clusters.centroids):
        labels.add_headings(clusters.centroids, clusters.names, members.CENTROID_RADIUS)
        titles = enumerate(share_titles(clusters.size))
        add_legend(ax, [sample(x, **marks.group_look(at), linestyle="none") for at, x in titles])
    if scene.rows:
        members.explain_grades(ax, clusters)
