"""catdes beside FactoMineR's."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from benchmarks.clustering import mixed
from benchmarks.measure import InR, Work
from clustrd_py.cluster.description.catdes import catdes

_IN_R = (
    "with(catdes(data, 1), c(sort(quanti.var[, 1]), sort(category[[1]][, 2]), quanti[[1]][, 1]))"
)


def _answer(data: pd.DataFrame) -> pd.Series:
    """Sorted where R leaves p-values that underflow in the order of the columns."""
    found = catdes(data, 0)
    assert found.quanti_var is not None
    means, shares = (pd.concat(dict(x or {})).loc["a"] for x in (found.quanti, found.category))
    parts = found.quanti_var["Eta2"].sort_values(), shares["Mod/Cla"].sort_values(), means["v.test"]
    return pd.concat(parts)


def works() -> Iterator[Work]:
    for rows, columns in [(1_000, 20), (100_000, 100)]:
        data = mixed(rows, columns, columns // 2)
        name = f"catdes, {rows:,} x {columns}"
        yield Work("catdes", name, data, partial(_answer, data), InR("FactoMineR", _IN_R))
