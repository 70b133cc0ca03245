"""The fields of a fit, and the ``*_fit`` functions, which take plain matrices."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from parity.references.expected import Defect, Rounding
from parity.references.pls import fit_defects
from parity.references.pls.arithmetic import lengths
from parity.references.pls.fit import NIPALS, PCR, DenseFit, FitMatrices, FitSettings
from parity.references.pls.results import (
    Array,
    FitDefect,
    Names,
    Quantity,
    Result,
    component_names,
    labelled,
    model_names,
    ratio,
)
from parity.references.pls.tables import NamedVariables, names_of
from parity.references.pls.validation import ExpectedValidation, offset_gain

# The arguments of each algorithm after X, Y and ncomp.
_USUAL = ("center", "stripped")
ALGORITHMS = {
    "kernelpls_fit": ("kernelpls", _USUAL),
    "widekernelpls_fit": ("widekernelpls", (*_USUAL, "tol", "maxit")),
    "simpls_fit": ("simpls", ("center", "orthScores", "stripped")),
    "oscorespls_fit": ("oscorespls", (*_USUAL, "tol", "maxit")),
    "cppls_fit": ("cppls", ("Y_add", *_USUAL, "lower", "upper", "trunc_pow", "weights")),
    "svdpc_fit": ("svdpc", _USUAL),
    "nipals_fit": ("nipalspls", (*_USUAL, "maxiter", "tol")),
    "nipalspc_fit": ("nipalspc", (*_USUAL, "maxiter", "tol")),
}
OPTIONS = {
    method: {*names} - {*_USUAL, "Y_add", "weights"} for method, names in ALGORITHMS.values()
}
# The last bits of the largest predictor add about 1e-31 of X's variance to any component.
LEAST_SHARE = 1e-22
_STRIPPED = ("coefficients", "Xmeans", "Ymeans", "gammas")


class Fitted(Result):
    """The result that a ``*_fit`` function should give: a fit with its labels."""

    validation: ExpectedValidation | None = None
    r_loses_name = False

    def __init__(
        self,
        fit: DenseFit,
        rows: Names,
        predictors: Names,
        responses: Names,
        stripped: bool = False,
    ) -> None:
        self.fit, self.rows, self.predictors, self.responses = fit, rows, predictors, responses
        self.method, self.ncomp, self._stripped = fit.recipe.method, fit.recipe.ncomp, stripped
        self.numbers = np.arange(1, self.ncomp + 1)
        super().__init__(self._fields, self, self._all_quantities, self._defects)

    @cached_property
    def fit_defects(self) -> list[FitDefect]:
        return fit_defects.of_model(self.fit)

    @property
    def slope_sizes(self) -> Array:
        """The spread of each response over that of each predictor."""
        return np.asarray(ratio(self.fit.y_spreads[:, None], self.fit.x_spreads[:, None, None]))

    @property
    def r_fits_as_first(self) -> Array:
        """The responses to which R's NIPALS gives the fit of the first (P1)."""
        return np.asarray((np.arange(len(self.fit.Ymeans)) > 0) & (self.method in NIPALS))

    def _fields(self) -> dict[str, Any]:
        fit, found, rows, responses = self.fit, self.fit.found, self.rows, self.responses
        components, models = component_names(self.numbers), model_names(self.numbers)
        fields = {
            "coefficients": labelled(fit.coefficients, self.predictors, responses, models),
            "scores": labelled(found.scores, rows, components),
            "loadings": labelled(found.loadings, self.predictors, components),
            "Yloadings": labelled(found.Yloadings, responses, components),
            "projection": labelled(found.projection, self.predictors, components),
            "Xmeans": labelled(fit.Xmeans, self.predictors),
            "Ymeans": labelled(fit.Ymeans, responses),
            "fitted_values": labelled(fit.explained + fit.Ymeans[:, None], rows, responses, models),
            "residuals": labelled(fit.residuals, rows, responses, models),
            "Xvar": labelled(found.Xvar, components),
            "Xtotvar": fit.Xtotvar,
        }
        if self.method not in PCR:
            fields["Yscores"] = labelled(found.Yscores, rows, components)
        if self.method not in (*PCR, "simpls"):
            fields["loading_weights"] = labelled(found.weights, self.predictors, components)
        for name, value in found.extras.items():
            if name in ("nits", "gammas", "canonical_correlations"):
                fields[name] = labelled(value, components)
            elif name == "A":
                fields[name] = labelled(value, None, components)
            elif name in ("smallNorm", "trunc_pow"):
                fields[name] = value
        return {k: v for k, v in fields.items() if k in _STRIPPED or not self._stripped}

    def _all_quantities(self) -> dict[str, Quantity]:
        fit, a = self.fit, self.numbers
        x_spreads, y_spreads = fit.x_spreads[:, None], fit.y_spreads[:, None]
        per_score = ratio(y_spreads * len(fit.X) ** 0.5, lengths(fit.found.scores))
        # R's CPPLS takes its own X scores out of the Y scores, which can leave nothing (P28).
        replayed = np.abs(fit.found.scores).max(axis=0) * (self.method == "cppls")
        return {
            "coefficients": Quantity("slopes", a, size=self.slope_sizes, by_predictor=True),
            "scores": Quantity("scores", a),
            "loadings": Quantity("loadings", a, size=x_spreads, by_predictor=True),
            "loading_weights": Quantity("weights", a, by_predictor=True),
            "projection": Quantity("projection", a, size=ratio(1.0, x_spreads), by_predictor=True),
            "Yscores": Quantity("Yscores", a, size=replayed),
            "Yloadings": Quantity("Yloadings", a, size=per_score),
            "Xmeans": Quantity("Xmeans", size=fit.x_spreads, by_predictor=True),
            "Ymeans": Quantity("Ymeans", size=fit.y_spreads),
            "fitted_values": Quantity("predictions", a, size=y_spreads, gain=offset_gain(fit)),
            "residuals": Quantity("residuals", a, size=y_spreads),
            "Xvar": Quantity("shares", a, size=LEAST_SHARE * fit.Xtotvar),
            "Xtotvar": Quantity("Xtotvar"),
            "nits": Quantity("steps", a, size=20.0),
            "gammas": Quantity("powers", a, size=1.0),
            "canonical_correlations": Quantity("shares", a, size=1e-4),
            "A": Quantity("mixes", a),
            "smallNorm": Quantity("used up", self.ncomp, gain=1e-6),
        }

    def _defects(self) -> Iterator[Defect]:
        if self.r_fits_as_first.any():
            yield Defect(
                "P1", dict.fromkeys(("fitted_values", "residuals"), self.r_fits_as_first[:, None])
            )


