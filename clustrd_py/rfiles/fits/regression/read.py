"""R's ``mvr`` object as a model of this package."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.assembly import from_arrays
from clustrd_py.pls.call import ModelCall
from clustrd_py.pls.formula.frame import Frame
from clustrd_py.pls.model import Mvr
from clustrd_py.rfiles.fits.fields import Unsupported
from clustrd_py.rfiles.fits.regression import contrasts, rows, sources
from clustrd_py.rfiles.fits.regression.contents import ModelContents
from clustrd_py.rfiles.fits.regression.transforms import with_code


class SavedModel(ModelContents):
    """A saved model with its rows, which are looked for when they are first needed."""

    def restored(self, *, validated: bool = True, with_rows: bool = True) -> Mvr:
        """A model with R's numbers, which can do as much as the rows at hand allow."""
        arguments, frame, X = {"formula": str(self.terms), **self.options}, None, None
        if with_rows and self._has_rows:
            source = self.source
            if self.frame is None:
                X = source.arguments["data"]["X"]
            else:
                frame = rows.with_dropped_rows(self, with_code(self.frame, source.computed))
                if not source.computed:
                    arguments |= rows.arguments_to_refit(self, source, self.frame) or {}
        arrays = self.arrays if validated else self.arrays | {"validation": None}
        if validation := arrays.get("validation"):
            arguments |= _validation_arguments(validation)
        if (
            self.method == "cppls"
            and self.releases
            and self.releases[-1].has("uncentred responses")
        ):
            # A refit would otherwise be another model than the one that was saved [P67].
            arguments["as_r"] = self.releases[-1].name
        return from_arrays(
            arrays | {"center": "center" not in self.options},
            _model_call(self.call.function_name, self.method, arguments),
            rows=None if frame is not None and frame.dropped is None else self.row_labels,
            predictors=self.predictor_labels,
            responses=list(self.response_labels),
            X=X,
            frame=frame,
        )

    @property
    def source(self) -> sources.Source:
        """Where the rows were found. ``Unsupported`` says why if there are none."""
        return self._rows[0]

    @property
    def frame(self) -> Frame | None:
        """The variables, coded as R coded them. None if the source is a finished matrix."""
        return None if self.source.origin == sources.PREDICTOR_MATRIX else self._rows[1]

    @property
    def table_has_changed(self) -> bool:
        """A workspace holds a table as it was when saved, which may be long after the fit."""
        if not self._has_rows or self.frame is None or self.source.origin == sources.MODEL_FRAME:
            return False
        with np.errstate(all="ignore"):
            return not self.numbers.were_made_from(self.frame)

    @property
    def has_parts_of_days(self) -> bool:
        """Whether a Date's saved mean lies within the day after that of the dates as read."""
        model, means = self.fields.get("model"), self.arrays["Xmeans"]
        if not isinstance(model, pd.DataFrame) or len(means) != len(self.numbers.names):
            return False
        saved = dict(zip(self.numbers.names, means * self.arrays.get("scale", 1.0), strict=True))
        return any(
            1e-9 < saved[name] - sources.as_number(column).mean() < 1
            for name, column in model.select_dtypes("datetime").items()
            if name in saved
        )

    @cached_property
    def accurate_predictors(self) -> Array | None:
        """X with accurate polynomial contrasts, or None if R's are accurate too."""
        if self.frame is None:
            X = self.source.arguments["data"]["X"]
            return contrasts.with_accurate_columns(X, self.numbers.names)
        if not contrasts.inaccurate_in(self.frame):
            return None
        return contrasts.with_accurate_contrasts(self.frame).X

    def raw_arguments(self) -> dict[str, Any]:
        """The arguments that fit the model from its table as it was before any transform."""
        source = rows.original_table(self)
        arguments = rows.arguments_to_refit(self, source, rows.coded_frame(self, source))
        if arguments is None:
            raise Unsupported("Its contrasts cannot be given to a new fit.")
        return arguments

    @cached_property
    def _rows(self) -> tuple[sources.Source, Frame]:
        return rows.find_rows(self)

    @property
    def _has_rows(self) -> bool:
        try:
            return bool(self.source)
        except Unsupported:
            return False


def _validation_arguments(validation: dict[str, Any]) -> dict[str, Any]:
    segments = [members.tolist() for members in validation["segments"]]
    arguments: dict[str, Any] = {"validation": "CV", "segments": segments}
    if segments == [[row] for row in range(len(validation["pred"]))]:
        arguments = {"validation": "LOO"}
    if validation.get("coefficients") is not None:
        arguments["jackknife"] = True
    return arguments


def _model_call(function: str, method: str, arguments: dict[str, Any]) -> ModelCall:
    """A call that gives ``method``, whatever ``function`` R's own call names."""
    if (function, method) == ("plsr", "kernelpls"):  # the default needs no mention
        return ModelCall(function, arguments)
    if method == "svdpc":
        function = "pcr"
    elif function not in ("plsr", "cppls", "nipals"):
        function = "mvr"
    return ModelCall(function, arguments | {"method": method})
