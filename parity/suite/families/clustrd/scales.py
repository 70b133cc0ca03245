"""What the errors in a fit's fields are relative to."""

import numpy as np

from parity.extend import Pair, Step
from parity.suite.families.clustrd.asked import coding_of, options_of

# A result that is all but zero is judged against this share of the terms that cancel in it.
_CANCELLED = 1e-4


def scale_fit(pair: Pair, step: Step, at: str) -> None:
    scores, loadings = (pair.theirs.get(at + name) for name in ("obscoord", "attcoord"))
    coded = coding_of(step)
    if coded and not options_of(step).categorical:
        _scale_loss(pair, step, at)
    elif coded:  # these losses are sums over as many as the variables, of terms near 1
        pair.scale(at + "criterion", _CANCELLED * len(coded.table.factors))
    if not (scores and loadings and scores.values.shape[1:] == loadings.values.shape[1:]):
        return
    spreads = np.abs(scores.values).max(axis=0)
    if coded is None or options_of(step).categorical:
        floor = _CANCELLED * spreads.max()
        pair.scale(at + "attcoord", _CANCELLED * np.abs(loadings.values).max(initial=0))
    else:
        # A column of zeros has no units, and the rounding of the others reaches it.
        lengths = np.where(coded.lengths > 0, coded.lengths, coded.lengths.max())
        shown = lengths[: len(loadings.values), None]
        units = np.linalg.norm(scores.values, axis=0)
        if len(shown) == len(loadings.values):
            units = np.maximum(units, np.linalg.norm(loadings.values * shown, axis=0))
        units = np.maximum(units, lengths.min())
        floor = _CANCELLED * units / np.sqrt(len(scores.values))
        # A dimension loads on a column in other units by about the ratio of the two.
        pair.scale(at + "attcoord", np.minimum(shown / units, units / shown), along=())
    pair.scale(at + "obscoord", floor)
    pair.scale([at + "centroid", at + "attcatcoord"], np.maximum(spreads, floor))


def _scale_loss(pair: Pair, step: Step, at: str) -> None:
    coded, alpha = coding_of(step), options_of(step).alpha
    assert coded
    squares = np.square(coded.lengths[coded.lengths > 0])
    cancelling = alpha * squares.sum()
    if alpha == 1 and coded.in_unlike_units:  # the large columns are fitted, and leave no loss
        cancelling *= 1e-14
    pair.scale(at + "criterion", _CANCELLED * (cancelling + squares.min(initial=squares.sum())))
