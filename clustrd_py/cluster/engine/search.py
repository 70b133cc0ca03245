"""The multi-start driver that all methods share.

Starts advance in batches, a round at a time, so each method is a few lines of array algebra
with a leading axis for the starts. The batches depend only on the problem, never on ``n_jobs``.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Protocol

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


class State(NamedTuple):
    """Where each start of a batch stands after a round."""

    labels: Labels  # (starts, n)
    scores: Floats  # (starts, n, d)
    centres: Floats  # (starts, k, d)
    axes: Floats  # (starts, d, m)
    loss: Floats
    departures: NDArray[np.bool_]  # (starts, len(Method.entries)): where R would have erred

    @classmethod
    def plain(
        cls, labels: Labels, scores: Floats, centres: Floats, axes: Floats, loss: Floats
    ) -> "State":
        """The state of a method that never departs from R."""
        return cls(labels, scores, centres, axes, loss, np.zeros((len(labels), 0), bool))

    def take(self, which: Any) -> "State":
        return State(*(part[which] for part in self))


class Method(Protocol):
    """One way of alternating between k-means and a choice of axes."""

    design: Design
    # The register entries that `State.departures` reports.
    entries: tuple[str, ...]
    # The size of the terms that cancel in the loss, which sets how exactly it is known.
    loss_scale: float
    # The order of the matrix that each round decomposes.
    order: int

    def start(self, labels: Labels, k: int, uniforms: Floats) -> State: ...

    def step(self, state: State) -> State: ...

    def goes_on(self, before: State, after: State, rounds: int) -> NDArray[np.bool_]: ...

    def runs_with(self, k: int) -> bool:
        """Whether R carries on with a start that uses only ``k`` of the labels."""


@dataclass(frozen=True)
class Finish:
    """The end of start ``number``, as a state with no leading axis."""

    number: int
    state: State

    def beats(self, other: "Finish", loss_scale: float) -> bool:
        gain = float(other.state.loss - self.state.loss)
        if abs(gain) > TIED_LOSS * (abs(float(other.state.loss)) + loss_scale):
            return gain > 0
        return self.number < other.number


@dataclass(frozen=True)
class Search:
    """The best start, each start's loss (NaN if not eligible), and the entries that applied."""

    best: State
    losses: Floats
    entries: frozenset[str]
    number: int = 0  # of the best start

    def as_tandem(self, criterion: float) -> "Search":
        """With the criterion that R reports, whose first start always wins (C6)."""
        entries = self.entries | {"C6"} if self.number else self.entries
        return replace(self, best=self.best._replace(loss=np.array(criterion)), entries=entries)


def search(
    method: Method,
    starts: Starts,
    *,
    count: int,
    loses_clusters: bool,
    as_r: bool,
    n_jobs: int | None,
) -> Search:
    """Run the first ``count`` starts and keep the best.

    Where the method ``loses_clusters``, R goes on with fewer clusters from a start that happens
    to miss a label (C12). Such a start runs as in R, but only wins under ``as_r``.
    """
    run = partial(_run_batch, method, starts, "shrink" if loses_clusters else "keep")
    winners, losses, entries = _run_all(run, method, starts, count, n_jobs)
    in_r = _best(winners.values(), method)
    if in_r and (as_r or len(in_r.state.centres) == starts.k):
        return Search(in_r.state, losses, entries, in_r.number)
    if starts.k not in winners:
        run = partial(_run_batch, method, starts, "refill")
        winners, losses, entries = _run_all(run, method, starts, count, n_jobs)
    best = winners[starts.k]
    return Search(best.state, losses, entries | {"C12"}, best.number)


def refine(method: Method, state: State) -> State:
    """Run one start to its end."""
    return next(_descend(method, state))[1].take(0)


def is_large(design: Design, k: int, starts: int) -> bool:
    """Whether this many starts are worth spreading over several cores."""
    return starts * _round_work(design, k, k) > _WORK_PER_BATCH


