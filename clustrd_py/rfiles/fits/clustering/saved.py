"""A clustering as R saved it, and what an analysis says that it should hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.cluster.analysis import Analysis
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.solution import Solution
from clustrd_py.cluster.engine.table import Table
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rfiles.fits.clustering.spectra import means_and_within

# Relative errors above this are no rounding.
CLOSE = 1e-8
# The share of its loss that one k-means run may leave, as R caps it at 10 iterations.
LEFT_BY_KMEANS = 1e-3


@dataclass(frozen=True, kw_only=True)
class SavedFit:
    """The fields of a cluspca, clusmca or cluspcamix object. Coordinates are always matrices."""

    function: str
    odata: pd.DataFrame
    labels: Labels  # from 0
    obscoord: Floats
    attcoord: Floats
    attcatcoord: Floats | None
    centroid: Floats
    criterion: float
    size: Floats
    nstart: int
    center: bool
    scale: bool

    @property
    def k(self) -> int:
        return len(self.centroid)

    @property
    def d(self) -> int:
        return self.obscoord.shape[1]

    def fields(self) -> dict[str, Floats]:
        fields: dict[str, Any] = {
            "cluster": self.labels + 1.0,
            "size": self.size,
            "obscoord": self.obscoord,
        }
        fields |= {"attcoord": self.attcoord, "centroid": self.centroid}
        fields |= {} if self.attcatcoord is None else {"attcatcoord": self.attcatcoord}
        return fields | {"criterion": np.array([self.criterion])}


@dataclass(frozen=True)
class Data:
    """One reading of the saved data, and the entries of the register that it takes."""

    frame: pd.DataFrame
    table: Table
    entries: frozenset[str] = frozenset()


@dataclass(frozen=True, kw_only=True)
class Derivation:
    """What R returns for these data and this partition, under one analysis.

    The solution's ``entries`` are the defects of R that shaped it. ``taken`` says which saved
    values could not be derived, and why.
    """

    saved: SavedFit
    analysis: Analysis
    data: Data
    design: Design
    solution: Solution
    nclus: int  # as asked for
    # The scores that k-means last saw, if known, and the squared distance that it may leave.
    clustered: Floats | None
    slack: float
    arbitrary_axes: bool
    taken: Mapping[str, str] = field(default_factory=dict)
    floors: Mapping[str, float] = field(default_factory=dict)
    # Where R's defects leave the partition alone, the right solution for it.
    without_defects: Solution | None = None

    def fields(self) -> dict[str, Floats]:
        solution = self.solution
        return {
            "cluster": solution.labels + 1.0,
            "size": np.bincount(solution.labels).astype(float),
            "obscoord": solution.scores,
            "attcoord": solution.attributes[: len(self.saved.attcoord)],
            "centroid": solution.centroids,
            **({} if solution.categories is None else {"attcatcoord": solution.categories}),
            "criterion": np.array([solution.criterion]),
        }

    def scale(self, name: str) -> float:
        """The least size that errors in a field are relative to."""
        scores = np.abs(self.solution.scores).max()
        return float(scores if name == "centroid" else self.floors.get(name, 0.0))

    @cached_property
    def misfit(self) -> float:
        """The number of fields that differ, plus a little for each value that does."""
        derived, shares = self.fields(), []
        for name, saved in self.saved.fields().items():
            alike = name in derived and derived[name].shape == saved.shape
            wrong = errors(saved, derived[name], self.scale(name)) > CLOSE if alike else True
            shares.append(np.mean(wrong))
        return float(np.count_nonzero(shares) + np.mean(shares) / 2)


def errors(saved: Any, derived: Any, least_scale: float = 0.0) -> Floats:
    """Differences over the largest derived value. A gap or an infinity equals only its like."""
    finite = np.isfinite(derived)
    scale = max(np.abs(derived[finite]).max(initial=0.0), least_scale) or 1.0
    with np.errstate(all="ignore"):
        gaps = np.nan_to_num(np.abs(saved - derived) / scale, nan=np.inf, posinf=np.inf)
    return np.where((saved == derived) | (np.isnan(saved) & np.isnan(derived)), 0.0, gaps)


@dataclass(frozen=True)
class Unscaled:
    """A solution of ``clusmca`` before gamma. No ``slack`` means that k-means saw other scores."""

    solution: Solution
    slack: float | None
    arbitrary_axes: bool
    alphak: float = 0.5
    without_defects: Solution | None = None
    taken: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        labels: Labels,
        scores: Floats,
        attributes: Floats,
        criterion: float,
        axes: Floats,
        **others: Any,
    ) -> "Unscaled":
        centroids = means_and_within(scores, labels, int(labels.max()) + 1)[0]
        parts = labels, scores, centroids, attributes, float(criterion), np.empty(0), axes
        return cls(Solution(*parts, frozenset()), **others)

    def changed(self, **fields: Any) -> "Unscaled":
        return replace(self, solution=replace(self.solution, **fields))
