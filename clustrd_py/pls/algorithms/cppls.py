"""Canonical powered PLS (Indahl, Liland and Naes 2009).

Each response, primary or additional, proposes a weight vector. The component is the mix of
them whose scores correlate best with the primary responses.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from clustrd_py.errors import ArgumentError
from clustrd_py.parallel import stop_if_abandoned
from clustrd_py.pls.algorithms.bounds import LEAST_SHARE, PROMISED
from clustrd_py.pls.algorithms.canonical import Canonical, independent_columns
from clustrd_py.pls.algorithms.components import Components, per_unit_loading, ratio, unit
from clustrd_py.pls.algorithms.deflation import Deflation, DeflationStep
from clustrd_py.pls.algorithms.problem import EPS, ROUNDING, Array, Problem, prepare
from clustrd_py.pls.algorithms.stable import project_off
from clustrd_py.pls.algorithms.unfitted import Unfitted

W_TOL = EPS
X_TOL = 1e-12
PLAIN_POWER = (0.5,)
_POWER_TOL = 1e-4
_TIED = 1e-13


def cppls(
    problem: Problem,
    ncomp: int,
    Y_add: Array | None = None,
    lower: tuple[float, ...] = PLAIN_POWER,
    upper: tuple[float, ...] = PLAIN_POWER,
    trunc_pow: bool = False,
    w_tol: float = W_TOL,
    X_tol: float = X_TOL,
    as_r: bool = False,
    uncentred: bool = False,
) -> Components:
    """With ``uncentred``, the responses keep their means, as in R's older releases [P67]."""
    powered = not lower == upper == PLAIN_POWER
    rows = _Weighting.of(problem, powered, as_r)
    means, centre_added = problem.Ymeans, problem.center
    if uncentred and rows.canonical is not None:
        # Only under weights do the columns of X not sum to zero, so that the means enter X'Y.
        problem = problem.with_rows(problem.X, problem.Y + means)
        means, centre_added = np.zeros_like(means), False
    responses = problem.Y
    if Y_add is not None:
        weights = None if as_r else problem.weights
        added = prepare(Y_add, Y_add, center=centre_added, weights=weights).Y
        responses = np.hstack([responses, added])
    if rows.roots is not None:
        X, responses = problem.X * rows.roots[:, None], responses * rows.roots[:, None]
        Y = responses[:, : problem.Y.shape[1]]
        problem = problem.with_rows(X, Y)
    canonical = Canonical(problem.Y + means if uncentred else problem.Y, rows.canonical)
    # Plain candidates are linear in the responses, so any rank beyond theirs is rounding error.
    rank = None if powered else len(independent_columns(responses))
    gammas, correlations = np.full(ncomp, 0.5), np.zeros(ncomp)
    mixes = np.zeros((responses.shape[1], ncomp))
    used_up: dict[int, None] = {}
    # A column that is small from the start is in small units, not used up.
    least = X_tol * np.minimum(np.abs(problem.X).sum(axis=0), 1.0)
    dimensions = min(len(problem.X) - problem.center, int(np.count_nonzero(problem.x_squares)))
    spare_dimensions = len(problem.X) - problem.center - len(independent_columns(problem.Y))
    spreads = np.sqrt(problem.x_squares / len(problem.X))
    state = Deflation(problem, ncomp)
    unfitted = Unfitted(state, responses)
    afresh = None if powered else unfitted.candidates
    stays_orthogonal = not powered and w_tol <= W_TOL and X_tol <= X_TOL

    def clear_used_up(X: Array) -> None:
        used_up.update(dict.fromkeys(np.flatnonzero(np.abs(X).sum(axis=0) <= least).tolist()))
        X[:, list(used_up)] = 0.0

    def choose(state: Deflation) -> DeflationStep:
        nonlocal rank
        a, X = state.count, state.X.values
        if a:
            clear_used_up(X)
        if powered:
            # What rounding leaves of a used-up column can correlate best, and so get all weight.
            X[:, state.X.squares() <= problem.limits.noise] = 0.0
            proposals = _Proposals(rows.centred(X), rows.centred(responses), trunc_pow)
            if proposals.tied and (min(lower) == 0 or (trunc_pow and min(lower) < 0.5)):
                state.found.differences.add("P54")
            gammas[a] = _best_power(X, proposals, canonical, lower, upper)
            candidates = proposals.at(gammas[a])
            if trunc_pow and not candidates.any():
                raise ArgumentError(
                    f"With trunc_pow, the power {gammas[a]:.3g} leaves no predictor for component "
                    f"{a + 1}. Move lower and upper nearer to 0.5, or use fewer components."
                )
            errors = ROUNDING * np.abs(candidates)
        else:
            left = unfitted.values()
            candidates = X.T @ left
            errors = np.outer(problem.covariance_noise, np.linalg.norm(left, axis=0))
        # As X runs out of directions, the last candidates differ only by rounding error.
        for count in range(min(rank or candidates.shape[1], max(dimensions - a, 1)), 0, -1):
            mix = canonical.best_mix(state.scores_of, candidates, errors, count, afresh)
            if count == 1 or all(map(state.new_direction, (mix.weights, *mix.weakest))):
                break
        if count > 1 and afresh and rows.canonical is None and mix.squared > 1 - LEAST_SHARE:
            unfitted.note_near_fit(state.scores_of(mix.weights), mix.basis)
        # With so few rows, the candidates' scores and the responses must share a direction.
        overlap = count > spare_dimensions and mix.squared > 1 - PROMISED
        if rank and (mix.perfect or overlap):  # that mix is used up, and proposes nothing more
            rank = max(rank - 1, 1)
        if mix.missed_by_qr:
            state.found.differences.add("P61")
        selects_one = gammas[a] in (0, 1)
        mixes[:, a], correlations[a] = np.nan if selects_one else mix.shares, mix.squared
        w = candidates[:, 0] if selects_one else mix.weights
        if stays_orthogonal and (used_up or mix.weakest):  # restores the weights of used-up columns
            w = project_off(w, state.weights[:a])
        # A weight is in the inverse of its column's units, so a small one may still matter.
        sizes = np.abs(w) if w_tol > W_TOL else np.abs(w) * np.maximum(spreads, 1.0)
        return DeflationStep(unit(np.where(sizes < w_tol, 0.0, w)))

    found = state.run(choose)
    clear_used_up(state.X.values)
    unused = found.sizes == 0
    gammas[unused], correlations[unused], mixes[:, unused] = 0.5, 0.0, 0.0
    found.fields.update(
        gammas=gammas,
        canonical_correlations=correlations,
        smallNorm=np.array(list(used_up), np.intp),
        A=mixes,
        trunc_pow=trunc_pow,
        Xtotvar=float(problem.x_squares.sum()),
    )
    if rows.roots is not None:
        # The scores that users see are those of their own rows, not of the weighted ones.
        del found.fields["scores"], found.fields["Yscores"]
        found.Yweights = per_unit_loading(found.Yloadings)
        found.differences.update(["P12", "P13"] if problem.center else ["P13"])
    if uncentred:
        state.Yscores += (per_unit_loading(found.Yloadings) @ means)[:, None]
    if as_r:
        state.Yscores[1:] -= state.scores[1:]  # R also removes a component's own scores [P28]
    elif ncomp > 1:
        found.differences.add("P28")
    return found