def _round_work(design: Design, k: int, order: int) -> float:
    """Roughly the nanoseconds that one round of one start takes."""
    columns = design.numbers.shape[1] + design.codes.shape[1]
    return 1e4 + design.n * (columns + 20 * k) + design.width * order**2


@dataclass(frozen=True)
class _Batch:
    winners: list[Finish]  # one for each number of clusters
    losses: Floats
    departures: NDArray[np.bool_]


def _run_all(
    run: Any, method: Method, starts: Starts, count: int, n_jobs: int | None
) -> tuple[dict[int, Finish], Floats, frozenset[str]]:
    work = count * _round_work(method.design, starts.k, method.order)
    # A power of two, which the usual numbers of cores share evenly.
    parts = min(count, 2 ** int(work / _WORK_PER_BATCH).bit_length())
    batches = [range(count * at // parts, count * (at + 1) // parts) for at in range(parts)]
    workers = worker_count(n_jobs, large=parts > 1)
    winners: dict[int, Finish] = {}
    losses, departed = [], np.zeros(len(method.entries), bool)
    for batch in run_tasks(run, batches, count=parts, workers=workers, label="starts"):
        losses.append(batch.losses)
        departed |= batch.departures
        for finish in batch.winners:
            k = len(finish.state.centres)
            if k not in winners or finish.beats(winners[k], method.loss_scale):
                winners[k] = finish
    entries = frozenset(id_ for id_, met in zip(method.entries, departed, strict=True) if met)
    return winners, np.concatenate(losses), entries


def _run_batch(method: Method, starts: Starts, missing_labels: str, numbers: range) -> _Batch:
    labels, uniforms = starts.make(numbers)
    used = np.full(len(numbers), starts.k)
    if missing_labels != "keep":
        for at, row in enumerate(labels):
            used[at] = _close_gaps(row, starts.k if missing_labels == "refill" else 0)
    winners, losses = [], np.full(len(numbers), np.nan)
    departures = np.zeros(len(method.entries), bool)
    for k in sorted(set(used.tolist())):
        if k != starts.k and not method.runs_with(k):
            continue
        group = np.flatnonzero(used == k)
        leaders = []
        for ended, state in _descend(method, method.start(labels[group], k, uniforms[group])):
            departures |= state.departures.any(axis=0)
            if k == starts.k:
                losses[group[ended]] = state.loss
            leaders.append(_leader(numbers.start + group[ended], state, method))
        winners.append(_best(leaders, method))
    return _Batch([winner for winner in winners if winner], losses, departures)


def _descend(method: Method, state: State) -> Iterator[tuple[NDArray[np.intp], State]]:
    """Yield the starts as they stop. As in R, the last round stands even if it was worse."""
    running, rounds = np.arange(len(state.loss)), 0
    while True:
        stop_if_abandoned()
        rounds += 1
        after = method.step(state)
        goes_on = method.goes_on(state, after, rounds)
        if not goes_on.any():
            yield running, after
            return
        if not goes_on.all():
            yield running[~goes_on], after.take(~goes_on)
            running, after = running[goes_on], after.take(goes_on)
        state = after


def _leader(numbers: NDArray[np.intp], state: State, method: Method) -> Finish:
    losses = state.loss
    tied = losses <= losses.min() + TIED_LOSS * (abs(losses.min()) + method.loss_scale)
    at = int(tied.argmax())
    return Finish(int(numbers[at]), state.take(at))


def _best(finishes: Iterable[Finish], method: Method) -> Finish | None:
    best = None
    for finish in finishes:
        if best is None or finish.beats(best, method.loss_scale):
            best = finish
    return best


def _close_gaps(labels: Labels, at_least: int) -> int:
    """Renumber in place without gaps, split the largest clusters up to ``at_least``; count."""
    sizes = np.bincount(labels)
    if not sizes.all():
        labels[:] = (np.cumsum(sizes > 0) - 1)[labels]
    used = int(np.count_nonzero(sizes))
    for label in range(used, at_least):
        largest = np.flatnonzero(labels == np.bincount(labels).argmax())
        labels[largest[::2]] = label
    return max(used, at_least)
