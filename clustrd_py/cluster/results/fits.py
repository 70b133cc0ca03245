"""The results of ``cluspca``, ``clusmca`` and ``cluspcamix``, and how a solution becomes one."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.cluster.engine.solution import Rule, Solution
from clustrd_py.cluster.methods.analysis import Analysis
from clustrd_py.cluster.methods.categorical import CategoricalAnalysis
from clustrd_py.cluster.results.coordinates import ClusterFit
from clustrd_py.cluster.results.dimnames import FitDimnames
from clustrd_py.differences import in_order
from clustrd_py.fields import Field, fields_of


@dataclass(frozen=True, eq=False, repr=False)
class ClusPCAFit(ClusterFit):
    """The result of ``cluspca``. ``attcoord`` holds the loadings."""

    scale = Field[bool]()
    """Whether the numeric columns were divided by their standard deviations."""
    center = Field[bool]()
    """Whether their means were subtracted."""
    alpha = Field[float](in_r=False)
    """The weight of the reduction against the clustering: 0 is FKM, 0.5 RKM, and 1 tandem."""
    rotation = Field[str](in_r=False)
    """The rotation of the loadings: ``"none"``, ``"varimax"`` or ``"promax"``."""

    _reduction = "PCA"


@dataclass(frozen=True, eq=False, repr=False)
class ClusPCAMixFit(ClusPCAFit):
    """The result of ``cluspcamix``.

    ``attcoord`` holds the loadings of the numeric columns. With ``nclus=1``, as in R, it holds
    those of the categories too.
    """

    attcatcoord = Field[pd.DataFrame | None]("category", "dimension", optional=True)
    """The positions of the categories among the scores. None with ``nclus=1``, or no factors."""

    _reduction = "PCAMIX"


@dataclass(frozen=True, eq=False, repr=False)
class ClusMCAFit(ClusterFit):
    """The result of ``clusmca``. ``attcoord`` has a row for each ``variable.level``.

    An absolute contribution is a point's share of a dimension, so each column sums to 1.
    A relative one is a dimension's share of the point's squared distance from the origin in the
    ``ndim`` dimensions, so each row sums to 1 (and is NaN for a point at the origin).
    """

    analysis: CategoricalAnalysis

    alphak = Field[float](in_r=False)
    """For MCAk, the weight of MCA against k-means."""
    gamma = Field[bool](in_r=False)
    """Whether rows and categories were rescaled to a like spread."""

    _reduction = "MCA"

    @Field[pd.DataFrame]("row", "dimension", in_r=False)
    def absobscontr(self) -> pd.DataFrame:
        """Absolute contributions of the rows."""
        return _shares(self.obscoord**2, axis=0)

    @Field[pd.DataFrame]("cluster", "dimension", in_r=False)
    def abscluscontr(self) -> pd.DataFrame:
        """Absolute contributions of the centroids, weighted by cluster size."""
        return _shares((self.centroid**2).mul(self.size, axis=0), axis=0)

    @Field[pd.DataFrame]("attribute", "dimension", in_r=False)
    def absattcontr(self) -> pd.DataFrame:
        """Absolute contributions of the categories, weighted by their counts."""
        return _shares((self.attcoord**2).mul(self.rule.coding.counts, axis=0), axis=0)

    @Field[pd.DataFrame]("row", "dimension", in_r=False)
    def relobscontr(self) -> pd.DataFrame:
        """Relative contributions of the rows."""
        return _shares(self.obscoord**2, axis=1)

    @Field[pd.DataFrame]("cluster", "dimension", in_r=False)
    def relcluscontr(self) -> pd.DataFrame:
        """Relative contributions of the centroids."""
        return _shares(self.centroid**2, axis=1)

    @Field[pd.DataFrame]("attribute", "dimension", in_r=False)
    def relattcontr(self) -> pd.DataFrame:
        """Relative contributions of the categories, in principal coordinates."""
        arrays = self.arrays
        if len(arrays.size) == 1:
            inertia = (arrays.obscoord**2).sum(axis=0)
        else:
            inertia = self.analysis.category_inertia(arrays.obscoord, arrays.centroid, arrays.size)
        return _shares(self.attcoord**2 * inertia, axis=1)


# The result of each public function.
FIT_CLASSES: dict[str, type[ClusterFit]] = {
    "cluspca": ClusPCAFit,
    "clusmca": ClusMCAFit,
    "cluspcamix": ClusPCAMixFit,
}


def fit_of(
    analysis: Analysis,
    odata: pd.DataFrame,
    table: Table,
    design: Design,
    solution: Solution,
    seed: int | None,
) -> ClusterFit:
    """The public result for a solution. It keeps ``odata`` itself, so the caller copies that."""
    fit_class: type = FIT_CLASSES[analysis.method.function]
    k, d = solution.centroids.shape
    options = {name: x for name, x in vars(analysis).items() if name in fields_of(fit_class)}
    values = numbers_of(solution) | {
        "odata": odata,
        "method": analysis.method.name,
        "nstart": analysis.nstart if k > 1 else 1,
        "start_criteria": solution.criteria,
        "seed": seed,
        "differs_from_r": in_order(solution.differences),
        "may_differ_from_r": in_order(analysis.possible_differences(table, k, d)),
    }
    short = analysis.method.reading == "mixed" and not analysis.release.has("mixed_one_table")
    return fit_class(
        SimpleNamespace(**options | values),
        FitDimnames({"row": table.rows}, table.columns, table.is_number, design.coding, short),
        analysis,
        Rule.of(design, solution.assignment_axes, solution.labels),
    )


def numbers_of(solution: Solution) -> dict[str, Any]:
    """A solution under the names of the fields, as R divides and counts it."""
    attributes, categories = solution.attributes, solution.categories
    coordinates = {
        "obscoord": solution.scores,
        "attcoord": attributes if categories is None else attributes[: -len(categories)],
        "centroid": solution.centroids,
        "attcatcoord": categories,
    }
    return {
        # Copies, as a view would keep the whole batch of starts in memory.
        **{name: x.copy(order="F") for name, x in coordinates.items() if x is not None},
        "cluster": solution.labels.astype(np.int64) + 1,
        "size": np.bincount(solution.labels),
        "criterion": solution.criterion,
    }


def _shares(squares: pd.DataFrame, axis: int) -> pd.DataFrame:
    return squares.div(squares.sum(axis=axis), axis=1 - axis)
