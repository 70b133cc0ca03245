"""From variables to the predictor matrix, with R's coding and R's column names."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from itertools import groupby

import numpy as np
import pandas as pd

from clustrd_py.alignment import column_names
from clustrd_py.columns import name_rows, quote_some
from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.pls.algorithms.problem import Array, Rows
from clustrd_py.pls.formula import functions
from clustrd_py.pls.formula.evaluation import Evaluator, Memory, row_variables
from clustrd_py.pls.formula.table import Numbers, Value, Variables
from clustrd_py.pls.formula.terms import Term, expand
from clustrd_py.rbase.factors import Factor
from clustrd_py.rbase.polynomials import FEWEST_LEVELS_INACCURATE_IN_R, polynomial_contrasts
from clustrd_py.rbase.syntax import Expression, Symbol, backticked, deparse, is_syntactic

MOST_CODED_CELLS = 2**28
MOST_ORDERED_LEVELS = 95  # as in R


@dataclass(frozen=True)
class ColumnRun:
    """Neighbouring terms that are plain numeric columns, which are far quicker to fetch as one."""

    names: tuple[str, ...]

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(map(backticked, self.names))


Variable = Expression | ColumnRun


@dataclass(frozen=True)
class Plan:
    """A formula's terms on one table. ``removed`` variables only decide which rows have gaps."""

    response: Expression
    variables: tuple[Variable, ...]
    terms: tuple[Term, ...]
    removed: tuple[Expression, ...]
    intercept: bool
    repeats_response: bool

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """The variables of the data that the predictors are made of, row by row."""
        each = (v.names if isinstance(v, ColumnRun) else row_variables(v) for v in self.variables)
        return tuple(dict.fromkeys(name for names in each for name in names))


@lru_cache(maxsize=32)
def plan(
    formula: str, names: tuple[str, ...], plain: tuple[bool, ...], left_out: str | None
) -> Plan:
    """``plain`` says which of ``names`` may join a run. A dot does not include ``left_out``."""
    found = expand(formula, tuple(name for name in names if name != left_out))
    if not found.terms:
        raise ArgumentError(f"The formula {formula!r} has no predictors.")
    crossed = {v for term in found.terms if len(term) > 1 for v in term}
    joinable = {Symbol(name) for name, is_plain in zip(names, plain, strict=True) if is_plain}
    variables: dict[int, Variable] = {}
    terms: list[Term] = []
    for joins, group in groupby(
        found.terms, lambda term: term[0] not in crossed and found.variables[term[0]] in joinable
    ):
        members = list(group)
        if joins and len(members) > 1:
            run = tuple(found.variables[v].name for (v,) in members)  # type: ignore[union-attr]
            variables[members[0][0]] = ColumnRun(run)
            terms.append(members[0])
        else:
            variables.update({v: found.variables[v] for term in members for v in term})
            terms += members
    used = {v for term in found.terms for v in term}
    position = {v: j for j, v in enumerate(sorted(variables))}
    return Plan(
        found.response,
        tuple(variables[v] for v in position),
        tuple(tuple(position[v] for v in term) for term in terms),
        tuple(node for v, node in enumerate(found.variables) if v not in used),
        found.intercept,
        found.repeats_response,
    )


def label_of(variable: Variable) -> str:
    """What a variable is called in the names of terms and in messages."""
    return "the data" if isinstance(variable, ColumnRun) else deparse(variable)


def evaluate(evaluator: Evaluator, variable: Variable, as_categories: bool = False) -> Value:
    if isinstance(variable, ColumnRun):
        return Numbers(evaluator.table.numbers(variable.names), variable.names)
    return evaluator.value(variable, as_categories)


def take(value: Value, rows: Rows | None) -> Value:
    """The value on these rows, or on all for None."""
    if rows is None:
        return value
    if isinstance(value, Factor):
        return replace(value, codes=value.codes[rows])
    return replace(value, values=value.values[rows])


def length(value: Value) -> int:
    return len(value.codes if isinstance(value, Factor) else value.values)


@dataclass(frozen=True)
class VariableCoding:
    """How one variable becomes columns: a factor has ``levels``, and numbers a ``width``."""

    levels: tuple[str, ...] | None = None
    ordered: bool = False
    width: int = 1
    columns: pd.Index | None = None

    @classmethod
    def of(cls, variable: Variable, value: Value) -> "VariableCoding":
        if isinstance(value, Numbers) and not (value.logical and value.values.ndim == 1):
            return cls(width=math.prod(value.values.shape[1:]), columns=value.columns)
        found = functions.categories(value)
        if found.ordered and len(found.levels) > MOST_ORDERED_LEVELS:
            raise DataError(
                f"{label_of(variable)} has {len(found.levels)} ordered levels; the limit is "
                f"{MOST_ORDERED_LEVELS}. Use numbers, or no order."
            )
        return cls(found.levels, found.ordered)

    def names(self, label: str, every_level: bool) -> Sequence[str]:
        endings: Sequence[str] | None = self.levels
        if self.levels is None:
            endings = [""] if self.width == 1 else column_names(self.columns)
        elif not every_level:
            count = len(self.levels)
            endings = polynomial_contrasts(count)[1] if self.ordered else self.levels[1:]
        return _numbered(label, self.width) if endings is None else [label + e for e in endings]

    def count(self, every_level: bool) -> int:
        if self.levels is None:
            return self.width
        return len(self.levels) if every_level else len(self.levels) - 1

    def encode(self, label: str, value: Value, every_level: bool, rows: pd.Index) -> Array:
        if self.levels is None:
            if isinstance(value, Factor) or math.prod(value.values.shape[1:]) != self.width:
                raise DataError(
                    f"{label} must be {self.width} column(s) of numbers, as in fitting."
                )
            return value.values.reshape(len(rows), self.width)
        found = functions.categories(value)
        codes = functions.recoded(found, self.levels)
        if (unknown := (codes < 0) & (found.codes >= 0)).any():
            new = [found.levels[code] for code in np.unique(found.codes[unknown])]
            raise DataError(
                f"{label} has levels that it lacked in fitting: {quote_some(new)} "
                f"({name_rows(rows, unknown)}). The known ones are {quote_some(self.levels)}."
            )
        if self.ordered and not every_level:
            block = polynomial_contrasts(len(self.levels))[0][codes]
        else:
            coded = np.arange(0 if every_level else 1, len(self.levels))
            block = (codes[:, None] == coded).astype(np.float64)
        block[codes < 0] = np.nan
        return np.asarray(block)


