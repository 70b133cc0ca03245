"""What a fit keeps of its input, what new data may skip, and sizes that cannot be meant."""

import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from clustrd_py import ArgumentError, DataError, RDifferenceWarning, pls

HUGE = range(1, 10**10)


@pytest.mark.parametrize("right", ["log(X + 20)", "msc(X)", "scale(X)", "X[, 7:1]"])
def test_p59_a_bare_matrix_never_skips_a_transform(close, spectra, right):
    fit, raw = pls.plsr(f"y ~ {right}", 3, data=spectra), spectra["X"]
    for bare in (raw.to_numpy(), raw.to_numpy().tolist(), pd.DataFrame(raw.to_numpy())):
        for use in (fit.predict, fit.model_matrix, lambda new: pls.scores(fit, newdata=new)):
            with pytest.raises(ArgumentError, match=r"newdata=\{'X': ...\}.*predictors="):
                use(bare)
    close(fit.predict({"X": raw.to_numpy()}), fit.fitted_values)
    close(fit.predict(raw.iloc[:, ::-1]), fit.fitted_values)
    close(fit.predict(predictors=fit.model_matrix().to_numpy()), fit.fitted_values)
    close(fit.predict(fit.model_matrix().iloc[:, ::-1]), fit.fitted_values)


def test_p59_raw_columns_with_the_names_of_the_predictors(spectra):
    fit, raw = pls.plsr("y ~ msc(X)", 2, data=spectra), spectra["X"]
    names = "coefficients scores loadings Yloadings projection Xmeans Ymeans fitted_values"
    fields = {k: getattr(fit, k) for k in f"{names} residuals Xvar Xtotvar method".split()}
    for data in ({}, {"data": spectra}):
        call = pls.ModelCall("plsr", {"formula": "y ~ msc(X)", **data})
        with pytest.raises(ArgumentError, match="would skip msc"):
            pls.from_arrays(fields, call, predictors=list(raw.columns)).predict(raw)


@pytest.mark.parametrize("right", ["wt + am", "wt + wt:hp"])
def test_p59_nor_the_coding_of_factors_and_interactions(mtcars, right):
    fit = pls.plsr(f"mpg ~ {right}", data=mtcars.assign(am=pd.Categorical(mtcars.am + 1)))
    with pytest.raises(ArgumentError, match="would skip the coding"):
        fit.predict(np.ones((3, 2)))


def test_p60_a_component_has_no_intercept(one):
    with pytest.raises(ArgumentError, match="no intercept"):
        pls.plsr("y ~ X", 3, data=one).coef(comps=2, intercept=True)


@pytest.mark.parametrize("statistic", [pls.MSEP, pls.RMSEP, pls.R2])
def test_comps_do_not_turn_a_validated_error_into_the_training_one(one, statistic):
    fit = pls.plsr("y ~ X", 3, data=one, validation="LOO")
    with pytest.raises(ArgumentError, match="estimate='train'"):
        statistic(fit, comps=2)


def test_p58_many_ordered_levels_are_announced():
    def fit(count):
        levels = pd.Categorical(np.arange(2 * count) % count, ordered=True)
        return pls.plsr("y ~ o", 1, data={"y": np.sin(np.arange(2 * count)), "o": levels})

    assert fit(22).differs_from_r == ()
    for count in (23, 95):
        with pytest.warns(RDifferenceWarning, match="P58"):
            assert fit(count).differs_from_r == ("P58",)
    with pytest.raises(DataError, match="limit is 95"):
        fit(96)


def test_as_numeric_numbers_the_training_levels(close, mixed):
    fit = pls.plsr("y ~ a + scale(as.numeric(f))", 2, data=mixed)
    codes = mixed.f.cat.codes + 1.0
    close(fit.model_matrix().iloc[:, 1], (codes - codes.mean()) / codes.std())
    new = mixed.astype({"f": str})[mixed.f != "v"]
    close(fit.predict(new), fit.fitted_values.loc[list(new.index)])
    with pytest.raises(ArgumentError, match="'other' is not among the levels"):
        fit.predict(new.assign(f="other"))


