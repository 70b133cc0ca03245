"""Comparisons up to sign, rotation or labelling, for arrays from any port of any R function.

Each side is an array, or a dict of linked arrays. The transform is estimated from the first of
``theirs``, and that one transform is applied to all of ``ours``.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import choice, real_number
from parity.checks.printed import Overlay, overlays
from parity.comparing.fields import Fields
from parity.comparing.mixed_tables import by_column, holds_text_and_numbers, is_table
from parity.comparing.pair import Pair
from parity.comparing.plain_arrays import as_column, label_ranks, set_scale
from parity.comparing.tolerances import TOLERANCES, Tolerance
from parity.comparing.values import Array, as_table, to_array
from parity.comparing.verdicts import CaseResult
from parity.errors import UsageError
from parity.reports.report import Report

Limit = float | str
Axes = int | Mapping[str, int | None]

_DEFAULT = "decomposition"


def compare_arrays(
    ours: Any, theirs: Any, *, tolerance: Limit = _DEFAULT, negligible: float = 0.0
) -> Report:
    """Compare as they stand, each column on its own scale and by its own type.

    Args:
        ours: an array or a table, or a dict of them.
        theirs: the same of the other program, whose values set the scales. A table from
            ``parity.printed`` is matched to the digits that it shows.
        tolerance: the largest relative error that passes, or a row of the table of tolerances.
        negligible: differences up to this size pass, as in a column that is zero but for rounding.

    Returns:
        A report with a verdict for each array. It is true if all agree.

    Examples:
        >>> from parity import compare_arrays
        >>> bool(compare_arrays({"p": [0.001], "sales": [1e9]}, {"p": [0.9], "sales": [1e9]}))
        False
    """
    ours, theirs = _named(ours), _named(theirs)
    printed = overlays(ours, theirs)
    ours, theirs = by_column(ours, theirs)
    for name in ours.keys() & theirs.keys():
        if tolerance == _DEFAULT and _are_long_integers(ours[name], theirs[name]):
            ours[name], theirs[name] = _as_digits(ours[name]), _as_digits(theirs[name])
    pair = _pair(ours, theirs, tolerance)
    for name, table in theirs.items():
        set_scale(pair, name, shared_units=not is_table(table))
        if limit := pair.measured(name).tolerance.limit:
            pair.scale_only(name, real_number("negligible", negligible, 0) / limit)
    return _printed_report("values", pair, printed, tolerance, negligible)


def compare_signs(
    ours: Any, theirs: Any, *, axis: Axes = -1, tolerance: Limit = _DEFAULT
) -> Report:
    """Compare two results whose components may differ in sign.

    Args:
        ours: an array or a table, or a dict of them that one transform must hold for.
        theirs: the same of the other program. The transform is estimated from its first array.
            A table from ``parity.printed`` is matched to the digits that it shows.
        axis: the axis along which the components run. A dict gives one for each array, and None
            for an array that must not change. A vector that stands alone is one component.
        tolerance: the largest relative error that passes, or a row of the table of tolerances.

    Returns:
        A report with a verdict for each array. It is true if all agree.

    Examples:
        >>> import parity
        >>> parity.compare_signs([[1.0, -2.0], [3.0, 4.0]], [[1.0, 2.0], [3.0, -4.0]]).ok
        True
    """
    ours, theirs = _named(ours), _named(theirs)
    printed = overlays(ours, theirs)
    pair = _pair(ours, theirs, tolerance)
    reference, links = _links(pair, axis)
    if all(array.values.ndim == 1 for array in pair.theirs.values()):
        for side in (pair.ours, pair.theirs):
            side |= {name: as_column(array) for name, array in side.items()}
        links = dict.fromkeys(links, 1)
    pair.flip(reference, links)
    return _printed_report("signs", _by_component(pair, links), printed, tolerance)


def compare_rotation(
    ours: Any,
    theirs: Any,
    *,
    blocks: Iterable[Sequence[int]] | None = None,
    axis: Axes = -1,
    tolerance: Limit = _DEFAULT,
) -> Report:
    """Compare two results whose components may differ by an orthogonal rotation.

    Args:
        ours: an array or a table, or a dict of them that one transform must hold for.
        theirs: the same of the other program. The transform is estimated from its first array.
        blocks: lists of the positions of components that may be mixed, such as ``[[0, 1]]``. By
            default all may.
        axis: the axis along which the components run. A dict gives one for each array, and None
            for an array that must not change.
        tolerance: the largest relative error that passes, or a row of the table of tolerances.

    Returns:
        A report with a verdict for each array. It is true if all agree.

    Examples:
        >>> import parity
        >>> parity.compare_rotation([[0.6, 0.8], [-1.6, 1.2]], [[1.0, 0.0], [0.0, 2.0]]).ok
        True
    """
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
    return _report("rotation", _by_component(pair, links))


def compare_labels(
    ours: Any, theirs: Any, *, axis: Axes = 0, tolerance: Limit = _DEFAULT
) -> Report:
    """Compare two clusterings whose clusters may have other names.

    Args:
        ours: a label for each row, or a dict of those labels and of arrays, such as the centroids,
            that list the clusters in the order of their labels.
        theirs: the same of the other program, with the labels first.
        axis: the axis along which those arrays list the clusters. A dict gives one for each, and
            None for an array that must not change.
        tolerance: the largest relative error that passes, or a row of the table of tolerances.

    Returns:
        A report with a verdict for each array. It is true if all agree.

    Examples:
        >>> import parity
        >>> parity.compare_labels([0, 0, 1, 2], ["b", "b", "c", "a"]).ok
        True
    """
    pair = _pair(ours, theirs, tolerance)
    reference, links = _links(pair, axis)
    for side in (pair.ours, pair.theirs):
        if reference in side:
            side[reference] = label_ranks(side[reference])
    del links[reference]
    pair.relabel(reference, links, any_sizes=True)
    for name in pair.theirs.keys() - {reference}:
        set_scale(pair, name, shared_units=not is_table(_named(theirs)[name]))
    return _report("labels", pair)


def _are_long_integers(*sides: Any) -> bool:
    """Such as identifiers. R would hold them as doubles, which can lose their last digits."""
    arrays = (to_array(side) for side in sides)
    if not any(not x.is_text and (np.abs(x.values) >= 2**31).any() for x in arrays):
        return False
    return all(pd.api.types.infer_dtype(_exact(side).ravel()) == "integer" for side in sides)


def _as_digits(whole_numbers: Any) -> Array:
    exact = _exact(whole_numbers)
    digits = exact.astype(str).astype(object)
    digits[pd.isna(exact)] = None
    return replace(to_array(whole_numbers), type="character", values=digits)


def _exact(x: Any) -> Any:
    """The values as Python's own objects, since NumPy makes floats of integers that have gaps."""
    x = as_table(x)
    return np.array(x.astype(object) if hasattr(x, "astype") else x, object, ndmin=1)