@dataclass(frozen=True)
class _Weighting:
    """Where the row weights enter."""

    roots: Array | None  # multiply the rows of the whole problem
    canonical: Array | None  # multiply the rows in the canonical correlation
    constant: Array  # a constant column, in the problem's rows
    averaging: Array  # times a column gives its weighted mean
    correlating: Array  # multiply the rows in the powered correlations

    @classmethod
    def of(cls, problem: Problem, powered: bool, as_r: bool) -> "_Weighting":
        weights, ones = problem.weights, np.ones(len(problem.X))
        if weights is None or (weights == 1).all():
            return cls(None, None, ones, ones / len(ones), ones)
        if as_r:  # R weights some steps only, and not all alike [P13]
            in_canonical = np.sqrt(weights) if powered else weights
            return cls(None, in_canonical, ones, weights / weights.sum(), weights)
        roots = np.sqrt(weights / weights.mean())
        return cls(roots, None, roots, roots / len(ones), ones)

    def centred(self, block: Array) -> Array:
        centred = block - np.outer(self.constant, self.averaging @ block)
        return np.asarray(centred * self.correlating[:, None])


class _Proposals:
    """Weight vectors that trade a predictor's spread (power 0) against its correlation (1)."""

    def __init__(self, X: Array, Y: Array, truncate: bool) -> None:
        spreads = np.linalg.norm(X, axis=0)[:, None]
        correlations = ratio(X.T @ Y, spreads * np.linalg.norm(Y, axis=0))
        self._spreads = ratio(spreads, spreads.max())
        # After scaling all spreads are equal, and their rounding errors must not choose among them.
        widest = self._spreads > 1 - _TIED
        self._spreads[widest], self.tied = 1.0, widest.sum() > 1
        self._signs = np.sign(correlations)
        self._strengths = ratio(np.abs(correlations), np.abs(correlations).max())
        self._truncate = truncate
        if truncate:
            self._spread_distances = _distance_from_median(self._spreads)
            self._correlation_distances = _distance_from_median(self._signs * self._strengths)

    def at(self, power: float) -> Array:
        spreads, strengths = self._spreads, self._strengths
        if power == 0:
            return (spreads == spreads.max()) * spreads
        if power == 1:
            return np.asarray(((strengths == strengths.max()) * strengths).sum(1, keepdims=True))
        odds = power / (1 - power)
        # Truncation replaces an exponent above 1 by dropping what lies near the median.
        if self._truncate and odds <= 1:
            spreads = np.where(self._spread_distances < 1 - 2 * power, 0.0, spreads)
        else:
            spreads = spreads ** ((1 - power) / power)
        if self._truncate and odds >= 1:
            strengths = np.where(self._correlation_distances < 2 * power - 1, 0.0, strengths)
        else:
            strengths = strengths**odds
        return np.asarray(self._signs * strengths * spreads)


def _distance_from_median(values: Array) -> Array:
    """From 0 to 1 in each column. In a column of equal values, all count as far."""
    distances = np.abs(values - np.median(values, axis=0))
    farthest = distances.max(axis=0)
    return np.where(farthest > 0, ratio(distances, farthest), 1.0)


def _best_power(
    X: Array,
    proposals: _Proposals,
    canonical: Canonical,
    lower: tuple[float, ...],
    upper: tuple[float, ...],
) -> float:
    """The first best of each interval's lower end, Brent minimum and upper end."""
    from scipy.optimize import fminbound

    @cache
    def loss(power: float) -> float:
        stop_if_abandoned()
        return -canonical.squared(X.__matmul__, proposals.at(power))

    powers = []
    for low, high in zip(lower, upper, strict=True):
        inside = [float(fminbound(loss, low, high, xtol=_POWER_TOL))] if low < high else []
        powers += [low, *inside, high]
    return min(powers, key=loss)
