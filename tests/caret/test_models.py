"""Restored caret models predict raw rows as R does."""

import pickle

import numpy as np
import pandas as pd
import pytest

from clustrd_py import ArgumentError, DataError, datasets, read_r
from clustrd_py.pls import Mvr
from clustrd_py.rfiles.fits.caret.read import SavedTrain


@pytest.fixture(scope="module")
def cars(files):
    return read_r(files / "whole.rds")


@pytest.mark.parametrize("name", ["formula", "steps", "custom", "no-data"])
def test_numbers_are_rs(files, name):
    case = read_r(files / f"{name}.rds")
    np.testing.assert_allclose(case["fit"].predict(case["new"]), case["raw"], rtol=1e-12)


@pytest.mark.parametrize("name", ["roc", "loo", "sampling", "plsda"])
def test_classes_and_probabilities_are_rs(files, name):
    case = read_r(files / f"{name}.rds")
    model, new = case["fit"], case["new"]
    assert list(model.predict(new)) == list(case["raw"])
    found = model.predict(new.iloc[:, ::-1], "prob")
    assert list(found) == list(case["prob"])
    np.testing.assert_allclose(found, case["prob"], rtol=1e-12)


def test_the_final_model_takes_no_raw_data(cars):
    new = datasets.load("mtcars").iloc[:3]
    np.testing.assert_allclose(cars.predict(new), [21.68144, 21.58177, 26.45845], atol=1e-5)
    with pytest.raises(ArgumentError, match="would skip caret's preprocessing"):
        cars.finalModel.predict(new)
    found = cars.finalModel.predict(predictors=cars.transform(new))
    np.testing.assert_allclose(found[:, 0, -1], cars.predict(new))


def test_a_gap_that_no_step_fills_gives_a_missing_class(files):
    case = read_r(files / "roc.rds")
    case["new"].loc[1, "c"] = np.nan
    assert case["fit"].predict(case["new"]).isna().tolist() == [i == 1 for i in range(6)]


def test_bad_input_is_named(cars):
    new = datasets.load("mtcars")
    with pytest.raises(DataError, match="newdata has no column 'wt'"):
        cars.predict(new.drop(columns="wt"))
    with pytest.raises(ArgumentError, match="is a regression"):
        cars.predict(new, "prob")


def test_a_step_that_we_lack_is_named(files):
    with pytest.warns(UserWarning, match="fit cannot predict.*'expoTrans'"):
        case = read_r(files / "lacking.rds")
    assert len(case["fit"].results) == 3
    with pytest.raises(DataError, match="'expoTrans', which we lack"):
        case["fit"].predict(case["new"])


def test_recipes_and_bayes_are_refused(saved):
    recipe, bayes = saved("formula"), saved("roc")
    recipe["recipe"], bayes["finalModel"]["probModel"] = {"steps": []}, [{}]
    for fit, word in ((recipe, "recipe"), (bayes, "Bayes")):
        with pytest.raises(DataError, match=word):
            SavedTrain(fit, {}).restored().predict(fit["trainingData"])


def test_predictions_keep_within_their_bounds(saved):
    fit = saved("formula")
    fit["control"]["predictionBounds"] = pd.Series([np.nan, 20.0])
    found = SavedTrain(fit, {}).restored().predict(fit["trainingData"])
    assert found.min() < 19 < found.max() == 20


def test_it_is_read_only_and_prints_its_results(cars):
    table = cars.results
    table.loc[0, "RMSE"] = 0.0
    assert cars.results.loc[0, "RMSE"] > 2
    with pytest.raises(AttributeError):
        cars.method = "pcr"
    assert "Preprocessing: center, scale" in repr(cars)
    assert f"{cars.results.loc[0, 'RMSE']:.4g}" in cars._repr_html_()
    assert repr(pickle.loads(pickle.dumps(cars))) == repr(cars)


def test_a_fit_in_another_packages_object_warns(files):
    with pytest.warns(UserWarning, match="model is part of the wrapper object.*preprocessing"):
        assert isinstance(read_r(files / "wrapper.rds")["model"], Mvr)
