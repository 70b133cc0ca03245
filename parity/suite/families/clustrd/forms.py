"""Bring both sides to one form, and align signs and labels.

R's containers vary with the method: a matrix here, a data frame or a bare vector there, with
columns called X1, Comp.1 or nothing. Ours are always tables with columns Dim.1, Dim.2, ...
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from parity.extend import Array, CallPair, Fields, to_array
from parity.references.clustrd.defects import COORDINATES
from parity.references.clustrd.names import syntactic
from parity.references.clustrd.stability import ExpectedStability
from parity.references.expected import NoReference, Refusal
from parity.suite.families.clustrd.asked import coding_of, options_of
from parity.suite.families.clustrd.scales import scale_fit


def align_fit(pair: CallPair, at: str = "") -> None:
    _as_matrices(pair, at)
    _label_rows(pair, at)
    pair.relabel(at + "cluster", {at + "centroid": 0, "cluasw": 0})
    _align_signs(pair, at)
    scale_fit(pair, pair.step, at)


def align_tuning(pair: CallPair) -> None:
    _numeric_grid(pair.theirs)
    align_fit(pair, "clusobjbest.")
    pair.scale("cluasw", 1.0)
    pair.scale(["critgrid", "critbest"], 1e-3, along=())


def align_bootstrap(pair: CallPair) -> None:
    """Clusters are numbered by their sizes in a fit, so those that tie there may trade numbers."""
    for side in (pair.ours, pair.theirs):
        _split_partitions(side)
    pair.scale(["rand", "moc", "Jaccard"], 1.0)
    if not (different := pair.different()):
        return
    try:
        expected = pair.reference.results[pair.step]
    except (Refusal, NoReference):
        return
    assert isinstance(expected, ExpectedStability)
    for place, refit in expected.refits.items():
        if (name := expected.name_of(place)) in different:
            _renumber(pair, name, refit.fit.solution.sizes)
    if expected.assessed and "Jaccard" in different:
        _order_overlaps(pair, expected.assessed.solution.sizes)


def _as_matrices(pair: CallPair, at: str) -> None:
    for name in COORDINATES:
        if (ours := pair.ours.get(at + name)) and (theirs := pair.theirs.get(at + name)):
            values = theirs.values
            if values.ndim == 1 and name == "centroid" and len(values) == 1:
                values = np.tile(values, (1, ours.values.shape[-1]))  # R's bare 0 for one cluster
            elif values.ndim == 1:
                values = values[:, None]
            dimensions = tuple(f"Dim.{number + 1}" for number in range(values.shape[1]))
            rows = None if name == "centroid" else theirs.names[0]
            pair.theirs[at + name] = replace(theirs, values=values, names=(rows, dimensions))
    if (labels := pair.theirs.get(at + "cluster")) and labels.values.ndim == 2:
        # R's fallback for empty clusters gives a column, and that can be the last word.
        pair.theirs[at + "cluster"] = labels.reshaped(len(labels.values))


def _label_rows(pair: CallPair, at: str) -> None:
    """Where R drops the data's labels or respells them, the port must have the data's own."""
    coded = coding_of(pair.step)
    if coded is None:
        for name in {at + "attcoord", at + "attcatcoord"} & pair.theirs.keys():
            columns = getattr(pair.step.arguments["data"], "columns", [])
            if syntactic(columns) != list(map(str, columns)):
                pair.theirs[name] = _with_rows(pair.theirs[name], None)
        return
    frame, short = coded.table.frame, options_of(pair.step).mixed
    own, respelt = (coded.labels(list(x), short=short) for x in (frame, syntactic(frame)))
    shown = coded.table.numbers.shape[1] if at + "attcatcoord" in pair.theirs else len(own)
    for name, labels, in_r in [
        ("obscoord", frame.index, ()),
        ("cluster", frame.index, ()),
        ("attcoord", own[:shown], respelt[:shown]),
        ("attcatcoord", own[shown:], respelt[shown:]),
    ]:
        theirs = pair.theirs.get(at + name)
        if theirs and len(theirs.values) == len(labels):
            numbered = tuple(str(row + 1) for row in range(len(labels)))
            if theirs.names[0] in (None, numbered, tuple(in_r)):
                rows = to_array(pd.Series(0, labels)).names[0]
                pair.theirs[at + name] = _with_rows(theirs, rows or numbered)


def _with_rows(array: Array, rows: Any) -> Array:
    return replace(array, names=(rows, *array.names[1:]))


def _align_signs(pair: CallPair, at: str) -> None:
    """Align the signs by the scores, or by the loadings where a dimension's scores are zero."""
    names = [at + "obscoord", at + "attcoord"]
    for side in (pair.ours, pair.theirs):
        parts = [side[n].values for n in names if n in pair.ours and n in pair.theirs]
        parts = [part for part in parts if part.ndim == 2 and part.dtype == float and part.size]
        if len({part.shape[1] for part in parts}) == 1:
            scores, *loadings = parts
            both = np.vstack([1e6 * scores / (np.linalg.norm(scores) or 1), *loadings])
            side["(signs)"] = Array("double", both, (None, None))
    pair.flip("(signs)", {"(signs)": 1} | {at + name: 1 for name in COORDINATES})
    for side in (pair.ours, pair.theirs):
        side.pop("(signs)", None)


def _numeric_grid(fields: Fields) -> None:
    """R's grid is text: a factor for each number of dimensions, with blanks."""
    names = [name for name in fields if name.startswith("critgrid[X")]
    if not names:
        return
    columns = [fields.pop(name) for name in names]
    values = np.array([[float(cell or "nan") for cell in column.values] for column in columns]).T
    dimensions = tuple(name.removeprefix("critgrid[X").removesuffix("]") for name in names)
    fields["critgrid"] = Array("double", values, (columns[0].names[0], dimensions))


def _split_partitions(fields: Fields) -> None:
    for name in [name for name in fields if name.startswith("clust")]:
        if fields[name].values.ndim == 1:
            continue
        array = fields.pop(name)
        for at in np.ndindex(array.values.shape[1:]):
            place = "".join(f".{position + 1}" for position in at)
            fields[name + place] = Array("integer", array.values[:, *at], (None,))


def _renumber(pair: CallPair, name: str, sizes: Any) -> None:
    if name not in pair.ours or name not in pair.theirs:
        return
    ours, theirs = pair.ours[name].values, pair.theirs[name].values
    if ours.shape != theirs.shape or not np.isin([ours, theirs], np.arange(len(sizes)) + 1).all():
        return
    if (sizes[ours.astype(int) - 1] == sizes[theirs.astype(int) - 1]).all():
        pair.relabel(name, {}, any_sizes=True)


def _order_overlaps(pair: CallPair, sizes: Any) -> None:
    from scipy.optimize import linear_sum_assignment

    ours, theirs = pair.ours.get("Jaccard"), pair.theirs.get("Jaccard")
    if not (ours and theirs and ours.values.shape == theirs.values.shape):
        return
    if ours.values.shape[1:] != sizes.shape:
        return
    unlike = (~np.isclose(theirs.values[:, :, None], ours.values[:, None])).sum(axis=0)
    costs = np.where(sizes[:, None] == sizes, unlike - np.eye(len(sizes)) / 2 / len(sizes), np.inf)
    order = linear_sum_assignment(costs)[1]
    if (order != np.arange(len(order))).any():
        pair.ours["Jaccard"] = ours.with_values(ours.values[:, order])
        pair.note("Clusters of equal size were put in one order on both sides.")
