"""The rows that a saved model was fitted to, with their factors coded as R coded them."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.errors import ClustrdError, DataError
from clustrd_py.pls.formula.frame import Frame
from clustrd_py.pls.training import frame_for
from clustrd_py.rbase.syntax import Symbol
from clustrd_py.rfiles.fits.fields import MissingData, Unsupported
from clustrd_py.rfiles.fits.regression import sources
from clustrd_py.rfiles.fits.regression.contents import ModelContents
from clustrd_py.rfiles.fits.regression.contrasts import Contrasts, coded_as_saved, inaccurate_in
from clustrd_py.rfiles.fits.regression.sources import Source
from clustrd_py.rfiles.objects import r_class


def find_rows(saved: ModelContents) -> tuple[Source, Frame]:
    """The first source that gives the model's own predictors, and its variables."""
    if saved.data is None:
        finders = [_model_frame, _predictor_matrix, original_table]
    elif isinstance(saved.data, dict):  # it may hold no rows, but only the values of arguments
        finders = [original_table, _model_frame, _predictor_matrix]
    else:
        finders = [original_table]
    reasons = []
    for find in finders:
        try:
            if (source := find(saved)) is not None:
                return source, coded_frame(saved, source)
        except ClustrdError as error:
            reasons.append(error)
    raise reasons[0] if isinstance(reasons[0], Unsupported) else Unsupported(str(reasons[0]))


def original_table(saved: ModelContents) -> Source:
    """The table that the model was fitted to, before any transform."""
    code, data, origin = saved.given.get("data"), saved.data, "the data given"
    try:
        if data is None and code is None:
            data, origin = _variables_of_formula(saved), "the file"
        elif data is None:
            data, origin = saved.scope.value(code), f"the file's {code}"
        elif isinstance(data, dict) and isinstance(code, Symbol):  # a workspace
            data = data.get(code.name, data)
    except LookupError:
        raise MissingData(f"The file lacks its data ({code}).") from None
    is_subset = "subset" in saved.given or "na.action" in saved.fields
    return sources.of_table(origin, data, saved.terms, saved.row_labels, is_subset=is_subset)


def coded_frame(saved: ModelContents, source: Source) -> Frame:
    """The source's variables, if we can code their factors as R did. ``Y_add`` joins ``source``."""
    if isinstance(code := saved.given.get("Y_add"), Symbol):
        source.arguments["Y_add"] = str(code)
    usual = _frame_with_usual_coding(saved, source)
    if not any(coding.levels for coding in usual.design.codings):
        return usual
    numbers = saved.numbers
    with np.errstate(all="ignore"):
        frame = coded_as_saved(usual, numbers, source.contrasts)
        has_names = numbers.has_names_of(frame)
        has_own_contrasts = any(isinstance(coding, Contrasts) for coding in frame.design.codings)
        if has_names and (not has_own_contrasts or numbers.follow_from(frame)):
            return frame
    ours = set((usual if has_names else frame).design.names)
    other = next((name for name in numbers.names if name not in ours), numbers.names[-1])
    cause = "are rounding error (P58)" if inaccurate_in(frame) else "are not in the file"
    raise Unsupported(
        f"The contrasts behind its predictors, such as {other!r}, {cause}. Fit it with "
        "x = TRUE to keep them."
    )


def arguments_to_refit(saved: ModelContents, source: Source, frame: Frame) -> dict[str, Any] | None:
    """Arguments that give a new fit the coding of ``frame``, or None if there are none.

    Where R's polynomial contrasts are inaccurate, the new fit gets accurate ones.
    """
    pairs = zip(frame.design.plan.variables, frame.design.codings, strict=True)
    usual = [(c.levels, c.ordered) for c in _frame_with_usual_coding(saved, source).design.codings]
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


def with_dropped_rows(saved: ModelContents, frame: Frame) -> Frame:
    """The frame, knowing which rows R's ``na.action`` dropped."""
    action = saved.fields.get("na.action")
    if not isinstance(action, pd.Series):
        return frame
    dropped = np.isin(np.arange(len(frame.labels) + len(action)) + 1, action)
    if dropped.sum() != len(action):
        raise DataError("Its na.action does not name rows.")
    labels, offered = saved.row_labels, np.empty(len(dropped), object)
    offered[dropped], offered[~dropped] = action.index, labels
    pads = "exclude" in r_class(action)
    return replace(frame, labels=labels, offered=pd.Index(offered), dropped=dropped, pads=pads)


def _model_frame(saved: ModelContents) -> Source | None:
    model = saved.fields.get("model")
    return None if model is None else sources.of_model_frame(model, saved.terms, saved.scope)


def _predictor_matrix(saved: ModelContents) -> Source | None:
    return sources.of_predictor_matrix(saved.arrays) if "x" in saved.arrays else None


def _variables_of_formula(saved: ModelContents) -> dict[str, Any]:
    variables = {}
    for symbol in {part for part in saved.terms.walk() if isinstance(part, Symbol)}:
        with suppress(LookupError):  # a function, or else the formula will say that it is missing
            variables[symbol.name] = saved.scope.value(symbol)
    return variables


def _frame_with_usual_coding(saved: ModelContents, source: Source) -> Frame:
    return frame_for(source.arguments | {"weights": saved.options.get("weights")}, saved.method)
