"""Signs and tolerances for a pair of results, and the evidence that one is ill-determined."""

import re
import warnings
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import ClustrdError, RRandom, pls
from parity.extend import Pair, Run
from parity.families.pls.chains import method_of, model_of
from parity.verdicts import Verdict

_SIGNED = ("scores", "loadings", "loading_weights", "Yscores", "Yloadings", "projection", "A")
_SIGNED_RESULTS = ("scores", "loadings", "loading_weights", "Yscores", "Yloadings")
_OF_COMPONENTS = (*_SIGNED, "Xvar", "*@explvar", "tvalues", "pvalues")
_ITERATIVE = ("oscorespls", "nipalspls", "nipalspc")
# The data are changed by this much, relatively, to see what they determine.
_NUDGE = 2.0**-50
# R may lose this many times as much as a nudge moves our own result.
_ALLOWANCE = 100


def align(pair: Pair) -> None:
    run, model = pair.run, model_of(pair.run)
    name, method = run.function.name, method_of(run)
    gives_scores = name in _SIGNED_RESULTS or str(run.arguments.get("type")).startswith("score")
    if model is not None and not _has_sign_rule(model, method):
        pair.flip("scores", dict.fromkeys(_SIGNED, 1))
        if gives_scores:
            tables = [key for key in ("train", "test", "CV", "value") if key in pair.ours]
            pair.flip((tables or ["value"])[0], dict.fromkeys(tables or ["value"], 1))
    pair.tolerate("*" if gives_scores else _OF_COMPONENTS, "decomposition")
    if model is None:
        return
    if model.coefficients.shape[2] > 10 or method in _ITERATIVE:
        pair.tolerate("*", "many components")
    if method == "cppls" and model.coefficients.shape[1] > 1:
        pair.tolerate("*", "decomposition")  # its weights are canonical vectors
    if method in ("simpls", "widekernelpls"):
        pair.tolerate("*", "drifting")
    if method == "cppls" and any(
        "lower" in r.arguments or "upper" in r.arguments for r in run.chain()
    ):
        pair.tolerate("*", "power search")
    if isinstance(run.first.arguments.get("data"), dict):
        pair.ours.pop("nobjOrig", None)  # R cannot count the rows of a list (P47)
    pair.tolerate("nits", "step counts")
    pair.scale("nits", 20)
    if isinstance(model, pls.Fit):  # a perfect fit leaves only rounding error
        size = float(np.nanmax(np.abs(model.fitted_values + model.residuals - _means(model))))
        pair.scale("value" if name == "residuals" else ("residuals", "Ymeans"), size)
        pair.scale("Xmeans", (model.Xtotvar / model.scores.size) ** 0.5)


def explain(pair: Pair) -> None:
    """A field that still differs is ill-determined if the data's last bits move it as much."""
    errors = {
        result.name: result.error
        for result in pair.results()
        if result.verdict is Verdict.DIFFERENT and result.error
    }
    if not errors or model_of(pair.run) is None:
        return
    _explain_drift(pair, errors)
    _explain_implied_response(pair)
    if pair.run.arguments.get("trunc_pow") and all("gammas" in name for name in errors):
        pair.ill_determined("*gammas", "Both powers keep the same predictors, and give one fit.")
    own = pair.run.fields()
    # On the steps of a truncated objective, only some nudges send the search another way.
    for seed in range(1, 21 if pair.run.arguments.get("trunc_pow") else 4):
        if not errors.keys() & set(pair.different()):
            return
        try:
            moved = _nudged(pair.run, RRandom(seed)).fields()
        except ClustrdError:
            return
        for name, error in errors.items():
            if name in own and name in moved and own[name].values.shape == moved[name].values.shape:
                before, after = own[name].values, moved[name].values
                size = np.nanmax(np.abs(pair.theirs[name].values)) or 1.0
                change = np.nanmax(np.abs(np.abs(after) - np.abs(before))) / size
                if _ALLOWANCE * change >= error:
                    pair.ill_determined(name, f"The data's last bits move it by {change:.1e}.")


def _has_sign_rule(model: Any, method: str) -> bool:
    """Other signs come from LAPACK, and may change with its build."""
    one = model.coefficients.shape[1] == 1
    return method in (*_ITERATIVE, "widekernelpls") or (one and method in ("kernelpls", "simpls"))


def _means(model: pls.Fit) -> Any:
    return model.Ymeans.to_numpy()[:, None]


def _explain_drift(pair: Pair, errors: dict[str, float]) -> None:
    """R's scores should be orthogonal. By how much they are not bounds the accuracy of its fit."""
    theirs = pair.theirs.get("scores")
    if theirs is None or method_of(pair.run) in ("nipalspls", "nipalspc"):
        return
    with np.errstate(all="ignore"):
        unit = theirs.values / np.linalg.norm(theirs.values, axis=0)
        drift = np.abs(unit.T @ unit - np.eye(unit.shape[1])).max()
    for name, error in errors.items():
        if _ALLOWANCE * drift >= error:
            pair.ill_determined(name, f"R's own scores are {drift:.1e} from orthogonal.")


def _explain_implied_response(pair: Pair) -> None:
    """In P57, the weights that R gives the responses' candidates grow to 1 over the rounding."""
    model, mixes = model_of(pair.run), pair.theirs.get("A")
    if method_of(pair.run) != "cppls" or not mixes or not isinstance(model, pls.Fit):
        return
    responses = (model.fitted_values + model.residuals).to_numpy()[..., 0]
    implied = np.linalg.matrix_rank(responses - responses.mean(axis=0)) < responses.shape[1]
    ours = np.abs(pair.ours["A"].values).max()
    if implied and (growth := np.abs(mixes.values).max() / ours) > 1e6:
        pair.r_is_wrong("P57", "*", f"R's weights in A are {growth:.0e} times ours.")


def _nudged(run: Run, stream: RRandom) -> Run:
    earlier = {name: _nudged(link, stream).result for name, link in run.earlier.items()}
    # A condition such as w != 1 must go on choosing the same rows.
    spared = re.findall(r"[\w.]+", s) if isinstance(s := run.arguments.get("subset"), str) else []
    arguments = {
        name: _nudge(value, stream, spared) if name in ("data", "X", "Y") else value
        for name, value in run.arguments.items()
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        first, *others = (arguments | earlier).items()
        python = run.function.python or getattr(type(first[1]), run.function.name)
        args = [first[1]] if run.earlier else []
        return replace(run, result=python(*args, **dict(others if args else [first, *others])))


def _nudge(value: Any, stream: RRandom, spared: Collection[str] = ()) -> Any:
    if isinstance(value, dict):
        return {name: x if name in spared else _nudge(x, stream) for name, x in value.items()}
    if isinstance(value, pd.DataFrame):
        table = value.copy()
        floats = np.array([dtype.kind == "f" for dtype in table.dtypes])
        for j in np.flatnonzero(floats & ~table.columns.get_level_values(0).isin(spared)):
            table.isetitem(j, _nudge(table.iloc[:, j].to_numpy(), stream))
        return table
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return value * (1 + _NUDGE * stream.runif(value.size, -1, 1).reshape(value.shape))
    return value
