"""The rows that a model was fitted to: how a call chooses them, and what the model keeps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from clustrd_py.alignment import Taken
from clustrd_py.errors import ArgumentError, ArgumentTypeError
from clustrd_py.labels import read_only, vector
from clustrd_py.pls.algorithms.methods import METHODS, Training
from clustrd_py.pls.algorithms.problem import Array, Rows, column_moments
from clustrd_py.pls.formula.frame import Frame, model_frame
from clustrd_py.pls.formula.rows import gap_policy
from clustrd_py.pls.formula.table import AbsentTable, as_table
from clustrd_py.pls.newdata import RowCoder, restored_without_data


def frame_for(arguments: dict[str, Any], method: str, trusting: bool = False) -> Frame:
    """The model frame of a call's arguments, whose ``data`` is replaced by a private table."""
    if arguments.get("data") is None:
        by_position = (arguments.get(name) for name in ("ncomp", "Y_add"))
        if any(isinstance(x, Mapping) or len(getattr(x, "shape", ())) == 2 for x in by_position):
            raise ArgumentTypeError(
                "Pass the table by name, as data=...: a DataFrame, or a dict of arrays. As in R, "
                "the second and third arguments are ncomp and Y_add."
            )
        raise ArgumentTypeError(
            "There is no table to fit to. Give data=...: a DataFrame, or a dict of arrays. A saved "
            "fit from R needs it too if it lacks the raw columns, as when its formula has cbind() "
            "or log(): use fit.update(data=...)."
        )
    keep = arguments.get("model", True) or arguments.get("x", False)
    table = arguments["data"] = as_table(arguments["data"], keep=keep)
    extras = {k: arguments[k] for k in ("Y_add", "weights") if arguments.get(k) is not None}
    allows_gaps = method in METHODS and METHODS[method].allows_gaps
    policy = gap_policy(arguments.get("na_action"), "pass" if allows_gaps else "omit")
    if policy == "pass" and not allows_gaps and method in METHODS:
        policy = "fail"
    subset, trusting = arguments.get("subset"), trusting and not allows_gaps
    frame = model_frame(arguments["formula"], table, subset, policy, extras, trusting)
    if method in ("cppls", "model.frame") or not extras:
        return frame
    for name, numbers in frame.extras.items():
        if name == "Y_add" or np.ptp(numbers.values) != 0:  # equal weights suit any method
            raise ArgumentError(f"{name} works only with cppls; R's {method} ignores it.")
    return replace(frame, extras={})


def training_of(frame: Frame, X: Array) -> Training:
    """The frame's rows as the algorithms take them, with the predictors ``X``."""
    extras = {name: numbers.values for name, numbers in frame.extras.items()}
    return Training.checked(X, frame.Y.copy(), **extras)


