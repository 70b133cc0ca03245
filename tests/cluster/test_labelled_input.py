"""Labels are matched or refused, whichever library holds them."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr

from clustrd_py import ArgumentError, DataError, clusmca, cluspca, cluspcamix, datasets, tuneclus

ARRESTS = datasets.load("USArrests")


def fit(data, function=cluspca, **options):
    return function(data, 3, 2, nstart=2, seed=1, **options)


def test_a_dict_is_matched_by_row():
    data = {"Murder": ARRESTS.Murder, "M": ARRESTS.iloc[::-1, 1:]}
    assert fit(data).cluster.equals(fit(ARRESTS).cluster)
    with pytest.raises(DataError, match="M lacks the row 'Wyoming'"):
        fit({"Murder": ARRESTS.Murder[1:], "M": ARRESTS.iloc[:-1, 1:]})


def test_a_start_is_matched_by_row():
    start = fit(ARRESTS).cluster
    expected = fit(ARRESTS, smartStart=start.to_numpy()).start_criteria
    for given in (start.sort_values(), start.sort_values().to_frame(), pl.Series(start.tolist())):
        assert fit(ARRESTS, smartStart=given).start_criteria.equals(expected)
    with pytest.raises(DataError, match="smartStart lacks the row 'Ohio'"):
        fit(ARRESTS, smartStart=start.rename({"Ohio": "?"}))


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas, xr.DataArray])
def test_other_libraries(convert):
    found, expected = fit(convert(ARRESTS)), fit(ARRESTS)
    pd.testing.assert_frame_equal(found.attcoord, expected.attcoord, check_names=False)
    assert list(found.predict(convert(ARRESTS.iloc[:, ::-1]))) == list(expected.cluster)


def test_an_enum_keeps_its_order():
    iris, levels = datasets.load("iris"), ["virginica", "setosa", "versicolor"]
    table = pl.from_pandas(iris.astype({"Species": str})).cast({"Species": pl.Enum(levels)})
    iris["Species"] = iris["Species"].cat.reorder_categories(levels)
    pd.testing.assert_frame_equal(*(fit(x, cluspcamix).attcatcoord for x in (table, iris)))


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
@pytest.mark.parametrize("function", [cluspca, clusmca, cluspcamix])
def test_the_row_names_of_a_csv_file_are_never_analysed(read, function):
    for table in (ARRESTS, ARRESTS.set_axis(range(1, 51))):
        with pytest.raises(DataError, match="index_col=0"):
            fit(read(io.StringIO(table.to_csv())), function)


def test_a_later_write_changes_no_label():
    rows, columns = np.arange(100, 150), np.arange(10, 14)
    found = fit(
        pd.DataFrame(ARRESTS.to_numpy(), *(pd.Index(x, copy=False) for x in (rows, columns)))
    )
    rows[:], columns[:] = 0, 0
    assert list(found.cluster.index) == list(found.odata.index) == list(range(100, 150))
    assert list(found.attcoord.index) == [10, 11, 12, 13]


def test_a_huge_range_is_refused():
    with pytest.raises(ArgumentError, match="nclusrange may hold at most 1,000"):
        tuneclus(ARRESTS, range(2, 10**9))
