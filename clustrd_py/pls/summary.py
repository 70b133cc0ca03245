"""What ``print`` and ``summary`` say about a model."""

import numpy as np
import pandas as pd

from clustrd_py import labels
from clustrd_py.arguments import choice
from clustrd_py.display import Summary, difference_notes
from clustrd_py.pls.algorithms.methods import METHODS
from clustrd_py.pls.labels import model_labels
from clustrd_py.pls.mvr_fields import MvrFields
from clustrd_py.pls.text import Block, number_table
from clustrd_py.pls.validation.fold_scores import percentages
from clustrd_py.pls.validation.sums import WITH_ADJUSTED, SumsOfSquares
from clustrd_py.pls.validation.values import value_blocks


def description(model: MvrFields) -> Summary:
    """What ``print`` shows: the method, any validation, and the call."""
    method = METHODS[model.method]
    lines = [f"{method.analysis}, fitted with the {method.algorithm} algorithm."]
    lines += [] if model.validation is None else [repr(model.validation)]
    return Summary((*lines, f"Call:\n{model.call}"))


def explained_variance(model: MvrFields) -> pd.DataFrame:
    of_x = np.cumsum(percentages(model.arrays.Xvar, model.arrays.Xtotvar))
    of_y = 100 * SumsOfSquares(model, "train", intercept=False).r2()[0]
    sizes = model_labels(range(1, model.ncomp + 1))
    return labels.table(np.vstack([of_x, of_y]), ["X", *model.dimnames.response], sizes)


def summary(model: MvrFields, what: str, digits: int, print_gap: int) -> Summary:
    what = choice("what", what, ("all", "validation", "training"))
    layout = digits, print_gap
    n, m = model.nobj, len(model.arrays.Ymeans)
    blocks: list[Block] = [
        f"Data: \tX dimension: {n} {len(model.arrays.Xmeans)} \n\tY dimension: {n} {m}\n"
        f"Fit method: {model.method}\nNumber of components considered: {model.ncomp}"
    ]
    validated = model.validation is not None and what != "training"
    if validated:
        sums = SumsOfSquares(model, allowed=WITH_ADJUSTED)
        blocks.append(f"\nVALIDATION: RMSEP\n{model.validation}")
        blocks += value_blocks(sums.rmsep(), sums.axes, *layout)
    if what != "validation" or not validated:
        table = explained_variance(model)
        title = "TRAINING: % variance explained"
        blocks.append(f"\n{title}" if validated else title)
        blocks.append(number_table(table.to_numpy(), table.index, table.columns, *layout))
    if model.na_action is not None:
        blocks.append(f"({len(model.na_action)} observations deleted due to missingness)")
    return Summary((*blocks, *difference_notes(model.differs_from_r)))