def algorithm(name: str, rounding: Rounding, /, *args: Any, **named: Any) -> Fitted:
    method, parameters = ALGORITHMS[name]
    given = dict(zip(("X", "Y", "ncomp", *parameters), args, strict=False)) | named
    table = NamedVariables(
        {k: given[k] for k in ("X", "Y", "Y_add", "weights") if given.get(k) is not None}
    )
    blocks = {key: table[key] for key in table.names}
    X, Y = blocks["X"], blocks["Y"]
    added = blocks["Y_add"].matrix if "Y_add" in blocks else None
    weights = blocks["weights"].values.ravel() if "weights" in blocks else None
    options = {key: value for key, value in given.items() if key in OPTIONS[method]}
    center, as_r = given.get("center", True), given.get("as_r", False)
    recipe = FitSettings(method, int(given["ncomp"]), center, False, as_r, options).as_released()
    fit = DenseFit(FitMatrices(X.matrix, Y.matrix, added, weights), recipe, rounding)
    rows = None if table.index is None else names_of(table.index)
    return Fitted(fit, rows, X.columns, Y.columns, given.get("stripped", False))


def field_of(model: Fitted, name: str) -> Result:
    return Result(
        lambda: model.fields().get(name), model, lambda: {"value": model.quantities[name]}
    )