@dataclass(frozen=True, eq=False, repr=False)
class TrainingData:
    """A read-only view of the rows that a model was fitted to.

    The responses are always there. A model that was fitted with ``model=False``, or restored
    without its data, lacks the predictors, and what needs them raises an ``ArgumentError``.
    """

    coder: RowCoder
    """Turns new rows into predictors, as these were."""
    _Y: Array
    _rows: Training | None
    _frame: Frame | None
    _divisors: Array | None  # a ``scale`` given as numbers, by which the X of ``_rows`` is divided

    @property
    def Y(self) -> Array:
        """The responses, row x response."""
        responses: Array = read_only(self._Y)
        return responses

    @property
    def moments(self) -> tuple[Array, Array, Array]:
        """Each response's count, mean and sum of squares about that mean."""
        return column_moments(self._Y)

    def predictors(self) -> Array:
        """The predictors in their own units.

        Returns:
            A read-only array, row x predictor.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> fit = pls.plsr("mpg ~ wt + hp", data=datasets.load("mtcars"), scale=True)
            >>> fit.training.predictors()[0].tolist()
            [2.62, 110.0]
        """
        X: Array = self.rows().X
        if self._divisors is not None:
            frame = self._frame
            X = read_only(X * self._divisors if frame is None or self._lacks_table else frame.X)
        return X

    def rows(self) -> Training:
        """What the recipe was given: X over any given divisors, Y, ``Y_add`` and the weights."""
        if self._rows is None:
            raise self._without_data()
        arrays = vars(self._rows).items()
        return Training(**{name: read_only(x) for name, x in arrays if x is not None})

    def variables(self) -> pd.DataFrame:
        """A copy of the formula's variables."""
        if self._frame is None or self._lacks_table:
            raise self._without_data()
        table = self._frame.as_table()
        table.index = table.index.view()  # as a user may set its name
        return table

    @property
    def terms(self) -> list[str] | None:
        """The labels of the formula's terms. None for a model that was restored without them."""
        return None if self._frame is None else self._frame.design.term_labels

    @property
    def labelled(self) -> bool:
        """False if the rows came without labels, and were only numbered by us."""
        return self._frame is None or self._frame.labelled

    @property
    def own_labels(self) -> pd.Index | None:
        """The labels that the rows had in the table, if they had any."""
        labels = None if self._frame is None else self._frame.own_labels
        return None if labels is None else labels.view()

    @property
    def taken(self) -> Taken | None:
        """Where the rows stood in the table. None if they are all of it."""
        frame = self._frame
        if frame is None or frame.rows is None:
            return None
        return Taken(read_only(frame.rows), frame.count)

    @property
    def dropped(self) -> pd.Series | None:
        """The positions in the subset of the rows dropped for gaps, under their labels."""
        frame = self._frame
        if frame is None or frame.dropped is None:
            return None
        return vector(np.flatnonzero(frame.dropped), frame.offered[frame.dropped])

    def padded(self, values: Array, labels: pd.Index) -> tuple[Array, pd.Index]:
        """Values and labels of the rows, with NaN where ``na_action="exclude"`` dropped one."""
        frame = self._frame
        if frame is None or frame.dropped is None or not frame.pads:
            return values, labels
        padded = np.full((len(frame.offered), *values.shape[1:]), np.nan)
        padded[~frame.dropped] = values
        return padded, frame.offered.view()

    def raw_frame(self) -> Frame | None:
        """The model frame, if its table has the raw variables. R's own has only msc(NIR)."""
        frame = self._frame
        return frame if frame and frame.design.inputs <= set(frame.table.names) else None

    @property
    def response_learns(self) -> bool:
        """Whether the response has a transform that learns from the rows, as ``stdize`` does."""
        return self._frame is not None and self._frame.response_learns

    def relearner(self) -> Callable[[Rows], Array] | None:
        """If transforms learn from the rows: gives X as it would be learned from some of them."""
        if self._frame is None or not self._frame.relearns:
            return None
        if self._lacks_table:
            raise self._without_data()
        if self.raw_frame() is None:
            raise ArgumentError(
                "Each refit must learn the formula's transforms, but R saved only their results. "
                "Give the raw data with fit.update(data=...)."
            )
        return partial(_relearned, self._frame, self._divisors)

    def relearned_coder(self, rows: Rows) -> RowCoder:
        """Codes new rows with the transforms that these training rows alone would give."""
        if self._frame is None or not self._frame.relearns:
            return self.coder
        return replace(self.coder, _design=self._frame.relearned_design(rows))

    def without_table(self, absent: AbsentTable, keep_predictors: bool) -> Self:
        """A copy that keeps the responses and the labels, but nothing else of the table."""
        frame = self._frame
        if frame is not None:
            response = replace(frame.response, values=self._Y)
            frame = replace(frame, table=absent, response=response, values=[], extras={})
        return replace(self, _rows=self._rows if keep_predictors else None, _frame=frame)

    def with_table(self, frame: Frame, rows: Training) -> Self:
        """A copy that has its table again. The X of ``rows`` is in its own units."""
        if self._divisors is not None:
            rows = replace(rows, X=rows.X / self._divisors)
        return replace(self, _rows=rows, _frame=frame)

    def __repr__(self) -> str:
        return f"<TrainingData: {len(self._Y)} rows>"

    @property
    def _lacks_table(self) -> bool:
        return self._frame is not None and isinstance(self._frame.table, AbsentTable)

    def _without_data(self) -> ArgumentError:
        return AbsentTable.refusal() if self._lacks_table else restored_without_data()


def _relearned(frame: Frame, divisors: Array | None, training: Rows) -> Array:
    X = frame.relearned(training)
    return X if divisors is None else X / divisors
