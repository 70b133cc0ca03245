"""Cross-validation as R does it where the port has no switch to replay the defect."""

from typing import Any

import numpy as np

from clustrd_py import pls
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rfiles.fits.regression.read import SavedModel


def unusable_segments(saved: SavedModel) -> str:
    """The defect, if any, by which R validated something other than the model's rows."""
    validation, n = saved.arrays.get("validation"), len(saved.arrays["fitted_values"])
    if not validation or not validation["segments"]:
        return ""
    listed, rows = np.concatenate(validation["segments"]), len(validation["pred"])
    if not np.isin(listed, range(rows)).all():
        return ""
    if rows < n and saved.method.startswith("nipals"):
        return "P7"
    is_partition = np.array_equal(np.sort(listed), range(n))
    is_own = validation["segment_type"] == "user supplied"
    return "P24" if is_own and rows == n and not is_partition else ""


def validated_rows(saved: SavedModel, X: Floats, Y: Floats) -> Any:
    """The rows that the saved segments count. R's ``crossval`` drops those with gaps [P7]."""
    complete = ~np.isnan(np.hstack([X, Y])).any(axis=1)
    return np.flatnonzero(complete | (unusable_segments(saved) != "P7"))


def mended_segments(saved: SavedModel, rows: Any) -> list[Any]:
    """Each row stays in the last segment that held it, and rows in none are dealt out."""
    n, segments = len(saved.arrays["fitted_values"]), saved.arrays["validation"]["segments"]
    segment_of = np.full(n, -1)
    for j, held in enumerate(segments):
        segment_of[rows[held[held < len(rows)].astype(int)]] = j
    segment_of[segment_of < 0] = np.arange(np.count_nonzero(segment_of < 0)) % len(segments)
    if not saved.options["ncomp"] < n - np.bincount(segment_of).max():
        segment_of = np.arange(n)
    return [np.flatnonzero(segment_of == j) for j in np.unique(segment_of)]


def as_r_validates(
    arguments: dict[str, Any], rows: Any, segments: list[Any], release: str
) -> dict[str, Floats]:
    """The fields of ``validation``, for any segments of these rows, as R does not check them.

    A row with a gap is predicted as NA, and sums skip it but divide by all rows [P2, P5].
    """
    X, Y = (arguments["data"][name][rows] for name in "XY")
    following = {k: np.asarray(arguments[k])[rows] for k in ("Y_add", "weights") if k in arguments}
    n, slopes, powers = len(X), [], {}
    pred, adj = np.zeros((*Y.shape, arguments["ncomp"])), np.zeros(())
    for j, segment in enumerate(segments, 1):
        held = segment[segment < n].astype(int)
        training = np.delete(np.arange(n), held)
        own = {name: values[training] for name, values in following.items()}
        fold: dict[Any, Any] = arguments | own | {"data": {"X": X[training], "Y": Y[training]}}
        fit = pls.mvr(**fold, as_r=release)
        centred = X / (1.0 if fit.scale is None else fit.scale.to_numpy()) - fit.Xmeans.to_numpy()
        slopes.append(fit.coefficients.to_numpy())
        predicted = np.tensordot(centred, slopes[-1], 1) + fit.Ymeans.to_numpy()[:, None]
        pred[held] = predicted[held]
        adj = adj + len(held) * np.nansum((predicted - Y[..., None]) ** 2, axis=0)
        if fit.method == "cppls":
            powers[f"gammas.{j}"] = np.asarray(fit.gammas)
    return powers | {
        "pred": pred,
        "coefficients": np.stack(slopes, axis=-1),
        "PRESS0": Y.var(axis=0, ddof=1) * n**2 / (n - 1),
        "PRESS": np.nansum((pred - Y[..., None]) ** 2, axis=0),
        "adj": adj / n**2,
    }
