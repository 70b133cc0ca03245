"""The stored cases of HCPC, and its generated calls."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import RRandom
from parity.extend import Call, Case, call, dataset, generated, normal


def measures(seed: int, rows: int, columns: int = 3) -> pd.DataFrame:
    """Four loose groups."""
    stream = RRandom(seed)
    x = normal(stream, rows, columns) + normal(stream, 4, columns)[np.arange(rows) % 4]
    names = [f"x{at + 1}" for at in range(columns)]
    return pd.DataFrame(x, [f"r{at + 1}" for at in range(rows)], names)


def counts(seed: int, rows: int, columns: int = 4) -> pd.DataFrame:
    return (3 * measures(seed, rows, columns) ** 2).round() + 1


def answers(seed: int, rows: int, columns: int = 3, levels: int = 3) -> pd.DataFrame:
    """Factors that share their levels."""
    codes = (measures(seed, rows, columns) + levels / 2).clip(0, levels - 1).astype(int)
    return codes.map("abcdefgh".__getitem__).astype("category")


def mixture(seed: int, rows: int) -> pd.DataFrame:
    return measures(seed, rows, 2).assign(kind=answers(seed, rows, 1)["x1"])


def weights(seed: int, rows: int) -> Any:
    return 1 + RRandom(seed).sample(256, rows, True) / 32


def cases() -> Iterator[Case]:
    few, mixed, table = (
        generated(measures, 1, 16),
        generated(mixture, 2, 16),
        generated(counts, 3, 12),
    )
    pca, uneven = call("PCA", few), generated(weights, 1, 16)
    survey = generated(answers, 1, 24)
    extras = table.map(
        "extras", lambda x: x.assign(z=np.arange(12.0), g=pd.Categorical([*"uv"] * 6))
    )
    rare = table.map("rare", lambda x: x.assign(rare=np.eye(12)[3]))
    unnamed = few.map("unnamed", lambda x: x.reset_index(drop=True))
    line = pd.DataFrame({"x": [-5.0, -3, 3, 5]})
    brief: dict[str, Any] = {"description": False}
    calls = {
        "arrests": call("HCPC", call("PCA", dataset("USArrests"), ncp=2), -1),
        "given-number": call("HCPC", pca, 2, nb_par=2, proba=0.3),
        "range": call("HCPC", pca, 0, False, min=5, max=7, **brief),
        "one-pass": call("HCPC", call("PCA", generated(measures, 5, 40, 2)), 6, True, 1, **brief),
        "unsorted": call("HCPC", pca, 3, True, 10, 3, None, "euclidean", "ward", False, **brief),
        "lone-rows": call("HCPC", pca, 9, proba=1e-3, graph=False),
        "supplementary": call("HCPC", call("PCA", mixed, ind_sup=[0, 5], quali_sup=[2]), 3),
        "table": call("HCPC", unnamed, 3),
        "lone-rows-on-a-line": call("HCPC", call("PCA", unnamed, ncp=1), 9, False, proba=1e-3),
        "equal-rows": call("HCPC", call("MCA", survey, ncp=3), 3),
        "mixed": call("HCPC", call("FAMD", mixed, ncp=3), 3),
        "F28-kk": call("HCPC", call("PCA", generated(measures, 4, 30)), 3, kk=8, seed=1),
        "F20-F21-weights": call("HCPC", call("PCA", few, row_w=uneven), 3),
        "F20-F23-rows": call("HCPC", call("CA", table), 3),
        "F20-columns": call(
            "HCPC", call("CA", generated(counts, 1, 4, 9)), 3, cluster_CA="columns"
        ),
        "F20-extras": call("HCPC", call("CA", extras, quanti_sup=[4], quali_sup=[5]), 2, proba=0.5),
        "F22-kk": call("HCPC", call("CA", table), 3, kk=6, seed=2, **brief),
        "F24-rare-column": call("HCPC", call("CA", rare, ncp=2), 5, False, proba=0.3),
        "F25-factor": call("HCPC", mixed, 3),
        "F25-matrix": call("HCPC", few.map("matrix", np.array), 3),
        "F25-kk": call("HCPC", pca, 3, kk=16, seed=1),
        "F25-one-dimension": call("HCPC", call("CA", table, ncp=1), 3),
        "F27-tie-at-the-cut": call("HCPC", line, 3, False, min=2, **brief),
        "F26-five-rows": call("HCPC", generated(measures, 1, 5), 2, **brief),
    }
    for name, each in calls.items():
        yield Case(f"HCPC/{name}", each)
    for name, seed in (("F29-another-tree", 52), ("tie-decides-the-clusters", 2)):
        tied = call("HCPC", call("MCA", generated(answers, seed, 20, 4, 2), ncp=3), 3, **brief)
        yield Case(f"HCPC/{name}", tied, tied=name.startswith("tie"))
    yield Case("HCPC/F26-one-cluster", call("HCPC", pca, 1, **brief), refused="at least 2")
    yield Case("HCPC/F26-max", call("HCPC", pca, max=2, **brief), refused="can be suggested")


def strategies() -> dict[str, Any]:
    from hypothesis import strategies as st

    from parity.strategies import categorical_tables, mixed_tables, numeric_tables, seeds

    @st.composite
    def calls(draw: Any) -> Call:
        seed, n = draw(seeds), draw(st.integers(8, 120))
        name = draw(st.sampled_from(["PCA", "MCA", "CA", "FAMD", "table"]))
        tables = {
            "MCA": categorical_tables(large=False) | st.just(answers(seed, n, 6, 4)),
            "CA": st.builds(counts, seeds, st.just(n), st.integers(3, 12)),
            "FAMD": mixed_tables(large=False) | st.just(mixture(seed, n)),
        }
        res = table = draw(tables.get(name, numeric_tables() | st.just(measures(seed, n))))
        options: dict[str, Any] = {}
        if name != "table":
            given: dict[str, Any] = {"ncp": draw(st.sampled_from([5, 2, 3, 4, 1]))}
            if name != "MCA" and not draw(st.integers(0, 3)):
                given["row_sup" if name == "CA" else "ind_sup"] = [1]
            if not draw(st.integers(0, 2)):
                given["row_w"] = weights(seed, len(table) - (len(given) > 1))
            res = call(name, table, **given)
        # With kk, R draws from the distinct rows, which rounding can make of equal ones.
        profiles = table.div(table.sum(axis=1), axis=0).round(12) if name == "CA" else table
        are_distinct = name == "table" or not profiles.duplicated().any()
        if name == "CA" and table.shape[1] > 6 and draw(st.booleans()):
            options["cluster_CA"] = "columns"
        elif are_distinct and len(table) > 20 and not draw(st.integers(0, 2)):
            options |= {"kk": draw(st.integers(8, 18)), "seed": seed}
        return call(
            "HCPC", res, draw(st.sampled_from([-1, 0, 2, 3, 4, 5])), draw(st.integers(0, 3)) > 0,
            draw(st.sampled_from([10, 1, 30])), draw(st.sampled_from([3, 2])),
            draw(st.sampled_from([None, 4, 15])), order=draw(st.integers(0, 3)) > 0,
            nb_par=draw(st.integers(1, 6)), proba=draw(st.sampled_from([0.05, 0.3])), **options,
        )  # fmt: skip

    return {"HCPC": calls()}
