"""Every kind of edit, in every field of every kind of saved fit, makes it fail its audit.

An edit may pass only in a place that the report lists as not checked. AUDIT_EDITS is the number
of edits to try on each fit, or "all". AUDIT_FITS may name a folder that make.R has written to.
"""

import copy
import os
import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from clustrd_py import read_r
from clustrd_py.rfiles.fits import find_fits
from parity.auditing.evidence import bare
from parity.auditing.names import names_on
from parity.auditing.regression import refits
from parity.reports.audit.findings import Outcome
from parity.suite.sabotage.results import broken

EVERY = os.environ.get("AUDIT_EDITS") == "all"
FOLDER = os.environ.get("AUDIT_FITS")
FILES = ["genuine", "hard", *["defects", "undetermined"] * (not FOLDER)]
EDITS_OF_A_FIT = 1
# Settings and bookkeeping, which are no results.
NO_RESULTS = ("nstart", "fit.time", "nobjOrig", "na.action", "smallNorm", "call", "terms")
TABLES = ("odata", "model")
BY_PREDICTOR = ("coefficients", "projection", "scale", "x")


def edits(fit, path=()):
    """Each as the path to a field, the kind of edit, and the field's new value."""
    items = fit.items() if isinstance(fit, dict) else enumerate(fit)
    for name, value in items:
        if name in NO_RESULTS or isinstance(value, bool | str | None):
            continue
        if name == "segments":
            yield (*path, name), "a label moved", with_rows_traded(value)
        elif isinstance(value, dict | list):
            yield from edits(value, (*path, name))
        else:
            own = {"odata": of_table, "model": of_table, "critgrid": of_grid}.get(name)
            of_values = own(value) if own else of_array(value, name)
            for kind, new in [*of_values, *renamed(name, value, fit)]:
                yield (*path, name), kind, new
            if name == "cluster" and np.max(value) > 1:
                labels = np.array(value)
                labels.flat[7] = labels.flat[7] % labels.max() + 1
                yield (*path, name), "a label moved", with_values(value, labels)


def of_array(value, name):
    """Rounding error alone is not changed. A coefficient can be real however small it is."""
    values = np.array(value, float, ndmin=1)
    sizes = np.where(np.isfinite(values), np.abs(values), 0)
    least = 0 if name in BY_PREDICTOR else np.maximum(1e-9 * sizes.max(axis=0, initial=0), 1e-12)
    real = np.where(sizes > least, values, 0)
    for kind, new in broken(bare(values), bare(real)):
        yield kind, with_values(value, new.values)


def of_table(table):
    """One value of the first column of numbers, and one of the first of categories."""
    numeric = np.array([dtype.kind in "fi" for dtype in table.dtypes])
    for at in (np.flatnonzero(kinds)[0] for kinds in (numeric, ~numeric) if kinds.any()):
        column, new = table.iloc[:, at].copy(), same_attributes(table, table.copy())
        if numeric[at] and column.dtype.kind == "f":
            column.iloc[3 + column.iloc[3:].notna().argmax()] += 1e-2 * column.std()
        else:
            column.iloc[3] = next(x for x in column.dropna() if x != column.iloc[3])
        new.isetitem(at, column)
        yield "data changed", new


def of_grid(grid):
    """R's grid is text."""
    new = grid.astype(object).map(lambda cell: cell and f"{float(cell) * 1.01 + 0.002:.3f}")
    yield "scaled", new


def renamed(name, value, fit):
    for axis, names in enumerate(names_on(value)):
        if not names or (name in TABLES and not is_repeated(name, value, axis, fit)):
            continue
        others = {"a name changed": ("other", *names[1:]), "names reversed": names[::-1]}
        for kind, labels in others.items():
            if labels != names:
                yield kind, with_names(value, axis, list(labels))


def is_repeated(name, table, axis, fit):
    """The data's names can be checked only if a result has them too."""
    if name == "model":
        return axis == 0
    names = next(iter(names_on(fit["attcoord" if axis else "obscoord"])), None)
    return bool(names) and names[0] != "1" and table.shape[axis] > 1


def with_rows_traded(segments):
    new, keys = copy.deepcopy(segments), list(segments if isinstance(segments, dict) else range(2))
    first, second = (np.array(new[key], float, ndmin=1) for key in keys[:2])
    first[0], second[0] = second[0], first[0] if len(first) > 1 else second[0]
    new[keys[0]], new[keys[1]] = first, second
    return new


def with_values(value, values):
    if isinstance(value, pd.DataFrame):
        return pd.DataFrame(values, *value.axes)
    if isinstance(value, pd.Series):
        return pd.Series(values, value.index)
    return values.item() if np.isscalar(value) else value.copy(data=values)


def with_names(value, axis, labels):
    if isinstance(value, pd.DataFrame | pd.Series):
        return same_attributes(value, value.set_axis(labels, axis=axis))
    return value.assign_coords({value.dims[axis]: labels})


def same_attributes(old, new):
    vars(new).update({k: v for k, v in vars(old).items() if k.startswith("_r_")})
    return new


def changed(fit, path, value):
    fit = copy.copy(fit)
    first, *rest = path
    fit[first] = changed(fit[first], rest, value) if rest else value
    return fit


def is_declared(finding, path, kind):
    """Whether the report lists the place, and its headline owns up to it."""
    name = "$".join(str(part) for part in path if part != "clusobjbest")
    if len(path) == 3 and path[1] == "gammas":
        name = f"validation$gammas[[{path[2] + 1}]]"
    if (
        "name" in kind and "all fields" not in finding.not_checked
    ):  # they carry nothing, so the headline need not mention them
        return f"names of {name}" in finding.not_checked
    listed = name in finding.not_checked or "all fields" in finding.not_checked
    if name in TABLES:  # they are taken as true, and show only through the results
        listed = "Not checked in full" in finding.headline or listed
    return listed and ("Not checked" in finding.headline or finding.verdict is Outcome.NOT_CHECKED)


@pytest.fixture(autouse=True)
def each_call_made_once(monkeypatch):
    """Most edits leave the call as it was, and its reference is slow."""
    made, make = {}, refits._sides

    def remembered(*calls, **options):
        key = pickle.dumps((calls, options))
        return made.get(key) or made.setdefault(key, make(*calls, **options))

    monkeypatch.setattr(refits, "_sides", remembered)


@pytest.mark.parametrize("family", ["pls", "clustrd"])
@pytest.mark.parametrize("file", FILES)
def test_an_edited_fit_does_not_hold(files, judge, file, family):
    content = read_r(Path(FOLDER or files) / f"{file}.rds", fits=False)
    random, tally, missed = np.random.default_rng(1), Counter(), []
    for place in (x for x in find_fits([content]) if (x.kind == "mvr") == (family == "pls")):
        every = list(edits(place.fields))
        count = None if EVERY else int(os.environ.get("AUDIT_EDITS", EDITS_OF_A_FIT))
        for at in random.permutation(len(every))[:count]:
            path, kind, value = every[at]
            finding = judge(changed(place.fields, path, value))
            if finding.verdict is Outcome.FAILS:
                tally["does not hold"] += 1
            elif is_declared(finding, path, kind):
                tally[f"listed as not checked: {'names' if 'name' in kind else 'values'}"] += 1
            else:
                missed.append(f"{place.path} {path} {kind}: {finding.verdict}. {finding.headline}")
    print(f"\n{file}, {family}: {dict(tally)}, missed: {len(missed)}", *missed, sep="\n")
    assert not missed
    assert tally.total()
    assert file not in ("genuine", "hard") or tally["does not hold"] > 0.9 * tally.total()
