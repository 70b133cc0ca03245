"""Names beside points, kept apart."""

import contextlib
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from clustrd_py.arguments import whole_number
from clustrd_py.plots.panels import Drawn, figure_of, with_title
from clustrd_py.plots.style import GREY, INK, Style, literal_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_LABELS = 60
# Labels keep off the other points too, unless those are so many that no room would be left.
_MOST_OBSTACLES = 150
# In points. A label further than this from its mark is joined to it by a line.
_LINE_FROM = 7
_MARKER_CORNERS = 3.5 * np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])


@dataclass(frozen=True)
class _Label:
    xy: np.ndarray
    text: str
    colour: str
    size: float
    weight: str


@dataclass
class Labels:
    """Collects the labels of a panel, to place them once its layout is known.

    Those added first get the best places.
    """

    ax: "Axes"
    most: int = MAX_LABELS
    _labels: list[_Label] = field(default_factory=list)
    _obstacles: list[np.ndarray] = field(default_factory=list)
    _large_markers: list[np.ndarray] = field(default_factory=list)
    _requested: int = 0

    def __post_init__(self) -> None:
        self.most = whole_number("max_labels", self.most, 0)

    def add(
        self,
        xy: np.ndarray,
        names: Sequence[Any] | None,
        colour: str = INK,
        size: float = 8,
        *,
        heading: bool = False,
    ) -> None:
        """Note these points, and a label for each if there are ``names``.

        Of too many points, the outermost are named. Headings are bold, and have no limit.
        """
        drawn = np.flatnonzero(np.isfinite(xy).all(axis=1))
        if len(drawn) <= _MOST_OBSTACLES:
            self._obstacles.append(xy[drawn])
        if names is None:
            return
        names = list(names)
        drawn = drawn[[bool(str(names[at]).strip()) for at in drawn.tolist()]]
        if not len(drawn):
            return
        spread = xy[drawn].std(axis=0)
        outward = (xy[drawn] - xy[drawn].mean(axis=0)) / np.where(spread > 0, spread, 1)
        order = drawn[np.argsort(-np.hypot(*outward.T), kind="stable")]
        if len(order) > 2 * self.most > 0 and not heading:
            order = _spread_out(xy, order, self.most)
        self._requested += len(drawn)
        # The middle is the most crowded, so it chooses first.
        for at in (order if heading else order[: self.most])[::-1]:
            weight = "bold" if heading else "normal"
            self._labels.append(_Label(xy[at], literal_text(names[at]), colour, size, weight))

    def keep_clear(self, xy: np.ndarray) -> None:
        """Keep labels off the large markers at these points."""
        self._large_markers.extend(xy)

    def place(self) -> None:
        """Draw the labels that find room, and say how many did not."""
        if not self._requested:
            return
        figure_of(self.ax).draw_without_rendering()
        wanted = [
            label
            for label in self._labels
            if self.ax.bbox.padded(1).contains(*self.ax.transData.transform(label.xy))
        ]
        boxes = self._free_places(wanted) if wanted else []
        for label, box in zip(wanted, boxes, strict=True):
            if box is not None:
                self._annotate(label, box)
        if left_out := self._requested - len(self._labels) + boxes.count(None):
            self.ax.annotate(
                f"{left_out:,} of {self._requested:,} labels left out", (1, 0), (-2, 2),
                xycoords="axes fraction", textcoords="offset points", ha="right", va="bottom",
                fontsize=7, color=GREY, gid="note",
            )  # fmt: skip

    def _free_places(self, labels: list[_Label]) -> list[Any]:
        """The box that textalloc finds for each label, in pixels, or None."""
        import textalloc

        anchors = np.array([label.xy for label in labels])
        to_pixels, corners = self.ax.transData, _MARKER_CORNERS * figure_of(self.ax).dpi / 72
        outlines = [
            to_pixels.inverted().transform(to_pixels.transform(xy) + corners)
            for xy in self._large_markers
        ]
        obstacles = np.vstack([anchors, *outlines, *self._obstacles])
        with contextlib.redirect_stdout(io.StringIO()):  # it prints if nothing finds room
            texts: Any = textalloc.allocate(
                self.ax, anchors[:, 0], anchors[:, 1], [label.text for label in labels],
                x_scatter=obstacles[:, 0], y_scatter=obstacles[:, 1],
                textsize=[label.size for label in labels],
                fontweight=[label.weight for label in labels],
                margin=0.004, min_distance=0.012, max_distance=0.4, nbr_candidates=600,
                draw_lines=False, draw_all=False, va="center",
            )[2]  # fmt: skip
        boxes = [None if text is None else text.get_window_extent() for text in texts]
        for text in filter(None, texts):
            text.remove()
        return boxes

    def _annotate(self, label: _Label, box: Any) -> None:
        """Draw a label at an offset in points, so that it stays by its mark if the view changes."""
        per_pixel = 72 / figure_of(self.ax).dpi
        offset = (box.get_points().mean(axis=0) - self.ax.transData.transform(label.xy)) * per_pixel
        distance = np.hypot(*np.maximum(np.abs(offset) - box.size * per_pixel / 2, 0))
        line = {"arrowstyle": "-", "color": GREY, "lw": 0.5, "shrinkA": 0, "shrinkB": 2}
        self.ax.annotate(
            label.text, tuple(label.xy), tuple(offset), textcoords="offset points",
            ha="center", va="center", color=label.colour, fontsize=label.size,
            fontweight=label.weight, arrowprops=line if distance > _LINE_FROM else None,
            bbox={"boxstyle": "round,pad=0.08", "color": "white", "alpha": 0.6, "lw": 0},
            zorder=5, in_layout=False, gid="label",
        )  # fmt: skip


def _spread_out(xy: np.ndarray, order: np.ndarray, wanted: int) -> np.ndarray:
    """The first point in each cell of a grid, so that the labels do not all go to one corner."""
    points, side = xy[order], (2 * wanted) ** 0.5
    cells = (points - points.min(axis=0)) * side // np.maximum(np.ptp(points, axis=0), 1e-300)
    return order[np.sort(np.unique(cells @ [1, 2 * side], return_index=True)[1])]


def finish(panels: list[Labels], style: Style) -> Drawn:
    """Title the plot, and then, with the layout settled, place the labels of its panels."""
    drawn = with_title([labels.ax for labels in panels], style)
    for labels in panels:
        labels.place()
    return drawn
