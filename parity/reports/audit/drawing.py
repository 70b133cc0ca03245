"""Draw an audit's plot with matplotlib, as SVG to put inside a page."""

import hashlib
import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from parity.reports.audit.plots import MOST_POINTS, Plot
from parity.reports.text import printable

_MOST_LABELS, _LONGEST_LABEL = 3, 24
# These show on both light and dark pages.
_COLOURS = ("#3a7bdc", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#8c6d31", "#9467bd", "#999999")
_RED, _GREY = "#e0362f", "#888888"
_SETTINGS = {
    "svg.fonttype": "none",  # text stays text, in the page's own font and colour
    "text.parse_math": False,
    "font.family": "DejaVu Sans",
    "font.size": 11,
    "axes.edgecolor": _GREY,
    "axes.grid": True,
    "axes.formatter.limits": (-3, 4),
    "grid.color": _GREY,
    "grid.alpha": 0.2,
    "xtick.bottom": False,
    "ytick.left": False,
}
_settings_lock = threading.Lock()


def as_svg(plot: Plot) -> str:
    """An ``svg`` element, with all text escaped. The same plot always gives the same bytes."""
    document = io.StringIO()
    with _own_settings(plot):
        figure = Figure(figsize=(5, 4.3), frameon=False)
        _draw(figure.add_axes((0.17, 0.135, 0.8, 0.805), facecolor="none"), plot)
        FigureCanvasSVG(figure).print_svg(document, metadata={"Date": None})
    return _for_a_page(document.getvalue(), printable(plot.title))


@contextmanager
def _own_settings(plot: Plot) -> Iterator[None]:
    """matplotlib takes its SVG options only from rcParams, so set those and put them back."""
    # Ids are random unless salted, and the plots of one page should not share any.
    salt = hashlib.sha256(repr(plot.title).encode() + plot.x.tobytes() + plot.y.tobytes())
    settings: Any = ["default", _SETTINGS, {"svg.hashsalt": salt.hexdigest()}]
    with _settings_lock, matplotlib.style.context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the browser has the fonts
        yield


def _draw(ax: Axes, plot: Plot) -> None:
    points, drawable = np.column_stack([plot.x, plot.y]), plot.drawable
    groups = np.zeros(len(points), int) if plot.groups is None else plot.groups
    marked = [at for at in plot.marks if drawable[at]]
    sample = np.random.default_rng(0).permutation(np.flatnonzero(drawable))[:MOST_POINTS]
    shown = np.union1d(sample, np.array(marked, int))

    _set_axes(ax, plot, points[drawable])
    size = 6 if len(shown) < 300 else 3.6
    for group in np.unique(groups[drawable]).tolist():
        colour, members = _COLOURS[group % len(_COLOURS)], shown[groups[shown] == group]
        ax.plot(*points[members].T, "o", color=colour, alpha=0.75, markersize=size, mew=0)
        if plot.groups is not None:
            x, y = points[drawable & (groups == group)].mean(axis=0)
            name = printable(plot.names[group][:_LONGEST_LABEL]) if plot.names else str(group + 1)
            ax.text(x, y, name, size=14, weight="bold", ha="center", va="center")
    ax.plot(*points[marked].T, "o", color=_RED, fillstyle="none", markersize=12, mew=1.6)
    _name_points(ax, points[marked], [plot.marks[at] for at in marked])


def _set_axes(ax: Axes, plot: Plot, points: Any) -> None:
    """The limits take in all the points, also those that the sample leaves out."""
    ax.update_datalim(np.vstack([points, points[:, ::-1]]) if plot.diagonal else points)
    ax.margins(0.06)
    for axis, label in ((ax.xaxis, plot.x_label), (ax.yaxis, plot.y_label)):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axis.set_label_text(printable(label))
    ax.xaxis.set_label_coords(0.5, -0.1)
    ax.yaxis.set_label_coords(-0.16, 0.5)
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())
    if plot.diagonal:
        ax.plot(ax.get_xlim(), ax.get_ylim(), color=_GREY, linewidth=0.8)


def _name_points(ax: Axes, points: Any, names: list[str]) -> None:
    """Name the first few points whose names would not run into each other."""
    heights: list[float] = []
    for point, name in zip(points, names, strict=True):
        across, up = ax.transLimits.transform(point)
        if len(heights) == _MOST_LABELS or any(abs(up - other) < 0.05 for other in heights):
            continue
        heights.append(up)
        ax.annotate(
            printable(name[:_LONGEST_LABEL]), point, (0, -19 if up > 0.9 else 10),
            textcoords="offset points", color=_RED, weight="bold",
            ha="left" if across < 0.3 else "right" if across > 0.7 else "center",
        )  # fmt: skip


def _for_a_page(document: str, title: str) -> str:
    """Drop what only a file of its own needs: its size, its style sheet and its namespaces."""
    svg = ElementTree.fromstring(document)
    for element in svg.iter():
        element.tag = _local_name(element.tag)
        element.attrib = {_local_name(name): value for name, value in element.items()}
        element.tail = None
    for element in list(svg.iter()):
        element[:] = [child for child in element if child.tag not in ("metadata", "style")]
        if element.tag == "g":
            element.attrib.pop("id", None)  # every figure numbers its groups alike
            _shorten_markers(element)
    svg.attrib = {"viewBox": svg.attrib["viewBox"], "role": "img", "aria-label": title}
    return ElementTree.tostring(svg, "unicode")


def _local_name(name: str) -> str:
    return name.rpartition("}")[2]


def _shorten_markers(group: ElementTree.Element) -> None:
    """The markers of one series share a style, and six decimals of a pixel would fill the page."""
    for marker in group.findall("use"):
        group.set("style", marker.attrib.pop("style", ""))
        marker.attrib |= {name: f"{float(marker.attrib[name]):.1f}" for name in "xy"}
