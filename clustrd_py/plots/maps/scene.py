"""What a map shows, whichever method it comes from."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import whole_number
from clustrd_py.cluster.results.text import cluster_title
from clustrd_py.plots.labels import MAX_LABELS
from clustrd_py.plots.style import GREY, INK

# A map with more names than this keeps only the categories and variables that contribute.
CROWD = 30
# Then the named ones make this share of their kind's inertia in the plane, if so few can.
_SHARE_NAMED = 0.9
# None of these is the colour of a class.
_NAVY, _PURPLE = "#1F3F7A", "#8E2A8B"


@dataclass(frozen=True)
class Look:
    """How a kind of point is drawn, and how many of them a crowded map names."""

    colour: str
    marker: str  # or "arrow"
    most_named: int = 24


ROWS, SUP_ROWS = Look(GREY, "o"), Look(_PURPLE, "o")
CATEGORIES, SUP_CATEGORIES = Look(INK, "+"), Look(_PURPLE, "x", 8)
ARROWS, SUP_ARROWS = Look("#333333", "arrow"), Look(_PURPLE, "arrow", 10)
TABLE_ROWS, SUP_COLUMNS = Look(_NAVY, "o"), Look(_PURPLE, "+", 10)


@dataclass(frozen=True)
class Layer:
    """One kind of point. ``table`` has their names, and a column for each dimension."""

    table: pd.DataFrame
    look: Look
    gid: str
    named: bool = True
    masses: np.ndarray | float | None = 1.0
    """A point's mass times its squared distance is its contribution. Individuals have None."""
    title: str = ""
    """For the legend."""

    @property
    def xy(self) -> np.ndarray:
        return self.table.to_numpy(float)

    @property
    def are_arrows(self) -> bool:
        return self.look.marker == "arrow"

    def ranked(self, share: float | None) -> np.ndarray | None:
        """The points by contribution: all, or ``share`` times as many as deserve a name."""
        if self.masses is None:
            return None
        squares = np.nan_to_num((self.xy**2).sum(axis=1))
        parts = squares * self.masses
        order = np.argsort(-parts, kind="stable")
        if share is None or len(order) <= self.look.most_named / 2:
            return order
        enough = 1 + np.searchsorted(parts[order].cumsum(), _SHARE_NAMED * parts.sum())
        count = min(int(enough), self.look.most_named)
        furthest = np.isin(order, np.argsort(-squares, kind="stable")[: self.look.most_named // 4])
        # Those furthest out catch the eye, even if they are too rare to contribute.
        chosen = furthest | (np.arange(len(order)) < count)
        return np.concatenate([order[chosen], order[~chosen]])[: round(share * chosen.sum())]


@dataclass(frozen=True)
class Clusters:
    """A partition of the rows of a map."""

    size: pd.Series
    cluster: np.ndarray
    centroids: np.ndarray
    """No rows if they are not shown."""
    firmness: np.ndarray | None = None
    """In a fuzzy partition, each row's largest membership."""

    @property
    def names(self) -> list[str]:
        return list(map(short_title, self.size.index))


@dataclass(frozen=True)
class Scene:
    """The layers of a map. Earlier ones get the better places for their labels."""

    titles: Sequence[str]
    layers: Sequence[Layer]
    rows: Layer | None = None
    clusters: Clusters | None = None
    colours: Any = None
    """Without clusters, a group or a number for each of ``rows``."""
    circle: bool = False
    """Whether the unit circle bounds the arrows."""

    @property
    def all_layers(self) -> list[Layer]:
        return [*self.layers, *filter(None, [self.rows])]

    @property
    def scores(self) -> np.ndarray:
        """All that lies on the scale of the points, as arrows do not."""
        tables = [layer.xy for layer in self.all_layers if not layer.are_arrows]
        tables += [self.clusters.centroids] if self.clusters else []
        return np.vstack([np.empty((0, len(self.titles))), *tables])

    @property
    def points_named(self) -> int:
        return sum(len(x.table) for x in self.all_layers if x.named)


@dataclass(frozen=True)
class Naming:
    """How many points of one kind may be named."""

    most: int
    share: float | None
    """If the map chooses by itself, a factor on the number that it would choose."""

    @classmethod
    def of(cls, max_labels: Any, factor: float = 1) -> "Naming":
        most = MAX_LABELS if max_labels is None else whole_number("max_labels", max_labels, 0)
        return cls(round(most * factor), factor if max_labels is None else None)


def short_title(label: Hashable) -> str:
    return cluster_title(label, "C{}")


def share_titles(size: pd.Series) -> list[str]:
    """For each cluster, such as "C1 (65%)", or with its name."""
    return [f"{short_title(k)} ({round(100 * n / size.sum(), 1):g}%)" for k, n in size.items()]


def category_names(variables: Iterable[Any], levels: Iterable[Sequence[str]]) -> list[str]:
    """Such as "family: 5+". A level such as "Not.sugar" says its variable already."""
    pairs = [(str(name), each) for name, each in zip(variables, levels, strict=True)]
    full = [(f"{name}: {level}", name, level) for name, each in pairs for level in each]
    uses = pd.Series([level for *_, level in full], dtype=object).value_counts()
    return [
        level if uses[level] == 1 and _words(name).strip() and _words(name) in _words(level) else x
        for x, name, level in full
    ]


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", text.lower()), ""])
