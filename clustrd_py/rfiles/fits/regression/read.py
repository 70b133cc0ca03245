"""R's ``mvr`` object: its numbers, the arguments of its call, and its rows."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import choice
from clustrd_py.errors import ClustrdError, DataError
from clustrd_py.pls.algorithms.methods import METHODS
from clustrd_py.pls.assembly import from_arrays
from clustrd_py.pls.call import ModelCall
from clustrd_py.pls.fitting import FUNCTIONS, frame_for
from clustrd_py.pls.formula.frame import Frame
from clustrd_py.pls.model import Mvr
from clustrd_py.rbase.syntax import Call, Symbol
from clustrd_py.rfiles.fits.fields import MissingData, Unsupported, count, numbers, sublist, switch
from clustrd_py.rfiles.fits.regression import sources
from clustrd_py.rfiles.fits.regression.contrasts import (
    Contrasts,
    coded_as_saved,
    inaccurate_in,
    with_accurate_columns,
    with_accurate_contrasts,
)
from clustrd_py.rfiles.fits.regression.frames import with_code
from clustrd_py.rfiles.fits.regression.numbers import SavedNumbers
from clustrd_py.rfiles.fits.regression.scope import Scope
from clustrd_py.rfiles.fits.regression.sources import Source
from clustrd_py.rfiles.objects import attributes, r_class

_NOT_NUMBERS = ("method", "center", "trunc.pow", "validation", "call", "terms", "model")
_OF_VALIDATION = ("pred", "coefficients", "PRESS0", "PRESS", "adj", "ncomp")


class SavedModel:
    """``variables`` are the other objects of the file. ``data`` replaces the model's own."""

    def __init__(
        self, fields: Mapping[Any, Any], variables: Mapping[Any, Any], data: Any = None
    ) -> None:
        self.fields, self._data = fields, data
        call, terms = fields.get("call"), fields.get("terms")
        if not (isinstance(call, Call) and isinstance(terms, Call)):
            raise Unsupported("It lacks its call or its terms.")
        self.call: Call = call
        self.terms: Call = terms
        self.given = {name.replace(".", "_"): code for name, code in self.call.keywords.items()}
        self.method = choice("method", fields.get("method"), METHODS)
        self.scope = Scope(data, attributes(self.terms).get(".Environment"), variables)
        self.arrays = self._arrays()
        # The arguments of the call whose values the file does not hold.
        self.unknown: dict[str, str] = {}
        self.options = self._options()

    def restored(self, *, validated: bool = True, with_rows: bool = True) -> Mvr:
        """A model with R's numbers, which can do as much as the rows at hand allow."""
        arguments, frame, X = {"formula": str(self.terms), **self.options}, None, None
        if with_rows and self._has_rows:
            source = self.source
            if self.frame is None:
                X = source.arguments["data"]["X"]
            else:
                frame = self._with_dropped_rows(with_code(self.frame, source.computed))
                if not source.computed:
                    arguments |= self._to_fit_again(source, self.frame) or {}
        arrays = self.arrays if validated else self.arrays | {"validation": None}
        if saved := arrays.get("validation"):
            segments = {"validation": "CV", "segments": [s.tolist() for s in saved["segments"]]}
            arguments |= {"validation": "LOO"} if self._is_loo(saved) else segments
            arguments |= {} if saved.get("coefficients") is None else {"jackknife": True}
        function = str(self.call.function).rpartition("::")[2]
        if function not in FUNCTIONS or self.method != {"plsr": "kernelpls"}.get(function):
            function = function if function in ("plsr", "cppls", "nipals") else "mvr"
            function = "pcr" if self.method == "svdpc" else function
            arguments["method"] = self.method
        rows, responses = self._labels("fitted.values")[:2]
        return from_arrays(
            arrays,
            ModelCall(function, arguments),
            rows=None if frame is not None and frame.dropped is None else rows,
            predictors=self._labels("loadings")[0],
            responses=list(responses),
            X=X,
            frame=frame,
        )

    @property
    def source(self) -> Source:
        return self._rows[0]

    @property
    def frame(self) -> Frame | None:
        """The variables, coded as R coded them. None if the source is a finished matrix."""
        return None if self.source.origin == "its x" else self._rows[1]

    @property
    def table_has_changed(self) -> bool:
        """A workspace holds a table as it was when saved, which may be long after the fit."""
        if not self._has_rows or self.frame is None or self.source.origin == "its model frame":
            return False
        with np.errstate(all="ignore"):
            return not self._numbers.were_made_from(self.frame)

    @property
    def has_parts_of_days(self) -> bool:
        """Whether a Date's saved mean lies within the day after that of the dates as read."""
        model, means = self.fields.get("model"), self.arrays["Xmeans"]
        if not isinstance(model, pd.DataFrame) or len(means) != len(self._numbers.names):
            return False
        saved = dict(zip(self._numbers.names, means * self.arrays.get("scale", 1.0), strict=True))
        return any(
            1e-9 < saved[name] - sources.as_number(column).mean() < 1
            for name, column in model.select_dtypes("datetime").items()
            if name in saved
        )

    @cached_property
    def accurate_predictors(self) -> Any:
        """X with accurate polynomial contrasts, or None if R's are accurate too (P58)."""
        if self.frame is None:
            return with_accurate_columns(self.source.arguments["data"]["X"], self._numbers.names)
        return with_accurate_contrasts(self.frame).X if inaccurate_in(self.frame) else None

    @property
    def _has_rows(self) -> bool:
        try:
            return bool(self.source)
        except Unsupported:
            return False

    @property
    def _numbers(self) -> SavedNumbers:
        return SavedNumbers(list(map(str, self._labels("loadings")[0])), self.arrays)

    def raw_arguments(self) -> dict[str, Any]:
        """The arguments that fit the model from its table as it was before any transform."""
        source = self.raw_source()
        if (arguments := self._to_fit_again(source, self._coded(source))) is None:
            raise Unsupported("Its contrasts cannot be given to a new fit.")
        return arguments

    @cached_property
    def _rows(self) -> tuple[Source, Frame]:
        """The first source that gives the model's own predictors."""
        reasons = []
        makers = [self._of_model_frame, self._of_x, self.raw_source]
        if self._data is not None:  # a list may hold no rows, but only the values of arguments
            makers = [self.raw_source, *makers[:2] * isinstance(self._data, dict)]
        for make in makers:
            try:
                if (source := make()) is not None:
                    return source, self._coded(source)
            except ClustrdError as error:
                reasons.append(error)
        raise reasons[0] if isinstance(reasons[0], Unsupported) else Unsupported(str(reasons[0]))

    def raw_source(self) -> Source:
        """The table that the model was fitted to, before any transform."""
        code, data, origin = self.given.get("data"), self._data, "the data given"
        try:
            if data is None and code is None:
                names = {part for part in self.terms.walk() if isinstance(part, Symbol)}
                data, origin = self._known(names), "the file"
            elif data is None:
                data, origin = self.scope.value(code), f"the file's {code}"
            elif isinstance(data, dict) and isinstance(code, Symbol):  # a workspace
                data = data.get(code.name, data)
        except LookupError:
            raise MissingData(f"The file lacks its data ({code}).") from None
        is_subset = "subset" in self.given or "na.action" in self.fields
        rows = self._labels("fitted.values")[0]
        return sources.of_table(origin, data, self.terms, rows, is_subset=is_subset)

    def _of_model_frame(self) -> Source | None:
        model = self.fields.get("model")
        return None if model is None else sources.of_model_frame(model, self.terms, self.scope)

    def _of_x(self) -> Source | None:
        arrays = self.arrays
        if "x" not in arrays:
            return None
        try:
            Y = arrays.get("y", (arrays["fitted_values"] + arrays["residuals"])[:, :, 0])
            data = {"Y": Y, "X": arrays["x"] * arrays.get("scale", 1.0)}
        except (LookupError, ValueError):
            raise DataError("Its x does not fit its other fields.") from None
        return Source("its x", {"formula": "Y ~ X", "data": data})

    def _coded(self, source: Source) -> Frame:
        """With the columns that follow the rows, and only if we can code factors as R did."""
        if isinstance(code := self.given.get("Y_add"), Symbol):
            source.arguments["Y_add"] = str(code)
        usual = self._frame(source)
        if not any(coding.levels for coding in usual.design.codings):
            return usual
        saved = self._numbers
        with np.errstate(all="ignore"):
            frame = coded_as_saved(usual, saved, source.contrasts)
            has_names = saved.has_names_of(frame)
            if has_names and (not _has_own_contrasts(frame) or saved.follow_from(frame)):
                return frame
        ours = set((usual if has_names else frame).design.names)
        other = next((name for name in saved.names if name not in ours), saved.names[-1])
        cause = "are rounding error (P58)" if inaccurate_in(frame) else "are not in the file"
        raise Unsupported(
            f"The contrasts behind its predictors, such as {other!r}, {cause}. Fit it with "
            "x = TRUE to keep them."
        )

    def _to_fit_again(self, source: Source, frame: Frame) -> dict[str, Any] | None:
        """Arguments that give a new fit this coding, bar P58, or None if there are none."""
        pairs = zip(frame.design.plan.variables, frame.design.codings, strict=True)
        usual = [(c.levels, c.ordered) for c in self._frame(source).design.codings]
        if any(isinstance(c, Contrasts) and not c.ordered for c in frame.design.codings):
            return None
        changed = {
            getattr(variable, "name", ""): (coding.levels or (), coding.ordered)
            for (variable, coding), before in zip(pairs, usual, strict=True)
            if (coding.levels, coding.ordered) != before
        }
        if not changed:
            return source.arguments
        if "" in changed:  # code, such as factor(a), would sort the levels afresh
            return None
        return source.arguments | {"data": sources.with_levels(source.arguments["data"], changed)}

    def _frame(self, source: Source) -> Frame:
        weights = {"weights": self.options.get("weights")}
        return frame_for(source.arguments | weights, self.method)

    def _with_dropped_rows(self, frame: Frame) -> Frame:
        action = self.fields.get("na.action")
        if not isinstance(action, pd.Series):
            return frame
        dropped = np.isin(np.arange(len(frame.labels) + len(action)) + 1, action)
        if dropped.sum() != len(action):
            raise DataError("Its na.action does not name rows.")
        labels, offered = self._labels("fitted.values")[0], np.empty(len(dropped), object)
        offered[dropped], offered[~dropped] = action.index, labels
        pads = "exclude" in r_class(action)
        return replace(frame, labels=labels, offered=pd.Index(offered), dropped=dropped, pads=pads)

    def _options(self) -> dict[str, Any]:
        """What was fitted is in the fields. The method's own options are only in the call."""
        options: dict[str, Any] = {"ncomp": self.arrays["fitted_values"].shape[2]}
        options |= {} if switch(self.fields, "center") else {"center": False}
        options |= {name: True for name in ("x", "y") if name in self.arrays}
        for name in (*METHODS[self.method].options, *["weights"] * (self.method == "cppls")):
            try:
                if (value := self.scope.value(self.given.get(name))) is not None:
                    options[name] = np.ravel(value) if isinstance(value, pd.Series) else value
            except LookupError:
                self.unknown[name] = str(self.given[name])
        if self.unknown.keys() & {"lower", "upper"}:  # neither means much without the other
            options = {k: value for k, value in options.items() if k not in ("lower", "upper")}
        if "scale" in self.arrays:
            try:
                by_deviations = self.scope.value(self.given.get("scale")) is True
            except LookupError:
                by_deviations, self.unknown["scale"] = False, str(self.given["scale"])
            options["scale"] = True if by_deviations else self.arrays["scale"]
        return options

    def _known(self, names: set[Symbol]) -> dict[str, Any]:
        known = {}
        for symbol in names:
            try:
                known[symbol.name] = self.scope.value(symbol)
            except LookupError:
                continue  # a function, or else the formula will say that it is missing
        return known

    def _arrays(self) -> dict[str, Any]:
        fields = self.fields
        arrays: dict[str, Any] = {
            name.replace(".", "_"): value if name in _NOT_NUMBERS else numbers(fields, name)
            for name, value in fields.items()
            if isinstance(name, str) and value is not None and _is_plain(name, value)
        }
        if numbers(fields, "fitted.values").ndim != 3 or numbers(fields, "loadings").ndim != 2:
            raise DataError("Its fitted.values need three dimensions, and its loadings two.")
        if "nobjOrig" in arrays:
            count(fields, "nobjOrig")
        if "smallNorm" in arrays:
            arrays["smallNorm"] = np.nan_to_num(arrays["smallNorm"]).astype(np.intp) - 1
        if fields.get("validation") is not None:
            arrays["validation"] = _validation(sublist(fields, "validation"))
        return arrays

    def _labels(self, name: str) -> list[pd.Index]:
        value = self.fields[name]
        if isinstance(value, pd.DataFrame):
            return [value.index, value.columns]
        if not hasattr(value, "dims"):
            raise DataError(f"Its {name} is no array.")
        return [value.get_index(dim).rename(None) for dim in value.dims]

    @staticmethod
    def _is_loo(validation: Mapping[str, Any]) -> bool:
        return [rows.tolist() for rows in validation["segments"]] == [
            [row] for row in range(len(validation["pred"]))
        ]


