"""Legends, which stand beneath their panel or in a frame, so that none is taken for data."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from clustrd_py.plots.panels import figure_of
from clustrd_py.plots.style import BELOW, GREY, literal_text

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

# In inches: a letter of a legend, and the sample with its gaps.
_LETTER, _SAMPLE = 0.066, 0.45


def sample(name: Any, **look: Any) -> "Line2D":
    """An entry for a legend, with nothing in the panel."""
    from matplotlib.lines import Line2D

    return Line2D([], [], label=literal_text(name), **look)


def add_legend(
    ax: "Axes", handles: Sequence["Artist"], place: str | None = BELOW, **layout: Any
) -> None:
    """Add a legend, once the axes have their ticks and titles. A second goes beneath the panel."""
    from matplotlib.legend import Legend

    if place is None or not handles:
        return
    # Labels are passed by name, or those that start with _ would be dropped.
    names, first = [str(handle.get_label()) for handle in handles], ax.get_legend() is None
    layout |= {"fontsize": "small", "title_fontsize": "small", "handletextpad": 0.4}
    if place == BELOW or not first:
        layout |= _beneath(ax, names)
    else:
        layout |= {"loc": place, "edgecolor": GREY, "framealpha": 1, "fancybox": False}
    if first:
        legend = ax.legend(handles, names, **layout)
    else:
        legend = Legend(ax, handles, names, **layout)
        ax.add_artist(legend).set_clip_on(False)
    legend.get_frame().set_linewidth(0.6)
    for line in legend.get_lines():
        if line.get_alpha() is not None:
            line.set(alpha=1, markersize=6)


def _beneath(ax: "Axes", names: list[str]) -> dict[str, Any]:
    from matplotlib.legend import Legend
    from matplotlib.transforms import ScaledTranslation

    figure = figure_of(ax)
    boxes = [x.get_window_extent() for x in ax.get_children() if isinstance(x, Legend)]
    lowest = min(box.y0 for box in filter(None, [ax.bbox, ax.xaxis.get_tightbbox(), *boxes]))
    depth = (ax.bbox.y0 - lowest) / figure.dpi
    width = 1.1 * ax.get_position(original=True).width * figure.get_figwidth()
    fitting = max(1, int(width / (_SAMPLE + _LETTER * sum(map(len, names)) / len(names))))
    return {
        "loc": "upper center",
        "bbox_to_anchor": (0.5, 0),
        "bbox_transform": ax.transAxes + ScaledTranslation(0, -depth, figure.dpi_scale_trans),
        "ncols": math.ceil(len(names) / math.ceil(len(names) / fitting)),
        "columnspacing": 1.2,
        "handlelength": 1.6,
        "borderaxespad": 0.3,
        "frameon": False,
    }
