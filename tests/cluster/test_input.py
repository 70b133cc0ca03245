"""Data as people bring it, and errors that name the cause."""

import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from clustrd_py import (
    ArgumentError,
    ArgumentTypeError,
    DataError,
    clusmca,
    cluspca,
    cluspcamix,
    global_bootclus,
    local_bootclus,
    tuneclus,
)
from parity.suite.families.clustrd.cases import blobs, mixture, survey

NUMBERS, FACTORS, MIXED = blobs(1, 31, 5), survey(2, 47, 5), mixture(3, 41)
FEW = {"nstart": 2, "seed": 1}


def same_fit(one, other):
    return np.array_equal(one.obscoord, other.obscoord) and list(one.cluster) == list(other.cluster)


NUMERIC_FORMS = {
    "array": lambda t: t.to_numpy(),
    "fortran array": lambda t: np.asfortranarray(t),
    "lists": lambda t: t.to_numpy().tolist(),
    "records": lambda t: t.to_records(index=False),
    "dict": lambda t: {name: t[name].to_numpy() for name in t},
    "dict with a matrix": lambda t: {"a": t["x1"].to_numpy(), "rest": t.to_numpy()[:, 1:]},
    "matrix column": lambda t: pd.concat({"NIR": t}, axis=1),
    "nullable": lambda t: t.astype("Float64"),
    "arrow": lambda t: t.astype("double[pyarrow]"),
    "objects": lambda t: t.astype(object),
    "float32": lambda t: t.astype("float32"),
    "odd names": lambda t: t.set_axis([3, "a b", "<i>", ("x", 1), "größe"], axis=1),
    "repeated names": lambda t: t.set_axis(list("aabbc"), axis=1),
    "repeated row labels": lambda t: t.set_axis(["row"] * len(t)),
    "two levels of row labels": lambda t: t.set_index([t.index % 2, t.index]),
}


@pytest.mark.parametrize("form", NUMERIC_FORMS)
def test_every_form_of_numbers_gives_one_fit(form):
    data = NUMERIC_FORMS[form](NUMBERS)
    fit = cluspca(data, 3, 2, **FEW)
    assert same_fit(fit, cluspca(NUMBERS, 3, 2, **FEW))
    assert fit.predict(data).equals(fit.cluster)
    assert fit.fitted().shape == (31, 2)
    assert "Clustering vector" in repr(fit.summary())


def arrow_dictionary(table):
    import pyarrow

    return pyarrow.Table.from_pandas(table).to_pandas(types_mapper=pd.ArrowDtype)


FACTOR_FORMS = {
    "text": lambda t: t.astype(str),
    "objects": lambda t: t.astype(object),
    "nullable text": lambda t: t.astype("string[python]"),
    "arrow text": lambda t: t.astype(str).convert_dtypes(dtype_backend="pyarrow"),
    "arrow dictionary": arrow_dictionary,
    "text array": lambda t: t.to_numpy().astype(str),
    "codes": lambda t: t.apply(lambda c: c.cat.codes),
    "float codes": lambda t: t.apply(lambda c: c.cat.codes * 2.5),
    "nullable codes": lambda t: t.apply(lambda c: c.cat.codes).astype("Int64"),
    "ordered": lambda t: t.apply(lambda c: c.cat.as_ordered()),
    "categories of digits": lambda t: t.apply(lambda c: c.cat.codes).astype(str).astype("category"),
    "repeated names": lambda t: t.set_axis(list("aabbc"), axis=1),
}


@pytest.mark.parametrize("form", FACTOR_FORMS)
def test_every_form_of_categories_gives_one_fit(form):
    data = FACTOR_FORMS[form](FACTORS)
    fit = clusmca(data, 3, 2, **FEW)
    assert same_fit(fit, clusmca(FACTORS, 3, 2, **FEW))
    assert fit.predict(data).equals(fit.cluster)
    assert fit.absattcontr.shape == fit.attcoord.shape


