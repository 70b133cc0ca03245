"""e1071's ``cmeans``, with R's starts and R's stopping rule."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clustrd_py.alignment import column_positions
from clustrd_py.arguments import Seed, choice, flag, random_stream, real_number, whole_number
from clustrd_py.cluster.description.inputs import read_weights
from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.reading import Table, as_frame, read_table
from clustrd_py.cluster.results import text
from clustrd_py.cluster.results.dimnames import FitDimnames
from clustrd_py.differences import announce, in_order
from clustrd_py.errors import ArgumentError, DataError, warn
from clustrd_py.fields import Field
from clustrd_py.fuzzy.partition import FuzzyPartition, checked_m, fields_of_state
from clustrd_py.fuzzy.results import axes_of
from clustrd_py.fuzzy.search import refuse_large_memberships
from clustrd_py.fuzzy.steps import FuzzyState, state_at, weighted_means
from clustrd_py.parallel import one_blas_thread, stop_if_abandoned
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.random import RRandom
from clustrd_py.tables import independent_copy

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RELTOL = 2.0**-26


@dataclass(frozen=True)
class CMeansCall:
    """The checked arguments. The weights have a mean of 1."""

    centres: int | Floats
    m: float
    iter_max: int
    reltol: float
    weights: Floats

    def run(
        self, table: Table, stream: RRandom, verbose: bool = False
    ) -> tuple[Design, FuzzyState, int, set[str]]:
        """The last state, how many iterations failed the test, and the differences from R."""
        design = _centred(table)
        first = self.centres
        if isinstance(first, int):
            first = _random_rows(table.numbers, first, stream)
        state = state_at(design, first - design.coding.center, self.m, self.weights)
        if not np.isfinite(state.loss):
            raise DataError("x or centers has values too large to square. Change their units.")
        found = {"E10"} if self._overflows_in_r(state) else set()
        # R's test adds a constant to the error, which in tiny units would outweigh it.
        variance = design.squares.sum() / design.n
        floor = self.reltol * (variance if 0 < variance < _RELTOL else 1)
        for done in range(self.iter_max):
            stop_if_abandoned()
            before = state.loss / design.n
            state = state_at(design, weighted_means(design, state)[0], self.m, self.weights)
            error = state.loss / design.n
            if self._overflows_in_r(state):
                found.add("E10")
            settled = abs(before - error) < self.reltol * (before + floor)
            if verbose:
                print(f"Iteration: {done + 1:3}{' converged' * settled}, Error: {error:13.10f}")
            if settled:
                return design, state, done, found
            if abs(before - error) < self.reltol * (before + self.reltol):
                found.add("E13")
        return design, state, self.iter_max, found

    def _overflows_in_r(self, state: FuzzyState) -> bool:
        extremes = state.least.max() or 1, state.least.min(where=state.least > 0, initial=1)
        return bool(np.abs(np.log(extremes)).max() > (self.m - 1) * np.log(np.finfo(float).max))


@dataclass(frozen=True, eq=False, repr=False)
class CMeansFit(FuzzyPartition):
    """The result of ``cmeans``. Clusters keep the order of their starting centres."""

    options: CMeansCall
    """The arguments of the call."""

    centers = Field[pd.DataFrame]("cluster", "attribute")
    """The centres, in the units of the data."""
    iter = Field[int]()
    """The number of iterations, without the one that showed convergence."""
    withinerror = Field[float]()
    """The objective for each row: ``criterion`` over the number of rows."""

    def plot(
        self, *, objlabs: bool = False, max_labels: int | None = None, ax: Any = None
    ) -> "Axes":
        """Draw the rows on the plane that best shows the centres, and how firmly each belongs.

        Args:
            objlabs: whether to name the rows.
            max_labels: the most labels of one kind. By default 60, but a crowded map names only
                the categories and variables that contribute most.
            ax: a matplotlib Axes to draw on.

        Returns:
            The Axes of the map.

        Examples:
            >>> from clustrd_py import cmeans, datasets
            >>> cmeans(datasets.load("USArrests"), 3, seed=1).plot().get_xlabel()
            'Dim.1'
        """
        from clustrd_py.plots.maps.clusterings import plot_memberships

        design, centres = _centred(self._table), self.coded_centres
        axes = axes_of(design, centres, self.arrays.membership.sum(axis=0), min(2, design.width))
        parts = {"row": design.numbers @ axes.T, "cluster": centres @ axes.T, "attribute": axes.T}
        rows, centroids, loadings = (
            self.dimnames.label(values, axis, "dimension") for axis, values in parts.items()
        )
        return plot_memberships(
            self, rows, centroids, loadings, None, None, (True, True), objlabs, max_labels, ax
        )

    @property
    def _table(self) -> Table:
        return read_table(self.arrays.odata, "numeric")

    def _row_weights(self) -> Floats | None:
        return self.options.weights if np.ptp(self.options.weights) else None

    def _remoteness(self) -> Floats:
        own = self.arrays.centers[self.arrays.cluster - 1]
        return np.linalg.norm(self._table.numbers - own, axis=1)

    def _refitted(self, rows: NDArray[np.intp], seed: int) -> Labels:
        table = self._table
        call = replace(self.options, weights=_weights(self.options.weights[rows], table.rows))
        design, state, *_ = call.run(table.take(rows), RRandom(seed))
        return state_at(design.coding.apply(table), state.centres, self.m).labels

    def _described(self, *, with_rows: bool) -> list[text.Block]:
        return [
            f"Fuzzy c-means with {text.clusters(self.size)}, at m = {self.m:.15g}.",
            *self._cautions(),
            *text.centroids(self.centers),
            *self._fuzziness(with_rows=with_rows),
        ]


def cmeans(
    x: Any,
    centers: Any,
    iter_max: int = 100,
    verbose: bool = False,
    dist: str = "euclidean",
    method: str = "cmeans",
    m: float = 2,
    rate_par: None = None,
    weights: Any = 1,
    control: Mapping[str, float] | None = None,
    *,
    seed: Seed = None,
) -> CMeansFit:
    """Fuzzy c-means from one start, as ``e1071::cmeans`` does it.

    The columns are not scaled. ``fuzzyclus`` has many starts, takes categories, and chooses ``m``.

    Args:
        x: a table of numbers.
        centers: the number of clusters, which then start at random rows; or a starting centre for
            each, as the rows of a table.
        iter_max: the most iterations.
        verbose: print the error after each iteration.
        dist: only ``"euclidean"``.
        method: only ``"cmeans"``.
        m: the fuzziness, above 1. Too large a value merges the clusters, with a warning.
        rate_par: only None, as it belongs to R's method ``"ufcl"``.
        weights: a weight for each row.
        control: ``{"reltol": ...}``, the relative change in the error at which to stop.
        seed: a number or an ``RRandom`` stream. If None, one is picked and kept in the result.

    Returns:
        R's fields, and the partition indexes.

    Examples:
        >>> from clustrd_py import cmeans, datasets
        >>> fit = cmeans(datasets.load("iris").iloc[:, :4], 3, seed=1)
        >>> sorted(fit.size), round(fit.withinerror, 4)
        ([40, 50, 60], 0.4034)
    """
    _refuse_what_is_left_out(dist, method, rate_par)
    frame = as_frame(x, "x")
    table = read_table(frame, "numeric")
    centres = _centres(centers, table)
    refuse_large_memberships(
        "centers", centres if isinstance(centres, int) else len(centres), len(frame)
    )
    limits = whole_number("iter_max", iter_max), _reltol(control)
    call = CMeansCall(centres, checked_m(m), *limits, _weights(weights, table.rows))
    stream, seed = random_stream(seed)
    with one_blas_thread():
        design, state, iterations, found = call.run(table, stream, flag("verbose", verbose))
    if seed is None:  # R shuffles the rows, which changes nothing but the caller's stream
        stream.positions(design.n)
    values = fields_of_state(state, call.m, call.weights @ design.numbers / design.n) | {
        "centers": state.centres + design.coding.center,
        "iter": iterations,
        "withinerror": state.loss / design.n,
        "converged": iterations < call.iter_max,
        "odata": independent_copy(frame),
        "method": "cmeans",
        "seed": seed,
    }
    values["differs_from_r"] = in_order(found if np.all(values["size"]) else found | {"E11"})
    announce(found & {"E13"})
    names = FitDimnames({"row": table.rows}, table.columns, table.is_number, design.coding, False)
    fit = CMeansFit(SimpleNamespace(**values), names, state.centres, call)
    if fit.collapsed:
        warn(f"{fit._collapse} Lower m or centers, or use fuzzyclus, which chooses m.")
    return fit


def _centred(table: Table) -> Design:
    return Design.of(table, lambda counts, _: counts, scale=False)


def _random_rows(x: Floats, k: int, stream: RRandom) -> Floats:
    """If two of the rows drawn are equal, R draws again among the distinct rows."""
    drawn = x[stream.positions(len(x), k)]
    if len(_distinct(drawn)) == k:
        return drawn
    distinct = _distinct(x)
    if len(distinct) < k:
        raise ArgumentError(
            f"centers asks for {k} clusters, but x has only {len(distinct)} distinct "
            f"{'rows' if len(distinct) > 1 else 'row'}. Ask for fewer clusters."
        )
    return distinct[stream.positions(len(distinct), k)]


def _distinct(rows: Floats) -> Floats:
    return rows[np.sort(np.unique(rows, return_index=True, axis=0)[1])]


def _centres(centers: Any, table: Table) -> int | Floats:
    n, p = table.numbers.shape
    if centers is None or np.isscalar(centers):
        return whole_number("centers", centers, 2, n)
    frame = as_frame(centers, "centers")
    names = None if isinstance(centers, np.ndarray | list | tuple | pd.Series) else frame.columns
    if (places := column_positions("centers", names, table.columns)) is not None:
        frame = frame.iloc[:, places]
    if frame.shape[1] != p or not 2 <= len(frame) <= n:
        raise ArgumentError(
            f"centers must be a number, or have from 2 to {n} rows and the {p} columns of x, but "
            f"its shape is {frame.shape}."
        )
    try:
        centres = np.array(frame, np.float64, order="C")
    except (TypeError, ValueError):
        centres = np.array(np.nan)
    if not np.isfinite(centres).all():
        raise ArgumentError("centers must hold only numbers, with none missing or infinite.")
    if len(_distinct(centres)) < len(centres):
        raise ArgumentError("Two rows of centers are equal. Give each cluster its own start.")
    return centres


def _weights(weights: Any, rows: pd.Index) -> Floats:
    each = np.full(len(rows), weights) if np.isscalar(weights) else weights
    values = read_weights(each, rows, name="weights")
    values /= values.max()
    return values / values.mean()


def _reltol(control: Any) -> float:
    control = control if control is not None else {}
    if not isinstance(control, Mapping) or control.keys() - {"reltol"}:
        raise ArgumentError('control must be a dict with the one key "reltol".')
    return real_number("reltol", control.get("reltol", _RELTOL), 1e-300)


def _refuse_what_is_left_out(dist: str, method: str, rate_par: None) -> None:
    if choice("dist", dist, ["euclidean", "manhattan"]) != "euclidean":
        raise ArgumentError('dist="manhattan" is not ported. Leave dist out, or use R.')
    if choice("method", method, ["cmeans", "ufcl"]) != "cmeans":
        raise ArgumentError('method="ufcl" is not ported. Leave method out, or use R.')
    if rate_par is not None:
        raise ArgumentError('rate_par belongs to method="ufcl", which is not ported. Leave it out.')
