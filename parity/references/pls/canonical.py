"""Canonical powered PLS: of the weights that the responses propose, the most correlated mix."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from scipy.optimize import fminbound

from parity.references.expected import Refusal, Rounding
from parity.references.pls.arithmetic import (
    EPS,
    floats,
    leading,
    length,
    lengths,
    orthogonal_part,
    unit,
)
from parity.references.pls.deflation import NOISE, Choice, DenseDeflation, ExtractedComponents
from parity.references.pls.results import Array, ratio

# Less than this share of a column is what rounding leaves of one that others imply.
_IMPLIED = 1e-13
_IMPLIED_IN_DECIMALS = 1e-60
_STEPS = 4.0  # a squared correlation gathers the rounding of several steps


@dataclass(frozen=True)
class RowWeights:
    """Where the weights of the rows enter, once X and Y have been multiplied by ``constant``."""

    constant: Array
    averaging: Array  # gives a column's mean
    in_correlations: Array
    in_canonical: Array


@dataclass(frozen=True)
class _Mix:
    """A mix of the candidate weights, in these ``shares``, and its ``squared`` correlation."""

    weights: Array
    shares: Array
    squared: float
    idle: Array  # a column for each mix of the candidates that gives no scores


def cppls(
    state: DenseDeflation,
    ncomp: int,
    added: Array,
    kept_means: Array,
    rows: RowWeights,
    rounding: Rounding,
    lower: Any = 0.5,
    upper: Any = 0.5,
    trunc_pow: bool = False,
    w_tol: float = EPS,
    X_tol: float = 1e-12,
) -> ExtractedComponents:
    responses = np.hstack([state.Y0, added])
    factors = state.like(rows.in_canonical)[:, None]
    targets = (state.Y0 + state.like(kept_means)) * factors
    primary = _basis(targets, lengths(targets))[0]
    implied = not all(_basis(responses, lengths(responses))[1])
    gammas, squared = np.full(ncomp, 0.5), np.zeros(ncomp)
    mixes, idle = np.zeros((responses.shape[1], ncomp)), {}
    sums = np.abs(floats(state.X0)).sum(axis=0)
    used_up: list[int] = []
    # The default w_tol spares the weight of a predictor in large units, small as that is.
    spreads = lengths(state.X0) / len(factors) ** 0.5
    units = 1.0 if state.plain or w_tol > EPS else np.maximum(spreads, 1.0)

    def clear_used_up() -> None:
        left = np.abs(floats(state.X.values)).sum(axis=0)
        small = (left <= X_tol * np.minimum(sums, 1)) | ~state.live_predictors()
        small = left < X_tol if state.plain else small
        used_up.extend(j for j in np.flatnonzero(small).tolist() if j not in used_up)
        state.X.values[:, used_up] = state.like([0.0])[0]

    def choose(state: DenseDeflation) -> Choice:
        a = state.count
        if a and state.plain:  # R's loadings err in their last bits, where ours can be exact
            loadings = state.parts["P"][-1]
            state.X.remove(state.parts["T"][-1], rounding.nudged(loadings) - loadings)
        if a:
            clear_used_up()
        if is_powered(lower, upper):
            propose = _proposals(state, responses, rows, trunc_pow, np.min(lower))

            def mix_at(power: float) -> _Mix:
                candidates = propose(power)
                if not candidates.any():
                    state.note("P56")  # R fails at a power that leaves no predictor
                mixes = np.eye(candidates.shape[1])
                if not state.plain:
                    candidates, mixes = _echelon(candidates)
                distinct = candidates.any(axis=0).tolist()
                mix = _best_mix(state, state.like(candidates), distinct, primary, factors, rounding)
                return replace(mix, shares=mixes @ mix.shares, idle=mixes @ mix.idle)

            gammas[a] = _best_power(mix_at, lower, upper, rounding)
            mix = mix_at(gammas[a])
            if trunc_pow and not mix.squared:
                weighted = np.ptp(rows.constant) > 0
                raise Refusal("leaves no predictor", "P13" if weighted else None)
        else:
            left = np.hstack([state.Y.values, orthogonal_part(added, state.unit_scores)])
            left = responses if state.plain else left
            least = NOISE if left.dtype == object else _IMPLIED
            distinct = _basis(left, lengths(responses), least)[1]
            distinct[state.live_responses().argmax()] |= not any(distinct)
            candidates = state.new_part(state.X.values.T @ left)
            mix = _best_mix(state, candidates, distinct, primary, factors, rounding)
        mixes[:, a], squared[a] = np.nan if gammas[a] in (0, 1) else mix.shares, mix.squared
        if mix.idle.size and gammas[a] not in (0, 1):
            idle[a] = mix.idle
            # R can take the rounding error of such a mix for a direction. With the responses'
            # means left in (P67), that error is large enough from the first component on.
            if a or kept_means.any():
                state.note("P57" if implied else "P61")
        kept = np.abs(floats(mix.weights)) * units >= w_tol
        return Choice(unit(mix.weights * state.like(kept)))

    found = state.run(choose, ncomp)
    clear_used_up()
    spent = np.arange(ncomp) >= found.count
    gammas[spent], squared[spent], mixes[:, spent] = 0.5, 0.0, 0.0
    found.extras.update(
        gammas=gammas,
        canonical_correlations=squared,
        A=mixes,
        smallNorm=np.array(used_up, int) + 1,
        trunc_pow=bool(trunc_pow),
        idle_mixes=idle,
        # What rounding leaves of these columns can lie on either side of X_tol.
        near_X_tol=[j + 1 for j in used_up if NOISE * sums[j] > X_tol * min(sums[j], 1) / 100],
    )
    return found


def is_powered(lower: Any = 0.5, upper: Any = 0.5, **others: Any) -> bool:
    """Whether a power is searched for. At 0.5 alone the method is plain canonical PLS."""
    return not np.ravel(lower).tolist() == np.ravel(upper).tolist() == [0.5]


def _basis(columns: Array, sizes: Array, least: float = _IMPLIED) -> tuple[list[Array], list[bool]]:
    """Orthonormal vectors of the same span, and which columns gave one."""
    basis: list[Array] = []
    new = []
    for column, size in zip(columns.T, sizes, strict=True):
        left = orthogonal_part(column, basis)
        new.append(bool(length(left) > least * size))
        if new[-1]:
            basis.append(unit(left))
    return basis, new


def _echelon(candidates: Array) -> tuple[Array, Array]:
    """Columns of the same span, each without the largest entries of the others, and their mixes.

    A high power leaves the candidates all but equal, and what sets them apart far smaller.
    """
    left, mixes = candidates.copy(), np.eye(candidates.shape[1])
    waiting = list(range(len(mixes)))
    while waiting and left[:, waiting].any():
        pivot = waiting.pop(np.abs(left[:, waiting]).max(axis=0).argmax())
        row = np.abs(left[:, pivot]).argmax()
        left[:, pivot], mixes[:, pivot] = (x[:, pivot] / left[row, pivot] for x in (left, mixes))
        for j in waiting:
            mixes[:, j] -= left[row, j] * mixes[:, pivot]
            rest = left[:, j] - left[row, j] * left[:, pivot]
            left[:, j] = np.where(np.abs(rest) > _IMPLIED * np.abs(left[:, j]), rest, 0.0)
    return left, mixes


def _best_mix(
    state: DenseDeflation,
    candidates: Array,
    distinct: list[bool],
    primary: list[Array],
    factors: Array,
    rounding: Rounding,
) -> _Mix:
    """The mix of the candidates whose scores correlate most with the primary responses."""
    n, count = len(factors), candidates.shape[1]
    if state.plain:
        return _plain_mix(state, candidates, primary, factors)
    least = _IMPLIED_IN_DECIMALS if candidates.dtype == object else _IMPLIED
    sizes, mixes = lengths(candidates), state.like(np.eye(count))
    scores: list[Array] = []
    kept: list[tuple[Array, Array]] = []
    idle = []
    # Gram-Schmidt on the candidates' scores, with the weights and the mixes that give them.
    for j in sorted(range(count), key=lambda j: not distinct[j]):
        w, mix = candidates[:, j], mixes[j]
        for _ in range(2):
            z = state.X.values @ w * factors[:, 0]
            for earlier, (v, its_mix) in zip(scores, kept, strict=True):
                w, mix = w - (earlier @ z) * v, mix - (earlier @ z) * its_mix
        t = orthogonal_part(state.X.values @ w, state.unit_scores)
        if distinct[j] and length(w) > least * sizes[j] and state.varies(w, t):
            z = orthogonal_part(t * factors[:, 0], scores)
            kept.append((ratio(w, length(z)), ratio(mix, length(z))))
            scores.append(unit(z))
        else:
            idle.append(floats(mix))
    unused = np.reshape(idle, (-1, count)).T
    if not (scores and primary):
        return _Mix(candidates[:, 0], np.zeros(count), 0.0, unused)
    cosines = np.array(scores) @ np.array(primary).T
    best = leading(cosines)
    vectors, correlations, _ = np.linalg.svd(floats(cosines), full_matrices=False)
    tied = vectors[:, correlations > correlations[0] - 8 * EPS]
    if rounding.random and tied.shape[1] > 1:  # as with many responses and few rows
        best = unit(state.like(tied @ rounding.random.normal(size=tied.shape[1])))
    w, mix = (
        best @ np.array(part) * state.like([(n - 1) ** 0.5]) for part in zip(*kept, strict=True)
    )
    return _Mix(w, floats(mix), min(float(length(best @ cosines)), 1.0) ** 2, unused)


def _plain_mix(
    state: DenseDeflation, candidates: Array, primary: list[Array], factors: Array
) -> _Mix:
    """The best mix, from one SVD of all the scores that is cut at the largest one's rounding."""
    Z = state.X.values @ candidates * factors
    u, d, vt = np.linalg.svd(Z, full_matrices=False)
    rank = np.count_nonzero(d > EPS * d[0] * max(Z.shape))
    cosines = u[:, :rank].T @ np.array(primary).T
    best = leading(cosines)
    mix = best / d[:rank] @ vt[:rank] * (len(Z) - 1) ** 0.5
    return _Mix(candidates @ mix, mix, float(length(best @ cosines)) ** 2, np.empty((len(mix), 0)))


