"""How much each predictor matters to a model: VIP and the selectivity ratio."""

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import flag
from clustrd_py.pls.algorithms.components import dot, ratio
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.inputs import Whole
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
    sizes = np.square(arrays.scores[:, :size]).sum(axis=0)
    if flag("by_response", by_response):
        each = vip_scores(weights, Yloadings.T[:, :, None], sizes)
        return labels.table(each.T, names.predictor, names.response)
    return labels.vector(vip_scores(weights, Yloadings, sizes), names.predictor).rename("VIP")
