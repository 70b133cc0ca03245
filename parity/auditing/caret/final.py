"""Whether caret's final model is the one that the data and the chosen size give."""

import numpy as np

from clustrd_py.errors import ClustrdError
from clustrd_py.rfiles.fits.caret.agreement import ConflictingField
from clustrd_py.rfiles.fits.caret.read import ALGORITHMS, SavedTrain
from clustrd_py.rfiles.fits.fields import number, numbers, texts
from parity.auditing.caret.dots import passed_on
from parity.auditing.caret.figures import RULES, chosen_size
from parity.auditing.caret.rows import TrainRows
from parity.auditing.caret.tables import TABLES, Checks


def check_labels(saved: SavedTrain) -> Checks:
    """What the object says of its final model, which needs no data."""
    checks, final = Checks(), saved.final
    if conflict := _conflict(saved):
        checks.require(conflict.field, False, str(conflict))
    if saved.method not in ALGORITHMS:
        return checks
    size, actual = number(saved.fields["bestTune"], "ncomp"), final.options["ncomp"]
    # caret lowers the size to the number of its columns, before pls codes any factor.
    columns = len(texts(final.fields.get("xNames"))) or len(final.predictor_labels)
    fault = f"It has {actual} components, but bestTune has {size:g}."
    checks.require("size of finalModel", actual == min(size, columns) // 1, fault)
    if (own := final.fields.get("tuneValue")) is not None and number(own, "ncomp") != size:
        checks.require("finalModel$tuneValue", False, "It is not bestTune.")
    if final.method != ALGORITHMS[saved.method]:
        fault = f"It was fitted by {final.method}, which is not caret's {saved.method}."
        checks.require("finalModel$method", False, fault)
    dots = passed_on(saved)
    asked = dots.get("scale", False) is not False, dots.get("center", True) is not False
    if asked != ("scale" in final.options, "center" not in final.options):
        checks.require("dots", False, "The final model is not centred and scaled as they ask.")
    return checks


def _conflict(saved: SavedTrain) -> ConflictingField | None:
    """The later checks report any other obstacle."""
    try:
        _ = saved.pipeline
    except ClustrdError as error:
        return error if isinstance(error, ConflictingField) else None
    return None


def check_rows(saved: SavedTrain, rows: TrainRows) -> Checks:
    """The final model keeps its own rows, which must be the training data after preprocessing."""
    checks, training = Checks(), saved.final.restored().training
    X = saved.pipeline.finished(rows.X).to_numpy()
    complete = ~np.isnan(np.hstack([X, rows.Y])).any(axis=1)
    labels = {"labels": rows.X.index[complete], "of_rows": True}
    checks.compare("predictors of finalModel", training.predictors(), X[complete], **labels)
    checks.compare("outcome of finalModel", training.Y, rows.Y[complete], **labels)
    return checks


def check_limits(saved: SavedTrain, rows: TrainRows) -> Checks:
    """``yLimits`` can bound the predictions. It is the outcome's range, and 5% more each way."""
    checks = Checks()
    if saved.fields.get("yLimits") is not None and not saved.levels:
        low, high = np.nanmin(rows.Y), np.nanmax(rows.Y)
        limits = np.array([low, high]) + 0.05 * (high - low) * np.array([-1, 1])
        checks.compare("yLimits", numbers(saved.fields, "yLimits"), limits)
    return checks


def size_by_rule(saved: SavedTrain) -> float | None:
    """The size that the saved figures lead to, or None if we do not know the rule."""
    rule, results = saved.control.get("selectionFunction"), saved.fields["results"]
    if rule not in RULES or "adaptive" in saved.control["method"] or not len(results):
        return None
    metric, folds = saved.fields["metric"], len(saved.control["index"])
    return chosen_size(results, metric, bool(saved.fields["maximize"]), rule, folds)


def check_size(saved: SavedTrain) -> Checks:
    checks, size = Checks(), number(saved.fields["bestTune"], "ncomp")
    if saved.control["method"] == "none":
        fault = "It has figures, though nothing was resampled."
        tables = [saved.fields.get(name) for name in TABLES]
        checks.require("results", not any(len(x) for x in tables if x is not None), fault)
    elif (expected := size_by_rule(saved)) is None:
        checks.leave("bestTune", "The size was chosen by a rule that we do not have.")
    else:
        rule = saved.control["selectionFunction"]
        fault = f"It is {size:g}, but by the saved figures the rule {rule!r} gives {expected:g}."
        by_hand = "" if saved.fields.get("update") is None else "update() set the size by hand."
        checks.require("bestTune", size == expected, fault, by_hand)
    return checks
