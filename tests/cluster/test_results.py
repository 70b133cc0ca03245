"""What a result offers: prediction, printing, contributions, and staying as it was made."""

import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest

from clustrd_py import (
    DataError,
    RRandom,
    clusmca,
    cluspca,
    cluspcamix,
    datasets,
    global_bootclus,
    local_bootclus,
    tuneclus,
)
from parity.references.clustrd import indexes
from parity.suite.families.clustrd.cases import blobs, mixture, survey

pytestmark = pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")

NUMBERS, FACTORS, MIXED = blobs(1, 31, 5), survey(2, 47, 5), mixture(3, 41)
FEW = {"nstart": 2, "seed": 1}
CALLS = {
    "cluspca": (lambda data, **kw: cluspca(data, 3, 2, **kw), NUMBERS),
    "pca": (lambda data, **kw: cluspca(data, 1, 2, **kw), NUMBERS),
    "clusmca": (lambda data, **kw: clusmca(data, 3, 2, **kw), FACTORS),
    "cluspcamix": (lambda data, **kw: cluspcamix(data, 3, 2, **kw), MIXED),
    "tuneclus": (tuneclus, NUMBERS),
    "global": (lambda data, **kw: global_bootclus(data, nboot=2, **kw), NUMBERS),
    "local": (lambda data, **kw: local_bootclus(data, 3, nboot=2, **kw), NUMBERS),
}


@pytest.mark.parametrize("name", CALLS)
def test_results_are_frozen_and_pickle_and_repeat_from_their_seed(name):
    function, data = CALLS[name]
    result = function(data, nstart=1)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.seed = 0
    assert repr(pickle.loads(pickle.dumps(result)).summary()) == repr(result.summary())
    assert repr(function(data, nstart=1, seed=result.seed)) == repr(result)


@pytest.mark.parametrize("name", CALLS)
def test_a_users_text_is_escaped_in_html(name):
    function, data = CALLS[name]
    data = data.rename(columns="<b>{}".format, index="<script>{}".format)
    result = function(data, **FEW)
    html = result._repr_html_() + result.summary()._repr_html_()
    assert "<table" in html
    assert "<b>" not in html
    assert "<script>" not in html


def test_a_fresh_stream_equals_its_seed():
    fit = cluspca(NUMBERS, 5, 2, nstart=1, seed=RRandom(4))
    assert fit.seed is None
    assert fit.obscoord.equals(cluspca(NUMBERS, 5, 2, nstart=1, seed=4).obscoord)


def test_the_criterion_is_the_best_of_the_starts():
    fit, maximised = cluspca(NUMBERS, 5, 2, seed=1), clusmca(FACTORS, 4, 2, seed=1)
    assert fit.start_criteria.nunique() > 1
    assert fit.criterion == pytest.approx(fit.start_criteria.min(), rel=1e-12)
    assert maximised.criterion == pytest.approx(maximised.start_criteria.max(), rel=1e-12)


def test_the_summary_has_the_figures_of_rs():
    text = repr(cluspca(datasets.load("USArrests"), 4, 2, nstart=20, seed=11).summary())
    for line in [
        "Solution with 4 clusters of sizes 17 (34%), 13 (26%), 11 (22%), 9 (18%) in 2 dimensions. "
        "Variables were mean centered and standardized.",
        "[1]  9.9879 10.2984  6.3594  5.2743",
        "Objective criterion value: 29.0434",
        "(between_SS / total_SS = 81.21 %)",
    ]:
        assert line in text


@pytest.mark.parametrize("rotation", ["none", "promax"])
def test_new_rows_join_the_nearest_centroid_before_rotation(rotation):
    new = blobs(9, 200, 5)
    plain = cluspca(NUMBERS, 4, 2, **FEW)
    scores = ((new - NUMBERS.mean()) / NUMBERS.std() @ plain.attcoord).to_numpy()
    nearest = ((scores[:, None] - plain.centroid.to_numpy()) ** 2).sum(axis=2).argmin(axis=1) + 1
    fit = cluspca(NUMBERS, 4, 2, rotation=rotation, **FEW)
    assert fit.predict(new.assign(note="extra").iloc[:, ::-1]).tolist() == nearest.tolist()
    assert fit.predict(new[:0]).empty


