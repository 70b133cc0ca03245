"""Comparisons up to sign, rotation or labelling, for arrays from any port of any R function.

Each side is an array, or a dict of linked arrays. The transform is estimated from the first of
``theirs``, and that one transform is applied to all of ``ours``.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from clustrd_py.arguments import choice, real_number
from clustrd_py.rbase.factors import factor
from parity.errors import UsageError
from parity.fields import Fields
from parity.pair import Pair
from parity.report import Report
from parity.tolerances import TOLERANCES, Tolerance
from parity.values import Array, to_array
from parity.verdicts import CaseResult

Limit = float | str
Axes = int | Mapping[str, int | None]


def compare_arrays(ours: Any, theirs: Any, *, tolerance: Limit = "decomposition") -> Report:
    """Compare as they stand. ``tolerance`` is a relative error, or a row of the table."""
    return _report("values", _pair(ours, theirs, tolerance))


def compare_signs(
    ours: Any, theirs: Any, *, axis: Axes = -1, tolerance: Limit = "decomposition"
) -> Report:
    """Allow one sign for each component. The components run along ``axis``.

    ``axis`` may be a dict with an entry for each array: None for one that must not change.
    A vector that stands alone is one component.
    """
    pair = _pair(ours, theirs, tolerance)
    reference, links = _links(pair, axis)
    if all(array.values.ndim == 1 for array in pair.theirs.values()):
        for side in (pair.ours, pair.theirs):
            side |= {name: _as_column(array) for name, array in side.items()}
        links = dict.fromkeys(links, 1)
    pair.flip(reference, links)
    return _report("signs", pair)


def compare_rotation(
    ours: Any,
    theirs: Any,
    *,
    blocks: Iterable[Sequence[int]] | None = None,
    axis: Axes = -1,
    tolerance: Limit = "decomposition",
) -> Report:
    """Allow an orthogonal rotation of all components, or only within ``blocks`` of positions."""
    pair = _pair(ours, theirs, tolerance)
    reference, links = _links(pair, axis)
    components = range(pair.theirs[reference].values.shape[links[reference]])
    blocks = [components] if blocks is None else list(blocks)
    members = [member for block in blocks for member in np.atleast_1d(block)]
    nested = all(np.ndim(block) == 1 for block in blocks)
    if not nested or len(set(members) & set(components)) < len(members):
        raise UsageError(
            f"blocks must be lists of positions from 0 to {len(components) - 1} that do not "
            f"overlap, such as [[0, 1]], not {blocks!r}."
        )
    pair.rotate(reference, links, blocks)
    return _report("rotation", pair)


def compare_labels(
    ours: Any, theirs: Any, *, axis: Axes = 0, tolerance: Limit = "decomposition"
) -> Report:
    """Allow any renaming of clusters. Linked arrays list the clusters in order of their labels."""
    pair = _pair(ours, theirs, tolerance)
    reference, links = _links(pair, axis)
    for side in (pair.ours, pair.theirs):
        if reference in side:
            side[reference] = _ranks(side[reference])
    del links[reference]
    pair.relabel(reference, links, any_sizes=True)
    return _report("labels", pair)


def _as_column(vector: Array) -> Array:
    return replace(vector, values=vector.values[:, None], names=(*vector.names, None))


def _ranks(labels: Array) -> Array:
    """Labels of any kind as 1, 2, 3 in their own order."""
    flat = labels.values.ravel()
    if labels.levels is None:
        codes = factor(flat).codes
    else:
        codes = np.array([-1 if label is None else labels.levels.index(label) for label in flat])
    ranks = np.where(codes < 0, np.nan, codes + 1.0).reshape(labels.values.shape)
    return Array("integer", ranks, labels.names)


def _fields(side: Any) -> Fields:
    arrays = side if isinstance(side, Mapping) else {"value": side}
    fields = {str(name): to_array(array) for name, array in arrays.items()}
    if not any(array.values.size for array in fields.values()):
        raise UsageError("There is nothing to compare: one side is empty.")
    return fields


def _pair(ours: Any, theirs: Any, tolerance: Limit) -> Pair:
    pair = Pair(_fields(ours), _fields(theirs), {})
    if isinstance(tolerance, str):
        pair.tolerate("*", choice("tolerance", tolerance, TOLERANCES))
    else:
        pair.tolerate("*", Tolerance("given", real_number("tolerance", tolerance, 0), ""))
    for name in pair.ours.keys() & pair.theirs.keys():
        a, b = pair.ours[name], pair.theirs[name]
        if a.values.ndim == b.values.ndim:  # labels count only where both sides have them
            b = replace(b, names=tuple(x and y for x, y in zip(a.names, b.names, strict=True)))
        pair.theirs[name] = replace(b, type="double") if b.type == "integer" else b
    return pair


def _links(pair: Pair, axis: Axes) -> tuple[str, dict[str, int]]:
    """The array that the transform is estimated from, and the axis of each linked array."""
    axes = axis if isinstance(axis, Mapping) else dict.fromkeys(pair.theirs, axis)
    links = {name: along for name, along in axes.items() if along is not None}
    reference = next(iter(pair.theirs))
    if axes.keys() != pair.theirs.keys() or reference not in links:
        raise UsageError(
            f"axis needs an entry for each of {list(pair.theirs)}, and a number first."
        )
    for name, along in links.items():
        if along not in range(-(ndim := pair.theirs[name].values.ndim), ndim):
            raise UsageError(f"axis is {along!r}, and {name} has {ndim} dimensions.")
    return reference, links


def _report(kind: str, pair: Pair) -> Report:
    result = CaseResult(kind, tuple(pair.results()), notes=tuple(pair.notes))
    return Report(f"Comparison of {kind}", (result,))
