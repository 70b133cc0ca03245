"""The limits of T2 and Q, which a share ``alpha`` of good rows exceed.

Each function takes the two distances of the training rows, n x 2, and gives the two limits.
"""

import numpy as np

from clustrd_py.pls.algorithms.components import ratio
from clustrd_py.pls.algorithms.problem import ROUNDING, Array

JOINT = ("ddmoments", "ddrobust")
LIMIT_TYPES = ("chisq", *JOINT)


def for_new_rows(held_out: Array, alpha: float) -> Array:
    """Whatever the distribution, a new row passes the j-th largest of n with chance j / (n + 1).

    Beyond the largest, the tail is taken to be exponential, as that of a chi-square is. Its scale
    comes from the largest fifth.
    """
    n, ordered = len(held_out), np.sort(held_out, axis=0)
    if alpha * (n + 1) >= 1:
        return np.asarray(np.quantile(ordered, 1 - alpha, axis=0, method="weibull"))
    tail = max(n // 5, 2)
    scale = (ordered[-tail:] - ordered[-tail - 1]).mean(axis=0)
    return np.asarray(ordered[-1] - scale * np.log(alpha * (n + 1)))


def for_training_rows(distances: Array, alpha: float, rank: int, centred: bool) -> Array:
    """For normal rows that are in the fit, T2 is a multiple of a beta, and Q near a chi-square."""
    from scipy import stats

    n, (means, dof) = len(distances), _moments(distances)
    spare, most = n - rank - centred, (n - 1) * (1 - centred / n)
    T2 = most * stats.beta.isf(alpha, rank / 2, spare / 2) if rank and spare > 0 else np.inf
    return np.array([T2, means[1] * stats.chi2.isf(alpha, dof[1]) / dof[1]])


def as_in_mdatools(lim_type: str, distances: Array, alpha: float, rank: int) -> Array:
    """The limits of a ``lim.type``. Those of a ``JOINT`` one are the ends of one straight line."""
    from scipy import stats

    n = len(distances)
    means, dof = (_quartiles if lim_type == "ddrobust" else _moments)(distances)
    if lim_type in JOINT:
        dof = np.clip(np.round(dof), 1, 250)
        return np.asarray(stats.chi2.isf(alpha, dof.sum()) * means / dof)
    T2 = rank * (n - 1) / (n - rank) * stats.f.isf(alpha, rank, n - rank)
    return np.array([T2, means[1] * stats.chi2.isf(alpha, max(np.floor(dof[1]), 1)) / dof[1]])


def _moments(distances: Array) -> tuple[Array, Array]:
    """The mean and the degrees of freedom of the scaled chi-square that has these two moments."""
    means = distances.mean(axis=0)
    variation = np.maximum(ratio(distances.std(axis=0, ddof=1), means), ROUNDING)
    return means, 2 / variation**2


def _quartiles(distances: Array) -> tuple[Array, Array]:
    """The same from the quartiles, with the constants that mdatools uses."""
    from scipy import stats

    shares = np.array([0.25, 0.5, 0.75])
    low, median, high = np.quantile(distances, shares, axis=0)
    spread = ratio(high - low, median)
    within = np.clip(spread, 0.194565995, 2.685592117)
    dof = np.round(np.exp((1.380948 * np.log(2.68631 / within)) ** 1.185785))
    dof[spread < within] = 100
    expected = stats.chi2.ppf(shares[:, None], dof)
    return dof * (median / expected[1] + (high - low) / (expected[2] - expected[0])) / 2, dof
