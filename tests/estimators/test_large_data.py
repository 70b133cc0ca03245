"""PLSR and PCR on arrays that need not fit in memory give the models of ``mvr``."""

import pickle
import sys

import numpy as np
import pandas as pd
import pytest

from benchmarks import resources
from clustrd_py import ArgumentError, DataError, pls, read_r, write_r
from clustrd_py.estimators import PCR, PLSR, regression

da = pytest.importorskip("dask.array")
pytestmark = pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")
N, P = 50_003, 20


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(N, P)) * np.linspace(1, 3, P) + 1e4
    X[:, 7] = 0.1
    return X, X[:, :4] @ rng.normal(size=(4, 2)) + rng.normal(size=(N, 2))


@pytest.fixture(params=["array", "memmap", "dask"])
def stored(request, tmp_path):
    def store(values):
        if request.param == "memmap":
            np.save(path := tmp_path / f"{len([*tmp_path.iterdir()])}.npy", values)
            return np.load(path, mmap_mode="r")
        return (
            da.from_array(values, (17_000, 8)[: values.ndim]) if request.param == "dask" else values
        )

    return store


def assert_close(found, expected, tolerance=1e-9):
    found, expected = np.asarray(found), np.asarray(expected)
    assert np.abs(found - expected).max() <= tolerance * np.abs(expected).max()


def assert_same_model(fitted, X, Y, tolerance=1e-9):
    given = fitted.get_params()
    expected = pls.mvr(
        "y ~ X", given.pop("n_components"), data={"X": X, "y": Y}, validation="CV", **given
    )
    found, spreads = fitted.result_, X.std(axis=0)[:, None, None] ** (not fitted.scale)
    assert_close(found.coefficients.data * spreads, expected.coefficients.data * spreads, tolerance)
    assert_close(pls.MSEP(found, "all").val, pls.MSEP(expected, "all").val, tolerance)
    assert found.validation.segments == expected.validation.segments
    assert str(found.summary()) == str(expected.summary())
    return expected


@pytest.mark.parametrize(
    "estimator",
    [
        PLSR(3, segments=5),
        PLSR(3, method="simpls", scale=True, segments=4, segment_type="interleaved"),
        PCR(3, segments=3),
    ],
    ids=repr,
)
def test_the_model_is_that_of_mvr(rows, stored, estimator):
    X, Y = rows
    fitted = estimator.fit(stored(X), stored(Y))
    expected = assert_same_model(fitted, X, Y)
    assert_close(fitted.predict(stored(X)), expected.fitted_values[:, :, -1])
    assert_close(np.abs(fitted.transform(stored(X))), np.abs(expected.scores))


@pytest.mark.parametrize("estimator", [PLSR(6, segments=3), PCR(6, segments=3)], ids=repr)
def test_a_timestamp_and_tiny_units_keep_their_digits(rows, stored, estimator):
    X, y = rows[0].copy(), rows[1][:, 0]
    X[:, 5], X[:, 1] = 1.7e12 + 6e5 * np.arange(N), X[:, 1] * 1e-3
    assert_same_model(estimator.fit(stored(X), y), X, y, 1e-7)


@pytest.mark.parametrize(("method", "ncomp"), [("kernelpls", 2), ("kernelpls", 30), ("simpls", 2)])
def test_a_refitted_fold_may_have_fewer_rows_than_columns(monkeypatch, stored, method, ncomp):
    monkeypatch.setattr(regression, "FEWEST_CELLS", 0)
    rng = np.random.default_rng(1)
    X = rng.normal(size=(450, 400))
    y = X[:, :4].sum(axis=1) + rng.normal(size=450)
    X[:150] += 1e3  # so the first fold cannot be found by subtraction
    assert_same_model(PLSR(ncomp, method=method, segments=3).fit(stored(X), y), X, y, 1e-7)


