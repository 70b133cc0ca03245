"""Fuzzy c-means with its centres held to a flat of d dimensions, from one partition.

For given memberships, the best flat is that of a PCA of the clusters' weighted means, each
weighted by its mass, and the best centres are the projections of the means on it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from clustrd_py.cluster.engine.design import Design
from clustrd_py.fuzzy.collapse import overlaps
from clustrd_py.fuzzy.steps import FuzzyState, state_at, weighted_means
from clustrd_py.parallel import stop_if_abandoned
from clustrd_py.rbase.arrays import Floats, Labels

MOST_ROUNDS = 1000
# The descent ends with a round that moves no membership by this much.
_TOLERANCE = 1e-11
# A leap that moves a membership further could land in another valley than the steps would reach.
_LONGEST_LEAP = 0.05
# Losses this close, relatively, differ by rounding alone.
_ROUNDING = 1e-14
# Past so many rounds with no gain, rounding is all that still moves the memberships.
_MOST_IDLE_ROUNDS = 30


def spread_of(centres: Floats, masses: Floats) -> tuple[Floats, Floats]:
    """The centres' weighted mean, and a factor of their scatter about it."""
    middle = masses @ centres / masses.sum()
    return middle, (centres - middle) * np.sqrt(masses)[:, None]


@dataclass(frozen=True)
class Descent:
    """The steps that lower the loss, for one design, number of dimensions and fuzziness."""

    design: Design
    d: int
    m: float

    def start(self, labels: Labels, k: int) -> FuzzyState:
        """The state with the best centres for a partition in which no cluster is empty."""
        sums, sizes = self.design.sums(labels[None], k)
        return self._state_near(sums[0] / sizes[0, :, None], sizes[0])

    def step(self, state: FuzzyState) -> FuzzyState:
        """The best centres for these memberships, and then the best memberships for those."""
        return self._state_near(*weighted_means(self.design, state))

    def rounds(self, state: FuzzyState) -> Iterator[FuzzyState]:
        """Each round is two steps and a leap along their path, if the leap lowers the loss.

        The leap is SQUAREM's (Varadhan and Roland, 2008). It spares most of the steps where the
        loss is flat, as near a collapse.
        """
        longest = 4.0
        while True:
            stop_if_abandoned()
            origin, state = state.centres, self.step(state)
            first, state = state.centres - origin, self.step(state)
            bend = state.centres - origin - 2 * first
            ahead, aside = float(np.linalg.norm(first)), float(np.linalg.norm(bend))
            length = ahead / aside if ahead < longest * aside else longest
            if ahead and length > 1.5:
                aim = origin + 2 * length * first + length**2 * bend
                landed = self.step(state_at(self.design, aim, self.m))  # back on a flat
                is_near = _moved(state, landed) < _LONGEST_LEAP
                if is_near and landed.loss <= state.loss * (1 + _ROUNDING):
                    state, longest = landed, max(longest, 2 * length)
                else:
                    longest = max(2.0, length / 2)
            yield state

    def settle(self, state: FuzzyState) -> tuple[FuzzyState, bool]:
        """Go on until the memberships stand still, and say whether they did."""
        least_loss, least_move, idle = state.loss, np.inf, 0
        for after in islice(self.rounds(state), MOST_ROUNDS):
            move = _moved(state, after)
            gained = after.loss < least_loss * (1 - _ROUNDING) or move < least_move
            idle = 0 if gained else idle + 1
            if move < _TOLERANCE or idle > _MOST_IDLE_ROUNDS:
                return self._merged(after), True
            state, least_loss, least_move = (
                after,
                min(least_loss, after.loss),
                min(least_move, move),
            )
        return state, False

    def _merged(self, state: FuzzyState) -> FuzzyState:
        """Centres that have run together become equal, so that rounding cannot share out rows."""
        twin = (overlaps(state.membership) > 1 - 1e-6).argmax(axis=1)
        return state_at(self.design, state.centres[twin], self.m)

    def _state_near(self, means: Floats, masses: Floats) -> FuzzyState:
        if self.d < min(len(means) - 1, self.design.width):
            middle, spread = spread_of(means, masses)
            axes = np.linalg.svd(spread, full_matrices=False)[2][: self.d]
            means = middle + (means - middle) @ axes.T @ axes
        return state_at(self.design, means, self.m)


def _moved(before: FuzzyState, after: FuzzyState) -> float:
    return float(np.abs(after.membership - before.membership).max())
