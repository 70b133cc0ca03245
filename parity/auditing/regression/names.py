"""The names and dimnames of a saved ``mvr``."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from clustrd_py.fields import fields_of
from clustrd_py.pls.model import Mvr
from clustrd_py.pls.validation.result import Validation
from clustrd_py.rbase.syntax import Call
from clustrd_py.rfiles.fits.fields import Unsupported
from clustrd_py.rfiles.fits.regression import sources
from clustrd_py.rfiles.fits.regression.read import SavedModel
from parity.auditing.names import misnamed, names_on, numbered, unlike, verdicts
from parity.comparing.values import Names, labels_of
from parity.comparing.verdicts import FieldResult

# Rows n, predictors p, responses m, components a, model sizes s, segments k, and no names -.
_LETTERS = {
    "row": "n", "predictor": "p", "response": "m", "component": "a", "model": "s", "segment": "k",
    "position": "-",
}  # fmt: skip


def _declared_axes(result_class: type, prefix: str = "") -> dict[str, str]:
    return {
        prefix + field.r_name: "".join(_LETTERS[axis] for axis in field.axes)
        for field in fields_of(result_class).values()
        if field.axes and field.in_r and not field.is_computed
    }


# The axes of each array in R's list. It also stores x and y, which our models compute.
AXES = _declared_axes(Mvr) | {"x": "np", "y": "nm"} | _declared_axes(Validation, "validation$")
_NUMBERED = {"a": "Comp {}", "s": "{} comps", "k": "Seg {}"}
_WORDS = {"n": "rows", "p": "predictors", "m": "responses"}


def model_names(saved: SavedModel) -> list[FieldResult]:
    """Whether the names on the fields agree with each other and with the data."""
    named = list(_named_axes(saved))
    usual = {
        kind: counts.most_common(1)[0][0]
        for kind in _WORDS
        if (counts := Counter(names for _, axis, names in named if axis == kind))
    }
    faults = [
        (field, unlike(names, usual.get(axis) or numbered(len(names), _NUMBERED[axis])))
        for field, axis, names in named
    ]
    return verdicts([*faults, *_of_fewer_rows(named, usual), *_against_the_data(saved, usual)])


def _of_fewer_rows(
    named: list[tuple[str, str, tuple[str, ...]]], usual: dict[str, tuple[str, ...]]
) -> Iterator[tuple[str, str]]:
    """R's crossval can drop the rows with gaps (P7). The rest must keep their order."""
    rows = usual.get("n", ())
    for field, axis, names in named:
        if (field, axis) == ("validation$pred", "n") and len(names) < len(rows):
            remaining = iter(rows)
            if not all(name in remaining for name in names):
                yield field, "Its rows are not among the model's, in their order."


def _named_axes(saved: SavedModel) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    for field, axes in AXES.items():
        owner, _, key = field.rpartition("$")
        value = ((saved.fields.get(owner) or {}) if owner else saved.fields).get(key)
        if field == "scale" and saved.options.get("scale") is not True:
            continue  # the author's own vector, which R reads by position
        for axis, names in zip(axes, names_on(value), strict=False):
            if names and axis != "-":
                yield field, axis, names


def _against_the_data(
    saved: SavedModel, usual: dict[str, tuple[str, ...]]
) -> Iterator[tuple[str, str]]:
    table = saved.fields.get("model")
    if isinstance(table, pd.DataFrame):
        rows = labels_of(table.index) or numbered(len(table))
        yield "model", misnamed(rows, usual.get("n", ())) or _of_variables(saved, table)
    try:
        frame = saved.frame
    except Unsupported:
        return
    if frame is not None:
        from_elsewhere = saved.source.origin != sources.MODEL_FRAME
        for axis, names in (("p", frame.design.names), ("m", frame.response_names)):
            fault = misnamed(usual.get(axis), list(map(str, names)), only_if_moved=from_elsewhere)
            yield f"the {_WORDS[axis]}", fault


def _of_variables(saved: SavedModel, table: pd.DataFrame) -> str:
    """The columns of a model frame are named after the variables of its terms."""
    variables = sources.terms_attributes(table, saved.terms).get("variables")
    if not isinstance(variables, Call):
        return ""
    columns: Names = tuple(map(str, table.columns.unique(0)))
    return misnamed(columns, sources.variable_names(variables))
