"""Hard problems against the reference: python -m tests.pls.algorithms.survey FIRST LAST."""

import sys
import warnings
from collections import defaultdict
from unittest import mock

import numpy as np

from clustrd_py import pls
from clustrd_py.pls.algorithms import direct
from clustrd_py.pls.algorithms.methods import METHODS

from .reference import KINDS, MODELS, fit, hard_data, nudged

PROMISED = 1e-6
# A value counts as determined if the last bits of the data move it by less than this.
DETERMINED = PROMISED / 10
# The iterations stop where they are told to, so they are told to go far.
TIGHT = {
    "oscorespls": {"tol": 1e-10},
    "widekernelpls": {"tol": 1e-10},
    "nipalspls": {"tol": 1e-12},
    "nipalspc": {"tol": 1e-12},
}


def relative(found, right, level=0.0):
    """The error of each response and model size, over the largest value that it has."""
    return np.abs(found - right).max(axis=0) / np.abs(right - level).max(axis=0)


def expected(model, X, Y, ncomp, segments, **options):
    rows = np.arange(len(X))
    coefficients, fitted = fit(model, X, Y, ncomp, rows, **options)
    values = {"coefficients": coefficients, "fitted": fitted}
    if segments:
        folds = [fit(model, X, Y, ncomp, np.delete(rows, s), **options) for s in segments]
        values["held out"] = np.vstack([f[1][s] for f, s in zip(folds, segments, strict=True)])
        values["jackknife"] = np.stack([f[0] for f in folds], axis=-1)
    return values


def observed(method, X, Y, ncomp, segments, **options):
    if segments:
        options |= {"validation": "CV", "segments": segments, "jackknife": True}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        options |= TIGHT.get(method, {})
        model = pls.mvr("Y ~ X", ncomp, data={"X": X, "Y": Y}, method=method, **options)

    def spreads(rows):
        return np.where(options["scale"], 1.0, rows.std(axis=0, ddof=1))[:, None, None]

    values = {"coefficients": model.coefficients.data * spreads(X)}
    values["fitted"] = model.fitted_values.data
    if segments:
        of_folds = np.stack([spreads(np.delete(X, s, 0)) for s in segments], axis=-1)
        values["held out"] = model.validation.pred.data[np.concatenate(segments)]
        values["jackknife"] = model.validation.coefficients.data * of_folds
    return values


def errors(X, Y, ncomp, segments, methods=METHODS, **options):
    """For each method and field, the errors of the values that the data determine."""
    rng, references = np.random.default_rng(0), {}
    levels = dict.fromkeys(("fitted", "held out"), Y.mean(axis=0)[:, None])
    for method in methods:
        model = MODELS.get(method, "pls")
        model = "pls" if Y.shape[1] == 1 and model != "pcr" else model
        if model not in references:
            inputs = (X, Y), (nudged(X, rng), nudged(Y, rng))
            references[model] = [expected(model, *xy, ncomp, segments, **options) for xy in inputs]
        right, moved = references[model]
        # Small data take the routes of large ones if the least size for those is set to zero.
        for cells in (np.inf, 0) if method in ("kernelpls", "simpls") else (np.inf,):
            with mock.patch.object(direct, "_FEWEST_CELLS_FOR_PRODUCTS", cells):
                found = observed(method, X, Y, ncomp, segments, **options)
            for field, values in right.items():
                level = levels.get(field, 0.0)
                determined = relative(moved[field], values, level) < DETERMINED
                yield method, field, relative(found[field], values, level)[determined]


def trial(seed):
    """The seed's kind of data, and the errors on one problem of that kind."""
    rng, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    n, p = [(18, 5), (15, 7), (9, 12)][rng.integers(3)]
    m = rng.choice([2, 3] if kind == "response units" else [1, 1, 2, 3])
    X, Y = hard_data(kind, rng, n, p, m)
    segments = [list(range(start, n, 3)) for start in range(3)]
    ncomp = min(p, n - n // 3 - 1) - rng.choice([0, 0, 2])
    options = {"center": bool(rng.random() < 0.7), "scale": bool(rng.random() < 0.25)}
    return kind, errors(X, Y, int(ncomp), segments, **options)


if __name__ == "__main__":
    seen = defaultdict(list)
    for seed in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
        kind, results = trial(seed)
        failed = defaultdict(float)
        for method, _, found in results:
            seen[method] += found.tolist()
            if not (found <= PROMISED).all():
                failed[method] = max(found.max(), failed[method])
        if failed:
            print(seed, kind, *(f"{name} {error:.0e}" for name, error in failed.items()))
    for method, found in seen.items():
        misses = np.count_nonzero(~(np.array(found) <= PROMISED))
        print(f"{method}: {len(found)} values, {misses} missed, worst {np.max(found):.0e}")
