import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from clustrd_py import ArgumentError, ArgumentTypeError, DataError, pls
from clustrd_py.pls.algorithms.methods import METHODS


@pytest.mark.parametrize("scale", [True, False, [1, 2, 3, 4]])
def test_raw_coefficients_times_x_are_the_predictions(close, several, scale):
    model = pls.plsr("Y ~ X", 3, data=several, scale=scale)
    B = model.coef(2, intercept=True, raw=True).sel(model="2 comps").to_pandas()
    by_name = several["X"].iloc[:, ::-1] @ B.drop("(Intercept)") + B.loc["(Intercept)"]
    close(by_name, model.predict(several, 2)[:, :, 0])


def test_no_components_predict_the_mean(close, one):
    model = pls.plsr("y ~ X", data=one)
    for newdata in (None, one):
        close(model.predict(newdata, 0), np.full((12, 1, 1), one["y"].mean()))
    assert not model.coef(0).any()


def test_explained_variance_is_data(close, several):
    model = pls.plsr("Y ~ X", 2, data=several)
    table, Y = model.explained_variance(), several["Y"]
    assert list(table.index) == ["X", "a", "b"]
    close(table.loc["X"], pls.explvar(model).cumsum())
    unexplained = np.square(model.residuals[:, :, 1]).sum(axis=0) / (11 * Y.var().to_numpy())
    close(table.iloc[1:, 1], 100 * (1 - unexplained))


def test_new_data_come_in_many_forms(close, one):
    model = pls.plsr("y ~ X", 2, data=one)
    expected, X = model.fitted_values[:1], one["X"]
    row = X.to_numpy()[0]
    for newdata in (one[:1], one.iloc[0], X[:1], X.iloc[0, ::-1], row, row[None], {"X": row}):
        close(model.predict(newdata), expected)
    assert model.predict(one[:0]).shape == (0, 1, 2)
    with pytest.raises(DataError, match="3 columns, but the model has 4"):
        model.predict(X.to_numpy()[:, :3])


@pytest.mark.parametrize("as_dict", [False, True])
def test_changing_the_input_changes_no_result(close, one, as_dict):
    data = {name: one[name].to_numpy(copy=True) for name in "Xy"} if as_dict else one
    subset = np.arange(10)
    model, twin = (pls.plsr("y ~ X", 2, data=data, subset=subset) for _ in range(2))
    expected = twin.residuals.copy(), twin.model_matrix(), twin.update(ncomp=3).coefficients
    subset[:] = 0
    for block in data.values() if as_dict else [data.iloc]:
        block[:5] = 0 if as_dict else data.iloc[5:10].to_numpy()
    found = model.residuals, model.model_matrix(), model.update(ncomp=3).coefficients
    for actual, wanted in zip(found, expected, strict=True):
        close(actual, wanted)


def test_results_are_frozen(one):
    model = pls.plsr("y ~ X", 2, data=one, validation="LOO")
    with pytest.raises(AttributeError):
        model.scores = None
    for array in (model.coefficients, model.validation.pred, model.validation.segments[0]):
        with pytest.raises(ValueError, match=r"read-only|view"):
            array[0] = 0
    mine = model.coef()
    mine *= 0
    assert model.coef().all()


def test_results_pickle(close, mixed):
    model = pls.plsr("y ~ poly(a, 2) + f + scale(pos) + k + z", 2, data=mixed, validation="CV")
    copy = pickle.loads(pickle.dumps(model))
    close(copy.predict(mixed), model.predict(mixed))
    assert repr(copy.summary()) == repr(model.summary())
    assert copy.validation.segments == model.validation.segments


def test_names_stay_text_in_html(one):
    table = pd.DataFrame({"<b>": one["y"], "<i>": one["w"]})
    model = pls.plsr("`<b>` ~ .", data=table, validation="LOO", jackknife=True)
    for shown in (model, model.summary(), pls.jack_test(model), model.notation("mevik")):
        assert "<b>" not in shown._repr_html_()
        assert "<i>" not in shown._repr_html_()
    assert "&lt;b&gt;" in model.summary()._repr_html_()