def test_mixed_data_read_from_a_csv_file():
    text = MIXED.to_csv(index=False, sep=";", decimal=",")
    for options in [{}, {"dtype_backend": "pyarrow"}, {"dtype_backend": "numpy_nullable"}]:
        data = pd.read_csv(io.StringIO(text), sep=";", decimal=",", **options)
        assert cluspcamix(data, 3, 2, **FEW).cluster.equals(cluspcamix(MIXED, 3, 2, **FEW).cluster)
    with pytest.raises(DataError, match=r"'length' holds numbers stored as text.*decimal="):
        cluspcamix(pd.read_csv(io.StringIO(text), sep=";"), 3, 2)


WRITTEN = [
    "{},5",
    "1,{:03}",
    "1.{:03},5",
    "1 {:03}",
    "1\u00a0{:03}",
    "${}.50",
    "{} %",
    "({})",
    " {} ",
]


@pytest.mark.parametrize("function", [cluspca, cluspcamix, clusmca])
@pytest.mark.parametrize("pattern", WRITTEN)
def test_numbers_as_text_are_refused(function, pattern):
    data = (FACTORS if function is clusmca else NUMBERS).copy()
    data["price"] = [pattern.format(row % 4) for row in range(len(data))]
    with pytest.raises(DataError, match=r"'price' holds numbers stored as text.*pd\.to_numeric"):
        function(data, 3, 2)


def test_one_slip_among_numbers_is_named():
    data = MIXED.astype({"width": object})
    data.loc[7, "width"] = "12..5"
    with pytest.raises(DataError, match=r"'width'.*'12\.\.5' \(row 7\)"):
        cluspcamix(data, 3, 2)


@pytest.mark.parametrize("slip", ["café ", " café", "cafe\u0301", "\uff43afé"])
def test_levels_that_look_the_same_are_refused(slip):
    data = FACTORS.assign(place=[slip, *["café", "bar"] * 23])
    with pytest.raises(DataError, match=r"'place' has both .*\(row 0\).*strip"):
        clusmca(data, 3, 2)


def test_words_that_differ_in_case_draw_a_warning_and_codes_do_not(recwarn):
    clusmca(FACTORS.assign(genotype=np.resize(["aa", "Aa", "AA"], 47)), 3, 2, **FEW)
    assert not recwarn
    with pytest.warns(UserWarning, match=r"'bar' \(rows 2, .*'Bar\.' \(row 0\)"):
        clusmca(FACTORS.assign(place=["Bar.", *["café", "bar"] * 23]), 3, 2, **FEW)


@pytest.mark.parametrize("function", [cluspca, cluspcamix, clusmca])
@pytest.mark.parametrize("separator", ";\t")
def test_a_file_read_with_the_wrong_separator_is_named_as_that(function, separator):
    data = pd.read_csv(io.StringIO(FACTORS.to_csv(index=False, sep=separator)))
    with pytest.raises(DataError, match=r"several columns in one\. Read the file with sep="):
        function(data, 3, 2)


def test_bands_of_numbers_are_categories():
    data = FACTORS.assign(children=np.resize(["0", "1", "2", "3+"], 47))
    assert "children.3+" in clusmca(data, 3, 2, **FEW).attcoord.index


@pytest.mark.parametrize(("function", "data"), [(clusmca, FACTORS), (cluspcamix, MIXED)])
def test_an_identifier_is_refused_unless_it_is_a_categorical(function, data):
    data = data.assign(name=[f"P-{row}" for row in range(len(data))])
    with pytest.raises(DataError, match=r"'name' looks like an identifier.*set_index"):
        function(data, 3, 2)
    assert len(function(data.astype({"name": "category"}), 3, 2, **FEW).size) == 3


def test_measurements_given_to_clusmca_draw_a_warning():
    with pytest.warns(UserWarning, match="'length' has 41 different numbers"):
        clusmca(MIXED[["length", "colour"]], 3, 2, **FEW)


