"""Generated calls, for campaigns against live R."""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from parity.extend import Call, call
from parity.strategies import seeds
from parity.suite.families.spectroscopy import asked, pairs

_spectra = st.builds(asked.curves, seeds, st.integers(2, 12), st.integers(25, 60))
_STEPS = ("snv({})", "msc({})", "savgol({}, 2, 5, 1)", "savgol({}, n = 7)", "detrend({}, p = 1)")


@st.composite
def _savgol(draw: Any) -> Call:
    p = draw(st.integers(0, 5))
    n, m = 2 * draw(st.integers(p // 2 + 1, 12)) + 1, draw(st.integers(0, p))
    return call(pairs.savgol, draw(_spectra), p, n, m, draw(st.sampled_from([1.0, 0.5, -2.0])))


@st.composite
def _detrend(draw: Any) -> Call:
    X = draw(_spectra)
    wav = 900 + np.arange(X.value.shape[1]) ** draw(st.sampled_from([1.0, 2.0]))
    return call(pairs.detrend, X, wav, draw(st.integers(1, 6)), snv=draw(st.booleans()))


@st.composite
def _formula(draw: Any) -> Call:
    right = draw(st.sampled_from(["X", "X[, 2:14]"]))
    for step in draw(st.lists(st.sampled_from(_STEPS), min_size=1, max_size=3)):
        right = step.format(right)
    sizes = (draw(st.integers(*ends)) for ends in ((8, 25), (14, 40), (1, 4)))
    return asked.through(right, draw(seeds), *sizes)


@st.composite
def _kennard_stone(draw: Any) -> Call:
    n, p = draw(st.integers(12, 80)), draw(st.integers(3, 8))
    options = {
        "metric": draw(st.sampled_from(["mahal", "euclid"])),
        "init": draw(st.none() | st.lists(st.integers(0, n - 1), min_size=1, max_size=3)),
        "group": draw(st.sampled_from([None, np.arange(n) // 2, np.arange(n) % 9])),
    }
    if pc := draw(st.sampled_from([None, 1, 2, 3, 0.7, 0.95])):
        options |= {"pc": pc, "center": draw(st.booleans()), "scale": draw(st.booleans())}
    pair = pairs.kennard_stone_pc if pc else pairs.kennard_stone
    return call(pair, asked.curves(draw(seeds), n, p), draw(st.integers(3, n - 4)), **options)


@st.composite
def _of_fit(draw: Any, pair: Any, methods: tuple[str, ...]) -> Call:
    n, p, m, ncomp = (draw(st.integers(*ends)) for ends in ((8, 40), (5, 30), (1, 3), (1, 4)))
    options = {"scale": draw(st.booleans()), "method": draw(st.sampled_from(methods))}
    fit = asked.fitted(draw(seeds), n, p, m, ncomp, **options)
    return fit.then(pair, draw(st.integers(1, ncomp)))


@st.composite
def _of_matrices(draw: Any, pair: Any) -> Call:
    n, p, m, ncomp = (draw(st.integers(*ends)) for ends in ((10, 45), (6, 30), (1, 3), (1, 4)))
    X, Y, new, measured = asked.blocks(draw(seeds), n, p, m)
    options: dict[str, Any] = {"scale": m == 1 and draw(st.booleans())}
    if pair is pairs.metrics:
        options |= {"new": new, "measured": measured}
    if pair is pairs.diagnostics:
        options |= {
            "new": draw(st.sampled_from([None, new])),
            "alpha": draw(st.sampled_from([0.01, 0.05, 0.2])),
            "lim_type": draw(st.sampled_from(asked.LIMIT_TYPES)),
        }
    return call(pair, X, Y, ncomp, **options)


STRATEGIES = {
    "snv": _spectra.map(lambda X: call(pairs.snv, X)),
    "savgol": _savgol(),
    "detrend": _detrend(),
    "formula_of_spectra": _formula(),
    "kennard_stone": _kennard_stone(),
    "vip": _of_fit(pairs.vip, ("kernelpls", "cppls")),
    "SR": _of_fit(pairs.sr, ("kernelpls", "simpls", "cppls", "svdpc")),
    **{
        pair.__name__: _of_matrices(pair)
        for pair in (pairs.vipscores, pairs.selratio, pairs.diagnostics, pairs.metrics)
    },
}
