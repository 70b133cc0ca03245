"""Saved results of R's two bootstraps. tables/make.R makes them."""

from pathlib import Path

import numpy as np
import pytest

import parity
from clustrd_py import read_r
from clustrd_py.rfiles.fits import find_fits
from parity.auditing.request import Request
from parity.auditing.stability.finding import audit_bootstrap
from parity.auditing.stability.saved import bootstrap_kind
from parity.auditing.variables import ColumnChoice

FILE = Path(__file__).with_name("tables") / "bootstraps.rds"
RUNS = read_r(FILE)
GLOBAL, LOCAL = "global_bootclus_RKM_1", "local_bootclus_RKM_1"


def known(name):
    options = RUNS[name]["options"]
    return {key: options[key] for key in ("method", "nstart", "seed", "scale") if key in options}


def judged(name, changes=None, **options):
    place = next(find_fits([{**RUNS[name]["result"], **(changes or {})}], bootstrap_kind))
    return audit_bootstrap(place, Request.checked(**options), ColumnChoice())


def edited(name, field, change):
    values = np.array(RUNS[name]["result"][field], float)
    values.flat[0] = change(values.flat[0])
    return {field: values}


def test_all_are_found_in_lists_and_none_is_rejected():
    report = parity.audit(FILE)
    assert [fit.name for fit in report.fits] == [f"{name}$result" for name in RUNS]
    assert all(
        fit.verdict != "does not hold" and "(rerun)" in fit.not_checked for fit in report.fits
    )


@pytest.mark.parametrize("name", [name for name in RUNS if "MCAk" not in name])
def test_the_seed_repeats_the_run(name):
    found = judged(name, data=RUNS[name]["x"], **known(name))
    assert found.verdict in ("reproduced", "affected by an R defect")
    assert {field.name: field.verdict for field in found.fields}["(rerun)"] == "equal"


def test_the_data_may_be_a_csv(tmp_path):
    name, file = "global_bootclus_mixedRKM_1", tmp_path / "data.csv"
    RUNS[name]["x"].to_csv(file)
    found = parity.audit(FILE, fit=f"{name}$result", data=file, **known(name)).fits[0]
    assert "C31" in found.defects
    assert found.correction.result.rand.shape == RUNS[name]["result"]["rand"].shape


@pytest.mark.parametrize("field", ["rand", "moc"])
def test_an_edited_global_index_shows_without_the_data(field):
    found = judged(GLOBAL, edited(GLOBAL, field, lambda x: x - 0.001))
    assert (found.verdict, found.wrong_fields) == ("does not hold", [field])


def test_an_edited_jaccard_never_holds():
    changes = edited(LOCAL, "Jaccard", lambda x: x - 0.001)
    assert judged(LOCAL, changes).verdict == "not checked"
    assert judged(LOCAL, changes, data=RUNS[LOCAL]["x"], **known(LOCAL)).wrong_fields == ["Jaccard"]
    assert judged(LOCAL, edited(LOCAL, "Jaccard", lambda x: 1.1)).verdict == "does not hold"


def test_the_seed_checks_the_rows():
    seed = known(GLOBAL)["seed"]
    changes = edited(GLOBAL, "index1", lambda x: x % 30 + 1)
    assert judged(GLOBAL, changes, seed=seed).verdict == "does not hold"
    assert judged(GLOBAL, seed=seed + 1).verdict == "not checked"


@pytest.mark.parametrize("junk", [None, "text", [], np.nan, np.zeros((2, 2)), {"a": 1}])
@pytest.mark.parametrize("name", [GLOBAL, LOCAL])
def test_a_field_that_holds_anything_gives_a_verdict(name, junk):
    for field in RUNS[name]["result"]:
        assert not judged(name, {field: junk}).verdict.holds, field
