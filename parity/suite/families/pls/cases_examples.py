"""The calls of pls's manual and help pages, on its own data sets."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import pls
from parity.extend import Case, Input, call, dataset
from parity.suite.families.pls.data import matrix, rows


def _with_dummies(table: pd.DataFrame) -> pd.DataFrame:
    dummies = pd.get_dummies(table["oil.type"], prefix="y", prefix_sep="", dtype=np.float64)
    return pd.concat([table, pd.concat({"dummy": dummies}, axis=1)], axis=1)


def cases() -> Iterator[Case]:
    gas, yarn, olive = dataset("gasoline"), dataset("yarn"), dataset("oliveoil")
    mayonnaise = dataset("mayonnaise").map("with dummies", _with_dummies)
    train, test = rows(gas, 0, 50), rows(gas, 50, 60)
    gas1 = call(pls.plsr, "octane ~ NIR", 10, data=train, validation="LOO")
    gas2 = call(pls.plsr, "octane ~ msc(NIR)", 10, data=train)
    dens1 = call(pls.plsr, "density ~ NIR", 5, data=yarn)
    scaled = call(pls.plsr, "density ~ NIR", 20, data=yarn, scale=True, validation="LOO")
    jackknifed = call(pls.pcr, "sensory ~ chemical", data=olive, validation="LOO", jackknife=True)
    oils = {"data": mayonnaise, "subset": "train"}
    calls = {
        "gas1": gas1,
        "gas1-summary": gas1.then("summary"),
        "gas1-explvar": gas1.then(pls.explvar),
        "gas1-test": gas1.then(pls.RMSEP, newdata=test),
        "gas1-predict": gas1.then("predict", test, ncomp=[2, 3]),
        "gas1-onesigma": gas1.then(pls.selectNcomp, "onesigma"),
        "gas1-randomization": gas1.then(pls.selectNcomp, seed=1),
        "gas1-scores": gas1.then(pls.scores, "CV"),
        "gas2-predict": gas2.then("predict", test, ncomp=3),
        "gas2-crossval": gas2.then(pls.crossval, 10, seed=1),
        "simpls_fit": call(pls.simpls_fit, matrix(train, "NIR"), matrix(train, "octane"), 5),
        "dens1": dens1,
        "dens2": dens1.then("update", subset="train"),
        "dens3": dens1.then("update", ncomp=10),
        "yarn-scaled": scaled,
        "yarn-selectNcomp": scaled.then(pls.selectNcomp, ncomp=10, seed=1),
        "yarn-vcov": call(pls.pcr, "density ~ NIR", 6, data=yarn).then("vcov", 3),
        "yarn-compnames": dens1.then(pls.compnames, [1, 2, 3], True),
        "yarn-stdize": call(pls.plsr, "density ~ stdize(NIR)", 6, data=rows(yarn, 0, 21)).then(
            "predict", rows(yarn, 21, 28)
        ),
        "olive": call(pls.plsr, "sensory ~ chemical", data=olive, scale=True, validation="LOO"),
        "olive-jack_test": jackknifed.then(pls.jack_test, 2),
        "olive-jack_test-printed": jackknifed.then(pls.jack_test, 2).then("print"),
        "mayonnaise": call(pls.cppls, "dummy ~ NIR", 10, **oils).then("coef"),
        "mayonnaise-added": call(pls.cppls, "dummy ~ NIR", 10, Y_add="design", **oils).then("coef"),
        "gas-powers": call(pls.cppls, "octane ~ NIR", 4, data=gas, lower=0.1, upper=0.9),
    }
    for method in ("kernelpls", "widekernelpls", "oscorespls", "cppls", "svdpc", "nipalspls"):
        options = {"method": method, "validation": "CV", "seed": 1}
        calls[f"yarn-{method}"] = call(pls.mvr, "density ~ NIR", 6, data=yarn, **options)
    calls["yarn-simpls"] = call(pls.plsr, "density ~ NIR", 6, data=yarn, method="simpls")
    yield from (Case(f"examples/{name}", made) for name, made in calls.items())
    yield from _defaults(
        {
            "gasoline": ("octane ~ NIR", gas),
            "yarn": ("density ~ NIR", yarn),
            "oliveoil": ("sensory ~ chemical", olive),
            "mayonnaise": ("dummy ~ NIR", mayonnaise),
        }
    )


def _defaults(problems: dict[str, tuple[str, Input]]) -> Iterator[Case]:
    """With as many components as the data allow, where R has lost the digits of the last."""
    ways: dict[str, tuple[Any, dict[str, Any]]] = {
        **{function.__name__: (function, {}) for function in (pls.plsr, pls.pcr, pls.cppls)},
        **{
            name: (pls.plsr, {"method": name}) for name in ("simpls", "oscorespls", "widekernelpls")
        },
    }
    for (name, (formula, table)), (way, (function, method)) in product(
        problems.items(), ways.items()
    ):
        yield Case(f"defaults/{name}-{way}", call(function, formula, data=table, **method))
        if name == "mayonnaise" and way != "plsr":  # each would take half a minute
            continue
        validated = call(function, formula, data=table, validation="CV", seed=1, **method)
        yield Case(f"defaults/{name}-{way}-CV", validated)
