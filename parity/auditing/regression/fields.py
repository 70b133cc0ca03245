"""The fields of a saved ``mvr`` beside those of a refit, on the harness's scales."""

from dataclasses import replace
from typing import Any

import numpy as np

from clustrd_py import pls
from clustrd_py.fields import fields_of
from clustrd_py.rfiles.fits.regression.read import SavedModel
from parity.auditing.evidence import Comparison, bare
from parity.comparing.fields import Fields
from parity.comparing.pair import Pair
from parity.references.pls.results import Quantity, ratio
from parity.suite.families.pls.declared import SIGNED_FIELDS
from parity.suite.families.pls.scales import set_scales


def _axes_in_r(result_class: type, prefix: str = "") -> dict[str, tuple[str, ...]]:
    """Of the arrays that R has too. Those that run over components come first in a report."""
    arrays = [field for field in fields_of(result_class).values() if field.in_r and field.axes]
    arrays.sort(key=lambda field: _BY_COMPONENT.isdisjoint(field.axes))
    return {prefix + field.r_name: field.axes for field in arrays}


_BY_COMPONENT = {"component", "model"}
AXES = _axes_in_r(pls.Mvr) | _axes_in_r(pls.Validation, "validation$")
"""The kinds of the axes of each array, under its name in R."""
del AXES["validation$gammas"]  # R has a list there, with a vector for each fold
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
    name = name.replace(".", "$").replace("_", ".")
    return f"{name}gammas[[{fold}]]" if fold else name


def component_axis(name: str) -> int | None:
    """The axis of a field, named as in R, that runs over the components or the model sizes."""
    axes = ("component",) if "gammas" in name else AXES.get(name, ())
    return next((at for at, axis in enumerate(axes) if axis in _BY_COMPONENT), None)


def depends_on_predictors() -> list[str]:
    """The fields of a model that change if its predictors do."""
    kinds = {"predictor", *_BY_COMPONENT}
    arrays = [name for name, field in fields_of(pls.Mvr).items() if kinds & set(field.axes)]
    return [*arrays, "Xtotvar", "validation"]


def paired_with_refit(fields: Fields, ours: Fields, model: pls.Mvr, saved: SavedModel) -> Pair:
    """Pair the saved ``fields`` with ``ours``, those of the refit ``model``, with no allowance."""
    searched = bool({"lower", "upper"} & saved.options.keys())
    tolerances = {"nits": "step counts", "*": "power search" if searched else "decomposition"}
    pair = Pair({name: ours[name] for name in fields if name in ours}, fields, tolerances)
    pair.flip("scores", dict.fromkeys(SIGNED_FIELDS, 1))
    set_scales(pair, _quantities(model))
    pair.scale("validation.gammas", 1.0)
    return pair


def comparisons(pair: Pair, model: pls.Mvr) -> dict[str, Comparison]:
    """A comparison for each field. ``model`` is the saved one, which has the labels."""
    found, labels = {}, {"row": model.dimnames.row, "predictor": model.dimnames.predictor}
    for name, saved in pair.theirs.items():
        first = AXES.get(in_r(name), ("",))[0]
        rows = labels.get(first)
        rows = rows if rows is not None and len(rows) == len(saved.values) else None
        found[name] = Comparison.of(pair, name, in_r(name), labels=rows, of_rows=first == "row")
    return found


def spreads(model: pls.Mvr) -> tuple[Any, Any]:
    """The root mean squares of the centred predictors and responses, in a column each."""
    X = model.training.rows().X / (np.asarray(model.scale) if model.recipe.scale else 1.0)
    centred = X - model.Xmeans.to_numpy(), model.training.Y - model.Ymeans.to_numpy()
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
