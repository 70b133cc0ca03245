"""Names beside points. They cover neither each other nor the points."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from clustrd_py.arguments import whole_number
from clustrd_py.plots.panels import Drawn, figure_of, with_title
from clustrd_py.plots.placement import Room
from clustrd_py.plots.style import GREY, INK, Style, literal_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_LABELS = 60
# The limit where a plot names some of many points unasked.
FEW_LABELS = 20
# More points than this are a cloud, in which a label may find no place that covers none.
_MOST_MARKS = 150
_MARGIN = np.array([2.5, 1.2])  # around a label, in points


@dataclass(frozen=True)
class _Label:
    xy: np.ndarray
    text: str
    radius: float
    insist: bool
    font: dict[str, Any]
    is_heading: bool = False


@dataclass
class Labels:
    """Collects the labels of a panel, to place them once its layout is known.

    Those added first get the best places.
    """

    ax: "Axes"
    most: int = MAX_LABELS
    ranking: str = ""
    """For the note, a sentence on how ranked points were chosen."""
    _labels: list[_Label] = field(default_factory=list)
    _marks: list[np.ndarray] = field(default_factory=list)  # x, y and radius
    _clouds: list[np.ndarray] = field(default_factory=list)  # x, y and weight
    _requested: int = 0
    _selected: bool = False

    def __post_init__(self) -> None:
        self.most = whole_number("max_labels", self.most, 0)

    def add(
        self,
        xy: np.ndarray,
        names: Sequence[Any] | None,
        colour: str = INK,
        size: float = 8,
        *,
        radius: float = 3,
        ranked: np.ndarray | None = None,
        are_rows: bool = True,
    ) -> None:
        """Note these points, and a label for each if there are ``names``.

        Of too many points, the first of ``ranked`` are named, or else the outermost.
        """
        drawn = np.flatnonzero(np.isfinite(xy).all(axis=1))
        is_cloud = len(drawn) > _MOST_MARKS and (are_rows or len(drawn) > 10 * _MOST_MARKS)
        if is_cloud:
            self.avoid(xy[drawn], min(1, (2 * _MOST_MARKS / len(drawn)) ** 1.5))
        else:
            self._marks.append(_with_column(xy[drawn], radius))
        if names is None:
            return
        names = list(names)
        drawn = drawn[[bool(str(names[at]).strip()) for at in drawn.tolist()]]
        if not len(drawn):
            return
        self._requested += len(drawn)
        if ranked is None:
            # The middle is the most crowded, so it chooses first.
            order = _outermost(xy, drawn, self.most)[::-1]
        else:
            order = ranked[np.isin(ranked, drawn)][: self.most]
        selected = len(order) < len(drawn)
        self._selected |= selected and ranked is not None
        if is_cloud:
            self._marks.append(_with_column(xy[order], radius))
        font, insist = {"color": colour, "fontsize": size}, not selected
        self._labels += [_Label(xy[at], str(names[at]), radius, insist, font) for at in order]

    def add_headings(self, xy: np.ndarray, names: Sequence[str], radius: float) -> None:
        """Note large marks with bold names, of which there is no limit."""
        font = {"color": INK, "fontsize": 10.5, "fontweight": "bold"}
        self._marks.append(_with_column(xy, radius))
        for place, name in zip(xy, names, strict=True):
            self._labels.append(_Label(place, name, radius, True, font, is_heading=True))

    def avoid(self, xy: np.ndarray, weight: float) -> None:
        """Keep labels off these points where there is other room nearby."""
        self._clouds.append(_with_column(xy[np.isfinite(xy).all(axis=1)], weight))

    def place(self) -> None:
        """Draw the labels that find room, and say how many did not."""
        ax = self.ax
        if ax.get_aspect() != "auto" and ax.get_adjustable() == "datalim":
            # The limits were widened for the panel's shape before the layout changed that shape.
            figure_of(ax).draw_without_rendering()
            ax.autoscale_view()
        if not self._labels and not self._requested:
            return
        figure_of(ax).draw_without_rendering()
        marks, cloud = (np.vstack([np.empty((0, 3)), *x]) for x in (self._marks, self._clouds))
        for table in (marks, cloud):
            table[:, :2] = self._in_points(ax.transData.transform(table[:, :2]))
        size = self._in_points(ax.bbox.max)
        room = Room(size, marks[np.isfinite(marks).all(axis=1)], cloud)
        note = ax.annotate(
            self._note(self._requested), (1, 0), (-2, 2), xycoords="axes fraction",
            textcoords="offset points", ha="right", va="bottom", fontsize=7, color=GREY,
            in_layout=False, gid="note",
        )  # fmt: skip
        for artist in filter(None, [*ax.texts, ax.get_legend()]):
            room.reserve(self._in_points(artist.get_window_extent().get_points()).ravel())

        left_out = self._requested - sum(not x.is_heading for x in self._labels)
        for label in self._labels:
            xy = self._in_points(ax.transData.transform(label.xy))
            if ((xy >= -1) & (xy <= size + 1)).all():
                left_out += not self._draw(label, xy, room) and not label.is_heading
        if left_out:
            note.set_text(self._note(left_out))
        else:
            note.remove()

    def _note(self, left_out: int) -> str:
        why = f". {self.ranking}" if self._selected else ""
        return f"{left_out:,} of {self._requested:,} labels left out{why}"

    def _in_points(self, pixels: Any) -> np.ndarray:
        return (pixels - self.ax.bbox.min) * 72 / figure_of(self.ax).dpi

    def _draw(self, label: _Label, xy: np.ndarray, room: Room) -> bool:
        """Draw a label at an offset in points, so that it stays by its mark if the view changes."""
        text = literal_text(label.text)
        trial = self.ax.text(0, 0, text, transform=self.ax.transAxes, **label.font)
        size = np.array(trial.get_window_extent().size) * 72 / figure_of(self.ax).dpi + _MARGIN
        trial.remove()
        if (found := room.take(xy, label.radius, size, label.insist)) is None:
            return False
        (centre, end), line = found, None
        if end is not None:
            line = {"arrowstyle": "-", "color": GREY, "lw": 0.5, "shrinkA": 0, "shrinkB": 2}
            line |= {"relpos": tuple((end - centre) / size + 0.5), "patchA": None}
        self.ax.annotate(
            text, tuple(label.xy), tuple(centre - xy), textcoords="offset points",
            ha="center", va="center", arrowprops=line, **label.font,
            bbox={"boxstyle": "round,pad=0.05", "color": "white", "alpha": 0.7, "lw": 0},
            zorder=5, in_layout=False, gid="label",
        )  # fmt: skip
        return True


def _with_column(xy: np.ndarray, value: float) -> np.ndarray:
    return np.column_stack([xy, np.full(len(xy), value)])


def _outermost(xy: np.ndarray, among: np.ndarray, most: int) -> np.ndarray:
    """Of very many, first one in each cell of a grid, or all would be in one corner."""
    spread = xy[among].std(axis=0)
    outward = (xy[among] - xy[among].mean(axis=0)) / np.where(spread > 0, spread, 1)
    order = among[np.argsort(-np.hypot(*outward.T), kind="stable")]
    if len(order) > 2 * most > 0:
        points, side = xy[order], (2 * most) ** 0.5
        cells = (points - points.min(axis=0)) * side // np.maximum(np.ptp(points, axis=0), 1e-300)
        firsts = np.sort(np.unique(cells @ [1, 2 * side], return_index=True)[1])
        order = np.concatenate([order[firsts], np.delete(order, firsts)])
    return order[:most]


def finish(panels: list[Labels], style: Style) -> Drawn:
    """Title the plot, and then, with the layout settled, place the labels of its panels."""
    drawn = with_title([labels.ax for labels in panels], style)
    for labels in panels:
        labels.place()
    return drawn
