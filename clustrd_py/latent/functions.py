"""The functions that R's poLCA has for a fitted model."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import whole_numbers
from clustrd_py.cluster.engine.reading import read_new_rows
from clustrd_py.errors import ArgumentError, ArgumentTypeError
from clustrd_py.latent.results import LatentClasses
from clustrd_py.tables import as_pandas


def poLCA_entropy(lc: LatentClasses) -> float:
    """The fit's ``cell_entropy()``. That of the classification is its ``relative_entropy``.

    Args:
        lc: a result of ``poLCA``.

    Returns:
        The entropy of the fitted table of all patterns of answers.

    Examples:
        >>> from clustrd_py import datasets, poLCA
        >>> from clustrd_py.latent import poLCA_entropy
        >>> fit = poLCA(["vs", "am"], datasets.load("mtcars"), 1)
        >>> round(poLCA_entropy(fit), 2)
        1.36
    """
    return _checked(lc).cell_entropy()


def poLCA_posterior(lc: LatentClasses, y: Any) -> pd.DataFrame:
    """The probability of each class, given some answers.

    Args:
        lc: a result of ``poLCA``.
        y: a table of answers, as for ``predict_proba``. Or, as in R, a vector or a matrix with
            the number of each answer's level, from 1.

    Returns:
        A row for each pattern of answers, and a column for each class.

    Examples:
        >>> from clustrd_py import datasets, poLCA
        >>> from clustrd_py.latent import poLCA_posterior
        >>> cars = datasets.load("mtcars").astype("category")
        >>> fit = poLCA(["cyl", "vs", "am", "gear"], cars, 2, seed=1)
        >>> poLCA_posterior(fit, [1, 2, 2, 2]).round(2).to_numpy().tolist()
        [[1.0, 0.0]]
    """
    return _checked(lc).predict_proba(_as_answers(lc, y))


def poLCA_predcell(lc: LatentClasses, y: Any) -> pd.Series:
    """The share of the population that gives each pattern of answers.

    Args:
        lc: a result of ``poLCA``.
        y: the answers, as for ``poLCA_posterior``. A gap stands for any answer.

    Returns:
        The probability of each pattern.

    Examples:
        >>> from clustrd_py import datasets, poLCA
        >>> from clustrd_py.latent import poLCA_predcell
        >>> fit = poLCA(["vs", "am"], datasets.load("mtcars"), 1)
        >>> poLCA_predcell(fit, [[1, 1], [2, 2]]).round(3).tolist()
        [0.334, 0.178]
    """
    table = read_new_rows(_as_answers(_checked(lc), y), *lc._columns())
    patterns = lc.items.patterns_of(table, False)
    return pd.Series(np.exp(patterns.under(lc.arrays.model)[1][patterns.of_row]), table.rows)


def poLCA_reorder(probs: Any, o_new: Any) -> Any:
    """Put the classes of a start in another order, so that a fit from it has them in that order.

    Args:
        probs: a matrix for each item, such as a fit's ``probs`` or ``probs_start``.
        o_new: the numbers of the classes, from 1, in their new order.

    Returns:
        A dict or a list, as given, to pass as ``probs_start``.

    Examples:
        >>> from clustrd_py.latent import poLCA_reorder
        >>> poLCA_reorder([[[0.1, 0.9], [0.6, 0.4]]], [2, 1])[0].tolist()
        [[0.6, 0.4], [0.1, 0.9]]
    """
    order = np.array(whole_numbers("o_new", o_new)) - 1

    def reordered(given: Any) -> Any:
        matrix = np.asarray(given)
        if matrix.ndim != 2 or order.max() >= len(matrix):
            raise ArgumentError(
                f"probs must hold a matrix for each item, with a row for class {order.max() + 1}."
            )
        if isinstance(given, pd.DataFrame):
            return pd.DataFrame(matrix[order], given.index[: len(order)], given.columns)
        return matrix[order]

    if isinstance(probs, Mapping):
        return {name: reordered(matrix) for name, matrix in probs.items()}
    if not isinstance(probs, list | tuple | np.ndarray):
        raise ArgumentTypeError(f"probs must be a list or a dict, not a {type(probs).__name__}.")
    return [reordered(matrix) for matrix in probs]


def _checked(lc: Any) -> LatentClasses:
    if not isinstance(lc, LatentClasses):
        raise ArgumentTypeError(f"lc must be a result of poLCA, not a {type(lc).__name__}.")
    return lc


def _as_answers(lc: LatentClasses, y: Any) -> Any:
    """R's numbers of levels as a table of those levels. A table stays as it is."""
    if isinstance(y := as_pandas(y), pd.Series):
        return y.to_frame().T
    if not isinstance(y, list | tuple | np.ndarray):
        return y
    levels = lc.items.coding.levels
    try:
        numbers = np.array(y, float, ndmin=2)
        codes = pd.DataFrame(numbers - 1).astype("Int64").to_numpy(np.int64, na_value=-1).T
        columns = [pd.Categorical.from_codes(*pair) for pair in zip(codes, levels, strict=True)]
    except (TypeError, ValueError, OverflowError):
        raise ArgumentError(
            f"y must be a table of answers, or hold the number of a level, from 1, for each of the "
            f"{len(levels)} items."
        ) from None
    return pd.DataFrame(dict(enumerate(columns))).set_axis(lc.items.data.columns, axis=1)
