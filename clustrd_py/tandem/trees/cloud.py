"""The weighted points that a tree is made of: the rows of an analysis, or the columns of a CA."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.cluster.engine.reading import Table, as_frame, read_table
from clustrd_py.columns import name_rows
from clustrd_py.errors import ArgumentTypeError, DataError
from clustrd_py.rbase.arrays import Floats
from clustrd_py.tandem.ca import CAFit
from clustrd_py.tandem.decomposition import Decomposition
from clustrd_py.tandem.pca import PCA
from clustrd_py.tandem.results import FactorAnalysis

# Scores this close, relative to a typical row's distance from the centre, differ by rounding.
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points on the first ``dims`` axes of a decomposition."""

    analysis: FactorAnalysis
    decomposition: Decomposition
    dims: int
    is_plain: bool = False  # the user gave a table, and no analysis
    is_transposed: bool = False

    @classmethod
    def of(cls, res: Any, columns_of_ca: bool) -> "Cloud":
        """The rows of an analysis. For a table, its numeric columns are only turned."""
        if isinstance(res, CAFit) and columns_of_ca:
            return cls(res, _of_columns(res), res.decomposition.ncp, is_transposed=True)
        if isinstance(res, FactorAnalysis):
            return cls(res, res.decomposition, res.decomposition.ncp)
        try:
            frame = as_frame(res, "res")
        except ArgumentTypeError:
            raise ArgumentTypeError(
                "res must be a table, or the result of PCA, CA, MCA or FAMD, not "
                f"{type(res).__name__}."
            ) from None
        is_number = read_table(frame, "mixed").is_number
        if not is_number.any():
            raise DataError("res has no numeric column. For categories, use HCPC(MCA(data)).")
        turned = PCA(frame, scale_unit=False, ncp=math.inf, quali_sup=~is_number)
        return cls(turned, turned.decomposition, turned.decomposition.ncp, is_plain=True)

    @cached_property
    def scores(self) -> Floats:
        return without_rounding(self.decomposition.scores[:, : self.dims])

    @property
    def weights(self) -> Floats:
        """In a CA, a point weighs as much as its total."""
        found = self.decomposition
        return found.row_w * found.table.numbers.sum(axis=1) if self.has_counts else found.row_w

    @property
    def is_weighted(self) -> bool:
        return bool(np.ptp(self.weights) > _ROUNDING * self.weights.max())

    @property
    def has_counts(self) -> bool:
        return self.decomposition.metric.profiles

    @property
    def rows(self) -> pd.Index:
        return self.decomposition.table.rows

    @cached_property
    def data(self) -> pd.DataFrame:
        """The points as the user gave them, with their supplementary columns."""
        inputs = self.analysis.inputs
        if self.is_transposed:
            return inputs.data.iloc[:, inputs.columns].T
        return (
            inputs.data if len(inputs.rows) == len(inputs.data) else inputs.data.iloc[inputs.rows]
        )

    def analysed(self) -> pd.DataFrame:
        """``data`` as the analysis saw them: with gaps filled, and with R's names for levels."""
        if self.is_plain or self.has_counts:
            return self.data.copy()
        frame = self.data.copy()
        table = self.analysis.inputs.part(np.arange(frame.shape[1]))
        for at, values in zip(np.flatnonzero(table.is_number), table.numbers.T, strict=True):
            if frame.iloc[:, at].hasnans:
                frame.isetitem(at, values.copy())
        factors = zip(table.factors, self.analysis._level_names, strict=True)
        for at, (factor, names) in zip(np.flatnonzero(~table.is_number), factors, strict=True):
            frame.isetitem(
                at, pd.Categorical.from_codes(factor.codes.copy(), pd.Index(names), factor.ordered)
            )
        return frame

    def placed(self, table: Table, unseen_as_gap: bool) -> Floats:
        """The scores of new points."""
        if self.is_transposed:
            table = replace(table, numbers=table.numbers * self.analysis.inputs.row_w)
        if self.has_counts:
            usable = (table.numbers >= 0).all(axis=1) & table.numbers.any(axis=1)
            if not usable.all():
                raise DataError(
                    f"The counts are negative or all zero in {name_rows(table.rows, ~usable)}, "
                    "which a correspondence analysis cannot place."
                )
        return self.decomposition.project(table, unseen_as_gap)[:, : self.dims]

    def resampled(self, positions: NDArray[np.intp]) -> tuple["Cloud", Floats]:
        """The cloud of a new analysis of these points, and the scores of all the points in it."""
        refit = self.decomposition.refitted(positions)
        everyone = refit.project(self.decomposition.table, unseen_as_gap=True)
        return replace(self, decomposition=refit), everyone[:, : self.dims]


def without_rounding(scores: Floats) -> Floats:
    """Make the scores that are equal but for rounding equal, so that no machine can order them."""
    typical, settled = np.median(np.abs(scores).max(axis=1)), np.empty(scores.shape)
    for column, values in zip(settled.T, scores.T, strict=True):
        order = np.argsort(values)
        ranked = values[order]
        is_new = np.diff(ranked, prepend=-np.inf) > _ROUNDING * (typical + np.abs(ranked))
        column[order] = ranked[is_new][np.cumsum(is_new) - 1]
    return settled


def _of_columns(fit: CAFit) -> Decomposition:
    """The CA of the transposed table, whose rows lie where the columns of ``fit`` do."""
    found = fit.decomposition
    table, (n, p) = found.table, found.table.numbers.shape
    counts = table.numbers.T * found.row_w
    turned = Table(table.columns, table.rows, ("numeric",) * n, np.ones(n, bool), counts, ())
    other = Decomposition.of(turned, np.ones(p), found.metric, found.ncp)
    axes = found.standardized(found.scores) * np.sqrt(found.masses)[:, None]
    return replace(other, axes=np.ascontiguousarray(axes.T))
