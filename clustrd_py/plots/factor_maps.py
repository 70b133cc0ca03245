"""``plot`` of a PCA, CA, MCA or FAMD: maps of points, the correlation circle and the scree plot."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import choice, whole_numbers
from clustrd_py.errors import ArgumentError
from clustrd_py.plots.labels import Labels
from clustrd_py.plots.marks import arrows, circles, dots, marker_style, styled_points
from clustrd_py.plots.panels import WIDE, label_axes, open_panels, zero_lines
from clustrd_py.plots.points import Points
from clustrd_py.plots.style import COLOURS, GREY, INK, Style
from clustrd_py.tandem.choices import chosen
from clustrd_py.tandem.results import FactorAnalysis

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BLUE, _RED, _GREEN, _PURPLE = COLOURS[:4]
_MOST_BARS = 30
# Beside named categories, more rows than this are a backdrop, and get no names unasked.
_FEW_ROWS = 60
# More labels than this crowd a map.
_CROWD = 30


@dataclass(frozen=True)
class _Layer:
    """One kind of point. ``name`` is its word in ``invisible`` and ``label``."""

    name: str
    part: str
    colour: str
    marker: str = "^"  # or "arrow"
    field: str = "coord"


_ROWS = (_Layer("ind_sup", "ind_sup", _BLUE, "o"), _Layer("ind", "ind", GREY, "o"))
_SUP_CATEGORIES = _Layer("quali_sup", "quali_sup", _GREEN, "v")
_SUP_NUMBERS = _Layer("quanti_sup", "quanti_sup", _BLUE, "arrow", "cor")
_MIXED_CATEGORIES = (_Layer("quali", "quali_var", _RED), _SUP_CATEGORIES)
# By method and by R's choix. Earlier layers get the better places for their labels.
_MAPS: dict[str, dict[str, tuple[_Layer, ...]]] = {
    "PCA": {
        "ind": (_Layer("quali", "quali_sup", _RED, "s"), *_ROWS),
        "var": (
            _Layer("var", "var", INK, "arrow"),
            _Layer("quanti_sup", "quanti_sup", _BLUE, "arrow"),
        ),
        "varcor": (_Layer("var", "var", INK, "arrow", "cor"), _SUP_NUMBERS),
    },
    "CA": {
        "CA": (
            _Layer("col", "col", _RED),
            _Layer("row", "row", _BLUE, "o"),
            _Layer("col_sup", "col_sup", _PURPLE),
            _Layer("row_sup", "row_sup", INK, "o"),
            _SUP_CATEGORIES,
        ),
        "quanti_sup": (_SUP_NUMBERS,),
    },
    "MCA": {
        "ind": (_Layer("var", "var", _RED), _SUP_CATEGORIES, *_ROWS),
        "var": (
            _Layer("var", "var", _RED, field="eta2"),
            _Layer("quali_sup", "quali_sup", _GREEN, "v", "eta2"),
            _Layer("quanti_sup", "quanti_sup", _BLUE, "o", "cos2"),
        ),
        "quanti_sup": (_SUP_NUMBERS,),
    },
    "FAMD": {
        "ind": (*_MIXED_CATEGORIES, *_ROWS),
        "var": (_Layer("var", "var", _RED), _Layer("var_sup", "var", _GREEN, "v", "coord_sup")),
        "quanti": (_Layer("quanti", "quanti_var", INK, "arrow"), _SUP_NUMBERS),
        "quali": _MIXED_CATEGORIES,
    },
}


def plot_analysis(
    fit: FactorAnalysis,
    axes: Any,
    choix: str | None,
    *,
    invisible: Any,
    label: Any,
    habillage: Any,
    max_labels: int,
    ax: Any,
) -> "Axes":
    """Draw a factor analysis. ``FactorAnalysis.plot`` explains the arguments."""
    maps = _MAPS[fit.method]
    choix = next(iter(maps)) if choix is None else _word("choix", choix, [*maps, "eig"])
    if choix == "eig":
        return _scree(fit, open_panels(Style({"ax": ax}), size=WIDE)[0])
    dims = _plane(axes, fit.decomposition.ncp)
    names = list(dict.fromkeys(layer.name for layers in maps.values() for layer in layers))
    hidden = _words("invisible", invisible, names)
    shown = {
        layer: table.iloc[:, dims]
        for layer in maps[choix]
        if layer.name not in hidden
        if (table := getattr(getattr(fit, layer.part), layer.field, None)) is not None
    }
    if not shown:
        raise ArgumentError(f"With choix={choix!r} this {fit.method} has nothing to draw.")
    named = _words("label", label, names) if label is not None else _named_unasked(shown)
    colours = _colours_of_rows(fit, habillage, shown)
    to_name = [table.to_numpy() for layer, table in shown.items() if layer.name in named]
    crowded = sum(map(len, to_name)) > _CROWD
    size = (9.0, 8.0) if crowded else (6.8, 6.2)
    labels = Labels(open_panels(Style({"ax": ax}), size=size)[0], max_labels)
    radius = _middle(np.vstack(to_name)) if crowded and label is None else 0.0
    unnamed = 0
    for layer, table in shown.items():
        in_middle = (np.hypot(*table.to_numpy().T) < radius) & (layer.name in named)
        texts = (
            np.where(in_middle, "", table.index.to_flat_index()) if layer.name in named else None
        )
        _draw(labels, layer, table.to_numpy(), texts, colours)
        unnamed += in_middle.sum()
    if unnamed:
        note = f'{unnamed:,} points near the origin have no label. label="all" names them.'
        labels.ax.annotate(note, (0.01, 0.005), xycoords="axes fraction", fontsize=7, color=GREY)

    has_arrows = any(layer.marker == "arrow" for layer in shown)
    if has_arrows and not (fit.method == "PCA" and choix == "var" and _are_covariances(fit)):
        circles(labels.ax, [1])
    elif choix == "var" and not has_arrows:  # shares of variance
        reach = np.nanmax(np.vstack(list(shown.values()))) * np.array([-0.1, 1.12])
        labels.ax.set(xlim=reach, ylim=reach)
    labels.ax.margins(0.08)
    zero_lines(labels.ax)
    shares = fit.eig.iloc[:, 1].to_numpy()
    label_axes(labels.ax, Style({"asp": 1}), *(f"Dim {at + 1} ({shares[at]:.2f}%)" for at in dims))
    labels.place()
    return labels.ax


def _middle(xy: np.ndarray) -> float:
    """The radius within which labels would only hide each other. Such points are average."""
    near = 0.1 * (np.nanmax(xy) - np.nanmin(xy))
    return float(near) if np.count_nonzero(np.hypot(*xy.T) < near) > _CROWD / 3 else 0.0


def _draw(labels: Labels, layer: _Layer, xy: np.ndarray, names: Any, colours: Any) -> None:
    are_rows = layer.name in ("ind", "row")
    if colours is not None:  # which leaves colour to the groups
        layer = replace(layer, colour=INK)
    if layer.marker == "arrow":
        arrows(labels.ax, xy[np.isfinite(xy).all(axis=1)], layer.colour)
    elif are_rows and colours is not None:
        styled_points(labels.ax, xy, Style({"col": colours, "cex": 0.9}))
    else:
        look = marker_style(len(xy), 4.5 if are_rows else 6) | {"zorder": 2 if are_rows else 3}
        look["alpha"] *= 1 if names is not None or not are_rows else 0.4
        dots(labels.ax, xy, color=layer.colour, marker=layer.marker, gid=layer.name, **look)
    size, colour = (7.5, "#555555") if layer.name == "ind" else (8, layer.colour)
    labels.add(xy, names, colour, size)


def _scree(fit: FactorAnalysis, ax: "Axes") -> "Axes":
    from matplotlib.ticker import MaxNLocator

    # A FAMD's eig ends at ncp, and a scree plot must show what comes after.
    values = fit.decomposition.eigenvalues
    shares = 100 * values[values > 0] / values.sum()
    kept = np.arange(len(shares))[:_MOST_BARS] < fit.decomposition.ncp
    colours = np.where(kept, _BLUE, GREY).tolist()
    ax.bar(np.arange(len(kept)) + 1, shares[:_MOST_BARS], color=colours, gid="eig")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set_xlim(0.3, len(kept) + 0.7)
    some = f" (the first {_MOST_BARS} of {len(shares):,})" if len(shares) > _MOST_BARS else ""
    label_axes(ax, Style({}), f"dimension{some}", "percentage of variance")
    return ax


def _are_covariances(fit: FactorAnalysis) -> bool:
    return not fit.decomposition.metric.standardizes


def _plane(axes: Any, ncp: int) -> list[int]:
    if ncp == 1:
        raise ArgumentError('A map needs two dimensions, and ncp is 1. Only choix="eig" is left.')
    numbers = whole_numbers("axes", axes)
    if len(numbers) != 2 or max(numbers) > ncp:
        raise ArgumentError(f"axes must be two of the dimensions from 1 to {ncp}, not {axes}.")
    return [number - 1 for number in numbers]


def _word(argument: str, given: Any, options: list[str]) -> str:
    return choice(argument, given.replace(".", "_") if isinstance(given, str) else given, options)


def _words(argument: str, given: Any, names: list[str]) -> set[str]:
    listed = given if isinstance(given, list | tuple | set) else [] if given is None else [given]
    words = {_word(argument, word, [*names, "all", "none"]) for word in listed}
    return set(names) if "all" in words else words


def _named_unasked(shown: dict[_Layer, pd.DataFrame]) -> set[str]:
    return {x.name for x, table in shown.items() if x.name != "ind" or len(table) <= _FEW_ROWS}


def _colours_of_rows(fit: FactorAnalysis, habillage: Any, shown: dict[_Layer, Any]) -> Any:
    """A group or a number for each active row, from a column of the data or as given."""
    if habillage is None or (isinstance(habillage, str) and habillage == "none"):
        return None
    if not any(layer.name in ("ind", "row") for layer in shown):
        raise ArgumentError("habillage colours the rows, which this plot does not show.")
    data, rows = fit.inputs.data, fit.inputs.rows
    if np.isscalar(habillage):
        return data.iloc[rows, chosen("habillage", habillage, data.columns, "column")[0]]
    return Points(data.index[rows], taken=fit.inputs.taken).each("habillage", habillage, "rows")
