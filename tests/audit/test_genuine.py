"""No fit that R made is faulted, and each is once one value is changed.

AUDIT_FITS may name a larger genuine.rds from make.R. Every field of every fit is then changed.
"""

import copy
import os
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from clustrd_py import read_r
from clustrd_py.rbase.rotations import varimax
from clustrd_py.rfiles import r_class
from parity.auditing.findings import Outcome

LARGER = os.environ.get("AUDIT_FITS")
# Fields that are settings or bookkeeping, and no results.
NO_RESULTS = ("nstart", "fit.time", "nobjOrig", "na.action", "segments", "smallNorm")


@pytest.fixture(scope="module")
def genuine(genuine_lists, judge):
    made = read_r(LARGER, fits=False) if LARGER else genuine_lists
    return [(x["call"], x["fit"], judge(x["fit"])) for x in made]


def numeric_fields(fit, path=()):
    for name, value in fit.items():
        if isinstance(value, dict) and name not in NO_RESULTS:
            yield from numeric_fields(value, (*path, name))
        elif name not in NO_RESULTS and not isinstance(value, bool | str | list | None):
            if isinstance(value, pd.DataFrame):
                value = value.select_dtypes("number")
            values = np.asarray(value)
            # A field of zeros or of rounding error has no scale to take a share of.
            if values.dtype.kind in "fi" and np.abs(values[np.isfinite(values)]).sum() > 1e-9:
                yield (*path, name)


def changed(fit, path, change):
    fit = copy.copy(fit)
    first, *rest = path
    fit[first] = changed(fit[first], rest, change) if rest else change(fit[first])
    return fit


def nudged(value, random):
    """One value moved by 0.1% of the largest."""
    if isinstance(value, float | int):
        return value * 1.001
    numbers = value.select_dtypes("number") if isinstance(value, pd.DataFrame) else value
    values = np.array(numbers, float)
    finite = np.argwhere(np.isfinite(values))
    at = tuple(finite[random.integers(len(finite))])
    values[at] += random.choice([-1e-3, 1e-3]) * np.abs(values[np.isfinite(values)]).max()
    if isinstance(value, pd.DataFrame):
        table = value.copy()
        vars(table).update({k: v for k, v in vars(value).items() if k == "_r_attributes"})
        table[numbers.columns[at[1]]] = values[:, at[1]]
        return table
    return pd.Series(values, value.index) if values.ndim == 1 else value.copy(data=values)


def test_no_genuine_fit_is_faulted(genuine):
    print(Counter((f.kind, f.verdict.value, *f.defects) for _, _, f in genuine))
    assert len(genuine) >= 200
    unsettled = (Outcome.FAILS, Outcome.NOT_CHECKED)
    assert [f"{call}: {f.reason}" for call, _, f in genuine if f.verdict in unsettled] == []


def test_the_analysis_is_inferred(genuine):
    for call, fit, finding in genuine:
        if r_class(fit) not in [("mvr",), ("tuneclus",)] and call.keywords["nclus"] > 1:
            given, inferred = call.keywords, {k: s.value for k, s in finding.settings.items()}
            if "gamma" in inferred:
                expected = {"method": given.get("method", "clusCA")}
                expected["gamma"] = given.get("gamma", True)
                expected |= {"alphak": given["alphak"]} if "alphak" in given else {}
            else:
                expected = {"alpha": given.get("alpha", 0.5 * given["method"].endswith("RKM"))}
                loadings = np.asarray(fit["attcoord"])
                idle = given["rotation"] == "varimax" and inferred["rotation"] == "none"
                if not (idle and np.allclose(varimax(loadings).loadings, loadings)):
                    expected["rotation"] = given["rotation"]
            assert {name: inferred[name] for name in expected} == expected, call


def test_the_seed_reproduces_a_clustering(genuine, judge):
    verdicts = Counter()
    for call, fit, unseeded in genuine:
        given = call.keywords
        if "seed" in given and "smartStart" not in given:
            finding = judge(fit, seed=int(given["seed"]), nclus=int(given.get("nclus", 0)) or None)
            assert finding.verdict is not Outcome.FAILS, (call, finding.reason)
            assert set(finding.defects) >= set(unseeded.defects)
            verdicts[finding.verdict] += 1
    print(verdicts)
    assert verdicts[Outcome.REPRODUCED] > 5 * verdicts[Outcome.CONSISTENT]


def test_one_changed_value_is_caught(genuine, judge):
    random, missed, tried, unseen = np.random.default_rng(1), [], 0, 0
    for call, fit, before in genuine:
        paths = list(numeric_fields(fit))
        for at in random.permutation(len(paths))[: None if LARGER else 3]:
            after = judge(changed(fit, paths[at], lambda value: nudged(value, random)))
            tried += 1
            # Under C19 the scores are rounding error, which other data give just as well.
            excused = paths[at][-1] == "odata" and "C19" in after.defects
            unseen += excused
            if after.verdict is not Outcome.FAILS and not excused:
                missed.append((paths[at], before.defects, after.verdict.value, str(call)))
    print(f"{tried} changes, {unseen} of them in data that C19 ignores", *missed, sep="\n")
    assert missed == []


def test_one_moved_label_is_caught_and_its_row_named(genuine, judge):
    random, named, tried = np.random.default_rng(2), 0, 0
    for call, fit, _ in genuine:
        path = ["clusobjbest", "cluster"] if "clusobjbest" in fit else ["cluster"]
        labels = fit.get("clusobjbest", fit).get("cluster")
        if labels is not None and np.max(labels) > 1:
            moved, row = np.array(labels).ravel(), random.integers(len(labels))
            moved[row] = moved[row] % moved.max() + 1
            finding = judge(changed(fit, path, lambda _, moved=moved: moved))
            assert finding.verdict is Outcome.FAILS, call
            named, tried = named + (row + 1 in finding.rows), tried + 1
    print(f"{named} of {tried} rows named")
    assert named > 0.9 * tried
