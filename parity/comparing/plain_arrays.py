"""Scales and forms for arrays of which nothing is known but their values."""

from dataclasses import replace

import numpy as np

from clustrd_py.rbase.factors import factor
from parity.comparing.measure import Scale
from parity.comparing.pair import Pair
from parity.comparing.values import Array

# Among numbers that may share their units, this share of the largest is rounding error.
_ROUNDING = 1e-14


def set_scale(pair: Pair, name: str, *, shared_units: bool, axis: int = -1) -> None:
    """Each slice along ``axis`` has its own scale, and so has a row far smaller than the rest."""
    limit = pair.measured(name).tolerance.limit
    if pair.theirs[name].is_text or not limit:
        return
    sizes = np.abs(np.nan_to_num(pair.theirs[name].values, posinf=0.0, neginf=0.0))
    across = (axis % sizes.ndim,) if sizes.ndim > 1 else ()
    columns = Scale(tuple(set(range(sizes.ndim)) - set(across))).largest(sizes)
    with np.errstate(over="ignore"):  # such a row must have half the digits asked for
        own = np.minimum(columns, Scale(across).largest(sizes) / min(limit, 1.0) ** 0.5)
    least = min(_ROUNDING / limit, 1.0) * (sizes.max(initial=0.0) if shared_units else columns)
    pair.scale_only(name, np.maximum(own, least), along=())


def as_column(vector: Array) -> Array:
    return replace(vector, values=vector.values[:, None], names=(*vector.names, None))


def label_ranks(labels: Array) -> Array:
    """Labels of any kind as 1, 2, 3 in their own order."""
    flat = labels.values.ravel()
    if labels.levels is None:
        codes = factor(flat).codes
    else:
        codes = np.array([-1 if label is None else labels.levels.index(label) for label in flat])
    ranks = np.where(codes < 0, np.nan, codes + 1.0).reshape(labels.values.shape)
    return Array("integer", ranks, labels.names)
