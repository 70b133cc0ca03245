"""``mvr`` and its wrappers."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from parity.references.expected import Defect, Refusal, Rounding
from parity.references.pls import fit_defects
from parity.references.pls.algorithms import Fitted, field_of
from parity.references.pls.arithmetic import EPS
from parity.references.pls.fit import METHODS, NIPALS, PCR, PLS, DenseFit, FitMatrices, FitSettings
from parity.references.pls.frame import ExpectedFrame, policy_of
from parity.references.pls.results import (
    Array,
    FitDefect,
    Quantity,
    Result,
    labelled,
    matching_option,
)
from parity.references.pls.segments import ExpectedSegments, segments_for
from parity.references.pls.tables import by_name
from parity.references.pls.validation import ExpectedValidation
from parity.references.random import Twister

SETTINGS: dict[str, Any] = {
    "mvralg": "kernelpls", "plsralg": "kernelpls", "cpplsalg": "cppls", "pcralg": "svdpc",
    "parallel": None, "w_tol": EPS, "X_tol": 1e-12,
}  # fmt: skip
WRAPPERS = {
    "mvr": METHODS, "plsr": PLS, "pcr": PCR, "cppls": ("cppls",), "nipals": ("nipalspls",),
    "nipalspcr": ("nipalspc",),
}  # fmt: skip
_DEFAULTS: dict[str, Any] = {
    "formula": None, "ncomp": None, "Y_add": None, "data": None, "subset": None,
    "na_action": None, "method": None, "scale": False, "center": True, "validation": "none",
    "model": True, "x": False, "y": False, "segments": 10, "segment_type": "random",
    "length_seg": None, "jackknife": False, "trace": False, "weights": None, "seed": None,
    "n_jobs": None, "as_r": False,
}  # fmt: skip
_NO_ROWS = "Invalid number of components|invalid 'ncol'|negative length|More segments"


class Model(Fitted):
    """What ``mvr`` gives. ``given`` has the arguments of the call, with the defaults."""

    def __init__(
        self,
        rounding: Rounding,
        function: str,
        arguments: Mapping[str, Any],
        settings: Mapping[str, Any] = SETTINGS,
    ) -> None:
        self.rounding, self.function, self.arguments = rounding, function, arguments
        self.given = given = _DEFAULTS | dict(arguments)
        method = _method(function, given["method"], settings)
        self.frame = frame = _frame(given, method)
        self.r_loses_name = frame.r_loses_name
        self.refit_differences: tuple[str, ...] = ()  # by these ids, R fits another model
        self.stops: list[Defect] = []
        (n, p), scale = frame.X.shape, given["scale"]
        self.divisors = np.ones(p)
        if not isinstance(scale, bool | np.bool_):
            self.divisors, scale = by_name(scale, frame.predictors), False
            if len(self.divisors) != p:
                raise Refusal("scale must")
        self.is_scaled = bool(scale) or not isinstance(given["scale"], bool | np.bool_)
        weights = frame.extras.get("weights") if method == "cppls" else None
        weights = None if weights is None else weights.ravel()
        data = FitMatrices(frame.X / self.divisors, frame.Y, frame.extras.get("Y_add"), weights)
        ncomp = min(n - 1, p) if given["ncomp"] is None else int(given["ncomp"])
        if ncomp > min(n - 1, p):
            raise Refusal("ncomp must be at most")
        options = {name: value for name, value in arguments.items() if name not in _DEFAULTS}
        options |= {k: settings[k] for k in ("w_tol", "X_tol") if method == "cppls"}
        recipe = FitSettings(
            method, ncomp, bool(given["center"]), bool(scale), given["as_r"], options
        ).as_released()
        self.validation_name = matching_option(given["validation"] or "none", ("none", "CV", "LOO"))
        if segments := self._segments():
            most = n - segments.longest - 1
            recipe = replace(recipe, ncomp=min(ncomp, most), fits=len(segments.rows) + 1)
            of_folds = replace(recipe, center=recipe.center or recipe.release.has("centres folds"))
            self.validation = ExpectedValidation(
                data, of_folds, segments, given["jackknife"], rounding
            )
        fit = DenseFit(data, recipe, rounding)
        super().__init__(fit, frame.row_names, frame.predictors, frame.responses)

    @property
    def scale(self) -> Array:
        return np.asarray(self.divisors * self.fit.scale)

    def standardised(self, X: Array) -> Array:
        return self.fit.standardised(X / self.divisors)

    def skip_inner_draws(self, segments: ExpectedSegments, seed: Any) -> None:
        """R repeats the whole call in each fold, and so draws that call's segments again."""
        given = self.given
        drawn = np.isscalar(given["segments"]) and "random".startswith(given["segment_type"])
        if isinstance(seed, Twister) and self.validation_name == "CV" and drawn:
            for held in segments.rows:
                seed.sample(len(self.frame.X) - len(held))

    @property
    def r_refits_by_svd(self) -> bool:
        """Whether R, on repeating the call, forgets that the method was NIPALS (P8)."""
        return self.function == "nipalspcr" and "method" not in self.arguments

    @property
    def r_stores_scaled_x(self) -> bool:
        """Whether R keeps X already scaled, and later takes it for the raw data (P18)."""
        return bool(self.given["x"] and self.is_scaled)

    def required_validation(self) -> ExpectedValidation:
        if self.validation is None:
            raise Refusal("not cross-validated")
        return self.validation

    @cached_property
    def fit_defects(self) -> list[FitDefect]:
        found = [
            *fit_defects.of_model(self.fit),
            *(self.validation.fit_defects if self.validation else ()),
        ]
        columns = self.frame.inaccurate_in_r
        contrasts = ["P58"] if columns.any() else []  # R's are rounding error at high degrees
        for id_ in (*self.refit_differences, *contrasts):
            caps = dict(FitDefect.onwards(id_, 0, self.ncomp).caps)
            if self.validation:
                every = np.ones((len(self.validation.folds), 1))
                found.append(FitDefect(id_, {k: every * v for k, v in caps.items()}, in_folds=True))
            if id_ == "P58":
                caps |= {"Xmeans": columns, "scale": columns, "x": columns[None]}
            found.append(FitDefect(id_, {**caps, "Xtotvar": id_ == "P58"}))
        return found

    def _segments(self) -> ExpectedSegments | None:
        given, rows = self.given, self.frame.row_names
        if self.validation_name == "CV":
            folds = (given[name] for name in ("segments", "segment_type", "length_seg", "seed"))
            return segments_for(rows, *folds)
        if self.validation_name == "LOO":
            return ExpectedSegments(list(np.arange(len(rows))[:, None]), "leave-one-out")
        return None

    def _fields(self) -> dict[str, Any]:
        frame, rows = self.frame, self.rows
        fields = super()._fields() | {
            "ncomp": self.ncomp,
            "method": self.method,
            "center": self.fit.recipe.center,
            "nobj": len(frame.X),
            "nobjOrig": frame.count,
        }
        if self.is_scaled:
            fields["scale"] = labelled(self.scale, self.predictors)
        if self.given["x"]:
            fields["x"] = labelled(frame.X / self.scale, rows, self.predictors)
        if self.given["y"]:
            fields["y"] = labelled(frame.Y, rows, self.responses)
        if frame.dropped.any():
            names = [frame.all_names[i] for i in frame.offered[frame.dropped]]
            fields["na_action"] = labelled(np.flatnonzero(frame.dropped) + 1, names)
        if self.validation:
            fields["validation"] = self.validation.fields(rows, self.predictors, self.responses)
        return fields

    def _all_quantities(self) -> dict[str, Quantity]:
        return {
            **super()._all_quantities(),
            **{name: Quantity(name, by_predictor=True) for name in ("scale", "x")},
            **(self.validation.quantities(self.fit) if self.validation else {}),
        }

    def _defects(self) -> Iterator[Defect]:
        yield from (*super()._defects(), *self.stops)
        if self.validation:
            yield from self.validation.defects()
        given, frame = self.given, self.frame
        if frame.scales_a_constant and self.method in NIPALS:  # R takes the column for gaps
            yield Defect("P64", {"Xmeans": ~frame.X.any(axis=0)})
        elif frame.scales_a_constant:
            yield Defect("P64", r_error=_NO_ROWS)
        if any(len(frame.values[v].levels or ()) == 1 for v in frame.terms.used):
            yield Defect("P65", r_error="contrasts can be applied only")
        if isinstance(given["weights"], str) and self.method == "cppls":
            yield Defect("P27", r_error="object '.*' not found|attempt to|closure")
        if "weights" in frame.extras and len(frame.X) < frame.count:
            yield Defect("P27", r_error="non-conformable")
        if "Y_add" in frame.extras:
            named = isinstance(given["Y_add"], str) and given["Y_add"] in frame.table.names
            unnamed = "invalid model formula|variable lengths|not found|undefined col|unexpected"
            yield Defect("P27", r_error="'\\.' in formula" if named else unnamed)


