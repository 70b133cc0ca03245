"""A clustering as R saved it, and what an analysis says that it should hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.kernels import means_and_within
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.cluster.engine.search import State
from clustrd_py.cluster.engine.solution import Solution
from clustrd_py.cluster.methods.analysis import Analysis
from clustrd_py.cluster.methods.categorical import CategoricalAnalysis
from clustrd_py.cluster.results.base import fields_in_r
from clustrd_py.cluster.results.fits import FIT_CLASSES, numbers_of
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.releases.clustrd import CLUSTRD, Releases

# Relative errors above this are no rounding.
CLOSE = 1e-8
# The share of its loss that one k-means run may leave, as R caps it at 10 iterations.
LEFT_BY_KMEANS = 1e-3

# The kinds of axis of each field that a fit of R can have.
AXES = {
    name: declared.axes
    for fit_class in FIT_CLASSES.values()
    for name, declared in fields_in_r(fit_class).items()
}
COORDINATES = tuple(name for name, axes in AXES.items() if "dimension" in axes)
COUNTS = tuple(name for name, axes in AXES.items() if len(axes) == 1)
OF_COLUMNS = tuple(name for name in COORDINATES if AXES[name][0] in ("attribute", "category"))
OF_ROWS = tuple(name for name in (*COORDINATES, *COUNTS) if AXES[name][0] == "row")
# The fields that follow from the data and the partition, in the order in which they are checked.
NUMBERS = (*COUNTS, *COORDINATES, "criterion")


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
    # The releases of clustrd whose results have this form.
    releases: Releases = (CLUSTRD.current,)
    # Whether center and scale are in the file.
    says_scaling: bool = True

    @property
    def k(self) -> int:
        return len(self.centroid)

    @property
    def d(self) -> int:
        return self.obscoord.shape[1]

    @property
    def cluster(self) -> Floats:
        return self.labels.astype(np.float64) + 1

    def fields(self) -> dict[str, Floats]:
        """The saved values of the ``NUMBERS``."""
        return numbers_in({name: getattr(self, name) for name in NUMBERS})


def numbers_in(values: Mapping[str, Any]) -> dict[str, Floats]:
    """Those of the ``NUMBERS`` that are among ``values``, as arrays of floats."""
    present = (name for name in NUMBERS if values.get(name) is not None)
    return {name: np.array(values[name], float, ndmin=1) for name in present}


@dataclass(frozen=True)
class Data:
    """One reading of the saved data, and the differences that it takes to read them so."""

    frame: pd.DataFrame
    table: Table
    differences: frozenset[str] = frozenset()


@dataclass(frozen=True, kw_only=True)
class Derivation:
    """What R returns for these data and this partition, under one analysis.

    The solution's ``differences`` name the defects of R that shaped it. ``underived`` says which
    saved values could not be derived, and why. ``floors`` has the least scale of some fields.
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
    underived: Mapping[str, str] = field(default_factory=dict)
    floors: Mapping[str, float] = field(default_factory=dict)
    # Where R's defects leave the partition alone, the right solution for it.
    without_defects: Solution | None = None
    # Whether R names the centroids as the clusters were before it sorted them by size.
    keeps_old_numbers: bool = False
    # The releases of clustrd that give these numbers in this form.
    releases: Releases = (CLUSTRD.current,)

    def fields(self) -> dict[str, Floats]:
        """The derived values of the ``NUMBERS``."""
        values = numbers_in(numbers_of(self.solution))
        return values | {"attcoord": values["attcoord"][: len(self.saved.attcoord)]}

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
        relative = np.nan_to_num(np.abs(saved - derived) / scale, nan=np.inf, posinf=np.inf)
    return np.where((saved == derived) | (np.isnan(saved) & np.isnan(derived)), 0.0, relative)


@dataclass(frozen=True)
class Unscaled:
    """A solution of ``clusmca`` before gamma. No ``slack`` means that k-means saw other scores."""

    analysis: CategoricalAnalysis
    solution: Solution
    slack: float | None
    arbitrary_axes: bool
    without_defects: Solution | None = None
    underived: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        analysis: CategoricalAnalysis,
        design: Design,
        labels: Labels,
        scores: Floats,
        axes: Floats,
        loss: float,
        *,
        arbitrary_axes: bool,
    ) -> "Unscaled":
        """The method's own finish of a search that ended with these scores and (d, m) axes."""
        centres, within = means_and_within(scores, labels, int(labels.max()) + 1)
        end = State.plain(labels, scores, centres, axes, np.array(loss))
        return cls(analysis, analysis.finish(design, end), LEFT_BY_KMEANS * within, arbitrary_axes)

    def changed(self, **fields: Any) -> "Unscaled":
        return replace(self, solution=replace(self.solution, **fields))