@pytest.mark.parametrize("form", ["frame", "dict", "arrow"])
def test_a_later_write_changes_nothing(close, mtcars, form):
    array = np.asfortranarray(mtcars[["mpg", "wt", "hp", "qsec"]].to_numpy(copy=True))
    labels, weights, segments = np.arange(100, 132), np.ones(32), np.arange(32).reshape(4, 8)
    data = pd.DataFrame(array, pd.Index(labels, copy=False), [*"yabc"], copy=False)
    matrices = pls.kernelpls_fit(data[[*"abc"]], data.y, 2)
    if form == "arrow":
        columns = (pd.arrays.ArrowExtensionArray(pa.array(column)) for column in array.T)
        data = pd.DataFrame(dict(zip("yabc", columns, strict=True)), data.index, copy=False)
    data = dict(data.items()) if form == "dict" else data
    options = {"weights": pd.Series(weights, labels, copy=False), "segments": segments}
    fit = pls.cppls("y ~ a + b + c", 2, data=data, validation="CV", **options)
    press = fit.validation.PRESS.copy()
    array[:5], labels[:], weights[:9], segments[:] = 0, 7, 5, 0
    close(pls.crossval(fit, fit.validation.segments).validation.PRESS, press)
    close(fit.update().validation.PRESS, press)
    assert list(fit.scores.index) == list(matrices.scores.index) == list(range(100, 132))


def test_model_false_keeps_no_copy_of_the_table(close, mtcars):
    table = mtcars.assign(owner=[f"secret {i}" for i in range(32)], wt=mtcars.wt * np.pi)
    options = {"data": table, "subset": table.cyl > 4, "validation": "LOO", "scale": [2, 3]}
    whole = pls.plsr("mpg ~ wt + scale(hp)", **options)
    fit = pls.plsr("mpg ~ wt + scale(hp)", model=False, **options)
    stored = pickle.dumps(fit)
    for trace in (b"secret", b"Datsun 710", table.wt.iloc[0].tobytes()):
        assert trace in pickle.dumps(whole)
        assert trace not in stored
    fit = pickle.loads(stored)
    close(fit.predict(table), whole.predict(table))
    close(fit.Yscores, whole.Yscores)
    assert repr(fit.summary()) == repr(whole.summary())
    close(fit.update(data=table, ncomp=1).coefficients, whole.coefficients[:, :, :1])
    close(pls.scores(fit, "CV", data=table), pls.scores(whole, "CV"))
    again = pls.crossval(fit, 3, seed=1, data=table)
    close(again.validation.PRESS, pls.crossval(whole, 3, seed=1).validation.PRESS)
    assert b"secret" not in pickle.dumps(again)
    for use in (fit.update, fit.model_frame, fit.model_matrix, lambda: pls.crossval(fit)):
        with pytest.raises(ArgumentError, match="model=False"):
            use()
    with pytest.raises(DataError, match="not the table"):
        pls.crossval(fit, data=table.assign(wt=table.drat))


@pytest.mark.parametrize(
    "use",
    [
        lambda fit: fit.predict(ncomp=HUGE),
        lambda fit: fit.coef(comps=HUGE),
        lambda fit: fit.coef(10**400),
        lambda fit: fit.update(subset=HUGE),
        lambda fit: fit.update(scale=HUGE),
        lambda fit: fit.update(weights=HUGE),
        lambda fit: pls.crossval(fit, HUGE),
        lambda fit: pls.crossval(fit, [HUGE]),
        lambda fit: pls.fac2seg(HUGE),
        lambda fit: pls.cvsegments(10, 2, stratify=HUGE),
        lambda fit: pls.selectNcomp(fit, nperm=10**10),
        lambda fit: pls.scoreplot(fit, HUGE),
        lambda fit: pls.scoreplot(fit, col=HUGE),
        lambda fit: pls.scoreplot(fit, labels=HUGE),
    ],
)
def test_absurd_sizes_are_refused(one, use):
    with pytest.raises(ArgumentError, match=r"at most|too large|from 1 to 10000000"):
        use(pls.plsr("y ~ X", 3, data=one, validation="LOO"))


def test_a_factor_of_too_many_levels_is_refused():
    rows = np.arange(200_000)
    with pytest.raises(DataError, match="9,999 predictors for 200,000 rows; the limit"):
        pls.plsr("y ~ f", 2, data={"y": rows, "f": pd.Categorical(rows % 10_000)})