def _method(function: str, given: str | None, settings: Mapping[str, Any]) -> str:
    if given is None:
        return str(settings.get(f"{function}alg", WRAPPERS[function][0]))
    return matching_option(given.replace("_", "."), (*WRAPPERS[function], "model.frame"))


def _frame(given: Mapping[str, Any], method: str) -> ExpectedFrame:
    policy = policy_of(given["na_action"] or ("pass" if method in NIPALS else "omit"))
    policy = "fail" if policy == "pass" and method not in (*NIPALS, "model.frame") else policy
    extras = {name: given[name] for name in ("Y_add", "weights") if given[name] is not None}
    return ExpectedFrame(given["formula"], given["data"], given["subset"], policy, extras)


def fitted_by(
    function: str,
    rounding: Rounding,
    /,
    *args: Any,
    settings: Mapping[str, Any] = SETTINGS,
    **named: Any,
) -> Result:
    arguments = dict(zip(_DEFAULTS, args, strict=False)) | named
    if _method(function, arguments.get("method"), SETTINGS) == "model.frame":
        return Result(_frame(_DEFAULTS | arguments, "model.frame").as_list)
    return Model(rounding, function, arguments, {**SETTINGS, **settings})


def with_options(
    rounding: Rounding, settings: Mapping[str, Any], formula: str, ncomp: int, data: Any
) -> Result:
    arguments = {"formula": formula, "ncomp": ncomp, "data": data}
    model = Model(rounding, "mvr", arguments, SETTINGS | dict(settings))
    return field_of(model, "coefficients")


def pls_options(rounding: Rounding, *wanted: Any, **changes: Any) -> Result:
    settings, names = SETTINGS | changes, []
    for item in wanted:
        if isinstance(item, Mapping):
            settings |= item
        else:
            names += np.ravel(item).tolist()
    return Result(lambda: {name: settings[name] for name in names or settings})
