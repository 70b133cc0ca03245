"""One fit of one method to plain matrices: centring, scaling, and R's fields."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import localcontext
from functools import cached_property
from typing import Any

import numpy as np

from parity.references.expected import NoReference, Rounding
from parity.references.pls import canonical, methods
from parity.references.pls.arithmetic import DIGITS, EPS, decimals, floats, lengths, like
from parity.references.pls.deflation import DenseDeflation, ExtractedComponents, ResidualBlock
from parity.references.pls.releases import ReplayedPls
from parity.references.pls.results import Array, ratio

PCR = ("svdpc", "nipalspc")
NIPALS = ("nipalspls", "nipalspc")
PLS = ("kernelpls", "widekernelpls", "simpls", "oscorespls", "nipalspls")
METHODS = (*PLS, "cppls", *PCR)

# The limits count the cells of X and Y times the components, over the model and its folds.
MOST_WORK, MOST_WORK_IN_DECIMALS = 3 * 10**9, 10**7
# Floats lose up to the ratio of the columns' spreads. Decimals are used from the first of these,
# and past the second there is no reference without them.
_UNITS_FOR_DECIMALS, _MOST_UNITS_IN_FLOATS = 1e3, 1e6


@dataclass(frozen=True)
class FitMatrices:
    """The matrices that a method is given. ``added`` holds CPPLS's additional responses."""

    X: Array
    Y: Array
    added: Array | None = None
    weights: Array | None = None

    def take(self, rows: Array) -> "FitMatrices":
        added, weights = (None if x is None else x[rows] for x in (self.added, self.weights))
        return FitMatrices(self.X[rows], self.Y[rows], added, weights)


@dataclass(frozen=True)
class FitSettings:
    """The method of a fit, and its arguments."""

    method: str
    ncomp: int
    center: bool = True
    scale: bool = False
    as_r: bool | str = False
    options: Mapping[str, Any] = field(default_factory=dict)
    fits: int = 1  # how many the call needs, which counts towards the limits

    @property
    def release(self) -> ReplayedPls:
        return ReplayedPls(self.as_r)

    def as_released(self) -> "FitSettings":
        """Without the arguments that the release ignores."""
        unlimited = self.method == "oscorespls" and self.release.has("no step limit")
        options = {**self.options, "maxit": 10**4} if unlimited else self.options
        center = self.center or self.release.has("always centres")
        return replace(self, center=center, options=options)


