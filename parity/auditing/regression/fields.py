"""The fields of a saved ``mvr`` beside those of a refit, on the harness's scales."""

from dataclasses import replace
from typing import Any

import numpy as np

from clustrd_py import pls
from clustrd_py.rfiles.fits.regression.read import SavedModel
from parity.auditing.evidence import Comparison, bare
from parity.auditing.regression.names import AXES
from parity.comparing.fields import Fields
from parity.comparing.pair import Pair
from parity.references.pls.results import Quantity, ratio
from parity.suite.families.pls.scales import set_scales

_SIGNED = ("scores", "loadings", "loading_weights", "Yscores", "Yloadings", "projection", "A")
_COUNTS = ("ncomp", "nobj", "validation$ncomp")


def saved_fields(saved: SavedModel) -> Fields:
    """Under the harness's names, such as ``validation.PRESS``."""
    fields, validation = {}, saved.arrays.get("validation") or {}
    for name in (*AXES, "Xtotvar", *_COUNTS):
        owner, _, key = name.replace(".", "_").rpartition("$")
        if (values := (validation if owner else saved.arrays).get(key)) is not None:
            array = replace(bare(values), type="integer" if name in _COUNTS else "double")
            fields[f"{owner}.{key}".lstrip(".")] = array
    for j, powers in enumerate(validation.get("gammas", ()), 1):
        fields[f"validation.gammas.{j}"] = bare(powers)
    return fields


def in_r(name: str) -> str:
    """A field's name as R writes it."""
    name, _, fold = name.partition("gammas.")
    return name.replace(".", "$").replace("_", ".") + f"gammas[[{fold}]]" * bool(fold)


def component_axis(name: str) -> int | None:
    axes = "a" if "gammas" in name else AXES.get(name, "")
    return next((at for at, axis in enumerate(axes) if axis in "as"), None)


def beside(fields: Fields, ours: Fields, model: pls.Mvr, saved: SavedModel) -> Pair:
    """With no reference, and so with no allowance. ``model`` is the refit behind ``ours``."""
    searched = bool({"lower", "upper"} & saved.options.keys())
    tolerances = {"nits": "step counts", "*": "power search" if searched else "decomposition"}
    pair = Pair({name: ours[name] for name in fields if name in ours}, fields, tolerances)
    pair.flip("scores", dict.fromkeys(_SIGNED, 1))
    set_scales(pair, _quantities(model))
    pair.scale("validation.gammas", 1.0)
    return pair


def comparisons(pair: Pair, model: pls.Mvr) -> dict[str, Comparison]:
    """``model`` is the saved one, which has the labels."""
    found, labels = {}, {"n": model.dimnames.row, "p": model.dimnames.predictor}
    for name, saved in pair.theirs.items():
        first = AXES.get(in_r(name), "-")[0]
        rows = labels.get(first)
        rows = rows if rows is not None and len(rows) == len(saved.values) else None
        found[name] = Comparison.of(pair, name, in_r(name), labels=rows, of_rows=first == "n")
    return found


def spreads(model: pls.Mvr) -> tuple[Any, Any]:
    """Of the predictors and of the responses, in a column each."""
    X = model._needs_training().X / (np.asarray(model.scale) if model._recipe.scale else 1.0)
    centred = X - model.Xmeans.to_numpy(), model._Y - model.Ymeans.to_numpy()
    x, y = (np.sqrt(np.square(np.nan_to_num(part)).mean(axis=0))[:, None] for part in centred)
    return x, y


def _quantities(model: pls.Mvr) -> dict[str, Quantity]:
    """The natural size of each field, which the reference would take a fit of its own to give."""
    (x, y), n = spreads(model), model.nobj
    slopes = ratio(y, x[..., None])
    per_score = ratio(y * n**0.5, np.linalg.norm(model.scores.to_numpy(), axis=0))
    sizes = {
        "coefficients": ("slopes", slopes),
        "loadings": ("loadings", x),
        "projection": ("projection", ratio(1.0, x)),
        "Yloadings": ("Yloadings", per_score),
        "Xmeans": ("Xmeans", x[:, 0]),
        "Ymeans": ("Ymeans", y[:, 0]),
        "fitted_values": ("predictions", y),
        "residuals": ("residuals", y),
        "nits": ("steps", 20.0),
        "gammas": ("powers", 1.0),
        "canonical_correlations": ("shares", 1e-4),
        "validation.pred": ("predictions", y),
        "validation.coefficients": ("slopes", slopes[..., None]),
        "validation.PRESS": ("squares", n * y**2),
        "validation.adj": ("squares", y**2),
        **dict.fromkeys(("Xvar", "scale", "validation.PRESS0"), ("own", 0.0)),
    }
    return {name: Quantity(kind, size=size) for name, (kind, size) in sizes.items()}
