"""The audit of a ``train`` or ``plsda`` object, and a verdict that claims no more than it found."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from clustrd_py.rfiles.fits.caret.read import ALGORITHMS, BAYES, SavedTrain
from clustrd_py.rfiles.fits.caret.steps import FILTERS, TRANSFORMS
from clustrd_py.rfiles.fits.fields import Unsupported, in_known_form
from parity.auditing.caret import final, performance, preprocessing
from parity.auditing.caret.learning import Learner
from parity.auditing.caret.rows import TrainRows, positions, resamples, train_rows
from parity.auditing.caret.tables import SLIGHTLY, TABLES, Checks
from parity.auditing.evidence import failure, suspect_rows
from parity.auditing.impact import stand
from parity.auditing.regression.fit import audit_model
from parity.auditing.request import Request
from parity.comparing.verdicts import FieldResult, Verdict
from parity.reports.audit.findings import (
    Finding,
    Outcome,
    Setting,
    failed,
    rows_taken_as_true,
    why_not_checked,
)
from parity.reports.summary import listed

_ROWS, _FIGURES = "final model's match to the data", "resampled figures"
# In the reader's words, the part that each field belongs to.
_PARTS = {
    **dict.fromkeys(["preProcess", "recipe"], "preprocessing"),
    **dict.fromkeys(["predictors of finalModel", "outcome of finalModel", "yLimits"], _ROWS),
    **dict.fromkeys(TABLES, _FIGURES),
    "bestTune": "chosen size",
    "probModel": "class probabilities",
}
_FIELDS_OF_CARET = {
    *TABLES, "method", "modelInfo", "modelType", "bestTune", "call", "dots", "metric", "control",
    "finalModel", "preProcess", "recipe", "trainingData", "ptype", "perfNames", "maximize",
    "yLimits", "times", "levels", "terms", "coefnames", "na.action", "contrasts", "xlevels",
}  # fmt: skip


def audit_train(saved: SavedTrain, request: Request) -> Finding:
    of_model, checks = audit_model(saved.final, request), Checks()
    with in_known_form("fields"):
        checks.add(final.check_labels(saved))
    if saved.is_bare:
        if saved.is_bayes:
            checks.leave("probModel", BAYES)
        return _concluded(of_model, checks, saved)
    found = _as_part(of_model, saved)
    if saved.method in ALGORITHMS:
        with _or_left(checks, "bestTune"):
            checks.add(final.check_size(saved))
    else:
        checks.leave("bestTune", saved.obstacle)
    pending = ["predictors of finalModel"]
    pending += [name for name in ("preProcess", "recipe") if saved.fields.get(name) is not None]
    pending += [] if saved.control.get("method") == "none" else ["results"]
    with _or_left(checks, *pending):
        found = _with_the_data(found, checks, saved, request)
        with suppress(Unsupported):  # the figures are then listed as not checked
            found = replace(found, caveat=f"{found.caveat} {_leak(saved)}".strip())
    if saved.method in ALGORITHMS and any(_is_figure_left(r) for r in checks.results):
        with _or_left(checks, "resample"):
            means = performance.check_means(saved).results
            checks.results += [r for r in means if r.verdict is Verdict.DIFFERENT]
    return _concluded(found, checks, saved)


def _is_figure_left(result: FieldResult) -> bool:
    is_left = result.verdict in (Verdict.UNCHECKED, Verdict.ILL_DETERMINED)
    return is_left and result.name.startswith("results")


@contextmanager
def _or_left(checks: Checks, *names: str) -> Iterator[None]:
    """What we cannot recompute is listed, and the other checks go on."""
    try:
        with in_known_form("fields"):
            yield
    except Unsupported as error:
        for name in names:
            checks.leave(name, why_not_checked(error))


def _with_the_data(found: Finding, checks: Checks, saved: SavedTrain, request: Request) -> Finding:
    if saved.control.get("sampling") is not None:
        raise Unsupported("It balances its classes by drawing rows, and does not save which.")
    rows = last = train_rows(saved, request.data)
    if (chosen := saved.control.get("indexFinal")) is not None:
        at = positions(chosen, "indexFinal", len(rows.X))
        last = TrainRows(rows.X.iloc[at], rows.Y[at])
    learner, nearest = _nearest_attempt(saved, rows, last)
    with _or_left(checks, "predictors of finalModel"):
        checks.add(final.check_rows(saved, last))
    checks.add(final.check_limits(saved, rows))
    checks.add(nearest)
    steps = ", ".join(step for step in (*FILTERS, *TRANSFORMS) if step in learner.steps)
    origin = "inferred" if len(list(preprocessing.learners(saved))) > 1 else "saved"
    found = replace(
        found, settings={**found.settings, "preProcess": Setting(steps or None, origin)}
    )
    if request.data is not None:
        left = {"trainingData": request.own_digits or "The data given were used in its place."}
        found = replace(found, not_checked={**found.not_checked, **left})
    return found


def _leak(saved: SavedTrain) -> str:
    """An author's own folds may overlap, which no recomputation would show."""
    folds = [] if saved.control["method"] == "none" else resamples(saved, sys.maxsize)
    if not (leaks := sum(np.isin(fold.held_out, fold.fitted).any() for fold in folds)):
        return ""
    return (
        f"In {leaks} of the {len(folds)} resamples, the model is scored on rows that it was "
        "fitted to, which flatters it."
    )


