"""describe, named segments, and predicting a batch with unusable rows."""

import pickle
from dataclasses import dataclass
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from clustrd_py import ClustrdError, DataError, Partition, clusmca, cluspca, cluspcamix, datasets
from clustrd_py.cluster.description.catdes import catdes
from clustrd_py.cluster.results.dimnames import ClusterDimnames

NAMES = ["Large", "<Small>", "Sporty"]


@pytest.fixture(scope="module")
def cars():
    table = datasets.load("mtcars")[["mpg", "hp", "wt", "cyl", "gear", "am"]]
    return table.astype(dict.fromkeys(["cyl", "gear", "am"], "category"))


@pytest.fixture(scope="module")
def fit(cars):
    return cluspcamix(cars, 3, 2, nstart=5, seed=1)


@dataclass(frozen=True, eq=False, repr=False)
class ByLetter(Partition):
    """A clustering with only the hooks. It places no gap, and does not say which row has one."""

    def _columns(self):
        return pd.Index(["letter"]), np.array([False])

    def _assigned(self, table, unseen_as_gap):
        (factor,) = table.factors
        letters = np.array([*factor.levels, "?"])[factor.codes]
        if not np.isin(letters, ["a", "c"]).all():
            raise DataError("A letter is not known.")
        return np.where(letters == "a", 0, 2)

    def _remoteness(self):
        return np.array([3.0, 1, 2, 2, 1, 0])

    def _refitted(self, rows, seed):
        return self.arrays.cluster - 1

    def _row_weights(self):
        return np.array([2.0, 2, 2, 1, 1, 0])


@pytest.fixture
def bare():
    """Its second cluster is empty."""
    data = pd.DataFrame({"letter": list("aaaccc")})
    arrays = SimpleNamespace(
        cluster=np.array([1, 1, 1, 3, 3, 3]), size=np.array([3, 0, 3]), odata=data, criterion=0.0,
        differs_from_r=(), may_differ_from_r=(),
    )  # fmt: skip
    return ByLetter(arrays, ClusterDimnames({"row": data.index}))


def test_the_profile_has_pandas_means_and_percentages(fit, cars):
    found = fit.describe()
    means = cars["mpg"].groupby(fit.cluster).mean()
    assert found.profile.loc[("mpg", "mean")].tolist() == pytest.approx(
        [*means, cars["mpg"].mean()]
    )
    shares = 100 * pd.crosstab(cars["gear"], fit.cluster, normalize="columns", margins=True)
    assert found.profile.loc["gear"].to_numpy() == pytest.approx(shares.to_numpy())
    assert found.size["rows"].tolist() == fit.size.tolist()
    assert len(found.table) == 3 * (3 + 3 + 3 + 2)


def test_the_tests_are_those_of_catdes(fit, cars):
    weights = pd.Series(np.tile([0.5, 1.5], 16), cars.index)
    found = fit.describe(row_w=1000 * weights[::-1])
    expected = catdes(cars.assign(k=fit.cluster.astype("category")), "k", row_w=weights)
    for k, marks in found.marks.groupby("cluster"):
        tests = pd.concat([expected.quanti[str(k)], expected.category[str(k)]])
        names = marks["variable"] + ("=" + marks["level"]).fillna("")
        assert set(names) == set(tests.index)
        assert marks["v_test"].tolist() == pytest.approx(tests.loc[names, "v.test"].tolist())
        assert marks["p_value"].tolist() == pytest.approx(tests.loc[names, "p.value"].tolist())
        assert marks["v_test"].abs().round(9).is_monotonic_decreasing


def test_links_are_eta_and_cramers_v(fit, cars):
    links = fit.describe(cars.assign(other=datasets.load("mtcars")["qsec"])).links
    table = pd.crosstab(cars["gear"], fit.cluster)
    assert links.loc["gear", "strength"] == pytest.approx(stats.contingency.association(table))
    fitted = cars["hp"].groupby(fit.cluster).transform("mean")
    assert links.loc["hp", "strength"] == pytest.approx(fitted.corr(cars["hp"]))
    assert links.index[~links["in_fit"]].tolist() == ["other"]


def test_many_levels_do_not_outrank_a_real_link(fit):
    other = {"chance": pd.Categorical(np.arange(32) % 28), "real": datasets.load("mtcars")["qsec"]}
    links = fit.describe(other).links
    assert links.index.tolist() == ["real", "chance"]
    assert links["strength"].is_monotonic_increasing


