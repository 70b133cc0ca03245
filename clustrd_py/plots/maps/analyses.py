"""``plot`` of a PCA, CA, MCA or FAMD: maps of points, the correlation circle and the scree plot."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import choice, whole_numbers
from clustrd_py.errors import ArgumentError
from clustrd_py.plots.maps import scene as looks
from clustrd_py.plots.maps.clusterings import plot_map
from clustrd_py.plots.maps.scene import Layer, Look, Naming, Scene, category_names
from clustrd_py.plots.panels import WIDE, label_axes, open_panels
from clustrd_py.plots.points import Points
from clustrd_py.plots.style import COLOURS, FAINT, Style
from clustrd_py.tandem.choices import chosen
from clustrd_py.tandem.naming import variables_of
from clustrd_py.tandem.results import FactorAnalysis

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BARS = 30
# In a map of more points than this, the rows are a backdrop, and get no names unasked.
_FEW_POINTS = 60


@dataclass(frozen=True)
class _Kind:
    """One kind of point. ``name`` is its word in ``invisible`` and ``label``."""

    name: str
    part: str
    look: Look
    title: str
    field: str = "coord"


_ROWS = (
    _Kind("ind_sup", "ind_sup", looks.SUP_ROWS, "supplementary rows"),
    _Kind("ind", "ind", looks.ROWS, "rows"),
)
_CATEGORIES = _Kind("var", "var", looks.CATEGORIES, "categories")
_SUP_CATEGORIES = _Kind("quali_sup", "quali_sup", looks.SUP_CATEGORIES, "supplementary categories")
_MIXED_CATEGORIES = (replace(_CATEGORIES, name="quali", part="quali_var"), _SUP_CATEGORIES)
_NUMBERS = _Kind("var", "var", looks.ARROWS, "variables")
_SUP_NUMBERS = _Kind("quanti_sup", "quanti_sup", looks.SUP_ARROWS, "supplementary variables", "cor")
_VARIABLES = replace(_CATEGORIES, title="variables")
# By method and by R's choix. Earlier kinds get the better places for their labels.
_MAPS: dict[str, dict[str, tuple[_Kind, ...]]] = {
    "PCA": {
        "ind": (replace(_SUP_CATEGORIES, name="quali"), *_ROWS),
        "var": (_NUMBERS, replace(_SUP_NUMBERS, field="coord")),
        "varcor": (replace(_NUMBERS, field="cor"), _SUP_NUMBERS),
    },
    "CA": {
        "CA": (
            _Kind("col", "col", looks.CATEGORIES, "columns"),
            _Kind("col_sup", "col_sup", looks.SUP_COLUMNS, "supplementary columns"),
            _Kind("row_sup", "row_sup", looks.SUP_ROWS, "supplementary rows"),
            _SUP_CATEGORIES,
            _Kind("row", "row", looks.TABLE_ROWS, "rows"),
        ),
        "quanti_sup": (_SUP_NUMBERS,),
    },
    "MCA": {
        "ind": (_CATEGORIES, _SUP_CATEGORIES, *_ROWS),
        "var": (
            replace(_VARIABLES, field="eta2"),
            replace(_SUP_CATEGORIES, title="supplementary factors", field="eta2"),
            _Kind("quanti_sup", "quanti_sup", looks.SUP_ROWS, "supplementary numbers", "cos2"),
        ),
        "quanti_sup": (_SUP_NUMBERS,),
    },
    "FAMD": {
        "ind": (*_MIXED_CATEGORIES, *_ROWS),
        "var": (
            _VARIABLES,
            _Kind("var_sup", "var", looks.SUP_CATEGORIES, "supplementary variables", "coord_sup"),
        ),
        "quanti": (replace(_NUMBERS, name="quanti", part="quanti_var"), _SUP_NUMBERS),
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
    max_labels: int | None,
    ax: Any,
) -> "Axes":
    """Draw a factor analysis. ``FactorAnalysis.plot`` explains the arguments."""
    maps = _MAPS[fit.method]
    choix = next(iter(maps)) if choix is None else _word("choix", choix, [*maps, "eig"])
    if choix == "eig":
        return _scree(fit, open_panels(Style({"ax": ax}), size=WIDE)[0])
    dims = _plane(axes, fit.decomposition.ncp)
    names = list(dict.fromkeys(kind.name for kinds in maps.values() for kind in kinds))
    hidden = _words("invisible", invisible, names)
    shown = {
        kind: table.iloc[:, dims]
        for kind in maps[choix]
        if kind.name not in hidden
        if (table := getattr(getattr(fit, kind.part), kind.field, None)) is not None
    }
    if not shown:
        raise ArgumentError(f"With choix={choix!r} this {fit.method} has nothing to draw.")
    named = _words("label", label, names) if label is not None else _named_unasked(shown)
    layers = {kind.name: _layer(fit, kind, x, kind.name in named) for kind, x in shown.items()}
    rows = layers.pop("ind", None) or layers.pop("row", None)
    shares = fit.eig.iloc[:, 1].to_numpy() / 100
    covariances = fit.method == "PCA" and choix == "var" and _are_covariances(fit)
    scene = Scene(
        [dimension_title(at + 1, shares[at]) for at in dims],
        list(layers.values()),
        rows,
        colours=_colours_of_rows(fit, habillage, shown),
        circle=not covariances and any(layer.are_arrows for layer in layers.values()),
    )
    naming = Naming.of(max_labels)
    return plot_map(scene, naming if label is None else replace(naming, share=None), ax)


def dimension_title(number: int, share: float) -> str:
    return f"Dim {number} ({share:.2%})"


def _layer(fit: FactorAnalysis, kind: _Kind, table: pd.DataFrame, named: bool) -> Layer:
    """The points with their masses, and categories with the names of their variables."""
    inputs, masses = fit.inputs, None if kind in _ROWS else np.ones(len(table))
    if kind.title.endswith("categories"):
        columns = inputs.sup_columns["quali_sup"] if kind.part == "quali_sup" else inputs.columns
        part = inputs.part(columns)
        factors = [factor.drop_unused() for factor in part.factors]
        names = category_names(variables_of(part), [factor.levels for factor in factors])
        if len(names) == len(table):
            counts = [np.bincount(f.codes + 1, inputs.row_w)[1:] for f in factors]
            table, masses = table.set_axis(names), np.concatenate(counts)
    elif kind.name in ("row", "col"):
        masses = getattr(fit.call, f"marge_{kind.name}").to_numpy()
    return Layer(table, kind.look, kind.name, named, masses, kind.title)


def _scree(fit: FactorAnalysis, ax: "Axes") -> "Axes":
    from matplotlib.ticker import MaxNLocator

    # A FAMD's eig ends at ncp, and a scree plot must show what comes after.
    values = fit.decomposition.eigenvalues
    shares = 100 * values[values > 0] / values.sum()
    kept = np.arange(len(shares))[:_MOST_BARS] < fit.decomposition.ncp
    colours = np.where(kept, COLOURS[0], FAINT).tolist()
    ax.bar(np.arange(len(kept)) + 1, shares[:_MOST_BARS], color=colours, gid="eig")
    ax.xaxis.set_major_locator(MaxNLocator(15, steps=[1, 2, 5], integer=True, min_n_ticks=1))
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


def _named_unasked(shown: dict[_Kind, pd.DataFrame]) -> set[str]:
    crowded = sum(map(len, shown.values())) > _FEW_POINTS
    return {kind.name for kind in shown if kind.name != "ind" or not crowded}


def _colours_of_rows(fit: FactorAnalysis, habillage: Any, shown: dict[_Kind, Any]) -> Any:
    """A group or a number for each active row, from a column of the data or as given."""
    if habillage is None or (isinstance(habillage, str) and habillage == "none"):
        return None
    if not any(kind.name in ("ind", "row") for kind in shown):
        raise ArgumentError("habillage colours the rows, which this plot does not show.")
    data, rows = fit.inputs.data, fit.inputs.rows
    if np.isscalar(habillage):
        habillage = data.iloc[:, chosen("habillage", habillage, data.columns, "column")[0]]
    points = Points(data.index[rows], taken=fit.inputs.taken)
    points.each("habillage", habillage, "rows")  # so that an error names this argument
    given = pd.Series(habillage) if isinstance(habillage, Mapping) else habillage
    return points.coloured(Style({"col": given})).get("col")
