"""The independent check of each function, for calls whose answer is not R's."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from clustrd_py import pls
from clustrd_py.errors import ConvergenceWarning
from clustrd_py.pls.algorithms.methods import METHODS
from clustrd_py.pls.prediction import test_rows
from clustrd_py.rbase.arrays import Floats
from parity.extend import Run, require_close
from parity.families.pls.algebra import Data, check_fit, deviations, predicted
from parity.families.pls.chains import method_of, model_run, replays

_TOLERANCE = "drifting"
_LOOSENS = {"tol", "maxit", "maxiter"}


def verify(run: Run) -> str:
    """Check the model that the chain is about, and then what the last step made of it."""
    said, link = [], model_run(run)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if link is not None:
            said.append(_check_model(link))
        if check := _CHECKS.get(run.function.name):
            said.append(check(run, None if link is None else link.result))
    if not said:
        raise AssertionError(f"{run.function.name} has no independent check.")
    return " ".join(said)


def _check_model(run: Run) -> str:
    model, method = run.result, method_of(run)
    if isinstance(model, pls.Mvr):
        given = model.call.arguments
        rows = model._needs_training()
        scale = deviations(rows.X) if given.get("scale") is True else 1.0
        data = Data(rows.X / scale, rows.Y, model.center, rows.weights)
    else:
        given = run.arguments
        if given.get("stripped"):
            whole = run.function.python(**{**given, "stripped": False})  # type: ignore[misc]
            require_close("coefficients", model.coefficients, whole.coefficients, "exact")
            model = whole
        X, Y = (np.asarray(given[k], float).reshape(len(given[k]), -1) for k in "XY")
        weights = None if given.get("weights") is None else np.ravel(given["weights"])
        data = Data(X, Y, given.get("center", True), weights)
    if replays(run):
        require_close("fitted_values", model.fitted_values, predicted(model, data.X), _TOLERANCE)
    else:
        check_fit(model, method, data, exact=not _LOOSENS & set(given) and _settles(run))
    if getattr(model, "validation", None) is None:
        return "The fit meets its method's definition."
    _check_validation(run, model)
    return "The fit meets its method's definition, and its folds equal plain refits."


def _settles(run: Run) -> bool:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if isinstance(run.result, pls.Mvr):
            run.result.update(ncomp=run.result.ncomp, validation="none")
        elif run.function.python:
            run.function.python(**run.arguments)
    return not any(warning.category is ConvergenceWarning for warning in caught)


def _folds(run: Run, model: pls.Mvr) -> Iterator[tuple[Any, Any, Floats]]:
    """Each segment, a plain fit of the other rows, and all rows in that fit's units."""
    given, rows = model.call.arguments, model._needs_training()
    options = {k: given[k] for k in (*METHODS[model.method].options, "as_r") if k in given}
    options |= {"method": model.method, "center": model.center, "scale": given.get("scale") is True}
    for segment in model._needs_validation().segments:
        others = np.delete(np.arange(model.nobj), segment)
        X = rows.X
        if run.function.name == "crossval" and model._frame is not None and model._frame.relearns:
            X = model._frame.relearned(others)
        extras = {k: v[others] for k in ("Y_add", "weights") if (v := getattr(rows, k)) is not None}
        table = {"X": X[others], "Y": rows.Y[others]}
        fit = pls.mvr("Y ~ X", model.ncomp, data=table, **options, **extras)
        yield segment, fit, X / (deviations(X[others]) if options["scale"] else 1.0)


def _check_validation(run: Run, model: pls.Mvr) -> None:
    Y, validation = model._Y[..., None], model._needs_validation()
    searches = {"lower", "upper"} & set(model.call.arguments)
    tolerance = "early stop" if searches else _TOLERANCE
    expected, adj = np.empty(validation.pred.shape), np.zeros(validation.adj.shape)
    for j, (segment, fit, X) in enumerate(_folds(run, model)):
        fitted = predicted(fit, X)
        expected[segment] = fitted[segment]
        adj += np.isfinite(Y[segment]).sum(axis=0) * np.nansum((fitted - Y) ** 2, axis=0)
        if validation.coefficients is not None:
            require_close("replicate", validation.coefficients[..., j], fit.coefficients, tolerance)
    n, variances = np.isfinite(Y).sum(axis=0), np.nanvar(Y, axis=0, ddof=1)
    require_close("pred", validation.pred, expected, tolerance)
    press, size = np.nansum((expected - Y) ** 2, axis=0), float(variances.max())
    require_close("PRESS", validation.PRESS, press, tolerance, size)
    require_close("PRESS0", validation.PRESS0, (variances * n**2 / (n - 1))[:, 0], tolerance)
    require_close("adj", validation.adj, adj / n**2, tolerance, size)


