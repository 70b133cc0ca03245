"""Whatever R's predict reads is checked or listed, and arguments may be abbreviated."""

from dataclasses import replace

import pandas as pd
import pytest

from clustrd_py.errors import DataError
from clustrd_py.rbase.syntax import parse
from clustrd_py.rfiles.fits import find_fits
from clustrd_py.rfiles.fits.caret.read import SavedTrain
from clustrd_py.rfiles.objects import attributes
from parity.auditing.caret.dots import passed_on
from parity.auditing.objects import audit_fit
from parity.auditing.request import Request


def judge(fit):
    return audit_fit(next(find_fits([fit])), Request(), {})


def assert_refused(fit, field=None):
    found = judge(fit)
    assert found.verdict == ("does not hold" if field else "not checked")
    assert field is None or field in found.wrong_fields
    with pytest.raises(DataError, match="cannot predict"):
        SavedTrain(fit, {}).restored().predict(fit["trainingData"])


def with_predvar(holder, at, code):
    about = attributes(holder["terms"])
    codes = list(about["predvars"].arguments)
    codes[at] = code(codes[at]) if callable(code) else parse(code)
    about["predvars"] = replace(about["predvars"], arguments=tuple(codes))


@pytest.mark.parametrize(
    ("at", "code"),
    [
        (3, "b * 10"),
        (3, "d"),
        (1, "sqrt(a)"),
        (1, "log(a, 2)"),
        (2, lambda call: replace(call, arguments=(parse("b"), *call.arguments[1:]))),
    ],
)
def test_other_code_for_prediction_does_not_hold(saved, at, code):
    with_predvar(fit := saved("formula"), at, code)
    assert_refused(fit, "terms$predvars")


def test_other_code_in_the_final_model_does_not_hold(saved):
    fit = saved("steps")
    with_predvar(fit["finalModel"], 1, "PC1 * 10")
    assert_refused(fit, "finalModel$terms$predvars")


@pytest.mark.parametrize(
    ("name", "edit"),
    [("factors", lambda x: x.iloc[:, ::-1]), ("intercept", lambda x: 0), ("response", lambda x: 0)],
)
def test_terms_must_follow_from_the_formula(saved, name, edit):
    about = attributes((fit := saved("formula"))["terms"])
    about[name] = edit(about[name])
    assert_refused(fit, "terms")


@pytest.mark.parametrize(
    ("name", "field", "edit"),
    [
        ("steps", "preProcess$rotation", lambda x: x.set_axis(x.columns[::-1], axis=1)),
        ("formula", "modelType", lambda x: "Classification"),
        ("roc", "finalModel$problemType", lambda x: "Regression"),
        ("roc", "levels", lambda x: x[::-1]),
        ("formula", "coefnames", lambda x: x[::-1]),
        ("formula", "finalModel$xNames", lambda x: x[::-1]),
        ("roc", "finalModel$tuneValue", lambda x: x - 1),
    ],
)
def test_an_edited_label_does_not_hold(saved, name, field, edit):
    fit, (outer, _, last) = saved(name), field.rpartition("$")
    holder = fit[outer] if outer else fit
    holder[last] = edit(holder[last])
    assert_refused(fit, field)


def test_a_step_that_method_does_not_list_is_not_checked(saved):
    fit = saved("formula")
    fit["preProcess"]["invHyperbolicSine"] = "b"
    assert_refused(fit)


def test_bounds_on_the_predictions_are_listed(saved):
    fit = saved("formula")
    assert "control$predictionBounds" not in judge(fit).not_checked
    fit["control"]["predictionBounds"] = pd.Series([0.0, None])
    assert "control$predictionBounds" in judge(fit).not_checked


def test_abbreviated_arguments_count_as_the_full_ones(saved):
    fit = saved("formula")
    fit["dots"] = {"sc": True, "cent": False, "sub": 1, "max": 5, "other": 2}
    full = {"scale": True, "center": False, "subset": 1, "maxit": 5, "other": 2}
    assert passed_on(SavedTrain(fit, {})) == full
    fit["dots"] = {"cent": False}  # the fit was centred
    assert {"dots", "results$RMSE"} <= set(judge(fit).wrong_fields)
