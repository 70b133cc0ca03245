"""What a saved ``mvr`` says of itself: its numbers, its labels and the arguments of its call."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import choice
from clustrd_py.pls.algorithms.methods import METHODS
from clustrd_py.rbase.syntax import Call
from clustrd_py.releases.history import Release
from clustrd_py.rfiles.fits.fields import Unsupported, switch
from clustrd_py.rfiles.fits.regression import form
from clustrd_py.rfiles.fits.regression.arrays import axis_labels, model_arrays
from clustrd_py.rfiles.fits.regression.numbers import SavedNumbers
from clustrd_py.rfiles.fits.regression.scope import Scope
from clustrd_py.rfiles.objects import attributes


class ModelContents:
    """The checked contents of a saved model.

    Args:
        fields: R's list.
        variables: the other objects of the file, which the call may name.
        data: a table or a list from the user, which replaces the model's own.
    """

    call: Call
    terms: Call
    given: dict[str, Any]
    """The call's arguments as code, under this package's names."""
    options: dict[str, Any]
    """The values of the arguments that decide the fit, other than its data and validation."""
    unknown: dict[str, str]
    """The code of those options whose values the file does not hold."""
    signs: list[form.Sign]
    """What the object's form says of the release that wrote it."""

    def __init__(
        self, fields: Mapping[Any, Any], variables: Mapping[Any, Any], data: Any = None
    ) -> None:
        self.fields, self.data = fields, data
        call, terms = fields.get("call"), fields.get("terms")
        if not (isinstance(call, Call) and isinstance(terms, Call)):
            raise Unsupported("It lacks its call or its terms.")
        self.call, self.terms = call, terms
        self.given = {name.replace(".", "_"): code for name, code in call.keywords.items()}
        self.method = choice("method", fields.get("method"), METHODS)
        self.scope = Scope(data, attributes(terms).get(".Environment"), variables)
        self.signs = list(form.signs_of(fields, call, self.method))
        if form.has_means_in_a_matrix(fields, self.method):
            self.fields = {**fields, "Xmeans": fields["Xmeans"].iloc[0]}
        self.arrays = model_arrays(self.fields)
        self.unknown = {}
        self.options = self._options_in_fields() | self._options_of_method() | self._scale_option()
        if self.ignores_center:
            self.signs.append(("always centres", True, "it is centred despite center = FALSE"))
        elif "center" in self.options:
            self.signs.append(("always centres", False, "it is not centred"))

    @property
    def releases(self) -> list[Release]:
        """The releases of pls that write an object of this form, from the oldest."""
        return form.releases_with(self.signs)

    @property
    def ignores_center(self) -> bool:
        """Whether the fit is centred although its call says not to, with no field to say so."""
        is_silent = self.fields.get("center") is None
        return is_silent and "center" not in self.options and self._center_in_call() is False

    @property
    def row_labels(self) -> pd.Index:
        return axis_labels(self.fields, "fitted.values")[0]

    @property
    def response_labels(self) -> pd.Index:
        return axis_labels(self.fields, "fitted.values")[1]

    @property
    def predictor_labels(self) -> pd.Index:
        return axis_labels(self.fields, "loadings")[0]

    @property
    def numbers(self) -> SavedNumbers:
        return SavedNumbers(list(map(str, self.predictor_labels)), self.arrays)

    def _options_in_fields(self) -> dict[str, Any]:
        options: dict[str, Any] = {"ncomp": self.arrays["fitted_values"].shape[2]}
        if not self._is_centred():
            options["center"] = False
        return options | {name: True for name in ("x", "y") if name in self.arrays}

    def _is_centred(self) -> bool:
        if self.fields.get("center") is not None:
            return switch(self.fields, "center")
        has_means = any(np.any(self.arrays.get(name, 1.0)) for name in ("Xmeans", "Ymeans"))
        return has_means or self._center_in_call() is True

    def _center_in_call(self) -> Any:
        """None for a variable, which may have changed since the fit."""
        try:
            return Scope(None, None, {}).value(self.given.get("center", True))
        except (LookupError, TypeError, ValueError):
            return None

    def _options_of_method(self) -> dict[str, Any]:
        """R keeps these only in the call."""
        names, options = list(METHODS[self.method].options), {}
        if self.method == "cppls":
            names.append("weights")
        for name in names:
            if (value := self._value_given(name)) is not None:
                options[name] = np.ravel(value) if isinstance(value, pd.Series) else value
        if self.unknown.keys() & {"lower", "upper"}:  # neither means much without the other
            return {name: x for name, x in options.items() if name not in ("lower", "upper")}
        return options

    def _scale_option(self) -> dict[str, Any]:
        """The fields have the divisors, but only the call says if they are standard deviations."""
        if "scale" not in self.arrays:
            return {}
        return {"scale": True if self._value_given("scale") is True else self.arrays["scale"]}

    def _value_given(self, name: str) -> Any:
        """An argument's value, or None. One that the file lacks is added to ``unknown``."""
        try:
            return self.scope.value(self.given.get(name))
        except LookupError:
            self.unknown[name] = str(self.given[name])
            return None
