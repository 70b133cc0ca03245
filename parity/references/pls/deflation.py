"""Every method takes out components in one way, and differs only in its choice of weights."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from parity.references.pls.arithmetic import (
    EPS,
    floats,
    length,
    lengths,
    like,
    orthogonal_part,
    unit,
)
from parity.references.pls.results import Array, ratio

# What is this small, beside the numbers that it came from, is rounding error.
NOISE = 32 * EPS


@dataclass
class ExtractedComponents:
    """The components of a fit, as plain matrices.

    A column for each component. Those past ``count`` are zero, as nothing was left to fit.
    """

    scores: Array
    loadings: Array
    weights: Array
    projection: Array
    Yscores: Array
    Yloadings: Array
    Xvar: Array
    count: int
    # For each component: the lengths of what was left of X, of Y and of X'Y before it.
    left: Array
    # By the id of a difference from R: the first component, from 0, at which it arises.
    arises: dict[str, int] = field(default_factory=dict)
    extras: dict[str, Any] = field(default_factory=dict)

    @property
    def coefficients(self) -> Array:
        return np.cumsum(self.projection[:, None] * self.Yloadings, axis=2)


@dataclass(frozen=True)
class Choice:
    """What a method chooses for its next component."""

    weights: Array
    scores: Array | None = None  # if they are not X times the weights
    Yscores: Array | None = None  # if they are not Yq / q'q


class ResidualBlock:
    """What is left of X or Y. A gap holds 0, and ``skips`` leaves it out of each regression."""

    def __init__(self, values: Array, seen: Array | None, skips: bool) -> None:
        self.values, self.seen, self._counted = values, seen, seen if skips else None

    def column_sizes(self, scores: Array) -> Any:
        return scores @ scores if self._counted is None else scores**2 @ self._counted

    def column_slopes(self, scores: Array) -> Any:
        return ratio(scores @ self.values, self.column_sizes(scores))

    def row_slopes(self, weights: Array) -> Any:
        sizes = weights @ weights if self._counted is None else self._counted @ weights**2
        return ratio(self.values @ weights, sizes)

    def remove(self, scores: Array, loadings: Array) -> None:
        values = self.values - np.outer(scores, loadings)
        self.values = values if self.seen is None else values * self.seen


class DenseDeflation:
    """X and Y while components are taken out of them, and the components so far.

    ``plain`` leaves out every safeguard against rounding, to show what they are worth.
    """

    def __init__(
        self, X: ResidualBlock, Y: ResidualBlock, Xmeans: Array, plain: bool = False
    ) -> None:
        self.X, self.Y, self.X0, self.Y0, self.plain = X, Y, X.values, Y.values, plain
        self.has_gaps = X.seen is not None or Y.seen is not None
        self._x_lengths, self._y_lengths = lengths(self.X0), lengths(self.Y0)
        # The data were rounded before they were centred.
        self._means = np.abs(Xmeans)
        self._x_noise = NOISE * np.hypot(self._x_lengths, len(self.X0) ** 0.5 * self._means)
        # Scores T, loadings P, weights W, projection R, Y scores U and Y loadings Q.
        self.parts: dict[str, list[Any]] = {name: [] for name in "TPWRUQ"}
        self.unit_scores: list[Array] = []
        self.arises: dict[str, int] = {}
        self.covariances = self.X0.T @ self.Y0
        self._Xvar: list[Any] = []
        self._left: list[list[float]] = []

    @property
    def count(self) -> int:
        return len(self._Xvar)

    def note(self, id_: str) -> None:
        """Record that a difference from R arises at the component that is being chosen."""
        self.arises.setdefault(id_, self.count)

    def live_predictors(self) -> Array:
        return np.asarray(lengths(self.X.values) > self._x_noise)

    def live_responses(self) -> Array:
        """Which responses have more covariance left than rounding gives."""
        left = lengths(self.Y.values)
        noise = 4 * EPS * np.outer(self._x_lengths + self._means, left)
        real = (np.abs(floats(self.covariances)) > noise).any(axis=0)
        return np.asarray(real & (left > NOISE * self._y_lengths))

    def direction(self, weights: Array) -> Array:
        """The weights that give the same scores from X as it was at first."""
        if not self.count:
            return weights
        return np.asarray(weights - (np.array(self.parts["P"]) @ weights) @ self.parts["R"])

    def varies(self, weights: Array, scores: Array) -> bool:
        """Whether these scores are more than the rounding error of X."""
        sizes = np.abs(floats(self.direction(weights))) + np.abs(floats(weights))
        return bool(float(length(scores)) > np.linalg.norm(sizes * self._x_noise))

    def new_part(self, weights: Array) -> Array:
        """These weights, less the part along the earlier ones that only rounding leaves."""
        return weights if self.plain else orthogonal_part(weights, self.parts["W"])

    def run(
        self, choose: Callable[["DenseDeflation"], Choice], ncomp: int, supervised: bool = True
    ) -> ExtractedComponents:
        live = self.live_responses if supervised else self.live_predictors
        while self.count < ncomp and (self.plain or live().any()):
            if not self._take(choose(self)):
                break
            if supervised:
                self.covariances = self.X.values.T @ self.Y.values
        (n, p), m = self.X0.shape, self.Y0.shape[1]

        def columns(vectors: list[Any], height: int) -> Array:
            found = floats(vectors).reshape(self.count, height).T
            return np.pad(found, ((0, 0), (0, ncomp - self.count)))

        T, P, W, R, U, Q = map(columns, self.parts.values(), (n, p, p, p, n, m))
        Xvar, left = columns(self._Xvar, 1)[0], columns(self._left, 3)
        return ExtractedComponents(T, P, W, R, U, Q, Xvar, self.count, left, self.arises)

    def _take(self, choice: Choice) -> bool:
        """Take out the chosen component. Return False if its scores are only rounding error."""
        X, Y, w = self.X, self.Y, choice.weights
        t = X.row_slopes(w) if choice.scores is None else choice.scores
        if not (self.plain or self.has_gaps):
            t = orthogonal_part(t, self.unit_scores)
        if not (self.plain or self.varies(w, t)):
            return False
        p, q, r = X.column_slopes(t), Y.column_slopes(t), self.direction(w)
        r = r if choice.scores is None else ratio(r, p @ w)
        u = Y.row_slopes(q) if choice.Yscores is None else choice.Yscores
        for name, part in zip("TPWRUQ", (t, p, w, r, u, q), strict=True):
            self.parts[name].append(part)
        self.unit_scores.append(unit(t))
        left = (X.values, Y.values, self.covariances)
        self._left.append([float(np.linalg.norm(floats(block))) for block in left])
        self._Xvar.append((p * p * X.column_sizes(t)).sum())
        X.remove(t, p)
        Y.remove(t, q)
        if not (self.plain or self.has_gaps):
            Y.values = orthogonal_part(Y.values, self.unit_scores)
        return True

    def like(self, values: Any) -> Array:
        return like(values, self.X0)
