from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from clustrd_py import ArgumentError, DataError, clusmca, cluspca, cluspcamix, datasets
from clustrd_py.estimators import ClusMCA, ClusPCA, ClusPCAMix

pytestmark = pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")

IRIS = datasets.load("iris")
NUMBERS = IRIS.drop(columns="Species")
LEVELS = NUMBERS.apply(pd.qcut, q=3, labels=["low", "mid", "high"])
GAPS = LEVELS.mask(np.arange(600).reshape(150, 4) % 23 == 0)
CASES = [
    (ClusPCA, cluspca, NUMBERS, {}),
    (ClusPCA, cluspca, NUMBERS, {"method": "FKM", "rotation": "promax"}),
    (ClusPCA, cluspca, NUMBERS * [1e5, 1, 1, 1], {"center": False, "scale": False}),
    (ClusPCAMix, cluspcamix, IRIS, {"rotation": "varimax"}),
    (ClusMCA, clusmca, GAPS, {}),
    (ClusMCA, clusmca, GAPS, {"method": "iFCB"}),
    (ClusMCA, clusmca, LEVELS, {"method": "MCAk", "alphak": 0.3}),
    (ClusMCA, clusmca, LEVELS, {"method": "MCAk", "gamma": False, "as_r": True}),
    (ClusMCA, clusmca, GAPS, {"method": "MCAk", "alphak": 1}),
]


@pytest.mark.parametrize("k", [1, 3])
@pytest.mark.parametrize(("estimator", "function", "data", "options"), CASES)
def test_estimator_is_the_function(estimator, function, data, options, k):
    fit = function(data, k, 2, nstart=3, seed=1, **options)
    ours = estimator(k, 2, n_init=3, random_state=1, **options)
    assert_array_equal(ours.fit_predict(data), fit.cluster - 1)
    assert_array_equal(ours.predict(data), ours.labels_)
    assert_array_equal(ours.cluster_centers_, fit.centroid)
    assert ours.criterion_ == fit.criterion
    sizes = fit.obscoord.abs().max().to_numpy()
    assert_allclose(ours.transform(data[::-7]) / sizes, fit.obscoord[::-7] / sizes, atol=1e-9)


def test_new_rows_are_scored_by_the_loadings():
    train, new = NUMBERS.iloc[::2], NUMBERS.iloc[1::2]
    fit = cluspca(train, 3, 2, rotation="promax", nstart=3, seed=1)
    expected = (new - train.mean()) / train.std() @ fit.attcoord
    pd.testing.assert_frame_equal(fit.transform(new.iloc[:, ::-1]), expected)


def test_new_ifcb_rows_are_sums_of_categories_times_their_cluster_s_size():
    fit = clusmca(LEVELS, 2, 1, method="iFCB", nstart=5, seed=1)  # its last round moves no row
    rows = pd.DataFrame(product(["low", "mid", "high"], repeat=4), columns=LEVELS.columns)
    sums = pd.get_dummies(rows, prefix_sep=".").astype(float) @ fit.attcoord
    expected = sums["Dim.1"] * fit.size[fit.predict(rows)].to_numpy()
    ratios = fit.transform(rows)["Dim.1"] / expected
    assert_allclose(ratios, ratios[0])


def test_new_mcak_rows_lie_between_their_categories_and_their_centroid():
    fit = clusmca(LEVELS, 3, 2, method="MCAk", alphak=0.4, gamma=False, nstart=5, seed=1)
    rows = pd.DataFrame(product(["low", "mid", "high"], repeat=4), columns=LEVELS.columns)

    def pull(data):
        means = sum(
            fit.obscoord.groupby(LEVELS[c], observed=True).mean().loc[data[c]].to_numpy()
            for c in data
        )
        return 0.4**2 * means / 4 + 0.6**2 * fit.centroid.loc[fit.predict(data)].to_numpy()

    eigenvalues = (pull(LEVELS) * fit.obscoord).sum().to_numpy()
    assert_allclose(fit.transform(rows), pull(rows) / eigenvalues, atol=1e-12)


def test_unseen_level_is_an_error_or_a_gap():
    train = LEVELS.astype(object)
    new = train.iloc[:3].assign(**{"Petal.Width": "huge"})
    fitted = ClusMCA(n_init=3, random_state=1).fit(train)
    with pytest.raises(DataError, match="'huge'"):
        fitted.predict(new)
    fitted.set_params(handle_unknown="ignore")
    assert_array_equal(fitted.transform(new), fitted.transform(new.assign(**{"Petal.Width": None})))


def test_rows_of_numbers_and_text():
    by_frame = ClusPCAMix(n_init=3, random_state=1).fit(IRIS)
    by_list = ClusPCAMix(n_init=3, random_state=1).fit(IRIS.to_numpy().tolist())
    assert_allclose(by_list.embedding_, by_frame.embedding_)


def test_grid_search_over_a_pipeline():
    pipeline = make_pipeline(ClusPCA(n_init=2, random_state=1), LogisticRegression())
    search = GridSearchCV(
        pipeline.set_output(transform="pandas"), {"cluspca__n_clusters": [2, 4]}, cv=3
    ).fit(NUMBERS, IRIS["Species"])
    assert search.best_score_ > 0.9
    assert search.best_estimator_[-1].feature_names_in_[0] == "cluspca0"


def test_errors_name_the_estimator_s_parameters():
    with pytest.raises(ArgumentError, match="n_components must be at most"):
        ClusPCA(2, 3).fit(NUMBERS)
    with pytest.raises(ArgumentError, match="n_init must be"):
        ClusPCA(n_init=0).fit(NUMBERS)
