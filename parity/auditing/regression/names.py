"""The names and dimnames of a saved ``mvr``."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from clustrd_py.rbase.syntax import Call, Symbol
from clustrd_py.rfiles.fits.fields import Unsupported
from clustrd_py.rfiles.fits.regression.read import SavedModel
from clustrd_py.rfiles.objects import attributes
from parity.auditing.names import misnamed, names_on, numbered, unlike, verdicts
from parity.comparing.values import Names, labels_of
from parity.comparing.verdicts import FieldResult

# Rows n, predictors p, responses m, components a, model sizes s, and segments k.
AXES = {
    "coefficients": "pms", "scores": "na", "loadings": "pa", "loading.weights": "pa",
    "Yscores": "na", "Yloadings": "ma", "projection": "pa", "fitted.values": "nms",
    "residuals": "nms", "Xvar": "a", "gammas": "a", "canonical.correlations": "a", "nits": "a",
    "A": "-a", "Xmeans": "p", "Ymeans": "m", "scale": "p", "x": "np", "y": "nm",
    "validation$pred": "nms", "validation$PRESS": "ms", "validation$adj": "ms",
    "validation$PRESS0": "m", "validation$coefficients": "pmsk",
}  # fmt: skip
_NUMBERED = {"a": "Comp {}", "s": "{} comps", "k": "Seg {}"}
_WORDS = {"n": "rows", "p": "predictors", "m": "responses"}


def model_names(saved: SavedModel) -> list[FieldResult]:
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
    """Under P7 the validation has only some of the rows, in their order."""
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
        from_elsewhere = saved.source.origin != "its model frame"
        for axis, names in (("p", frame.design.names), ("m", frame.response_names)):
            fault = misnamed(usual.get(axis), list(map(str, names)), only_if_moved=from_elsewhere)
            yield f"the {_WORDS[axis]}", fault


def _of_variables(saved: SavedModel, table: pd.DataFrame) -> str:
    """The columns of a model frame are named after the variables of its terms."""
    noted = attributes(attributes(table).get("terms")) or attributes(saved.terms)
    if not isinstance(variables := noted.get("variables"), Call):
        return ""
    columns: Names = tuple(map(str, table.columns.unique(0)))
    expected = [x.name if isinstance(x, Symbol) else str(x) for x in variables.arguments]
    return misnamed(columns, expected)
