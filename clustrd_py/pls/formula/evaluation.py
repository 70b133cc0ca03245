"""The value of one variable of a formula, on training data or on new data."""

import inspect
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import column_names, column_positions
from clustrd_py.arguments import did_you_mean
from clustrd_py.columns import name_rows, quote_some
from clustrd_py.errors import ArgumentError, DataError, warn
from clustrd_py.pls.algorithms.problem import Rows
from clustrd_py.pls.formula import functions
from clustrd_py.pls.formula.table import Numbers, Value, Variables
from clustrd_py.pls.matrices import gaps_in
from clustrd_py.rbase.factors import Factor
from clustrd_py.rbase.syntax import EMPTY, Call, Expression, Symbol, deparse

_R_CONSTANTS = {
    "T": Numbers(np.ones(1), logical=True),
    "F": Numbers(np.zeros(1), logical=True),
    "pi": Numbers(np.array([np.pi])),
}
_ALLOWED = sorted([*functions.PLAIN, *functions.TRANSFORMS, "cbind"], key=str.lower)


@dataclass
class Memory:
    """What was learned from the training data, so that new data are treated alike."""

    transforms: dict[Call, functions.Transform] = field(default_factory=dict)
    matrices: dict[str, tuple[int, pd.Index | None]] = field(default_factory=dict)
    factors: set[str] = field(default_factory=set)
    constants: dict[str, Value] = field(default_factory=dict)
    levels: dict[Call, tuple[str, ...]] = field(default_factory=dict)  # for as.numeric
    is_training: bool = True  # False for new data, which need not hold every level

    def flat_columns(self, name: str, table: Variables) -> tuple[str, ...] | None:
        """The plain columns of ``table`` that hold the matrix ``name``, if it lacks that matrix.

        They are named as in fitting, or with the matrix's name in front, as by R's write.csv.
        """
        if name in table or name not in self.matrices or _is_computed(name):
            return None
        own, present = column_names(self.matrices[name][1]) or [], set(table.names)
        prefixed = [f"{name}.{column}" for column in own]
        wanted = prefixed if present.intersection(prefixed) else own
        if not present.intersection(wanted):
            return None
        column_positions(table.argument, table.names, wanted)  # which names any that it lacks
        for other, (_, columns) in self.matrices.items():
            is_rival = other != name and not _is_computed(other)
            if is_rival and set(wanted).intersection(column_names(columns) or ()):
                raise DataError(
                    f"{name} and {other} have columns of the same names, so {table.argument} "
                    f"must say which it holds, as in with_matrix(table, {name}=...)."
                )
        if len(set(wanted)) < len(wanted):
            raise DataError(f"The column names of {name} repeat, so give it as a matrix column.")
        return tuple(wanted)


def _is_computed(name: str) -> bool:
    """A fit from R may have a matrix named snv(NIR), with the column names of the raw one."""
    return re.search(r"\S[(\[]", name) is not None


def row_variables(node: Expression) -> Iterator[str]:
    """The names in ``node`` that stand for a value in each row, and not for a setting."""
    if isinstance(node, Symbol):
        yield node.name
    elif isinstance(node, Call):
        has_settings = node.function_name in functions.TAKE_SETTINGS
        for argument in node.operands[: 1 if has_settings else None]:
            yield from row_variables(argument)


