"""Kennard and Stone's choice of calibration rows, which covers the space of the data evenly."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.alignment import in_row_order, named_rows
from clustrd_py.arguments import choice, flag, real_number, whole_number
from clustrd_py.columns import name_rows, quote_some
from clustrd_py.display import Printable, Summary
from clustrd_py.errors import ArgumentError, ArgumentTypeError, DataError
from clustrd_py.fields import Field
from clustrd_py.parallel import run_tasks
from clustrd_py.pls.algorithms.problem import EPS, Array, Rows
from clustrd_py.pls.formula.functions import LEARNERS
from clustrd_py.pls.inputs import Values, Whole, Wholes
from clustrd_py.pls.matrices import gaps_in
from clustrd_py.pls.preprocessing import Standardisation, training_matrix
from clustrd_py.tables import row_labels

_CELLS_AT_ONCE = 2**22
# Squared distances that agree to this share are tied, so that rounding never decides.
_TIE = 1e-11


@dataclass(frozen=True, eq=False, repr=False)
class KennardStone(Printable):
    """The rows that ``kennard_stone`` chose, and those that it left."""

    _chosen: Rows
    _rows: pd.Index
    _scores: Array | None

    @Field[Rows]()
    def model(self) -> Rows:
        """The positions of the calibration rows, from 0, in the order in which they were chosen."""
        return self._chosen.copy()

    @Field[Rows]()
    def test(self) -> Rows:
        """The positions of the other rows."""
        return np.delete(np.arange(len(self._rows)), self._chosen)

    @Field[pd.DataFrame | None]("row", "component", optional=True)
    def pc(self) -> pd.DataFrame | None:
        """With ``pc``, the scores between which distances were taken."""
        if self._scores is None:
            return None
        names = [f"PC{j + 1}" for j in range(self._scores.shape[1])]
        return labels.table(self._scores.copy(), self._rows, names)

    def _printed(self) -> Summary:
        parts = {"model": self.model, "test": self.test}
        lines = (f"{k}: {len(at)} rows ({quote_some(self._rows[at])})" for k, at in parts.items())
        return Summary(("Kennard-Stone split", *lines))


def kennard_stone(
    X: Values,
    k: Whole,
    metric: str = "mahal",
    pc: float | None = None,
    group: Values | None = None,
    center: bool = True,
    scale: bool = False,
    init: Wholes | None = None,
) -> KennardStone:
    """Choose calibration rows that are far apart, as prospectr's ``kenStone`` does.

    It starts from the two most distant rows, and then keeps adding the row that is farthest from
    all those chosen. A tie goes to the earlier row. No matrix of all distances is made.

    Args:
        X: the spectra or other numbers, with no gaps.
        k: the number of rows to choose.
        metric: "mahal" for Mahalanobis distances, or "euclid". With more columns than rows,
            "mahal" needs ``pc``.
        pc: take distances on this many principal components. A number below 1 is the share of
            the variance that they must explain.
        group: a label for each row. The rows of a group are chosen together, which may give more
            than ``k``.
        center: centre the columns for the principal components.
        scale: scale them too.
        init: the rows to start from: positions, or a pandas ``Index`` of labels.

    Returns:
        The positions of the rows chosen as ``.model``, and of the others as ``.test``.

    Examples:
        >>> from clustrd_py import pls
        >>> split = pls.kennard_stone([[0, 0], [1, 1], [9, 9], [4, 5], [8, 8]], 3, "euclid")
        >>> split.model.tolist(), split.test.tolist()
        ([2, 0, 3], [1, 4])
    """
    matrix = training_matrix("X", X)
    points, rows, n = matrix.values, matrix.rows, len(matrix.rows)
    if (gaps := gaps_in("X", points, rows)) is not None:
        raise DataError(f"X has gaps in {name_rows(rows, gaps)}. Fill them, or drop those rows.")
    if (k := whole_number("k", k, 2)) >= n:
        raise ArgumentError(f"k must leave a row to test, so it must be below {n}, not {k}.")
    whiten = choice("metric", metric, ("mahal", "euclid")) == "mahal"
    center, scale = flag("center", center), flag("scale", scale)
    own_labels = row_labels(X)
    groups, first = _groups(group, rows, own_labels), _first_rows(init, n, k, own_labels)
    if pc is not None:  # R's prcomp, which starts with R's scale
        points = _principal_scores(LEARNERS["scale"](points, center, scale).apply(points, rows), pc)
    elif scale and not whiten:
        raise ArgumentError("scale applies to the principal components. Give pc, or use stdize(X).")
    centred = points - np.median(points, axis=0)  # so that an offset costs no digits
    if whiten:
        whitener = _whitener(centred)
        points, centred = points @ whitener, centred @ whitener
    if len(chosen := _choose(centred, k, first, groups)) == n:
        raise ArgumentError(
            f"The groups that give k={k} rows hold all {n}, and leave none to test. Use a smaller "
            "k, or smaller groups."
        )
    return KennardStone(chosen, rows, None if pc is None else points)


class _Distances:
    """Squared distances between centred rows."""

    def __init__(self, points: Array) -> None:
        self.points, self.squares = points, np.vecdot(points, points)

    def between(self, these: Any, those: Any = slice(None)) -> Array:
        products = self.points[these] @ self.points[those].T
        return np.asarray(self.squares[these, None] + self.squares[those] - 2 * products)

    def first_largest(self, distances: Array) -> int:
        best = distances.argmax()
        return int(np.argmax(distances >= distances[best] * (1 - _TIE) - _TIE * self.squares[best]))

    def end_of_diameter(self) -> int:
        """The first row of the most distant pair."""
        radii = np.sqrt(self.squares)
        found = np.sqrt(max(self.between([radii.argmax()]).max(), 0.0))
        # By the triangle inequality, a row near the centre cannot beat a pair already found.
        outer = np.flatnonzero(radii + radii.max() >= found * (1 - 1e-6))
        blocks = np.array_split(outer, min(len(outer) ** 2 // _CELLS_AT_ONCE + 1, len(outer)))
        task = partial(self._farthest, outer)
        farthest = np.full(len(radii), -np.inf)
        parts = run_tasks(task, blocks, count=len(blocks), workers=1, label="Distances")
        farthest[outer] = np.concatenate(list(parts))
        return self.first_largest(farthest)

    def _farthest(self, those: Rows, these: Rows) -> Array:
        return np.asarray(self.between(these, those).max(axis=1))


def _choose(points: Array, k: int, first: list[int], groups: Rows | None) -> Rows:
    distances = _Distances(points)
    if len(first) < 2:
        (end,) = first or [distances.end_of_diameter()]
        away = distances.between([end])[0]
        away[end] = -np.inf
        other = distances.first_largest(away)
        first = [end, other] if first else [other, end]
    nearest = np.full(len(points), np.inf)
    chosen: list[int] = []
    while True:
        if groups is not None:
            first = np.flatnonzero(np.isin(groups, groups[first])).tolist()
        for row in first:
            np.minimum(nearest, distances.between([row])[0].clip(0), out=nearest)
        nearest[first], chosen = -np.inf, chosen + first
        if len(chosen) >= k:
            return np.array(chosen, np.intp)
        first = [distances.first_largest(nearest)]


def _principal_scores(X: Array, pc: Any) -> Array:
    U, lengths, _ = np.linalg.svd(X, full_matrices=False)
    if 0 < real_number("pc", pc) < 1:
        pc = 1 + np.count_nonzero(np.cumsum(lengths**2) < pc * (lengths @ lengths))
    rank = np.count_nonzero(lengths > EPS * max(X.shape) * lengths[0])
    if (count := whole_number("pc", pc)) > rank:
        raise ArgumentError(f"pc must be at most {rank}, the rank of X, not {count}.")
    scores = U[:, :count] * lengths[:count]
    largest = scores[np.abs(scores).argmax(axis=0), np.arange(count)]
    return np.asarray(scores * np.sign(largest))  # LAPACK's own signs differ between machines


def _whitener(X: Array) -> Array:
    """The matrix that turns the rows' Mahalanobis distances into Euclidean ones."""
    n, p = X.shape
    if n > p:
        scale = np.asarray(Standardisation.learn(X).scale)
        _, lengths, axes = np.linalg.svd((X - X.mean(axis=0)) / scale, full_matrices=False)
        if lengths[-1] > 1e-10 * lengths[0]:
            whiten = (axes / scale).T / lengths * np.sqrt(n - 1)
            left, _, right = np.linalg.svd(whiten)  # of all its rotations, R has the symmetric one
            return np.asarray(whiten @ (left @ right).T)
    raise DataError(
        f"Mahalanobis distances need independent columns, which the {p} columns of these {n} rows "
        "are not. Use principal components, as with pc=0.99, or metric='euclid'."
    )


def _groups(group: Any, rows: pd.Index, own_labels: pd.Index | None) -> Rows | None:
    if group is None:
        return None
    if isinstance(group, str):
        raise ArgumentTypeError(f"group must be a label for each row, as in table[{group!r}].")
    values = np.asarray(in_row_order("group", group, own_labels), object).ravel()
    if len(values) != len(rows):
        raise ArgumentError(f"group has {len(values)} values, but X has {len(rows)} rows.")
    codes: Rows = pd.factorize(values)[0]
    if (codes < 0).any():
        raise DataError(f"group is missing in {name_rows(rows, codes < 0)}. Give each row a group.")
    return codes


def _first_rows(init: Any, n: int, k: int, own_labels: pd.Index | None) -> list[int]:
    if init is None:
        return []
    if isinstance(init, pd.Index) and (named := named_rows("init", init, own_labels)) is not None:
        init = named
    first = list(
        dict.fromkeys(whole_number("init", at, 0, n - 1) for at in np.ravel(init).tolist())
    )
    if len(first) > k:
        raise ArgumentError(f"init holds {len(first)} rows, which is more than k={k}.")
    return first
