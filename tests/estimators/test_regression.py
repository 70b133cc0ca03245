import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline

from clustrd_py import ArgumentError, datasets, pls
from clustrd_py.estimators import CPPLS, MSC, PCR, PLSR

CARS = datasets.load("mtcars")
X, Y = CARS[["wt", "hp", "disp", "drat", "carb"]], CARS[["mpg", "qsec"]]


@pytest.mark.parametrize("y", [Y, Y["mpg"]], ids=["two", "one"])
@pytest.mark.parametrize(
    ("estimator", "function", "options"),
    [
        (PLSR, pls.plsr, {"scale": True}),
        (PLSR, pls.plsr, {"method": "simpls", "center": False}),
        (PCR, pls.pcr, {"scale": True}),
        (CPPLS, pls.cppls, {"lower": 0.2, "upper": 0.8}),
    ],
)
def test_estimator_is_the_function(estimator, function, options, y):
    model = function("y ~ X", 3, data={"X": X, "y": y}, **options)
    fitted = estimator(3, **options).fit(X, y)
    predicted = fitted.predict(X)
    assert predicted.shape == y.shape
    assert_allclose(predicted, model.fitted_values[:, :, 2].squeeze())
    assert_allclose(fitted.transform(X), model.scores)
    assert_allclose((X.to_numpy() @ fitted.coef_.T + fitted.intercept_).squeeze(), predicted)
    assert pls.prednames(fitted.result_) == list(X)


@pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")
def test_cppls_takes_weights_and_added_responses():
    weights = np.arange(32) % 3 + 1
    model = pls.cppls("y ~ X", 2, Y["qsec"], {"X": X, "y": Y["mpg"]}, weights=weights)
    fitted = CPPLS().fit(X, Y["mpg"], sample_weight=weights, Y_add=Y["qsec"])
    assert_allclose(fitted.coef_, model.coef()[:, :, 0].T)


def test_pipeline_with_msc_is_crossval():
    model = pls.crossval(pls.plsr("y ~ msc(X)", 2, data={"X": X, "y": Y}), 32, seed=1)
    predicted = cross_val_predict(make_pipeline(MSC(), PLSR(2)), X, Y, cv=LeaveOneOut())
    assert_allclose(predicted, model.validation.pred[:, :, 1])
    assert_array_equal(MSC().fit(X[:20]).transform(X[20:]), pls.msc(X[:20]).predict(X[20:]))


def test_grid_search_finds_the_errors_of_msep():
    search = GridSearchCV(
        PLSR(scale=True), {"n_components": [1, 2]}, cv=LeaveOneOut(),
        scoring="neg_mean_squared_error",
    ).fit(X, Y["mpg"])  # fmt: skip
    model = pls.plsr("y ~ X", 2, data={"X": X, "y": Y["mpg"]}, scale=True, validation="LOO")
    assert_allclose(-search.cv_results_["mean_test_score"], pls.MSEP(model).val[0, 0, 1:])


def test_unscaled_fit_is_scikit_learn_s():
    theirs = PLSRegression(2, scale=False, tol=1e-24).fit(X, Y)
    assert_allclose(PLSR(2).fit(X, Y).coef_, theirs.coef_)


def test_errors_name_the_estimator_s_parameters():
    with pytest.raises(ArgumentError, match="n_components must be at most 5"):
        PLSR(6).fit(X, Y)
    with pytest.raises(ArgumentError, match="method must be one of"):
        PCR(method="simpls").fit(X, Y)
