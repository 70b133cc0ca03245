"""No edit is put down to R, and the call must describe the fit. make-claims.R wrote the fits."""

import copy

import pytest

from clustrd_py import read_r
from parity.auditing.clustering import cell_search
from parity.reports.audit.findings import Outcome

CANNOT_TELL = "can give such values, but the audit cannot tell that from an edit."


@pytest.fixture(scope="module")
def fits(files):
    made = read_r(files / "claims.rds", fits=False)
    return {**made["genuine"], **made["edited"]}


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr(cell_search, "_MOST_RUNS", 100)


@pytest.mark.parametrize(
    ("name", "fields", "words"),
    [
        ("errors cut", ["validation$pred"], "nearer to their responses"),
        ("errors trimmed", ["validation$pred"], "nearer to their responses"),
        ("kernel moved", ["validation$pred"], "keeps its coefficients"),
        ("one coefficient", ["(coefficients, by component)"], "The saved coefficients do not"),
        ("silhouette doubled", ["critbest"], "None of 100 searches"),
        ("categories swapped", ["attcoord"], "attcoord does not follow"),
        ("swapped with criterion", ["attcoord", "criterion"], "attcoord"),
        ("formula", ["call$formula"], "Fertility ~ Education,"),
        ("response", ["call$formula"], "log(Fertility)"),
        ("scale", ["call$scale"], "not scaled"),
        ("center", ["call$center"], "is centred"),
        ("ncomp", ["call$ncomp"], "has 2"),
        ("method", ["call$method"], "kernelpls"),
        ("function", ["call"], "pcr"),
        ("validation method", ["validation$method"], "LOO"),
        ("segment type", ["validation$segments"], "up to 4 rows"),
        ("logged", ["terms$predvars"], "log(Agriculture)"),
        ("polynomial", ["terms$predvars"], "c(60, 60)"),
        ("both centres", ["terms$predvars"], "center = 0"),
    ],
)
def test_an_edit_does_not_hold_and_is_named(fits, judge, name, fields, words):
    finding = judge(fits[name], seconds=100)
    assert (finding.verdict, finding.wrong_fields, finding.defects) == (Outcome.FAILS, fields, ())
    assert words in finding.headline


@pytest.mark.parametrize(
    "name",
    [
        "orthogonal", "simpls", "tuned", "MCAk", "plain", "curved", "updated", "crossval", "dots",
        "variables", "lowered", "replicates", "added", "dot removed", "own scale",
    ],
)  # fmt: skip
def test_a_genuine_fit_holds(fits, judge, name):
    assert judge(fits[name]).verdict.holds


@pytest.mark.parametrize(
    ("name", "defect"), [("rare level", "P14"), ("errors raised", "P14"), ("refitted", "C27")]
)
def test_arbitrary_values_are_wrong_but_not_said_to_be_rs(fits, judge, name, defect):
    finding = judge(fits[name], seconds=100)
    assert (finding.verdict, finding.defects) == (Outcome.DEFECT, (defect,))
    assert f" wrong. A known defect of R ({defect}) {CANNOT_TELL}" in finding.headline
    assert "The cause is" not in finding.reason


def test_a_defect_that_is_replayed_is_said_to_be_the_cause(files, judge):
    finding = judge(read_r(files / "defects.rds", fits=False)["P24"])
    assert finding.reason.startswith("The cause is a known defect of R, described below as P24.")
    assert CANNOT_TELL not in finding.headline


def test_a_best_value_that_no_start_gives_is_not_held(fits, judge):
    finding = judge(fits["silhouette nudged"], seconds=100)
    assert (finding.verdict, finding.defects) == (Outcome.NOT_CHECKED, ())


def test_a_search_cut_short_faults_nothing(fits, judge):
    assert judge(fits["silhouette doubled"], seconds=0).verdict is Outcome.DEFECT


def test_category_scores_within_reach_of_c38_are_not_told_from_the_criterion(fits, judge):
    fit = copy.copy(fits["MCAk"])
    assert judge(fit).defects == ("C38",)
    fit["criterion"] *= 1.01
    finding = judge(fit)
    assert finding.headline == "The saved attcoord and criterion do not agree with each other."


def test_the_variance_of_an_empty_component_is_a_note(fits, judge):
    finding = judge(fits["no vans"])
    assert finding.verdict is Outcome.CONSISTENT
    assert any("Nothing is left to fit in component 7" in note for note in finding.notes)
    (change,) = (c for c in finding.changes if c.what.startswith("explained variances"))
    assert change.size > 0.01


def test_what_the_file_cannot_settle_is_listed(fits, judge):
    assert {"call$formula", "call$scale"} <= judge(fits["variables"]).not_checked.keys()
    assert "terms$predvars" in judge(fits["curved"]).not_checked
    finding = judge(fits["called LOO"])
    assert finding.verdict is Outcome.CONSISTENT
    assert "other segments than the 5 saved" in finding.headline


@pytest.mark.parametrize("name", ["Date", "POSIXct", "difftime"])
def test_times_are_audited_as_rs_numbers(fits, judge, name):
    assert judge(fits[name]).verdict is Outcome.REPRODUCED


def test_a_moved_date_does_not_hold_and_a_part_of_a_day_is_no_fault(fits, judge):
    assert judge(fits["date moved"]).verdict is Outcome.FAILS
    assert judge(fits["part of a day"]).verdict is Outcome.NOT_CHECKED


def test_the_names_of_fewer_validated_rows_are_checked(files, judge):
    fit = read_r(files / "hard.rds", fits=False)[66]["fit"]
    assert "P7" in judge(fit).defects
    pred = fit["validation"]["pred"]
    rows = pred.dims[0]
    fit["validation"]["pred"] = pred.assign_coords({rows: pred[rows].to_numpy()[::-1]})
    assert judge(fit).wrong_fields == ["names of validation$pred"]
