"""A latent class model as text and tables."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from clustrd_py.cluster.results import text
from clustrd_py.columns import name_rows, plural

if TYPE_CHECKING:
    from clustrd_py.latent.results import LatentClasses

_MOST_LEVELS_PRINTED = 80


def described(fit: "LatentClasses", *, in_full: bool) -> list[text.Block]:
    """In full, it has every level, the standard errors and each row's class."""
    nclass, errors = len(fit.P), fit.arrays.errors
    shares = {"Share": fit.P, "Standard error": fit.P_se, "Share of rows": fit.size / fit.N}
    shown = pd.DataFrame({name: row for name, row in shares.items() if row is not None})
    blocks: list[text.Block] = [
        f"{nclass} latent class{'es' * (nclass > 1)} of {fit.N:,} rows on {len(fit.odata.columns)} "
        "items.",
        *rows_left_out(fit),
        *_cautions(fit),
        "\nClasses:",
        text.rounded(shown.T),
        "\nProbability of each answer, by class:",
        *_by_level(fit, fit.arrays.model.probs, in_full),
    ]
    if in_full and errors is not None:
        blocks += ["\nTheir standard errors:", *_by_level(fit, errors, in_full)]
    of_rows = f" ({fit.Nobs:,} rows without gaps)" if fit.Nobs < fit.N else ""
    figures = [
        f"\nLog-likelihood: {fit.llik:.4f}, reached by {fit.reached} of {len(fit.attempts)} "
        f"{plural('start', len(fit.attempts))}",
        f"Parameters: {fit.npar:,}   Residual degrees of freedom: {fit.resid_df:,}",
        f"AIC: {fit.aic:.3f}   BIC: {fit.bic:.3f}",
        *([f"G^2: {fit.Gsq:z.7g}   X^2: {fit.Chisq:z.7g}{of_rows}"] if fit.Nobs else []),
        *([f"Relative entropy: {fit.relative_entropy:.3f}"] if nclass > 1 else []),
    ]
    rows = text.clustering_vector(fit.predict()) if in_full else []
    return [*blocks, "\n".join(figures), *rows]


def _by_level(fit: "LatentClasses", values: np.ndarray, in_full: bool) -> list[text.Block]:
    each = zip(fit.odata.columns, fit.items.coding.levels, strict=True)
    names = [f"{item}: {level}" for item, levels in each for level in levels]
    values = np.where(fit.arrays.unanswered, np.nan, values)
    table = pd.DataFrame(values, names, fit.P.index)[fit.items.patterns.is_given]
    if in_full or len(table) <= _MOST_LEVELS_PRINTED:
        return [text.rounded(table)]
    more = f" ... and {len(table) - _MOST_LEVELS_PRINTED:,} more in .probs and .summary()"
    return [text.rounded(table.head(_MOST_LEVELS_PRINTED)), more]


def rows_left_out(fit: "LatentClasses") -> list[str]:
    dropped = ~fit.kept.to_numpy()
    if not dropped.any():
        return []
    rows = name_rows(fit.kept.index, dropped)
    return [f"Left out for a missing answer: {dropped.sum():,} of {len(dropped):,} ({rows})."]


def _cautions(fit: "LatentClasses") -> list[str]:
    patterns = fit.items.patterns
    blank = patterns.is_blank[patterns.of_row]
    cautions = {
        f"With no answer to classify by: {name_rows(fit.cluster.index, blank)}.": blank.any(),
        f"The best start had not converged after {fit.maxiter:,} iterations.": not fit.converged,
        "Only one start reached this maximum, so there may be a higher one. Raise nrep.": (
            fit.reached == 1 < len(fit.P)
        ),
        "Some standard errors cannot be estimated, and are left blank.": "L5" in fit.differs_from_r,
        "An item is left blank for a class that does not answer it.": fit.arrays.unanswered.any(),
        "There are more parameters than the data can determine.": fit.resid_df < 0,
    }
    return [caution for caution, applies in cautions.items() if applies]
