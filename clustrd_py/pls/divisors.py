"""A ``scale`` that is given as numbers."""

import re
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import Labels, in_column_order
from clustrd_py.errors import ArgumentTypeError
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.dimnames import ModelDimnames
from clustrd_py.pls.formula.frame import Frame
from clustrd_py.pls.preprocessing import per_column
from clustrd_py.tables import row_labels


def given_divisors(scale: Any, names: ModelDimnames, frame: Frame) -> Array:
    """A number for each predictor, matched by name if ``scale`` has labels."""
    predictors = names.predictor.tolist()
    if scale is None or isinstance(scale, str) or (np.isscalar(scale) and len(predictors) > 1):
        raise ArgumentTypeError(
            f"scale must be True, False, or a number for each predictor, not {scale!r}."
        )
    scale = in_column_order("scale", scale, _names_in_use(predictors, scale, frame))
    return per_column("scale", scale, len(predictors))


def _names_in_use(predictors: list[str], scale: Any, frame: Frame) -> Labels:
    """A column's own name will do for that of its predictor, such as "log(X)a" or "`a b`"."""
    labels, (first, *others) = row_labels(scale), frame.design.codings
    if labels is not None and not others and isinstance(first.columns, pd.Index):
        own = first.columns
        if len(own) == len(predictors) and own.isin(labels).all():
            return own
    quoted = labels is not None and any(str(label).startswith("`") for label in labels)
    return predictors if quoted else [re.sub(r"^`([^`]*)`$", r"\1", name) for name in predictors]
