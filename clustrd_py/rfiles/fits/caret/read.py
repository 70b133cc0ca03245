"""caret's ``train`` and ``plsda`` objects as models of this package."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.errors import ClustrdError
from clustrd_py.pls.readonly import ReadOnlyArrays, ReadOnlyMapping
from clustrd_py.rfiles.fits.caret.agreement import check_final_model, is_reordered, require
from clustrd_py.rfiles.fits.caret.coding import ByColumns, ByFormula, factors_in
from clustrd_py.rfiles.fits.caret.model import CaretModel, FinalModel
from clustrd_py.rfiles.fits.caret.pipeline import Pipeline
from clustrd_py.rfiles.fits.caret.steps import PreProcess, read_steps, step_names
from clustrd_py.rfiles.fits.fields import Unsupported, in_known_form, numbers, sublist, texts
from clustrd_py.rfiles.fits.regression.read import SavedModel
from clustrd_py.rfiles.objects import r_class

# The algorithm of pls that each of caret's methods runs.
ALGORITHMS = {
    "pls": "oscorespls",
    "kernelpls": "kernelpls",
    "simpls": "simpls",
    "widekernelpls": "widekernelpls",
    "pcr": "svdpc",
}
BAYES = 'Its classes come from probMethod = "Bayes", whose density estimates we lack.'
_TABLES = ("results", "bestTune", "resample", "pred")


class SavedTrain:
    """A ``train`` object. A ``plsda`` object is read as one that has only its final model."""

    def __init__(
        self, fields: Mapping[Any, Any], variables: Mapping[Any, Any], data: Any = None
    ) -> None:
        self.is_bare = "plsda" in r_class(fields)
        self.fields: Mapping[Any, Any] = fields
        if self.is_bare:
            self.fields = {"method": "plsda", "finalModel": fields}
        self.method = str(self.fields.get("method"))
        self.final = SavedModel(sublist(self.fields, "finalModel"), variables, data)
        self.control = {} if self.is_bare else sublist(fields, "control")
        self.has_formula = "train.formula" in r_class(fields)
        self.is_bayes = self.final.fields.get("probModel") is not None
        self.levels: tuple[str, ...] | None = None
        if "plsda" in r_class(self.final.fields):
            self.levels = texts(self.final.fields.get("obsLevels"))

    @cached_property
    def pipeline(self) -> Pipeline:
        """``Unsupported`` names what we lack."""
        with in_known_form("finalModel"):
            self._check_labels()
        if self.fields.get("recipe") is not None:
            raise Unsupported("Its preprocessing is a recipe, which we cannot apply.")
        if not (self.is_bare or self.method in ALGORITHMS):
            raise Unsupported(f"Its method, {self.method!r}, has R code of its own.")
        with in_known_form("preProcess"):
            steps = read_steps(self.fields.get("preProcess"))
        with in_known_form("predictors"):
            used = texts(self.final.fields.get("xNames", self.final.predictor_labels))
            coding = ByFormula.of(self.fields) if self.has_formula else self._by_columns(used)
            names = tuple(column for name in used for column in coding.columns_of(name))
            if len(set(coding.names)) < len(coding.names):
                raise Unsupported("Some of its predictors have the same name.")
            if len(names) != len(self.final.predictor_labels):
                raise Unsupported("We cannot code its predictors as R did.")
            if len(self.levels or [None]) != len(self.final.response_labels):
                raise Unsupported("Its final model does not have one response for each class.")
            self._check_order(names, coding, steps)
            if isinstance(coding, ByColumns):
                self._check_contrasts(coding)
                coding = ByColumns(coding.names, coding.factors, steps.removed)
            return Pipeline(coding, steps, names, self._limits())

    @property
    def obstacle(self) -> str:
        """Why the model cannot predict, or "" if it can."""
        try:
            return BAYES if self.pipeline and self.is_bayes else ""
        except ClustrdError as error:
            return str(error)

    def restored(self) -> CaretModel:
        with in_known_form("preProcess"):
            steps = step_names(self.fields.get("preProcess"))
        if self.fields.get("recipe") is not None:
            steps = ("recipe",)
        obstacle, final = self.obstacle, self.final.restored()
        values = {
            "method": self.method,
            "modelType": "Classification" if self.levels else "Regression",
            "metric": self.fields.get("metric"),
            "levels": self.levels,
            "finalModel": FinalModel.of(final) if steps or obstacle else final,
            "steps": steps,
            "resampling": self.control.get("method"),
        }
        tables = {k: x for k in _TABLES if isinstance(x := self.fields.get(k), pd.DataFrame)}
        pipeline = self.pipeline if obstacle in ("", BAYES) else obstacle
        return CaretModel(ReadOnlyArrays(values), ReadOnlyMapping(tables), pipeline, obstacle)

    def _check_labels(self) -> None:
        if self.levels:
            named = [self.final.response_labels, self.fields.get("levels", self.levels)]
            agree = all(texts(names) == self.levels for names in named)
            require("levels", agree, "The classes are not the final model's responses.")
        if self.is_bare or self.method in ALGORITHMS:
            check_final_model(self.fields, self.final, bool(self.levels))

    def _check_order(
        self, names: tuple[str, ...], coding: ByFormula | ByColumns, steps: PreProcess
    ) -> None:
        """We pick the columns by ``xNames``. After a formula, R takes them as they come."""
        orders = [texts(self.final.predictor_labels)]
        if self.has_formula:
            added = () if steps.rotation is None else steps.rotation.columns
            orders.append(tuple(x for x in (*coding.names, *added) if x in names))
        fault = "Its final model's xNames are not in the order of its predictors."
        require("finalModel$xNames", not any(is_reordered(names, x) for x in orders), fault)

    def _by_columns(self, used: tuple[str, ...]) -> ByColumns:
        """The columns of x, from whichever of these fields the object has."""
        tables = [self.fields.get(name) for name in ("trainingData", "ptype")]
        table = next((x for x in tables if isinstance(x, pd.DataFrame)), None)
        if table is not None:
            table = table.drop(columns=[".outcome", ".weights"], errors="ignore")
            return ByColumns(texts(table.columns), factors_in(table))
        by_step = (self.fields.get("preProcess") or {}).get("method", {})
        names = [name for columns in by_step.values() for name in texts(columns)]
        return ByColumns(tuple(dict.fromkeys(names or used)), {})

    def _check_contrasts(self, coding: ByColumns) -> None:
        known = {str(label).replace("`", "") for label in self.final.predictor_labels}
        for name in coding.factors:
            if not known >= set(coding.columns_of(name)):
                raise Unsupported(f"We cannot code its column {name!r} as R did.")

    def _limits(self) -> tuple[float, float]:
        """``predictionBounds`` gives each limit, or says whether to take it from ``yLimits``."""
        if self.levels or (bounds := self.control.get("predictionBounds")) is None:
            return -np.inf, np.inf
        bounds = pd.Series(bounds)
        limits = bounds.to_numpy(float, na_value=np.nan)
        if bounds.dtype.kind == "b":
            limits = np.where(limits == 1, numbers(self.fields, "yLimits"), np.nan)
        low, high = np.where(np.isnan(limits), [-np.inf, np.inf], limits)
        return float(low), float(high)
