"""No fit that R made is faulted. AUDIT_FITS may name a folder that make.R has written to."""

import copy
import os
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from clustrd_py import read_r
from clustrd_py.rbase.rotations import varimax
from clustrd_py.rfiles import r_class
from parity.reports.audit.findings import Outcome

FOLDER = os.environ.get("AUDIT_FITS")


@pytest.fixture(scope="module")
def audited(files, judge):
    made = {x: read_r(Path(FOLDER or files) / f"{x}.rds", fits=False) for x in ("genuine", "hard")}
    return {k: [(x["call"], x["fit"], judge(x["fit"])) for x in fits] for k, fits in made.items()}


@pytest.fixture(scope="module")
def genuine(audited):
    return audited["genuine"]


@pytest.mark.parametrize("file", ["genuine", "hard"])
def test_no_genuine_fit_is_faulted(audited, file):
    fits = audited[file]
    print(f"\n{file}:", Counter((f.verdict.value, bool(f.defects)) for _, _, f in fits))
    assert len(fits) >= 70
    assert [f"{call}: {f.reason}" for call, _, f in fits if f.verdict is Outcome.FAILS] == []
    unsettled = [f.reason for _, _, f in fits if f.verdict is Outcome.NOT_CHECKED]
    print(*unsettled, sep="\n")
    assert len(unsettled) <= (len(fits) // 50 if file == "hard" else 0)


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


def test_the_seed_reproduces_a_clustering(audited, judge):
    verdicts, faulted = Counter(), []
    for call, fit, unseeded in audited["genuine"] + audited["hard"]:
        given = call.keywords
        if "seed" in given and "smartStart" not in given:
            finding = judge(fit, seed=int(given["seed"]), nclus=int(given.get("nclus", 0)) or None)
            settled = finding.verdict not in (Outcome.FAILS, Outcome.NOT_CHECKED)
            if not (settled and set(finding.defects) >= set(unseeded.defects)):
                faulted.append(f"{call}: {finding.verdict}. {finding.reason}")
            verdicts[finding.verdict.value] += 1
    print("\nwith the seed:", verdicts, *faulted, sep="\n")
    assert not faulted
    assert verdicts["reproduced"] > 5 * verdicts["consistent"]


def test_one_moved_label_is_caught_and_its_row_named(genuine, judge):
    random, named, tried = np.random.default_rng(2), 0, 0
    for call, fit, _ in genuine:
        labels = fit.get("clusobjbest", fit).get("cluster")
        if labels is not None and np.max(labels) > 1:
            moved, row = np.array(labels).ravel(), random.integers(len(labels))
            moved[row] = moved[row] % moved.max() + 1
            edited = copy.copy(fit)
            if "clusobjbest" in fit:
                edited["clusobjbest"] = copy.copy(fit["clusobjbest"])
            edited.get("clusobjbest", edited)["cluster"] = moved
            finding = judge(edited)
            assert finding.verdict is Outcome.FAILS, call
            named, tried = named + (row + 1 in finding.rows), tried + 1
    print(f"{named} of {tried} rows named")
    assert named > 0.9 * tried
