"""How much each predictor matters to a model: VIP and the selectivity ratio."""

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import flag
from clustrd_py.pls import prediction
from clustrd_py.pls.algorithms.components import dot, ratio
from clustrd_py.pls.algorithms.problem import ROUNDING, Array
from clustrd_py.pls.detached import with_table
from clustrd_py.pls.inputs import Data, Whole
from clustrd_py.pls.labels import one_size
from clustrd_py.pls.model import Mvr, fitted_model


def vip_scores(weights: Array, Yloadings: Array, sizes: Array) -> Array:
    """VIP as (..., p), from the first rows of a stack of ``Components``.

    ``weights`` (..., A, p) are the loading weights, or the projection if the method has none.
    ``Yloadings`` is (..., A, m), and ``sizes`` (..., A) holds each t't.
    """
    explained = sizes[..., None] * dot(Yloadings, Yloadings)
    shares = ratio(explained, explained.sum(axis=-2, keepdims=True))
    squares = ratio(weights**2, dot(weights, weights))
    return np.asarray(np.sqrt(weights.shape[-1] * (shares * squares).sum(axis=-2)))


def vip(
    object: Mvr, ncomp: Whole | None = None, *, by_response: bool = False
) -> pd.Series | pd.DataFrame:
    """Variable importance in projection. Its squares average 1, so above 1 is above average.

    A predictor's squared weights are averaged over the components, each by how much of Y it
    explains. The weights are ``loading_weights``, as in plsVarSel's ``VIP``. SIMPLS and PCR have
    none, and use ``projection``, as mdatools' ``vipscores`` does.

    Args:
        object: a model.
        ncomp: the size of the model. By default the largest.
        by_response: give each response its own VIP. Otherwise they count by their variance.

    Returns:
        A value for each predictor. With ``by_response`` it is a table, predictor x response.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=datasets.load("mtcars"), scale=True)
        >>> pls.vip(fit, 2).round(2).to_dict()
        {'wt': 1.21, 'hp': 1.06, 'qsec': 0.65}
    """
    model = fitted_model(object)
    arrays, names, size = model.arrays, model.dimnames, one_size(model.ncomp, ncomp)
    weights = arrays.projection if arrays.loading_weights is None else arrays.loading_weights
    weights, Yloadings = weights.T[:size], arrays.Yloadings.T[:size]
    sizes = arrays.score_squares[:size]
    if model.method == "cppls":  # its scores lack any weights of the rows, which Xvar has
        sizes = ratio(arrays.Xvar[:size], np.square(arrays.loadings[:, :size]).sum(axis=0))
    if flag("by_response", by_response):
        each = vip_scores(weights, Yloadings.T[:, :, None], sizes)
        return labels.table(each.T, names.predictor, names.response)
    return labels.vector(vip_scores(weights, Yloadings, sizes), names.predictor).rename("VIP")


def selratio(
    object: Mvr, ncomp: Whole | None = None, *, data: Data | None = None
) -> pd.Series | pd.DataFrame:
    """The selectivity ratio, as mdatools' ``selratio`` gives it.

    Each predictor is regressed on the model's fitted values. The ratio is the variance that they
    explain over the variance that they leave, so 1 means half. A constant predictor gets 0.

    Args:
        object: a model.
        ncomp: the size of the model. By default the largest.
        data: the training table, for a model that was fitted with ``model=False``.

    Returns:
        A value for each predictor. Several responses make it a table, predictor x response.

    Examples:
        >>> from clustrd_py import datasets, pls
        >>> fit = pls.plsr("mpg ~ wt + hp + qsec", 2, data=datasets.load("mtcars"), scale=True)
        >>> pls.selratio(fit, 2).round(2).to_dict()
        {'wt': 8.05, 'hp': 3.12, 'qsec': 0.25}
    """
    model = with_table(fitted_model(object), data)
    raw, names, size = model.training.predictors(), model.dimnames, one_size(model.ncomp, ncomp)
    X, seen = prediction.standardised(model, raw), ~np.isnan(raw)
    weights = model.training.rows().weights
    weights = np.ones(len(X)) if weights is None else weights
    noise, ratios = ROUNDING**2 * weights @ np.square(X + model.arrays.Xmeans), []
    for fitted in (X @ prediction.of_sizes(model.arrays, [size])[:, :, 0]).T:
        part = np.outer(fitted, ratio(weights * fitted @ X, weights * fitted**2 @ seen)) * seen
        explained, left = weights @ np.square(part), weights @ np.square(X - part)
        finite = np.where(left > noise, ratio(explained, left), np.inf)
        ratios.append(np.where(explained > noise, finite, 0.0))
    if len(ratios) > 1:
        return labels.table(np.column_stack(ratios), names.predictor, names.response)
    return labels.vector(ratios[0], names.predictor).rename("selectivity ratio")
