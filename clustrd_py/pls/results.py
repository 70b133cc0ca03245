"""What a fitting algorithm gives, with each field declared once."""

from dataclasses import dataclass

import pandas as pd

from clustrd_py.fields import Cube, Field
from clustrd_py.pls.algorithms.problem import Rows
from clustrd_py.pls.dimnames import ModelDimnames
from clustrd_py.pls.solution import ModelArrays


@dataclass(frozen=True, eq=False, repr=False)
class StrippedFit:
    """What prediction needs: ``(X - Xmeans) @ coefficients[:, :, a] + Ymeans``."""

    arrays: ModelArrays
    """The fields as read-only NumPy arrays, without labels."""
    dimnames: ModelDimnames
    """The labels of the rows, the predictors and the responses."""
    differs_from_r: tuple[str, ...]
    """The differences from R that touch this result; ``clustrd-parity differences`` lists all."""

    coefficients = Field[Cube]("predictor", "response", "model")
    """The regression coefficients of the models with 1, 2, ... components."""
    Xmeans = Field[pd.Series]("predictor")
    """The means of the predictors, after any scaling. They are zero without centring."""
    Ymeans = Field[pd.Series]("response")
    """The means of the responses. They are zero without centring."""
    gammas = Field[pd.Series | None]("component", optional=True)
    """For cppls, the power that each component used."""

    def __repr__(self) -> str:
        (p, ncomp), m = self.arrays.projection.shape, len(self.arrays.Ymeans)
        return f"<{type(self).__name__}: {p} predictors, {m} responses, {ncomp} components>"


@dataclass(frozen=True, eq=False, repr=False)
class Fit(StrippedFit):
    """All that an algorithm gives. A field that the method lacks is None, as R's is NULL."""

    scores = Field[pd.DataFrame]("row", "component")
    """The X scores: the coordinates of the rows on the components."""
    loadings = Field[pd.DataFrame]("predictor", "component")
    """The X loadings: the slopes of the predictors on the scores."""
    loading_weights = Field[pd.DataFrame | None]("predictor", "component", optional=True)
    """The weights that make each score from what is left of X. SIMPLS and PCR have none."""
    Yscores = Field[pd.DataFrame | None]("row", "component", optional=True)
    """The combination of the responses that each component predicts. PCR has none."""
    Yloadings = Field[pd.DataFrame]("response", "component")
    """The slopes of the responses on the scores."""
    projection = Field[pd.DataFrame]("predictor", "component")
    """The weights that make the scores from the centred and scaled X itself."""
    fitted_values = Field[Cube]("row", "response", "model")
    """Each model's predictions for the training rows."""
    residuals = Field[Cube]("row", "response", "model")
    """The responses less ``fitted_values``."""
    Xvar = Field[pd.Series]("component")
    """The sum of squares of X that each component explains."""
    Xtotvar = Field[float]()
    """The total sum of squares of X, after any centring and scaling."""
    canonical_correlations = Field[pd.Series | None]("component", optional=True)
    """For cppls, each component's squared canonical correlation with the responses."""
    nits = Field[pd.Series | None]("component", optional=True)
    """For widekernelpls, the number of iterations that each component took."""
    A = Field[pd.DataFrame | None]("candidate", "component", optional=True)
    """For cppls, how each component combines the candidate weights, one for each response."""
    smallNorm = Field[Rows | None](optional=True)
    """For cppls, the positions of the predictors of which next to nothing was left."""
    trunc_pow = Field[bool | None](optional=True)
    """For cppls, whether the powers were truncated."""
