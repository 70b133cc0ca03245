"""The defects of R that arise inside one fit, and the components that each can reach.

The register of differences (docs/differences.md) says for each id what R does.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from parity.references.pls import drift
from parity.references.pls.arithmetic import EPS
from parity.references.pls.fit import NIPALS, DenseFit
from parity.references.pls.results import Array, FitDefect, ratio

# How often a plain form is run. The folds of a small table share four times as many runs.
_TRIES, _SMALL = 5, 1000
_DRIFT = {"simpls": "P45", "widekernelpls": "P55"}
_NOT_FINITE = "infinite or missing values|missing value where TRUE/FALSE|NA/NaN/Inf"
_BREAKS_DOWN = f"{_NOT_FINITE}|singular|has rank 0"
# From where one of these arises, R follows another direction, or stops with these words.
_WRONG_DIRECTION = {
    "P9": None, "P10": "singular", "P15": _NOT_FINITE, "P54": "has rank 0", "P57": "singular",
    "P61": "singular",
}  # fmt: skip
_VISIBLE_IN_A_SUM = 1e-10
_SIGNED = ("scores", "loadings", "weights", "projection", "Yscores", "Yloadings")
_FROM_PROJECTION = ("projection", "slopes", "responses")


def of_model(fit: DenseFit) -> list[FitDefect]:
    return [*_certain(fit), *_drift(fit, drift.caps(fit, fit.data.X, tries=_TRIES))]


def of_folds(folds: Sequence[tuple[DenseFit, Array]]) -> Iterator[FitDefect]:
    """The defects of the folds' fits. Each fold comes with all the rows that it predicts."""
    tries = max(2, 4 * _TRIES // len(folds)) if folds[0][0].X.size <= _SMALL else 2
    each = [drift.caps(fit, rows, tries) for fit, rows in folds]
    # So few tries say little of one fold, so all get the largest.
    pooled = {kind: np.max([caps[kind] for caps in each], axis=0) for kind in each[0]}
    for j, (fit, _) in enumerate(folds):
        own = (np.arange(len(folds)) == j)[:, None]
        for defect in (*_certain(fit), *_drift(fit, pooled)):
            caps = {k: np.where(own, v, 0.0) for k, v in defect.caps.items() if np.ndim(v) == 1}
            yield FitDefect(defect.id, caps, defect.r_error, in_folds=True)


def _certain(fit: DenseFit) -> Iterator[FitDefect]:
    """The defects that follow from the call, or from what the fit met on its way."""
    recipe, found = fit.recipe, fit.found
    method, ncomp = recipe.method, recipe.ncomp
    if fit.constant.any():
        everything = FitDefect.onwards("P17", 0, ncomp).caps
        columns = {"Xmeans": fit.constant, "scale": fit.constant, "x": fit.constant[None]}
        yield FitDefect("P17", {**everything, **columns, "Xtotvar": True}, _BREAKS_DOWN)
    if recipe.scale:  # R divides before it centres, which costs the digits of a distant mean
        lost = 4 * EPS * ratio(np.abs(fit.Xmeans), fit.x_spreads).max()
        if lost > _VISIBLE_IN_A_SUM:
            yield FitDefect("P61", {"Xtotvar": lost})
    if found.count < ncomp:
        r_error = None if method in NIPALS else _BREAKS_DOWN
        yield FitDefect.onwards("P14", found.count, ncomp, r_error=r_error)
        if method == "nipalspls":
            yield FitDefect("P11", {}, "singular")
        if method in ("cppls", "nipalspls"):  # they invert P'W whole, with those components in it
            mixed = _FROM_PROJECTION if method == "nipalspls" else ["projection"]
            yield FitDefect.onwards("P14", 0, ncomp, mixed)
    if method == "widekernelpls":
        # Its sign rests on the cube of what is left of Y. A wrong one errs by twice the value.
        unsigned = found.left[1] < 1e-4 * found.left[1, 0]
        yield FitDefect("P55", dict.fromkeys(_SIGNED, 2.01 * unsigned))
    for id_, r_error in _WRONG_DIRECTION.items():
        if id_ in found.arises:
            yield FitDefect.onwards(id_, found.arises[id_], ncomp, r_error=r_error)
    if "P56" in found.arises:
        yield FitDefect("P56", {}, "has rank 0")
    if method in NIPALS and fit.has_gaps:
        only_y = method == "nipalspc" and not fit.x_gaps.any()
        kinds = ["Yloadings", *_FROM_PROJECTION] + ([] if only_y else ["components"])
        yield FitDefect.onwards("P4", 0, ncomp, kinds)
    if method == "nipalspls" and fit.x_gaps.any() and ncomp > 1:
        yield FitDefect.onwards("P6", 0, ncomp, _FROM_PROJECTION)
    if method == "cppls":
        yield FitDefect.onwards("P28", 1, ncomp, ["Yscores"])
    if fit.weights is not None:
        everything = FitDefect.onwards("P13", 0, ncomp).caps
        yield FitDefect(
            "P13", {**everything, "Xtotvar": True}, "has rank 0" if recipe.options else None
        )
        if recipe.center:
            yield FitDefect("P12", {**everything, "Ymeans": True})


def _drift(fit: DenseFit, caps: dict[str, Array]) -> Iterator[FitDefect]:
    """What the plain form misses is put down to the cause that the fit has met by then."""
    arises, numbers = fit.found.arises, np.arange(fit.recipe.ncomp)
    first = "P53" if "P53" in arises else _DRIFT.get(fit.recipe.method, "P61")
    unfinished = numbers >= arises.get("P62", len(numbers))
    real = numbers < fit.found.count
    for id_, own in ((first, real & ~unfinished), ("P62", real & unfinished)):
        if own.any():
            lost = np.isinf(caps["components"][own]).any()
            mine = {kind: np.where(own, cap, 0.0) for kind, cap in caps.items()}
            yield FitDefect(id_, mine, _BREAKS_DOWN if lost else None)
