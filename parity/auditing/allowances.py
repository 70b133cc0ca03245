"""Why a field of an ``mvr`` may differ from the refit without having been changed.

An excuse comes from the data and the call. The saved numbers, which are in question, give none.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from clustrd_py import pls
from clustrd_py.differences import REGISTER, in_order
from clustrd_py.pls.algorithms.methods import PCR_METHODS
from clustrd_py.rfiles.fits.regression import SavedModel
from parity.auditing import model_fields
from parity.auditing.evidence import Comparison
from parity.fields import matches
from parity.tolerances import TOLERANCES
from parity.verdicts import FieldResult, Verdict

_DRIFTING = {"simpls": "P45", "widekernelpls": "P55"}
_EPS = float(np.finfo(float).eps)
# R may lose this many times as much as our own estimate of the rounding error.
_MARGIN = 100
# R's wide kernel method was seen to lose 5,000 times the estimate of its drift.
_DRIFT_MARGIN = 10_000
_TIE = 1e-6
# These spoil the components, and no other fields.
_OF_COMPONENTS = ("P9", "P10", "P14", "P15", "P53", "P54")
_SCORE_FIELDS = ("value", "value@explvar", "CV", "test")
_OF_ROWS = ("fitted_values", "residuals", "val", "SSE", "value")
AFFECTS = {
    "P1": _OF_ROWS,
    "P2": ("validation.pred", "validation.PRESS", "validation.adj", "val", "SSE", "value"),
    "P3": ("value", "value@explvar", "test"),
    "P5": ("validation.PRESS0", "validation.adj", "val", "SSE", "SST", "nobj", "value"),
    "P7": ("validation", "val", "SSE", "value"),
    "P28": ("Yscores", "value"),
    "P29": _SCORE_FIELDS,
    "P30": _SCORE_FIELDS,
    "P32": ("value@explvar", "test@explvar", "value"),
    "P33": ("value@explvar", "CV@explvar", "value"),
    "P44": ("val", "SSE"),
    "P52": ("validation", "val"),
}


@dataclass(frozen=True)
class Allowances:
    """``refit`` has R's numbers where they can be replayed, and ``right`` the right ones."""

    saved: SavedModel
    model: pls.Mvr
    refit: pls.Mvr
    right: pls.Mvr
    lacking: dict[str, str]

    def judge(self, field: Comparison) -> FieldResult:
        if not field.wrong.any():
            corrected = self._against_right[field.name]
            if corrected.wrong.any() and (ids := self._entries(field, "replay")):
                detail = f"{', '.join(in_order(ids))}: equal to R's own result, which is wrong."
                return corrected.result(Verdict.KNOWN, detail)
            return field.result()
        for start, reason in self.lacking.items():
            if field.name.startswith(start):
                return field.result(Verdict.UNCHECKED, reason)
        left, ids = field.wrong.copy(), []
        for id_ in self._entries(field, "fix"):
            if (reach := self._reach(id_, field) & field.wrong).any():
                left &= ~reach
                ids.append(id_)
        drift = self._drift(field)
        if (left & (field.errors <= drift)).any():
            left &= field.errors > drift
            if field.errors.max() > TOLERANCES["early stop"].limit:
                ids.append(_DRIFTING.get(self.saved.method, "P14"))
        left &= np.logical_not(self._arbitrary(field))
        if left.any() and (left & (field.errors > self._sensitivity(field))).any():
            return field.result()
        if ids:
            return field.result(
                Verdict.KNOWN, f"{', '.join(in_order(ids))}: {field.result().detail}"
            )
        return field.result(Verdict.ILL_DETERMINED, "The data do not determine it this closely.")

    @cached_property
    def _against_right(self) -> dict[str, Comparison]:
        return {c.name: c for c in model_fields.comparisons(self.saved, self.model, self.right)}

    def _entries(self, field: Comparison, treatment: str) -> list[str]:
        ids = (self.right if treatment == "replay" else self.refit).differs_from_r
        refitted_by_svd = self.saved.method == "nipalspc" and "validation" not in self.saved.given
        if refitted_by_svd and str(self.saved.call.function).endswith("pcr"):
            ids = (*ids, *["P8"] * field.name.startswith("validation"))
        name = field.name.replace(".", "_").replace("$", ".")
        # The refit is given R's own contrasts, and so replays their error.
        replayed = treatment == "replay" and self.saved.accurate_predictors is not None
        return ["P58"] * replayed + [
            id_
            for id_ in ids
            if REGISTER[id_].treatment == treatment and matches(name, AFFECTS.get(id_, "*"))
        ]

    def _reach(self, id_: str, field: Comparison) -> Any:
        """The values that the defect can spoil."""
        gaps = ~np.isfinite(field.saved)
        if id_ == "P17":  # NaN, or a spread that is rounding error
            return np.ones(field.saved.shape, bool) if field.name == "scale" or gaps.any() else gaps
        if id_ == "P51":  # names only
            return np.False_
        if id_ in ("P2", "P5") and field.name in ("validation$pred", "validation$PRESS0"):
            return gaps
        if id_ in ("P2", "P5") and field.name == "validation$adj":
            return ~replace(field, recomputed=self._adj_with_gaps()).wrong
        if id_ in _OF_COMPONENTS and model_fields.component_axis(field.name) is None:
            return np.False_
        if id_ == "P14" and not field.name.startswith("validation"):
            return (self._along_components(field, self.refit.Xvar.to_numpy() == 0) > 0) | gaps
        return np.True_

    def _adj_with_gaps(self) -> Any:
        """R leaves out the errors of rows with a gap, and still divides by all rows."""
        arguments = model_fields.refit_arguments(self.saved, self.model)
        folds = pls.mvr(**arguments | {"jackknife": True}, as_r=True).validation
        rows, total = self.refit._needs_training(), 0.0
        for j, segment in enumerate(folds.segments):
            X = rows.X if folds.scales is None else rows.X / folds.scales.to_numpy()[:, j]
            predicted = np.tensordot(X, folds.coefficients.to_numpy()[..., j], 1)
            misses = predicted + folds.intercepts.to_numpy()[..., j] - rows.Y[..., None]
            total = total + len(segment) * np.nansum(misses**2, axis=0)
        return total / len(rows.X) ** 2

    def _drift(self, field: Comparison) -> Any:
        """R leaves the rounding error of the first component in the others, where it grows.

        It goes with the ratio of their covariances, or for SIMPLS and the wide kernel its square.
        """
        model = self.refit
        if self.saved.method in PCR_METHODS:
            return 0.0
        scores, loadings = model.scores.to_numpy(), model.Yloadings.to_numpy()
        squares = model.Xvar.to_numpy() * (loadings**2).sum(axis=0) * (scores**2).sum(axis=0)
        ratios = np.maximum.accumulate(squares.max() / squares)
        drift = _DRIFT_MARGIN * _EPS * ratios ** (1 if self.saved.method in _DRIFTING else 0.5)
        return self._along_components(field, np.where(drift < 0.1, drift, np.inf))

    def _arbitrary(self, field: Comparison) -> Any:
        """The values that other choices would fit just as well."""
        model, rows = self.refit, self.refit._needs_training()
        free = np.zeros(model.ncomp, bool)
        if self.saved.method in PCR_METHODS:  # from the first tied eigenvalue on
            X = rows.X / (1.0 if not model._recipe.scale else model.scale.to_numpy())
            values = np.linalg.svd(np.nan_to_num(X - model.Xmeans.to_numpy()), compute_uv=False)
            ties = np.append(-np.diff(values) < _TIE * values[:-1], False)
            free = np.maximum.accumulate(ties)[: model.ncomp]
        elif "lower" in self.saved.options or "upper" in self.saved.options:
            # Once the responses span all that is left of X, every power correlates equally.
            responses = rows.Y.shape[1] + (0 if rows.Y_add is None else rows.Y_add.shape[1])
            free = np.arange(model.ncomp) >= rows.X.shape[1] - responses
            free &= field.name.replace(".", "_") in (
                *model_fields.SIGNED,
                "gammas",
                "validation$gammas",
            )
        return self._along_components(field, free) > 0

    def _sensitivity(self, field: Comparison) -> Any:
        """How far the data's last bits move each component of the field, or any before it."""
        axis = model_fields.component_axis(field.name)
        moved: Any = 0.0
        for nudged in self._nudged:
            other = nudged[field.name]
            if other.recomputed.shape == field.recomputed.shape == field.saved.shape:
                both = np.abs(other.recomputed), np.abs(field.recomputed)
                moved = np.maximum(moved, Comparison("", *both, "exact", field.least_scale).errors)
        if axis is None or not np.ndim(moved):
            return _MARGIN * np.max(moved)
        each = np.moveaxis(moved, axis, 0).reshape(field.saved.shape[axis], -1).max(axis=1)
        return _MARGIN * self._along_components(field, np.maximum.accumulate(each))

    @cached_property
    def _nudged(self) -> list[dict[str, Comparison]]:
        arguments = model_fields.refit_arguments(self.saved, self.model)
        arguments["scale"] = self.refit.call.arguments.get("scale", False)
        if self.refit.call.arguments["formula"] != model_fields.OF_MATRICES:
            return []  # the validation is crossval's
        found = []
        for random in map(np.random.default_rng, range(3)):
            data = {
                name: values * (1 + 4 * _EPS * random.uniform(-1, 1, values.shape))
                for name, values in arguments["data"].items()
            }
            refit = pls.mvr(**arguments | {"data": data}, as_r=True)
            found.append(
                {c.name: c for c in model_fields.comparisons(self.saved, self.model, refit)}
            )
        return found

    @staticmethod
    def _along_components(field: Comparison, values: Any) -> Any:
        axis = model_fields.component_axis(field.name)
        if axis is None or field.saved.shape[axis] != len(values):
            return 0.0
        shape = [1] * field.saved.ndim
        shape[axis] = -1
        return np.reshape(values, shape)
