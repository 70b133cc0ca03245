"""Results declare their fields once, and nothing that a user does afterwards can change them."""

import contextlib
import copy
import pickle
from dataclasses import FrozenInstanceError
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from clustrd_py import (
    ArgumentError,
    Partition,
    clusmca,
    cluspca,
    cluspcamix,
    global_bootclus,
    local_bootclus,
    tuneclus,
)
from clustrd_py.cluster.results.dimnames import ClusterDimnames
from clustrd_py.fields import fields_of
from parity.suite.families.clustrd.cases import blobs, mixture, survey

pytestmark = pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")

NUMBERS, FACTORS, MIXED = blobs(1, 31, 5), survey(2, 47, 5), mixture(3, 41)
FEW = {"nstart": 2, "seed": 1}
FIT = "obscoord, attcoord, centroid, cluster, criterion, size, odata, nstart"
# Each call, its data, and the fields that its result prints, in R's order.
CALLS = {
    "cluspca": (lambda data: cluspca(data, 3, 2, **FEW), NUMBERS, f"{FIT}, scale, center"),
    "clusmca": (lambda data: clusmca(data, 3, 2, **FEW), FACTORS, FIT),
    "cluspcamix": (
        lambda data: cluspcamix(data, 3, 2, **FEW),
        MIXED,
        f"{FIT}, scale, center, attcatcoord",
    ),
    "tuneclus": (
        lambda data: tuneclus(data, **FEW),
        NUMBERS,
        "clusobjbest, nclusbest, ndimbest, critbest, critgrid, crit, cluasw",
    ),
    "global": (
        lambda data: global_bootclus(data, nboot=2, **FEW),
        NUMBERS,
        "nclusrange, clust1, clust2, index1, index2, rand, moc",
    ),
    "local": (
        lambda data: local_bootclus(data, 3, nboot=2, **FEW),
        NUMBERS,
        "nclus, cluster, clust1, clust2, index1, index2, Jaccard",
    ),
}


def arrays_of(result):
    """Each field that is an array, also of a tuning's best fit."""
    for name in fields_of(type(result)):
        value = getattr(result, name)
        if isinstance(value, Partition):
            yield from arrays_of(value)
        elif hasattr(value, "shape"):
            yield value


def snapshot(result):
    return [(copy.deepcopy(value), repr(value)) for value in arrays_of(result)]


def assert_unchanged(result, before):
    for value, (old, printed) in zip(arrays_of(result), before, strict=True):
        assert value.equals(old)
        assert repr(value) == printed


def write_to(value):
    """In each way that pandas and xarray offer. A refusal is as good as a write to a copy."""
    first, last = (0,) * value.ndim, (-1,) * value.ndim
    cells = getattr(value, "iloc", value)

    def overwrite_column(at):
        column = value.iloc[:, at].array
        column[:] = column[0]

    writes = [
        lambda: cells.__setitem__(first if value.ndim > 1 else 0, value.to_numpy()[last]),
        lambda: value.to_numpy().fill(-7),
        lambda: value.values.fill(-7),
        *(partial(overwrite_column, at) for at in range(value.shape[1] if value.ndim == 2 else 0)),
        lambda: value.__imul__(2),
        lambda: setattr(value.index, "name", "renamed"),
        lambda: setattr(value.columns, "name", "renamed"),
        lambda: value.pop(value.columns[0]),
    ]
    for write in writes:
        with contextlib.suppress(ValueError, TypeError, AttributeError):
            write()


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("pickled", [False, True])
def test_writing_to_a_field_never_changes_the_result(name, pickled):
    function, data, _ = CALLS[name]
    result = function(data)
    before = snapshot(result)
    if pickled:
        result = pickle.loads(pickle.dumps(result))
    for value in arrays_of(result):
        write_to(value)
    for field in fields_of(type(result)):
        with pytest.raises(FrozenInstanceError):
            setattr(result, field, None)
    assert_unchanged(result, before)


def test_the_clusters_can_be_edited_in_a_table_and_the_fit_stays():
    fit = cluspca(NUMBERS, 3, 2, **FEW)
    table = NUMBERS.copy()
    table["segment"] = fit.cluster
    table.loc[table.index[0], "segment"] = 9
    for own in (fit.cluster, fit.fitted("classes"), fit.predict()):
        own.iloc[0] = 9
    assert fit.cluster.max() == 3


@pytest.mark.parametrize("name", CALLS)
def test_changing_the_input_before_any_field_is_read_changes_nothing(name):
    function, data, _ = CALLS[name]
    rows = np.arange(len(data)) * 10
    before = snapshot(function(data.set_axis(rows.copy())))
    data = data.copy().set_axis(pd.Index(rows, copy=False))
    result = function(data)
    rows[:] = 0
    write_to(data)
    assert_unchanged(result, before)


def test_changing_an_array_under_the_input_changes_no_result():
    values = NUMBERS.to_numpy(copy=True)
    for data in (values, pd.DataFrame(values, copy=False)):
        values[:] = NUMBERS
        fit, tuning = cluspca(data, 3, 2, **FEW), tuneclus(data, **FEW)
        values[:] = 0
        assert np.array_equal(fit.odata, NUMBERS)
        assert np.array_equal(tuning.clusobjbest.odata, NUMBERS)


@pytest.mark.parametrize("name", CALLS)
def test_fields_have_their_declared_axes_and_print_in_rs_order(name):
    function, data, listed = CALLS[name]
    result, lengths = function(data), {}
    assert repr(result).endswith(f"Available output:\n{listed}")
    for field in fields_of(type(result)).values():
        shape = getattr(getattr(result, field.name), "shape", ())
        for axis, length in zip(field.axes, shape, strict=True):
            assert axis == "position" or lengths.setdefault(axis, length) == length


def test_reading_a_table_copies_nothing_and_keeps_no_other_start_alive():
    fit = cluspca(NUMBERS, 3, 2, **FEW)
    for name in ("obscoord", "centroid"):
        assert np.shares_memory(getattr(fit, name), getattr(fit, name))
        assert getattr(fit.arrays, name).base is None


def test_a_partition_needs_no_starts_and_no_axes():
    data = pd.DataFrame({"x": [1.0, 2, 9]}, list("abc"))
    arrays = SimpleNamespace(
        cluster=np.array([1, 1, 2]),
        size=np.array([2, 1]),
        criterion=0.5,
        odata=data,
        method="by eye",
        differs_from_r=(),
        may_differ_from_r=(),
    )
    partition = Partition(arrays, ClusterDimnames({"row": data.index}))
    assert partition.fitted().to_dict() == {"a": 1, "b": 1, "c": 2}
    assert data.join(partition.cluster).columns.tolist() == ["x", "cluster"]
    assert repr(partition).startswith("Solution with 2 clusters of sizes 2 (66.7%), 1 (33.3%).")
    assert repr(partition).endswith("cluster, criterion, size, odata")
    assert "Clustering vector" in repr(partition.summary())
    with pytest.raises(ArgumentError, match="mth must be one of 'classes'"):
        partition.fitted("centers")
    assert isinstance(clusmca(FACTORS, 3, 2, **FEW), Partition)
