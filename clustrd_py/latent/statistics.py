"""How well a latent class model fits, and how sharply it classifies."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from clustrd_py.errors import DataError
from clustrd_py.latent.kernels import Positions
from clustrd_py.latent.patterns import ClassModel, Patterns
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.rounding import rounded

MOST_CELLS = 10**9
_CELLS_AT_ONCE = 2**16


def parameter_count(sizes: NDArray[np.intp], nclass: int) -> int:
    return nclass * int((sizes - 1).sum()) + nclass - 1


def criteria(llik: float, sizes: NDArray[np.intp], nclass: int, n: int) -> dict[str, float]:
    """The figures that depend on the count of parameters, for items with these many levels."""
    npar = parameter_count(sizes, nclass)
    return {
        "npar": npar,
        "aic": -2 * llik + 2 * npar,
        "bic": -2 * llik + math.log(n) * npar,
        "resid_df": min(n, math.prod(sizes.tolist()) - 1) - npar,
    }


def goodness_of_fit(observed: NDArray[np.intp], log_probs: Floats) -> dict[str, float]:
    """The deviance and Pearson's statistic, from the cells that are not empty."""
    if not (n := int(observed.sum())):
        return {"Gsq": math.nan, "Chisq": math.nan}
    expected = n * np.exp(log_probs)
    with np.errstate(divide="ignore", over="ignore"):  # Pearson's can truly exceed any double
        pearson = ((observed - expected) ** 2 / expected).sum() + (n - expected.sum())
    deviance = 2 * observed @ (np.log(observed / n) - log_probs)
    return {"Gsq": float(deviance), "Chisq": float(pearson)}


def expected_counts(codes: Positions, model: ClassModel, n: int) -> Floats:
    """To 3 decimals. Many lie halfway, so the product is R's, and not the power of a logarithm."""
    largest = np.finfo(float).max
    product = math.prod((model.probs[item] for item in codes.T), start=largest)
    counts = n / largest * (product * model.shares).sum(axis=1)
    return rounded(counts, 3)


def relative_entropy(posterior: Floats) -> float:
    """One less the posteriors' mean entropy over its largest possible value."""
    nclass = posterior.shape[1]
    if nclass == 1:
        return math.nan
    return 1 - float(entr(posterior).sum()) / (len(posterior) * math.log(nclass))


def cell_entropy(patterns: Patterns, model: ClassModel) -> float:
    """The entropy of the table of all patterns, which is the product of two small tables."""
    sizes = patterns.given_sizes
    if (cells := math.prod(sizes.tolist())) > MOST_CELLS:
        raise DataError(
            f"The table of all patterns has about 1e{int(math.log10(cells))} cells, and the limit "
            f"is {MOST_CELLS:,}. The entropy of the classification is the fit's .relative_entropy."
        )
    halves = [model.shares[None], np.ones((1, len(model.shares)))]
    for probs in np.split(model.probs[patterns.is_given], np.cumsum(sizes)[:-1]):
        halves.sort(key=len)
        halves[0] = (halves[0][:, None] * probs).reshape(-1, probs.shape[1])
    rows, columns = halves
    blocks = np.array_split(rows, min(len(rows), 1 + cells // _CELLS_AT_ONCE))
    return math.fsum(entr(block @ columns.T).sum() for block in blocks)


def surprise(patterns: Patterns, model: ClassModel, classes: NDArray[np.intp]) -> Floats:
    """Minus each pattern's log-probability in its class. A gap counts as an average answer."""
    with np.errstate(divide="ignore"):
        of_levels = np.vstack([-np.log(model.probs), np.zeros(len(model.shares))])
    of_gaps = patterns.gaps @ np.add.reduceat(entr(model.probs), patterns.firsts)
    own = of_levels[patterns.codes, classes[:, None]].sum(axis=1)
    return own + of_gaps[np.arange(len(classes)), classes]