def _by_component(pair: Pair, links: Mapping[str, int]) -> Pair:
    for name in pair.theirs:
        set_scale(pair, name, shared_units=True, axis=links.get(name, -1))
    return pair


def _named(side: Any) -> dict[str, Any]:
    return {str(k): v for k, v in side.items()} if isinstance(side, Mapping) else {"value": side}


def _fields(side: Any) -> Fields:
    arrays = _named(side)
    if mixed := [name for name, array in arrays.items() if holds_text_and_numbers(array)]:
        raise UsageError(
            f"{mixed[0]} holds both text and numbers. Pass its numeric columns, and compare the "
            "rest with compare_arrays."
        )
    fields = {name: to_array(array) for name, array in arrays.items()}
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
        counts = a.type == "integer" and tolerance == _DEFAULT  # these have no rounding
        if (b.type == "integer" and not counts) or (b.type == "factor" and a.type != "factor"):
            b = replace(b, type="character" if b.is_text else "double", levels=None)
        pair.theirs[name] = b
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


def _printed_report(
    kind: str, pair: Pair, printed: Mapping[str, Overlay], tolerance: Limit, negligible: float = 0.0
) -> Report:
    """As ``_report``, where some of the fields may be printed tables."""
    for name, overlay in printed.items():
        limit = 0.0 if tolerance == _DEFAULT else pair.measured(name).tolerance.limit
        overlay.as_printed(pair, name, limit, real_number("negligible", negligible, 0))
    report = _report(kind, pair)
    (case,) = report.cases
    fields = (printed[f.name].worded(f) if f.name in printed else f for f in case.fields)
    return replace(report, cases=(replace(case, fields=tuple(fields)),))
