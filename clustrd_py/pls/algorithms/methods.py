"""The table of methods: how each is fitted, what it is called, and which options it takes."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from clustrd_py.arguments import did_you_mean, flag, real_number, whole_number
from clustrd_py.differences import announce
from clustrd_py.errors import ArgumentError, ArgumentTypeError, ConvergenceWarning, DataError, warn
from clustrd_py.parallel import interruptible, one_blas_thread
from clustrd_py.pls.algorithms import bounds, cppls, direct, nipals, passes, power
from clustrd_py.pls.algorithms.blocks import RowBlocks
from clustrd_py.pls.algorithms.centred import Centred
from clustrd_py.pls.algorithms.components import Components
from clustrd_py.pls.algorithms.problem import Array, Problem, Rows, prepare
from clustrd_py.releases.history import Release
from clustrd_py.releases.pls import PLS


@dataclass(frozen=True)
class Method:
    """An algorithm, with the names under which R prints it and its kind of analysis."""

    fit: Callable[..., Components]
    analysis: str
    algorithm: str
    options: tuple[str, ...] = ()
    allows_gaps: bool = False


_PLS = "Partial least squares regression"
_PCR = "Principal component regression"
METHODS = {
    "kernelpls": Method(direct.kernelpls, _PLS, "kernel"),
    "widekernelpls": Method(power.widekernelpls, _PLS, "wide kernel", ("tol", "maxit")),
    "simpls": Method(direct.simpls, _PLS, "simpls", ("orthScores",)),
    "oscorespls": Method(power.oscorespls, _PLS, "orthogonal scores", ("tol", "maxit")),
    "nipalspls": Method(nipals.nipalspls, _PLS, "NIPALS", ("maxiter", "tol"), True),
    "cppls": Method(
        cppls.cppls,
        "Canonical powered partial least squares",
        "cppls",
        ("lower", "upper", "trunc_pow"),
    ),
    "svdpc": Method(direct.svdpc, _PCR, "singular value decomposition"),
    "nipalspc": Method(nipals.nipalspc, _PCR, "nipals algorithm", ("maxiter", "tol"), True),
}
PLS_METHODS = tuple(name for name, method in METHODS.items() if method.analysis == _PLS)
PCR_METHODS = tuple(name for name, method in METHODS.items() if method.analysis == _PCR)
# These can do without the rows once they have the cross-products, or a triangle in their place.
DIRECT_METHODS = ("kernelpls", "simpls", "svdpc")
_MOST_SHARES = 40  # with more segments, a block has too few rows of each
_MOST_ITERATIONS = 10**9
_UNLIMITED_STEPS = 10**4  # past these, the component is found directly
_DRIFT_IN_R = {"simpls": "P45", "widekernelpls": "P55"}
_CHANGE_COEFFICIENTS = {f"P{n}" for n in (4, 6, 9, 10, 12, 13, 15, 17, 45, 53, 54, 55, 61, 62)}


@dataclass(frozen=True)
class Training:
    """The rows to fit, in the units in which they were given."""

    X: Array
    Y: Array
    Y_add: Array | None = None
    weights: Array | None = None

    @classmethod
    def checked(
        cls, X: Array, Y: Array, Y_add: Array | None = None, weights: Array | None = None
    ) -> "Training":
        if np.isnan(Y[:2]).any() and (np.count_nonzero(~np.isnan(Y), axis=0) < 2).any():
            raise DataError("Each response needs at least 2 values that are not missing.")
        if weights is not None and weights.size != len(X):
            raise ArgumentError("weights must be one number for each row.")
        added = None if Y_add is None else Y_add.reshape(len(X), -1)
        return cls(X, Y, added, None if weights is None else weights.ravel())

    def take(self, rows: Rows) -> "Training":
        added = None if self.Y_add is None else self.Y_add[rows]
        weights = None if self.weights is None else self.weights[rows]
        return Training(self.X[rows], self.Y[rows], added, weights)


@dataclass(frozen=True)
class StoredTraining(Training):
    """Tall memory-mapped or Dask arrays, for a direct method. Their segments are ranges."""

    left_out: range = range(0)


@dataclass(frozen=True)
class Recipe:
    """Everything about a fit except its rows, so that a fold can repeat it."""

    method: str
    """The name of the algorithm."""
    ncomp: int
    """The number of components."""
    center: bool = True
    """Whether X and Y are centred."""
    scale: bool = False
    """Whether X is divided by its own standard deviations. False if the divisors were given."""
    as_r: bool = False
    """Whether R's defects are repeated where they can be."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The method's own options, where they were given."""
    release: Release = PLS.current
    """The release of pls whose numbers ``as_r`` gives."""

    def replaying(self, as_r: Any) -> "Recipe":
        """The recipe as the release that ``as_r`` asks for would follow it."""
        if (release := PLS.replayed(as_r)) is None:
            return self
        if release.has("no NIPALS") and METHODS[self.method].allows_gaps:
            raise ArgumentError(
                f"as_r={as_r!r} names a release of pls that has no method {self.method}. Use "
                "as_r=True or False."
            )
        recipe = replace(self, as_r=True, release=release)
        return replace(recipe, center=True) if release.has("always centres") else recipe

    def for_validation(self) -> "Recipe":
        """What ``validation=`` fits to each fold."""
        return replace(self, center=True) if self.release.has("centres folds") else self  # [P68]

    def prepare(
        self, rows: Training, segments: Sequence[Any] | None = None, n_jobs: int | None = None
    ) -> Problem:
        """Centre and scale these rows, for a fit and for any folds that hold out ``segments``."""
        (n, p), units = rows.X.shape, {"center": self.center, "scale": self.scale}
        if isinstance(rows, StoredTraining):
            blocks = RowBlocks(rows.X, rows.Y, n_jobs, rows.left_out)
            return passes.by_rows(blocks, segments, stored=True, **units)
        if p <= n and self._takes_gram((n, p), segments):
            shared = segments and len(segments) <= min(_MOST_SHARES, n // p)
            ordered = [np.sort(segment) for segment in segments or ()] if shared else None
            return passes.by_rows(RowBlocks(rows.X, rows.Y, n_jobs), ordered, stored=False, **units)
        if rows.Y.shape[1] < n < p and self._takes_kernel((n, p), rows.Y.shape[1], segments):
            return passes.by_columns(rows.X, rows.Y, n_jobs, with_kernel=True, **units)
        if (
            self.method in ("kernelpls", "simpls")
            and not segments
            and direct.reads_in_place(rows.X)
        ):
            return passes.by_columns(rows.X, rows.Y, n_jobs, with_kernel=False, **units)
        if rows.weights is not None and not ((rows.weights >= 0).all() and rows.weights.any()):
            raise ArgumentError(
                "weights must not be negative or missing, nor zero in all the rows of a fit."
            )
        return prepare(
            rows.X,
            rows.Y,
            center=self.center,
            scale=self.scale,
            gaps=METHODS[self.method].allows_gaps,
            weights=rows.weights,
            weigh_y=not self.as_r,  # R centres Y on its unweighted means [P12]
        )

    def _takes_gram(self, shape: tuple[int, int], segments: Sequence[Any] | None) -> bool:
        can = self.method in DIRECT_METHODS and (self.method != "svdpc" or bool(segments))
        return can and direct.product_pays(shape, self.ncomp, bool(segments))

    def _takes_kernel(self, shape: tuple[int, int], m: int, segments: Sequence[Any] | None) -> bool:
        for_folds = not self.scale and self.folds_take_kernel(shape[0], m, len(segments or ()))
        return self.method == "kernelpls" and direct.product_pays(shape, self.ncomp, for_folds)

    def folds_take_kernel(self, n: int, m: int, folds: int) -> bool:
        """XX' costs as much as passing n / 4 vectors through X."""
        return n < 4 * folds * m * self.ncomp

    def blas_threads(self, problem: Problem) -> AbstractContextManager[None]:
        """One, for the small steps between passes. Woken threads would spin during the next."""
        from_products = problem.knows("gram") or problem.knows("kernel")
        in_blocks = isinstance(problem.centred, Centred) and self.method != "svdpc"
        return one_blas_thread() if from_products and in_blocks else nullcontext()

    def fit(self, problem: Problem, Y_add: Array | None = None) -> Components:
        """Find the components of a prepared problem."""
        method, options = METHODS[self.method], dict(self.options)
        if self.method == "cppls":
            uncentred = self.release.has("uncentred responses")
            options.update(Y_add=Y_add, as_r=self.as_r, uncentred=uncentred)
        elif self.method == "oscorespls" and self.release.has("no step limit"):
            options.update(maxit=_UNLIMITED_STEPS)
        elif method.allows_gaps:
            options.update(as_r=self.as_r)
        fit = partial(method.fit, problem, self.ncomp, **options)
        n, p = problem.shape
        with self.blas_threads(problem):
            found = interruptible(fit, n * p * min(n, p))
        if found.sizes[-1] == 0:
            found.differences.add("P14")
        if self.method in _DRIFT_IN_R and bounds.drifts_in_r(found):
            found.differences.add(_DRIFT_IN_R[self.method])
        if problem.constant is not None and problem.constant.any():
            found.differences.add("P17")
        return found

    def announce(
        self, differences: set[str], model: tuple[Problem, Components] | None = None
    ) -> None:
        """Warn if the coefficients are not R's. Lesser differences are only listed."""
        serious = differences & _CHANGE_COEFFICIENTS
        if model and "P14" in model[1].differences:
            # R's kernel method holds its coefficients too, as long as something is left of X.
            problem, found = model
            explained = found.sizes @ np.vecdot(found.loadings, found.loadings)
            holds = 0 < explained < (1 - 1e-12) * problem.x_squares.sum()
            if self.method != "kernelpls" or not holds:
                serious.add("P14")
        if serious:
            announce(serious)

    def warn_unconverged(
        self, in_model: list[int], in_folds: Mapping[int, list[int]], in_refits: Sequence[int] = ()
    ) -> None:
        """One warning for a whole call. Folds are numbered from 1, like "Seg 1"."""
        places = {"the model": in_model, "some of the refits": in_refits}
        places |= {f"fold {j + 1}": a for j, a in in_folds.items()}
        listed = [
            f"{'components' if len(a) > 1 else 'component'} {', '.join(map(str, a))} of {place}"
            for place, a in places.items()
            if a
        ]
        if listed:
            cap = "maxiter" if METHODS[self.method].allows_gaps else "maxit"
            more = f"; and in {len(listed) - 5} more folds" if len(listed) > 5 else ""
            warn(
                f"{self.method} did not converge in {'; '.join(listed[:5])}{more}. "
                f"Raise {cap}, or use fewer components.",
                ConvergenceWarning,
            )


