"""Tables and plain values, and the writing of the file itself."""

import datetime
import errno
import gzip
import os
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import xarray
from hypothesis import given
from hypothesis import strategies as st

from clustrd_py import ArgumentError, ArgumentTypeError, DataError, read_r, write_r

from .examples import assert_same, model, table

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=4)
MICROSECONDS = st.integers(-(10**15), 10**15)


@st.composite
def column(draw, n):
    def cells(each, gaps=True):
        return draw(st.lists(each | st.none() if gaps else each, min_size=n, max_size=n))

    def times(each):
        return pd.Series(np.array(cells(each), "timedelta64[us]"))

    kind = draw(
        st.sampled_from(
            ["double", "whole", "gaps", "flag", "text", "factor", "date", "instant", "span"]
        )
    )
    if kind == "double":
        return pd.Series(cells(st.floats()), dtype=float)
    if kind == "whole":
        return pd.Series(cells(st.integers(1 - 2**31, 2**31 - 1), gaps=False), dtype=np.int64)
    if kind in ("gaps", "flag"):
        each, dtype = (
            (st.integers(-9, 9), "Int64") if kind == "gaps" else (st.booleans(), "boolean")
        )
        found = pd.Series(cells(each), dtype=dtype)
        return found if found.hasnans else found.astype(found.dtype.numpy_dtype)
    if kind == "text":
        return pd.Series([draw(TEXT), *cells(TEXT)[1:]])
    if kind == "factor":
        levels = draw(st.lists(TEXT, min_size=1, max_size=4, unique=True))
        ordered = draw(st.booleans())
        return pd.Series(pd.Categorical(cells(st.sampled_from(levels)), levels, ordered))
    if kind == "date":
        days = st.integers(-(10**5), 10**5).map(lambda day: day * 86_400 * 10**6)
        return times(days) + np.datetime64(0, "us")
    if kind == "span":
        return times(MICROSECONDS)
    zone = draw(st.sampled_from(["Europe/Oslo", "Asia/Kolkata"]))
    return (times(MICROSECONDS) + np.datetime64(0, "us")).dt.tz_localize("UTC").dt.tz_convert(zone)


@st.composite
def tables(draw):
    n = draw(st.integers(1, 5))
    names = draw(st.lists(TEXT, min_size=1, max_size=5))
    found = pd.concat([draw(column(n)) for _ in names], axis=1, keys=range(len(names)))
    found.columns = pd.Index(names)
    if draw(st.booleans()):
        inner = draw(st.lists(TEXT.filter(bool), min_size=1, max_size=3))
        for at in range(len(inner)):
            found[at] = draw(st.lists(st.floats(), min_size=n, max_size=n))
        pairs = [(name, "") for name in names] + [("spectra", label) for label in inner]
        found.columns = pd.MultiIndex.from_tuples(pairs)
    if draw(st.booleans()):
        found.index = pd.Index(draw(st.lists(TEXT, min_size=n, max_size=n, unique=True)))
    return found


@given(tables())
def test_tables_come_back_equal(tmp_path_factory, frame):
    path = tmp_path_factory.getbasetemp() / "table.rds"
    write_r(path, frame)
    assert_same(read_r(path), frame)


@pytest.mark.needs_r
def test_r_sees_what_it_would_have_made_itself(in_r):
    times = pd.to_datetime(["2020-03-29 01:30", None])
    frame = {
        ("größe 体", ""): [1.5, np.nan],
        ("n", ""): pd.array([1, None], "Int8"),
        ("big", ""): [2**40, 1],
        ("if", ""): [True, None],
        ("a b", ""): ["NA", None],
        ("f", ""): pd.Categorical(["é", None], ["z", "é"], ordered=True),
        ("day", ""): [datetime.date(2020, 2, 29), None],
        ("at", ""): times.tz_localize("Europe/Oslo"),
        ("clock", ""): times,
        ("span", ""): pd.to_timedelta([90, None], "s"),
        ("money", ""): [Decimal("1.25"), None],
        ("cells", ""): [[1.0], "a"],
        ("X", "p"): [1.0, 2.0],
        ("X", "q"): [3.0, 4.0],
    }
    values = {
        "frame": pd.DataFrame(frame, ["ü", "b"]),
        "empty": pd.DataFrame({"a": np.empty(0)}),
        "plain": [None, True, 1, 2.5, "a", 1j, b"\1", pd.NA, range(2), np.float32(0.5), np.nan],
        "named": pd.Series({"a": 1.0}),
        "matrix": np.arange(6).reshape(2, 3),
        "cube": xarray.DataArray(np.ones((1, 2, 1)), {"k": ["u", "v"]}, ("dim_0", "k", "dim_2")),
    }
    code = r"""
    frame <- data.frame(
      a = c(1.5, NA), n = c(1L, NA), big = c(2^40, 1), `if` = c(TRUE, NA), `a b` = c("NA", NA),
      f = ordered(c("\u00e9", NA), c("z", "\u00e9")), day = as.Date(c("2020-02-29", NA)),
      at = as.POSIXct(c("2020-03-29 01:30", NA), "Europe/Oslo"),
      clock = as.POSIXct(c("2020-03-29 01:30", NA), "UTC"),
      span = as.difftime(c(90, NA), units = "secs"), money = c(1.25, NA),
      row.names = c("\u00fc", "b"), check.names = FALSE
    )
    names(frame)[1] <- "gr\u00f6\u00dfe \u4f53"
    frame$cells <- list(list(1), "a")
    frame$X <- cbind(p = c(1, 2), q = c(3, 4))
    own <- list(
      frame = frame, empty = data.frame(a = numeric()),
      plain = list(NULL, TRUE, 1L, 2.5, "a", 1i, as.raw(1), NA, 0:1, 0.5, NA_real_),
      named = c(a = 1),
      matrix = matrix(0:5, 2, byrow = TRUE),
      cube = array(1, c(1, 2, 1), list(NULL, k = c("u", "v"), NULL))
    )
    out <- names(own)[!mapply(identical, own, values)]"""
    assert list(read_r(in_r(code, values=values))) == []


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.array([2**62, -1]), pd.Series([2**62, -1])),
        (np.array([-(2**31), 1]), pd.Series([-(2.0**31), 1])),
        (np.ma.array([1, 2], mask=[True, False]), pd.Series([None, 2], dtype="Int64")),
        (pd.DataFrame([[1.0]], [7]), pd.DataFrame({"V1": [1.0]}, ["7"])),
        (pd.Categorical([1.0, 2.5]), pd.Series(["1", "2.5"], dtype="category")),
        ({"a": {"b": [1, "c"]}, 2: None}, {"a": {"b": [1, "c"]}, "2": None}),
    ],
)
def test_what_comes_back(value, expected, again):
    assert_same(again(value), expected)


