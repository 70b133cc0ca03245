"""Small generated tables for the stored cases."""

from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import RRandom
from clustrd_py.rbase.arrays import Floats
from parity.extend import Input, generated, normal


def blocks(seed: int, n: int, p: int, m: int) -> tuple[Floats, Floats]:
    """Correlated predictors away from zero, and responses that depend on them."""
    stream = RRandom(seed)
    X = normal(stream, n, p) + normal(stream, n, 1) + np.arange(p) % 3
    return X, X @ np.round(2 * normal(stream, p, m)) + normal(stream, n, m)


def table(seed: int, n: int, p: int, m: int, named: bool = True) -> pd.DataFrame:
    """A matrix X, and a vector y or a matrix Y; and Z, w and train for those who want them."""
    X, Y = blocks(seed, n, p, m + 2)
    columns: dict[Any, Any] = {("X", f"x{j + 1}" if named else j): X[:, j] for j in range(p)}
    columns |= {("y", ""): Y[:, 0]} if m == 1 else {("Y", "abcde"[j]): Y[:, j] for j in range(m)}
    columns |= {("Z", 0): Y[:, -2], ("Z", 1): Y[:, -1]}
    columns |= {("w", ""): 1.0 + np.arange(n) % 3, ("train", ""): np.arange(n) % 4 < 3}
    return pd.DataFrame(columns)


def spectra(seed: int, n: int, p: int) -> pd.DataFrame:
    """One curve with a scatter and an offset for each row."""
    stream, found = RRandom(seed), table(seed, n, p, 1)
    curve = 8.0 * (np.arange(p) % 4)
    found["X"] = found["X"] + (1 + normal(stream, n, 1) / 8) * curve + normal(stream, n, 1)
    return found


def mixed(seed: int, n: int) -> pd.DataFrame:
    """Every kind of column that a formula treats in its own way."""
    X, Y = blocks(seed, n, 4, 2)
    order = RRandom(seed).positions(n)
    return pd.DataFrame(
        {
            "y": Y[:, 0],
            "z": Y[:, 1],
            "a": X[:, 0],
            "b.c": X[:, 1],
            "d e": X[:, 2],
            "pos": np.abs(X[:, 3]) + 1,
            "k": order % 3 * 5,
            "f": pd.Categorical.from_codes(np.arange(n) % 3, ["v", "u", "w"]),
            "o": pd.Categorical.from_codes(order % 5, [*"pqrst"], ordered=True),
            "s": np.array(["b", "A", "a"])[order // 2 % 3],
            "l": np.arange(n) // 3 % 2 == 0,
        },
        index=[f"r{i + 1}" for i in range(n)],
    )


def cube(stretch: bool = False) -> pd.DataFrame:
    """The two-level design in three factors, whose X'y is used up by one component."""
    signs = 2.0 * np.indices((2, 2, 2)).reshape(3, -1)[::-1].T - 1
    found = pd.DataFrame(signs * (np.arange(1, 4) if stretch else 1), columns=[*"abc"])
    return found.assign(y=[1.0, 3, 2, 5, 4, 4, 7, 9])


def stamped(seed: int, n: int, m: int) -> pd.DataFrame:
    """The last of four predictors is a time in milliseconds, within one year."""
    found = table(seed, n, 4, m)
    found["X", "x4"] = 1.7e12 + np.round(RRandom(seed).runif(n, 0, 3e10))
    return found


def graded(levels: int) -> pd.DataFrame:
    """An ordered factor of so many levels, each in two rows."""
    factor = pd.Categorical(np.arange(2 * levels) % levels, ordered=True)
    return pd.DataFrame({"y": normal(RRandom(1), 2 * levels), "o": factor})


def close_call() -> pd.DataFrame:
    """Two directions of X, and of X'Y, whose strengths differ by 0.2%."""
    a, b, c, y = cube().to_numpy().T
    u, v = 0.6 * a + 0.8 * 1.001 * b, 0.8 * a - 0.6 * 1.001 * b
    return pd.DataFrame({"u": u, "v": v, "c": c / 2, "y": y, "r": u + a * b, "s": v + b * c})


def with_gaps(source: Input, *cells: tuple[int, int]) -> Input:
    def blank(found: Any) -> Any:
        found = found.copy()
        for cell in cells:
            getattr(found, "iloc", found)[cell] = np.nan
        return found

    return source.map(f"gaps at {cells}", blank)


def rows(source: Input, start: int, stop: int) -> Input:
    return source.map(f"rows {start}:{stop}", lambda found: found.iloc[start:stop])


def matrix(source: Input, name: str) -> Input:
    return source.map(f"the array {name}", lambda found: found[name].to_numpy())


ONE = generated(table, 1, 12, 4, 1)
SEVERAL = generated(table, 2, 12, 4, 2)
WIDE = generated(table, 3, 8, 11, 1)
WIDE_SEVERAL = generated(table, 4, 8, 10, 2)
MORE_RESPONSES = generated(table, 5, 9, 2, 3)
UNNAMED = generated(table, 6, 10, 3, 1, named=False)
LONG = generated(table, 7, 24, 5, 1)
SPECTRA = generated(spectra, 8, 12, 7)
MIXED = generated(mixed, 9, 18)
NEW_ONE = generated(table, 11, 4, 4, 1)
NEW_SEVERAL = generated(table, 12, 4, 4, 2)
NEW_SPECTRA = generated(spectra, 13, 3, 7)
NEW_MIXED = generated(mixed, 14, 7)
CUBE = generated(cube)
