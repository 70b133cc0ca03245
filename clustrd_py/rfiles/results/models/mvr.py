"""A model as the list that R's ``mvr`` returns."""

from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import is_default
from clustrd_py.fields import Field, fields_of
from clustrd_py.pls.algorithms.methods import METHODS
from clustrd_py.pls.formula.table import Numbers
from clustrd_py.pls.model import Mvr
from clustrd_py.pls.results import Fit, StrippedFit
from clustrd_py.pls.rowless import Totals
from clustrd_py.pls.validation.result import Validation
from clustrd_py.pls.validation.segments import Segments
from clustrd_py.rbase.syntax import Symbol, parse
from clustrd_py.rfiles.nodes import NULL, Node, integers, named_list, strings, with_class
from clustrd_py.rfiles.results.models.code import call
from clustrd_py.rfiles.results.models.rowless import keeps_rows
from clustrd_py.rfiles.results.models.terms import TermsInR
from clustrd_py.rfiles.writing import columns
from clustrd_py.rfiles.writing.values import Values

_CLASSES = {
    "scores": "scores", "Yscores": "scores",
    "loadings": "loadings", "Yloadings": "loadings", "loading_weights": "loadings",
}  # fmt: skip


def segments_view(segments: Segments, values: Values) -> Node:
    node = Node("list", [integers(np.add(rows, 1)) for rows in segments])
    if segments.incomplete is not None:
        node.attributes["incomplete"] = values.node(float(segments.incomplete))
    node.attributes["type"] = strings([segments.type])
    return node


def fit_view(fit: StrippedFit, values: Values) -> Node:
    return named_list(_Arrays(fit, values, with_rows=True).of_fit())


def validation_view(validation: Validation, values: Values) -> Node:
    return _Arrays(validation, values, with_rows=True).of_validation(validation)


def mvr_view(model: Mvr, values: Values) -> Node:
    with_rows, frame = keeps_rows(model), model.training._frame
    arrays = _Arrays(model, values, with_rows=with_rows)
    fields = arrays.of_fit()
    plain = {"fit.time": model.fit_time, "ncomp": float(model.ncomp), "method": model.method}
    plain |= {"center": model.center, "nobjOrig": model.nobjOrig, "nobj": model.nobj}
    fields |= {name: values.node(value) for name, value in plain.items()}
    if with_rows and frame and (dropped := model.na_action) is not None:
        action = values.array(dropped.to_numpy() + 1, [_row_names(dropped.index, numbered=True)])
        fields["na.action"] = with_class(action, "exclude" if frame.pads else "omit")
    if model.validation is not None:
        fields["validation"] = arrays.of_validation(model.validation)
    terms = frame and TermsInR(frame.design, model.call.arguments.get("formula"), values)
    formula = terms.formula() if terms else parse("Y ~ X")
    fields["call"] = values.node(_call(model, formula, with_rows=with_rows))
    if frame and terms:
        fields["terms"] = terms.terms
        if formula := terms.for_test_sets():
            fields["formula"] = formula
        response, rows = frame.response, model.dimnames.row
        if not with_rows:
            response = Numbers(np.full(response.values.shape, np.nan), response.columns)
            rows = pd.RangeIndex(model.nobj)
        # With model=False too, as R's summary and RMSEP take the responses from there.
        fields["model"] = terms.model_frame([response, *frame.values], rows)
    for name in ("x", "y"):
        if model.call.arguments.get(name):
            fields[name] = arrays.labelled(getattr(model, name).to_numpy(), getattr(Mvr, name))
    return named_list(fields, "mvr")


