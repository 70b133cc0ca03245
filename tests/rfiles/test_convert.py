import pickle

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_index_equal, assert_series_equal

from clustrd_py import read_r
from clustrd_py.rfiles import attributes, r_class

pytestmark = pytest.mark.filterwarnings("error::pandas.errors.PerformanceWarning")


def test_one_element_is_a_python_scalar(values):
    *filled, logical, integer, text, number = values["scalars"]
    assert filled == [1.5, 2, True, "a", 1j]
    assert list(map(type, filled)) == [float, int, bool, str, complex]
    assert logical is integer is text is pd.NA
    assert np.isnan(number)
    assert values["null"] is None
    assert values["latin1"] == "café"
    assert values["day"] == pd.Timestamp("2020-01-02")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("named", pd.Series({"a": 1.0, "b": 2.0})),
        ("named_one", pd.Series({"a": 1.0})),
        ("empty", pd.Series([], dtype=float)),
        ("counts", pd.Series({"x": 2, "y": 1}).rename_axis("kind")),
        ("with_na_level", pd.Series(pd.Categorical(["a", "<NA>"], ["a", "<NA>"]))),
        ("waits", pd.Series(["90min", None], dtype="timedelta64[us]")),
        ("big", pd.Series([2**53 + 1, None], dtype="Int64")),
    ],
)
def test_vectors(values, name, expected):
    assert_series_equal(values[name], expected, check_exact=True)


def test_times_keep_their_zone(values):
    assert str(values["instants"][0]) == "2021-07-01 12:00:00.250000+02:00"
    assert values["instants"][1] is pd.NaT


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("matrix", pd.DataFrame([[1, 3, 5], [2, 4, 6]], pd.Index(["r", "s"], name="row"))),
        ("gappy_matrix", pd.DataFrame([[1, 3], [np.nan, 4]], dtype=float)),
        ("logical_matrix", pd.DataFrame([[True, False], [None, True]], dtype="boolean")),
        ("text_matrix", pd.DataFrame([["a", "c"], [None, "d"]])),
    ],
)
def test_matrices(values, name, expected):
    assert_frame_equal(values[name], expected)


def test_an_array_keeps_its_order_and_labels(values):
    array = values["array"]
    assert array.dims == ("dim_0", "dim_1", "comps")
    assert array.sel(dim_0="b", comps="2 comps").to_numpy().tolist() == [4, 5, 6]


def test_lists(values):
    assert values["plain_list"] == {"a": 1, "b": [2, None]}
    assert values["odd_names"] == {"a": 1, 1: 2, 2: 3}
    assert attributes(values["odd_names"])["names"].tolist() == ["a", "", "a"]
    assert [segment.tolist() for segment in values["segments"]] == [[1, 2], [3, 4]]
    assert attributes(values["segments"]) == {"type": "random"}


def test_a_classed_list_keeps_class_and_attributes_through_pickle(values):
    classed = pickle.loads(pickle.dumps(values["classed"]))
    assert classed["size"].tolist() == [3, 4]
    assert r_class(classed) == ("mine", "list")
    assert attributes(classed)["note"] == "kept"
    assert r_class(values["plain_list"]) == r_class(None) == ()


def test_attributes_stay_out_of_pandas_way(values, tmp_path):
    scaled = values["scaled"]
    assert attributes(scaled)["scaled:center"].to_dict() == {"a": 2, "b": 20}
    assert pd.concat([scaled, scaled])["b"].tolist() == [-10, 10, -10, 10]
    scaled.to_parquet(tmp_path / "scaled.parquet")


def test_na_is_a_quiet_nan(files):
    number = read_r(files / "gzip.rds")["number"].to_numpy()
    with np.errstate(invalid="raise"):
        assert np.isnan(number + 1).tolist() == [False, True, False]


def test_matrix_columns(frames):
    spectra = frames["spectra"]
    rows = ["s1", "s2", "s3"]
    nir = pd.DataFrame({"902 nm": [0.5, 1, 1.5], "900 nm": [2, 2.5, 3]}, rows)
    assert_frame_equal(spectra["NIR"], nir, check_column_type=False)
    assert_frame_equal(spectra.iloc[:2]["NIR"], nir.iloc[:2], check_column_type=False)
    assert_series_equal(spectra["y"], pd.Series([1.5, 2.5, 3.5], rows, name="y"))
    assert spectra["design"].columns.tolist() == [0, 1]
    assert spectra[spectra["batch"] == "b"]["design"].to_numpy().tolist() == [[1, 4], [3, 6]]
    assert spectra["NIR", "900 nm"].tolist() == [2, 2.5, 3]
    assert spectra.drop(columns="NIR").columns.unique(0).tolist() == ["y", "design", "batch"]
    assert spectra[["batch", "NIR"]].shape == (3, 3)


def test_a_scaled_column_is_an_ordinary_one(frames):
    assert_frame_equal(frames["scaled"], pd.DataFrame({"x": [1, 2, 3], "z": [-1.0, 0, 1]}))


def test_row_names(frames):
    assert_index_equal(frames["first_rows"].index, pd.RangeIndex(3), exact=True)
    assert frames["subset"].index.tolist() == [5, 2]
    assert frames["no_columns"].index.tolist() == ["Alabama", "Alaska"]
    assert frames["no_rows"].shape == (0, 5)
    assert len(frames["no_rows"]["Species"].cat.categories) == 3


def test_tibbles_and_unusual_columns(frames):
    assert_frame_equal(frames["tibble"], pd.DataFrame({"x": [1, 2], "a b": ["u", None]}))
    assert r_class(frames["tibble"]) == ("tbl_df", "tbl", "data.frame")
    assert frames["same_names"]["a"].to_numpy().tolist() == [[1, 2]]
    assert frames["nested"]["inner"].to_dict("list") == {"a": ["p", "q"], "b": [3, 4]}
    first, second = frames["nested"]["cells"]
    assert (first.tolist(), second) == ([1, 2], "x")
    assert frames["clock"]["time"].tolist() == [pd.Timestamp("2021-07-01 12:30:15"), pd.NaT]


def test_what_pandas_cannot_hold_is_named(files):
    with pytest.warns(UserWarning, match="Column 'short'|infinite dates|Mars/Olympus") as caught:
        awkward = read_r(files / "awkward.RData")
    assert len(caught) == 3
    assert awkward["ragged"]["long"].tolist() == [1, 2, 3]
    assert awkward["never"] is pd.NaT
    assert awkward["elsewhere"] == pd.Timestamp("1970-01-01 00:01", tz="UTC")
