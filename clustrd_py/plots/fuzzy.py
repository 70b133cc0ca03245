"""The map of a fuzzy clustering, which shows how firmly each row belongs to its cluster."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import flag, whole_number
from clustrd_py.cluster.results.memberships import SoftPartition
from clustrd_py.errors import ArgumentError
from clustrd_py.plots.cluster import maps
from clustrd_py.plots.cluster.fits import chosen_dimensions, map_height, new_panels
from clustrd_py.plots.labels import Labels
from clustrd_py.plots.marks import dots, group_look, marker_style
from clustrd_py.plots.panels import given_axes
from clustrd_py.plots.style import INK, one_each

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The grades of a row's largest membership: their limits, their names, and how solid they look.
_LIMITS = (0.8, 0.6)
_GRADES = {"0.8 or more": 1.0, "0.6 to 0.8": 0.35, "under 0.6": 0.0}


def plot_memberships(
    fit: SoftPartition,
    rows: pd.DataFrame,
    centroids: pd.DataFrame,
    loadings: pd.DataFrame,
    categories: pd.DataFrame | None,
    dims: Any,
    what: Any,
    objlabs: bool,
    max_labels: int,
    ax: Any,
) -> "Axes":
    """Draw these coordinates of a fit. ``FuzzyClusFit.plot`` explains the other arguments."""
    columns, n = chosen_dimensions(dims, rows.shape[1]), len(rows)
    with_rows, with_attributes = (
        flag("what", part) for part in one_each("what", what, 2, "parts, objects and attributes")
    )
    if not (with_rows or with_attributes):
        raise ArgumentError("what=(False, False) leaves nothing to draw. Make one of them True.")

    def shown(table: pd.DataFrame | None, wanted: bool) -> pd.DataFrame:
        return table.iloc[:, columns] if wanted and table is not None else rows.iloc[:0, columns]

    scene = maps.Scene(
        rows=shown(rows, with_rows),
        cluster=fit.cluster.to_numpy()[: n * with_rows],
        name_rows=flag("objlabs", objlabs),
        centroids=shown(centroids, with_rows or categories is not None),
        shares=maps.share_titles(fit.size),
        loadings=shown(loadings, with_attributes),
        categories=shown(categories, with_attributes),
    )
    most = whole_number("max_labels", max_labels, 0)
    (axes,) = new_panels(map_height(scene, most), 0, 0, 0) if ax is None else given_axes(ax, 1)
    labels, earlier = Labels(axes, most), len(axes.lines)
    (maps.draw_plane if len(columns) == 2 else maps.draw_line)(labels, scene)
    if with_rows:
        _grade_rows(axes, fit, earlier)
    labels.place()
    return axes


def _grade_rows(ax: "Axes", fit: SoftPartition, earlier: int) -> None:
    """Draw each cluster's rows again, where the map has put them, in a look for each grade."""
    from matplotlib.legend import Legend
    from matplotlib.lines import Line2D

    grades = np.digitize(fit.membership.max(axis=1), _LIMITS)
    drawn = {line.get_gid(): line for line in ax.lines[earlier:]}
    style = marker_style(len(grades), 6)
    for at in range(len(fit.size)):
        plain, own = drawn[f"C{at + 1}"], group_look(at)
        places, of_members = np.asarray(plain.get_xydata()), grades[fit.cluster == at + 1]
        for grade, (name, fill) in enumerate(_GRADES.items()):
            look = style | own | _filled(own["color"], fill, plain.get_alpha() or 1)
            dots(ax, places[of_members == grade], **look, gid=f"C{at + 1}: {name}")
        plain.remove()
    keys = [Line2D([], [], ls="none", marker="o", **_filled(INK, f, 1)) for f in _GRADES.values()]
    shares = np.bincount(grades, minlength=len(_GRADES)) / len(grades)
    names = [f"{name} ({share:.0%})" for name, share in zip(_GRADES, shares, strict=True)]
    legend = Legend(
        ax, keys, names, title="Largest membership", loc="upper left", bbox_to_anchor=(1.07, 1),
        frameon=False, fontsize=9, title_fontsize=9, handletextpad=0.1,
    )  # fmt: skip
    ax.add_artist(legend).set_clip_on(False)


def _filled(colour: str, fill: float, alpha: float) -> dict[str, Any]:
    return {
        "alpha": None,
        "markerfacecolor": (colour, fill * alpha),
        "markeredgecolor": (colour, alpha),
        "markeredgewidth": 0.6 if fill == 0 else 0,
    }
