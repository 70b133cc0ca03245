"""Which steps a ``train`` object was asked for, and whether what they learned is right."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

import numpy as np
import pandas as pd

from clustrd_py.columns import quote_some
from clustrd_py.errors import DataError
from clustrd_py.rfiles.fits.caret.coding import ByColumns
from clustrd_py.rfiles.fits.caret.read import SavedTrain
from clustrd_py.rfiles.fits.caret.steps import FILTERS, TRANSFORMS, PreProcess, step_names
from clustrd_py.rfiles.fits.fields import Unsupported, texts
from clustrd_py.rfiles.fits.regression.scope import Scope
from clustrd_py.rfiles.objects import r_class
from parity.auditing.caret.learning import Learner
from parity.auditing.caret.rows import TrainRows
from parity.auditing.caret.tables import ROUNDING, Checks
from parity.comparing.measure import Scale

_IN_R = {
    "box_cox": "bc",
    "yeo_johnson": "yj",
    "least": "ranges[1, ]",
    "greatest": "ranges[2, ]",
    "mean": "mean",
    "std": "std",
    "median": "median",
}


def learners(saved: SavedTrain) -> Iterator[Learner]:
    """The steps in the call or, if that names a variable, those with each choice of filters."""
    coding, options = saved.pipeline.coding, saved.control.get("preProcOptions") or {}
    factors = coding.factors if isinstance(coding, ByColumns) else {}
    ignored = tuple(column for name in factors for column in coding.columns_of(name))
    if saved.fields.get("preProcess") is None:
        yield Learner(frozenset(), {})
        return
    steps = _steps_in_call(saved)
    choices: list[tuple[str, ...]] = [()]
    if steps is None:
        _refuse_chosen_columns(saved)
        steps = set(step_names(saved.fields["preProcess"])) & set(TRANSFORMS)
        choices = [some for k in range(len(FILTERS) + 1) for some in combinations(FILTERS, k)]
    # caret 7 learns no power from a matrix, which is what it makes of a formula.
    if saved.pipeline.steps.yeo_johnson.empty and (
        saved.has_formula or "data.frame" not in r_class(saved.fields.get("ptype"))
    ):
        steps -= {"YeoJohnson"}
    yield from (Learner(frozenset({*steps, *filters}), options, ignored) for filters in choices)


def check_steps(saved: PreProcess, learner: Learner, rows: TrainRows) -> Checks:
    checks = Checks()
    try:
        ours, tied = learner.learn(rows.X, rows.Y)
    except DataError as error:
        checks.leave("preProcess", f"We cannot learn it from the data. {error}")
        return checks
    excuse = ROUNDING if tied else ""
    removed = set(saved.removed) & set(rows.X.columns)
    if removed or ours.removed:
        fault = f"The filters remove {quote_some(ours.removed) or 'nothing'}."
        checks.require("preProcess$method$remove", removed == set(ours.removed), fault, excuse)
    spread = rows.X.std()
    for name, in_r in _IN_R.items():
        theirs, mine = getattr(saved, name), getattr(ours, name)
        if list(theirs.index) != list(mine.index):
            checks.require(f"preProcess${in_r}", False, "It is of other predictors.", excuse)
        elif len(mine):
            # Powers, and the medians of scaled columns, are measured against 1.
            least = spread[mine.index].to_numpy() if name in ("mean", "least", "greatest") else 1.0
            scale = Scale(along=(), least=() if name == "std" else (least,))
            checks.compare(
                f"preProcess${in_r}", theirs, mine, excuse, scale=scale, labels=mine.index
            )
    if saved.rotation is not None and ours.rotation is not None:
        mine = ours.rotation.to_numpy()
        if mine.shape == saved.rotation.shape:
            mine = mine * np.sign(np.sum(mine * saved.rotation.to_numpy(), axis=0))
        checks.compare("preProcess$rotation", saved.rotation, mine, excuse)
    if _settings(saved) != _settings(ours):
        checks.require("preProcess$method", False, "It is not what the call asks for.", excuse)
    return checks


def _settings(steps: PreProcess) -> tuple[object, ...]:
    fudge, bounds = len(steps.box_cox) and steps.fudge, len(steps.least) and steps.bounds
    return steps.rotation is None, steps.signed, fudge, bounds


def _steps_in_call(saved: SavedTrain) -> set[str] | None:
    """Only constants count, as a variable may have changed since. R accepts preProc, too."""
    for name, code in saved.fields["call"].keywords.items():
        if "preProcess".startswith(name) and not isinstance(code, dict):
            with suppress(LookupError):
                return set(texts(Scope(None, None, {}).value(code)))
    return None


def _refuse_chosen_columns(saved: SavedTrain) -> None:
    """A list can give each step its own columns, and then we cannot tell what each fold did."""
    method, coding = saved.fields["preProcess"]["method"], saved.pipeline.coding
    left = pd.Index(coding.names).difference(
        [*texts(method.get("remove")), *texts(method.get("ignore"))]
    )
    for step in ("center", "scale", "medianImpute", "pca", "spatialSign"):
        if step in method and len(left.difference(list(texts(method[step])))):
            raise Unsupported(f"Its step {step} is of some predictors only.")
