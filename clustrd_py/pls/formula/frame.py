"""R's model frame: a formula's variables on the rows that the model uses."""

from dataclasses import dataclass, replace
from itertools import chain, product, starmap
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import column_names, in_row_order
from clustrd_py.columns import refuse_row_names
from clustrd_py.errors import ArgumentError, ArgumentTypeError, DataError, warn
from clustrd_py.pls.algorithms.problem import Array, Mask, Rows
from clustrd_py.pls.formula.design import (
    ColumnRun,
    FormulaDesign,
    Plan,
    VariableCoding,
    evaluate,
    label_of,
    length,
    plan,
    take,
)
from clustrd_py.pls.formula.evaluation import Evaluator, Memory, row_variables
from clustrd_py.pls.formula.functions import ROW_WISE
from clustrd_py.pls.formula.rows import (
    chosen_rows,
    describe_gaps,
    incomplete_rows,
    rows_to_drop,
)
from clustrd_py.pls.formula.table import Numbers, Text, Value, Variables
from clustrd_py.pls.matrices import as_matrix
from clustrd_py.rbase.factors import Factor
from clustrd_py.rbase.syntax import Call, Expression, Symbol, deparse, parse

Labelled = list[tuple[str, Value]]
_CELLS_TO_TRUST = 2**17  # fewer are searched for gaps in no time


@dataclass(frozen=True)
class Frame:
    """The response and the variables of a model, and which rows of the table they come from."""

    design: FormulaDesign
    table: Variables
    labels: pd.Index  # of the rows used
    rows: Rows | None  # their positions in the table; None for all
    offered: pd.Index  # the labels of the subset, before rows with gaps were dropped
    dropped: Mask | None  # among those
    response: Numbers
    values: list[Value]
    extras: dict[str, Numbers]  # Y_add and weights
    count: int  # of all the table's rows
    pads: bool  # whether results get a row of NaN for each row dropped
    labelled: bool  # whether the rows came with labels

    @property
    def own_labels(self) -> pd.Index | None:
        """``labels``, unless they are only our numbering of rows that had none."""
        return self.labels if self.labelled else None

    @property
    def X(self) -> Array:
        return self.design.assemble(self.values, self.labels)

    @property
    def Y(self) -> Array:
        return self.response.values.reshape(len(self.labels), -1)

    @property
    def response_names(self) -> list[str]:
        count = self.Y.shape[1]
        if count == 1:
            return [_plain_label(self.design.plan.response)]
        return column_names(self.response.columns) or [f"Y{j + 1}" for j in range(count)]

    @property
    def response_learns(self) -> bool:
        return _learns(self.design.plan.response, self.design)

    @property
    def relearns(self) -> bool:
        """Do the predictors depend on which rows are used?"""
        return any(_learns(variable, self.design) for variable in self.design.plan.variables)

    def relearned(self, training: Rows) -> Array:
        """X of all the rows used, with transforms learned from ``training`` among them."""
        values = self.design.values_in(self.table, self._in_table(training))
        return self.design.assemble([take(v, self.rows) for v in values], self.labels)

    def relearned_design(self, training: Rows) -> FormulaDesign:
        """The design for new data, with transforms learned from ``training``."""
        evaluator = self.design.evaluator(self.table, self._in_table(training))
        for variable, coding in zip(self.design.plan.variables, self.design.codings, strict=True):
            evaluate(evaluator, variable, coding.levels is not None)
        return replace(self.design, memory=evaluator.memory)

    def _in_table(self, rows: Rows) -> Rows:
        return rows if self.rows is None else self.rows[rows]

    def as_table(self) -> pd.DataFrame:
        """A column for each variable, named as in R. Matrices make the columns two-level."""
        plan = self.design.plan
        named = zip((plan.response, *plan.variables), (self.response, *self.values), strict=True)
        blocks, keys = zip(*starmap(_as_columns, named), strict=True)
        frame = pd.concat(blocks, axis=1, ignore_index=True).set_axis(self.labels)
        outer, inner = zip(*chain(*keys), strict=True)
        frame.columns = pd.MultiIndex.from_arrays([outer, inner]) if set(inner) != {""} else outer
        return frame


