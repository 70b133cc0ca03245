"""The figures by which caret scores predictions, and its rules for choosing a size."""

import numpy as np
import pandas as pd

from clustrd_py.pls.discriminant.classes import class_codes, softmax
from clustrd_py.rbase.arrays import Floats

# The figures of caret's defaultSummary, now and before it had MAE, and of its twoClassSummary.
USUAL_FIGURES = (
    ("RMSE", "Rsquared", "MAE"),
    ("RMSE", "Rsquared"),
    ("Accuracy", "Kappa"),
    ("ROC", "Sens", "Spec"),
)
RULES = ("best", "oneSE", "tolerance")
_TOLERATED_PERCENT = 1.5


def figures(responses: Floats, Y: Floats) -> dict[str, float]:
    """All that we can compute. Rows with no prediction are left out."""
    known = ~np.isnan(responses).any(axis=1)
    responses, Y = responses[known], Y[known]
    if Y.shape[1] > 1:
        return _of_classes(responses, Y)
    errors, (predicted, observed) = responses - Y, (responses[:, 0], Y[:, 0])
    varies = len(np.unique(predicted)) > 1 and len(np.unique(observed)) > 1
    return {
        "RMSE": float(np.sqrt(np.mean(errors**2))),
        "Rsquared": float(np.corrcoef(predicted, observed)[0, 1] ** 2) if varies else np.nan,
        "MAE": float(np.mean(np.abs(errors))),
    }


def _of_classes(responses: Floats, Y: Floats) -> dict[str, float]:
    counts = Y.T @ np.eye(Y.shape[1])[class_codes(responses)]  # observed x predicted
    right = counts.trace() / counts.sum()
    by_chance = counts.sum(axis=0) @ counts.sum(axis=1) / counts.sum() ** 2
    found = {"Accuracy": right, "Kappa": (right - by_chance) / (1 - by_chance)}
    if Y.shape[1] == 2:
        # The area under the curve is Mann and Whitney's U, as a share of the pairs.
        ranks, (n, m) = pd.Series(softmax(responses)[:, 0]).rank().to_numpy(), Y.sum(axis=0)
        found["ROC"] = (ranks @ Y[:, 0] - n * (n + 1) / 2) / (n * m)
        found["Sens"], found["Spec"] = counts.diagonal() / counts.sum(axis=1)
    return found | {f"cell{j + 1}": count for j, count in enumerate(counts.flat)}


def chosen_size(results: pd.DataFrame, metric: str, maximize: bool, rule: str, folds: int) -> float:
    """The smallest size that the rule accepts, or NaN if it accepts none."""
    results = results.sort_values("ncomp")
    loss = results[metric].to_numpy(float) * (-1 if maximize else 1)
    best = np.nan_to_num(loss, nan=np.inf).argmin()
    accepted = loss <= loss[best]
    if rule == "oneSE":
        accepted = loss <= loss[best] + results[f"{metric}SD"].iloc[best] / np.sqrt(folds)
    elif rule == "tolerance":
        best_value = results[metric].iloc[best]
        accepted = (loss - loss[best]) / best_value * 100 < _TOLERATED_PERCENT
    return float(results["ncomp"][accepted].min())