def _has_own_contrasts(frame: Frame) -> bool:
    return any(isinstance(coding, Contrasts) for coding in frame.design.codings)


def _is_plain(name: str, value: Any) -> bool:
    """Users and other packages add fields of their own, which may hold anything."""
    if name in _NOT_NUMBERS:
        return isinstance(value, str | bool)
    if isinstance(value, pd.DataFrame):
        return all(dtype.kind in "fiub" for dtype in value.dtypes)
    return isinstance(value, float | int) or getattr(value, "dtype", np.dtype("O")).kind in "fiub"


def _validation(fields: Mapping[Any, Any]) -> dict[str, Any]:
    arrays: dict[str, Any] = {
        name: numbers(fields, name)
        for name in _OF_VALIDATION
        if name == "pred" or fields.get(name) is not None
    }
    if isinstance(fields.get("gammas"), list) and fields["gammas"]:
        arrays["gammas"] = numbers(fields, "gammas").reshape(len(fields["gammas"]), -1)
    segments = fields.get("segments")
    if not isinstance(segments, dict | list):
        raise DataError("Its validation lacks its segments.")
    listed = segments.values() if isinstance(segments, dict) else segments
    arrays["segments"] = [numbers({"segments": rows}, "segments").ravel() - 1 for rows in listed]
    return arrays | {"segment_type": str(attributes(segments).get("type", "user supplied"))}
