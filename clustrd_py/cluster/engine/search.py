"""The multi-start driver that all methods share.

Starts advance in batches, a round at a time, so each algorithm is a few lines of array algebra
with a leading axis for the starts. The batches depend only on the problem, never on ``n_jobs``.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustrd_py.cluster.engine.design import Design
from clustrd_py.cluster.engine.starts import Starts
from clustrd_py.parallel import run_tasks, stop_if_abandoned, worker_count
from clustrd_py.rbase.arrays import Floats, Labels

# Results within this share of their size are tied, and the first of them wins.
TIED_LOSS = 1e-13
# Roughly nanoseconds a round: enough to hide Python's share, and few enough to stay in cache.
_WORK_PER_BATCH = 3e6
# In shorter rounds, threads lose more in waiting for Python's lock than they gain.
_LEAST_WORK_PER_THREAD = 6e5

# What becomes of a start that leaves a label unused: it keeps the empty cluster, goes on with
# fewer clusters, or has its largest clusters split.
_UnusedLabels = Literal["keep", "drop", "refill"]


class State(NamedTuple):
    """Where each start of a batch stands after a round."""

    labels: Labels  # (starts, n)
    scores: Floats  # (starts, n, d)
    centres: Floats  # (starts, k, d)
    axes: Floats  # (starts, d, m)
    loss: Floats
    differs: NDArray[np.bool_]  # (starts, len(Algorithm.differences)): which of them applied

    @classmethod
    def plain(
        cls, labels: Labels, scores: Floats, centres: Floats, axes: Floats, loss: Floats
    ) -> "State":
        """The state of an algorithm whose rounds are always R's."""
        return cls(labels, scores, centres, axes, loss, np.zeros((len(labels), 0), bool))

    def take(self, which: Any) -> "State":
        return State(*(part[which] for part in self))


class Algorithm(ABC):
    """One way of alternating between k-means and a choice of axes. The least loss wins."""

    design: Design
    # A start stops when a round gains no more than this, or after so many rounds.
    least_gain: float
    most_rounds: int
    # The differences from R that `State.differs` reports.
    differences: tuple[str, ...] = ()
    # The size of the terms that cancel in the loss, which sets how exactly it is known.
    loss_scale = 0.0
    # The order of the matrix that each round decomposes, which sets the size of a batch.
    order = 0

    @abstractmethod
    def start(self, labels: Labels, k: int, uniforms: Floats) -> State:
        """The state before the first round, from random labels and any further uniforms."""

    @abstractmethod
    def step(self, state: State) -> State:
        """The state after one more round."""

    def goes_on(self, before: State, after: State, rounds: int) -> NDArray[np.bool_]:
        """Which starts get another round."""
        return (before.loss - after.loss > self.least_gain) & (rounds < self.most_rounds)

    def runs_with(self, k: int) -> bool:
        """Whether R carries on with a start that uses only ``k`` of the labels."""
        return False


@dataclass(frozen=True)
class _End:
    """The end of start ``number``, as a state with no leading axis."""

    number: int
    state: State

    def beats(self, other: "_End", loss_scale: float) -> bool:
        gain = float(other.state.loss - self.state.loss)
        if abs(gain) > TIED_LOSS * (abs(float(other.state.loss)) + loss_scale):
            return gain > 0
        return self.number < other.number


@dataclass(frozen=True)
class Search:
    """The outcome of a search.

    ``losses`` has one for each start, which is NaN if the start could not win. New rows are
    assigned on the best start's axes, unless there are ``assignment_axes``.
    """

    best: State
    losses: Floats
    differences: frozenset[str]
    number: int = 0  # of the best start
    assignment_axes: Floats | None = None

    def as_tandem(self, criterion: float) -> "Search":
        """With the criterion that R reports. It is the same for all starts, so R's first wins."""
        differences = self.differences | {"C6"} if self.number else self.differences
        best = self.best._replace(loss=np.array(criterion))
        return replace(self, best=best, differences=differences)


def search(
    algorithm: Algorithm,
    starts: Starts,
    *,
    count: int,
    loses_clusters: bool,
    as_r: bool,
    n_jobs: int | None,
) -> Search:
    """Run the first ``count`` starts and keep the best.

    Where the algorithm ``loses_clusters``, R goes on with fewer clusters from a start that happens
    to miss a label (C12). Such a start runs as in R, but only wins under ``as_r``.
    """
    run = partial(_run_batch, algorithm, starts, "drop" if loses_clusters else "keep")
    winners, losses, differences = _run_all(run, algorithm, starts, count, n_jobs)
    in_r = _best(winners.values(), algorithm)
    if in_r and (as_r or len(in_r.state.centres) == starts.k):
        return Search(in_r.state, losses, differences, in_r.number)
    if starts.k not in winners:
        run = partial(_run_batch, algorithm, starts, "refill")
        winners, losses, differences = _run_all(run, algorithm, starts, count, n_jobs)
    best = winners[starts.k]
    return Search(best.state, losses, differences | {"C12"}, best.number)


