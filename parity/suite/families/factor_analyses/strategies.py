"""Generated calls of PCA, CA, MCA and FAMD, for live campaigns."""

import math
from typing import Any

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from clustrd_py import RRandom
from parity.extend import Call, call, normal
from parity.strategies import (
    Draw,
    categorical_tables,
    matrices,
    mixed_tables,
    numeric_tables,
    seeds,
)

_SELDOM = st.sampled_from([False, False, False, True])


def _counts(values: Any) -> Any:
    return np.round(4 * np.abs(values - values.mean(axis=0)) / (values.std() or 1)) + (values > 0)


_TABLES = {
    "PCA": numeric_tables(),
    "CA": numeric_tables(matrices().map(_counts).filter(lambda x: np.linalg.matrix_rank(x) > 1)),
    "MCA": categorical_tables(),
    "FAMD": mixed_tables(),
}


def _with_gaps(column: pd.Series, stream: RRandom) -> pd.Series:
    return column.mask(np.isin(np.arange(len(column)), stream.positions(len(column), 2)))


@st.composite
def _calls(draw: Draw, name: str) -> Call:
    table, stream = draw(_TABLES[name]), RRandom(draw(seeds))
    (n, p), new_rows = table.shape, table.iloc[::3]
    given: dict[str, Any] = {"ncp": draw(st.sampled_from([5, 2, 1, 3, math.inf]))}
    if name in ("PCA", "MCA") and draw(_SELDOM):
        table = table.copy()
        table.isetitem(0, _with_gaps(table.iloc[:, 0], stream))
    groups = pd.Series(
        pd.Categorical.from_codes(stream.sample(n) % 3, ["u", "v", "w"]), table.index
    )
    extras = {"quanti_sup": normal(stream, n), "quali_sup": groups}
    extras |= {"quali_sup": _with_gaps(groups, stream)} if draw(_SELDOM) else {}
    extras |= {"col_sup": stream.sample(9, n, True)} if name == "CA" else {}
    for role, values in extras.items():
        if draw(st.booleans()):
            table = table.assign(**{role: values})
            given.setdefault("sup_var" if name == "FAMD" else role, []).append(role)
    if draw(_SELDOM):
        given["row_sup" if name == "CA" else "ind_sup"] = stream.positions(n, 3).tolist()
        n -= 3
    if draw(st.booleans()):
        given["row_w"] = stream.sample(12, n, True) / draw(st.sampled_from([4, 1, 2**14]))
    if name == "PCA":
        given["scale_unit"] = draw(st.booleans())
        given |= {"col_w": stream.sample(8, p, True) / 4} if draw(_SELDOM) else {}
    fit = call(name, table, **given)
    return fit.then("predict", new_rows) if draw(_SELDOM) else fit


STRATEGIES = {name: _calls(name) for name in _TABLES}