@pytest.mark.parametrize("method", METHODS)
def test_everything_works_at_the_smallest_size(method):
    table = pd.DataFrame({"y": [1.0, 4, 2], "x": [0.0, 2, 3]})
    model = pls.mvr("y ~ x", data=table, method=method, validation="LOO", jackknife=True)
    assert pls.RMSEP(model, "all", table).val.shape == (4, 1, 2)
    assert pls.R2(model, newdata=table[:1]).as_data_frame().shape == (2, 7)
    assert pls.var_jack(model, covariance=True).shape == (1, 1, 1)
    assert "Response y (1 comps)" in repr(pls.jack_test(model))
    assert pls.selectNcomp(model, seed=1) == pls.selectNcomp(model, "onesigma") == 0
    assert [s.shape for s in pls.scores(model, "all", table[:1]).values()] == [
        (3, 1),
        (1, 1),
        (3, 1),
    ]
    assert pls.crossval(model, 3).validation.pred.shape == (3, 1, 1)
    assert pls.compnames(model, explvar=True) == ["Comp 1 (100 %)"]
    assert "1 comps" in repr(pls.mvr("y ~ x", data=table[:2], method=method).summary())


def test_update_drops_what_no_longer_applies(mtcars, recwarn):
    options = {
        "validation": "CV",
        "segments": 4,
        "jackknife": True,
        "method": "oscores",
        "tol": 1e-9,
    }
    model = pls.plsr("mpg ~ .", 2, data=mtcars[["mpg", "wt", "hp", "am"]], **options)
    assert model.update(validation="none", method="simpls").validation is None
    assert model.update("log(.) ~ . - hp + I(wt^2)").terms == ["wt", "am", "I(wt^2)"]
    assert not recwarn


def test_options_apply_and_are_undone(one):
    with pls.pls_options(plsralg="simpls") as options:
        assert options.plsralg == "simpls"
        model = pls.plsr("y ~ X", 2, data=one)
    assert pls.pls_options("plsralg") == {"plsralg": "kernelpls"}
    assert model.method == model.update(ncomp=1).method == "simpls"
    with pytest.raises(ArgumentError, match="Did you mean 'plsralg'"):
        pls.pls_options(plsalg="simpls")


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"valdation": "CV"}, ArgumentTypeError, "Did you mean 'validation'"),
        ({"nrep": 2}, ArgumentTypeError, "segments=cvsegments"),
        ({"lower": 0.1}, ArgumentTypeError, "option of cppls"),
        ({"weights": "w"}, ArgumentError, "only with cppls"),
        ({"method": "svdpc"}, ArgumentError, "method must be one of"),
        ({"ncomp": 5}, ArgumentError, "at most 4 for 12 rows and 4 predictors"),
        ({"scale": "TRUE"}, ArgumentTypeError, "True, False, or a number"),
        ({"scale": [1, 0, 1, 1]}, ArgumentError, "0 at position 1"),
        ({"center": "no"}, ArgumentTypeError, "True or False"),
        ({"seed": "1"}, ArgumentTypeError, "seed"),
        ({"data": None}, ArgumentTypeError, "data="),
    ],
)
def test_bad_arguments_are_explained(one, arguments, error, words):
    with pytest.raises(error, match=words):
        pls.plsr("y ~ X", **{"data": one, **arguments})


def test_an_argument_without_effect_is_reported(one):
    with pytest.warns(UserWarning, match="segments has no effect"):
        pls.plsr("y ~ X", data=one, segments=3)


def test_truncating_every_weight_is_an_error():
    table = {"y": [1.0, 3, 2, 5], "X": [[9.0, 1, 0], [-9, 2, 1], [8, 0, 3], [-7, 1, 2]]}
    table["X"] = np.array(table["X"]) * [0, 1, 1]
    with pytest.raises(ArgumentError, match="leaves no predictor"):
        pls.cppls("y ~ X", 1, data=table, lower=0.05, upper=0.05, trunc_pow=True)


def test_a_fit_needs_no_heavy_library():
    code = (
        "import sys; from clustrd_py.pls import plsr;"
        "plsr('y ~ x', data={'y': [1, 2, 4, 3], 'x': [0, 1, 3, 5]}, validation='LOO').summary();"
        "print(*{'scipy', 'xarray', 'numba', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
