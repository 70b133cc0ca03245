"""The cross-products of a stack of fits, in each of which every row counts some number of times."""

import numpy as np

from clustrd_py.pls.algorithms.components import dot, times
from clustrd_py.pls.algorithms.primal import TimesGram
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.validation.held_out import scaled


class CountedRows:
    """``counts`` is fits x 1 x rows, and has one entry if all the fits have the same rows.

    ``responses`` is fits x responses x rows. The first ``keep`` products that go through X leave
    the scores of all rows in ``scores``, product x fit x row.
    """

    def __init__(self, X: Array, responses: Array, counts: Array, keep: int) -> None:
        self._X, self._responses, self._counts = X, responses, counts
        self.scores, self.kept = np.empty((keep, len(counts), len(X))), 0

    def y_grams_left(self, shift: Array) -> Array:
        centred = self._responses - shift.mT
        return np.asarray((centred * self._counts) @ centred.mT)

    def grams_left(self, shift: Array, factors: Array | None) -> Array:
        # Without centring, all the fits have one shift.
        grams, shifts = [], np.broadcast_to(shift, (len(self._counts), *shift.shape[1:]))
        for counts, means in zip(self._counts[:, 0], shifts, strict=True):
            rows = (self._X[counts > 0] - means) * np.sqrt(counts[counts > 0])[:, None]
            grams.append(rows.T @ rows)
        return np.array(grams) if factors is None else grams * factors * factors.mT

    def times_gram_left(self, shift: Array, factors: Array | None) -> TimesGram:
        """Two products with X serve the whole stack, which is quicker than an X'X for each fit."""
        X, counts = self._X, self._counts
        gram = self.grams_left(shift, factors)[0] if len(counts) < len(self._responses) else None

        def times_gram(r: Array) -> tuple[Array, Array]:
            if gram is not None:
                return (product := times(r, gram)), dot(product, r)
            keeps = self.kept < len(self.scores)
            t = scores_of(X, scaled(r, factors), shift, self.scores[self.kept] if keeps else None)
            self.kept += keeps
            counted = t * counts  # which is centred, so that X need not be
            return scaled(times(counted, X), factors), dot(counted, t)

        return times_gram


def scores_of(X: Array, directions: Array, shift: Array, out: Array | None = None) -> Array:
    """The scores of the rows of X, about each fit's own centre."""
    flat = np.matmul(directions.reshape(-1, X.shape[1]), X.T, out=out)
    scores = flat.reshape(*directions.shape[:-1], len(X))
    scores -= dot(directions, shift)
    return np.asarray(scores)