def _call(model: Mvr, formula: Any, *, with_rows: bool) -> Any:
    """R prints it, and runs it in ``update`` and ``crossval``."""
    given, recipe = model.call.arguments, model.recipe
    arguments: dict[str, Any] = {"formula": formula, "ncomp": float(model.ncomp)}
    if (added := given.get("Y_add")) is not None:
        arguments["Y.add"] = parse(added) if isinstance(added, str) else Symbol("Y_add")
    arguments["data"] = Symbol("data")
    if (subset := given.get("subset")) is not None:
        arguments["subset"] = parse(subset) if isinstance(subset, str) else Symbol("subset")
    arguments["method"] = model.method
    if model.arrays.scale is not None:
        arguments["scale"] = recipe.scale or model.arrays.scale
    if not model.center:
        arguments["center"] = False
    # crossval leaves the call as it was.
    if (validation := model.validation) and given.get("validation", "none") != "none":
        is_loo = validation.segments.type == "leave-one-out"
        arguments["validation"] = "LOO" if is_loo else "CV"
        arguments |= {} if is_loo else {"segments": float(len(validation.segments))}
        if validation.segments.type in ("consecutive", "interleaved"):
            arguments["segment.type"] = validation.segments.type
        arguments |= {} if validation.arrays.coefficients is None else {"jackknife": True}
    for name in METHODS[model.method].options:
        if (value := recipe.options.get(name)) is not None:
            arguments[name.replace("_", ".")] = np.asarray(value)
    if given.get("weights") is not None:
        rows = model.training._rows if with_rows else None
        arguments["weights"] = Symbol("weights") if rows is None else rows.weights
    function = model.call.function if model.call.function in ("plsr", "pcr", "cppls") else "mvr"
    return call(f"pls::{function}", **{k: x for k, x in arguments.items() if x is not None})


def _row_names(rows: pd.Index, *, numbered: bool = False) -> Node:
    """R numbers rows from 1 if they have no names."""
    if is_default(rows) and not numbered:
        return strings(map(str, range(1, len(rows) + 1)))
    return columns.text(list(columns.made_unique(columns.label_texts(rows))))


class _Arrays:
    """The fields that have axes, with R's dimnames."""

    def __init__(self, owner: Any, values: Values, *, with_rows: bool) -> None:
        self._owner, self._values, self._with_rows = owner, values, with_rows
        self._names: dict[tuple[str, int], Node | None] = {}

    def of_fit(self) -> dict[str, Node]:
        fields, arrays = self._of(self._owner), self._owner.arrays
        if isinstance(self._owner, Fit):
            fields["Xtotvar"] = self._values.node(arrays.Xtotvar)
            if arrays.smallNorm is not None:
                fields["smallNorm"] = columns.doubles(arrays.smallNorm + 1.0)
            if (truncated := getattr(arrays, "trunc_pow", None)) is not None:
                fields["trunc.pow"] = self._values.node(truncated)
        return fields

    def of_validation(self, validation: Validation) -> Node:
        powers = validation.arrays.gammas
        fields = {"method": strings(["CV"]), **self._of(validation)}
        fields["gammas"] = NULL if powers is None else Node("list", [*map(columns.doubles, powers)])
        fields["segments"] = segments_view(validation.segments, self._values)
        return named_list(fields | {"ncomp": self._values.node(float(validation.ncomp))})

    def labelled(self, array: Any, field: Field[Any]) -> Node:
        axes = [self._along(*axis) for axis in zip(field.axes, array.shape, strict=True)]
        node = self._values.array(array, axes)
        return with_class(node, _CLASSES[field.name]) if field.name in _CLASSES else node

    def _of(self, result: Any) -> dict[str, Node]:
        nodes = {}
        result_class: type = type(result)
        for name, field in fields_of(result_class).items():
            if not (field.axes and field.in_r) or field.is_computed:
                continue
            if field.axes[0] == "row" and not self._with_rows:
                if name != "Yscores":
                    nodes[field.r_name] = self._without_rows(field)
            elif (array := getattr(result.arrays, name)) is not None:
                nodes[field.r_name] = self.labelled(array, field)
        return nodes

    def _without_rows(self, field: Field[Any]) -> Node:
        """Gaps, from which R takes the sizes. It would skip those in summing the residuals."""
        model = self._owner
        if field.name == "residuals":
            node = self.labelled(np.sqrt(Totals.of(model).residuals)[None], field)
            node.attributes["dimnames"].value[0] = strings(["root sum of squares"])
            return node
        sizes = {"row": model.nobj, "response": len(model.Ymeans)}
        shape = [sizes.get(axis, model.ncomp) for axis in field.axes]
        return self.labelled(np.full(shape, np.nan, order="F"), field)

    def _along(self, axis: str, size: int) -> Node | None:
        if axis == "candidate" or (axis == "row" and not self._with_rows):
            return None
        if (axis, size) not in self._names:
            labels = pd.Index(self._owner.dimnames.along(axis, size))
            self._names[axis, size] = (_row_names if axis == "row" else columns.names)(labels)
        return self._names[axis, size]
