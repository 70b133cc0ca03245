"""Prediction intervals, from the errors that the refits make on the rows that they left out.

The error of a new row has a part that all rows share, and a part from the uncertain coefficients,
which grows with its distance from the training rows. Each training row's error is divided by the
size that is expected of it, and a quantile of those ratios sets the width. That is normalised
conformal prediction: it does not assume normal errors, and it makes up for a wrong expected size.
"""

import math

import numpy as np

from clustrd_py.errors import ArgumentError
from clustrd_py.pls.algorithms.components import ratio
from clustrd_py.pls.algorithms.problem import Array, Rows

# With many predictors the resamples overstate the second part, which could leave no first.
_LEAST_SHARED = 0.25


def half_widths(
    residuals: Array, variances: Array, unit_of_row: Rows, new_variances: Array, level: float
) -> Array:
    """For each new row and response.

    ``residuals`` are the training rows' mean errors when left out, or NaN if they hardly were.
    The two ``variances`` are the squared standard errors of the predictions.
    """
    known = ~np.isnan(residuals[:, 0])
    residuals, variances = residuals[known], variances[known]
    count = len(np.unique(unit_of_row[known]))
    # A new unit may rank anywhere among count + 1.
    if level * (count + 1) > count + 1e-9:
        raise ArgumentError(
            f"A prediction interval at level={level:g} needs the errors of at least "
            f"{math.ceil(level / (1 - level) - 1e-9):,} rows or groups that were left out of two "
            f"resamples or more, and there are {count}. Use a lower level, or more data or times."
        )
    total = np.square(residuals).mean(axis=0)
    shared = np.maximum(total - variances.mean(axis=0), _LEAST_SHARED * total)
    ratios = ratio(np.abs(residuals), np.sqrt(shared + variances))
    share = min(level * (count + 1) / count, 1.0)
    multipliers = np.quantile(ratios, share, axis=0, method="interpolated_inverted_cdf")
    return np.asarray(multipliers * np.sqrt(shared + new_variances))