def _proposals(
    state: DenseDeflation, responses: Array, rows: RowWeights, truncate: bool, lowest: float
) -> Callable[[float], Array]:
    """Weights that trade a predictor's spread (power 0) against its correlation (power 1)."""
    X, Y = (
        (block - np.outer(rows.constant, rows.averaging @ block)) * rows.in_correlations[:, None]
        for block in map(floats, (state.X.values, responses))
    )
    spreads = lengths(X)[:, None]
    correlations = ratio(X.T @ Y, spreads * lengths(Y))
    spreads, correlations = (
        ratio(spreads, spreads.max()),
        ratio(correlations, np.abs(correlations).max()),
    )
    widest = spreads > 1 - _IMPLIED
    spreads[widest] = 1.0
    if widest.sum() > 1 and (lowest == 0 or (truncate and lowest < 0.5)):
        state.note("P54")  # R chooses among equal spreads by their rounding errors

    def far_from_median(values: Array, share: float) -> Array:
        distances = np.abs(values - np.median(values, axis=0))
        return np.asarray(distances >= share * distances.max(axis=0))

    def at(power: float) -> Array:
        strengths = np.abs(correlations)
        if power == 0:
            return np.asarray(widest, float)
        if power == 1:
            return np.asarray((strengths == strengths.max()).sum(axis=1, keepdims=True), float)
        of_spread = spreads ** ((1 - power) / power)
        of_strength = strengths ** (power / (1 - power))
        if truncate and power <= 0.5:
            of_spread = spreads * far_from_median(spreads, 1 - 2 * power)
        if truncate and power >= 0.5:
            of_strength = strengths * far_from_median(correlations, 2 * power - 1)
        return np.asarray(np.sign(correlations) * of_strength * of_spread)

    return at


def _best_power(
    mix_at: Callable[[float], _Mix], lower: Any, upper: Any, rounding: Rounding
) -> float:
    """The first best of each interval's lower end, Brent's minimum and upper end."""

    @cache
    def loss(power: float) -> float:
        return -float(rounding.nudged(np.array(mix_at(power).squared), _STEPS))

    powers = []
    for low, high in zip(floats(lower).ravel(), floats(upper).ravel(), strict=True):
        powers += [low, fminbound(loss, low, high, xtol=1e-4), high] if low < high else [low]
    return float(min(powers, key=loss))
