"""``update`` and ``crossval``, which fit a model again."""

from copy import copy
from dataclasses import replace
from typing import Any

from parity.references.expected import Defect, Part, Refusal, Rounding
from parity.references.pls.algorithms import OPTIONS, Fitted
from parity.references.pls.fit import METHODS
from parity.references.pls.models import Model
from parity.references.pls.segments import segments_for
from parity.references.pls.transforms import LEARNERS
from parity.references.pls.validation import ExpectedValidation


def update(rounding: Rounding, object: Model, formula: str | None = None, **changes: Any) -> Model:
    kept = dict(object.arguments)
    if formula is not None:
        changes["formula"] = object.frame.terms.updated(formula)
    if "segments" in changes:
        kept.pop("length_seg", None)
    if changes.get("method") in METHODS:  # the old method's options do not carry over
        stale = OPTIONS[object.method] - OPTIONS[changes["method"]]
        kept = {name: value for name, value in kept.items() if name not in stale}
    model = Model(rounding, object.function, kept | changes)
    if model.r_refits_by_svd:
        model.refit_differences = ("P8",)
        model.stops.append(Defect("P8", {"method": True}))
        if model.fit.has_gaps:  # R then drops those rows
            names = (*model.quantities, "validation", "nobj", "ncomp", "na_action", "y")
            model.stops.append(Defect("P8", dict.fromkeys(names, Part.WHOLE)))
    if formula is not None and model.frame.terms.needs_brackets:
        model.refit_differences += ("P66",)
        reach = dict.fromkeys((*model.quantities, "validation", "ncomp"), Part.WHOLE)
        model.stops.append(Defect("P66", reach, "Invalid number of components"))
    return model


def crossval(
    rounding: Rounding,
    object: Model,
    segments: Any = 10,
    segment_type: str = "random",
    length_seg: int | None = None,
    jackknife: bool = False,
    trace: Any = 15,
    *,
    seed: Any = None,
    n_jobs: int | None = None,
    data: Any = None,
) -> Model:
    frame, fit = object.frame, object.fit
    chosen = segments_for(frame.row_names, segments, segment_type, length_seg, seed)
    most = len(frame.X) - chosen.longest - 1
    if object.ncomp > most:
        raise Refusal("allow at most")
    object.skip_inner_draws(chosen, seed)
    refit_differences = {
        "P7": fit.has_gaps,
        "P8": object.r_refits_by_svd,
        "P52": any(node.function in LEARNERS for node in frame.terms.response.walk()),
        "P42": frame.is_relearned_by_r,
    }
    # The same fit, with nothing kept that was worked out from its old validation.
    model = copy(object)
    for cached in ("fit_defects", "quantities"):
        vars(model).pop(cached, None)
    Fitted.__init__(model, fit, object.rows, object.predictors, object.responses)
    model.validation = ExpectedValidation(
        fit.data,
        replace(fit.recipe, fits=len(chosen.rows) + 1),
        chosen,
        jackknife,
        rounding,
        lambda training: frame.relearned(training) / object.divisors,
        tuple(id_ for id_, arises in refit_differences.items() if arises),
    )
    stops = {
        ("P25", "dimnames"): jackknife and object.ncomp > 1,
        ("P26", "not found|undefined columns"): object.given["subset"] is not None,
        ("P26", "non-conformable|Invalid number of comp"): object.validation_name != "none",
    }
    model.stops = [*object.stops, *(Defect(i, r_error=e) for (i, e), on in stops.items() if on)]
    return model
