"""``plot`` of a clustering: which panels a call asks for, and what goes into each."""

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import flag, real_number, whole_number
from clustrd_py.cluster.results.coordinates import ClusterFit
from clustrd_py.cluster.results.fits import ClusPCAFit, ClusPCAMixFit
from clustrd_py.columns import quote_some
from clustrd_py.errors import ArgumentError
from clustrd_py.plots.cluster import profiles
from clustrd_py.plots.maps.clusterings import cluster_scene, draw_map, map_size, with_full_names
from clustrd_py.plots.maps.scene import Naming, Scene, share_titles
from clustrd_py.plots.panels import check_count, figure_of, given_axes, new_figure
from clustrd_py.plots.points import Points

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# As in R, cluspca names the rows if there are fewer than this.
_FEW_ROWS = 30
_RESIDUALS_ACROSS = 3


@dataclass(frozen=True)
class ClusterPlots:
    """The panels of ``plot(cludesc=True)``, under R's names."""

    figure: "Figure"
    """The Figure that holds them."""
    map: "Axes"
    """The map of rows, centroids and attributes."""
    parcoord: "Axes | None"
    """The cluster means as parallel coordinates, or None without numeric columns."""
    stdres: list["Axes"]
    """Each cluster's largest standardised residuals. Empty without categorical columns."""
    means: pd.DataFrame | None
    """The numbers behind ``parcoord``, with a column for each cluster."""
    residuals: pd.DataFrame | None
    """The numbers behind ``stdres``, with a column for each cluster."""

    def __repr__(self) -> str:
        present = [
            name for name, value in vars(self).items() if np.size(value) and value is not None
        ]
        return f"<ClusterPlots: {', '.join(present)}>"


def plot_fit(
    fit: ClusterFit,
    dims: Any,
    *,
    what: Any,
    cludesc: bool,
    topstdres: int,
    objlabs: Any,
    attlabs: Any,
    attcatlabs: Any,
    subplot: bool,
    max_labels: int | None,
    max_overlaps: float,
    ax: Any,
) -> "Axes | ClusterPlots":
    """Draw a fit. ``ClusterFit.plot`` explains the arguments."""
    naming = _naming(max_labels, max_overlaps)
    top, inset = whole_number("topstdres", topstdres), flag("subplot", subplot)
    scene = _scene(fit, dims, what, objlabs, attlabs, attcatlabs)
    means = residuals = None
    if flag("cludesc", cludesc):
        means, residuals = _means(fit, attlabs), _residuals(fit, attlabs, attcatlabs)
    beside, below = int(means is not None), 0 if residuals is None else len(fit.size)
    if ax is not None:
        axes = given_axes(ax, 1 + beside + below)
    else:
        bars = 0 if residuals is None else min(top, len(residuals))
        axes = _new_panels(map_size(scene, naming), beside, below, bars)

    labels, parcoord, stdres = draw_map(axes[0], scene, naming), None, axes[1 + beside :]
    shares = share_titles(fit.size)
    if means is not None:
        parcoord = axes[1]
        profiles.draw_means(parcoord, means.T, fit.size.to_numpy(), shares, _units(fit))
    if residuals is not None:
        profiles.draw_residuals(stdres, with_full_names(fit, residuals), shares, top, inset)
    labels.place()
    if not cludesc:
        return axes[0]
    means, residuals = (
        x if x is None else x.set_axis(fit.size.index, axis=1) for x in (means, residuals)
    )
    return ClusterPlots(figure_of(axes[0]), axes[0], parcoord, stdres, means, residuals)


def _naming(max_labels: int | None, max_overlaps: float) -> Naming:
    if max_overlaps == np.inf:
        return Naming(sys.maxsize, None)
    return Naming.of(max_labels, real_number("max_overlaps", max_overlaps, 0, 1e9) / 10)


def _scene(
    fit: ClusterFit, dims: Any, what: Any, objlabs: Any, attlabs: Any, attcatlabs: Any
) -> Scene:
    rows = fit.obscoord
    if objlabs is None:
        objlabs = type(fit) is ClusPCAFit and len(rows) < _FEW_ROWS
    if not isinstance(objlabs, bool | np.bool_):
        rows, objlabs = _renamed(rows, "objlabs", objlabs, are_rows=True), True
    attributes = _renamed(fit.attcoord, "attlabs", attlabs)
    loadings, categories = (attributes, None) if isinstance(fit, ClusPCAFit) else (None, attributes)
    if isinstance(fit, ClusPCAMixFit) and fit.attcatcoord is not None:
        categories = _renamed(fit.attcatcoord, "attcatlabs", attcatlabs)
    elif attcatlabs is not None:
        raise ArgumentError("attcatlabs names the rows of attcatcoord. For this fit, use attlabs.")
    tables = rows, fit.centroid, loadings, categories
    return cluster_scene(fit, *tables, dims=dims, what=what, name_rows=bool(objlabs))


