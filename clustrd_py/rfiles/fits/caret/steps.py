"""caret's ``preProcess`` object: what it learned from the training rows, applied to any rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.columns import quote_some
from clustrd_py.errors import DataError
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rfiles.fits.caret.agreement import require
from clustrd_py.rfiles.fits.fields import Unsupported, number, numbers, texts
from clustrd_py.rfiles.objects import r_class

FILTERS = ("zv", "nzv", "conditionalX", "corr")
TRANSFORMS = (
    "BoxCox", "YeoJohnson", "range", "center", "scale", "medianImpute", "pca", "spatialSign",
)  # fmt: skip
# R's predict applies these fields if they are there, whatever ``method`` lists.
_UNLISTED = {"et": "expoTrans", "invHyperbolicSine": "invHyperbolicSine"}
_ALWAYS_READ = ("bc", "yj", "wildcards", "rangeBounds", *_UNLISTED)
_no_values = partial(pd.Series, dtype=float)


@dataclass(frozen=True, eq=False)
class PreProcess:
    """Each Series has a value for each of the columns that its step applies to."""

    removed: tuple[str, ...] = ()
    box_cox: pd.Series = field(default_factory=_no_values)
    fudge: float = 0.2  # a power this near to 0 or 1 is taken for it
    yeo_johnson: pd.Series = field(default_factory=_no_values)
    least: pd.Series = field(default_factory=_no_values)
    greatest: pd.Series = field(default_factory=_no_values)
    bounds: tuple[float, ...] = (0.0, 1.0)
    mean: pd.Series = field(default_factory=_no_values)
    std: pd.Series = field(default_factory=_no_values)
    median: pd.Series = field(default_factory=_no_values)
    rotation: pd.DataFrame | None = None
    signed: tuple[str, ...] = ()

    @np.errstate(all="ignore")
    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        """The steps have a fixed order, whatever the order in which they were asked for."""
        names = table.columns[~table.columns.isin(self.removed)]
        X, at = table[names].to_numpy(float, copy=True), partial(_positions, names)
        for j, power in zip(at(self.box_cox.index), self.box_cox, strict=True):
            if -self.fudge < power < self.fudge:
                X[:, j] = np.log(X[:, j])
            elif not 1 - self.fudge < power < 1 + self.fudge:
                X[:, j] = (X[:, j] ** power - 1) / power
        for j, power in zip(at(self.yeo_johnson.index), self.yeo_johnson, strict=True):
            X[:, j] = yeo_johnson(X[:, j], power)
        ranged, least, (low, high) = at(self.least.index), self.least.to_numpy(), self.bounds
        widths = (self.greatest.to_numpy() - least) / (high - low)
        X[:, ranged] = (X[:, ranged] - least) / widths + low
        X[:, at(self.mean.index)] -= self.mean.to_numpy()
        X[:, at(self.std.index)] /= self.std.to_numpy()
        filled = at(self.median.index)
        X[:, filled] = np.where(np.isnan(X[:, filled]), self.median.to_numpy(), X[:, filled])
        if self.rotation is not None:
            scores = X[:, at(self.rotation.index)] @ self.rotation.to_numpy()
            kept = ~names.isin(self.rotation.index) | names.isin(self.signed)
            X, names = np.hstack([X[:, kept], scores]), names[kept].append(self.rotation.columns)
        signed = _positions(names, self.signed)
        lengths = np.sqrt(np.nansum(X[:, signed] ** 2, axis=1, keepdims=True))
        X[:, signed] /= np.where(lengths > np.finfo(float).eps, lengths, np.inf)
        return pd.DataFrame(X, table.index, names)


def yeo_johnson(x: Floats, power: float) -> Floats:
    """Yeo and Johnson (2000): Box and Cox's transform of 1 + |x|, mirrored below 0."""
    powers, logs = np.where(x < 0, 2 - power, power), np.log1p(np.abs(x))
    is_log = np.abs(powers) < 1e-3
    return np.sign(x) * np.where(is_log, logs, np.expm1(powers * logs) / (powers + is_log))


