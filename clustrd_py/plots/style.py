"""What all plots share: colours, users' text, and R's graphical parameters."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypedDict

import numpy as np

from clustrd_py.arguments import choice, did_you_mean, real_number, short_range
from clustrd_py.errors import ArgumentError, ArgumentTypeError

# Okabe and Ito's colours for colour-blind readers, without the yellow that fades on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
# One more than the colours, so that no pairing of the two repeats for 56 groups.
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "*")
DASHES = ("-", "--", ":", "-.")
INK, GREY, FAINT = "#222222", "#777777", "#CCCCCC"

BELOW = "below"  # the usual place of a legend

_MOST_POINTS = 10**7
_LEGEND_PLACES = {
    BELOW: BELOW,
    "best": "best",
    "center": "center",
    **{side: f"center {side}" for side in ("left", "right")},
    **{
        f"{in_r}{side}": f"{ours} {side or 'center'}"
        for in_r, ours in (("top", "upper"), ("bottom", "lower"))
        for side in ("left", "right", "")
    },
}
_ADVICE_FOR_R_ARGUMENTS = {
    "identify": ' Name the points with labels="names".',
    "ask": " All panels go into one figure.",
}


class PlotOptions(TypedDict, total=False):
    """The keywords that pls's plots share. docs/plots.md explains them."""

    ax: Any
    nRows: int
    nCols: int
    main: str
    xlab: str
    ylab: str
    xlim: tuple[float, float]
    ylim: tuple[float, float]
    asp: float
    legendpos: str | None
    type: str
    col: Any
    lty: Any
    lwd: float
    pch: Any
    cex: float
    max_labels: int


def literal_text(text: Any) -> str:
    """Text that matplotlib shows as it is. Two dollar signs would make it a formula."""
    from matplotlib import rcParams

    return str(text).replace("$", r"\$") if rcParams["text.parse_math"] else str(text)


def cycled(choices: tuple[str, ...], position: int) -> str:
    """The choice at ``position``, starting again after the last."""
    return choices[position % len(choices)]


def one_each(name: str, given: Any, count: int, things: str) -> list[Any]:
    """``given`` as a list, which must hold one value for each of ``count`` things."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    values = list(short_range(name, given, count)) if several else [given]
    if len(values) != count:
        raise ArgumentError(
            f"{name} must hold one value for each of the {count} {things}, not {len(values)}."
        )
    return values


@dataclass(frozen=True)
class Style:
    """A call's ``Options``, checked."""

    given: Mapping[str, Any]

    def __post_init__(self) -> None:
        from matplotlib.colors import is_color_like

        for name, value in self.given.items():
            short_range(name, value, _MOST_POINTS)
            if name not in PlotOptions.__annotations__:
                hint = _ADVICE_FOR_R_ARGUMENTS.get(name) or did_you_mean(
                    name, PlotOptions.__annotations__
                )
                raise ArgumentTypeError(
                    f"This plot has no argument {name!r}."
                    + (hint or " Change the Axes or Figure that it returns instead.")
                )
            if name in ("asp", "cex", "lwd") and value is not None:
                real_number(name, value, 1e-6)
            if name in ("xlim", "ylim") and value is not None:
                for limit in one_each(name, value, 2, "ends of the axis"):
                    real_number(name, limit)
        # Fail before a figure is opened.
        look, _ = self.series(0, "l"), self.legend_place
        if np.ndim(self.get("col")) == 0 and not is_color_like(look["color"]):
            raise ArgumentError(
                f"col must be a colour, or hold a value for each line or point, not "
                f"{look['color']!r}. To colour by a column, pass the column itself."
            )

    def get(self, name: str, default: Any = None) -> Any:
        value = self.given.get(name)
        return default if value is None else value

    @property
    def legend_place(self) -> str | None:
        """matplotlib's name for ``legendpos``, which may be R's name or matplotlib's."""
        place = self.given.get("legendpos", BELOW)
        if place is None or place in _LEGEND_PLACES.values():
            return place
        return _LEGEND_PLACES[choice("legendpos", place, _LEGEND_PLACES)]

    def series(self, position: int, usual_type: str) -> dict[str, Any]:
        """Keywords of ``Axes.plot`` for one of several series, counted from 0."""
        kind = choice("type", self.get("type", usual_type), "plbohn")
        return {
            "color": self._pick("col", COLOURS, position),
            "linestyle": self._pick("lty", DASHES, position) if kind in "lboh" else "none",
            "marker": self._pick("pch", MARKERS, position) if kind in "pbo" else "none",
            "linewidth": 1.4 * self.get("lwd", 1),
            "markersize": 4.5 * self.get("cex", 1),
        }

    def _pick(self, name: str, ours: tuple[str, ...], position: int) -> Any:
        """As in R, values are recycled, and a whole number counts into the palette from 1."""
        values = np.ravel(np.array(self.get(name, ours), dtype=object))
        value = values[position % len(values)]
        return cycled(ours, int(value) - 1) if isinstance(value, Integral) else value
