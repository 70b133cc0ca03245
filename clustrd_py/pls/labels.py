"""R's names for components, models and segments, and the numbers that select them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from clustrd_py.arguments import MOST_LISTED, short_range, whole_number
from clustrd_py.errors import ArgumentError

INTERCEPT = "(Intercept)"


def component_labels(comps: Iterable[int]) -> list[str]:
    return [f"Comp {a}" for a in comps]


def model_labels(sizes: Iterable[int]) -> list[str]:
    return [f"{a} comps" for a in sizes]


def segment_labels(count: int) -> list[str]:
    return [f"Seg {j}" for j in range(1, count + 1)]


def counts(name: str, value: Any, most: int, least: int = 1) -> list[int]:
    """One or several component numbers, which count from 1."""
    values = np.ravel(short_range(name, value, max(most + 1, MOST_LISTED))).tolist()
    if len(values) > max(most + 1, MOST_LISTED):
        raise ArgumentError(f"{name} lists {len(values):,} numbers from {least} to {most}.")
    if not values:
        raise ArgumentError(f"{name} is empty. Give numbers from {least} to {most}.")
    return [whole_number(name, number, least, most) for number in values]


def one_size(most: int, ncomp: Any) -> int:
    """The size of one model, which is by default the largest."""
    return most if ncomp is None else whole_number("ncomp", ncomp, 1, most)


def chosen_numbers(most: int, ncomp: Any, comps: Any = None, least: int = 1) -> list[int]:
    """The components ``comps`` if given, as in R; else the model sizes ``ncomp``; else all."""
    if comps is not None:
        return counts("comps", comps, most)
    if ncomp is None:
        return list(range(1, most + 1))
    return counts("ncomp", ncomp, most, least)