class Evaluator:
    """Evaluates code on ``table``. What ``memory`` lacks is learned from ``rows``, or from all."""

    def __init__(self, table: Variables, memory: Memory, rows: Rows | None = None) -> None:
        self.table, self.memory, self._rows = table, memory, rows

    def value(self, node: Expression, as_categories: bool = False) -> Value:
        if isinstance(node, Symbol):
            return self._named(node.name, as_categories)
        if isinstance(node, Call):
            with np.errstate(all="ignore"):
                return self._call(node)
        if isinstance(node, str):
            return Factor(np.zeros(1, np.int8), (node,))
        if node is None:
            raise ArgumentError("NULL has no value to use in a formula.")
        return Numbers(np.array([float(node)]), logical=isinstance(node, bool))

    def _named(self, name: str, as_categories: bool) -> Value:
        memory = self.memory
        if name in memory.constants:
            return memory.constants[name]
        if name in _R_CONSTANTS and name not in self.table:
            return memory.constants.setdefault(name, _R_CONSTANTS[name])
        if not memory.is_training and (flat := memory.flat_columns(name, self.table)):
            return Numbers(self.table.numbers(flat), memory.matrices[name][1])
        if name in memory.matrices and name not in self.table:
            own = None if _is_computed(name) else column_names(memory.matrices[name][1])
            plain = f", or its columns {quote_some(own, 3)}" if own else ""
            raise DataError(f"{self.table.missing(name)} Give that matrix by name{plain}.")
        value = self.table.value(name, as_categories or name in memory.factors)
        if isinstance(value, Factor):
            memory.factors.add(name)
        elif name in memory.matrices:
            return self._like_training(name, value)
        elif value.values.ndim == 2:
            memory.matrices[name] = value.values.shape[1], value.columns
        return value

    def _like_training(self, name: str, new: Numbers) -> Numbers:
        """A matrix with the training columns: by name if both have names, else by position."""
        width, columns = self.memory.matrices[name]
        values, given = new.values, new.columns
        if values.ndim == 1 and width == 1:
            values = values[:, None]
        elif values.ndim == 1:  # one row
            values, given = values[None], self.table.entry_labels(name)
        if (places := column_positions(name, given, columns)) is not None:
            values = values[:, places]
        if values.shape[1] != width:
            raise DataError(f"{name} has {values.shape[1]} columns, but had {width} in fitting.")
        return Numbers(values, columns)

    def _call(self, node: Call) -> Value:
        function, arguments = node.function_name, node.operands
        if function == "(":
            return self.value(arguments[0])
        if function in functions.TRANSFORMS:
            return self._transformed(node, functions.TRANSFORMS[function])
        if function == "[":
            if len(arguments) != 3 or arguments[1] != EMPTY or arguments[2] == EMPTY:
                raise _refusal(node, "only columns can be chosen, as in X[, 1:10]; use subset=.")
            matrix, chosen = self.value(arguments[0]), self._setting(arguments[2], True)
            return _explained(node, functions.select_columns, matrix, chosen)
        if function not in functions.OPERATORS and function not in _ALLOWED:
            raise _refusal(
                node,
                f"{function} is not allowed in a formula.{did_you_mean(function, _ALLOWED)} "
                f"Compute it as a column of the data, or use {', '.join(_ALLOWED)}.",
            )
        as_categories = function in (*functions.MAKES_FACTORS, "==", "!=", "%in%")
        values = [self.value(argument, as_categories) for argument in arguments]
        if function == "as.numeric" and len(values) == 1:
            values = [self._with_training_levels(node, values[0])]
        if function == "class2ind" and len(values) == 1:
            classes = _explained(node, functions.classes, values[0])
            values = [self._with_training_levels(node, classes)]
        if function == "cbind":
            names = [
                keyword or (argument.name if isinstance(argument, Symbol) else "")
                for keyword, argument in zip(node.names, arguments, strict=True)
            ]
            return _explained(node, functions.cbind, values, names)
        if function in functions.OPERATORS:
            result = _explained(node, functions.operate, function, values)
        else:
            result = _invoke(node, functions.PLAIN[function], values)
        if function == "relevel" and self.memory.is_training and isinstance(result, Factor):
            _require_level(node, result.levels[0], functions.categories(values[0]))
        self._warn_of_new_gaps(node, values, result)
        return result

    def _setting(self, node: Expression, as_categories: bool = False) -> Value:
        return _SettingEvaluator(self.table, self.memory, self._rows).value(node, as_categories)

    def _with_training_levels(self, node: Call, value: Value) -> Value:
        """A level keeps its number in new data, whichever levels those hold."""
        levels = self.memory.levels.get(node)
        if levels is None:
            if isinstance(value, Factor) and not self.memory.is_training:
                raise _refusal(node, "the model has no levels for it. Give that column as numbers.")
            if isinstance(value, Factor):
                self.memory.levels[node] = value.levels
            return value
        found = _explained(node, functions.categories, value)
        codes = functions.recoded(found, levels)
        if (unknown := (codes < 0) & (found.codes >= 0)).any():
            _require_level(node, found.levels[found.codes[unknown][0]], Factor(codes, levels))
        return Factor(codes, levels)

    def _transformed(self, node: Call, learn: Callable[..., functions.Transform]) -> Numbers:
        """A transform such as msc, which learns from the training rows only."""
        if not node.arguments or node.names[0] not in ("", "x", "X"):
            raise _refusal(node, "give the data as its first argument.")
        x = _explained(node, functions.numbers, self.value(node.arguments[0]))
        matrix = x.values[:, None] if x.values.ndim == 1 else x.values
        rows = self._row_labels(len(matrix))
        gaps_in(deparse(node.arguments[0]), matrix, rows, x.columns)
        if node not in self.memory.transforms:
            settings = [
                None
                if a is None
                else _explained(node, functions.setting, deparse(a), self._setting(a), x.columns)
                for a in node.arguments[1:]
            ]
            training = matrix if self._rows is None else matrix[self._rows]
            self.memory.transforms[node] = _invoke(
                node, learn, [training, *settings], data_first=True
            )
        transform = self.memory.transforms[node]
        columns = transform.columns if isinstance(transform, functions.Powers) else x.columns
        return Numbers(transform.apply(matrix, rows), columns)

    def _row_labels(self, count: int) -> pd.Index:
        """``count`` labels, even for a value such as 1:5 that does not follow the rows."""
        labels = self.table.row_labels(count)
        if len(labels) == count:
            return labels
        return labels[:count] if len(labels) > count else pd.RangeIndex(count)

    def _warn_of_new_gaps(self, node: Call, inputs: list[Value], result: Value) -> None:
        if isinstance(result, Factor) or not (made := np.isnan(result.values)).any():
            return
        made = np.asarray(made.reshape(len(made), -1).any(axis=1))
        for value in inputs:
            gaps = value.codes < 0 if isinstance(value, Factor) else np.isnan(value.values)
            made &= ~gaps.reshape(len(gaps), -1).any(axis=1)
        if made.any() and self._rows is None:
            where = name_rows(self._row_labels(len(made)), made)
            warn(f"{deparse(node)} is not a number in {where}, and counts as missing there.")