def _scaled(model: pls.Mvr, newdata: Any) -> Floats:
    X = model.model_matrix(newdata).to_numpy()
    return np.asarray(X if model.scale is None else X / model.scale.to_numpy())


def _of_sizes(model: pls.Mvr, given: Any, X: Floats) -> Floats:
    """Predictions of the sizes asked for, or of one sum of components."""
    scores = np.nan_to_num(X - model.Xmeans.to_numpy()) @ model.projection.to_numpy()
    sizes = np.ravel(given.get("ncomp") or range(1, model.ncomp + 1))
    sets = [np.ravel(given["comps"]) - 1] if "comps" in given else [np.arange(a) for a in sizes]
    fits = np.stack([scores[:, s] @ model.Yloadings.to_numpy()[:, s].T for s in sets], axis=-1)
    if not METHODS[model.method].allows_gaps:
        fits[np.isnan(X).any(axis=1)] = np.nan
    return np.asarray(fits + model.Ymeans.to_numpy()[:, None])


def _check_predict(run: Run, model: Any) -> str:
    given, ours = run.arguments, np.asarray(run.result)
    X = _scaled(model, given.get("newdata"))
    if str(given.get("type")).startswith("score"):
        columns = (
            np.ravel(given.get("comps") or given.get("ncomp") or range(1, model.ncomp + 1)) - 1
        )
        expected = np.nan_to_num(X - model.Xmeans.to_numpy()) @ model.projection.to_numpy()
        expected = model.scores.to_numpy() if given.get("newdata") is None else expected
        expected = expected[:, columns]
    else:
        expected = _of_sizes(model, given, X).reshape(len(X), *ours.shape[1:])
    if len(ours) != len(expected) or np.isnan(ours).any():
        ours = ours[~np.isnan(ours.reshape(len(ours), -1)).any(axis=1)]
        expected = expected if len(ours) == len(X) else expected[~np.isnan(X).any(axis=1)]
    require_close("predictions", ours, expected, _TOLERANCE)
    return "The predictions follow from the components."


def _check_errors(run: Run, model: Any) -> str:
    given, name = run.arguments, run.function.name
    ours = run.result.SSE if name == "mvrValstats" else run.result.val
    sizes = np.ravel(given.get("ncomp") or range(1, model.ncomp + 1)) - 1
    for estimate in ours.estimate.to_numpy():
        X, Y = _scaled(model, None), model._Y
        if estimate == "test":
            X, Y = test_rows(model, given["newdata"])
            X = X + model.Xmeans.to_numpy()
        n, means = np.isfinite(Y).sum(axis=0)[:, None], np.nanmean(model._Y, axis=0)
        null = np.nansum((Y - means) ** 2, axis=0)
        errors = np.nansum((_of_sizes(model, given, X) - Y[..., None]) ** 2, axis=0)
        if estimate in ("CV", "adjCV"):
            press, adj = (
                getattr(model.validation, k).to_numpy()[:, sizes] for k in ("PRESS", "adj")
            )
            null, errors = model.validation.PRESS0, press + (errors - n * adj) * (estimate != "CV")
        errors = np.column_stack([null, errors])[:, -ours.shape[2] :]
        totals = np.where(n > 1, np.nanvar(Y, axis=0)[:, None] * n, np.nan)
        statistics = {"MSEP": errors / n, "RMSEP": np.sqrt(errors / n), "R2": 1 - errors / totals}
        size = 1.0 if name == "R2" else float(np.nanstd(model._Y))
        expected = statistics.get(name, errors)
        require_close(estimate, ours.sel(estimate=estimate), expected, _TOLERANCE, size)
    return "The errors are those of the predictions."


def _shares(parts: list[tuple[Floats, Floats, Floats]]) -> Floats:
    """Percentages from the residuals, for blocks of centred rows, their scores and loadings."""
    count = parts[0][1].shape[1]
    left = [
        sum(np.square(X - T[:, :a] @ P[:, :a].T).sum() for X, T, P in parts)
        for a in range(count + 1)
    ]
    return np.asarray(-100 * np.diff(left) / left[0])


