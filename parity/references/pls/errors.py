"""Errors of prediction, and the choice of a model size from them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from parity.references.expected import Defect, NoReference, Part, Refusal, Rounding
from parity.references.pls.extractors import estimates_of
from parity.references.pls.models import Model
from parity.references.pls.predictions import extrapolation, numbers_of, of_components, of_new_rows
from parity.references.pls.results import (
    Array,
    Quantity,
    Result,
    labelled,
    matching_option,
    model_names,
)
from parity.references.random import stream_of

# The long and the short name that R's table of errors gives each method.
_ALGORITHMS = {
    "kernelpls": ("kernel", "kernel"),
    "widekernelpls": ("wide kernel", "wide"),
    "oscorespls": ("orthogonal scores", "orthScores"),
    "svdpc": ("singular value decomposition", "svd"),
    "nipalspc": ("nipals pca", "nipals pca"),
}


class Errors(Result):
    """The errors of prediction that a model should have.

    ``statistic`` is MSEP, RMSEP, R2 or mvrValstats. Arrays are estimate x response x model.
    """

    def __init__(
        self,
        statistic: str,
        rounding: Rounding,
        object: Model,
        estimate: Any = None,
        newdata: Any = None,
        ncomp: Any = None,
        comps: Any = None,
        intercept: bool | None = None,
        se: bool = False,
    ) -> None:
        self.statistic, self.cumulative = statistic, comps is None
        self._field = "SSE" if statistic == "mvrValstats" else "val"
        super().__init__(self._fields, object, self._quantity, self._defects)
        self._numbers = numbers = numbers_of(object, ncomp, comps)
        validated = ["CV", "adjCV"] if "MSEP" in statistic else ["CV"]
        if estimate is None:
            estimate = (
                "test" if newdata is not None else validated if object.validation else "train"
            )
        possible = ["train"] if newdata is None else ["train", "test"]
        if object.validation and self.cumulative:
            possible += validated
        self.estimates = estimates_of(estimate, ("train", *validated, "test"), possible)
        if "test" in self.estimates:
            self._new = object.frame.new_rows(newdata, "omit", with_response=True)
        parts = zip(*map(self._sums, self.estimates), strict=True)
        self._SSE, self._SST, self._counts = map(np.array, parts)
        with_null = self.cumulative if intercept is None else bool(intercept)
        self._SSE = self._SSE[..., int(not with_null) :]
        null, null_name = ([0], ["(Intercept)"]) if with_null else ([], [])
        self.comps = null + numbers.tolist()
        self.sizes = np.array(self.comps if self.cumulative else [*null, numbers.max()])
        self.models = null_name + model_names(self.sizes[len(null) :])
        if not self.cumulative:
            self.models[-1] = f"(Intercept), Comp {', '.join(map(str, numbers))}"

    @property
    def values(self) -> Array:
        if self.statistic == "R2":
            return np.asarray(1 - self._SSE / self._SST[..., None])
        if self.statistic == "mvrValstats":
            return self._SSE
        means = self._SSE / self._counts[..., None]
        return np.asarray(np.sqrt(means) if self.statistic == "RMSEP" else means)

    def _sums(self, estimate: str) -> tuple[Array, Array, Array]:
        """The sums of squared errors by model size, the total sums of squares, and the counts."""
        model, numbers = self.model, self._numbers
        fit, Y = model.fit, np.asarray(self._new.Y if estimate == "test" else model.frame.Y)
        counts = np.isfinite(Y).sum(axis=0)
        totals = np.nanvar(Y, axis=0, ddof=1) * (counts - 1)
        null = np.nansum(np.square(Y - np.nanmean(model.frame.Y, axis=0)), axis=0)
        centred = model.standardised(self._new.X) if estimate == "test" else fit.X
        if not self.cumulative:
            explained = of_components(model, centred, numbers)[..., None]
        else:
            explained = fit.centred_fit(centred) if estimate == "test" else fit.explained
            explained = explained[..., numbers - 1]
        errors = np.nansum(np.square((Y - fit.Ymeans)[..., None] - explained), axis=0)
        if "CV" in estimate:
            if not self.cumulative:
                raise Refusal("comps cannot be cross-validated")
            validation = model.required_validation()
            adjustment = errors - counts[:, None] * validation.adj[:, numbers - 1]
            errors = validation.PRESS[:, numbers - 1] + (adjustment if estimate == "adjCV" else 0)
            null = validation.PRESS0
        return np.column_stack([null, errors]), totals, counts

    def _fields(self) -> dict[str, Any]:
        names, responses = self.estimates, self.model.responses
        found = {
            self._field: labelled(self.values, names, responses, self.models),
            "comps": self.comps,
            "cumulative": self.cumulative,
        }
        if self.statistic != "mvrValstats":
            return found | {"type": self.statistic}
        counts = self._counts
        same = (counts == counts[:, :1]).all()
        nobj = labelled(counts[:, 0], names) if same else labelled(counts, names, responses)
        return found | {"SST": labelled(self._SST, names, responses), "nobj": nobj}

    def _is_estimate(self, *estimates: str) -> Array:
        return np.isin(self.estimates, estimates)[:, None, None]

    def _quantity(self) -> dict[str, Quantity]:
        spreads = self.model.fit.y_spreads[:, None]
        kind, size = {
            "R2": ("errors", 1.0),
            "RMSEP": ("errors", spreads),
            "MSEP": ("squares", spreads**2),
            "mvrValstats": ("squares", self._counts[..., None] * spreads**2),
        }[self.statistic]
        gain: Any = 1.0
        if "test" in self.estimates:
            far = extrapolation(self.model, self.model.standardised(self._new.X))
            gain = np.where(self._is_estimate("test"), far, 1.0)
        of_model, of_folds = (
            self.sizes * ~self._is_estimate("CV"),
            self.sizes * self._is_estimate("CV", "adjCV"),
        )
        found = Quantity(kind, of_model, of_folds, size=size, gain=gain)
        return {self._field: found, "SST": Quantity("own")}

    def _defects(self) -> Iterator[Defect]:
        model, fit, fitted = self.model, self.model.fit, self.sizes > 0
        by_comps = self._is_estimate("train") & fitted & (not self.cumulative)
        y_gaps = fit.y_gaps.any(axis=0)[:, None]
        drops_rows = model.validation and "P7" in model.validation.refit_differences
        cells = {
            "P1": self._is_estimate("train", "adjCV")
            & model.r_fits_as_first[:, None]
            & fitted
            & self.cumulative,
            "P2": self._is_estimate("CV", "adjCV") & fitted & fit.x_gaps.any(),
            "P3": by_comps & fit.x_gaps.any(),
            "P5": ~self._is_estimate("test") & y_gaps,
            "P7": self._is_estimate("CV", "adjCV") & bool(drops_rows),
            "P18": by_comps & model.r_stores_scaled_x,
            "P44": self._is_estimate("test") & ~fitted & (not fit.recipe.center),
        }
        yield from (Defect(id_, {self._field: at}) for id_, at in cells.items() if at.any())
        if y_gaps.any():
            yield Defect("P5", {"SST": cells["P5"][..., 0], "nobj": Part.WHOLE})
        if "test" in self.estimates:
            if model.frame.has_computed_variable:
                yield Defect("P19", r_error="object '.*' not found")
            for defect in of_new_rows(model, self._new, self._field, 3):
                yield replace(defect, reach={self._field: self._is_estimate("test") & fitted})


def as_data_frame(
    rounding: Rounding,
    x: Errors,
    row_names: Any = None,
    optional: bool = False,
    shortAlgs: bool = True,
) -> Result:
    model, shape = x.model, x.values.shape
    estimate, response, size = (index.ravel("F") for index in np.indices(shape))
    comps: list[Any] = x.comps
    if not x.cumulative:
        comps = ["0"] * (shape[2] - 1) + [", ".join(str(a) for a in x.comps if a)]
    validation = {"validation": model.validation_name} if model.validation_name != "none" else {}
    columns = {
        "estimate": np.take(x.estimates, estimate),
        "response": np.take(model.responses, response),
        "comps": np.take(comps, size),
        **validation,
        "method": model.function,
        "algorithm": _ALGORITHMS.get(model.method, (model.method,) * 2)[shortAlgs],
        "value": x.values.ravel("F"),
    }

    def long(values: Any) -> Array:
        return np.broadcast_to(values, shape).ravel("F")

    def quantities() -> dict[str, Quantity]:
        wide = x.quantities["val"]
        parts = {k: long(getattr(wide, k)) for k in ("of_model", "of_folds", "size", "gain")}
        return {"value[value]": replace(wide, **parts)}  # type: ignore[arg-type]

    def defects() -> Iterator[Defect]:
        for defect in x.defects():
            if "val" in defect.reach:
                yield Defect(defect.id, {"value[value]": long(defect.reach["val"])})
        if model.function != "mvr":
            yield Defect("P38", r_error="replacement has .* rows")
        if (mislabelled := response != np.arange(len(response)) % shape[1]).any():
            yield Defect("P39", {"value[response]": mislabelled})

    return Result(lambda: pd.DataFrame(columns, row_names), model, quantities, defects)


def selectNcomp(
    rounding: Rounding,
    object: Model,
    method: str = "randomization",
    nperm: int = 999,
    alpha: float = 0.01,
    ncomp: int | None = None,
    plot: bool = False,
    *,
    seed: Any = None,
    **drawing: Any,
) -> Result:
    validation = object.required_validation()
    if object.frame.Y.shape[1] > 1:
        raise Refusal("needs one response")
    seen = np.isfinite(object.frame.Y[:, 0])
    y, n = object.frame.Y[seen, 0], seen.sum()
    others = (y.sum() - y) / (n - 1)
    misses = np.column_stack([others, validation.pred[seen, 0]]) - y[:, None]
    rmsep = np.sqrt(np.square(misses).mean(axis=0))
    best = int(rmsep[: (ncomp or object.ncomp) + 1].argmin())
    if matching_option(method, ("randomization", "onesigma")) == "onesigma":
        near = rmsep - misses.std(axis=0, ddof=1) / np.sqrt(n) < rmsep[best]
    elif seed is None:
        raise NoReference("The randomization test needs a seed.")
    else:
        stream, near = stream_of(seed), np.zeros(best, bool)
        for a in range(best):
            excess = misses[:, a] ** 2 - misses[:, best] ** 2
            signed = (np.where(stream.runif(n) > 0.5, excess, -excess) for _ in range(nperm))
            as_large = sum(terms.sum() >= excess.sum() for terms in signed)
            near[a] = (as_large + 0.5) / (nperm + 1) > alpha
    chosen = int(np.flatnonzero(near).min(initial=best))

    def defects() -> Iterator[Defect]:
        if object.given["y"]:
            yield Defect("P34", r_error="non-conformable")
        arises = {
            "P3": object.fit.x_gaps.any(),
            "P5": not seen.all(),
            "P35": object.frame.pads and object.frame.dropped.any(),
        }
        yield from (Defect(id_, {"value": True}) for id_, found in arises.items() if found)

    # A choice turns on far larger changes than a printed digit does.
    quantity = Quantity("words", 0, object.ncomp, gain=1e-5)
    return Result(lambda: chosen, object, lambda: {"value": quantity}, defects)