@lru_cache(maxsize=8)
def _numbered(label: str, count: int) -> tuple[str, ...]:
    return tuple([f"{label}{j}" for j in range(1, count + 1)])


@dataclass(frozen=True)
class FormulaDesign:
    """Everything needed to build the same predictors from other data."""

    plan: Plan
    codings: tuple[VariableCoding, ...]
    memory: Memory

    @cached_property
    def _parts(self) -> list[list[tuple[int, bool]]]:
        """For each term, its variables, and whether a factor gets a column for every level.

        It does unless an earlier term covers the rest of this one. With no intercept, the
        first factor does too. So does a factor with one level, which is then a constant.
        """
        parts: list[list[tuple[int, bool]]] = []
        containing: dict[int, list[set[int]]] = {}
        needs_constant = not self.plan.intercept
        for term in self.plan.terms:
            parts.append([])
            for v in term:
                levels, rest = self.codings[v].levels, set(term) - {v}
                every = levels is not None and (
                    needs_constant
                    or len(levels) == 1
                    or bool(rest and not any(rest <= t for t in containing.get(min(rest), ())))
                )
                needs_constant = needs_constant and levels is None
                parts[-1].append((v, every))
            for v in term:
                containing.setdefault(v, []).append(set(term))
        return parts

    @property
    def term_labels(self) -> list[str]:
        variables = self.plan.variables
        labels: list[str] = []
        for term in self.plan.terms:
            if isinstance(run := variables[term[0]], ColumnRun):
                labels += run.labels
            else:
                labels.append(":".join(label_of(variables[v]) for v in term))
        return labels

    @cached_property
    def inputs(self) -> set[str]:
        """The columns that new data must have."""
        return set(self.plan.inputs) - set(self.memory.constants)

    @property
    def has_contrasts_inaccurate_in_r(self) -> bool:
        """Does an ordered factor get polynomials of a degree that R computes inaccurately? (P58)"""
        return any(
            self.codings[v].ordered
            and not every_level
            and len(self.codings[v].levels or ()) >= FEWEST_LEVELS_INACCURATE_IN_R
            for term in self._parts
            for v, every_level in term
        )

    @property
    def names_lone_column(self) -> bool:
        """Is the only term a named matrix of one column? R then loses the name. (P51)"""
        return self.codings[0].width == 1 and self._lone_matrix_names is not None

    @cached_property
    def _lone_matrix_names(self) -> list[str] | None:
        first = self.plan.variables[0]
        if len(self.plan.variables) == 1 and isinstance(first, Symbol) and is_syntactic(first.name):
            return column_names(self.codings[0].columns)
        return None

    @cached_property
    def names(self) -> list[str]:
        if self._lone_matrix_names:
            return self._lone_matrix_names
        names: list[str] = []
        for term in self._parts:
            each = (self._names_of(v, every) for v, every in term)
            names += reduce(lambda a, b: [f"{fast}:{slow}" for slow in b for fast in a], each)
        return names

    def _names_of(self, v: int, every_level: bool) -> Sequence[str]:
        variable = self.plan.variables[v]
        if isinstance(variable, ColumnRun):
            return variable.labels
        return self.codings[v].names(deparse(variable), every_level)

    def assemble(self, values: list[Value], rows: pd.Index) -> Array:
        """The predictors. In an interaction the first variable's columns vary fastest."""
        codings, variables = self.codings, self.plan.variables
        coded = [t for t in self._parts if len(t) > 1 or codings[t[0][0]].levels is not None]
        width = sum(math.prod(codings[v].count(e) for v, e in term) for term in coded)
        if width * max(len(rows), 100) > MOST_CODED_CELLS:
            raise DataError(
                f"The formula's factors and interactions make {width:,} predictors for "
                f"{len(rows):,} rows; the limit is {MOST_CODED_CELLS:,} cells. Use fewer "
                "interactions or levels."
            )
        blocks = [
            reduce(
                lambda a, b: (b[:, :, None] * a[:, None]).reshape(len(a), a.shape[1] * b.shape[1]),
                (codings[v].encode(label_of(variables[v]), values[v], e, rows) for v, e in term),
            )
            for term in self._parts
        ]
        return blocks[0] if len(blocks) == 1 else np.hstack(blocks)

    def values_in(self, table: Variables, learn_from: Rows | None = None) -> list[Value]:
        """The variables on other data, or with transforms learned afresh from some rows."""
        evaluator = self.evaluator(table, learn_from)
        return [
            evaluate(evaluator, variable, coding.levels is not None)
            for variable, coding in zip(self.plan.variables, self.codings, strict=True)
        ]

    def evaluator(self, table: Variables, learn_from: Rows | None = None) -> Evaluator:
        old = self.memory
        transforms = dict(old.transforms) if learn_from is None else {}
        known = dict(old.matrices), set(old.factors), dict(old.constants), dict(old.levels)
        memory = Memory(transforms, *known, is_training=False)
        return Evaluator(table, memory, learn_from)
