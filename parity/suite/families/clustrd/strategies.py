"""Generated calls: hard tables, every option, and few starts so that the path matters."""

from typing import Any

import pandas as pd
from hypothesis import strategies as st

from clustrd_py import RRandom
from clustrd_py.cluster.methods.table import METHODS
from parity.extend import Call, call
from parity.strategies import (
    Draw,
    categorical_tables,
    matrices,
    mixed_tables,
    numeric_tables,
    seeds,
)


def _mostly(usual: Any, *others: Any) -> st.SearchStrategy[Any]:
    """``usual`` three times in four."""
    return st.sampled_from([usual] * (3 * len(others)) + list(others))


def _data(draw: Draw, method: str, *, large: bool = True) -> tuple[pd.DataFrame, int]:
    """A table for the method, and the most dimensions that R allows for it."""
    reading = METHODS[method].reading
    if reading == "numeric":
        data = draw(numeric_tables(matrices((16, 90), large=large)))
    else:
        data = draw((mixed_tables if reading == "mixed" else categorical_tables)(large=large))
    return data, data.shape[1]


def _options(draw: Draw, method: str, data: pd.DataFrame, smart: int = 0) -> dict[str, Any]:
    options = {"method": method, "nstart": draw(st.integers(1, 3)), "seed": draw(seeds)}
    if "alphak" in METHODS[method].options:
        options["alphak"] = draw(_mostly(0.5, 0.25, 0.8, 1.0, 1.0))
    if "alpha" in METHODS[method].options:
        options["alpha"] = draw(_mostly(None, 0.1, 0.4, 0.75, 1.0))
        options["center"], options["scale"] = draw(_mostly(True, False)), draw(_mostly(True, False))
    if smart and draw(st.sampled_from(range(10))) == 9:
        options["smartStart"] = RRandom(draw(seeds)).sample(len(data)) % smart + 1
    return options


def _rotation(draw: Draw, method: str) -> dict[str, str]:
    if "rotation" not in METHODS[method].options:
        return {}
    # R fails on every rotation of a mixed fit, so those calls show less.
    plain = ["none"] * (14 if METHODS[method].reading == "mixed" else 3)
    return {"rotation": draw(st.sampled_from([*plain, "varimax", "promax"]))}


@st.composite
def _fits(draw: Draw, method: str) -> Call:
    data, most = _data(draw, method)
    k = draw(st.sampled_from([2, 3, 4, 5, 6] * 4 + [1, 9]))
    # As many dimensions as clusters leaves one of them arbitrary in most methods.
    d = min(draw(st.integers(1, max(k - 1, 1) if k > 1 else 3)), most)
    if k <= most and k > 1 and draw(st.sampled_from(range(60))) == 59:
        d = k
    options = _options(draw, method, data, smart=k if k > 1 else 0) | _rotation(draw, method)
    if "gamma" in METHODS[method].options:
        options["gamma"] = draw(st.booleans())
    return call(METHODS[method].function, data, k, d, **options)


@st.composite
def _tunings(draw: Draw) -> Call:
    method = draw(st.sampled_from(list(METHODS)))
    data, most = _data(draw, method, large=False)
    first = draw(st.integers(2, 4))
    ks = list(range(first, first + draw(st.integers(1, 3))))
    ds = list(range(1, min(most, draw(st.integers(1, 3))) + 1))
    ds = ds[1:] if first > 2 and len(ds) > 1 and draw(st.booleans()) else ds
    scoring = {
        "criterion": draw(st.sampled_from(["asw", "ch", "crit"])),
        "dst": draw(st.sampled_from(["full", "low"])),
    }
    options = _options(draw, method, data) | _rotation(draw, method)
    return call("tuneclus", data, ks, ds, **scoring, **options)


@st.composite
def _bootstraps(draw: Draw, function: str) -> Call:
    method = draw(st.sampled_from(list(METHODS)))
    data, most = _data(draw, method, large=False)
    k = draw(st.integers(2, 4))
    ks = [k, k + 1] if function == "global_bootclus" and draw(st.booleans()) else k
    d = draw(st.integers(1, min(k - 1, most)))
    ndim = None if k <= most and draw(st.booleans()) else d
    options = _options(draw, method, data) | {"nboot": draw(st.integers(1, 2))}
    return call(function, data, ks, ndim, **options)


STRATEGIES = {
    **{f"{method.function}-{name}": _fits(name) for name, method in METHODS.items()},
    "tuneclus": _tunings(),
    "global_bootclus": _bootstraps("global_bootclus"),
    "local_bootclus": _bootstraps("local_bootclus"),
}
