"""Fits that older releases of pls made. OLDER_PLS may name a folder that make-older-pls.R wrote."""

import copy
import os
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from clustrd_py import pls, read_r
from clustrd_py.rbase.syntax import Call, Symbol
from clustrd_py.releases.pls import PLS
from clustrd_py.rfiles.fits.regression.read import SavedModel
from parity.reports.audit.findings import Outcome

FOLDER = Path(__file__).with_name("files") / "older-pls"
FILES = sorted(Path(os.environ.get("OLDER_PLS", FOLDER)).glob("*.rds"))
# The places of some recipes in the committed files.
SEVERAL, UNCENTRED, MAXIT, WEIGHTED, CROSSVAL, ONE = range(6)
pytestmark = pytest.mark.filterwarnings("ignore:This result differs", "ignore:oscorespls did not")


def saved(release, at, fits=False):
    return read_r(FOLDER / f"{release}.rds", fits=fits)[at]["fit"]


def with_fields(fit, **fields):
    fit = copy.copy(fit)
    fit.update(fields)
    for name in (name for name, value in fields.items() if value is None):
        del fit[name]
    return fit


def names_in(span):
    names = list(PLS.years)
    runs = (run.split(" to ") for run in span.split(" or "))
    return [x for run in runs for x in names[names.index(run[0]) : names.index(run[-1]) + 1]]


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_no_genuine_fit_is_faulted_and_its_release_is_among_those_inferred(judge, file):
    found = [(made, judge(made["fit"])) for made in read_r(file, fits=False)]
    print(f"\n{file.stem}:", dict(Counter(finding.verdict.value for _, finding in found)))
    assert found
    for made, finding in found:
        assert finding.verdict not in (Outcome.FAILS, Outcome.NOT_CHECKED), str(made["call"])
        assert made["release"] in names_in(finding.settings["release"].value), str(made["call"])


@pytest.mark.parametrize("release", ["2.6-0", "2.7-1", "2.7-3", "2.8-5"])
@pytest.mark.parametrize("at", [SEVERAL, UNCENTRED, MAXIT, WEIGHTED, ONE])
def test_the_call_with_the_release_as_as_r_gives_its_numbers(release, at):
    model, given = saved(release, at, fits=True), saved(release, at)["call"].keywords
    again = model.update(as_r=release, center=given.get("center", True))
    for name in ("coefficients", "residuals"):
        np.testing.assert_allclose(getattr(again, name), getattr(model, name), 1e-6, 1e-8)
    np.testing.assert_allclose(np.abs(again.scores), np.abs(model.scores), 1e-6, 1e-8)
    if model.validation:
        np.testing.assert_allclose(again.validation.PRESS, model.validation.PRESS, 1e-6)


@pytest.mark.parametrize(
    ("release", "at", "span", "defect", "words"),
    [
        ("2.8-5", SEVERAL, "2.8-1 to 2.8-5", "P67", "the coefficients move by"),
        ("2.7-3", ONE, "2.6-0 to 2.8-0", "P67", "the canonical correlations move by"),
        ("2.7-1", UNCENTRED, "2.7-0 to 2.7-1", "P68", "The coefficients and predictions stand."),
        ("2.6-0", UNCENTRED, "2.6-0", "P69", "the coefficients move by"),
    ],
)
def test_the_finding_says_what_an_old_defect_changes(judge, release, at, span, defect, words):
    finding = judge(saved(release, at))
    assert (finding.verdict, finding.settings["release"].value) == (Outcome.DEFECT, span)
    assert defect in finding.defects
    assert f"matches pls {span}," in finding.headline
    assert words in finding.headline


@pytest.mark.parametrize("release", ["2.6-0", "2.7-3", "2.8-5"])
@pytest.mark.parametrize("at", [SEVERAL, UNCENTRED, WEIGHTED])
def test_a_restored_fit_keeps_its_meaning(release, at):
    model = saved(release, at, fits=True)
    asked = saved(release, at)["call"].keywords.get("center", True)
    assert model.center is (asked or release == "2.6-0")
    np.testing.assert_allclose(model.update().coefficients, model.coefficients, 1e-6, 1e-8)
    if model.validation:
        again = pls.crossval(model, model.validation.segments)
        np.testing.assert_allclose(again.validation.PRESS, model.validation.PRESS, 1e-6)


def test_a_named_release_must_be_one_that_could_have_made_the_fit(judge):
    fit = saved("2.7-1", UNCENTRED)
    assert judge(fit, release="2.7.0").settings["release"].value == "2.7-0"
    assert judge(fit, release="1.4.0").settings["release"].origin == "inferred"
    for other in ("2.7-3", "2.9-0"):
        finding = judge(fit, release=other)
        assert finding.verdict is Outcome.NOT_CHECKED
        assert "pls 2.7-0 to 2.7-1 could have" in finding.reason
    edited = with_fields(fit, Xtotvar=fit["Xtotvar"] * 1.1)
    assert {judge(edited, release=x).verdict for x in ("2.7-1", "2.9-0")} == {Outcome.FAILS}


def test_a_form_that_no_release_writes_is_not_checked(judge):
    finding = judge(with_fields(saved("2.7-3", MAXIT), nobj=16))
    assert finding.verdict is Outcome.NOT_CHECKED
    assert "no field center, as in 2.6-0 to 2.8-0, but it has the field nobj" in finding.reason


def test_the_form_of_one_release_does_not_excuse_the_numbers_of_another(judge, genuine_lists):
    assert judge(with_fields(saved("2.8-5", SEVERAL), nobj=16)).verdict is Outcome.FAILS
    assert judge(with_fields(saved("2.7-1", UNCENTRED), center=False)).verdict is Outcome.FAILS
    models = (x["fit"] for x in genuine_lists if x["fit"].get("method") == "cppls")
    new = next(fit for fit in models if fit["center"])
    assert judge(with_fields(new, nobj=None, nobjOrig=None)).verdict is Outcome.FAILS


def test_removing_center_does_not_make_a_false_call_pass(judge):
    fit = saved("2.8-5", ONE)
    call = fit["call"]
    false = Call(Symbol("mvr"), (*call.arguments, False), (*call.names, "center"))
    assert judge(with_fields(fit, call=false)).verdict is Outcome.FAILS
    assert not judge(with_fields(fit, call=false, center=None)).verdict.holds
    assert SavedModel(with_fields(fit, call=false, center=None), {}).ignores_center
