import numpy as np
import pytest

from clustrd_py import ArgumentError, DataError, pls
from clustrd_py.fields import fields_of

FIELDS = (
    *("coefficients", "scores", "loadings", "loading_weights", "Yscores", "Yloadings", "Xvar"),
    *("projection", "Xmeans", "Ymeans", "fitted_values", "residuals", "Xtotvar", "scale"),
)


@pytest.fixture
def model(several):
    options = {"scale": True, "validation": "CV", "segments": 4, "jackknife": True, "seed": 1}
    return pls.plsr("Y ~ stdize(X)", 3, data=several, **options)


@pytest.fixture
def fields(model):
    names = ("pred", "PRESS0", "PRESS", "adj", "coefficients")
    validation = {name: np.array(getattr(model.validation, name)) for name in names}
    validation |= {"segments": model.validation.segments.tolist(), "segment_type": "random"}
    arrays = {name: np.array(getattr(model, name)) for name in FIELDS}
    return {**arrays, "method": "kernelpls", "fit_time": np.array([0.1]), "validation": validation}


def test_with_its_data_a_restored_model_does_everything(close, model, fields, several):
    call = pls.ModelCall("plsr", {"formula": "Y ~ stdize(X)", "data": several, "scale": True})
    restored = pls.from_arrays(fields, call)
    assert repr(restored.summary()) == repr(model.summary())
    assert repr(pls.jack_test(restored)) == repr(pls.jack_test(model))
    close(restored.predict(several[:3]), model.predict(several[:3]))
    close(pls.scores(restored, "CV"), pls.scores(model, "CV"))
    close(restored.update(ncomp=2).coefficients, model.coefficients[:, :, :2])


def test_without_data_it_keeps_the_numbers_given(close, model, fields):
    fields["coefficients"][0, 0, 2] = 99
    call = pls.ModelCall("plsr", {"formula": "Y ~ stdize(X)", "scale": True})
    restored = pls.from_arrays(fields, call, responses=["a", "b"])
    assert restored.coef()[0, 0, 0] == 99
    assert repr(restored.summary()) == repr(model.summary())
    X = model.model_matrix().to_numpy()
    close(restored.predict(predictors=X, ncomp=2), model.fitted_values[:, :, 1:2])
    with pytest.raises(ArgumentError, match="restored without"):
        pls.crossval(restored, 3)
    again = pls.crossval(pls.from_arrays(fields, call, X=X), model.validation.segments)
    close(again.validation.PRESS, model.validation.PRESS)


def test_a_misshapen_field_is_named(fields):
    with pytest.raises(DataError, match=r"scores has the shape \(11, 3\), not \(12, 3\)"):
        pls.from_arrays({**fields, "scores": fields["scores"][1:]}, pls.ModelCall("plsr", {}))


def test_every_declared_field_is_restored(several):
    model = pls.cppls("Y ~ X", 1, data=several, scale=True, validation="LOO", jackknife=True)
    validation = {name: getattr(model.validation, name) for name in fields_of(pls.Validation)}
    fields = {name: getattr(model, name) for name in fields_of(pls.Mvr)}
    restored = pls.from_arrays(fields | {"validation": validation}, model.call)
    for old, new in ((model, restored), (model.validation, restored.validation)):
        for name in fields_of(type(old)).keys() - {"validation"}:
            np.testing.assert_equal(np.asarray(getattr(new, name)), np.asarray(getattr(old, name)))


def test_a_lacking_field_is_named(fields):
    with pytest.raises(DataError, match="lacks its Xvar"):
        pls.from_arrays({**fields, "Xvar": None}, pls.ModelCall("plsr", {}))