@pytest.mark.parametrize("library", ["polars", "pyarrow"])
def test_other_libraries_tables(library, again):
    columns = {"a": [1.5, None], "b": ["x", None], "c": [datetime.date(2020, 1, 2), None]}
    module = pytest.importorskip(library)
    found = again(getattr(module, "table", getattr(module, "DataFrame", None))(columns))
    assert_same(found, again(pd.DataFrame(columns)))


def test_a_large_file_is_plain_gzip(tmp_path):
    value = [np.random.default_rng(0).normal(size=300_000), np.zeros(10**6)]
    write_r(tmp_path / "large.rds", value)
    assert len(gzip.decompress((tmp_path / "large.rds").read_bytes())) > 10**7
    assert (tmp_path / "large.rds").stat().st_size < 3 * 10**6
    assert_same(read_r(tmp_path / "large.rds"), list(map(pd.Series, value)))


def test_a_matrix_column_stays_one(again):
    pd.testing.assert_frame_equal(again(table()), table(), check_column_type=False)


def test_a_workspace(tmp_path):
    fit = model("msc")
    write_r(tmp_path / "all.RData", {"my fit": fit, "more": {"fits": [fit]}, "n": 3})
    assert_same(read_r(tmp_path / "all.RData"), {"my fit": fit, "more": {"fits": [fit]}, "n": 3})
    write_r(tmp_path / "none.rda", {})
    assert read_r(tmp_path / "none.rda") == {}


ENDLESS = []
ENDLESS.append(ENDLESS)


@pytest.mark.parametrize(
    ("name", "value", "error", "message"),
    [
        ("a.csv", 1, ArgumentError, r"must end in \.rds"),
        ("a.RData", table(), ArgumentTypeError, "must be a dict"),
        ("a.RData", {1: 2}, ArgumentError, "must be text"),
        ("a.rds", {"a": [print]}, ArgumentTypeError, "in item 'a', in item 0, R has no form"),
        ("a.rds", pd.DataFrame({"t": ["a", "b\0"]}), DataError, "column 't'.*position 1"),
        ("a.rds", "\udc80", DataError, "undecoded"),
        ("a.rds", pd.DataFrame({"a": [1, 2]}, [5, 5]), DataError, "'5' repeats.*reset_index"),
        ("a.rds", pd.Categorical([1, "1"]), DataError, "both read '1'"),
        ("a.rds", 2**70, DataError, "Make .* text"),
        ("a.rds", ENDLESS, DataError, "contain themselves"),
        ("absent/a.rds", 1, DataError, "No such file or directory"),
    ],
)
def test_refusals_name_the_cause_and_leave_nothing(name, value, error, message, tmp_path):
    with pytest.raises(error, match=message):
        write_r(tmp_path / name, value)
    assert list(tmp_path.iterdir()) == []


def test_an_object_of_another_package_is_not_written_in_part(again):
    with pytest.raises(ArgumentTypeError, match="R's mvr object lost parts"):
        again(again(model("msc"), fits=False))


def test_long_text_with_gaps(again):
    texts = pd.Series([None if i % 97 == 0 else "é" * (i % 7) + str(i) for i in range(5000)])
    assert_same(again(texts), texts)


def test_the_order_of_saverds_is_explained():
    with pytest.raises(ArgumentTypeError, match="comes first"):
        write_r(table(), "a.rds")


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failure_loses_nothing(failure, tmp_path, monkeypatch):
    def fail(_):
        raise failure

    write_r(tmp_path / "a.rds", "old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises((DataError, KeyboardInterrupt)):
        write_r(tmp_path / "a.rds", "new")
    assert [read_r(path) for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_a_file_keeps_its_links_and_its_mode(tmp_path):
    write_r(tmp_path / "a.rds", "old")
    (tmp_path / "a.rds").chmod(0o600)
    (tmp_path / "link.rds").symlink_to("a.rds")
    write_r(tmp_path / "link.rds", "new")
    assert read_r(tmp_path / "a.rds") == "new"
    assert (tmp_path / "a.rds").stat().st_mode & 0o777 == 0o600
