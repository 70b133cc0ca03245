"""FactoMineR's catdes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import RRandom
from clustrd_py.cluster.description.catdes import Catdes, catdes
from clustrd_py.fields import fields_of
from parity.extend import (
    Array,
    Call,
    CallPair,
    Case,
    Family,
    Function,
    call,
    dataset,
    from_one,
    generated,
    normal,
    one_of,
)
from parity.references import catdes as reference

_LEAST_NORMAL = 1e-290  # with the tolerance, this passes only p-values that have lost digits
_ECHOED = ["call.X", "call.num_var", "call.row_w", "call.na_method"]
_ODD_LEVELS = ["y", "N", "a b", "1.5", "x=1", "é", "TRUE"]


def as_in_r(result: Catdes) -> dict[str, Any]:
    """R keeps ``proba`` with the call. It is the only field of a result that lists nothing."""
    fields = {name: getattr(result, name) for name, x in fields_of(Catdes).items() if x.in_r}
    return fields | {"call": {"proba": result.proba}}


def align(pair: CallPair) -> None:
    """Rows that tie may stand in any order, and each number has a scale of its own."""
    for name, theirs in pair.theirs.items():
        if theirs.values.ndim != 2 or not theirs.values.size or not theirs.names[1]:
            continue
        table = pd.DataFrame(theirs.values, columns=theirs.names[1]).rename(
            columns={"P-value": "p.value"}
        )
        scale = _scales(table)
        pair.scale_only(name, scale.to_numpy(), along=())
        key = "v.test" if "v.test" in table else "p.value"
        if name in pair.ours and (order := _order(pair.ours[name], theirs, table[key], scale[key])):
            ours = pair.ours[name]
            names = theirs.names[0], ours.names[1]
            pair.ours[name] = replace(ours, values=ours.values[order], names=names)
            pair.note(f"Rows that tie in {name} stand in another order.")


def _scales(table: pd.DataFrame) -> pd.DataFrame:
    """The size of the terms that each number comes from."""
    scale, p = table.abs().replace(np.inf, 0), table["p.value"].clip(lower=_LEAST_NORMAL)
    # A tail magnifies the error of its statistic by its logarithm.
    scale["p.value"] = p * (1 - 2 * np.log(p))
    if "v.test" in table:
        scale["v.test"] += 1
    if "Overall sd" in table:
        for column in ("Mean in category", "Overall mean", "sd in category"):
            scale[column] += table["Overall sd"]
    if "Eta2" in table:
        scale["Eta2"] = np.sqrt(scale["Eta2"]).clip(lower=1e-6)
        # Where the groups explain all, the F test divides by rounding error.
        scale.loc[table["Eta2"] > 1 - 1e-14, "p.value"] = 1.0
    return scale


def _order(ours: Array, theirs: Array, keys: pd.Series, scales: pd.Series) -> list[int]:
    """Our rows in the other's order, if that moves only rows whose keys tie there."""
    own, wanted = ours.names[0] or (), theirs.names[0] or ()
    if own == wanted or sorted(own) != sorted(wanted) or len(set(own)) < len(own):
        return []
    order, values, limits = [own.index(name) for name in wanted], keys.to_numpy(), scales.to_numpy()
    tied = np.isclose(values[order], values, 0, 1e-11 * np.maximum(limits, limits[order]))
    return order if tied.all() else []


FUNCTIONS = (
    Function(
        "catdes",
        catdes,
        r="function(donnee, num.var, ...) catdes(donnee, "
        "if (is.character(num.var)) match(num.var, names(donnee)) else num.var, ...)",
        to_r={"num_var": from_one, "na_method": one_of("NA", "na.omit")},
        view=as_in_r,
        not_compared=dict.fromkeys(_ECHOED, "It repeats an argument."),
        align=align,
        reference=reference.catdes,
    ),
)