class DenseFit:
    """One fit, which is worked out on first use.

    ``X`` and ``Y`` are centred and scaled, with 0 in each gap.
    """

    def __init__(
        self, data: FitMatrices, recipe: FitSettings, rounding: Rounding, plain: bool = False
    ) -> None:
        self.data, self.recipe, self._rounding, self._plain = data, recipe, rounding, plain
        weights = data.weights
        self.weights = None if weights is None or (weights == 1).all() else weights
        self.x_gaps, self.y_gaps = np.isnan(data.X), np.isnan(data.Y)
        self._raw = [_nudged(block, rounding) for block in (data.X, data.Y)]
        self.constant = _is_constant(data.X) & recipe.scale
        self.scale = np.ones(data.X.shape[1])
        if recipe.scale:
            counts = np.maximum((~self.x_gaps).sum(axis=0) - 1, 1)
            deviations = lengths(_centred(self._raw[0], True, None, False)[0]) / np.sqrt(counts)
            self.scale = np.where(self.constant, 1.0, deviations)
        self.X, self.Xmeans, self.Y, self.Ymeans = self._prepared(in_decimals=False)
        root = len(self.X) ** 0.5
        self.x_spreads, self.y_spreads = lengths(self.X) / root, lengths(self.Y) / root

    @property
    def has_gaps(self) -> bool:
        return bool(self.x_gaps.any() or self.y_gaps.any())

    @property
    def root_weights(self) -> Array:
        """A row of weight 2 counts as two rows, so it is multiplied by the root of 2."""
        if self.weights is None or self.recipe.as_r:
            return np.ones(len(self.X))
        return np.asarray(np.sqrt(self.weights / self.weights.mean()))

    @property
    def kept_means(self) -> Array:
        """The means that CPPLS leaves in the responses in older releases (P67)."""
        keeps = self.recipe.method == "cppls" and self.recipe.release.has("uncentred responses")
        return self.Ymeans if keeps else np.zeros_like(self.Ymeans)

    @property
    def Xtotvar(self) -> float:
        return float(np.square(self.X * self.root_weights[:, None]).sum())

    @cached_property
    def found(self) -> ExtractedComponents:
        with localcontext(prec=DIGITS):
            return self._extract(self._needs_decimals())

    @cached_property
    def coefficients(self) -> Array:
        return self.found.coefficients

    @cached_property
    def sensitivity(self) -> Array:
        """How far other last bits in the data move the scores, up to each component."""
        T, other = self.found.scores, self._with_other_bits.found.scores
        moved = np.minimum(lengths(T - other), lengths(T + other))
        return np.maximum.accumulate(ratio(moved, lengths(T)))

    @property
    def last_sensitivity(self) -> float:
        """The same for the coefficients of the largest model, each times its column's spread."""
        B, other = (
            fit.coefficients[..., -1] * self.x_spreads[:, None]
            for fit in (self, self._with_other_bits)
        )
        return float(ratio(lengths(B - other), lengths(B)).max())

    @cached_property
    def _with_other_bits(self) -> "DenseFit":
        return DenseFit(self.data, self.recipe, Rounding(0))

    def standardised(self, X: Array) -> Array:
        """Other rows in the units of ``X``. In NIPALS a gap stands at its column's mean."""
        centred = (X - self.Xmeans * self.scale) / self.scale
        return np.nan_to_num(centred) if self.recipe.method in NIPALS else centred

    def centred_fit(self, centred: Array) -> Array:
        """Rows x responses x model sizes."""
        found = self.found
        return np.cumsum((centred @ found.projection)[:, None] * found.Yloadings, axis=2)

    def predicted(self, X: Array) -> Array:
        return np.asarray(self.centred_fit(self.standardised(X)) + self.Ymeans[:, None])

    @cached_property
    def explained(self) -> Array:
        """The centred fit of the training rows."""
        if self.recipe.method in NIPALS:
            return self.centred_fit(self.X)
        return np.cumsum(self.found.scores[:, None] * self.found.Yloadings, axis=2)

    @property
    def residuals(self) -> Array:
        return np.asarray(np.where(self.y_gaps, np.nan, self.Y)[..., None] - self.explained)

    def _prepared(self, in_decimals: bool) -> tuple[Array, Array, Array, Array]:
        center, weights = self.recipe.center, self.weights
        X, Xmeans = _centred(self._raw[0], center, weights, in_decimals)
        Y, Ymeans = _centred(self._raw[1], center, self._y_weights, in_decimals)
        X = X / like(self.scale, X) * like(~self.constant, X)
        return X, Xmeans / self.scale, Y, Ymeans

    @property
    def _y_weights(self) -> Array | None:
        """R centres Y by its plain mean, whatever the weights (P12)."""
        return None if self.recipe.as_r else self.weights

    def _needs_decimals(self) -> bool:
        recipe = self.recipe
        work = (self.X.size + self.Y.size) * recipe.ncomp * recipe.fits
        if work > MOST_WORK:
            raise NoReference(f"The fits take {work:,} steps, and the limit is {MOST_WORK:,}.")
        if self._plain or self.has_gaps:
            return False
        spreads = [s[s > 0] for s in (self.x_spreads, self.y_spreads)]
        units = np.prod([s.max() / s.min() for s in spreads if s.size])
        work *= min(self.X.shape) if recipe.method in PCR else 1
        if work > MOST_WORK_IN_DECIMALS and units > _MOST_UNITS_IN_FLOATS:
            raise NoReference(
                f"With columns in such different units the fits take {work:,} steps in "
                f"{DIGITS} digits, and the limit is {MOST_WORK_IN_DECIMALS:,}."
            )
        # A canonical direction among several responses can be far smaller than the others.
        quick = work <= MOST_WORK_IN_DECIMALS / 20
        several = quick and recipe.method == "cppls" and self.Y.shape[1] > 1
        mixed = several and not canonical.is_powered(**recipe.options)
        return bool((mixed or units > _UNITS_FOR_DECIMALS) and work <= MOST_WORK_IN_DECIMALS)

    def _extract(self, in_decimals: bool) -> ExtractedComponents:
        recipe, options = self.recipe, dict(self.recipe.options)
        X, _, Y, _ = self._prepared(True) if in_decimals else (self.X, None, self.Y, None)
        root_weights = like(self.root_weights, X)[:, None]
        means, centre_added = self.kept_means, recipe.center
        old = recipe.method == "cppls" and recipe.release.has("uncentred responses")
        if old and (self._plain or self.weights is not None):  # else X'Y is the same without them
            Y, means, centre_added = Y + like(means, Y), np.zeros_like(means), False
        # R counts a gap as a value at the mean, where the right fit skips it (P4).
        blocks = (
            ResidualBlock(
                values * root_weights, 1.0 - gaps if gaps.any() else None, skips=not recipe.as_r
            )
            for values, gaps in ((X, self.x_gaps), (Y, self.y_gaps))
        )
        state = DenseDeflation(next(blocks), next(blocks), self.Xmeans, self._plain)
        if recipe.method != "cppls":
            options |= {"as_r": bool(recipe.as_r)} if recipe.method in NIPALS else {}
            found: ExtractedComponents = getattr(methods, recipe.method)(
                state, recipe.ncomp, **options
            )
            return found
        added = np.empty((len(X), 0)) if self.data.added is None else self.data.added
        added = _centred(added, centre_added, self._y_weights, in_decimals)[0] * root_weights
        found = canonical.cppls(
            state, recipe.ncomp, added, means, self._row_weights(), self._rounding, **options
        )
        if means.any():
            found.Yscores += ratio(means @ found.Yloadings, np.square(found.Yloadings).sum(axis=0))
        if recipe.as_r:  # R takes a component's own X score out of its Y score (P28)
            found.Yscores[:, 1:] -= found.scores[:, 1:]
        elif self.weights is not None:  # the scores of the rows themselves, not of weighted ones
            T, Q = self.X @ found.projection, found.Yloadings
            left = self.Y @ Q - T @ np.triu(Q.T @ Q, 1)
            found = replace(found, scores=T, Yscores=ratio(left, np.square(Q).sum(axis=0)))
        return found

    def _row_weights(self) -> canonical.RowWeights:
        weights, ones = self.weights, np.ones(len(self.X))
        if weights is None or not self.recipe.as_r:
            return canonical.RowWeights(
                self.root_weights, self.root_weights / len(ones), ones, ones
            )
        # R uses a weight in some steps, and its root in others (P13).
        powered = canonical.is_powered(**self.recipe.options)
        return canonical.RowWeights(
            ones, weights / weights.sum(), weights, np.sqrt(weights) if powered else weights
        )


def _is_constant(values: Array) -> Array:
    high, low = np.fmax.reduce(values, axis=0), np.fmin.reduce(values, axis=0)
    return np.asarray(~(high - low > 4 * EPS * np.abs(high)))


def _nudged(values: Array, rounding: Rounding) -> Array:
    return np.where(_is_constant(values), values, rounding.nudged(values))


def _centred(
    values: Array, center: bool, weights: Array | None, in_decimals: bool
) -> tuple[Array, Array]:
    """The values about the means of those observed, and the means."""
    seen = ~np.isnan(values)
    left = decimals(values) if in_decimals else np.where(seen, values, 0.0)
    means = np.zeros(values.shape[1])
    if center:
        counted = like(seen if weights is None else seen * weights[:, None], left)
        for _ in range(2):  # the second pass takes out the rounding error of the first
            shift = ratio((counted * left).sum(axis=0), counted.sum(axis=0))
            left, means = left - shift, means + floats(shift)
        left = left * like(seen & ~_is_constant(values), left)
    return left, means
