"""The arguments that ``mvr`` and its wrappers share: their order, defaults and descriptions."""

from __future__ import annotations

import inspect
from typing import Any

from clustrd_py.arguments import Seed
from clustrd_py.pls.inputs import Data, Folds, Values, Whole


def read_arguments(
    formula: str,
    ncomp: Whole | None = None,
    Y_add: str | Values | None = None,
    data: Data | None = None,
    subset: str | Values | slice | None = None,
    na_action: str | None = None,
    method: str | None = None,
    scale: bool | Values = False,
    center: bool = True,
    validation: str | None = "none",
    model: bool = True,
    x: bool = False,
    y: bool = False,
    *,
    segments: Folds = 10,
    segment_type: str = "random",
    length_seg: Whole | None = None,
    jackknife: bool = False,
    trace: bool = False,
    weights: str | Values | None = None,
    seed: Seed = None,
    n_jobs: int | None = None,
    as_r: bool | str = False,
    **options: Any,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Every shared argument by name, and the method's own options."""
    given = locals()
    return {name: given[name] for name in DEFAULTS}, options


DEFAULTS = {
    name: parameter.default
    for name, parameter in inspect.signature(read_arguments).parameters.items()
    if name != "options"
}

DOCSTRING = """{summary}

Args:
    formula: such as "y ~ NIR", "y ~ ." or "cbind(a, b) ~ msc(NIR) + batch".
    ncomp: the number of components. By default as many as the data allow.
    Y_add: for cppls, additional responses that guide the components: a column's name, or an array.
    data: a pandas, polars or Arrow table, or a dict of arrays.
    subset: the rows to use: flags, positions from 0, row labels as an index, or a condition such
        as "age > 30".
    na_action: for rows with gaps: "omit" (the default) drops them, "exclude" also gives them NaN
        in ``fitted()`` and ``resid()``, "fail" refuses, and "pass" (NIPALS's default) keeps them.
    method: {methods}
    scale: True divides X by its standard deviations, in each fold anew. Or give the divisors.
    center: subtract the means of the predictors and of the responses.
    validation: "none", "CV" for cross-validation, or "LOO" for leave-one-out.
    model: False keeps no copy of the data, so that ``crossval`` and ``update`` need them again.
    x: keep the predictor matrix, as ``fit.x``.
    y: keep the responses, as ``fit.y``.
    segments: for "CV", the number of segments, or a list with the row positions of each.
    segment_type: how rows are assigned to segments: "random", "consecutive" or "interleaved".
    length_seg: the number of rows in a segment, in place of the number of segments.
    jackknife: keep the coefficients of each fold, for ``var_jack`` and ``jack_test``.
    trace: print the numbers of the segments.
    weights: for cppls, a weight for each row: a column's name, or an array.
    seed: for random segments: R's ``set.seed`` just before the call, or an ``RRandom`` stream.
    n_jobs: how many folds to fit at once; -1 uses all cores. It never changes a result.
    as_r: give R's numbers where they are wrong: for NIPALS with gaps, and for the weights and the
        Y scores of cppls. The name of a release of pls, such as "2.8-5", gives that release's.
    **options: {options}

Returns:
    The fitted model. With ``method="model.frame"`` nothing is fitted, and the result is a table
    of the formula's variables.

Examples:
    >>> from clustrd_py import datasets, pls
    >>> cars = datasets.load("mtcars")
{example}
"""


def is_default(name: str, value: Any) -> bool:
    """Whether a shared argument has its default value."""
    if name not in DEFAULTS:
        return False
    default = DEFAULTS[name]
    return value is default or (type(value) is type(default) and value == default)
