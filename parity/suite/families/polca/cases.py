"""The stored cases of poLCA, and the calls of its live campaigns."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import RRandom
from clustrd_py.rbase.factors import factor
from parity.extend import Call, Case, Stream, call, dataset, generated

_ITEMS = "cbind(a, b, c, d, e) ~ 1"


def answers(
    seed: int, rows: int, levels: tuple[int, ...], classes: int = 2, gaps: float = 0.0
) -> pd.DataFrame:
    """Codes from 1. Each class has a favourite answer to each item, which half its rows give."""
    stream = RRandom(seed)
    member = stream.sample(classes, rows, True) - 1
    columns = {}
    for at, count in enumerate(levels):
        favourite = stream.sample(count, classes, True)[member]
        codes = np.where(stream.runif(rows) < 0.5, favourite, stream.sample(count, rows, True))
        name = "abcdefgh"[at] if len(levels) <= 8 else f"q{at + 1}"
        columns[name] = np.where(stream.runif(rows) < gaps, np.nan, codes)
    return pd.DataFrame(columns)


def with_skipped_item(seed: int, rows: int, levels: tuple[int, ...]) -> pd.DataFrame:
    """No member of the first of two classes answers the first item."""
    return _blanked(answers(seed, rows, levels), RRandom(seed).sample(2, rows, True) == 1, 0)


def _as_factors(table: pd.DataFrame) -> pd.DataFrame:
    """With levels whose order is not that of the alphabet."""
    words = dict(enumerate(["never", "at times", "often", "always", "<daily>", "Hourly"], 1))
    return table.apply(lambda x: x.astype("category").cat.rename_categories(words))


def _blanked(table: pd.DataFrame, rows: Any, columns: Any) -> pd.DataFrame:
    table = table.copy()
    table.iloc[rows, columns] = np.nan
    return table


def cases() -> Iterator[Case]:
    plain = generated(answers, 1, 60, (2, 3, 2, 3, 2))
    gappy = generated(answers, 1, 60, (2, 3, 2, 3, 2), gaps=0.08)
    factors = plain.map("as factors", _as_factors)

    def fit(data: Any, nclass: int = 2, formula: Any = _ITEMS, **options: Any) -> Call:
        return call("poLCA", formula, data, nclass, **{"seed": 1} | options)

    def brief(data: Any, nclass: int = 2, **options: Any) -> Call:
        """Where the reference has to run too."""
        return fit(data, nclass, maxiter=15, **options)

    matrices = [[[0.3, 0.7], [0.6, 0.4]], [[0.2, 0.3, 0.5], [0.5, 0.25, 0.25]]] * 3
    start = [np.array(matrix) for matrix in matrices[:5]]
    yield Case("fit/defaults", call("poLCA", _ITEMS, plain, seed=1))
    yield Case("fit/one-class", fit(plain, 1))
    yield Case("fit/starts-that-tie", fit(plain, nrep=20, n_jobs=2))
    yield Case("fit/five-classes", fit(plain, 5, nrep=3, maxiter=60, calc_se=False))
    yield Case("fit/maxiter", fit(plain, maxiter=3, verbose=False, graphs=False))
    yield Case("fit/tol", fit(plain, tol=1e-3))
    yield Case("fit/factors", fit(factors, nrep=2))
    yield Case("fit/rows-dropped", fit(gappy))
    yield Case("fit/gaps", fit(gappy, na_rm=False, nrep=3))
    staggered = plain.map(
        "none complete", lambda x: _blanked(_blanked(x, slice(30), 0), slice(30, 60), 1)
    )
    yield Case("fit/no-complete-row", fit(staggered, na_rm=False, calc_se=False))
    yield Case("fit/constant-item", fit(plain.map("c constant", lambda x: x.assign(c=2))))
    yield Case("fit/probs-start", fit(plain, probs_start=start))
    yield Case("fit/probs-start-then-drawn", fit(plain, probs_start=start, nrep=3))
    odd = factors.map("odd names", lambda x: x.set_axis(["a b", "1st", "c.d", "é", "if"], axis=1))
    yield Case("fit/odd-names", fit(odd, formula=["if", "a b", "1st", "c.d", "é"]))
    cars = dataset("mtcars").map(
        "factors", lambda x: x[["cyl", "vs", "am", "gear"]].astype("category")
    )
    # Its standard errors are as small as 1e-29, where R's have no digits to compare.
    options: dict[str, Any] = {"formula": "cbind(cyl, vs, am, gear) ~ 1", "calc_se": False}
    yield Case("fit/mtcars", fit(cars, nrep=5, **options))
    stream = Stream(4)
    rows = np.array([[1, 3, 2, 1, 1], [2, 2, 1, 3, 2.0]])
    both = {
        f"k{k}": fit(plain, k, nrep=2, seed=stream).then("poLCA_posterior", rows) for k in (1, 2)
    }
    yield Case("fit/stream", call("list", **both, after=call("runif", 1, seed=stream)))

    skipping = plain.map("b skips 2", lambda x: x.assign(b=x["b"] + (x["b"] > 1), c=x["c"] + 1))
    yield Case("defects/unused-codes", brief(skipping))
    text = factors.map("as text", lambda x: x.astype(str))
    sorted_ = text.map("as factors", lambda x: x.apply(lambda c: pd.Categorical(c, sorted(set(c)))))
    yield Case("defects/text", fit(text), r_instead=("L3", fit(sorted_)))
    yield Case("defects/from-zero", brief(plain.map("from 0", lambda x: x - 1)))
    spare = factors.map("spare level", lambda x: x.assign(a=x["a"].cat.add_categories("no")))
    yield Case("defects/unused-level", brief(spare))
    blank = gappy.map("two empty rows", lambda x: _blanked(x, [4, 9], slice(None)))
    yield Case("defects/empty-rows", fit(blank, 3, maxiter=30, na_rm=False))
    skipped = generated(with_skipped_item, 3, 24, (3,) * 8)
    options = {"formula": list("abcdefgh"), "na_rm": False, "calc_se": False}
    yield Case("defects/skipped-item", fit(skipped, 3, seed=42, **options))
    yield Case("defects/unidentified", brief(plain, formula="cbind(a, b) ~ 1"))
    yield Case("defects/bad-start", fit(plain, probs_start=start[::-1][1:]), refused="probs_start")
    lone = staggered.map("one complete", lambda x: x.fillna(x.iloc[:1].fillna(1)))
    yield Case("defects/one-complete-row", brief(lone, na_rm=False))
    yield Case("defects/one-item", fit(plain, formula="cbind(a) ~ 1"), refused="at least 2 items")

    model = fit(factors)
    yield Case("functions/entropy", model.then("poLCA_entropy"))
    yield Case("functions/entropy-unused-codes", fit(skipping).then("poLCA_entropy"))
    yield Case("functions/posterior", model.then("poLCA_posterior", rows))
    yield Case("functions/posterior-gap", model.then("poLCA_posterior", [1, np.nan, 2, 1, 1]))
    yield Case("functions/predcell", model.then("poLCA_predcell", rows))
    yield Case("functions/reorder", call("poLCA_reorder", start, [2, 1]))


def strategies() -> dict[str, Any]:
    from hypothesis import strategies as st

    from parity.strategies import seeds

    @st.composite
    def fits(draw: Any, hard: bool = True) -> Call:
        levels = tuple(draw(st.lists(st.integers(2, 5), min_size=3, max_size=8)))
        rows = draw(st.sampled_from([12, 30, 80, 200, 600] if hard else [100]))
        gaps = draw(st.sampled_from([0, 0, 0.03, 0.3] if hard else [0]))
        table = answers(draw(seeds), rows, levels, draw(st.integers(1, 4)), gaps)
        if hard and draw(st.integers(0, 5)) == 0:
            table, gaps = with_skipped_item(draw(seeds), 24, (3,) * 8), 0.5
        forms = [table, _as_factors(table), table, table.assign(a=2 * table["a"]), table - 1]
        options = {
            "maxiter": st.sampled_from([1, 2, 30, 300]),
            "tol": st.sampled_from([1e-10, 1e-5, 0.1]),
            "nrep": st.integers(1, 4),
            "calc_se": st.booleans(),
            "na_rm": st.booleans(),
        }
        chosen = draw(st.fixed_dictionaries({}, optional=options))
        chosen |= {"na_rm": False} if gaps > 0.1 else {}
        data = draw(st.sampled_from(forms if hard else forms[:2]))
        return call("poLCA", list(table), data, draw(st.integers(1, 5)), **chosen, seed=draw(seeds))

    @st.composite
    def of_rows(draw: Any, function: str) -> Call:
        fit = draw(fits(hard=False))
        codes = [factor(column).codes[:5] + 1.0 for _, column in fit.args[1].items()]
        return fit.then(function, np.column_stack(codes))

    return {
        "poLCA": fits(),
        "poLCA_entropy": fits(hard=False).map(lambda fit: fit.then("poLCA_entropy")),
        **{name: of_rows(name) for name in ("poLCA_posterior", "poLCA_predcell")},
    }
