"""What a class of R says about a column's values survives reading."""

import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from clustrd_py import pls, read_r
from clustrd_py.rfiles import attributes


@pytest.fixture(scope="module")
def saved(files):
    return read_r(files / "classes.rds")


def test_what_r_counts_as_missing_is_missing(saved):
    assert saved["missing"].shape == (4, 12)
    for name, missing in saved["missing"].items():
        assert saved["frame"][name].isna().tolist() == missing.tolist(), name
    assert saved["frame"]["range"].dropna().tolist() == [1, 99]
    assert saved["frame"]["text_range"].dropna().tolist() == ["a", "Z"]


def test_a_declared_missing_code_is_not_analysed(files):
    model = pls.plsr("y ~ wt + q", 2, data=read_r(files / "spss-missing.rds"))
    assert model.nobj == 29
    assert model.coefficients.to_numpy()[1, 0, -1] == pytest.approx(-0.192787, abs=5e-7)


def test_a_column_keeps_its_attributes(saved):
    assert attributes(saved["frame"], "codes")["labels"].to_dict() == {"Yes": 1, "Refused": 9}
    assert attributes(saved["frame"], "weeks")["units"] == "weeks"
    assert attributes(saved["frame"], "na_level") == {}


def test_times_and_large_integers_keep_their_values(saved):
    frame = saved["frame"]
    assert_array_equal(frame["period"].dt.total_seconds(), saved["seconds"])
    assert frame["clock"][1] == pd.Timedelta(minutes=90)
    assert frame["weeks"][1] == pd.Timedelta(days=3.5)
    assert frame["day"][2] == pd.Timestamp("1969-12-31")
    assert frame["big"][0] == 2**53 + 1


def test_na_as_a_level_stays_apart_from_a_level_of_that_name(saved):
    assert saved["frame"]["na_level"].cat.codes.tolist() == [0, 2, 1, 1]


def test_a_factor_with_dimensions_keeps_its_levels(files, saved):
    matrix = read_r(files / "factor-matrix.rds")
    assert matrix.to_numpy().tolist() == [["b", "b"], ["a", "a"]]
    assert [list(dtype.categories) for dtype in matrix.dtypes] == [["b", "a"]] * 2
    assert list(saved["frame"]["cube"].dtypes) == [pd.CategoricalDtype(["b", "a"], True)] * 4
