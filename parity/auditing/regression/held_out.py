"""What components made of rounding error [P14] cannot do to predictions."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.stats import binom

from clustrd_py import pls
from parity.auditing.evidence import Comparison
from parity.auditing.impact import MATERIAL
from parity.auditing.regression.fields import spreads
from parity.comparing.verdicts import FieldResult, Verdict

_BEYOND_CHANCE = 1e-6
# Shares of the response's spread: no step at all, and no difference to speak of.
_NO_STEP, _AGREES = 1e-13, 1e-6
# The kernel method's steps are then at most this many times the rounding error.
_WORST_CONDITION = 1e7


def beyond_rounding(fields: dict[str, Comparison], model: pls.Mvr) -> Iterator[FieldResult]:
    """The predictions that are wrong in a way that no empty component explains."""
    rows = np.arange(model.nobj)
    for name in ("fitted_values", "validation.pred"):
        field = fields.get(name)
        if field is None or not field.wrong.any() or len(field.saved) != len(rows):
            continue
        if field.saved.shape != field.recomputed.shape:
            continue
        moved, folds, fault = _moved_by_empty(field, model), [(rows, rows)], ""
        if name == "validation.pred":
            if model.validation is None:
                continue
            folds = [(np.delete(rows, held), held) for held in model.validation.segments]
            fault = _nears_responses(field, moved, model.training.Y)
        if fault := fault or _leaves_coefficients(field, moved, model, folds):
            yield field.result(Verdict.DIFFERENT, fault)


def _moved_by_empty(field: Comparison, model: pls.Mvr) -> Any:
    """Where a saved value leaves the right one, which it had reached by the last real component."""
    spread = spreads(model)[1]
    right, errors = field.recomputed, np.abs(field.saved - field.recomputed) / spread
    empty = np.abs(right - right[..., -1:]) / spread <= _NO_STEP
    reached = np.logical_or.accumulate(empty & (errors <= _AGREES), axis=2)
    return np.where(reached & empty & np.isfinite(errors), errors, 0.0)


def _nears_responses(field: Comparison, moved: Any, Y: Any) -> str:
    """A change that ignores the responses brings a prediction nearer at most half the time."""
    changed = moved > _AGREES
    saved, right = (np.abs(x - Y[..., None]) for x in (field.saved, field.recomputed))
    tried, nearer = changed.sum(axis=0), (changed & (saved < right)).sum(axis=0)
    ratio = np.sqrt(np.nansum(saved**2, axis=0) / np.nansum(right**2, axis=0))
    chance = binom.sf(nearer - 1, tried, 0.5) * np.count_nonzero(tried)
    found = np.argwhere((tried > 0) & (chance < _BEYOND_CHANCE) & (ratio < 1 - MATERIAL))
    if not len(found):
        return ""
    at = tuple(found[0])
    return (
        f"Component {at[1] + 1} is empty, yet it brings {nearer[at]} of {tried[at]} held-out "
        "predictions nearer to their responses. Rounding error cannot do that."
    )


def _leaves_coefficients(field: Comparison, moved: Any, model: pls.Mvr, folds: Any) -> str:
    """The kernel method steps by what is left of X'Y, over the variance of a direction of X."""
    if model.method != "kernelpls":
        return ""
    X = model.training.predictors() / (1.0 if model.scale is None else np.asarray(model.scale))
    for training, predicted in folds:
        large = (moved[predicted] > MATERIAL).any(axis=(0, 1))
        if large.any() and len(training) > X.shape[1] and np.isfinite(X).all():
            singular = np.linalg.svd(X[training] - X[training].mean(axis=0), compute_uv=False)
            if np.linalg.norm(X) < _WORST_CONDITION * singular[-1]:
                return (
                    f"Component {large.argmax() + 1} is empty, yet it moves {field.name}. R's "
                    "kernel method keeps its coefficients while X has full rank."
                )
    return ""