def components(rotation: Floats, names: Any) -> pd.DataFrame:
    return pd.DataFrame(rotation, names, [f"PC{j + 1}" for j in range(rotation.shape[1])])


def step_names(saved: Mapping[Any, Any] | None) -> tuple[str, ...]:
    """caret does not save which filters ran, but only what they removed."""
    method = saved.get("method") if saved else ()
    names = tuple(method) if isinstance(method, dict) else texts(method)
    return tuple(name for name in names if name != "ignore")


def read_steps(saved: Mapping[Any, Any] | None) -> PreProcess:
    if saved is None:
        return PreProcess()
    lacking = [name for name in step_names(saved) if name not in (*TRANSFORMS, *FILTERS, "remove")]
    lacking += [x for k, x in _UNLISTED.items() if texts(saved.get(k)) and x not in lacking]
    if any(texts(steps) for steps in (saved.get("wildcards") or {}).values()):
        lacking.append("spatialSign of components")
    if isinstance(saved.get("yj"), dict):
        lacking.append("YeoJohnson, as early releases of caret saved it")
    if lacking:
        raise Unsupported(f"Its preprocessing has {quote_some(lacking)}, which we lack.")
    _check_form(saved)
    columns = {step: list(texts(names)) for step, names in saved["method"].items()}

    def learned(step: str, name: str) -> pd.Series:
        return pd.Series(numbers(saved, name), columns[step]) if columns.get(step) else _no_values()

    found: dict[str, Any] = {}
    if powers := saved.get("bc"):
        found["box_cox"] = pd.Series({k: number(x, "lambda") for k, x in powers.items()}).dropna()
        (found["fudge"],) = {number(x, "fudge") for x in powers.values()}
    if saved.get("yj") is not None:
        found["yeo_johnson"] = saved["yj"].astype(float).dropna()
    if ranged := columns.get("range"):
        found["least"], found["greatest"] = (pd.Series(x, ranged) for x in numbers(saved, "ranges"))
        if saved.get("rangeBounds") is not None:
            found["bounds"] = tuple(numbers(saved, "rangeBounds").reshape(2))
    if rotated := columns.get("pca"):
        rotation = numbers(saved, "rotation").reshape(len(rotated), -1)
        found["rotation"] = components(rotation, rotated)
        if rotation.shape[1] > 1:  # R names a single component itself
            named = texts(getattr(saved["rotation"], "columns", None))
            fault = "The columns of its rotation are not named PC1, PC2 and so on, in that order."
            require("preProcess$rotation", named == texts(found["rotation"].columns), fault)
    return PreProcess(
        removed=tuple(columns.get("remove", ())),
        mean=learned("center", "mean"),
        std=learned("scale", "std"),
        median=saved["median"].astype(float) if columns.get("medianImpute") else _no_values(),
        signed=tuple(columns.get("spatialSign", ())),
        **found,
    )


def _check_form(saved: Mapping[Any, Any]) -> None:
    """R goes by each part's class, and takes a longer name for a field that is absent."""
    absent = tuple(name for name in _ALWAYS_READ if name not in saved)
    if (
        r_class(saved) != ("preProcess",)
        or any(r_class(x) != ("BoxCoxTrans",) for x in (saved.get("bc") or {}).values())
        or any(str(name).startswith(absent) for name in saved)
    ):
        raise Unsupported("The form of its preProcess is not one that we know.")


def _positions(names: pd.Index, wanted: Any) -> Any:
    if not len(wanted):
        return np.empty(0, np.intp)
    positions = names.get_indexer_for(pd.Index(wanted))
    if (positions < 0).any():
        lacking = quote_some(pd.Index(wanted)[positions < 0])
        raise DataError(f"Its preprocessing is of {lacking}, which the predictors lack.")
    return positions
