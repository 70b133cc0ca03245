"""Partitions as matrices. Labels count from 0."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Labels = NDArray[np.intp]


def indicators(codes: Labels, count: int | None = None) -> Floats:
    """A 0/1 column for each code. The row of a gap, coded -1, is all zero."""
    count = int(codes.max()) + 1 if count is None else count
    return (codes[:, None] == np.arange(count)).astype(float)


def group_means(values: Floats, labels: Labels, count: int | None = None) -> Floats:
    """A row for each group. That of an empty group is zero."""
    members = indicators(labels, count)
    return members.T @ values / np.maximum(members.sum(axis=0), 1)[:, None]


def between_factor(values: Floats, labels: Labels) -> Floats:
    """A matrix with a row for each group, whose cross-products are the scatter between them."""
    return group_means(values, labels) * np.sqrt(np.bincount(labels))[:, None]


def sum_of_squares(values: Floats) -> float:
    return float(np.square(values).sum())


def same_partition(one: Labels, other: Labels) -> bool:
    pairs = set(zip(one.tolist(), other.tolist(), strict=True))
    return len(pairs) == len(set(one.tolist())) == len(set(other.tolist()))