def refine(algorithm: Algorithm, state: State) -> State:
    """Run one start to its end."""
    return next(_descend(algorithm, state))[1].take(0)


def is_large(design: Design, k: int, nstart: int) -> bool:
    """Whether fits of this size gain by running side by side, however many there are."""
    decomposition = 2 * design.width**3  # which some methods make in every round
    return nstart * _round_work(design, k, k) + decomposition > _LEAST_WORK_PER_THREAD


def _round_work(design: Design, k: int, order: int) -> float:
    """Roughly the nanoseconds that one round of one start takes."""
    columns = design.numbers.shape[1] + design.codes.shape[1]
    return 5e3 + design.n * (columns / 2 + 10 * k) + design.width * order**2


@dataclass(frozen=True)
class _Batch:
    winners: list[_End]  # one for each number of clusters
    losses: Floats
    differs: NDArray[np.bool_]


def _run_all(
    run: Any, algorithm: Algorithm, starts: Starts, count: int, n_jobs: int | None
) -> tuple[dict[int, _End], Floats, frozenset[str]]:
    work = count * _round_work(algorithm.design, starts.k, algorithm.order)
    # A power of two, which the usual numbers of cores share evenly.
    doublings = max(int(work / _WORK_PER_BATCH).bit_length(), work > 3 * _LEAST_WORK_PER_THREAD)
    parts = min(count, 2**doublings)
    batches = [range(count * at // parts, count * (at + 1) // parts) for at in range(parts)]
    workers = worker_count(n_jobs, large=parts > 1)
    winners: dict[int, _End] = {}
    losses, differs = [], np.zeros(len(algorithm.differences), bool)
    for batch in run_tasks(run, batches, count=parts, workers=workers, label="starts"):
        losses.append(batch.losses)
        differs |= batch.differs
        for end in batch.winners:
            k = len(end.state.centres)
            if k not in winners or end.beats(winners[k], algorithm.loss_scale):
                winners[k] = end
    differences = frozenset(compress(algorithm.differences, differs))
    return winners, np.concatenate(losses), differences


def _run_batch(
    algorithm: Algorithm, starts: Starts, unused: _UnusedLabels, numbers: range
) -> _Batch:
    labels, uniforms = starts.make(numbers)
    used = np.full(len(numbers), starts.k)
    if unused != "keep":
        for at, row in enumerate(labels):
            used[at] = _renumber(row, starts.k if unused == "refill" else 0)
    winners, losses = [], np.full(len(numbers), np.nan)
    differs = np.zeros(len(algorithm.differences), bool)
    for k in sorted(set(used.tolist())):
        if k != starts.k and not algorithm.runs_with(k):
            continue
        group = np.flatnonzero(used == k)
        leaders = []
        for ended, state in _descend(algorithm, algorithm.start(labels[group], k, uniforms[group])):
            differs |= state.differs.any(axis=0)
            if k == starts.k:
                losses[group[ended]] = state.loss
            leaders.append(_leader(numbers.start + group[ended], state, algorithm))
        winners.append(_best(leaders, algorithm))
    return _Batch([winner for winner in winners if winner], losses, differs)


def _descend(algorithm: Algorithm, state: State) -> Iterator[tuple[NDArray[np.intp], State]]:
    """Yield the starts as they stop. As in R, the last round stands even if it was worse."""
    running, rounds = np.arange(len(state.loss)), 0
    while True:
        stop_if_abandoned()
        rounds += 1
        after = algorithm.step(state)
        goes_on = algorithm.goes_on(state, after, rounds)
        if not goes_on.any():
            yield running, after
            return
        if not goes_on.all():
            yield running[~goes_on], after.take(~goes_on)
            running, after = running[goes_on], after.take(goes_on)
        state = after


def _leader(numbers: NDArray[np.intp], state: State, algorithm: Algorithm) -> _End:
    losses = state.loss
    tied = losses <= losses.min() + TIED_LOSS * (abs(losses.min()) + algorithm.loss_scale)
    at = int(tied.argmax())
    return _End(int(numbers[at]), state.take(at))


def _best(ends: Iterable[_End], algorithm: Algorithm) -> _End | None:
    best = None
    for end in ends:
        if best is None or end.beats(best, algorithm.loss_scale):
            best = end
    return best


def _renumber(labels: Labels, at_least: int) -> int:
    """Number the clusters consecutively in place, and give their number.

    The largest are split until there are ``at_least`` so many.
    """
    sizes = np.bincount(labels)
    if not sizes.all():
        labels[:] = (np.cumsum(sizes > 0) - 1)[labels]
    used = int(np.count_nonzero(sizes))
    for label in range(used, at_least):
        largest = np.flatnonzero(labels == np.bincount(labels).argmax())
        labels[largest[::2]] = label
    return max(used, at_least)