def _as_columns(variable: Any, value: Value) -> tuple[pd.DataFrame, list[tuple[str, Any]]]:
    """A copy of a variable as a table, and the two labels of each of its columns."""
    if isinstance(value, Factor):
        data = pd.Categorical.from_codes(value.codes, value.levels, value.ordered)
    elif value.logical and value.values.ndim == 1:
        data = pd.array(value.values, "boolean")
    else:
        data = value.values
    block = pd.DataFrame(data, copy=True)
    if isinstance(variable, ColumnRun):
        return block, [(name, "") for name in variable.names]
    label, width = _plain_label(variable), block.shape[1]
    if isinstance(value, Factor) or value.values.ndim == 1:
        return block, [(label, "")]
    names = column_names(value.columns) or []
    return block, list(product([label], names if len(set(names) - {""}) == width else range(width)))


def model_frame(
    formula: Any,
    table: Variables,
    subset: Any,
    gap_policy: str,
    extras: dict[str, Any],
    trusting: bool = False,
) -> Frame:
    """Evaluate the formula on all rows, as R does, then choose the rows.

    Each of ``extras`` is an array, or an expression in formula syntax, that follows the rows.
    If ``trusting``, a plain matrix of predictors may be left for the caller to search for gaps.
    """
    if not isinstance(formula, str):
        raise ArgumentTypeError(
            f"formula must be text such as 'y ~ X', not {type(formula).__name__}. For arrays, "
            "add data={'y': y, 'X': X}."
        )
    Y_add = parse(extras["Y_add"]) if isinstance(extras.get("Y_add"), str) else None
    # Runs only pay with many columns, and finding out the columns' types is not free.
    has_many_terms = "." in formula or formula.count("+") > 3
    plain = table.plain_numbers() if has_many_terms else (False,) * len(table.names)
    left_out = Y_add.name if isinstance(Y_add, Symbol) else None
    terms = plan(formula, table.names, plain, left_out)
    if terms.repeats_response:
        warn(f"The response {deparse(terms.response)} was dropped from the predictors.")
    inputs = [*row_variables(terms.response), *terms.inputs]
    refuse_row_names(table.argument, inputs)
    conditions = [parse(given) for given in (subset, *extras.values()) if isinstance(given, str)]
    table = table.aligned(chain(inputs, *map(row_variables, (*terms.removed, *conditions))))
    evaluator = Evaluator(table, Memory())
    response = _response(evaluator, terms.response)
    count = len(response.values)
    offered = table.row_labels(count)
    values = [evaluate(evaluator, variable) for variable in terms.variables]

    # What is no predictor must not add to what new data need.
    side_evaluator = Evaluator(table, Memory())
    variables = _labelled(terms, response, values)
    variables += [(deparse(node), side_evaluator.value(node, True)) for node in terms.removed]
    for label, value in variables:
        if isinstance(value, Numbers) and isinstance(value.columns, pd.Index):
            refuse_row_names(label, value.columns, value.values)
    rows = chosen_rows(subset, side_evaluator, offered)
    # As in R, weights may also be given for just the rows that end up in the model.
    of_kept = {k: v for k, v in extras.items() if k == "weights" and _has_other_length(v, offered)}
    added = {
        k: _extra(k, v, side_evaluator, offered) for k, v in extras.items() if k not in of_kept
    }
    variables += added.items()
    _check_lengths(variables, len(offered))

    if rows is not None:
        offered = offered[rows]
        variables = [(label, take(value, rows)) for label, value in variables]
    # A frame that is made again for its gaps must have nothing to warn of.
    trusted = trusting and subset is None and not extras and _is_one_matrix(terms, values)
    gaps = {}
    if not trusted or incomplete_rows(variables[:1], offered):
        gaps = incomplete_rows(variables, offered)
    dropped = rows_to_drop(gaps, offered, gap_policy)
    labels = offered
    if dropped is not None:
        complete = np.flatnonzero(~dropped)
        labels, rows = offered[complete], complete if rows is None else rows[complete]
        variables = [(label, take(value, complete)) for label, value in variables]
    if len(labels) < 2:
        cause = f" {describe_gaps(gaps, offered)}." if gaps else ""
        raise DataError(f"A model needs at least 2 rows, but {len(labels)} remain.{cause}")
    of_kept = {k: _extra(k, given, side_evaluator, labels) for k, given in of_kept.items()}
    _check_lengths(list(of_kept.items()), len(labels))
    kept: list[Any] = [value for _, value in variables]
    extra_values = dict(zip(added, kept[len(kept) - len(added) :], strict=True)) | of_kept
    values = [v.drop_unused() if isinstance(v, Text) else v for v in kept[1 : 1 + len(values)]]
    design = FormulaDesign(
        terms, tuple(map(VariableCoding.of, terms.variables, values)), evaluator.memory
    )
    pads = gap_policy == "exclude"
    return Frame(
        design, table, labels, rows, offered, dropped, kept[0], values, extra_values, count, pads,
        table.labelled,
    )  # fmt: skip


