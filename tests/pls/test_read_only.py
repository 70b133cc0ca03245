"""Whatever a user does to what a model hands out, the model stays as it was."""

import contextlib
import copy
import pickle
import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from clustrd_py import ArgumentError, pls
from clustrd_py.fields import fields_of
from clustrd_py.pls.formula.table import Variables

METHODS = "coef fitted resid predict model_frame model_matrix model_response rows predictors"
COPIES = {
    "as fitted": lambda model: model,
    "pickled": lambda model: pickle.loads(pickle.dumps(model, 4)),
    "copied": copy.deepcopy,
}
pytestmark = pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")


def validated(table):
    table.iloc[2, 1] = np.nan
    more = {"na_action": "exclude", "subset": list(range(11)), "x": True, "y": True}
    return pls.plsr("Y ~ X", 2, data=table, scale=True, validation="LOO", jackknife=True, **more)


def weighted(table):
    more = {"weights": table["w"], "Y_add": "Z", "lower": [0.4], "upper": [0.4]}
    fit = pls.cppls("Y ~ X", 2, data=table, scale=np.arange(1.0, 5), **more)
    return pls.crossval(fit, [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]])


def restored(table):
    fit = pls.pcr("Y ~ X", 2, data=table)
    fields = {name: getattr(fit, name) for name in fields_of(pls.Mvr)}
    return pls.from_arrays(fields, pls.ModelCall("pcr", {"formula": "Y ~ X", "data": table}))


MODELS = {
    "validated": validated,
    "weighted": weighted,
    "restored": restored,
    "without data": lambda table: pls.plsr("Y ~ X", 2, data=table, model=False),
    "of matrices": lambda table: pls.widekernelpls_fit(table["X"], table["Y"], 2),
}


def reachable(value, path="fit"):
    """Everything under public names, the parts of a thing before the thing itself."""
    if isinstance(value, Variables):  # it shows the data only to the formula
        return
    if isinstance(value, Mapping):
        for key in list(value):
            yield from reachable(value[key], f"{path}[{key}]")
    elif isinstance(value, list | tuple):
        for at, item in enumerate(value):
            yield from reachable(item, f"{path}[{at}]")
    if type(value).__module__.startswith("clustrd_py"):
        for name in public_names(value):
            member = getattr(value, name)
            with contextlib.suppress(ArgumentError):  # for want of the data
                member = member() if name in METHODS.split() else member
            if not callable(member):
                yield from reachable(member, f"{path}.{name}")
    yield path, value


def public_names(value):
    return [name for name in dir(value) if not name.startswith("_")]


def contents(model):
    found = {}
    for path, value in reachable(model):
        if isinstance(value, pd.DataFrame | pd.Series):
            found[path] = repr([value.to_numpy().tolist(), value.axes])
        elif isinstance(value, np.ndarray | xr.DataArray):
            found[path] = repr([np.asarray(value).tolist(), getattr(value, "coords", None)])
        else:
            found[path] = re.sub(r" at 0x\w+", "", repr(value))
    return found


def try_to_change(value):
    def attempt(change, *arguments):
        with contextlib.suppress(AttributeError, TypeError, ValueError):
            change(*arguments)

    if isinstance(value, pd.DataFrame | pd.Series):
        attempt(value.iloc.__setitem__, 0, 99)
        for axis in value.axes:
            axis.name = "changed"
    elif isinstance(value, pd.Index):
        value.name = "changed"
    elif isinstance(value, np.ndarray | xr.DataArray):
        attempt(value.__setitem__, ..., 99)
    elif isinstance(value, list | dict | set):
        value.clear()
    elif type(value).__module__.startswith("clustrd_py"):
        for name in public_names(value):
            if not callable(getattr(value, name)):
                attempt(setattr, value, name, None)
                attempt(delattr, value, name)


@pytest.mark.parametrize("copied", COPIES)
@pytest.mark.parametrize("kind", MODELS)
def test_nothing_reachable_changes_a_model(several, kind, copied):
    model = MODELS[kind](several)
    before = contents(model)
    assert {"fit.arrays.residuals", "fit.dimnames.row", "fit.scores"} <= before.keys()
    model = COPIES[copied](model)
    for _, value in reachable(model):
        try_to_change(value)
    assert contents(model) == before


def test_arrays_first_made_after_pickling_are_read_only(several):
    model = COPIES["pickled"](pls.plsr("Y ~ X", 2, data=several))
    for name in ("coefficients", "scores", "Yscores", "fitted_values", "residuals"):
        with pytest.raises(ValueError, match="read-only"):
            getattr(model.arrays, name)[0] = 0


def test_the_users_arrays_stay_writable(several):
    X, Y, scale = np.array(several["X"]), np.array(several["Y"]), np.ones(4)
    fit = pls.plsr("Y ~ X", 2, data={"X": X, "Y": Y}, scale=scale, model=False)
    pls.nipals_fit(X, Y, 2, center=False)
    fields = {name: copy.deepcopy(getattr(fit.arrays, name, None)) for name in fields_of(pls.Fit)}
    pls.from_arrays(fields | {"method": "kernelpls"}, pls.ModelCall("plsr", {}), X=X)
    assert all(array.flags.writeable for array in (X, Y, scale, fields["scores"]))
