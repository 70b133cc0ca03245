"""catdes: the right values where R is wrong, and its input. The harness has the rest."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from clustrd_py import ClustrdError, RDifferenceWarning, datasets
from clustrd_py.cluster.description.catdes import catdes
from clustrd_py.cluster.description.hypergeometric import log_mid_p

PAIRS = pd.DataFrame({"group": list("aabb"), "answer": list("uvuv")})


@pytest.fixture(scope="module")
def cars():
    table = datasets.load("mtcars")[["cyl", "mpg", "wt", "am", "gear"]]
    return table.astype(dict.fromkeys(["cyl", "am", "gear"], "category"))


def test_the_mid_p_value_is_scipys_on_every_scale():
    rng = np.random.default_rng(1)
    sizes = np.repeat([0.5, 3, 50, 2000, 1e6], 30)
    a, b, c, d = cells = rng.poisson(sizes, (4, len(sizes))) + np.array([[0], [0], [0], [1.0]])
    law = stats.hypergeom(*(x.astype(int) for x in (a + b + c + d, a + b, a + c)))
    expected = 2 * np.minimum(law.cdf(a - 1), law.sf(a)) + law.pmf(a)
    assert np.exp(log_mid_p(cells)) == pytest.approx(expected, rel=1e-8)


def test_a_test_value_outlives_its_p_value():
    found = catdes(PAIRS, "group", row_w=[1000, 0, 0, 1000])
    top = found.category["a"].iloc[0]
    assert (top.name, top["p.value"], found.differs_from_r) == ("answer=u", 0, ("F40",))
    assert special.log_ndtr(-top["v.test"]) == pytest.approx(-math.log(2 * math.comb(2000, 1000)))


def test_links_whose_p_values_underflow_are_ranked_by_strength():
    group = np.arange(4000) % 2
    noise = np.random.default_rng(1).normal(size=4000)
    table = pd.DataFrame({"g": group > 0, "weak": group + noise / 4, "strong": group + noise / 9})
    found = catdes(table, "g").quanti_var
    assert found["P-value"].to_dict() == {"strong": 0, "weak": 0}
    assert found.index.tolist() == ["strong", "weak"]


def test_gaps_in_a_number_are_no_evidence(cars):
    holed = cars[["cyl", "mpg"]].assign(mpg=cars["mpg"].where(np.arange(32) % 2 == 0))
    with pytest.warns(RDifferenceWarning, match="as_r=True"):
        found = catdes(holed, "cyl").quanti["4"]
    pd.testing.assert_frame_equal(found, catdes(holed.dropna(), "cyl").quanti["4"])
    in_r = catdes(holed, "cyl", as_r=True).quanti["4"]
    assert in_r.loc["mpg", "v.test"] > 1.3 * found.loc["mpg", "v.test"]


def test_weights_count_rows_and_are_matched_by_label(cars):
    counts = datasets.load("mtcars")["carb"].astype(int)
    weighted = catdes(cars, "cyl", row_w=counts.iloc[::-1])
    repeated = catdes(cars.loc[cars.index.repeat(counts)], "cyl")
    for field in ("category", "quanti"):
        pd.testing.assert_frame_equal(getattr(weighted, field)["8"], getattr(repeated, field)["8"])


def test_weights_that_are_shares_describe_as_no_weights_do(cars):
    with pytest.warns(RDifferenceWarning, match="average 1"):
        found = catdes(cars, "cyl", row_w=np.full(32, 1 / 32))
    pd.testing.assert_frame_equal(found.quanti["4"], catdes(cars, "cyl").quanti["4"])


def test_rounded_weights_make_no_impossible_table():
    found = catdes(PAIRS, "group", 1, [2.3, 3.3, 4.3, 0.3])
    assert found.category["a"].loc["answer=u", "p.value"] == pytest.approx(20 / 120)
    assert found.differs_from_r == ("F43",)


def test_constants_have_no_link(cars):
    found = catdes(cars.assign(one="x", tenth=0.1, none=np.nan), "cyl", 1)
    assert set(found.test_chi2.index) == {"am", "gear"}
    assert set(found.quanti_var.index) == set(found.quanti["4"].index) == {"mpg", "wt"}


def test_north_america_is_no_gap():
    table = pd.DataFrame({"g": list("aabb"), "region": ["NA", "NA", "EU", None]})
    with pytest.warns(RDifferenceWarning, match="North America"):
        kept, omitted = (catdes(table, 0, 1, None, way).category["a"] for way in ("NA", "na.omit"))
    assert kept["Global"].to_dict() == {"region=NA": 50, "region=EU": 25, "region=<NA>": 25}
    assert omitted["Mod/Cla"].to_dict() == {"region=NA": 100, "region=EU": 0}


def test_a_p_value_of_exactly_proba_is_listed():
    assert catdes(PAIRS, 0, row_w=[2, 0, 2, 12]).category["a"].index[0] == "answer=u"


@pytest.mark.parametrize(("factor", "offset"), [(1e200, 0), (1e-200, 0), (1, 2.0**50)])
def test_units_and_origin_do_not_matter(cars, factor, offset):
    whole = cars[["cyl"]].assign(x=cars["mpg"].round())
    moved = whole.assign(x=whole["x"] * factor + offset)
    one, other = (catdes(table, "cyl").quanti["4"].loc["x", "v.test"] for table in (whole, moved))
    assert other == pytest.approx(one, rel=1e-13)


def test_text_that_is_no_category_is_warned_of(cars):
    with pytest.warns(UserWarning, match="'name' looks like an identifier"):
        found = catdes(cars.assign(name=cars.index), "cyl")
    assert "gear" in found.test_chi2.index


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("cly",), "Did you mean 'cyl'"),
        ((5,), "num_var must be from 0 to 4"),
        ((True,), "num_var must be a number"),
        (("mpg",), "astype"),
        (("cyl", 5), "proba"),
        (("cyl", 0.05, [1, 2]), "each of the 32 rows"),
        (("cyl", 0.05, [-1] + [1] * 31), "negative .* 'Mazda RX4'"),
        (("cyl", 0.05, [0] * 32), "must be more than 0"),
        (("cyl", 0.05, "wt"), "row_w must hold numbers"),
        (("cyl", 0.05, None, "drop"), "na_method"),
    ],
)
def test_bad_arguments_are_named(cars, arguments, words):
    with pytest.raises(ClustrdError, match=words):
        catdes(cars, *arguments)


def test_a_number_that_is_also_another_columns_label_is_refused(cars):
    numbered = cars.set_axis([1, 2, 3, 4, 5], axis=1)
    with pytest.raises(ClustrdError, match="as text: '1'"):
        catdes(numbered, 1)
    assert list(catdes(numbered, "1").quanti) == ["4", "6", "8"]


def test_the_result_is_frozen_pickles_and_prints(cars):
    found = catdes(cars.rename(columns={"mpg": "<mpg>"}), "cyl")
    shown, table = repr(found), found.quanti["4"]
    table.iloc[:] = 0
    assert repr(pickle.loads(pickle.dumps(found))) == shown
    assert "Means that mark group 4" in shown
    assert "&lt;mpg&gt;" in found._repr_html_()
    assert repr(catdes(cars, "cyl", 0)) == "No differences with p <= 0."