@pytest.mark.parametrize("method", ["clusCA", "iFCB", "MCAk"])
def test_new_rows_of_clear_clusters_are_placed_with_them(method):
    rng = np.random.default_rng(0)
    planted = np.arange(600) % 3
    answers = np.where(
        rng.random((600, 10)) < 0.8, planted[:, None], rng.integers(3, size=(600, 10))
    )
    fit = clusmca(answers[:300], 3, 2, method, seed=1)
    both = np.concatenate([fit.cluster, fit.predict(answers[300:])])
    assert indexes.adjusted_rand(both, planted) > 0.97


def test_training_rows_keep_their_clusters_where_the_search_stopped_short():
    data = blobs(2, 20_000, 4, groups=1)
    fit = cluspca(data, 6, 2, nstart=1, seed=1)
    distances = ((fit.obscoord.to_numpy()[:, None] - fit.centroid.to_numpy()) ** 2).sum(axis=2)
    assert (distances.argmin(axis=1) + 1 != fit.cluster).any()
    assert fit.predict(data[::-1]).equals(fit.cluster[::-1])


def test_a_numeric_code_is_one_level_as_integer_or_float():
    codes = FACTORS.apply(lambda column: column.cat.codes.astype(int) * 100_000)
    for fitted, new in [(codes, codes.astype(float)), (codes.astype(float), codes)]:
        fit = clusmca(fitted, 3, 2, **FEW)
        assert fit.predict(new).equals(fit.cluster)


def test_levels_of_new_rows_are_matched_by_name():
    fit = cluspcamix(MIXED, 3, 2, **FEW)
    reordered = MIXED.assign(colour=MIXED["colour"].cat.set_categories(list("zcba")))
    assert fit.predict(reordered).equals(fit.cluster)
    assert fit.predict(MIXED.iloc[[5]].astype({"colour": str})).tolist() == [fit.cluster[5]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda t: t.assign(colour=["pink", *t["colour"][1:]]),
            "'colour' has the level 'pink' in row 0",
        ),
        (lambda t: t.rename(columns={"width": "Width"}), "lacks the column 'width'. Did you mean"),
        (lambda t: t.assign(width=np.nan), "'width' is empty"),
        (lambda t: t.assign(width="wide"), "'width' holds categories or text"),
        (lambda t: t.iloc[0], r"one-row DataFrame"),
        (lambda t: np.ones((2, 3)), "newdata has 3 columns, and the fit has 5"),
    ],
)
def test_bad_new_rows_are_named(change, message):
    with pytest.raises(DataError, match=message):
        cluspcamix(MIXED, 3, 2, **FEW).predict(change(MIXED))


@pytest.mark.parametrize("method", ["clusCA", "iFCB", "MCAk"])
def test_contributions_are_shares_that_gamma_leaves_alone(method):
    fit, plain = (clusmca(FACTORS, 3, 2, method, gamma=gamma, **FEW) for gamma in (True, False))
    for points in ("obs", "att", "clus"):
        absolute, relative = f"abs{points}contr", f"rel{points}contr"
        assert np.allclose(getattr(fit, absolute).sum(axis=0), 1)
        assert np.allclose(getattr(fit, relative).sum(axis=1), 1)
        assert np.allclose(getattr(fit, absolute), getattr(plain, absolute))
        assert np.allclose(getattr(fit, relative), getattr(plain, relative))


def test_contributions_of_clusca_are_those_of_the_correspondence_analysis():
    fit = clusmca(FACTORS, 3, 2, **FEW)
    table = pd.concat([pd.crosstab(fit.cluster, FACTORS[name]) for name in FACTORS], axis=1)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.to_numpy().sum()
    left, values, right = np.linalg.svd((table - expected) / np.sqrt(expected))
    assert np.allclose(fit.abscluscontr, left[:, :2] ** 2)
    assert np.allclose(fit.absattcontr, right[:2].T ** 2)
    squares = (right[:2].T * values[:2]) ** 2
    assert np.allclose(fit.relattcontr, squares / squares.sum(axis=1, keepdims=True))


def test_the_printed_fit_counts_the_gaps_by_column():
    data = FACTORS.assign(item2=FACTORS["item2"].mask(np.arange(len(FACTORS)) < 7))
    for fit in (clusmca(data, 3, 2, nstart=1, seed=1), tuneclus(data, method="clusCA", seed=1)):
        counted = repr(fit).partition("Missing values")[2].split()
        assert counted[counted.index("item2") + 1] == "7"
        assert "keep_default_na=False." in counted
    assert "Missing" not in repr(clusmca(FACTORS, 3, 2, nstart=1, seed=1))
