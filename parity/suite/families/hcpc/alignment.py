"""What may differ between two results of HCPC without meaning anything."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from parity.comparing.fields import matches
from parity.extend import Array, CallPair, Defect, Fields, Pair, Part, to_array
from parity.references.trees.hcpc import CLUSTERS, PlainClustering
from parity.suite.families import catdes
from parity.suite.families.hcpc import trees

_CLUSTER, _TREE = "data_clust[clust]", "call.t.tree"
_OF_HEIGHTS = ("call.t.within", "call.t.inert_gain", "call.t.quot", f"{_TREE}.height")
_OF_A_CLUSTER = re.compile(r"(desc_\w+(?:\.\w+)?\.)(\d+)")


def align(pair: CallPair) -> None:
    if _CLUSTER not in pair.ours or _CLUSTER not in pair.theirs:
        return
    expected = trees.expected_of(pair)
    has_axes = any(matches(name, "desc_axes") for name in pair.theirs)
    if pair.step.arguments.get("kk", np.inf) < np.inf and trees.is_with_r(pair) and not has_axes:
        trees.drop(pair, ["desc_axes"])  # R gives none with kk
    _in_one_form(pair)
    _rows_in_one_order(pair)
    leaves = [str(x) for x in (expected.leaves if expected else _texts(pair.ours, "labels"))]
    for side in (pair.ours, pair.theirs):
        _tree_by_leaf(side, leaves)
    if expected and trees.is_with_r(pair):
        _allow_for_rounding(pair, expected)
    elif expected and not expected.is_gathered:
        trees.hold_to_rule(pair, (_CLUSTER, f"{_TREE}.joins"))
    if trees.is_with_r(pair) and pair.measured(_CLUSTER).wrong.any():
        trees.drop(pair, ["desc_*"])
        for name in {_CLUSTER, "call.X[clust]"} & pair.theirs.keys():  # their number may differ too
            pair.theirs[name] = replace(pair.theirs[name], type="character")
        pair.note("The clusters differ, so their descriptions are not compared.")
    _set_scales(pair)


def explain(pair: CallPair) -> None:
    if not (expected := trees.expected_of(pair)) or _CLUSTER not in pair.theirs:
        return
    trees.explain_tree(pair, expected, f"{_TREE}.joins", *_OF_HEIGHTS, "call.bw_before_consol")
    asked = len(expected.parts["data_clust"]["clust"].cat.categories)
    made, gains = len(pair.theirs[_CLUSTER].levels or ()), expected.tree.height[::-1]
    if made < asked and np.ptp(gains[made - 1 : asked]) <= 1e-9 * gains[made - 1]:
        reach = dict.fromkeys((*CLUSTERS, "call.bw_before_consol"), Part.WHOLE)
        pair.r_is_wrong(Defect("F27", reach), f"R made {made} clusters, and not {asked}.")


def _texts(side: Fields, name: str) -> list[str]:
    return list(map(str, side[f"{_TREE}.{name}"].values)) if f"{_TREE}.{name}" in side else []


def _rows(array: Array) -> tuple[str, ...]:
    return array.names[0] or tuple(map(str, range(len(array.values))))


def _take(array: Array, order: Any) -> Array:
    rows = tuple(_rows(array)[at] for at in order)
    return replace(array, values=array.values[order], names=(rows, *array.names[1:]))


def _in_one_form(pair: CallPair) -> None:
    """R spells axes in two ways, gives a lone paragon as a table, and numbers rows from 1."""
    pair.theirs = {name.replace("X[Dim ", "X[Dim."): x for name, x in pair.theirs.items()}
    theirs, ours = pair.theirs, pair.ours
    for name, array in theirs.items():
        if name.startswith("desc_ind") and array.values.ndim == 2:
            theirs[name] = replace(array, values=array.values[0], names=array.names[1:])
    own, other = (set(_rows(side[_CLUSTER])) for side in (ours, theirs))
    if own == other or not all(label.isdigit() for label in own):
        return
    new = {str(int(label) + 1): label for label in own}
    is_gathered = len(_texts(theirs, "labels")) < len(other)
    for name, array in theirs.items():
        if matches(name, "desc_ind") and not array.names[0]:
            continue  # in one dimension R does not name a cluster's only row
        if matches(name, ["data_clust", "desc_ind"] + ["call.X"] * (not is_gathered)):
            rows = tuple(new.get(label, label) for label in _rows(array))
            theirs[name] = replace(array, names=(rows, *array.names[1:]))
        elif name == f"{_TREE}.labels" and not is_gathered:
            theirs[name] = array.with_values(
                np.array([new.get(x, x) for x in array.values], object)
            )


def _rows_in_one_order(pair: CallPair) -> None:
    """The order of the rows becomes one field, so that it does not hide their values."""
    for part, anchor in (("data_clust", "order_of_rows"), ("call.X", "call.order_of_leaves")):
        if f"{part}[clust]" not in pair.ours.keys() & pair.theirs.keys():
            continue
        for side in (pair.ours, pair.theirs):
            side[anchor] = to_array(list(_rows(side[f"{part}[clust]"])))
            for name in [name for name in side if matches(name, part)]:
                side[name] = _take(side[name], np.argsort(_rows(side[name]), kind="stable"))


def _tree_by_leaf(side: Fields, leaves: list[str]) -> None:
    """Number the leaves alike on both sides."""
    names = [f"{_TREE}.{name}" for name in ("labels", "merge", "order", "height")]
    if not side.keys() >= set(names) or sorted(_texts(side, "labels")) != sorted(leaves):
        return
    labels, merge, order, height = (side[name].values for name in names)
    place_of = {label: at for at, label in enumerate(leaves)}
    places = np.array([place_of[label] for label in labels])
    pairs = trees.pairs_of(merge, places.tolist())
    if pairs is None or len(height) != len(pairs) or sorted(order) != [*range(1, len(leaves) + 1)]:
        return
    del side[names[0]]
    side[f"{_TREE}.joins"] = trees.joins(pairs, height)
    side[names[1]] = to_array(
        np.where(merge < 0, -1 - places[np.abs(merge).astype(int) - 1], merge)
    )
    side[names[2]] = to_array(places[order.astype(int) - 1])


def _allow_for_rounding(pair: CallPair, expected: PlainClustering) -> None:
    """Leave out what the reference finds to be rounding's choice in R, and to decide nothing."""
    first = expected.tree.x[:, 0]
    is_tied = len(np.unique(first)) < len(first)
    if is_tied or expected.is_free[0]:
        trees.drop(pair, ["call.order_of_leaves"])
    if is_tied or expected.is_free[0] or not expected.tree.is_only_order:
        trees.drop(pair, [f"{_TREE}.merge", f"{_TREE}.order"])
    if expected.is_free[0]:
        _renumber(pair)
    pair.scale("call.X[Dim*", np.abs(expected.tree.x).max())
    for axis in np.flatnonzero(expected.is_free) + 1:
        if pair.measured(f"call.X[Dim.{axis}]").differs or np.ptp(
            expected.tree.x[:, axis - 1]
        ) < 1e-7 * np.ptp(first):
            _without_axis(pair, f"Dim.{axis}")
    for kind, distances in expected.distances.items():
        for number, listed in expected.parts["desc_ind"][kind].items():
            if (name := f"desc_ind.{kind}.{number}") in pair.theirs:
                own = tuple(map(str, listed.index))
                pair.theirs[name] = _unless_tied(pair.theirs[name], own, distances.rename(str))


