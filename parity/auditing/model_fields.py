"""The fields of a saved ``mvr`` beside those of a refit, and beside each other."""

from typing import Any

import numpy as np

from clustrd_py import pls
from clustrd_py.rfiles.fits.regression import SavedModel
from parity.alignment import Floats, best_signs
from parity.auditing.evidence import Comparison

OF_MATRICES = "Y ~ X"
SIGNED = ("scores", "loadings", "loading_weights", "Yscores", "Yloadings", "projection", "A")
_BY_COMPONENT = (
    "coefficients", *SIGNED, "fitted_values", "residuals", "Xvar", "gammas",
    "canonical_correlations", "nits", "validation$pred", "validation$PRESS", "validation$adj",
    "validation$gammas", "validation$coefficients",
)  # fmt: skip
_OTHERS = ("Xmeans", "Ymeans", "Xtotvar", "scale", "x", "y", "validation$PRESS0")
_COUNTS = ("ncomp", "nobj", "validation$ncomp")
_OF_ROWS = ("scores", "Yscores", "fitted_values", "residuals", "x", "y", "validation$pred")
_OF_PREDICTORS = ("coefficients", "loadings", "loading_weights", "projection", "Xmeans", "scale")
# A field this much smaller than the data that it comes from is mostly rounding error.
_SMALL = 1e-4


def refit_arguments(saved: SavedModel, model: pls.Mvr) -> dict[str, Any]:
    rows = model._needs_training()
    arguments: dict[str, Any] = {
        "formula": OF_MATRICES,
        "data": {"X": model._raw_predictors(), "Y": rows.Y},
    }
    arguments |= saved.options | {"method": saved.method, "Y_add": rows.Y_add}
    arguments |= {} if rows.weights is None else {"weights": rows.weights}
    if (validation := model.validation) is not None:
        arguments |= {"validation": "CV", "segments": validation.segments}
        arguments["jackknife"] = validation.coefficients is not None
    return arguments


def component_axis(name: str) -> int | None:
    if name.replace(".", "_") not in _BY_COMPONENT:
        return None
    return 2 if name == "validation$coefficients" else -1


def comparisons(saved: SavedModel, model: pls.Mvr, refit: pls.Mvr) -> list[Comparison]:
    """Every field that R saved, under R's name, with one sign for each component."""
    signs = best_signs(refit.scores.to_numpy(), saved.arrays["scores"])
    spread = np.sqrt(refit.Xtotvar / refit.nobj / len(refit.Xmeans))
    response = float(np.nanmax(np.abs(refit._Y)))
    floors = {"Xmeans": spread, "Ymeans": response, "residuals": response}
    found = []
    for name in (*_BY_COMPONENT, *_OTHERS, *_COUNTS):
        owner, _, key = name.rpartition("$")
        theirs = (saved.arrays.get(owner) or {} if owner else saved.arrays).get(key)
        if theirs is None or (owner and model.validation is None):
            continue
        value = getattr(refit.validation if owner else refit, key)
        ours = np.array(() if value is None else value, float, ndmin=1)
        if name in SIGNED and ours.ndim == 2:
            ours = ours * signs
        if name == "nits" and ours.shape == theirs.shape:  # rounding moves the stop by a few steps
            ours = np.where(np.abs(ours - theirs) <= 1 + ours / 20, theirs.round(), ours)
        labels = model._names.predictor if key in _OF_PREDICTORS else None
        found.append(
            Comparison(
                name.replace("_", "."),
                theirs,
                ours,
                "exact" if name in _COUNTS else _tolerance(saved),
                _SMALL * floors.get(name, 0.0),
                model._names.row if name in _OF_ROWS else labels,
                name in _OF_ROWS,
            )
        )
    return found


def identities(saved: SavedModel, model: pls.Mvr) -> list[Comparison]:
    """What holds among R's own fields whatever its defects, and with no need of the data."""
    arrays, Y = saved.arrays, model._Y[:, :, None]
    found = [
        _identity("residuals + fitted.values", arrays["residuals"], Y - arrays["fitted_values"], Y)
    ]
    if not saved.method.startswith("nipals"):
        steps = arrays["projection"][:, None] * arrays["Yloadings"]
        found.append(
            _identity("coefficients, by component", arrays["coefficients"], steps.cumsum(2), steps)
        )
    if not saved.method.startswith(("nipals", "wide")):
        sizes = (arrays["scores"] ** 2).sum(axis=0) * (arrays["loadings"] ** 2).sum(axis=0)
        found.append(_identity("Xvar, from the scores", arrays["Xvar"], sizes, sizes))
    if model.validation is not None:
        misses = (arrays["validation"]["pred"] - Y) ** 2
        press = np.nansum(misses, axis=0)
        found.append(
            _identity("PRESS, from pred", arrays["validation"]["PRESS"], press, _SMALL**2 * Y**2)
        )
    return found


def _identity(name: str, saved: Floats, implied: Floats, parts: Floats) -> Comparison:
    implied = np.where(np.isfinite(saved) & np.isfinite(implied), implied, saved)
    size = np.abs(parts[np.isfinite(parts)]).max(initial=0.0)
    return Comparison(f"({name})", saved, implied, "drifting", _SMALL * float(size))


def _tolerance(saved: SavedModel) -> str:
    if saved.method.startswith("nipals"):
        return "early stop"
    return "power search" if {"lower", "upper"} & saved.options.keys() else "drifting"
