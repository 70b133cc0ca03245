"""Hypothesis strategies for hard tables. Families add the options of their functions.

Hypothesis draws the shape, the hardships and a seed, and ``RRandom`` the values. So the tables
look like data, and a failure shrinks to the smallest table with the fewest hardships.
"""

from collections.abc import Callable, Collection

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from clustrd_py import RRandom
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.random import MAX_SEED
from parity.calls.inputs import normal

Draw = st.DrawFn

seeds = st.integers(-MAX_SEED, MAX_SEED)

# clustrd takes another path from 700 rows on.
_AROUND_700 = (699, 700, 701, 760)
_AWKWARD_NAMES = ("a b", "it's", 'say "x"', "<script>", "größe", "1st", "group", "x.y_z", "中")


def _ties(x: Floats, stream: RRandom) -> Floats:
    return np.round(x * 2) / 2


def _duplicates(x: Floats, stream: RRandom) -> Floats:
    third = len(x) // 3
    return np.vstack([x[: len(x) - third], x[stream.positions(len(x) - third, third, True)]])


def _collinear(x: Floats, stream: RRandom) -> Floats:
    return np.column_stack([x[:, :-1], x[:, 0] - 2 * x[:, -2]]) if x.shape[1] > 1 else x


def _correlated(x: Floats, stream: RRandom) -> Floats:
    return x[:, :1] + x / 16


def _tiny_cluster(x: Floats, stream: RRandom) -> Floats:
    return np.vstack([x[:2] + 12 * np.sign(normal(stream, x.shape[1])), x[2:]])


def _offset(x: Floats, stream: RRandom) -> Floats:
    return x + 64 * stream.sample(8, x.shape[1], True)


def _units(x: Floats, stream: RRandom) -> Floats:
    return np.ldexp(x, stream.sample(9, x.shape[1], True) - 5)


# In the order that they are applied, which keeps the earlier ones in force.
_HARDSHIPS: dict[str, Callable[[Floats, RRandom], Floats]] = {
    "tiny cluster": _tiny_cluster,
    "correlated": _correlated,
    "ties": _ties,
    "duplicates": _duplicates,
    "collinear": _collinear,
    "offset": _offset,
    "units": _units,
}
HARDSHIPS = tuple(_HARDSHIPS)


def hard_matrix(
    seed: int, rows: int, columns: int, groups: int, hardships: Collection[str] = ()
) -> Floats:
    """Overlapping groups of rows, made harder by some of ``HARDSHIPS``. Row i is in group i % k."""
    stream = RRandom(seed)
    x = 2 * normal(stream, groups, columns)[np.arange(rows) % groups]
    x += normal(stream, rows, columns)
    for name in sorted(hardships, key=HARDSHIPS.index):
        x = _HARDSHIPS[name](x, stream)
    return x


def _one_in(draw: Draw, n: int) -> bool:
    return draw(st.sampled_from(range(n))) == n - 1


def _rows(draw: Draw, rows: tuple[int, int], large: bool) -> int:
    return draw(st.sampled_from(_AROUND_700) if large and _one_in(draw, 10) else st.integers(*rows))


def _names(draw: Draw, prefix: str, count: int) -> list[str]:
    names = [f"{prefix}{j + 1}" for j in range(count)]
    if _one_in(draw, 6):
        names[0] = draw(st.sampled_from(_AWKWARD_NAMES))
    return names


@st.composite
def matrices(
    draw: Draw,
    rows: tuple[int, int] = (12, 60),
    columns: tuple[int, int] = (2, 8),
    *,
    hardships: Collection[str] = HARDSHIPS,
    large: bool = True,
    wide: bool = True,
) -> Floats:
    """Up to two ``hardships``. Some have about 700 rows, and some more columns than rows."""
    n, p = _rows(draw, rows, large), draw(st.integers(*columns))
    if wide and n <= rows[1] and _one_in(draw, 10):
        n = min(n, rows[0] + 8)
        p += n
    chosen = draw(st.sets(st.sampled_from(sorted(hardships)), max_size=2)) if hardships else ()
    return hard_matrix(draw(seeds), n, p, draw(st.integers(1, 5)), chosen)


@st.composite
def numeric_tables(draw: Draw, values: st.SearchStrategy[Floats] | None = None) -> pd.DataFrame:
    """``matrices()``, or other ``values``, with column names and sometimes row names."""
    x = draw(matrices() if values is None else values)
    index = [f"r{i + 1}" for i in range(len(x))] if _one_in(draw, 4) else None
    return pd.DataFrame(x, index, _names(draw, "x", x.shape[1]))


def _factors(draw: Draw, rows: int, columns: int) -> pd.DataFrame:
    latent = hard_matrix(draw(seeds), rows, columns, draw(st.integers(1, 5)))
    table = {}
    for name, column in zip(_names(draw, "f", columns), latent.T, strict=True):
        count = draw(st.integers(2, 5))
        codes = column.argsort(kind="stable").argsort() * count // rows
        levels = list(_AWKWARD_NAMES[:count] if _one_in(draw, 8) else "abcde"[:count])
        if _one_in(draw, 5):
            codes[draw(st.integers(0, rows - 1))] = count
            levels.append("rare")
        table[name] = pd.Categorical.from_codes(codes, levels).remove_unused_categories()
    return pd.DataFrame(table)


@st.composite
def categorical_tables(
    draw: Draw,
    rows: tuple[int, int] = (20, 80),
    columns: tuple[int, int] = (3, 6),
    *,
    large: bool = True,
) -> pd.DataFrame:
    """Associated factors of two to six levels, with repeated rows and levels that occur once."""
    return _factors(draw, _rows(draw, rows, large), draw(st.integers(*columns)))


@st.composite
def mixed_tables(
    draw: Draw, rows: tuple[int, int] = (20, 80), *, large: bool = True
) -> pd.DataFrame:
    """Numeric columns and factors, in any order."""
    numbers = draw(numeric_tables(matrices(rows, (1, 5), large=large, wide=False)))
    factors = _factors(draw, len(numbers), draw(st.integers(1, 3))).set_axis(numbers.index)
    table = numbers.join(factors.rename(columns={name: f"{name}.f" for name in numbers}))
    return table[draw(st.permutations(list(table.columns)))]


@st.composite
def regressions(
    draw: Draw, predictors: st.SearchStrategy[Floats] | None = None, responses: int = 3
) -> tuple[Floats, Floats]:
    """Hard predictors X, and one to ``responses`` columns Y that depend on them, with noise."""
    x = draw(matrices(large=False) if predictors is None else predictors)
    stream, count = RRandom(draw(seeds)), draw(st.integers(1, responses))
    noise = draw(st.sampled_from([1, 1 / 16, 8])) * normal(stream, len(x), count)
    return x, x @ np.round(2 * normal(stream, x.shape[1], count)) + noise