def _renumber(pair: CallPair) -> None:
    """The numbers of the clusters follow the sign of the first axis."""
    ours, theirs = pair.ours[_CLUSTER], pair.theirs[_CLUSTER]
    couples = set(zip(theirs.values, ours.values, strict=False))
    new = dict(couples)
    if not len(couples) == len(new) == len(set(new.values())):
        return
    for name in {_CLUSTER, "call.X[clust]"} & pair.theirs.keys():
        array = pair.theirs[name]
        pair.theirs[name] = array.with_values(np.array([new.get(x) for x in array.values], object))
    found = {name: _OF_A_CLUSTER.fullmatch(name) for name in pair.theirs}
    pair.theirs = {
        f"{x[1]}{new.get(x[2])}" if x else name: pair.theirs[name] for name, x in found.items()
    }


def _without_axis(pair: CallPair, axis: str) -> None:
    pair.note(f"Rounding picks the direction of {axis} in R, so it is not compared.")
    trees.drop(pair, [f"call.X[{axis}]"])
    for side in (pair.ours, pair.theirs):
        for name in [name for name in side if name.startswith("desc_axes")]:
            if kept := [at for at, row in enumerate(_rows(side[name])) if row != axis]:
                side[name] = _take(side[name], kept)
            else:
                del side[name]


def _unless_tied(theirs: Array, own: tuple[str, ...], distances: Any) -> Array:
    """R's list under the reference's labels, if each of its rows is as far as the one there."""
    other = _rows(theirs)
    if not len(own) == len(other) == len(set(other)) or not {*own, *other} <= set(distances.index):
        return theirs
    gaps = np.abs(distances[list(own)].to_numpy() - distances[list(other)].to_numpy())
    return replace(theirs, names=(own,)) if gaps.max() <= 1e-9 * distances.max() else theirs


def _set_scales(pair: CallPair) -> None:
    scores = [x.values for name, x in pair.theirs.items() if name.startswith("call.X[Dim")]
    pair.scale(("call.X[Dim*", "desc_ind"), max((np.abs(x).max() for x in scores), default=0))
    # catdes knows its tables by their columns, so it is shown no others.
    tables: Any = Pair({}, {k: x for k, x in pair.theirs.items() if k.startswith("desc_")}, {})
    tables.ours, tables.scale_only, tables.note = pair.ours, pair.scale_only, pair.note
    catdes.align(tables)
