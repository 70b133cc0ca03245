"""The rows and centroids of clusters, each cluster in its own colour and shape."""

from typing import TYPE_CHECKING, Any

import numpy as np

from clustrd_py.plots.legends import add_legend, sample
from clustrd_py.plots.maps.scene import Clusters
from clustrd_py.plots.marks import dots, group_look, marker_style
from clustrd_py.plots.style import INK

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CENTROID_RADIUS = 8
_CENTROID = {"markersize": 11, "markeredgecolor": INK, "markeredgewidth": 1.2, "zorder": 4}
# The grades of a row's largest membership: their limits, their names, and how solid they look.
_LIMITS = (0.8, 0.6)
_GRADES = {"0.8 or more": 1.0, "0.6 to 0.8": 0.35, "under 0.6": 0.0}


def draw_rows(ax: "Axes", xy: np.ndarray, clusters: Clusters, opacity: float = 1) -> None:
    """The rows of a fuzzy partition are solid, pale or hollow as their membership falls."""
    style = marker_style(len(xy), 5.5)
    style["alpha"] *= opacity
    for at in range(len(clusters.size)):
        own, look = clusters.cluster == at + 1, style | group_look(at)
        if clusters.firmness is None:
            dots(ax, xy[own], **look, gid=f"C{at + 1}")
            continue
        grades = np.digitize(clusters.firmness[own], _LIMITS)
        for grade, (name, fill) in enumerate(_GRADES.items()):
            graded = look | _filled(look["color"], fill, look["alpha"])
            dots(ax, xy[own][grades == grade], **graded, gid=f"C{at + 1}: {name}")


def draw_centroids(ax: "Axes", xy: np.ndarray) -> None:
    for at in range(len(xy)):
        dots(ax, xy[[at]], **group_look(at), **_CENTROID, gid="centroid")


def explain_grades(ax: "Axes", clusters: Clusters) -> None:
    """Add the legend of a fuzzy partition's grades."""
    if clusters.firmness is None:
        return
    grades = np.digitize(clusters.firmness, _LIMITS)
    shares = np.bincount(grades, minlength=len(_GRADES)) / len(grades)
    keys = [
        sample(f"{name} ({share:.0%})", linestyle="none", marker="o", **_filled(INK, fill, 1))
        for (name, fill), share in zip(_GRADES.items(), shares, strict=True)
    ]
    add_legend(ax, keys, title="largest membership")


def _filled(colour: str, fill: float, alpha: float) -> dict[str, Any]:
    return {
        "alpha": None,
        "markerfacecolor": (colour, fill * alpha),
        "markeredgecolor": (colour, alpha),
        "markeredgewidth": 0.6 if fill == 0 else 0,
    }