def _nearest_attempt(saved: SavedTrain, rows: TrainRows, last: TrainRows) -> tuple[Learner, Checks]:
    """Of the steps that could have been asked for, those that leave the least unexplained."""
    tried = [
        (learner, preprocessing.check_steps(saved.pipeline.steps, learner, last))
        for learner in preprocessing.learners(saved)
    ]
    fewest = min(checks.faults for _, checks in tried)
    tried = [(learner, checks) for learner, checks in tried if checks.faults == fewest]
    if saved.control["method"] == "none":
        return tried[0]
    for learner, checks in tried:
        with _or_left(checks, "results"):
            checks.add(performance.check_figures(saved, rows, learner))
        if checks.faults == fewest:
            return learner, checks
    return min(tried, key=lambda attempt: (_count_wrong(attempt[1]), attempt[1].faults))


def _count_wrong(checks: Checks) -> int:
    return sum(result.verdict is Verdict.DIFFERENT for result in checks.results)


def _as_part(found: Finding, saved: SavedTrain) -> Finding:
    """The finding on the final model, as a part of that on the whole."""
    control = saved.control
    shown = {"method": saved.method, "ncomp": saved.final.options["ncomp"]}
    shown["resampling"] = control.get("method")
    if control.get("method") != "none":
        rule = control.get("selectionFunction")
        shown |= {
            "resamples": len(control.get("index") or ()),
            "metric": saved.fields.get("metric"),
        }
        shown |= {"maximize": saved.fields.get("maximize"), "selectionFunction": str(rule)}
    left = {
        f"finalModel${name}": why
        for name, why in found.not_checked.items()
        if not name.startswith(("call$", "(data)"))
    }
    left["trainingData"] = rows_taken_as_true()
    left["control$index"] = (
        "The folds are taken as saved. The file cannot show how they were drawn."
    )
    left["control"] = "Its other settings, such as the number of folds asked for, are labels."
    if added := [str(name) for name in saved.fields if name not in _FIELDS_OF_CARET]:
        left[", ".join(added)] = "These fields were added to what caret's train returns."
    if _has_bounds(saved):
        left["control$predictionBounds"] = "Predictions are cut to these limits, taken as saved."
    if saved.has_formula:
        left["environment of terms"] = "The formula's functions are taken to be R's usual ones."
    left["call, modelInfo, times"] = (
        "Timings, and R code that the audit never runs. R's predict does run that of modelInfo."
    )
    return replace(
        found,
        fields=tuple(replace(r, name=_in_final_model(r.name)) for r in found.fields),
        settings={name: Setting(value, "saved") for name, value in shown.items()},
        not_checked=left,
        notes=tuple(note for note in found.notes if not note.startswith("The rows are those")),
        plots=found.plots if found.wrong_fields else (),
    )


