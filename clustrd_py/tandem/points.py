"""The parts of a factor analysis's result: sets of points, the singular vectors, the settings."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from clustrd_py.cluster.results.base import fields_in_r
from clustrd_py.cluster.results.dimnames import ClusterDimnames
from clustrd_py.cluster.results.text import available, rounded
from clustrd_py.display import Printable, Summary
from clustrd_py.fields import Field

_ROWS_SHOWN = 10


@dataclass(frozen=True, eq=False, repr=False)
class ResultPart(Printable):
    """One of the lists inside R's result. A field that it lacks is None."""

    arrays: Any
    dimnames: ClusterDimnames

    def _present(self) -> list[str]:
        held = dir(self.arrays)  # which computes nothing
        return [name for name in fields_in_r(type(self)) if name in held]

    def _printed(self) -> Summary:
        return Summary((available(self._present()).lstrip(),))


@dataclass(frozen=True, eq=False, repr=False)
class PointSet(ResultPart):
    """Rows, columns or categories, and where they lie on the axes of a factor analysis.

    The fields are read-only. One that does not apply to these points is None.
    """

    coord = Field[pd.DataFrame]("point", "dimension")
    """The coordinates."""
    cor = Field[pd.DataFrame]("point", "dimension", optional=True)
    """The correlation of each numeric column with each axis."""
    cos2 = Field[pd.DataFrame]("point", "dimension", optional=True)
    """The share of each point's squared distance from the centre that each axis shows."""
    contrib = Field[pd.DataFrame]("point", "dimension", optional=True)
    """The percentage of each axis's variance that each active point makes."""
    dist = Field[pd.Series]("point", optional=True)
    """The distance from the centre, over all dimensions."""
    inertia = Field[pd.Series]("point", optional=True)
    """The mass times the squared distance. These add up to the sum of the eigenvalues."""
    v_test = Field[pd.DataFrame]("point", "dimension", optional=True)
    """How many standard errors each category is from the centre."""
    eta2 = Field[pd.DataFrame]("variable", "dimension", optional=True)
    """The share of each axis's variance that lies between the categories of each variable."""
    coord_sup = Field[pd.DataFrame]("supplementary", "dimension", optional=True)
    """In the ``var`` of a FAMD, ``coord`` for the supplementary variables."""
    cos2_sup = Field[pd.DataFrame]("supplementary", "dimension", optional=True)
    """In the ``var`` of a FAMD, ``cos2`` for the supplementary variables."""

    def _printed(self) -> Summary:
        coord = self.coord
        more = [f" ... and {len(coord) - _ROWS_SHOWN:,} more"] if len(coord) > _ROWS_SHOWN else []
        shown = rounded(coord.head(_ROWS_SHOWN), 3)
        return Summary(("Coordinates:", shown, *more, available(self._present())))


@dataclass(frozen=True, eq=False, repr=False)
class SingularVectors(ResultPart):
    """The weighted singular value decomposition of the centred table."""

    vs = Field[pd.Series]("position")
    """The singular values, which are the roots of the eigenvalues."""
    U = Field[pd.DataFrame]("point", "dimension")
    """The coordinates of the rows, scaled to a weighted variance of 1."""
    V = Field[pd.DataFrame]("column", "dimension")
    """The loadings of the columns, scaled to a weighted sum of squares of 1."""


@dataclass(frozen=True, eq=False, repr=False)
class AnalysisSettings(ResultPart):
    """The weights, means and scales that a factor analysis used."""

    ncp = Field[int]()
    """The number of dimensions that are kept."""
    row_w = Field[pd.Series]("point")
    """The weights of the active rows. In a PCA or a FAMD their sum is 1."""
    row_w_init = Field[pd.Series]("point", optional=True)
    """In a PCA or a FAMD, the weights as they were given."""
    col_w = Field[pd.Series]("column", optional=True)
    """In a PCA or a FAMD, the weights of the columns."""
    scale_unit = Field[bool](optional=True)
    """In a PCA, whether the columns were standardized."""
    centre = Field[pd.Series]("column", optional=True)
    """In a PCA or a FAMD, the means of the columns and the shares of the categories."""
    ecart_type = Field[pd.Series]("column", optional=True)
    """In a PCA or a FAMD, what the numeric columns were divided by, and 0 for a category."""
    marge_row = Field[pd.Series]("point", optional=True)
    """In a CA or an MCA, the masses of the rows."""
    marge_col = Field[pd.Series]("column", optional=True)
    """In a CA or an MCA, the masses of the columns or categories."""
    N = Field[float](optional=True)
    """In a CA or an MCA, the weighted total of the table."""
