"""Saved fits keep their levels and contrasts, whatever R's locale and options were."""

import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import parity
from clustrd_py import ClustrdError, RDifferenceWarning, pls, read_r
from clustrd_py.rfiles.fits import Place
from parity.auditing.objects import audit_fit
from parity.auditing.request import Request


@pytest.fixture(scope="module")
def restored(files):
    return read_r(files / "levels.rds")


def verdict_of(fields):
    finding = audit_fit(Place("", "mvr", [fields], 0), Request.checked(starts=0), {})
    return finding.verdict


@pytest.mark.parametrize(
    ("file", "levels"),
    [
        ("levels-ukrainian.rds", ["Ні", "Нормально", "Так"]),  # noqa: RUF001
        ("levels-c-locale.rds", ["Disagree", "Neutral", "agree"]),
    ],
)
def test_fits_on_text_hold_and_predict(files, file, levels):
    assert parity.audit(files / file, starts=0).ok
    model, clusters = read_r(files / file).values()
    rows = read_r(files / file, fits=False)["plsr"]["model"]
    assert_allclose(model.predict(rows), model.fitted_values, atol=1e-12)
    assert_allclose(model.update(ncomp=2).coefficients, model.coefficients, atol=1e-12)
    assert list(clusters.attcoord.index[:3]) == [f"a.{level}" for level in levels]
    assert_array_equal(clusters.predict(clusters.odata.astype(str)), clusters.cluster)


def test_models_predict_as_r_does(restored):
    assert len(restored["models"]) == 20
    for name, case in restored["models"].items():
        model = pickle.loads(pickle.dumps(case["fit"]))
        predicted = model.predict(case["data"][5:8])
        assert_allclose(predicted, case["predicted"][5:8], rtol=0, atol=1e-7, err_msg=name)


def test_clusterings_have_the_levels_of_their_locale(restored):
    assert restored["clusterings"]["sv clusCA"]["levels"]["a"].tolist() == [*"bzåäö"]
    for name, case in restored["clusterings"].items():
        fit = case["fit"]
        scores = fit.attcatcoord if "mixed" in name else fit.attcoord
        expected = [f"{column}.{x}" for column, levels in case["levels"].items() for x in levels]
        assert list(scores.index[: len(expected)]) == expected, name


def test_a_table_of_text_takes_the_levels_that_the_fit_names(files):
    name = "clusterings$`sv mixed`$fit"
    table = read_r(files / "levels.rds", fits=False)["models"]["sv main"]["data"]
    assert table["a"].dtype != "category"
    assert parity.audit(files / "levels.rds", fit=name, data=table, starts=0).ok


def test_all_of_them_hold(files):
    findings = parity.audit(files / "levels.rds", starts=0).fits
    assert len(findings) == 28
    for finding in findings:
        if "P58 54 scaled" in finding.name:  # the file does not show each contrast's spread
            assert finding.verdict == "not checked"
            assert "P58" in finding.reason
            continue
        assert finding.verdict not in ("does not hold", "not checked"), finding
        assert ("P58" in finding.defects) == ("P58" in finding.name), finding.name
    notes = next(finding.notes for finding in findings if "sv clusCA" in finding.name)
    assert "'b', 'z', 'å', 'ä', 'ö'" in notes[-1]


def test_an_update_never_changes_the_contrasts_in_silence(restored):
    with pytest.raises(TypeError, match="data="):
        restored["models"]["contr.sum alone"]["fit"].update(ncomp=1)
    for name in ("contr.SAS alone", "contr.poly alone", "sv crossed"):
        model = restored["models"][name]["fit"]
        assert_allclose(model.update(ncomp=2).coefficients, model.coefficients, atol=1e-10)


@pytest.mark.parametrize("name", ["sv main", "contr.sum alone", "P58 scaled", "P58 54"])
@pytest.mark.parametrize("field", ["coefficients", "loadings", "scores", "projection"])
def test_a_changed_number_is_not_taken_for_another_coding(files, name, field):
    fields = copy.copy(read_r(files / "levels.rds", fits=False)["models"][name]["fit"])
    values = fields[field].copy()
    change = np.zeros(values.shape)
    change[2] = 0.01 * np.abs(np.asarray(values)).max()
    fields[field] = values + change
    assert verdict_of(fields) == "does not hold"


def test_p58_a_saved_fit_predicts_as_r_does_and_its_audit_corrects_it(files):
    path = files / "ordered-24-levels.rds"
    model, rows = read_r(path), read_r(path, fits=False)["model"]
    assert_allclose(model.predict(rows), model.fitted_values, rtol=0, atol=1e-9)
    (finding,) = parity.audit(path).fits
    assert (finding.verdict, finding.defects) == ("affected by an R defect", ("P58",))
    with pytest.warns(RDifferenceWarning, match="P58"):
        right = pls.plsr("y ~ x + hour", 2, data=rows).coefficients
    assert_allclose(finding.correction.result.coefficients, right, atol=1e-12)
    assert np.abs(right.to_numpy() - model.coefficients.to_numpy()).max() > 0.01


def test_p58_is_found_in_a_predictor_matrix(files):
    (finding,) = parity.audit(files / "no-frames.RData", fit="from_x").fits
    assert finding.defects == ("P58",)


def test_a_table_that_changed_after_the_fit_is_not_taken_for_its_rows(files):
    with pytest.warns(UserWarning, match="may have changed") as caught:
        workspace = read_r(files / "no-frames.RData")
    assert [str(w.message).split()[0] for w in caught] == ["of_other_x", "of_other_y"]
    with pytest.raises(ClustrdError):
        pls.crossval(workspace["of_other_x"], 4, seed=1)
    model, rows = workspace["of_kept"], workspace["kept"].query("a != 'b'")
    assert_allclose(model.predict(rows), model.fitted_values, atol=1e-12)
    assert_allclose(model.update(ncomp=2).coefficients, model.coefficients, atol=1e-12)


def test_one_undecodable_string_does_not_refuse_a_workspace(files):
    path = files / "one-latin1-string.RData"
    assert parity.audit(path, starts=0).ok
    with pytest.warns(UserWarning, match="1 string.*encoding="):
        assert "\\x" in read_r(path)["note"]
    assert not read_r(path, encoding="cp1252")["note"].isascii()
