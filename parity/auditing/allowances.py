"""Why a field of an ``mvr`` may differ from the refit without having been changed.

An excuse comes from the data and the call. The saved numbers, which are in question, give none.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from clustrd_py import pls
from clustrd_py.differences import REGISTER
from clustrd_py.rfiles.fits.regression import SavedModel
from parity.auditing import model_fields
from parity.auditing.evidence import Comparison
from parity.families.pls.functions import AFFECTS
from parity.fields import matches
from parity.tolerances import TOLERANCES
from parity.verdicts import FieldResult, Verdict

_DRIFTING = {"simpls": "P45", "widekernelpls": "P55"}
_EPS = float(np.finfo(float).eps)
# R may lose this many times as much as our own estimate of the rounding error.
_MARGIN = 100
# These spoil the components, and no other fields.
_OF_COMPONENTS = ("P9", "P10", "P14", "P15", "P53", "P54")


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
                detail = f"{', '.join(ids)}: equal to R's own result, which is wrong."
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
                ids.append(_DRIFTING[self.saved.method])
        if left.any() and (left & (field.errors > self._sensitivity(field))).any():
            return field.result()
        if ids:
            return field.result(Verdict.KNOWN, f"{', '.join(ids)}: {field.result().detail}")
        return field.result(Verdict.ILL_DETERMINED, "Rounding error can move it this far.")

    @cached_property
    def _against_right(self) -> dict[str, Comparison]:
        return {c.name: c for c in model_fields.comparisons(self.saved, self.model, self.right)}

    def _entries(self, field: Comparison, treatment: str) -> list[str]:
        ids = (self.right if treatment == "replay" else self.refit).differs_from_r
        refitted_by_svd = self.saved.method == "nipalspc" and "validation" not in self.saved.given
        if refitted_by_svd and str(self.saved.call.function).endswith("pcr"):
            ids = (*ids, *["P8"] * field.name.startswith("validation"))
        name = field.name.replace(".", "_").replace("$", ".")
        return [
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
        if id_ == "P2" and field.name == "validation$pred":
            return gaps
        if id_ in _OF_COMPONENTS and model_fields.component_axis(field.name) is None:
            return field.name == "smallNorm"
        if id_ == "P14" and not field.name.startswith("validation"):
            return (self._along_components(field, self.refit.Xvar.to_numpy() == 0) > 0) | gaps
        return np.True_

    def _drift(self, field: Comparison) -> Any:
        """R's SIMPLS and wide kernel leave the first component's rounding error in the others."""
        if self.saved.method not in _DRIFTING:
            return 0.0
        model = self.refit
        of_y = (model.Yloadings.to_numpy() ** 2).sum(axis=0) * (model.scores.to_numpy() ** 2).sum(
            axis=0
        )
        sizes = model.Xvar.to_numpy() * of_y
        drift = _MARGIN * _EPS * np.maximum.accumulate(sizes.max() / sizes)
        return self._along_components(field, np.where(drift < 0.1, drift, np.inf))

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
