"""The names and dimnames of a saved ``mvr``."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from clustrd_py.rbase.syntax import Call
from clustrd_py.rfiles.fits.fields import Unsupported
from clustrd_py.rfiles.fits.regression import sources
from clustrd_py.rfiles.fits.regression.read import SavedModel
from parity.auditing.names import misnamed, names_on, numbered, unlike, verdicts
from parity.auditing.regression.fields import AXES
from parity.comparing.values import Names, labels_of
from parity.comparing.verdicts import FieldResult

_NUMBERED = {"component": "Comp {}", "model": "{} comps", "segment": "Seg {}"}
_NAMED_BY_THE_DATA = ("row", "predictor", "response")


def model_names(saved: SavedModel) -> list[FieldResult]:
    """Whether the names on the fields agree with each other and with the data."""
    named = list(_named_axes(saved))
    usual = {
        kind: counts.most_common(1)[0][0]
        for kind in _NAMED_BY_THE_DATA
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
    rows = usual.get("row", ())
    for field, axis, names in named:
        if (field, axis) == ("validation$pred", "row") and len(names) < len(rows):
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
            if names and axis != "position":
                yield field, axis, names


def _against_the_data(
    saved: SavedModel, usual: dict[str, tuple[str, ...]]
) -> Iterator[tuple[str, str]]:
    table = saved.fields.get("model")
    if isinstance(table, pd.DataFrame):
        rows = labels_of(table.index) or numbered(len(table))
        yield "model", misnamed(rows, usual.get("row", ())) or _of_variables(saved, table)
    try:
        frame = saved.frame
    except Unsupported:
        return
    if frame is not None:
        from_elsewhere = saved.source.origin != sources.MODEL_FRAME
        for axis, names in (("predictor", frame.design.names), ("response", frame.response_names)):
            fault = misnamed(usual.get(axis), list(map(str, names)), only_if_moved=from_elsewhere)
            yield f"the {axis}s", fault


def _of_variables(saved: SavedModel, table: pd.DataFrame) -> str:
    """The columns of a model frame are named after the variables of its terms."""
    variables = sources.terms_attributes(table, saved.terms).get("variables")
    if not isinstance(variables, Call):
        return ""
    columns: Names = tuple(map(str, table.columns.unique(0)))
    return misnamed(columns, sources.variable_names(variables))
