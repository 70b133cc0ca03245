"""What people use beside pls: prospectr, signal, plsVarSel and mdatools."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from parity.extend import Case, Family, call
from parity.suite.families.pls import data
from parity.suite.families.spectroscopy import pairs
from parity.suite.families.spectroscopy.asked import (
    LIMIT_TYPES,
    WITH_WEIGHTS,
    blocks,
    curves,
    fitted,
    through,
)


def _corrections() -> Iterator[Case]:
    X = curves(1, 3, 13)
    yield Case("corrections/snv", call(pairs.snv, X))
    yield Case("corrections/snv-gaps", call(pairs.snv, data.with_gaps(X, (0, 2), (2, 12))))
    filters: list[dict[str, Any]] = [
        *({}, {"p": 2}, {"p": 0, "n": 3}, {"p": 2, "n": 11, "m": 1}, {"p": 4, "n": 13, "m": 3}),
        *({"p": 3, "n": 7, "m": 2, "ts": 2.5}, {"m": 1, "ts": -2.0}),
    ]
    for options in filters:
        yield Case(_named("corrections/savgol", options), call(pairs.savgol, X, **options))
    yield Case("corrections/savgol-even", call(pairs.savgol, X, 2, 4), refused="must be odd")
    long = curves(2, 2, 105).map("as an array", lambda table: table.to_numpy())
    exactly = "S7", call(pairs.smoothed, long, 8, 101)
    yield Case("corrections/savgol-S7", call(pairs.savgol, long, 8, 101), r_instead=exactly)
    uneven = 900.0 + np.arange(13) ** 2
    yield Case("corrections/detrend-wav", call(pairs.detrend, X, uneven, 3))
    for options in ({}, {"p": 1}, {"snv": False}):
        yield Case(_named("corrections/detrend", options), call(pairs.detrend, X, **options))
    for right in (
        *("snv(X)", "savgol(X, 2, 5, 1)", "detrend(X, p = 1)", "snv(X[, 2:9])"),
        *("savgol(msc(X), p = 2, n = 5, m = 1)", "msc(savgol(X))", "detrend(savgol(snv(X)))"),
        "msc(X) + savgol(X, m = 2, ts = 0.5)",
    ):
        yield Case(f"formulas/{right.replace(' ', '')}", through(right, 3, 10, 11, 2))


def _splits() -> Iterator[Case]:
    X, wide = curves(4, 24, 4), curves(5, 12, 20)
    splits: list[dict[str, Any]] = [{}, {"metric": "euclid"}, {"init": [5]}, {"init": [7, 0, 3]}]
    for options in splits:
        yield Case(_named("splits/rows", options), call(pairs.kennard_stone, X, 9, **options))
    yield Case("splits/group", call(pairs.kennard_stone, X, 9, group=np.arange(24) % 7))
    components: list[dict[str, Any]] = [
        *({"pc": 3}, {"pc": 1}, {"pc": 0.8, "metric": "euclid"}, {"pc": 2, "scale": True}),
        *({"pc": 2, "center": False}, {"pc": 2, "center": False, "scale": True}),
    ]
    for options in components:
        yield Case(_named("splits/wide", options), call(pairs.kennard_stone_pc, wide, 6, **options))
    yield Case("splits/wide-without-pc", call(pairs.kennard_stone, wide, 6), refused="pc=0.99")
    far, near = X.map("+1e9", lambda x: x + 1e9), call(pairs.kennard_stone, X, 9, "euclid")
    yield Case("splits/S6", call(pairs.kennard_stone, far, 9, "euclid"), r_instead=("S6", near))


def _importance() -> Iterator[Case]:
    for method in (*WITH_WEIGHTS, "simpls", "svdpc"):
        for m, scale in ((1, False), (2, True)):
            fit = fitted(6, 12, 5, m, 3, method=method, scale=scale)
            if method in WITH_WEIGHTS:
                yield Case(f"importance/VIP-{method}-m={m}", fit.then(pairs.vip, 2))
            yield Case(f"importance/SR-{method}-m={m}", fit.then(pairs.sr, 2))
    for m, options in ((1, {"scale": True}), (1, {"center": False}), (3, {})):
        X, Y, _, _ = blocks(7, 12, 6, m)
        for pair in (pairs.vipscores, pairs.selratio):
            name = _named(f"importance/{pair.__name__}-m={m}", options)
            yield Case(name, call(pair, X, Y, 3, **options))
    small = call(pairs.selratio, X.map("* 2^-30", lambda x: x * 2.0**-30), Y, 3)
    yield Case("importance/S4", small, r_instead=("S4", call(pairs.selratio, X, Y, 3)))


def _judging() -> Iterator[Case]:
    X, Y, new, measured = blocks(8, 24, 6, 1)
    for lim_type in LIMIT_TYPES:
        for name, rows in (("train", None), ("new", new)):
            asked = call(pairs.diagnostics, X, Y, 3, new=rows, alpha=0.1, lim_type=lim_type)
            yield Case(f"diagnostics/{name}-{lim_type or 'default'}", asked)
    for options in ({"scale": True}, {"center": False}, {"alpha": 0.01}):
        yield Case(
            _named("diagnostics/train", options), call(pairs.diagnostics, X, Y, 2, **options)
        )
        asked = call(pairs.diagnostics, X, Y, 2, new, **options)
        yield Case(_named("diagnostics/new", options), asked)
    yield Case("metrics/one", call(pairs.metrics, X, Y, 2, new, measured))
    yield Case("metrics/scaled", call(pairs.metrics, X, Y, 3, new, measured, scale=True))
    X, Y, new, measured = blocks(9, 12, 20, 2)
    yield Case("diagnostics/wide-several", call(pairs.diagnostics, X, Y, 3, new))
    yield Case("metrics/wide-several", call(pairs.metrics, X, Y, 3, new, measured))


def _named(name: str, options: Mapping[str, Any]) -> str:
    return "-".join([name, *(f"{k}={value}".replace(" ", "") for k, value in options.items())])


def cases() -> Iterator[Case]:
    for group in (_corrections, _splits, _importance, _judging):
        yield from group()


def strategies() -> Mapping[str, Any]:
    from parity.suite.families.spectroscopy.strategies import STRATEGIES

    return STRATEGIES


FAMILY = Family(
    "spectroscopy",
    "base",
    [pair.function for pair in pairs.PAIRS],
    cases,
    formula_functions={"snv", "savgol", "detrend", "msc", "[", ":", "-"},
    strategies=strategies,
)