class _SettingEvaluator(Evaluator):
    """A vector in a setting runs along the columns of a matrix, so its labels name those."""

    def _named(self, name: str, as_categories: bool) -> Value:
        value = super()._named(name, as_categories)
        if isinstance(value, Factor) or value.values.shape[1:] not in ((), (1,)):
            return value
        return replace(value, values=value.values.ravel(), columns=self.table.entry_labels(name))


def _require_level(node: Call, level: str, found: Factor) -> None:
    if level not in found.levels:
        raise _refusal(node, f"{level!r} is not among the levels {quote_some(found.levels)}.")


def _invoke(
    node: Call, function: Callable[..., Any], values: list[Any], *, data_first: bool = False
) -> Any:
    """Call ``function`` with the keywords of ``node``. ``data_first`` drops that of the data."""
    keywords = ("", *node.names[1:]) if data_first else node.names
    named = {k: value for k, value in zip(keywords, values, strict=True) if k}
    unnamed = [value for k, value in zip(keywords, values, strict=True) if not k]
    signature = _signature(function)
    try:
        signature.bind(*unnamed, **named)
    except TypeError:
        takes = ", ".join(signature.parameters)
        raise _refusal(node, f"the arguments of {node.function} are {takes}.") from None
    return _explained(node, function, *unnamed, **named)


_signature = cache(inspect.signature)


def _explained(node: Call, function: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
    """The result of ``function``, whose refusals are made to name ``node``."""
    try:
        return function(*arguments, **named)
    except ArgumentError as error:
        raise _refusal(node, str(error)) from None


def _refusal(node: Call, reason: str) -> ArgumentError:
    return ArgumentError(f"Cannot use {deparse(node)}: {reason}")