def test_typical_rows_are_nearest_their_centroid(fit, cars):
    distance = ((fit.obscoord - fit.fitted()) ** 2).sum(axis=1)
    typical = fit.describe(typical=2).typical
    assert typical.index.tolist() == distance.groupby(fit.cluster).nsmallest(2).index.tolist()
    assert typical["hp"].tolist() == cars.loc[typical.index.get_level_values("row"), "hp"].tolist()


def test_other_columns_are_matched_by_label_and_arrays_by_position(cars):
    numbered = cars[["mpg", "hp", "wt"]].reset_index(drop=True).iloc[::-1]
    fit = cluspca(numbered, 2, 1, nstart=2, seed=1)
    expected, hp = fit.describe("hp").profile.to_numpy(), numbered["hp"]
    for given in (hp.sort_index(), {"hp": hp.sort_index()}, hp.to_numpy(), {"hp": hp.to_numpy()}):
        assert np.array_equal(fit.describe(given).profile.to_numpy(), expected)


def test_codes_that_the_fit_took_for_categories_stay_so():
    codes = datasets.load("mtcars")[["cyl", "gear", "am"]]
    fit = clusmca(codes, 3, 2, nstart=2, seed=1)
    assert fit.describe().profile.loc["cyl"].index.tolist() == ["4", "6", "8"]
    namesake = fit.describe(codes.assign(cyl=np.linspace(0.5, 1, 32))).profile
    assert namesake.loc["cyl"].index.tolist() == ["mean"]


def test_gaps_are_a_category_or_are_left_out(fit):
    other = {"answer": ["yes", "no", None, " "] * 8, "age": [20, 40, np.nan, np.nan] * 8}
    kept, omitted = (fit.describe(other, na_method=way) for way in ("NA", "na.omit"))
    assert kept.profile["Overall"].tolist() == [25, 25, 50, 30]
    assert omitted.profile["Overall"].tolist() == [50, 50, 30]
    assert omitted.table.groupby("variable")["n"].sum().to_dict() == {"age": 16, "answer": 32}


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("key", [f"K{i}" for i in range(32)], "identifier"),
        ("key", pd.Categorical([f"K{i}" for i in range(32)]), "identifier"),
        ("customer_id", np.arange(32)[::-1] * 7, "identifier"),
        ("row", np.arange(1, 33), "identifier"),
        ("remark", [f"I have {i % 20} things to say" for i in range(32)], "Free text"),
        ("day", [f"{i % 28 + 1}/03/2021" for i in range(32)], "pd.to_datetime"),
        ("town", [f"T{i % 20}" for i in range(32)], "Too many categories"),
        ("none", [None] * 32, "Empty"),
    ],
)
def test_a_column_that_cannot_be_tabulated_is_explained(fit, cars, name, values, words):
    found = fit.describe(cars.assign(**{name: values}))
    assert words in found.left_out[name]
    assert name in found.typical
    assert name not in found.links.index
    assert f"Left out:\n  {name}: " in repr(found)


@pytest.mark.parametrize(
    ("values", "words"), [([f"{i},5" for i in range(32)], "as text"), ([np.inf] * 32, "infinite")]
)
def test_a_damaged_column_is_warned_of(fit, cars, values, words):
    with pytest.warns(UserWarning, match=f"left out .* 'price' .*{words}"):
        assert fit.describe(cars.assign(price=values)).left_out.index.tolist() == ["price"]


def test_dates_and_durations_are_averaged(fit):
    wait = pd.to_timedelta(10 * fit.cluster, unit="D")
    found = fit.describe({"joined": pd.Timestamp("2021-03-01 12:00") + wait, "wait": wait})
    assert found.profile.loc[("wait", "mean days")].tolist()[:3] == [10, 20, 30]
    assert found.profile.loc[("joined", "mean year"), 3] == pytest.approx(2021.25, abs=0.01)
    assert "2021-03-11 -" in repr(found)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (["mgp"], "no column 'mgp'"),
        (pd.Series({"Fiat 128": 1.0}), "lacks the rows 'Mazda RX4'"),
        (np.ones(5), "has 5 rows, and the fit has 32"),
        (["hp", "hp"], "named 'hp'"),
        ({"id": np.arange(32)}, "no column to compare .* identifier"),
    ],
)
def test_unusable_other_columns_are_refused(fit, given, words):
    with pytest.raises(ClustrdError, match=words):
        fit.describe(given)


