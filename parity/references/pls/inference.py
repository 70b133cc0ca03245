"""Variances of the coefficients."""

from typing import Any

import numpy as np
from scipy.special import betainc

from parity.references.expected import Defect, Part, Refusal, Rounding
from parity.references.pls.models import Model
from parity.references.pls.results import Array, Quantity, Result, labelled, model_names, ratio


class _Jackknife:
    """The spread of the coefficients over the folds, for the chosen model sizes."""

    def __init__(self, model: Model, ncomp: Any, use_mean: bool) -> None:
        if model.validation is None or not model.validation.jackknife:
            raise Refusal("no jackknife replicates")
        self.sizes = np.ravel(model.ncomp if ncomp is None else ncomp).astype(int)
        self.B = model.fit.coefficients[..., self.sizes - 1]
        replicates = model.validation.replicates[:, :, self.sizes - 1]
        self.folds = replicates.shape[-1]
        centre = replicates.mean(axis=-1) if use_mean else self.B
        self.deviations = (replicates - centre[..., None]) * np.sqrt(1 - 1 / self.folds)
        self.sd = np.linalg.norm(self.deviations, axis=-1)
        self.names = model.predictors, model.responses, model_names(self.sizes)
        self.of_model = self.sizes * (not use_mean)
        self.units = model.slope_sizes
        # An error in the replicates counts for more in their far smaller spread.
        self.largest = np.abs(ratio(replicates, self.units[..., None])).max(axis=(0, 3))
        self.gain = np.maximum(ratio(self.largest, ratio(self.sd, self.units).max(axis=0)), 1.0)
        self.stops = [Defect("P37", r_error="dim")] if self.B[..., 0].size == 1 else []


def var_jack(
    rounding: Rounding,
    object: Model,
    ncomp: Any = None,
    covariance: bool = False,
    use_mean: bool = True,
) -> Result:
    found = _Jackknife(object, ncomp, use_mean)
    values, size, gain = found.sd**2, found.units**2, found.gain
    names: tuple[Any, ...] = found.names
    if covariance:
        xs, ys, models = names
        flat = found.deviations.reshape(-1, len(models), found.folds, order="F")
        both = xs if len(ys) == 1 else ys if len(xs) == 1 else [f"{y}:{x}" for y in ys for x in xs]
        units = found.units.ravel("F")
        values, names = np.einsum("iak,jak->ija", flat, flat), (both, both, models)
        size, gain = np.outer(units, units)[..., None], gain.max(axis=0)
    quantity = Quantity("variances", found.of_model, found.sizes, None, size, gain, True)
    return Result(
        lambda: labelled(values, *names), object, lambda: {"value": quantity}, lambda: found.stops
    )


class ExpectedJackTest(Result):
    """The t tests that ``jack_test`` should give."""

    def __init__(
        self, rounding: Rounding, object: Model, ncomp: Any = None, use_mean: bool = True
    ) -> None:
        self._found = found = _Jackknife(object, ncomp, use_mean)
        self.B, self.sd, self.df, self.names = found.B, found.sd, found.folds - 1, found.names
        self.t: Array = found.B / found.sd
        self.p: Array = betainc(self.df / 2, 0.5, self.df / (self.df + self.t**2))
        super().__init__(self._fields, object, self._all_quantities, lambda: found.stops)

    def _fields(self) -> dict[str, Any]:
        arrays = {"coefficients": self.B, "sd": self.sd, "tvalues": self.t, "pvalues": self.p}
        return {k: labelled(v, *self.names) for k, v in arrays.items()} | {"df": self.df}

    def _all_quantities(self) -> dict[str, Quantity]:
        found = self._found
        sizes, units = found.sizes, found.units
        of_t = np.maximum(found.largest * units / self.sd, 1.0)
        of_p = of_t * (1 + np.minimum(self.t**2, self.df))
        return {
            "coefficients": Quantity("slopes", sizes, size=units, by_predictor=True),
            "sd": Quantity("slopes", found.of_model, sizes, None, units, found.gain, True),
            "tvalues": Quantity("tests", sizes, sizes, None, 1.0, of_t, True),
            "pvalues": Quantity("tests", sizes, sizes, None, 1e-16, of_p, True),
        }


def vcov(rounding: Rounding, object: Model, ncomp: int | None = None) -> Result:
    """The covariance of least squares on the first scores, carried back to the predictors."""
    if object.method != "svdpc":
        raise Refusal("svdpc only")
    fit, size, names = object.fit, int(ncomp or object.ncomp), object.predictors
    count = min(size, fit.found.count)
    df = len(fit.X) - count - fit.recipe.center
    if df < 1:
        raise Refusal("no residual degrees of freedom")
    axes = fit.found.projection[:, :count] / np.sqrt(fit.found.Xvar[:count])
    left = np.square(fit.residuals[..., size - 1]).sum(axis=0)
    values = (axes @ axes.T)[..., None] * left / df
    units = object.slope_sizes[..., 0]
    several, sizes = len(left) > 1, units[:, None] * units
    quantity = Quantity(
        "variances", size, size=sizes if several else sizes[..., 0], by_predictor=True
    )
    shaped = (values, names, names, object.responses) if several else (values[..., 0], names, names)
    defects = [Defect("P36", {"value": Part.WHOLE})] if several else []
    if count < size or fit.found.Xvar[count - 1] < 1e-14 * fit.found.Xvar[0]:
        defects.append(Defect("P14" if count < size else "P61", r_error="singular"))
    return Result(lambda: labelled(*shaped), object, lambda: {"value": quantity}, lambda: defects)
