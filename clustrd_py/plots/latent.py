"""Latent classes: the profile of each class, and the figures by number of classes."""

import re
import textwrap
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.cluster.results.text import cluster_title
from clustrd_py.errors import ArgumentError
from clustrd_py.latent.formula import item_positions
from clustrd_py.plots.legends import add_legend
from clustrd_py.plots.maps.scene import category_names
from clustrd_py.plots.panels import figure_of, label_axes, open_panels
from clustrd_py.plots.style import COLOURS, FAINT, GREY, INK, Style, cycled, literal_text
from clustrd_py.rbase.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from clustrd_py.latent import ClassTuning, LatentClasses

_USUAL_ITEMS, _MOST_LINES = 30, 300
_PITCH = 1.5  # from one class's column to the next, of which a full bar takes 1
_LONGEST_LABEL = 40
_NEGATIVE = re.compile(r"(no[tn]?|never|false|0$)(\b|_)", re.IGNORECASE)


def plot_profiles(fit: "LatentClasses", items: Iterable[Hashable] | None, ax: Any) -> "Axes":
    """A line for each answer and a column of bars for each class, with a mark at everyone's."""
    from matplotlib.collections import PolyCollection

    profiles = _profiles(fit, items)
    lines = [_without_complement(table) for table in profiles.values()]
    probs, shares = np.hstack(lines).T, fit.P.to_numpy()
    if len(probs) > _MOST_LINES:
        raise ArgumentError(
            f"This plot would have {len(probs):,} lines, and the limit is {_MOST_LINES}. Name "
            "fewer items."
        )
    item = np.repeat(np.arange(len(lines)), [table.shape[1] for table in lines])
    y, overall = np.arange(len(probs)) + 0.5 * item, _overall(probs, shares)
    size = 2.6 + 1.65 * min(len(shares), 16), 1.6 + 0.2 * (y[-1] + 1)
    (ax,) = open_panels(Style({"ax": ax}), size=size)
    for at, column in enumerate(probs.T):
        left = at * _PITCH
        for widths, colour in (
            (np.ones(len(y)), "#F0F0F0"),
            (np.nan_to_num(column), cycled(COLOURS, at)),
        ):
            corners = left + np.outer(widths, [0, 1, 1, 0]), y[:, None] + [-0.4, -0.4, 0.4, 0.4]
            ax.add_collection(PolyCollection(list(np.dstack(corners)), facecolor=colour, lw=0))
        ax.vlines(left + overall, y - 0.46, y + 0.46, color=INK, linewidth=1)
        for place, value, usual in zip(y, column, overall, strict=True):
            stands_out = abs(value - usual) >= 0.15
            ax.text(
                left + 1.04, place, "n/a" if np.isnan(value) else f"{value:.0%}",
                ha="left", va="center_baseline", fontsize=7.5,
                color=INK if stands_out else GREY, fontweight="bold" if stands_out else "normal",
            )  # fmt: skip
    levels = [list(map(_short, table.columns)) for table in lines]
    names = category_names(map(_short, profiles), levels)
    ax.set_yticks(y, map(literal_text, names), fontsize=8.5)
    heads = [
        f"{textwrap.fill(cluster_title(name, 'Class {}'), 16)}\n{share:.0%}"
        for name, share in fit.P.items()
    ]
    ax.set_xticks(np.arange(len(shares)) * _PITCH + 0.5, map(literal_text, heads), fontsize=9.5)
    ax.set(xlim=(-0.03, len(shares) * _PITCH), ylim=(y[-1] + 0.7, -0.7))
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    some = f"\nThe {len(lines)} of {len(fit.probs):,} items that tell the classes apart best."
    ax.set_xlabel(
        "Bars: the share of a class that gives the answer.\nMarks: the share of everyone.\n"
        "Bold: 15 points or more from everyone."
        + (some if items is None and len(lines) < fit.odata.shape[1] else ""),
        color=GREY,
        fontsize=8,
    )
    return ax


def _overall(probs: Floats, shares: Floats) -> Floats:
    """Each answer's share of those in the classes that answer its item."""
    return np.nan_to_num(probs) @ shares / (~np.isnan(probs) @ shares)


def _without_complement(table: pd.DataFrame) -> pd.DataFrame:
    """Of two answers, the second says all. The first reads better if the second is a no."""
    if table.shape[1] != 2:
        return table
    return table.iloc[:, [0 if _NEGATIVE.match(table.columns[1]) else 1]]


def _short(label: Any) -> str:
    text = " ".join(str(label).split())
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"


def _profiles(fit: "LatentClasses", items: Any) -> dict[Hashable, pd.DataFrame]:
    """The probabilities of the items to show, without the codes that nobody gave."""
    probs, shares = (
        np.where(fit.arrays.unanswered, np.nan, fit.arrays.model.probs),
        fit.P.to_numpy(),
    )
    tables = list(fit._by_item(probs).items())
    if items is not None:
        wanted = [items] if isinstance(items, str) else list(items)
        if not wanted:
            raise ArgumentError("items must name at least one item.")
        chosen = item_positions(wanted, fit.odata.columns)
    else:
        gaps = np.nan_to_num(np.abs(probs - _overall(probs, shares)[:, None]))
        apart = np.add.reduceat(gaps @ shares, fit.items.patterns.firsts)
        chosen = np.sort(np.argsort(-apart, kind="stable")[:_USUAL_ITEMS])
    return {name: table.loc[:, table.any()] for name, table in (tables[at] for at in chosen)}


def plot_criteria(tuning: "ClassTuning", ax: Any) -> "Figure":
    table, style = tuning.table, Style({"ax": ax})
    panels = {
        "information criterion (less is better)": {"bic": "BIC", "aic": "AIC"},
        "from 0 to 1": {"relative_entropy": "relative entropy", "smallest": "smallest class"},
    }
    axes = open_panels(style, 2)
    for at, (panel, (ylab, curves)) in enumerate(zip(axes, panels.items(), strict=True)):
        handles = [
            panel.plot(table[column], label=name, **style.series(2 * at + line, "b"))[0]
            for line, (column, name) in enumerate(curves.items())
        ]
        handles.append(panel.axvline(len(tuning.best.P), color=FAINT, zorder=0, label="least BIC"))
        panel.set_xticks(table.index)
        label_axes(panel, style, "classes", ylab)
        add_legend(panel, handles[: 3 - at])
    axes[1].set_ylim(0, 1.03)
    return figure_of(axes[0])