def _has_bounds(saved: SavedTrain) -> bool:
    bounds = pd.Series(saved.control.get("predictionBounds")).dropna()
    return bool(bounds.any() if bounds.dtype.kind == "b" else len(bounds))


def _in_final_model(name: str) -> str:
    return f"finalModel${name}" if name.replace(".", "").isidentifier() else f"finalModel: {name}"


def _part(name: str, *unwanted: str) -> str:
    part = _PARTS.get(name.partition("$")[0], "")
    return "" if part in unwanted else part


def _concluded(of_model: Finding, checks: Checks, saved: SavedTrain) -> Finding:
    left = {r.name: r.detail for r in checks.results if r.verdict is Verdict.UNCHECKED}
    rough = {r.name: r.detail for r in checks.results if r.verdict is Verdict.ILL_DETERMINED}
    wrong = [r for r in checks.results if r.verdict is Verdict.DIFFERENT]
    faulty = [c for c in checks.comparisons if c.wrong.any()]
    main = [c for c in checks.comparisons if c.name.endswith(f"${saved.fields.get('metric')}")]
    plots = [plot for c in (faulty or main)[:2] if (plot := c.plot())]
    found = replace(
        of_model,
        fields=(*checks.results, *of_model.fields),
        not_checked={**left, **rough, **of_model.not_checked},
        plots=(*plots, *of_model.plots),
    )
    about_model = "" if saved.is_bare else "In the final model: "
    if wrong:
        names = list(dict.fromkeys(_part(r.name, _ROWS) or r.name for r in wrong))
        first, rows = wrong[0], suspect_rows(faulty)
        reason = failure(names, rows, None, "the data and the rest of the object")
        return failed(found, f"{reason} See {first.name}: {first.detail.rstrip('.')}.", rows)
    if of_model.verdict is Outcome.FAILS:
        return replace(found, reason=about_model + of_model.reason)
    parts = {r.name: _part(r.name) for r in checks.results}
    unsettled = list(dict.fromkeys(filter(None, (parts[name] for name in left))))
    settled = [x for x in dict.fromkeys(parts.values()) if x and x not in (*unsettled, _ROWS)]
    if _FIGURES in unsettled and "chosen size" in settled:  # it follows only from the saved ones
        settled.remove("chosen size")
        unsettled.append("chosen size")
    if saved.control.get("method") == "none" and _FIGURES in settled:  # there are none
        settled.remove(_FIGURES)
    limit = ""
    if left:
        limit = " ".join(
            [f"Not checked: the {listed(unsettled or list(left))}.", *dict.fromkeys(left.values())]
        )
    if of_model.verdict is not Outcome.REPRODUCED or of_model.defects:
        said = of_model.reason if of_model.verdict is Outcome.NOT_CHECKED else of_model.headline
        said = f"{about_model}{said} {stand(settled) if settled else ''}".strip()
    elif _ROWS in unsettled:
        said = "The final model follows from the rows that it keeps."
    else:
        said = "The final model stands." if not settled else stand(["final model", *settled])
    if left and of_model.verdict is not Outcome.DEFECT:
        reason = f"{said} {limit} {found.caveat}".strip()
        return replace(found, verdict=Outcome.NOT_CHECKED, reason=reason)
    if (
        of_model.verdict is Outcome.REPRODUCED
        and _FIGURES in settled
        and not (found.defects or rough)
    ):
        found = replace(found, reason="The refit of the final model and of each resample matches.")
    if rough:
        verdict = Outcome.CONSISTENT if found.verdict.holds else found.verdict
        found, limit = replace(found, verdict=verdict), f"{SLIGHTLY} {limit}"
    return replace(found, headline=f"{said} {limit}".strip())
