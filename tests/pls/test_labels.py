"""The quick ways of labelling must give what the usual constructors give."""

import pickle

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from clustrd_py import labels


@pytest.mark.parametrize(
    "rows",
    [
        pd.RangeIndex(2),
        pd.Index(["a", "a"]),
        pd.Index([0.5, np.nan]),
        pd.CategoricalIndex(["v", "u"]),
        pd.date_range("2020-01-01", periods=2),
        pd.date_range("2020-01-01", periods=2, tz="UTC"),
        pd.MultiIndex.from_tuples([("a", 1), ("b", 2)]),
    ],
)
def test_a_cube_is_an_ordinary_data_array(rows):
    values, axes = np.arange(4.0).reshape(2, 1, 2), {"response": ["y"], "model": ["1", "2"]}
    cube = labels.cube(values, row=rows, **axes)
    coords = {dim: np.array(names, object) for dim, names in axes.items()}
    usual = xr.DataArray(values, {"row": rows.to_flat_index().to_numpy(), **coords})
    for found in (cube, pickle.loads(pickle.dumps(cube))):
        xr.testing.assert_identical(found, usual)
        xr.testing.assert_identical(found.sel(model="2"), usual.sel(model="2"))
        assert found.row.dtype == usual.row.dtype


def test_naming_one_tables_labels_leaves_the_next_alone():
    first = labels.table(np.zeros((1, 1)), ["a"], ["b"])
    first.index.name = first.columns.name = "mine"
    second = labels.table(np.zeros((1, 1)), ["a"], ["b"])
    assert (second.index.name, second.columns.name) == (None, None)
