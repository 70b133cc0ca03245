"""The method that the elbow and the gap statistic run for each number of clusters."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import pandas as pd

from clustrd_py.arguments import whole_number
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.cluster.engine.starts import MAX_STARTS
from clustrd_py.errors import ArgumentError, ArgumentTypeError
from clustrd_py.evaluation.inputs import labels_of
from clustrd_py.parallel import stop_flag
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.kmeans import best_kmeans, distinct_rows, starting_rows
from clustrd_py.rbase.random import RRandom

# Gives a partition of the rows for which it was planned, and draws nothing.
Plan = Callable[[Floats], Labels]


@dataclass(frozen=True)
class Clusterer:
    """R's k-means, or else the user's ``function``, with the options that were given for it."""

    function: Callable[..., Any] | None
    options: dict[str, int]
    table: Table

    @classmethod
    def of(cls, function: Any, table: Table, nstart: int | None, iter_max: int | None) -> Self:
        if function is not None and not callable(function):
            raise ArgumentTypeError(
                "FUNcluster must be a function of the data and the number of clusters, or None "
                f"for k-means, not {function!r}. Pass the most clusters by name."
            )
        given = {"nstart": nstart, "iter_max": iter_max}
        options = {k: whole_number(k, v, 1, MAX_STARTS) for k, v in given.items() if v is not None}
        return cls(function, options, table)

    def most_clusters(self, name: str, value: int) -> int:
        """``value``, if the rows can be divided into so many clusters."""
        most = whole_number(name, value, 2)
        limit = min(self.table.distinct_rows(most), len(self.table.rows) - 1)
        if most > limit:
            raise ArgumentError(
                f"{name} must be at most {limit}, as the data have too few distinct rows for "
                f"{most} clusters."
            )
        return most

    def plans(self, points: Floats, ks: Iterable[int], stream: RRandom) -> list[Plan]:
        """Take from ``stream`` all that these partitions need, in R's order.

        K-means can then run anywhere. The user's function runs now, as its draws are not known.
        """
        if self.function is not None:
            return [
                partial(_found, self._of_function(self.function, points, k, stream)) for k in ks
            ]
        distinct, nstart = distinct_rows(points), self.options.get("nstart", 1)
        starts = (starting_rows(points, distinct, k, nstart, stream) for k in ks)
        return [partial(_kmeans, rows, self.options.get("iter_max", 10)) for rows in starts]

    def _of_function(
        self, function: Callable[..., Any], points: Floats, k: int, stream: RRandom
    ) -> Labels:
        rows = self.table.rows
        seed = {"seed": stream} if _takes_seed(function) else {}
        found = function(
            pd.DataFrame(points, rows, self.table.columns, copy=True), k, **self.options, **seed
        )
        return labels_of("The result of FUNcluster", found, rows)[0]


def _takes_seed(function: Callable[..., Any]) -> bool:
    """Whether it has a ``seed`` that the user has not already set."""
    seed = inspect.signature(function).parameters.get("seed")
    return seed is not None and seed.default in (None, seed.empty)


def _found(labels: Labels, points: Floats) -> Labels:
    return labels


def _kmeans(starts: Any, iter_max: int, points: Floats) -> Labels:
    return best_kmeans(points, starts, iter_max, stop_flag())
