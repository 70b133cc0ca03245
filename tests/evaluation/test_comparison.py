"""compare_methods, and what every kind of clustering must offer it."""

import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score, silhouette_score

from clustrd_py import ClustrdError, RRandom, clusmca, compare_methods, datasets, estimators
from clustrd_py.evaluation import comparison

ROWS = 150
TRUTH = np.arange(ROWS) % 3
NUMBERS = pd.DataFrame(
    5 * np.eye(3)[TRUTH][:, [0, 0, 1, 1, 2, 2]] + np.random.default_rng(1).normal(size=(ROWS, 6)),
    index=[f"r{row}" for row in range(ROWS)],
    columns=["a b", "it's", "1st", "x+y", "größe", "cluster"],
)
ANSWERS = NUMBERS.map(lambda value: "high" if value > 2.5 else "mid" if value > 0 else "low")
TABLES = {
    "numeric": NUMBERS,
    "categorical": ANSWERS,
    "mixed": NUMBERS.iloc[:, ::2].join(ANSWERS.iloc[:, 1::2]),
}
METHODS = {
    "numeric": ["RKM", "FKM", "tandem", "HCPC", "fuzzy"],
    "categorical": ["clusCA", "iFCB", "MCAk", "tandem", "HCPC", "fuzzy", "poLCA"],
    "mixed": ["mixedRKM", "mixedFKM", "tandem", "HCPC", "fuzzy"],
}


@pytest.fixture(scope="module", params=TABLES)
def compared(request):
    return request.param, compare_methods(TABLES[request.param], 3, nstart=8, nboot=2, seed=1)


def test_the_methods_that_suit_the_data_find_clear_clusters(compared):
    kind, found = compared
    assert list(found.table.index) == METHODS[kind]
    for name in set(METHODS[kind]) - {"FKM", "mixedFKM"}:  # which seek the least variance
        assert adjusted_rand_score(TRUTH, found.clusters[name]) > 0.9, name
        assert found.table.loc[name, "least_stability"] > 0.9, name


def test_the_table_holds_the_usual_indexes(compared):
    kind, found = compared
    first, second = METHODS[kind][:2]
    agreement = adjusted_rand_score(found.clusters[first], found.clusters[second])
    assert found.agreement.loc[first, second] == pytest.approx(agreement)
    others = found.agreement[first].drop(first).mean()
    assert found.table.loc[first, "agreement"] == pytest.approx(others)
    for name, fit in found.fits.items():
        if kind == "numeric":
            width = silhouette_score(NUMBERS / NUMBERS.std(), fit.cluster)
        elif kind == "categorical":
            width = silhouette_score(pd.get_dummies(ANSWERS), fit.cluster, metric="hamming")
        else:
            continue
        assert found.table.loc[name, "silhouette"] == pytest.approx(width)
    jaccard = found.fits[second].stability(2, seed=1).Jaccard
    assert found.table.loc[second, "stability"] == pytest.approx(jaccard.mean(axis=None))


def test_every_fit_predicts_describes_and_plots(compared):
    kind, found = compared
    pyplot.switch_backend("agg")
    for fit in pickle.loads(pickle.dumps(found)).fits.values():
        assert (
            fit.predict(TABLES[kind].iloc[::-1, ::-1]).sort_index().equals(fit.cluster.sort_index())
        )
        assert len(fit.named(["x", "y", "z"]).describe(NUMBERS).links) == 6
        assert len(str(fit.summary())) > len(str(fit)) > 0
    assert len(found.plot().axes) == 3
    pyplot.close("all")


def test_a_method_that_refuses_is_left_out_with_its_reason():
    gappy = ANSWERS.copy()
    gappy.iloc[:5, 0] = None
    with pytest.warns(UserWarning, match="MCAk was left out.*missing"):
        found = compare_methods(gappy, 3, nstart=3, nboot=0, seed=1)
    assert set(METHODS["categorical"]) - set(found.fits) == {"MCAk"}
    assert len(found.clusters) == ROWS
    assert found.table["stability"].isna().all()
    assert "MCAk was left out" in str(found)


def test_a_fit_is_that_of_the_direct_call_with_any_workers():
    options = {"methods": ["clusCA", "poLCA"], "nstart": 4, "nboot": 2, "seed": 5}
    one, two = (compare_methods(ANSWERS, 4, 2, **options, n_jobs=jobs) for jobs in (1, 2))
    pd.testing.assert_frame_equal(one.table, two.table, check_exact=True)
    assert one.fits["clusCA"].cluster.equals(clusmca(ANSWERS, 4, 2, nstart=4, seed=5).cluster)
    stream = RRandom(1)
    assert compare_methods(NUMBERS, 3, methods="RKM", nboot=0, seed=stream).seed is None


def test_many_rows_are_sampled_for_the_silhouette(monkeypatch):
    whole = compare_methods(NUMBERS, 3, methods="RKM", nboot=0, seed=1)
    monkeypatch.setattr(comparison, "_MOST_ROWS_IN_SILHOUETTE", 100)
    part = compare_methods(NUMBERS, 3, methods="RKM", nboot=0, seed=1)
    assert "a sample of 100 rows" in part.distance
    assert 0 < abs(part.table["silhouette"] - whole.table["silhouette"]).item() < 0.03


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"nclus": 1}, "nclus must be at least 2"),
        ({"nclus": 3, "methods": ["poLCA"]}, "methods, for numeric data, must be one of"),
        ({"nclus": 3, "methods": []}, "methods is empty"),
        ({"nclus": 60}, "nclus asks for 60 clusters, but the data have only 50"),
    ],
)
def test_bad_input_is_named(options, words):
    with pytest.raises(ClustrdError, match=words):
        compare_methods(datasets.load("USArrests"), **options)


def test_a_constant_column_is_refused_for_all_methods():
    with pytest.raises(ClustrdError, match="'year' is constant, so it cannot be standardized"):
        compare_methods(NUMBERS.assign(year=1973), 3)


@pytest.mark.parametrize(
    ("estimator", "kind"),
    [
        (estimators.FuzzyClus(3, n_init=5), "mixed"),
        (estimators.HCPC(), "mixed"),
        (estimators.HCPC(3, 2), "categorical"),
        (estimators.FactoClass(3, 2), "numeric"),
        (estimators.PoLCA(3), "categorical"),
    ],
    ids=repr,
)
def test_each_has_an_estimator(estimator, kind):
    data = TABLES[kind]
    model = clone(estimator).set_params(random_state=1).fit(data)
    assert adjusted_rand_score(TRUTH, model.labels_) > 0.9
    assert (model.predict(data[5:9]) == model.labels_[5:9]).all()
    if hasattr(model, "transform"):
        assert np.allclose(model.transform(data[5:9]), model.embedding_[5:9])
    if hasattr(model, "predict_proba"):
        assert np.allclose(model.predict_proba(data[5:9]), model.membership_[5:9], atol=1e-6)
    with pytest.raises(ClustrdError, match="result_ with unusable_as_na"):
        model.predict(data[:2].reindex(data.index[:3]))
