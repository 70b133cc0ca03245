"""What the errors in each field are relative to, so that no value hides behind a larger one."""

from collections.abc import Mapping

import numpy as np

from parity.extend import Pair
from parity.references.pls.algorithms import Fitted
from parity.references.pls.arithmetic import EPS, lengths
from parity.references.pls.fit import PCR, Fit
from parity.references.pls.results import GROUP_OF, Array, Quantity, ratio
from parity.tolerances import TOLERANCES

# These share a scale down each column, once each value is divided by its natural size. Below
# this share of that size, a whole column counts as zero.
_BY_COLUMN = {
    "slopes": 1e-4, "variances": 1e-6, "Yloadings": 1e-3, "loadings": 0.0, "projection": 0.0,
}  # fmt: skip
_EACH_ON_ITS_OWN = (
    *("own", "Xmeans", "Ymeans", "scale", "shares", "tests", "errors", "squares", "steps"),
    "powers",
)
# A method that is stable errs by a few times the first-order estimate.
_MARGIN = 30


def set_scales(pair: Pair, quantities: Mapping[str, Quantity]) -> None:
    for name, quantity in quantities.items():
        kind, size, theirs = quantity.kind, np.asarray(quantity.size), pair.theirs.get(name)
        if theirs is None or theirs.is_text:
            continue
        if kind in _BY_COLUMN:
            pair.scale(name, _BY_COLUMN[kind] * size, units=ratio(1.0, size))
        elif kind == "squares" and _fits(size, theirs.values):
            # An error in the residuals moves their squares by the residuals times that error.
            pair.scale(name, np.sqrt(np.abs(theirs.values) * size) + 1e-6 * size, along=())
        else:
            pair.scale(name, size, along=() if kind in _EACH_ON_ITS_OWN else None)


def allow_for_conditioning(pair: Pair, quantities: Mapping[str, Quantity], model: Fitted) -> None:
    """Widen the scale of each component by what rounding does to it in a sound method."""
    of_model = _leeway(model.fit)
    folds = [_leeway(fit) for fit, _ in model.validation.folds] if model.validation else []
    for name in pair.different():
        quantity, measured = quantities.get(name), pair.measured(name)
        if not quantity or quantity.kind not in GROUP_OF or measured.misfit:
            continue
        if not (measured.theirs and measured.tolerance.limit) or measured.theirs.is_text:
            continue
        at = int(GROUP_OF[quantity.kind] == "components")
        leeway = quantity.spread(of_model[at], np.array([f[at] for f in folds]) if folds else None)
        if not at:
            leeway = np.minimum(leeway, TOLERANCES["conditioning"].limit)
        scale = measured.scale.of(measured.theirs.values)
        if _fits(leeway, scale):
            widened = np.where(leeway < 1, scale * leeway / measured.tolerance.limit, np.inf)
            pair.scale(name, widened)
    loose = np.flatnonzero(of_model[1] > TOLERANCES["conditioning"].limit)
    if loose.size:
        pair.note(
            f"From component {loose[0] + 1} so little covariance is left that rounding moves the "
            "scores and loadings by more than 1e-6. They are held to that, and the coefficients "
            "and predictions to six digits or more."
        )


def _leeway(fit: Fit) -> tuple[Array, Array]:
    """The relative error that is allowed in each model, and in each component."""
    found, promised = fit.found, TOLERANCES["conditioning"].limit
    sizes = np.square(lengths(found.scores))
    if fit.recipe.method in PCR:
        values = np.append(np.square(np.linalg.svdvals(fit.X)), 0.0)
        magnification = ratio(fit.Xtotvar, -np.diff(values)[: len(sizes)]) * (sizes > 0)
    else:
        magnification = ratio(fit.Xtotvar * np.square(lengths(found.projection)), sizes)
    # Working from X'X or XX' loses this much. docs/accuracy.md allows that up to six digits.
    through_products = np.cumsum(EPS * magnification)
    of_models = np.minimum(_MARGIN * through_products, promised)
    if fit.recipe.method in PCR or not found.count:
        return of_models, of_models
    # A weight is X'Y, so it is lost in the rounding of X'Y as that dwindles.
    x_left, y_left, covariance = found.left
    if through_products[-1] < promised:
        x_left, y_left = x_left[:1], y_left[:1]
    blurred = np.maximum.accumulate(_MARGIN * EPS * ratio(x_left * y_left, covariance))
    return of_models, np.maximum(of_models, np.where(blurred < 1e-2, blurred, np.inf))


def _fits(values: Array, field: Array) -> bool:
    try:
        return np.broadcast_shapes(values.shape, field.shape) == field.shape
    except ValueError:
        return False