def test_a_nearly_perfect_fit_keeps_the_digits_of_its_errors(rows, stored):
    X = rows[0] - 1e4
    y = X[:, 0] + 1e-6 * np.sin(np.arange(N))
    errors = pls.RMSEP(PLSR(19, segments=2).fit(stored(X), y).result_, ["train", "CV"]).val
    np.testing.assert_allclose(errors[:, 0, -1], 1e-6 / 2**0.5, rtol=1e-3)


def test_single_precision_is_computed_in_double(rows, stored):
    X, y = rows[0].astype(np.float32), rows[1][:, 0]
    fitted = PLSR(3).fit(stored(X), y)
    assert_close(fitted.coef_, PLSR(3).fit(X.astype(float), y).coef_)
    assert fitted.predict(stored(X)).shape == (N,)


def test_long_doubles_are_computed_in_double(rows, stored):
    X, Y = rows
    assert_close(PCR(3).fit(stored(X.astype(np.longdouble)), Y).coef_, PCR(3).fit(X, Y).coef_)


def test_wide_long_doubles_give_doubles(rows):
    X, Y = rows
    assert PLSR(3).fit(X.T.astype(np.longdouble), Y[:P]).coef_.dtype == np.float64


def test_a_gap_is_named(rows, stored):
    X, y = rows[0].copy(), rows[1][:, 0].copy()
    y[45_000] = np.inf
    with pytest.raises(DataError, match="y is infinite in row 45000"):
        PLSR().fit(stored(X), stored(y))
    X[40_000, 3] = np.nan
    with pytest.raises(DataError, match="X is NaN in row 40000, column 3"):
        PLSR().fit(stored(X), stored(y))


def test_chunks_of_unknown_size_are_refused(rows):
    X = da.from_array(rows[0])
    with pytest.raises(DataError, match="compute_chunk_sizes"):
        PLSR().fit(X[X[:, 0] > 0], rows[1])


def test_a_large_fit_keeps_no_rows(rows, tmp_path):
    X, y = pd.DataFrame(rows[0]).add_prefix("nm"), rows[1][:, 0]
    fitted = PLSR(3).fit(X, y)
    model, whole = fitted.result_, pls.plsr("y ~ X", 3, data={"X": X, "y": y})
    assert len(pickle.dumps(fitted)) < 20_000
    assert pls.prednames(model) == list(X)
    assert_close(pls.vip(model), pls.vip(whole))
    assert_close(model.update(data={"X": X, "y": y}).scores, whole.scores)
    with pytest.raises(ArgumentError, match="keeps none from a million cells"):
        model.fitted()
    validated = PLSR(3, segments=3).fit(da.from_array(rows[0]), y).result_
    write_r(tmp_path / "fit.rds", validated)
    assert str(read_r(tmp_path / "fit.rds").summary()) == str(validated.summary())


def test_small_data_are_validated_alike(rows):
    X, Y = (values[:40] for values in rows)
    assert_same_model(PLSR(3, segments=4).fit(X, Y), X, Y)


def test_on_a_cluster_the_blocks_stay_on_the_workers(rows):
    distributed = pytest.importorskip("distributed")

    def on_a_worker(block):
        distributed.get_worker()
        return block

    X, Y = (da.from_array(values, (10_000, -1)) for values in rows)
    X, alone = X.map_blocks(on_a_worker, meta=X._meta), PLSR(3, segments=3).fit(X, Y)
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        X, sizes, gather = X.persist(), [], client.gather

        def watched(*arguments, **named):
            found = gather(*arguments, **named)
            sizes.append(len(pickle.dumps(found)))
            return found

        client.gather = watched
        fitted = PLSR(3, segments=3).fit(X, Y)
        assert 0 < sum(sizes) < X.nbytes / 50
        assert_close(fitted.predict(X).mean(axis=0).compute(), rows[1].mean(axis=0))
    assert np.array_equal(fitted.coef_, alone.coef_)
    assert fitted.result_.validation.PRESS.equals(alone.result_.validation.PRESS)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux caps and reports memory so.")
def test_a_file_is_never_resident():
    for run in resources.beyond_memory_runs(megabytes=240, kinds=["memmap"]):
        assert run["error"] < 0.01
        assert run["grown"] < 100