def _check_scores(run: Run, model: Any) -> str:
    link = run if run.function.name == "scores" else run.earlier["object"]
    if link.function.name != "scores":
        return ""
    given = link.arguments
    only = given.get("estimate") or ("train" if given.get("newdata") is None else "test")
    tables = link.result if isinstance(link.result, dict) else {np.ravel(only)[0]: link.result}
    if "test" in tables:
        X = np.nan_to_num(_scaled(model, given["newdata"]) - model.Xmeans.to_numpy())
        T = X @ model.projection.to_numpy()
        require_close("test scores", tables["test"], T, _TOLERANCE)
        shares = _shares([(X, T, model.loadings.to_numpy())])
        require_close("explvar", pls.explvar(tables["test"]), shares, _TOLERANCE)
    if "CV" in tables:
        parts = []
        for segment, fit, X in _folds(link, model):
            held = np.nan_to_num(X[segment] - fit.Xmeans.to_numpy())
            T, P = held @ fit.projection.to_numpy(), fit.loadings.to_numpy()
            by = "Yloadings" if model._Y.shape[1] == 1 and "pc" not in model.method else "loadings"
            signs = np.sign(np.sum(getattr(fit, by).to_numpy() * getattr(model, by).to_numpy(), 0))
            size = float(np.abs(tables["CV"]).max(axis=None))
            require_close("CV scores", tables["CV"].iloc[segment], T * signs, _TOLERANCE, size)
            parts.append((held, T, P))
        require_close("explvar", pls.explvar(tables["CV"]), _shares(parts), _TOLERANCE)
    return "The scores are projections, and the percentages follow from their residuals."


def _check_segments(run: Run, model: Any) -> str:
    given, segments = run.arguments, run.result
    if run.function.name == "fac2seg":
        labels = np.asarray(given["fac"])
        if any(len(set(labels[rows])) != 1 for rows in segments) or len(segments) != len({*labels}):
            raise AssertionError("A segment is not one level.")
        return "Each segment is one level."
    n, nrep = given["N"], given.get("nrep", 1)
    require_close("rows", np.sort(np.concatenate(segments)), np.arange(n), "exact")
    count = -(-n // given["length_seg"]) if "length_seg" in given else given["k"]
    require_close("segments", len(segments), count, "exact")
    strata = given.get("stratify")
    groups = [np.arange(n // nrep)]
    if strata is not None:
        listed = np.ndim(strata[0]) > 0
        groups += (
            list(strata) if listed else [np.flatnonzero(np.equal(strata, s)) for s in {*strata}]
        )
    for group in groups:
        if np.ptp([np.isin(rows[::nrep] // nrep, group).sum() for rows in segments]) > 1:
            raise AssertionError("The segments are not balanced.")
    return "The segments are a balanced partition."


def _check_jackknife(run: Run, model: Any) -> str:
    given = run.arguments
    sizes = np.ravel(given.get("ncomp") or model.ncomp) - 1
    B = model.validation.coefficients.to_numpy()[:, :, sizes]
    centre = (
        B.mean(-1) if given.get("use_mean", True) else model.coefficients.to_numpy()[..., sizes]
    )
    variances = (B.shape[-1] - 1) * np.square(B - centre[..., None]).mean(-1)
    ours = run.result.sd**2 if run.function.name == "jack_test" else run.result
    if given.get("covariance"):
        ours = np.einsum("iia->ia", ours.to_numpy()).reshape(variances.shape, order="F")
    require_close("variances", ours, variances, _TOLERANCE)
    return "The variances follow from the replicates."


def _check_vcov(run: Run, model: Any) -> str:
    a = run.arguments.get("ncomp", model.ncomp)
    T, P = model.scores.to_numpy()[:, :a], model.loadings.to_numpy()[:, :a]
    df = model.nobj - np.linalg.matrix_rank(T) - model.center
    variances = np.square(model.residuals.to_numpy()[:, :, a - 1]).sum(axis=0) / df
    expected = np.multiply.outer(P @ np.linalg.pinv(T.T @ T) @ P.T, variances)
    require_close("vcov", np.atleast_3d(run.result), expected, _TOLERANCE)
    return "Each response has the covariance of its least squares fit on the scores."


def _check_table(run: Run, model: Any) -> str:
    values = run.arguments["x"].val
    for row in run.result.itertuples():
        size = f"{row.comps} comps" if row.comps else "(Intercept)"
        require_close(
            "value", row.value, values.loc[row.estimate, row.response, size].item(), "exact"
        )
    return "Each value stands beside its own labels."


_CHECKS: dict[str, Callable[[Run, Any], str]] = {
    "predict": _check_predict,
    **dict.fromkeys(("MSEP", "RMSEP", "R2", "mvrValstats"), _check_errors),
    **dict.fromkeys(("scores", "explvar"), _check_scores),
    **dict.fromkeys(("cvsegments", "fac2seg"), _check_segments),
    **dict.fromkeys(("var_jack", "jack_test"), _check_jackknife),
    "vcov": _check_vcov,
    "as_data_frame": _check_table,
}
