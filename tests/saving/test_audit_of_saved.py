"""The audit neither blames our files for a correction, nor passes them unchecked."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import parity
from clustrd_py import cluspca, pls, read_r, write_r
from clustrd_py.cluster.results.base import with_fields
from clustrd_py.pls.solution import ModelArrays

from .examples import clustering, model, table
from .results import result

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def audited(tmp_path):
    def audit(value, **options):
        write_r(tmp_path / "fit.rds", value)
        return parity.audit(tmp_path / "fit.rds", starts=0, **options).fits[0]

    return audit


def large_fkm(**options):
    data = pd.DataFrame(np.random.default_rng(1).normal(size=(700, 3)))
    return cluspca(data, 3, 2, method="FKM", nstart=2, seed=2, **options)


@pytest.mark.parametrize(
    ("make", "verdict"),
    [
        (lambda: model("factors"), "reproduced"),
        (lambda: model("nested"), "reproduced"),
        (lambda: model("gaps"), "reproduced"),
        (lambda: model("powers"), "reproduced"),
        (lambda: model("factors", as_r=True), "reproduced"),
        (lambda: pls.crossval(model("msc"), 3, seed=1), "reproduced"),
        (lambda: result("plsda"), "reproduced"),
        (lambda: result("resample"), "reproduced"),
        (lambda: result("compare_methods"), "reproduced"),
        (lambda: model("msc", model=False), "not checked"),
        (lambda: clustering("RKM"), "reproduced"),
        (lambda: clustering("MCAk"), "reproduced"),
        (lambda: clustering("tuning of categories"), "reproduced"),
        (large_fkm, "reproduced"),
        (lambda: large_fkm(as_r=True), "affected by an R defect"),
        (lambda: result("global_bootclus"), "consistent"),
        (lambda: result("stability"), "consistent"),
    ],
)
def test_verdicts(make, verdict, audited):
    finding = audited(make())
    assert finding.verdict == verdict, finding.reason


def test_the_settings_come_from_the_file(audited):
    settings = audited(clustering("RKM")).settings
    assert [(settings[x].value, settings[x].origin) for x in ("seed", "rotation")] == [
        (5, "saved"),
        ("varimax", "saved"),
    ]


def test_a_model_without_rows_is_checked_against_its_data(audited):
    fit = model("msc", model=False)
    assert audited(fit, data=table()).verdict == "reproduced"
    assert audited(fit, data=table(seed=1)).verdict == "not checked"


@pytest.mark.parametrize("name", ["msc", "gaps"])
def test_wrong_numbers_fail_although_the_checksums_agree(name, audited):
    fit = model(name)
    arrays = ModelArrays(vars(fit.arrays) | {"coefficients": fit.arrays.coefficients * 1.001})
    finding = audited(replace(fit, arrays=arrays))
    assert finding.verdict == "does not hold"
    assert "coefficients" in finding.wrong_fields


def test_wrong_clusterings_fail(audited):
    for fit in (clustering("RKM"), clustering("tandem")):
        assert audited(with_fields(fit, criterion=fit.criterion * 1.01)).verdict == "does not hold"
    stable = result("stability")
    assert audited(with_fields(stable, rand=stable.arrays.rand - 0.1)).wrong_fields == ["rand"]


def test_saving_does_not_clear_a_fit_of_r(audited, request):
    files = request.config.rootpath / "tests" / "audit" / "files"
    assert audited(read_r(files / "rkm-edited.rds")).verdict == "does not hold"
    assert audited(read_r(files / "fkm-700-rows.rds")).verdict == "affected by an R defect"


@pytest.mark.needs_r("pls")
def test_edits_in_r(in_r):
    code = """out <- list(fit, fit, fit)
    out[[1]]$note <- "seen"
    out[[2]]$coefficients[1] <- 1
    attr(out[[3]]$terms, "predvars")[[3]]$reference[1] <- 0"""
    found = parity.audit(in_r(code, fit=model("msc"))).fits
    assert [x.verdict for x in found] == ["reproduced", "does not hold", "does not hold"]
    assert "edited since, in 'coefficients'" in found[1].notes[0]
