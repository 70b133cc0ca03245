"""What the errors in each field are relative to, so that no value hides behind a larger one."""

from collections.abc import Mapping

import numpy as np

from parity.comparing.allowances import MARGIN
from parity.comparing.measure import Measured
from parity.comparing.tolerances import TOLERANCES
from parity.extend import Pair
from parity.references.pls.algorithms import Fitted
from parity.references.pls.arithmetic import EPS, lengths
from parity.references.pls.deflation import NOISE
from parity.references.pls.fit import PCR, DenseFit
from parity.references.pls.results import GROUP_OF, Array, Quantity, ratio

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
_ANY_NUMBER = 1e300  # but not NaN
# Where no identity bounds an arbitrary component, it stays within this many times the others.
_FAR_BEYOND = 1e4
_SIX_DIGITS = TOLERANCES["conditioning"].limit
_EARLY = 10  # so many components are too few for errors to compound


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
    """Allow each component what rounding does to it in a sound method."""
    fits = [model.fit, *(fit for fit, _ in (model.validation.folds if model.validation else ()))]
    # Fits x (models, components, Y scores, and the first two compounded) x components
    leeways = np.array([[*_leeway(fit), *_compounded(fit)] for fit in fits])
    determined = leeways[0].max(axis=0) <= _SIX_DIGITS

    def spread(quantity: Quantity, row: int) -> Array:
        return quantity.spread(leeways[0, row], leeways[1:, row] if model.validation else None)

    for name in pair.different():
        quantity, measured = quantities.get(name), pair.measured(name)
        if not quantity or quantity.kind not in GROUP_OF or measured.misfit:
            continue
        if not (measured.theirs and measured.tolerance.limit) or measured.theirs.is_text:
            continue
        if GROUP_OF[quantity.kind] == "components":
            leeway = spread(quantity, 1 + (quantity.kind == "Yscores"))
        else:
            leeway = np.minimum(spread(quantity, 0), _SIX_DIGITS)
        leeway = np.maximum(leeway, spread(quantity, 3 + (GROUP_OF[quantity.kind] == "components")))
        possible = _is_possible(measured, quantity.kind, model.fit, determined)
        pair.scale(name, leeway=np.where(leeway < 1, leeway, _ANY_NUMBER * possible))
    for row, what in enumerate(("scores and loadings", "Y scores", "whole model"), 1):
        if (loose := np.flatnonzero(leeways[0, row] > _SIX_DIGITS)).size:
            pair.note(
                f"From component {loose[0] + 1} on, rounding can move the {what} by more than "
                f"{_SIX_DIGITS:.0e}, and that much is allowed."
            )


def _is_possible(measured: Measured, kind: str, fit: DenseFit, determined: Array) -> Array:
    """For each of our values: could a component that rounding has picked have it?"""
    assert measured.ours
    assert measured.theirs
    left = fit.Xtotvar * (1 + _SIX_DIGITS) - fit.found.Xvar[determined].sum()
    expected = np.abs(measured.theirs.values)
    most = _FAR_BEYOND * expected[np.isfinite(expected)].max(initial=0.0)
    if measured.name == "Xvar":
        most = left
    elif measured.name == "scores" and fit.weights is None and not fit.x_gaps.any():
        most = 1.0 if fit.recipe.method == "simpls" else left**0.5
    elif kind == "weights":
        most = 1 + _SIX_DIGITS
    return np.asarray(np.abs(measured.ours.values) <= most)


def _compounded(fit: DenseFit) -> tuple[Array, Array]:
    """CPPLS's choice among several responses feeds on its own errors, step after step.

    So each model, and each component, is allowed the usual margin on what the last bits do.
    """
    late = np.arange(fit.recipe.ncomp) >= _EARLY
    if not late.any() or len(fit.found.extras.get("A", ())) < 2:
        return np.zeros(len(late)), np.zeros(len(late))
    of_components = MARGIN * fit.sensitivity * late
    # At full rank all routes end in the same model.
    last = min(of_components[-1], MARGIN * fit.last_sensitivity)
    return np.append(of_components[:-1], last), of_components


def _leeway(fit: DenseFit) -> tuple[Array, Array, Array]:
    """The relative error that is allowed in each model, each component and its Y scores."""
    found = fit.found
    sizes = np.square(lengths(found.scores))
    if fit.recipe.method in PCR:
        values = np.append(np.square(np.linalg.svdvals(fit.X)), 0.0)
        magnification = ratio(fit.Xtotvar, -np.diff(values)[: len(sizes)]) * (sizes > 0)
    else:
        magnification = ratio(fit.Xtotvar * np.square(lengths(found.projection)), sizes)
    # Working from X'X or XX' loses this much. docs/accuracy.md allows that up to six digits.
    through_products = np.cumsum(EPS * magnification)
    of_models = np.minimum(_MARGIN * through_products, _SIX_DIGITS)
    if fit.recipe.method in PCR or not found.count:
        return of_models, of_models, of_models
    # A weight is X'Y, so it is lost in the rounding of X'Y as that dwindles.
    x_left, y_left, covariance = found.left
    afresh = _MARGIN * EPS * ratio(x_left * y_left, covariance)
    by_subtraction = _MARGIN * EPS * ratio(x_left[0] * y_left[0], covariance)
    blurred = np.maximum.accumulate(np.maximum(afresh, np.minimum(by_subtraction, _SIX_DIGITS)))
    # Where Y dwindles to its rounding error, that decides which component is the last.
    share = y_left / y_left[0]
    undecided = share < 3 * NOISE
    undecided[found.count :] = share[found.count - 1] < 1e3 * NOISE
    # So it does where the last components explain no more than that error.
    explained = ratio(np.abs(found.Yloadings) * np.sqrt(sizes), lengths(fit.Y)[:, None]).max(axis=0)
    idle = np.maximum.accumulate(explained[::-1])[::-1] < 3 * NOISE
    undecided[: found.count] |= idle[: found.count]
    of_components = np.maximum(of_models, np.where(undecided | (blurred > 1e-2), np.inf, blurred))
    # The Y scores are Y less what has been fitted.
    of_fitted = _MARGIN * EPS * np.sqrt(np.maximum.accumulate(magnification))
    return of_models, of_components, np.maximum(of_components, ratio(of_fitted, share))


def _fits(values: Array, field: Array) -> bool:
    try:
        return np.broadcast_shapes(values.shape, field.shape) == field.shape
    except ValueError:
        return False
