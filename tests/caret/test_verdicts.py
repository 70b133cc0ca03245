"""The audit passes genuine caret models, catches edits, and lists what it cannot check."""

import json
from functools import reduce
from operator import getitem

import pandas as pd
import pytest

import parity
from clustrd_py import read_r
from clustrd_py.rfiles.fits import find_fits
from parity.auditing.objects import audit_fit, left_out
from parity.auditing.request import Request
from parity.reports.audit.report import Audit


def judge(fit, **known):
    return audit_fit(next(find_fits([fit])), Request(**known), {})


@pytest.mark.parametrize("name", ["whole", "formula", "steps", "roc", "loo", "plsda"])
def test_genuine_fits_are_reproduced(files, name):
    found = parity.audit(files / f"{name}.rds")
    assert found.verdict == "reproduced"
    assert ("resampled figures" in found.headline) == (name != "plsda")


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("formula", "results$RMSE"),
        ("formula", "results$MAESD"),
        ("formula", "resample$Rsquared"),
        ("formula", "pred$pred"),
        ("formula", "pred$obs"),
        ("formula", "preProcess$mean"),
        ("formula", "preProcess$std"),
        ("formula", "yLimits"),
        ("steps", "results$RMSEApparent"),
        ("steps", "preProcess$yj"),
        ("steps", "preProcess$median"),
        ("steps", "preProcess$rotation"),
        ("roc", "results$ROC"),
        ("roc", "resample$Sens"),
        ("roc", "resampledCM$cell1"),
        ("roc", "pred$low"),
        ("loo", "results$Accuracy"),
        ("loo", "results$Kappa"),
        ("loo", "finalModel$coefficients"),
        # With no refit, the results must still be the means of the resamples.
        ("no-data", "results$RMSE"),
        ("sampling", "results$Accuracy"),
        ("custom", "results$worst"),
    ],
)
def test_an_edit_does_not_hold(saved, name, field):
    fit, (*path, last) = saved(name), field.split("$")
    holder = reduce(getitem, path, fit)
    holder[last] = holder[last] * 1.001
    found = judge(fit)
    assert found.verdict == "does not hold"
    assert field in found.wrong_fields


def test_another_size_another_row_and_a_dropped_fold_do_not_hold(saved):
    fits = [saved("formula") for _ in range(3)]
    fits[0]["bestTune"]["ncomp"] = fits[0]["bestTune"]["ncomp"] % 3 + 1
    fits[1]["trainingData"].loc[4, ".outcome"] += 1
    fits[2]["resample"] = fits[2]["resample"].iloc[1:]
    size, row, fold = map(judge, fits)
    assert {"bestTune", "size of finalModel"} <= set(size.wrong_fields)
    assert row.rows == (5,)
    assert fold.wrong_fields == ["resample"]


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("sampling", "balances its classes"),
        ("custom", "that we do not compute"),
        ("no-data", "does not keep its training data"),
        ("lacking", "expoTrans"),
    ],
)
def test_what_cannot_be_recomputed_is_not_checked(saved, name, why):
    found = judge(saved(name))
    assert found.verdict == "not checked"
    assert "resampled figures" in found.headline.partition("Not checked:")[2]
    assert why in found.headline


def test_the_data_can_be_given(saved):
    fit = saved("formula")
    data = fit.pop("trainingData").rename(columns={".outcome": "y"})
    assert judge(fit).verdict == "not checked"
    assert judge(fit, data=data).verdict == "reproduced"


def test_filters_are_inferred_if_the_call_hides_them(saved):
    fit = saved("roc")
    call = fit["call"]
    names = tuple("hidden" if name == "preProcess" else name for name in call.names)
    fit["call"] = type(call)(call.function, call.arguments, names)
    found = judge(fit)
    assert found.verdict == "reproduced"
    assert found.settings["preProcess"].origin == "inferred"
    assert "corr" in found.settings["preProcess"].value


def test_folds_that_overlap_are_pointed_out(saved):
    fit = saved("formula")
    fit["control"]["indexOut"] = fit["control"]["index"]
    fit["control"]["method"] = "adaptive_cv"  # so that the figures are not recomputed
    assert "In 3 of the 3 resamples" in judge(fit).headline


def test_a_fit_inside_another_object_claims_only_itself(files):
    found = parity.audit(files / "wrapper.rds")
    assert "own numbers, and any preprocessing of its own, were not checked" in found.headline
    assert json.loads(found.to_json())["fits"][0]["inside"] == "wrapper"


def test_every_report_lists_what_lies_beside_the_fits(files):
    wrapper = read_r(files / "wrapper.rds", fits=False)
    content = {"all": [wrapper, 1.5], "<b>": pd.DataFrame({"RMSE": [0.1]}), "none": None}
    places = list(find_fits([content]))
    left = left_out(places)
    assert set(left) == {"all[[1]]$error", "all[[2]]", "`<b>`"}
    audit = Audit({"f": ""}, (audit_fit(places[0], Request(), {}),), (), "", not_checked=left)
    assert audit.headline.endswith("Not checked: 3 other items in the file.")
    assert json.loads(audit.to_json())["not_checked"] == left
    assert "all[[1]]$error: " in repr(audit)
    assert "<code>`&lt;b&gt;`</code>" in audit.to_html()
