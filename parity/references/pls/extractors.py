"""Scores, loadings, the variance that they explain, and names."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from parity.references.expected import Defect, Rounding
from parity.references.pls.algorithms import LEAST_SHARE, Fitted, field_of
from parity.references.pls.fit import PCR
from parity.references.pls.models import Model
from parity.references.pls.predictions import extrapolation, new_scores, of_new_rows
from parity.references.pls.results import (
    Array,
    Names,
    Quantity,
    Result,
    component_names,
    labelled,
    matching_option,
)
from parity.references.pls.syntax import numbers_text

_REFITS_FAIL = (
    "non-conformable|not found|Invalid number of comp|subscript out of bounds|replacement"
    "|More segments|variable lengths differ|incorrect number of dim|infinite or missing"
    "|invalid 'ncol'"
)


class WithShares(Result):
    """A table of scores or loadings, with the percentage of X that each component explains."""

    def __init__(
        self,
        model: Fitted,
        values: Array,
        rows: Names,
        shares: Array,
        quantity: Quantity,
        own: tuple[Defect, ...] = (),
    ) -> None:
        names, self.shares = component_names(model.numbers), shares
        from_folds = np.any(quantity.of_folds)
        own_rows = quantity.kind == "loadings" or quantity is model.quantities["scores"]
        # On other rows a share is a difference of sums of squares, and can be all but zero.
        of_shares = Quantity(
            "shares",
            0 if from_folds else model.numbers,
            quantity.of_folds,
            size=100 * LEAST_SHARE if own_rows else 1e-4,
            gain=quantity.gain,
        )
        super().__init__(
            lambda: labelled(values, rows, names, explvar=labelled(shares, names)),
            model,
            lambda: {"value": quantity, "value@explvar": of_shares},
            lambda: own,
        )


def estimates_of(estimate: Any, allowed: tuple[str, ...], possible: list[str]) -> list[str]:
    names = [matching_option(name, ("all", *allowed)) for name in np.ravel(estimate).tolist()]
    if "all" in names:
        return [name for name in allowed if name in possible]
    return list(dict.fromkeys(names))


def training_shares(model: Fitted) -> Array:
    return np.asarray(100 * model.fit.found.Xvar / model.fit.Xtotvar)


def scores(
    rounding: Rounding,
    object: Any,
    estimate: Any = None,
    newdata: Any = None,
    *,
    seed: Any = None,
    n_jobs: int | None = None,
    data: Any = None,
) -> Result:
    available = {"train": True, "CV": bool(object.validation), "test": newdata is not None}
    possible = [name for name, is_available in available.items() if is_available]
    estimate = estimate or ("train" if newdata is None else "test")
    tables = {}
    for name in estimates_of(estimate, ("train", "CV", "test"), possible):
        if name == "train":
            found, quantity = object.fit.found.scores, object.quantities["scores"]
            tables[name] = WithShares(object, found, object.rows, training_shares(object), quantity)
        else:
            tables[name] = _of_folds(object, seed) if name == "CV" else _of_test(object, newdata)
    if len(tables) == 1:
        return tables.popitem()[1]

    def renamed(name: str, by_field: Any) -> dict[str, Any]:
        return {key.replace("value", name): value for key, value in by_field.items()}

    return Result(
        lambda: {name: table.fields() for name, table in tables.items()},
        object,
        lambda: {k: v for n, t in tables.items() for k, v in renamed(n, t.quantities).items()},
        lambda: [
            replace(defect, reach=renamed(name, defect.reach))
            for name, table in tables.items()
            for defect in table.defects()
        ],
    )


def _shares(parts: list[tuple[Array, Array, Array]]) -> Array:
    """The fall in the residual sum of squares, from centred rows, their scores and loadings."""
    falls, total = np.zeros(parts[0][1].shape[1]), 0.0
    for left, T, P in parts:
        total += np.square(left).sum()
        for a in range(len(falls)):
            taken = np.outer(T[:, a], P[:, a])
            falls[a] += (taken * (2 * left - taken)).sum()
            left = left - taken
    return np.asarray(100 * falls / total)


def _of_test(model: Model, newdata: Any) -> WithShares:
    new, found = model.frame.new_rows(newdata, "pass"), model.fit.found
    centred = model.standardised(new.X)
    T, whole = centred @ found.projection, ~np.isnan(centred).any(axis=1)
    shares = _shares([(centred[whole], T[whole], found.loadings)])
    own = (Defect("P32", {"value@explvar": True}), *of_new_rows(model, new, "value", 2))
    quantity = replace(new_scores(model, model.numbers), gain=extrapolation(model, centred))
    return WithShares(model, T, new.names, shares, quantity, own)


def _of_folds(model: Model, seed: Any) -> WithShares:
    validation = model.required_validation()
    validation = replace(validation, predictors=None) if validation.predictors else validation
    model.skip_inner_draws(validation.segments, seed)
    whole, one = model.fit.found, len(model.fit.Ymeans) == 1 and model.method not in PCR
    T, parts = np.empty_like(whole.scores), []
    for held, (fit, X) in zip(validation.segments.rows, validation.folds, strict=True):
        centred, found = fit.standardised(X[held]), fit.found
        agreement = found.Yloadings * whole.Yloadings if one else found.loadings * whole.loadings
        parts.append((centred, centred @ found.projection, found.loadings))
        T[held] = parts[-1][1] * np.where(agreement.sum(axis=0) < 0, -1, 1)
    quantity = replace(
        new_scores(model, model.numbers),
        of_model=0,
        of_folds=model.numbers,
        fold=validation.fold_of_row[:, None],
    )
    own = tuple(_fold_defects(model, signed=one and model.method != "cppls"))
    return WithShares(model, T, model.rows, _shares(parts), quantity, own)


def _fold_defects(model: Model, signed: bool) -> Iterator[Defect]:
    frame, given = model.frame, model.given
    yield Defect("P33", {"value@explvar": True})
    if not signed:  # a wrong sign is an error of twice the value
        yield Defect("P29", {"value": np.full((1, model.ncomp), 2.001)})
    if len(frame.X) < frame.count:
        yield Defect("P30", {"value": True}, _REFITS_FAIL)
    if model.fit.x_gaps.any():
        yield Defect("P3", {"value": model.fit.x_gaps.any(axis=1)[:, None]})
    if model.r_refits_by_svd:
        yield Defect("P8", {"value": True})
    listed = not np.isscalar(given["segments"])
    # R validates within each fold too, which can leave it too few rows for all the components.
    longest = model.required_validation().segments.longest
    many = given["ncomp"] is None or model.ncomp >= len(frame.X) - 2 * longest
    if frame.has_computed_variable or listed or many or frame.extras or not given["model"]:
        yield Defect("P31", r_error=_REFITS_FAIL)


def loadings(rounding: Rounding, object: Fitted) -> Result:
    found, quantity = object.fit.found.loadings, object.quantities["loadings"]
    return WithShares(object, found, object.predictors, training_shares(object), quantity)


def field(name: str, rounding: Rounding, object: Fitted) -> Result:
    return field_of(object, name)


def _with_shares(object: Any) -> Any:
    return object if isinstance(object, WithShares) else loadings(Rounding(), object)


def _of_shares(table: WithShares) -> list[Defect]:
    reaching = (d for d in table.defects() if "value@explvar" in d.reach or "value" in d.reach)
    caps = ((d.id, d.reach.get("value@explvar", d.reach.get("value") is True)) for d in reaching)
    return [Defect(id_, {"value": cap}) for id_, cap in caps if np.any(cap)]


def explvar(rounding: Rounding, object: Any) -> Result:
    table = _with_shares(object)
    return Result(
        lambda: labelled(table.shares, component_names(table.model.numbers)),
        table.model,
        lambda: {"value": table.quantities["value@explvar"]},
        lambda: _of_shares(table),
    )


def respnames(rounding: Rounding, object: Fitted) -> Result:
    return Result(lambda: list(object.responses or ()))


def prednames(rounding: Rounding, object: Fitted, intercept: bool = False) -> Result:
    names = (["(Intercept)"] if intercept else []) + list(object.predictors or ())
    lost = Defect("P51", {"value": np.arange(len(names)) >= intercept})
    return Result(lambda: names, own=lambda: [lost] if object.r_loses_name else [])


def compnames(rounding: Rounding, object: Any, comps: Any = None, explvar: bool = False) -> Result:
    table = _with_shares(object)
    numbers = table.model.numbers if comps is None else np.ravel(comps).astype(int)
    names = component_names(numbers)
    if not explvar:
        return Result(lambda: names)
    shares = numbers_text(table.shares[numbers - 1].tolist(), 2)

    def defects() -> Iterator[Defect]:
        """All shares get one format, so any can change all."""
        for defect in _of_shares(table):
            if np.broadcast_to(defect.reach["value"], table.shares.shape)[numbers - 1].max() > 1e-6:
                yield Defect(defect.id, {"value": True})

    return Result(lambda: [f"{a} ({b} %)" for a, b in zip(names, shares, strict=True)], own=defects)
