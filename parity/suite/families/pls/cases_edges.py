"""Calls that reach what the usual cases miss. Each fails on some small change to the numerics."""

from collections.abc import Iterator

import numpy as np

from clustrd_py import pls
from parity.extend import Call, Case, call, dataset, generated
from parity.suite.families.pls import data
from parity.suite.families.pls.data import LONG, ONE, SEVERAL


def cases() -> Iterator[Case]:
    rows = [0, 3, 3, 5, 7, 0, 9, 3, 11, 12]
    yield Case(
        "edges/rows-taken-twice", call(pls.plsr, "y ~ a + pos", 2, data=data.MIXED, subset=rows)
    )
    for name, made in (_iterations() | _uses()).items():
        yield Case(f"edges/{name}", made)


def _iterations() -> dict[str, Call]:
    """A loose tolerance makes the step at which an iteration stops show in the result."""
    table, calls = generated(data.table, 21, 8, 3, 3), {}
    for method in ("oscorespls", "widekernelpls"):
        for tol in (0.1, 1e3):
            made = call(pls.plsr, "Y ~ X", 2, data=table, method=method, tol=tol)
            calls[f"{method}-tol={tol:g}"] = made
    return calls


def _uses() -> dict[str, Call]:
    long = call(pls.plsr, "y ~ X", data=LONG, validation="LOO")
    far = dataset("mtcars").map("wt + 1e8", lambda x: x[["mpg", "drat"]].assign(wt=x.wt + 1e8))
    return {
        # No permutation is as extreme, so the p-value is its least, 0.5 / 20.
        "least-p-value": long.then(pls.selectNcomp, nperm=19, alpha=0.024, seed=3),
        "truncated-near-half": call(
            pls.cppls,
            "y ~ X",
            1,
            data=generated(data.table, 22, 9, 7, 1),
            lower=0.6,
            upper=0.6,
            trunc_pow=True,
        ),
        "crossval-ten-segments": call(pls.plsr, "y ~ X", 1, data=ONE).then(pls.crossval, seed=1),
        "two-test-rows": call(pls.plsr, "Y ~ X", 1, data=SEVERAL).then(
            pls.R2, newdata=data.rows(data.NEW_SEVERAL, 0, 2)
        ),
        "scaled-far-from-zero": call(pls.plsr, "mpg ~ .", 2, data=far, scale=True),
        "stdize-two-rows": call(pls.stdize, np.array([[0.25, 1.0], [0.5, 4.0]])),
    }
