import pickle

import numpy as np
import pandas as pd
import pytest

from clustrd_py import ArgumentError, ArgumentTypeError, DataError, datasets, pls

IRIS = datasets.load("iris")
CODES = IRIS["Species"].cat.codes.to_numpy()


@pytest.mark.parametrize(
    "labels",
    [
        IRIS["Species"],
        IRIS["Species"].astype(str),
        IRIS["Species"].cat.reorder_categories(["virginica", "setosa", "versicolor"], ordered=True),
        pd.Series(np.array([100_000, 9, 10])[CODES]),
        pd.Series(CODES + 1.0),
        pd.Series(CODES).astype("category"),
        pd.Series(CODES == 0),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_predictions_can_be_compared_with_the_labels(labels):
    data = IRIS.assign(Species=labels.array)
    fit = pls.plsda("Species ~ .", 3, data, validation="LOO")
    for model in (fit, fit.update(ncomp=2), fit.update(data=data), pickle.loads(pickle.dumps(fit))):
        wrong = (model.predict(data) != data["Species"]).mean()
        assert wrong == model.error_rate().loc[model.ncomp, "train"] < 0.25
    assert fit.predict(data, type="prob").idxmax(axis=1).tolist() == fit.predict(data).tolist()


def test_the_response_may_be_an_expression(mtcars):
    assert pls.plsda("factor(cyl) ~ wt + hp", data=mtcars).obsLevels == [4, 6, 8]
    fit = pls.plsda("mpg > 20 ~ wt + hp", data=mtcars)
    assert fit.obsLevels == [False, True]
    assert fit.update(". ~ . + qsec").terms == ["wt", "hp", "qsec"]
    assert fit.update("am ~ .").obsLevels == [0, 1]


def test_cross_validated_errors_are_those_of_refits():
    fit = pls.plsda("Species ~ .", 3, IRIS, scale=True, validation="CV", segments=4, seed=1)
    parts = []
    for rows in fit.validation.segments:
        rest = pls.plsda("Species ~ .", 3, IRIS.drop(IRIS.index[rows]), scale=True)
        parts.append(rest.predict(IRIS.iloc[rows], [1, 2, 3]))
    held_out = pd.concat(parts).loc[IRIS.index]
    assert fit.error_rate()["CV"].tolist() == held_out.ne(IRIS["Species"], axis=0).mean().tolist()
    table = pd.crosstab(held_out["2 comps"], IRIS["Species"])
    np.testing.assert_array_equal(fit.confusion(ncomp=2), table)


def test_a_test_set_may_lack_classes_and_have_gaps():
    text = IRIS.astype({"Species": str})
    fit, new = pls.plsda("Species ~ .", data=text), text.iloc[90:].copy()
    new.iloc[0, 0] = new.iloc[1, 4] = None
    table = fit.confusion(new)
    assert table.sum().tolist() == [0, 8, 50]
    balanced = fit.error_rate(new, "test", balanced=True).loc[2, "test"]
    assert balanced == pytest.approx(1 - (table.iloc[1, 1] / 8 + table.iloc[2, 2] / 50) / 2)
    assert fit.predict(new).isna().tolist()[:2] == [True, False]
    assert fit.predict(new[2:3]).shape == (1,)
    with pytest.raises(ArgumentError, match="'rose' is not among the levels"):
        fit.confusion(new.assign(Species="rose"))


def test_it_serves_as_the_regression_on_its_indicators(close):
    fit = pls.plsda("Species ~ .", 2, IRIS, method="cppls")
    data = {"X": IRIS.iloc[:, :4].to_numpy(), "Y": np.eye(3)[CODES]}
    plain = pls.cppls("Y ~ X", 2, data=data)
    close(pls.vip(fit), pls.vip(plain))
    close(pls.RMSEP(fit, newdata=IRIS).val, pls.RMSEP(plain, newdata=data).val)
    close(pls.resample(fit, 3, seed=1).coefficients, pls.resample(plain, 3, seed=1).coefficients)
    assert pls.crossval(fit, seed=1).error_rate().columns.tolist() == ["train", "CV"]
    with pytest.raises(ArgumentError, match="no prediction intervals"):
        pls.resample(fit, 3, seed=1).predict(IRIS)


@pytest.mark.parametrize("function", [pls.plsr, pls.pcr, pls.cppls])
def test_a_regression_sends_labels_to_plsda(function):
    with pytest.raises(DataError, match="use plsda"):
        function("Species ~ .", data=IRIS)


@pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")
@pytest.mark.parametrize(
    ("formula", "arguments", "words"),
    [
        ("Sepal.Length ~ .", {}, "fractions.*plsr"),
        ("id ~ .", {"data": IRIS.assign(id=range(150))}, "class of their own"),
        ("Species ~ .", {"subset": slice(50)}, "same class"),
        (IRIS, {}, "takes a formula"),
        ("Species ~ .", {"probMethod": "Bayes"}, "always the softmax"),
        ("y ~ x", {"data": {"y": ["a", "a ", "b", "b"], "x": [1, 2, 3, 4]}}, "both 'a'"),
    ],
)
def test_refusals(formula, arguments, words):
    with pytest.raises((ArgumentError, ArgumentTypeError, DataError), match=words):
        pls.plsda(formula, 1, **{"data": IRIS} | arguments)


@pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")
def test_a_test_set_counts_every_row_that_gets_a_class():
    gappy = IRIS.copy()
    gappy.iloc[::3, 0] = np.nan
    fit = pls.plsda("Species ~ .", 2, gappy, method="nipalspls")
    counted = pd.crosstab(fit.predict(gappy), gappy["Species"])
    np.testing.assert_array_equal(fit.confusion(gappy), counted)
    assert counted.to_numpy().sum() == 150


def test_long_codes_stay_apart():
    codes = 2**60 + CODES.astype(np.int64)
    with pytest.raises(ArgumentError, match="would merge"):
        pls.plsda("Species ~ .", 2, IRIS.assign(Species=codes))
    fit = pls.plsda("Species ~ .", 2, IRIS.assign(Species=pd.Categorical(codes)))
    assert (fit.predict(IRIS) == codes).mean() == 0.82


@pytest.mark.parametrize("labels", [IRIS["Species"], list(IRIS["Species"]), pd.Categorical(CODES)])
def test_a_fit_of_matrices_sends_labels_to_plsda(labels):
    with pytest.raises(DataError, match="use plsda"):
        pls.kernelpls_fit(IRIS.iloc[:, :4], labels, 2)
