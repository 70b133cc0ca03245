"""Tables with a matrix X, responses y and Y, a class, groups of rows and strata of groups."""

from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import RRandom
from clustrd_py.rbase.arrays import Floats
from parity.extend import Input, generated, normal
from parity.suite.families.pls.data import spectra


def designed(X: Floats, seed: int, classes: int = 3, grouped: bool = False) -> pd.DataFrame:
    """With ``grouped``, the rows of a group share their responses. Groups differ in size."""
    stream, (n, p) = RRandom(seed), X.shape
    groups = np.arange(n) * 2 // 5
    signal = (X - X[0]) / 2 ** np.round(np.log2(np.ptp(X, axis=0) + 1e-300))
    Y = np.round((signal @ np.round(2 * normal(stream, p, 2))) * 2**10) / 2**10
    Y += normal(stream, n, 2) / 2
    ranks = Y[:, 0].argsort().argsort()
    rows = np.searchsorted(groups, groups) if grouped else np.arange(n)
    labels = pd.Categorical.from_codes(ranks[rows] * classes // n, [*"dbcae"][:classes])
    columns: dict[Any, Any] = {("X", f"x{j + 1}"): X[:, j] for j in range(p)}
    columns |= {("y", ""): Y[rows, 0], ("Y", "a"): Y[rows, 0], ("Y", "b"): Y[rows, 1]}
    columns |= {("class", ""): labels, ("group", ""): groups, ("batch", ""): groups % 2}
    return pd.DataFrame(columns)


def _curves(seed: int, n: int, p: int, classes: int, grouped: bool) -> pd.DataFrame:
    return designed(
        np.round(spectra(seed, n, p)["X"].to_numpy() * 2**16) / 2**16 + 20, seed, classes, grouped
    )


def curves(seed: int, n: int, p: int, classes: int = 3, grouped: bool = False) -> Input:
    return generated(_curves, seed, n, p, classes, grouped)


def with_hard_predictors(rows: tuple[int, int], grouped: bool = False) -> Any:
    """A strategy of such tables. Their fits have one answer, as X has full rank and no ties."""
    from hypothesis import strategies as st

    from parity.strategies import matrices, seeds

    X = matrices(rows, (3, 8), hardships=("correlated", "offset", "tiny cluster"), large=False)
    return st.builds(designed, X, seeds, st.integers(2, 4), st.just(grouped))


def named(start: str, *options: dict[str, Any]) -> str:
    return "-".join([start, *(f"{key}={value}" for each in options for key, value in each.items())])