def _renamed(
    table: pd.DataFrame, argument: str, names: Any, are_rows: bool = False
) -> pd.DataFrame:
    """``names`` holds one for each row, or maps some of the present names to new ones."""
    if names is None:
        return table
    if not isinstance(names, Mapping):
        things = f"points ({quote_some(table.index, 3)})"
        return table.set_axis(list(Points(table.index, are_rows).each(argument, names, things)))
    if unknown := [name for name in names if name not in table.index]:
        raise ArgumentError(
            f"{argument} renames {quote_some(unknown)}, but the names are "
            f"{quote_some(table.index)}."
        )
    return table.rename(index=names)


def _scaling(fit: ClusPCAFit) -> tuple[bool, bool, int]:
    """R standardises the numbers of mixed data whatever the fit did, with variances over n."""
    return (True, True, 0) if isinstance(fit, ClusPCAMixFit) else (fit.center, fit.scale, 1)


def _units(fit: Any) -> str:
    center, scale, _ = _scaling(fit)
    if center:
        return "mean, standardised" if scale else "mean, centred"
    return "mean, scaled" if scale else "mean"


def _means(fit: ClusterFit, attlabs: Any) -> pd.DataFrame | None:
    numbers = fit.odata.loc[:, fit.dimnames.is_number]
    if not isinstance(fit, ClusPCAFit) or numbers.columns.empty:
        return None
    means = profiles.cluster_means(numbers, fit.cluster.to_numpy(), *_scaling(fit)).T
    return means.set_axis(_renamed(fit.attcoord, "attlabs", attlabs).index[: len(means)])


def _residuals(fit: ClusterFit, attlabs: Any, attcatlabs: Any) -> pd.DataFrame | None:
    factors = fit.odata.loc[:, ~fit.dimnames.is_number]
    if factors.columns.empty or len(fit.size) == 1:  # one cluster differs from nothing
        return None
    residuals = profiles.standardised_residuals(factors, fit.cluster.to_numpy())
    mixed = isinstance(fit, ClusPCAMixFit)
    points: Any = getattr(fit, "attcatcoord", fit.attcoord)
    if points is None:  # older releases keep the categories in attcoord, after the numbers
        return residuals.dropna(how="all")
    if len(points) < len(residuals):  # only clusCA keeps the unused levels
        residuals = residuals.dropna(how="all")
    # attcatcoord abbreviates the columns, and this table has their full names.
    given = _renamed(points, "", attcatlabs if mixed else attlabs).index
    names = np.where(given == points.index, residuals.index, given)
    return residuals.set_axis(names).dropna(how="all")


def _new_panels(size: tuple[float, float], beside: int, below: int, bars: int) -> list["Axes"]:
    """The map, the means beside it, and rows of residuals beneath it or beside a tall map."""
    check_count(1 + beside + below)
    (width, height), each = size, 0.9 + 0.15 * max(bars, 8)
    sideways = 0 < below <= 6 and not beside and height > 1.15 * width
    across = 2 if below == 4 or sideways else min(below, _RESIDUALS_ACROSS)
    rows = math.ceil(below / across) if below else 0
    if sideways:
        figure = new_figure((width + 9, max(height, rows * each)))
        bands = figure.add_gridspec(1, 2, width_ratios=[width, 8])
    else:
        if beside:  # the map has less than the whole width
            height = min(height, max(5.6, 7 * height / width))
        heights = [height, rows * each] if rows else [height]
        figure = new_figure((12.0 if beside or below else width, sum(heights)))
        bands = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    top = bands[0].subgridspec(1, 1 + beside, width_ratios=[7, 5][: 1 + beside])
    axes = [figure.add_subplot(top[at]) for at in range(1 + beside)]
    if below:
        grid = bands[1].subgridspec(rows, across)
        axes += [figure.add_subplot(grid[at]) for at in range(below)]
    return axes
