"""The map of a clustering, whether it is joint, fuzzy or cut from a tree."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import flag, whole_numbers
from clustrd_py.cluster.results.dimnames import FitDimnames
from clustrd_py.cluster.results.memberships import SoftPartition
from clustrd_py.cluster.results.partition import Partition
from clustrd_py.errors import ArgumentError
from clustrd_py.plots.labels import Labels
from clustrd_py.plots.maps.plane import draw_plane, plane_size
from clustrd_py.plots.maps.scene import (
    ARROWS,
    CATEGORIES,
    ROWS,
    Clusters,
    Layer,
    Naming,
    Scene,
    category_names,
)
from clustrd_py.plots.maps.strips import draw_strips, strips_size
from clustrd_py.plots.panels import open_panels
from clustrd_py.plots.style import Style, one_each

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def cluster_scene(
    fit: Partition,
    rows: pd.DataFrame,
    centroids: pd.DataFrame,
    loadings: pd.DataFrame | None = None,
    categories: pd.DataFrame | None = None,
    *,
    dims: Any = None,
    what: Any = (True, True),
    name_rows: bool = False,
) -> Scene:
    """The dimensions ``dims`` of these coordinates of a fit."""
    columns = _chosen_dimensions(dims, rows.shape[1])
    with_rows, with_attributes = (
        flag("what", part) for part in one_each("what", what, 2, "parts, objects and attributes")
    )
    if not (with_rows or with_attributes):
        raise ArgumentError("what=(False, False) leaves nothing to draw. Make one of them True.")
    layers = []
    if with_attributes and loadings is not None and len(loadings):
        layers.append(Layer(with_full_names(fit, loadings).iloc[:, columns], ARROWS, "arrows"))
    circle = bool(layers) and not with_rows
    if with_attributes and categories is not None and len(categories):
        shares = fit.dimnames.coding.shares if isinstance(fit.dimnames, FitDimnames) else np.ones(0)
        masses = shares if len(shares) == len(categories) else 1.0
        table = with_full_names(fit, categories).iloc[:, columns]
        layers.append(Layer(table, CATEGORIES, "categories", masses=masses))
        circle = False
    with_centroids = len(fit.size) > 1 and (with_rows or (categories is not None and not circle))
    clusters = Clusters(
        fit.size,
        fit.cluster.to_numpy(),
        centroids.to_numpy()[: None if with_centroids else 0, columns],
        fit.membership.to_numpy().max(axis=1) if isinstance(fit, SoftPartition) else None,
    )
    shown = Layer(rows.iloc[:, columns], ROWS, "rows", name_rows, None) if with_rows else None
    return Scene(list(rows.columns[columns]), layers, shown, clusters, circle=circle)


def with_full_names(fit: Partition, table: pd.DataFrame) -> pd.DataFrame:
    """``table`` with R's names of categories, such as "Clrt.IF", written as "Clarity: IF"."""
    dimnames = fit.dimnames
    if not isinstance(dimnames, FitDimnames) or dimnames.is_number.all():
        return table
    variables = [str(name) for name in dimnames.columns[~dimnames.is_number]]
    full = category_names(variables, dimnames.coding.levels)
    names: dict[Hashable, str] = {}
    for in_r in (dimnames.coding.category_labels(variables), dimnames.along("category", len(full))):
        names |= zip(in_r, full, strict=True)
    numbers = set(dimnames.columns[dimnames.is_number])
    return table.set_axis([x if x in numbers else names.get(x, x) for x in table.index])


def map_size(scene: Scene, naming: Naming) -> tuple[float, float]:
    return plane_size(scene) if len(scene.titles) == 2 else strips_size(scene, naming)


def draw_map(ax: "Axes", scene: Scene, naming: Naming) -> Labels:
    return (draw_plane if len(scene.titles) == 2 else draw_strips)(ax, scene, naming)


def plot_map(scene: Scene, naming: Naming, ax: Any) -> "Axes":
    """Draw a map by itself, in the caller's Axes or in a figure that fits it."""
    (ax,) = open_panels(Style({"ax": ax}), size=map_size(scene, naming))
    draw_map(ax, scene, naming).place()
    return ax


def plot_memberships(
    fit: SoftPartition,
    rows: pd.DataFrame,
    centroids: pd.DataFrame,
    loadings: pd.DataFrame,
    categories: pd.DataFrame | None,
    dims: Any,
    what: Any,
    objlabs: bool,
    max_labels: int | None,
    ax: Any,
) -> "Axes":
    """Draw these coordinates of a fit. ``FuzzyClusFit.plot`` explains the other arguments."""
    tables, named = (rows, centroids, loadings, categories), flag("objlabs", objlabs)
    scene = cluster_scene(fit, *tables, dims=dims, what=what, name_rows=named)
    return plot_map(scene, Naming.of(max_labels), ax)


def _chosen_dimensions(dims: Any, available: int) -> list[int]:
    numbers = [1, 2][:available] if dims is None else whole_numbers("dims", dims)
    if len(numbers) > 2 or max(numbers) > available:
        raise ArgumentError(
            f"dims must be one or two of the fit's dimensions, from 1 to {available}, not {dims}."
        )
    return [number - 1 for number in numbers]
