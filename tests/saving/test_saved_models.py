"""Models of pls come back whole, and hold no more of the data than they need."""

import gzip
import pickle
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

from clustrd_py import ArgumentError, ClustrdError, DataError, RRandom, pls, read_r, write_r

from .examples import CV, MODELS, assert_same, model, table, with_gaps

pytestmark = pytest.mark.filterwarnings("ignore::clustrd_py.RDifferenceWarning")
NEW = table(6, seed=1)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_comes_back_whole(name, again):
    fit = model(name)
    back = again(fit)
    assert_same(back, fit)
    assert back.recipe == fit.recipe
    assert str(back.summary()) == str(fit.summary())
    assert_same(back.predict(NEW), fit.predict(NEW))
    assert_same(back.resid(), fit.resid())
    if MODELS[name].get("model", True):
        assert_same(back.update(ncomp=2), fit.update(ncomp=2), rtol=1e-6, skip=["fit_time"])
        folds = (pls.crossval(x, 3, seed=1).validation.PRESS for x in (back, fit))
        assert_same(*folds, rtol=1e-6)


@pytest.mark.parametrize("changes", [{}, {"model": False}])
def test_a_restored_model_pickles_and_saves_again(changes, again):
    fit = model("nested", **changes)
    back = again(pickle.loads(pickle.dumps(again(fit))))
    assert_same(back.predict(NEW), fit.predict(NEW))
    assert_same(pls.RMSEP(back), pls.RMSEP(fit))


def test_dicts_arrays_and_streams(again):
    rng = np.random.default_rng(0)
    data = {"y": rng.normal(size=40), "X": rng.normal(size=(40, 5)), "ref": np.arange(5.0)}
    fit = pls.plsr("y ~ msc(X, ref)", 2, data=data, validation="CV", seed=RRandom(1))
    back = again(fit)
    assert_same(back, fit)
    assert_same(back.update(ncomp=1).coefficients, fit.update(ncomp=1).coefficients, rtol=1e-12)


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(np.resize(["a", "b"], 40)),
        pd.Index(np.arange(40)[::-1] * 10**10, name="id"),
        pd.date_range("2020-01-01", periods=40, freq="7h", tz=ZoneInfo("Europe/Oslo")),
        pd.period_range("2020-01", periods=40, freq="M"),
        pd.MultiIndex.from_product([["a", "b"], range(20)], names=["batch", None]),
    ],
)
def test_the_labels_of_rows_keep_their_type(index, again):
    fit = model("msc", data=table().set_axis(index))
    assert_same(again(fit), fit)


@pytest.mark.parametrize("name", ["crossval-msc"])
def test_a_model_that_r_made_can_be_saved(name, again, request):
    files = request.config.rootpath / "tests" / "audit" / "files"
    fit = read_r(files / f"{name}.rds")
    assert_same(again(fit), fit)


def contents(tmp_path, fit):
    write_r(tmp_path / "fit.rds", fit)
    return gzip.decompress((tmp_path / "fit.rds").read_bytes())


def holds(content, numbers):
    return any(x.tobytes() in content for x in np.ravel(numbers).astype(">f8")[:, None])


@pytest.mark.parametrize("name", ["msc", "dot"])
def test_unused_columns_stay_out(name, tmp_path):
    content = contents(tmp_path, model(name))
    assert holds(content, table()["NIR"])
    assert not holds(content, table()["z"])
    assert b"patient" not in content
    assert b"secret" not in content


def test_a_removed_column_still_decides_the_rows(again):
    fit = pls.plsr("y ~ b + count + a - a", 2, data=with_gaps())
    assert_same(again(fit).update().scores, fit.scores, rtol=1e-12)
    with pytest.raises(DataError, match="only the columns that it uses"):
        again(fit).update(". ~ . + a")


def test_model_false_saves_no_rows(tmp_path):
    data = table()
    folds = pls.fac2seg(data["text"])
    fit = pls.cppls("y ~ NIR + f", 3, data["z"], data, weights=data["b"], model=False,
                    validation="CV", segments=folds)  # fmt: skip
    content = contents(tmp_path, fit)
    assert holds(content, fit.coefficients)
    of_rows = fit.scores, fit.Yscores, fit.fitted_values, fit.residuals, fit.validation.pred
    for numbers in (*of_rows, data["NIR"], data["y"], data["z"], data["b"]):
        assert not holds(content, numbers)
    assert b"row 1" not in content
    with pytest.raises(ClustrdError, match="not saved"):
        read_r(tmp_path / "fit.rds").update(data=data)


def test_poly_gives_no_row_away(tmp_path):
    data = table()
    data.iloc[0, 2] = 123.456
    content = contents(tmp_path, pls.plsr("y ~ poly(a, 6)", 2, data=data, model=False))
    assert not holds(content, data["a"])


@pytest.mark.parametrize("name", ["nested", "two responses", "gaps", "factors"])
def test_what_a_model_without_rows_still_does(name, again):
    fit = model(name, model=False)
    back = again(fit)
    assert_same(back.predict(NEW), fit.predict(NEW))
    assert_same(pls.RMSEP(back, "all", NEW), pls.RMSEP(fit, "all", NEW))
    assert_same(pls.vip(back), pls.vip(fit))
    assert (repr(back), str(back.summary())) == (repr(fit), str(fit.summary()))
    for ask in (lambda: back.scores, back.fitted, back.predict, lambda: back.validation.pred):
        with pytest.raises(ArgumentError, match="saved without them"):
            ask()
    whole = back.update(data=MODELS[name].get("data", table()))
    assert_same(whole.scores, fit.scores, rtol=1e-9)


def test_a_picked_seed_is_kept(again):
    fit = model("msc", **CV | {"seed": None})
    assert again(fit).seed == fit.seed is not None