@pytest.mark.parametrize(
    ("function", "data"), [(cluspca, NUMBERS), (clusmca, FACTORS), (cluspcamix, MIXED)]
)
def test_empty_rows_and_columns_are_named(function, data):
    with pytest.raises(DataError, match=r"no values in rows 98, 99\. .*dropna"):
        function(data.reindex([*data.index, 98, 99]), 3, 2)
    with pytest.raises(DataError, match="'Unnamed: 5' is empty"):
        function(data.assign(**{"Unnamed: 5": np.nan}), 3, 2)
    with pytest.raises(DataError, match=r"'new' (is infinite in row 0|holds an infinity)"):
        function(data.assign(new=[np.inf, *np.arange(1, len(data)) % 3]), 3, 2)
    with pytest.raises(DataError, match="'day' holds date"):
        function(data.assign(day=pd.date_range("2020", periods=len(data))), 3, 2)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"data": MIXED}, DataError, "'colour' holds categories or text.*cluspcamix"),
        ({"data": NUMBERS * 1e160}, DataError, "'x1'.*too large"),
        ({"data": NUMBERS * 1e-170}, DataError, "'x1'.*too small"),
        (
            {"data": NUMBERS.assign(x2=np.resize([0.3, 0.1 + 0.2], 31))},
            DataError,
            "'x2' is constant",
        ),
        ({"data": NUMBERS[:1]}, DataError, "at least 2 rows"),
        ({"data": "file.csv"}, ArgumentTypeError, "data must be a DataFrame"),
        ({"data": np.ones((3, 3, 3))}, DataError, "data must have rows and columns"),
        ({"data": {"a": [1, 2], "b": [1]}}, DataError, "'a' has 2, 'b' has 1"),
        ({"data": pd.concat([NUMBERS[:2]] * 9)}, ArgumentError, "nclus .* only 2 distinct rows"),
        ({"nclus": 10**9}, ArgumentError, "only 31 distinct rows"),
        ({"nclus": 0}, ArgumentError, "nclus must be at least 1"),
        ({"nclus": 2.5}, ArgumentError, "nclus must be a whole number"),
        ({"nclus": "3"}, ArgumentTypeError, "nclus must be a number"),
        ({"nclus": 1, "ndim": None}, ArgumentError, "give ndim"),
        ({"ndim": 0}, ArgumentError, "ndim must be at least 1"),
        ({"ndim": 4}, ArgumentError, "ndim must be at most the number of clusters, 3"),
        ({"nclus": 8, "ndim": 6}, ArgumentError, r"ndim must be at most 5 \(the number of columns"),
        ({"alpha": -1}, ArgumentError, "alpha must be from 0 to 1"),
        ({"alpha": "FKM"}, ArgumentTypeError, "alpha must be a number"),
        ({"method": "RMK"}, ArgumentError, "method must be one of 'RKM', 'FKM'"),
        ({"rotation": "varimx"}, ArgumentError, "Did you mean 'varimax'"),
        ({"scale": "FALSE"}, ArgumentTypeError, "scale must be True or False"),
        ({"nstart": 0}, ArgumentError, "nstart must be from 1"),
        ({"nstart": 10**12}, ArgumentError, "nstart must be from 1"),
        ({"seed": 2**31}, ArgumentError, "seed must be from"),
        ({"n_jobs": 0}, ArgumentError, "n_jobs must not be 0"),
        ({"smartStart": [1, 2, 3]}, ArgumentError, "smartStart must hold one cluster label"),
        ({"smartStart": np.arange(31) % 4}, ArgumentError, "smartStart has 4 different labels"),
        ({"smartStart": [None, *[1, 2, 3] * 10]}, ArgumentError, "no label for row 0"),
    ],
)
def test_bad_arguments_are_named(options, error, message):
    with pytest.raises(error, match=message):
        cluspca(**{"data": NUMBERS, "nclus": 3, "ndim": 2} | options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: clusmca(FACTORS[["item1"]], 3, 3), "ndim must be at most 2"),
        (lambda: clusmca(FACTORS, 3, 3, "MCAk", 0), "span only 2 dimensions"),
        (lambda: clusmca(FACTORS, 3, 2, "MCAk", 2), "alphak must be from 0 to 1"),
        (lambda: tuneclus(NUMBERS, [1, 2]), "nclusrange must be at least 2"),
        (lambda: tuneclus(NUMBERS, []), "nclusrange must hold one or more"),
        (lambda: tuneclus(NUMBERS, 2, 2), "nclusrange needs a number of clusters above"),
        (lambda: tuneclus(NUMBERS, 8, [2, 6]), "ndimrange must be at most 5"),
        (lambda: tuneclus(NUMBERS, criterion="silhouette"), "criterion must be one of"),
        (lambda: global_bootclus(NUMBERS, 8), r"ndim \(by default nclus - 1\) must be at most 5"),
        (lambda: global_bootclus(NUMBERS, nboot=10**9), "nboot must be from 1"),
        (lambda: local_bootclus(NUMBERS, 28, 2, seed=1), "replicate 1 .* distinct rows"),
    ],
)
def test_bad_arguments_of_the_other_functions_are_named(call, message):
    with pytest.raises((ArgumentError, DataError), match=message):
        call()