def survey(seed: int, rows: int, groups: int = 3, gaps: tuple[str, ...] = ()) -> pd.DataFrame:
    """Numbers, text, a factor and a logical that depend on ``group``. ``gaps`` names columns."""
    stream, group = RRandom(seed), np.arange(rows) % groups
    x = normal(stream, rows, 5) + normal(stream, groups, 5)[group]
    table = pd.DataFrame(
        {
            "net income": x[:, 0] * 8 + 40,
            "group": np.array(list("cAbDeF"))[group],
            "visits": x[:, 1].round(),
            "size": pd.cut(x[:, 2], [-99, -0.5, 0.5, 98, 99], labels=["S", "M", "L", "unused"]),
            "town": np.array(_ODD_LEVELS)[np.clip(x[:, 3] + 3, 0, 6).astype(int)],
            "member": x[:, 4] > 0,
        }
    )
    for name in gaps:
        table[name] = table[name].mask(np.isin(range(rows), stream.positions(rows, rows // 4)))
    return table


def weights(seed: int, rows: int, step: float, least: int = 1) -> Any:
    """Multiples of ``step``, so that their sums are exact and round alike everywhere."""
    return (RRandom(seed).sample(8, rows, True) - 1 + least) * step


def _counted(*counts: float, **options: Any) -> Call:
    """A table of two groups by two answers."""
    table = pd.DataFrame({"group": list("aabb"), "answer": list("uvuv")})
    return call("catdes", table, 0, row_w=list(counts), **options)


def cases() -> Iterator[Case]:
    factors = dict.fromkeys(["cyl", "vs", "am", "gear"], "category")
    cars = dataset("mtcars").map("factors", lambda table: table.astype(factors))
    people = generated(survey, 1, 60)
    unanswered = generated(survey, 2, 60, 3, ("size", "town", "group"))

    def only(*columns: str) -> Any:
        return people.map(", ".join(columns), lambda table: table[["group", *columns]])

    def having(label: str, **columns: Any) -> Any:
        return people.map(label, lambda table: table[["group", "visits", "size"]].assign(**columns))

    regions, in_a = (
        ["AS", "EU", "NA", "EU", "NA", "AS"] * 10,
        np.where(np.arange(60) % 3 == 1, range(60), np.nan),
    )
    calls = {
        "iris": call("catdes", dataset("iris"), "Species"),
        "cars": call("catdes", cars, 1),
        "all-tests": call("catdes", people, "group", 1.0),
        "strict": call("catdes", people, "group", proba=1e-4),
        "nothing-listed": call("catdes", people, "group", proba=0.0),
        "one-factor-unlisted": call("catdes", only("member"), 0, proba=1e-12),
        "by-a-logical": call("catdes", people, "member"),
        "by-odd-levels": call("catdes", people, "town"),
        "counts": call("catdes", people, "group", row_w=generated(weights, 1, 60, 1.0)),
        "fractions": call("catdes", people, "group", row_w=generated(weights, 2, 60, 0.25)),
        "zero-weights": call("catdes", cars, "am", row_w=[0, 1, 2, 1] * 8),
        "millions": _counted(4_003_000, 6e6, 2e6, 3_006_000),
        "gaps-as-a-level": call("catdes", unanswered, "group", 0.3),
        "gaps-omitted": call("catdes", unanswered, "group", 0.3, na_method="na.omit"),
        "blank": call("catdes", having("blank", note=["", "a", "b", None] * 15), 0, 0.9),
        "F40-underflow": _counted(1500, 100, 200, 1400),
        "F41-gaps": call("catdes", generated(survey, 3, 40, 2, ("visits",)), "group", 0.9),
        "F42-shares": call("catdes", people, "group", row_w=[1 / 64] * 56 + [1 / 32] * 4),
        "F43-no-such-table": _counted(2.3, 3.3, 4.3, 0.3, proba=0.5),
        "F44-one-level": call("catdes", having("one level", same="x"), 0, 0.9, [1, 1, 2] * 20),
        "F44-constant": call("catdes", having("constant", same=0.1), 0, 0.9),
        "F44-one-group": call("catdes", having("one group", own=in_a), 0),
        "F45-merged": call("catdes", having("NA", region=[*regions[:-3], *[None] * 3]), 0, 0.9),
        "F45-dropped": call("catdes", having("no gap", region=regions), 0, 0.9, None, "na.omit"),
        "F46-empty-group": call("catdes", people, "group", row_w=[0, 1, 1] * 20),
        "F48-on-the-limit": _counted(2, 0, 2, 12),
    }
    for name, each in calls.items():
        yield Case(f"catdes/{name}", each)
    yield Case("catdes/numeric-groups", call("catdes", people, 0), refused="categorical column")
    alike = having("one group", group="a")
    yield Case("catdes/one-group", call("catdes", alike, 0), refused="two or more groups")
    endless = having("infinity", visits=[np.inf] + [1.0] * 59)
    yield Case("catdes/infinity", call("catdes", endless, 0), refused="infinite")


def strategies() -> dict[str, Any]:
    from hypothesis import strategies as st

    from parity.strategies import mixed_tables, seeds

    @st.composite
    def calls(draw: Any) -> Call:
        if draw(st.booleans()):
            table = draw(mixed_tables())
            num_var = draw(st.sampled_from(np.flatnonzero(table.dtypes != np.float64).tolist()))
        else:
            gaps = draw(st.sets(st.sampled_from(["visits", "group", "size", "town"]), max_size=2))
            rows = draw(st.integers(12, 120) | st.integers(2000, 3000))
            table = survey(draw(seeds), rows, draw(st.integers(2, 6)), tuple(sorted(gaps)))
            num_var = draw(st.sampled_from(["group", "size", "town"]))
        steps, least = st.sampled_from([1.0, 0.25, 0.125]), st.integers(0, 1)
        return call(
            "catdes", table, num_var, draw(st.sampled_from([0.05, 1.0, 0.3, 0.001])),
            draw(st.none() | st.builds(weights, seeds, st.just(len(table)), steps, least)),
            draw(st.sampled_from(["NA", "na.omit"])),
        )  # fmt: skip

    return {"catdes": calls()}


FAMILY = Family(
    "catdes",
    "FactoMineR",
    FUNCTIONS,
    cases,
    release="2.13",
    module="clustrd_py.tandem",
    strategies=strategies,
)