def test_a_description_is_frozen_and_its_text_stays_text(fit, cars):
    other = pd.DataFrame({"<i>": np.where(cars["am"] == 1, "<script>", "a & b"), "x": cars["hp"]})
    found = fit.named(NAMES).describe(other)
    before, profile, typical = pickle.dumps(found), found.profile, found.typical
    other.iloc[:, 1] = profile.iloc[:] = typical.iloc[:, 1] = 0
    assert pickle.loads(before).typical.equals(found.typical)
    assert pickle.loads(before).table.equals(found.table)
    page = ElementTree.fromstring(
        found._repr_html_().replace("&nbsp;", "").replace("<br>", "<br/>")
    )
    assert {"<script>", "<i>", "<Small>", "a & b"} <= set(page.itertext())


def test_names_show_everywhere_but_in_cluster(fit, cars):
    named = pickle.loads(pickle.dumps(fit.named(NAMES)))
    assert named.cluster.equals(fit.cluster)
    assert named.fitted().equals(fit.fitted())
    assert fit.size.index.tolist() == [1, 2, 3]
    assert named.size.index.tolist() == named.centroid.index.tolist() == NAMES
    assert named.describe().profile.columns.tolist() == [*NAMES, "Overall"]
    assert named.predict(cars).tolist() == [NAMES[k - 1] for k in fit.cluster]
    stable = named.stability(1, seed=1, n_jobs=1)
    assert stable.Jaccard.columns.tolist() == NAMES
    for text in map(str, (named.summary(), named.describe(), stable)):
        assert "\nSporty" in text
        assert "Cluster 3" not in text


def test_a_dict_names_some_by_number_or_by_name(fit):
    once = fit.named({2: "b"})
    assert once.size.index.tolist() == ["Cluster 1", "b", "Cluster 3"]
    assert once.named({"b": "B", "3": "C"}).size.index.tolist() == ["Cluster 1", "B", "C"]
    assert fit.named(pd.Series(NAMES, [3, 2, 1])).size.index.tolist() == NAMES[::-1]


@pytest.mark.parametrize(
    ("names", "words"),
    [
        ("abc", "must be a list"),
        ({"a", "b", "c"}, "not a set"),
        (["a", "b"], "each of the 3"),
        (range(10**12), "each of the 3"),
        (["a", "b", "a"], "several clusters the name 'a'"),
        ([3, 2, 1], "must hold text"),
        (["a", " ", "c"], "blank"),
        ({0: "a"}, "numbered from 1 to 3"),
        ({1: "a", "1": "b"}, "two names"),
    ],
)
def test_bad_names_are_refused(fit, names, words):
    with pytest.raises(ClustrdError, match=words):
        fit.named(names)


def test_exactly_the_rows_that_would_be_errors_get_no_label(fit, cars):
    batch = cars.head(8).astype({"cyl": float, "gear": float, "am": float})
    batch.iloc[0, 0], batch.iloc[1, 1], batch.iloc[2, 3], batch.iloc[3, 4] = np.nan, np.inf, 5, 9
    batch.iloc[4], batch.iloc[5, 5] = np.nan, np.nan
    found = fit.predict(batch, unusable_as_na=True)
    assert (found.dtype, found.isna().tolist()) == ("Int64", [True] * 5 + [False] * 3)
    assert found.iloc[5:].to_dict() == fit.predict(batch.iloc[5:]).to_dict()
    for at in range(5):
        with pytest.raises(DataError, match="unusable_as_na=True"):
            fit.predict(batch.iloc[[at]])
        assert fit.predict(batch.iloc[[at]], unusable_as_na=True).isna().all()
    lenient = fit.predict(batch, unseen_as_gap=True, unusable_as_na=True)
    assert lenient.isna().tolist() == [True, True, False, False, True, False, False, False]
    scores = fit.transform(batch, unusable_as_na=True)
    assert scores.dropna().equals(fit.transform(batch.iloc[5:]))
    with pytest.raises(DataError, match="lacks the column 'hp'"):
        fit.predict(batch.drop(columns="hp"), unusable_as_na=True)


def test_a_clustering_with_only_the_hooks_has_it_all(bare):
    named = bare.named(["A", "B", "C"])
    found = named.predict({"letter": ["c", "x", "a", None, "y", "c"]}, unusable_as_na=True)
    assert found.cat.codes.tolist() == [2, -1, 0, -1, -1, 2]
    with pytest.raises(DataError, match=r"not known.*unusable_as_na=True"):
        named.predict({"letter": ["x"]})
    described = named.describe(typical=1)
    assert described.size["percent"].to_dict() == {"A": 75, "B": 0, "C": 25}
    assert described.typical.index.tolist() == [("A", 1), ("C", 4)]
    assert described.profile["B"].isna().all()
    assert "3 (C, 50%)" in str(named.summary())
    assert named.stability(1, seed=1, n_jobs=1).Jaccard.columns.tolist() == ["A", "C"]