def _powers(name: str, value: Any) -> tuple[float, ...]:
    return tuple(real_number(name, power, 0, 1) for power in np.ravel(value).tolist())


_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "tol": partial(real_number, low=0),
    "maxit": partial(whole_number, high=_MOST_ITERATIONS),
    "maxiter": partial(whole_number, high=_MOST_ITERATIONS),
    "orthScores": flag,
    "trunc_pow": flag,
    "lower": _powers,
    "upper": _powers,
}


def checked_options(
    method: str, given: Mapping[str, Any], others: tuple[str, ...] = ()
) -> dict[str, Any]:
    """A method's own options. ``others`` are the caller's arguments, for spelling hints."""
    for name in given:
        if name in METHODS[method].options:
            continue
        if name in _CHECKS:
            owners = ", ".join(key for key, other in METHODS.items() if name in other.options)
            raise ArgumentTypeError(f"{name} is an option of {owners}, not of {method}.")
        hint = did_you_mean(name, [*METHODS[method].options, *others])
        if name == "n_components":
            hint = " Use ncomp."
        if name in ("nrep", "stratify"):
            hint = f" Pass segments=cvsegments(..., {name}=...)."
        raise ArgumentTypeError(f"There is no argument {name!r}.{hint}")
    options = {name: _CHECKS[name](name, value) for name, value in given.items()}
    if "lower" in options or "upper" in options:
        lower, upper = (options.get(end, cppls.PLAIN_POWER) for end in ("lower", "upper"))
        if not 0 < len(lower) == len(upper) or np.greater(lower, upper).any():
            raise ArgumentError(
                "lower and upper must be equally long, with each lower at most its upper "
                f"(both default to 0.5), not {list(lower)} and {list(upper)}."
            )
    return options
