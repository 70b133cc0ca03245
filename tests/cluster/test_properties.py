"""The maths, without R, on generated hard tables."""

from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from clustrd_py import clusmca, cluspca, cluspcamix, global_bootclus, local_bootclus, tuneclus
from clustrd_py.cluster.engine import quality, search
from clustrd_py.cluster.engine.agreement import (
    adjusted_rand,
    best_jaccard,
    concordance,
    cross_table,
)
from clustrd_py.cluster.engine.reading import read_table
from clustrd_py.cluster.results.base import with_fields
from parity.references.clustrd import indexes
from parity.strategies import categorical_tables, mixed_tables, numeric_tables, seeds
from parity.suite.families.clustrd.cases import blobs, mixture, survey

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

metric_options = st.fixed_dictionaries(
    {
        "alpha": st.sampled_from([0, 0.2, 0.5, 0.8, 1]),
        "center": st.booleans(),
        "scale": st.booleans(),
        "rotation": st.sampled_from(["none", "varimax", "promax"]),
        "seed": seeds,
    }
)


def holds_together(check_fit, fit, data, k):
    check_fit(fit)
    assert len(fit.size) == k
    shuffled = np.random.default_rng(0).permutation(len(data))
    # Equal rows can only be told apart if the fit has kept them together.
    rows = [data[name].astype(str) for name in data]
    if fit.cluster.groupby(rows).nunique().max() == 1:
        assert fit.predict(data.iloc[shuffled, ::-1]).equals(fit.cluster.iloc[shuffled])


@given(numeric_tables(), st.integers(1, 5), st.integers(1, 3), metric_options)
def test_cluspca(check_fit, data, k, d, options):
    assume(data.nunique().min() > 1 and len(data.drop_duplicates()) >= k)
    d = min(d, data.shape[1], k if k > 1 else d)
    holds_together(check_fit, cluspca(data, k, d, nstart=3, **options), data, k)


@given(mixed_tables(), st.integers(1, 5), st.integers(1, 2), metric_options)
def test_cluspcamix(check_fit, data, k, d, options):
    assume(data.nunique().min() > 1 and len(data.drop_duplicates()) >= k)
    holds_together(check_fit, cluspcamix(data, k, d, nstart=3, **options), data, k)


@pytest.mark.parametrize(
    ("method", "alphak"), [("clusCA", 0.5), ("iFCB", 0.5), ("MCAk", 0.3), ("MCAk", 1)]
)
@given(data=categorical_tables(), k=st.integers(1, 4), gamma=st.booleans(), seed=seeds)
def test_clusmca(check_fit, method, alphak, data, k, gamma, seed):
    assume(len(data.drop_duplicates()) >= 2 * k)
    fit = clusmca(data, k, 1 + (k > 2), method, alphak, nstart=3, gamma=gamma, seed=seed)
    holds_together(check_fit, fit, data, k)


@given(seeds, st.sampled_from([0, 0.5, 1]), st.integers(2, 3))
def test_units_do_not_matter_when_scaled(seed, alpha, d):
    data = blobs(seed, 60, 4)
    converted = data * [1e-6, 3.0, 1e7, 0.01] + [1e-5, -300, 0, 17]
    one, other = (cluspca(x, 3, d, alpha, nstart=3, seed=seed) for x in (data, converted))
    assert one.cluster.equals(other.cluster)
    signs = np.sign((one.obscoord * other.obscoord).sum())
    assert np.allclose(one.obscoord * signs, other.obscoord, atol=1e-8)


CALLS = {
    "RKM": lambda **kw: cluspca(blobs(1, 300, 6), 4, 2, **kw).obscoord,
    "FKM": lambda **kw: cluspca(blobs(1, 300, 6), 4, 2, method="FKM", **kw).obscoord,
    "mixed": lambda **kw: cluspcamix(mixture(1, 300), 4, 2, **kw).obscoord,
    "clusCA": lambda **kw: clusmca(survey(1, 300, 6), 4, 2, **kw).obscoord,
    "iFCB": lambda **kw: clusmca(survey(1, 300, 6), 4, 2, "iFCB", **kw).obscoord,
    "MCAk": lambda **kw: clusmca(survey(1, 300, 6), 4, 2, "MCAk", **kw).obscoord,
    "tuneclus": lambda **kw: tuneclus(blobs(1, 300, 6), [3, 4, 5], [1, 2], **kw).cluasw,
    "global": lambda **kw: global_bootclus(mixture(1, 99), 3, 2, "mixedRKM", 2, **kw).rand,
    "local": lambda **kw: local_bootclus(survey(1, 99, 4), 3, 2, "iFCB", nboot=2, **kw).Jaccard,
}


@pytest.mark.parametrize("name", CALLS)
@given(seed=seeds, n_jobs=st.sampled_from([2, 3, -1, None]))
def test_n_jobs_changes_nothing(name, seed, n_jobs):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "_WORK_PER_BATCH", 5e4)  # so that small jobs are split too
        alone, shared = (CALLS[name](nstart=4, seed=seed, n_jobs=jobs) for jobs in (1, n_jobs))
    assert alone.equals(shared)


def test_worker_processes_change_nothing():
    alone = [call(seed=1, n_jobs=1) for call in CALLS.values()]
    with joblib.parallel_config(backend="loky"):
        shared = [call(seed=1, n_jobs=2) for call in CALLS.values()]
    assert all(a.equals(b) for a, b in zip(alone, shared, strict=True))


def test_fits_on_several_threads_equal_fits_alone():
    def run(call):
        return call(seed=2, nstart=20)

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(run, CALLS.values()))
    assert all(a.equals(run(call)) for a, call in zip(together, CALLS.values(), strict=True))


@given(mixed_tables(large=False), seeds)
def test_tiled_indexes_equal_those_from_the_whole_matrix(data, seed):
    rng = np.random.default_rng(seed % 2**32)
    data["flag"] = pd.array(rng.choice([True, False, None], len(data)), "boolean")
    partitions = [rng.permutation(len(data)).astype(np.uint32) % k for k in (2, 5, len(data) - 1)]
    table = read_table(data, "mixed")
    for points, distances in [
        (quality.RowPositions.gower(table), indexes.gower(data)),
        (quality.RowPositions.euclidean(table.numbers), indexes.euclidean(table.numbers)),
    ]:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(quality, "_TILE_ROWS", 7)
            patch.setattr(quality, "_TILE_COLUMNS", 16)
            widths = [rows.mean() for rows in quality.silhouettes(points, partitions, 1)]
            ratios = quality.calinski_harabasz(points, partitions, 1)
        assert widths == pytest.approx(
            [indexes.silhouettes(distances, p).mean() for p in partitions]
        )
        assert ratios == pytest.approx(
            [indexes.calinski_harabasz(distances, p) for p in partitions]
        )


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=2, max_size=30))
def test_agreement_equals_its_definition(rows):
    first, second = np.array(rows).T
    table = cross_table(first, second)
    assert adjusted_rand(table) == pytest.approx(indexes.adjusted_rand(first, second))
    assert concordance(table) == pytest.approx(indexes.concordance(first, second))
    assert best_jaccard(table) == pytest.approx(indexes.best_jaccard(first, second))


def test_the_independent_check_can_fail(check_fit):
    fit = cluspca(blobs(1, 40, 4), 3, 2, nstart=2, seed=1)
    check_fit(fit)
    for field in ("obscoord", "attcoord", "centroid"):
        values = getattr(fit, field).to_numpy(copy=True)
        values[0, 0] += 1e-3
        broken = with_fields(fit, **{field: values})
        with pytest.raises(AssertionError):
            check_fit(broken)