def new_rows(
    design: FormulaDesign, table: Variables, gap_policy: str, *, with_response: bool = False
) -> tuple[Array, Array | None, pd.Index]:
    """X, Y if wanted, and the row labels of new data, treated as the training data were."""
    asked = row_variables(design.plan.response) if with_response else ()
    table = table.aligned(chain(design.plan.inputs, asked))
    values = design.values_in(table)
    labels = table.row_labels(length(values[0]))
    response = _response(design.evaluator(table), design.plan.response) if with_response else None
    variables = _labelled(design.plan, response, values)
    _check_lengths(variables, len(labels))
    dropped = rows_to_drop(incomplete_rows(variables, labels), labels, gap_policy)
    complete = None if dropped is None else np.flatnonzero(~dropped)
    labels = labels if complete is None else labels[complete]
    X = design.assemble([take(value, complete) for value in values], labels)
    if response is None:
        return X, None, labels
    Y = response.values[:, None] if response.values.ndim == 1 else response.values
    return X, Y if complete is None else Y[complete], labels


def _is_one_matrix(terms: Plan, values: list[Value]) -> bool:
    lone = len(values) == 1 and not (terms.removed or terms.repeats_response)
    plain = lone and isinstance(terms.variables[0], Symbol | ColumnRun)
    return plain and isinstance(values[0], Numbers) and values[0].values.size >= _CELLS_TO_TRUST


def _learns(variable: Any, design: FormulaDesign) -> bool:
    if not isinstance(variable, Call):
        return False
    inner = (_learns(argument, design) for argument in variable.operands)
    learned = variable in design.memory.transforms and variable.function_name not in ROW_WISE
    return learned or any(inner)


def _labelled(terms: Plan, response: Numbers | None, values: list[Value]) -> Labelled:
    variables: Labelled = list(zip(map(label_of, terms.variables), values, strict=True))
    return variables if response is None else [(deparse(terms.response), response), *variables]


def _response(evaluator: Evaluator, node: Expression) -> Numbers:
    value = evaluator.value(node)
    if isinstance(value, Factor):
        raise DataError(
            f"The response {deparse(node)} holds categories. To classify, use plsda. For a "
            f"regression on their indicators, write class2ind({deparse(node)}) as the response."
        )
    return replace(value, logical=False) if value.logical else value


def _has_other_length(weights: Any, offered: pd.Index) -> bool:
    sized = not isinstance(weights, str) and hasattr(weights, "__len__")
    return sized and getattr(weights, "ndim", 1) > 0 and len(weights) != len(offered)


def _extra(name: str, given: Any, evaluator: Evaluator, labels: pd.Index) -> Numbers:
    if not isinstance(given, str):
        wanted = labels if evaluator.table.labelled else None
        matrix = as_matrix(name, in_row_order(name, given, wanted))
        if matrix.columns is not None:
            refuse_row_names(name, matrix.columns, matrix.values)
        return Numbers(matrix.values.copy())
    value = evaluator.value(parse(given))
    if isinstance(value, Factor):
        raise ArgumentError(f"{name}={given!r} must give numbers, not categories.")
    return value


def _check_lengths(variables: Labelled, n: int) -> None:
    for label, value in variables:
        if length(value) != n:
            raise DataError(f"{label} has {length(value)} rows, but there must be {n}.")
        if isinstance(value, Numbers) and value.values.shape[1:] == (0,):
            raise DataError(f"{label} has no columns.")


def _plain_label(variable: Any) -> str:
    return variable.name if isinstance(variable, Symbol) else deparse(variable)
