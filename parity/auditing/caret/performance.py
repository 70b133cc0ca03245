"""Whether the resampled figures of a ``train`` object follow from its data and its folds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from clustrd_py.pls.algorithms.methods import METHODS, Recipe, checked_options
from clustrd_py.rfiles.fits.caret.read import ALGORITHMS, BAYES, SavedTrain
from clustrd_py.rfiles.fits.fields import Unsupported, number, numbers, texts
from parity.auditing.caret.dots import passed_on
from parity.auditing.caret.figures import USUAL_FIGURES
from parity.auditing.caret.final import size_by_rule
from parity.auditing.caret.learning import Learner
from parity.auditing.caret.resampling import OPEN, Resampler, averaged, with_apparent
from parity.auditing.caret.rows import Resample, TrainRows, resamples
from parity.auditing.caret.tables import TABLES, Checks

_WITH_APPARENT = ("boot632", "optimism_boot", "boot_all")
_OWN_SUMMARY = "It was scored by a summary function that we do not have."


def check_figures(saved: SavedTrain, rows: TrainRows, learner: Learner) -> Checks:
    method, names = saved.control["method"], texts(saved.fields["perfNames"])
    if "adaptive" in method:
        raise Unsupported("Its resampling is adaptive, which we cannot repeat.")
    if saved.is_bayes:
        raise Unsupported(BAYES)
    if not saved.has_formula and _has_text(saved.fields.get("trainingData")):
        raise Unsupported("Its x has columns of text, which R codes anew in each resample.")
    sizes = np.unique(numbers(saved.fields["results"], "ncomp")).astype(np.intp)
    resampler = Resampler(rows, learner, _recipe(saved), sizes)
    folds = [resampler.predicted(fold) for fold in resamples(saved, len(rows.X))]
    ours = {}
    if method == "LOOCV":
        ours["results"] = resampler.pooled(folds)
    else:
        by_fold = ours["resampledCM"] = resampler.by_fold(folds)
        ours["resample"] = _as_kept(saved, by_fold, "returnResamp")
        ours["results"] = averaged(by_fold, names)
    if method in _WITH_APPARENT:
        every = np.arange(len(rows.X))
        apparent = resampler.by_fold([resampler.predicted(Resample("", every, every))])
        ours["results"] = with_apparent(ours["results"], apparent, names, method)
    if saved.fields.get("pred") is not None:
        by_row = resampler.by_row(folds, saved.levels or ())
        ours["pred"] = _as_kept(saved, by_row, "savePredictions")
    checks, excuse = Checks(), "" if _has_usual_summary(saved) else _OWN_SUMMARY
    for name in TABLES:
        if (table := saved.fields.get(name)) is None:
            continue
        if name not in ours:
            checks.leave(name, "caret keeps no such table for this resampling.")
        elif name == "pred":
            table = _with_numbered_classes(table, saved.levels or ())
            checks.compare_tables(name, table, ours[name], skipped=["weights"])
        else:
            checks.compare_tables(name, table, ours[name], "" if name == "resampledCM" else excuse)
    return checks


def check_means(saved: SavedTrain) -> Checks:
    """``results`` must be the means of ``resample``, whatever the data and the summary were."""
    checks, by_fold, method = Checks(), saved.fields.get("resample"), saved.control["method"]
    if by_fold is None or method in _WITH_APPARENT or "adaptive" in method:
        return checks
    if "ncomp" not in by_fold:
        by_fold = by_fold.assign(ncomp=_kept_size(saved))
    means = averaged(by_fold.assign(**{OPEN: False}), texts(saved.fields["perfNames"]))
    results = saved.fields["results"]
    results = results.loc[
        results["ncomp"].isin(means["ncomp"]), results.columns.isin(means.columns)
    ]
    checks.compare_tables("results", results, means)
    return checks


def _recipe(saved: SavedTrain) -> Recipe:
    """caret passes the arguments that it does not know on to pls."""
    dots, method = passed_on(saved), ALGORITHMS[saved.method]
    center, scale = dots.get("center", True), dots.get("scale", False)
    if not (isinstance(center, bool) and isinstance(scale, bool)):
        raise Unsupported("It passes divisors of its own to pls.")
    options = {name: dots[name] for name in METHODS[method].options if name in dots}
    return Recipe(method, 1, center, scale, True, checked_options(method, options))


def _has_text(table: pd.DataFrame | None) -> bool:
    return table is not None and any(
        dtype.kind == "O" and not isinstance(dtype, pd.CategoricalDtype) for dtype in table.dtypes
    )


def _has_usual_summary(saved: SavedTrain) -> bool:
    """A function's code is not read, so we go by its figures and by where it was defined."""
    home = getattr(saved.control.get("summaryFunction"), "home", None)
    return texts(saved.fields["perfNames"]) in USUAL_FIGURES and home in (None, "namespace:caret")


def _kept_size(saved: SavedTrain) -> float:
    """``update`` changes ``bestTune``, and leaves the tables of the size first chosen."""
    first = None if saved.fields.get("update") is None else size_by_rule(saved)
    return first or number(saved.fields["bestTune"], "ncomp")


def _as_kept(saved: SavedTrain, table: pd.DataFrame, option: str) -> pd.DataFrame:
    is_final = saved.control.get(option) == "final"
    return table[table["ncomp"] == _kept_size(saved)] if is_final else table


def _with_numbered_classes(table: pd.DataFrame, levels: Sequence[str]) -> pd.DataFrame:
    if not levels:
        return table
    classes = pd.Index(levels)
    return table.assign(**{k: classes.get_indexer_for(table[k]) + 1 for k in ("pred", "obs")})
