"""R's ``terms`` and model frame, from a model's design."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import column_names
from clustrd_py.errors import ClustrdError, DataError
from clustrd_py.pls.formula.design import ColumnRun, FormulaDesign, VariableCoding
from clustrd_py.pls.formula.functions import categories, recoded
from clustrd_py.pls.formula.table import Numbers, Value
from clustrd_py.pls.formula.terms import expand
from clustrd_py.rbase.syntax import Call, Symbol, deparse, names_in, operation, parse
from clustrd_py.rfiles.nodes import Node, integers, strings, with_class
from clustrd_py.rfiles.results.models import code
from clustrd_py.rfiles.results.models.code import call
from clustrd_py.rfiles.writing import columns
from clustrd_py.rfiles.writing.values import Values

# R's terms hold a table of variables by terms.
MOST_CELLS = 25_000_000


def written_out(design: FormulaDesign) -> Call:
    """The formula with each of its terms named, and no others."""
    plan = design.plan
    terms: list[Any] = []
    for term in plan.terms:
        parts = [plan.variables[v] for v in term]
        if isinstance(parts[0], ColumnRun):
            terms += map(Symbol, parts[0].names)
        else:
            terms.append(operation(":", parts) if parts[1:] else parts[0])
    # The columns of an interaction follow the order in which the variables first appear.
    if list(dict.fromkeys(v for term in plan.terms for v in term)) != [*range(len(plan.variables))]:
        every = operation(":", _each(design))
        terms.insert(0, operation("-", [every, every]))
    right = operation("+", terms) if terms[1:] else terms[0]
    return operation(
        "~", [plan.response, right if plan.intercept else operation("-", [right, 1.0])]
    )


def _as_given(formula: Any, design: FormulaDesign) -> Call | None:
    """The user's own formula, if it names just the design's variables."""
    try:
        found = expand(formula or "", ())
    except ClustrdError:  # from a file of R's
        return None
    code: Any = parse(formula)
    return code if "." not in names_in(code) and [*found.variables] == _each(design) else None


def _each(design: FormulaDesign) -> list[Any]:
    """The variables, with a run of columns taken one by one."""
    runs = (
        map(Symbol, x.names) if isinstance(x, ColumnRun) else [x] for x in design.plan.variables
    )
    return [variable for run in runs for variable in run]


class TermsInR:
    def __init__(self, design: FormulaDesign, formula: Any, values: Values) -> None:
        self._formula = _as_given(formula, design) or written_out(design)
        self._design, self._values = design, values
        # Each of R's variables, with its coding and the position of ours that it is part of.
        self._variables: list[tuple[Any, VariableCoding, int]] = []
        for v, (x, coding) in enumerate(zip(design.plan.variables, design.codings, strict=True)):
            if isinstance(x, ColumnRun):
                self._variables += [(Symbol(name), VariableCoding(), v) for name in x.names]
            else:
                self._variables.append((x, coding, v))
        self._code = [design.plan.response, *(x for x, _, _ in self._variables)]
        self._names = [x.name if isinstance(x, Symbol) else deparse(x) for x in self._code]
        self._environment = code.environment(design.memory, values)

    def formula(self) -> Node:
        return self._as_formula(self._formula)

    def for_test_sets(self) -> Node | None:
        """The formula by which pls's RMSEP and predplot read a test set, if it must be another.

        They predict from its model frame, so "+ x - x" keeps each column that is only transformed.
        The response must not learn from the test set.
        """
        design, (response, right) = self._design, self._formula.arguments
        raw = design.inputs - set(self._names)
        learners = {*design.memory.transforms, *design.memory.levels}
        learns = isinstance(response, Call) and not learners.isdisjoint(response.walk())
        if learns:
            response = code.for_new_data(response, None, design.memory, self._values)
        for x in map(Symbol, sorted(raw)):
            right = operation("-", [operation("+", [right, x]), x])
        return self._as_formula(operation("~", [response, right])) if raw or learns else None

    def _as_formula(self, formula: Call) -> Node:
        node = with_class(self._values.node(formula), "formula")
        node.attributes[".Environment"] = self._environment
        return node

    @cached_property
    def terms(self) -> Node:
        design, values, labels = self._design, self._values, self._design.term_labels
        if len(labels) * len(self._code) > MOST_CELLS:
            raise DataError(
                f"the model has {len(labels):,} terms, and R needs a table of them by the "
                f"variables; the limit is {MOST_CELLS:,} cells. Fit the columns as one matrix."
            )
        codings = [None, *(coding for _, coding, _ in self._variables)]
        predvars = (
            code.for_new_data(x, coding, design.memory, values)
            for x, coding in zip(self._code, codings, strict=True)
        )
        factors = self._factors()
        axes = [strings(map(deparse, self._code)), strings(labels)]
        node = self.formula()
        node.attributes |= {
            "variables": values.node(call("list", *self._code)),
            "factors": values.array(factors, axes),
            "term.labels": strings(labels),
            "order": integers(np.count_nonzero(factors, axis=0)),
            "intercept": integers(self._codes_as_with_intercept),
            "response": integers(1),
            "predvars": values.node(call("list", *predvars)),
            "dataClasses": values.node(pd.Series(self._classes(), dtype=object)),
        }
        return with_class(node, "terms", "formula")

    def model_frame(self, variables: list[Value], rows: pd.Index) -> Node:
        """``variables`` has the response and then any of the design's, from the first."""
        nodes = [self._column(variables[0], None)]
        plan, codings = self._design.plan, self._design.codings
        for x, coding, value in zip(plan.variables, codings, variables[1:], strict=False):
            if isinstance(x, ColumnRun) and isinstance(value, Numbers):
                nodes += map(columns.doubles, np.asfortranarray(value.values).T)
            else:
                nodes.append(self._column(value, coding))
        frame = self._values.data_frame(list(zip(self._names, nodes, strict=False)), rows)
        frame.attributes["terms"] = self.terms
        return frame

    @property
    def _codes_as_with_intercept(self) -> bool:
        """Without one R gives a factor all its columns, but never a factor of one level."""
        constant = any(len(coding.levels or ()) == 1 for coding in self._design.codings)
        return self._design.plan.intercept or constant

    def _factors(self) -> Any:
        """1 for a variable in a term, and 2 if it is a factor with a column for every level."""
        design = self._design
        if not self._codes_as_with_intercept:
            design = replace(design, plan=replace(design.plan, intercept=True))
        owners = np.array([-1, *(v for _, _, v in self._variables)])
        factors, done = np.zeros((len(owners), len(design.term_labels)), np.int32, "F"), 0
        for term in design._parts:
            for v, every_level in term:
                places = np.flatnonzero(owners == v)
                factors[places, done + np.arange(len(places))] = 1 + every_level
            done += len(places)
        return factors

    def _classes(self) -> dict[str, str]:
        """What R's ``predict`` demands. One column may be a vector or a matrix."""
        classes = {}
        for name, (x, coding, _) in zip(self._names[1:], self._variables, strict=True):
            if len(coding.levels or ()) > 1:
                classes[name] = "factor"
            elif coding.width > 1:
                classes[name] = f"nmatrix.{coding.width}"
            elif isinstance(x, Symbol) and name not in self._design.memory.matrices:
                classes[name] = "numeric"
        return classes

    def _column(self, value: Value, coding: VariableCoding | None) -> Node:
        if coding is None or coding.levels is None:
            assert isinstance(value, Numbers)
            names = column_names(value.columns) if value.values.ndim == 2 else None
            return self._values.array(value.values, [None, strings(names)] if names else ())
        codes = recoded(categories(value), coding.levels)
        if len(coding.levels) == 1:
            return columns.doubles(np.where(codes < 0, np.nan, 1.0))
        node = self._values.vector(pd.Categorical.from_codes(codes, coding.levels, coding.ordered))
        node.attributes["contrasts"] = code.contrasts(coding, self._values)
        return node