def test_too_many_categories_for_mcak_are_refused_at_once():
    data = pd.DataFrame({"a": np.arange(6000), "b": np.arange(6000) % 3}).astype("category")
    with pytest.raises(DataError, match="the limit is 5,000"):
        clusmca(data, 3, 2, "MCAk")
    assert len(clusmca(data, 3, 2, **FEW).size) == 3


def test_a_missing_ndim_is_set_as_in_r():
    with pytest.warns(UserWarning, match="nclus - 1 = 2"):
        assert same_fit(cluspca(NUMBERS, 3, **FEW), cluspca(NUMBERS, 3, 2, **FEW))


@pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")
def test_fkm_on_wide_data_says_that_any_partition_fits():
    with pytest.warns(UserWarning, match="every partition has a loss of zero"):
        cluspca(blobs(1, 12, 20), 3, 2, method="FKM", **FEW)


def test_any_labels_do_for_smart_start():
    start = np.arange(31) % 3
    fits = [
        cluspca(NUMBERS, 3, 2, smartStart=labels, **FEW)
        for labels in (start + 1, start, start * 10.0 + 10, np.array(list("abc"))[start])
    ]
    assert all(same_fit(fits[0], fit) for fit in fits)


def test_arguments_as_r_scripts_give_them():
    listed = clusmca(FACTORS, 3, 2, method=["iFCB", "clusCA", "MCAk"], inboot=False, **FEW)
    assert listed.obscoord.equals(clusmca(FACTORS, 3, 2, "iFCB", **FEW).obscoord)
    assert cluspcamix(MIXED, 3, 2, ("mixedRKM", "mixedFKM"), inboot=False, **FEW).alpha == 0.5
    assert tuneclus(NUMBERS, [3], [2], ["RKM"], criterion=["ch", "asw"], **FEW).crit == "ch"
    assert listed.fitted(["classes", "centers"]).equals(listed.cluster)
    with pytest.raises(ArgumentError, match="Did you mean 'MCAk'"):
        clusmca(FACTORS, 3, 2, method=["iFCB", "MCAx"])
    with pytest.raises(ArgumentError, match="global_bootclus"):
        clusmca(FACTORS, 3, 2, inboot=True)


def test_absurd_sizes_are_refused_before_anything_is_allocated():
    levels = pd.DataFrame({name: pd.Categorical(np.arange(80_000) % 20_000) for name in "ab"})
    refusals = {
        "the limit is 5,000": lambda: clusmca(levels, 3, 2, "MCAk"),
        "nclusrange may hold at most": lambda: tuneclus(NUMBERS, range(2, 10**9), method="RKM"),
        "10,000": lambda: tuneclus(NUMBERS, range(2, 900), range(1, 900), "RKM"),
        "nstart must be": lambda: cluspca(NUMBERS, 3, 2, nstart=10**10),
        "nboot": lambda: global_bootclus(NUMBERS, [3], 2, "RKM", nboot=10**10),
    }
    tracemalloc.start()
    try:
        for words, call in refusals.items():
            with pytest.raises((ArgumentError, DataError), match=words):
                call()
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()
