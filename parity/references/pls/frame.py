"""R's model frame and model matrix, for the training rows and for new ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.references.expected import Refusal
from parity.references.pls.evaluation import VariableEvaluator
from parity.references.pls.results import Array, labelled, matching_option
from parity.references.pls.syntax import FormulaNode, parse
from parity.references.pls.tables import NamedVariables, Value, as_pandas, names_of, value_of
from parity.references.pls.terms import ExpandedFormula
from parity.references.pls.transforms import LEARNERS, learn_poly

# From so many levels, R's polynomial contrasts have lost their digits.
_LEVELS_THAT_R_GETS_WRONG = 23


@dataclass(frozen=True)
class NewRows:
    """The matrices of new data, as the model's formula makes them."""

    X: Array
    Y: Array | None
    names: list[str] | None
    misread_by_r: frozenset[str] = frozenset()  # the ids of the differences that say how


def policy_of(na_action: str) -> str:
    name = na_action.removeprefix("na.").removeprefix("na_")
    return matching_option(name, ("omit", "exclude", "fail", "pass"))


class ExpectedFrame:
    """The rows and variables that a formula selects, and their matrices X and Y.

    ``offered`` are the rows of the subset, and ``rows`` those of them that are used.
    """

    def __init__(
        self, formula: str, data: Any, subset: Any, policy: str, extras: dict[str, Any]
    ) -> None:
        self.table = table = NamedVariables(data)
        added_name = extras["Y_add"].strip("`") if isinstance(extras.get("Y_add"), str) else None
        self.terms = terms = ExpandedFormula.of(
            formula, [name for name in table.names if name != added_name]
        )
        self._evaluate = evaluate = VariableEvaluator(table)
        response = evaluate(terms.response)
        if response.levels is not None:
            raise Refusal("holds categories")
        values = [evaluate(variable) for variable in terms.variables]
        self.count = len(response.values)
        added = {
            name: evaluate(parse(given)) if isinstance(given, str) else table.following(given)
            for name, given in extras.items()
        }
        following = [value for value in added.values() if len(value.values) == self.count]
        self.offered = self._chosen(subset)
        gaps = np.any([value.gaps for value in (response, *values, *following)], axis=0)
        if policy == "fail" and gaps[self.offered].any():
            raise Refusal("is missing in")
        self.dropped = gaps[self.offered] & (policy != "pass")
        self.rows, self.pads = self.offered[~self.dropped], policy == "exclude"
        self.all_names = table.row_names(self.count)
        self.row_names = [self.all_names[i] for i in self.rows]
        self.response = response.take(self.rows)
        taken = (value.take(self.rows) for value in values)
        self.values = [value.without_unused() if value.text else value for value in taken]
        self.extras = {
            name: value.matrix[self.rows] if len(value.values) == self.count else value.matrix
            for name, value in added.items()
        }
        self.X, self.predictors, self.inaccurate_in_r = self._matrix(self.values)
        self.Y = self.response.matrix
        # A matrix that is the only term lends the predictors its own column names.
        only_term = len(terms.terms) == len(terms.used) == 1 and terms.variables[terms.used[0]]
        own = self.values[terms.used[0]].columns
        self.r_loses_name = False
        if only_term and only_term.kind == "name" and str(only_term) == only_term.head and own:
            self.predictors, self.r_loses_name = list(own), len(own) == 1

    @property
    def responses(self) -> list[str]:
        if self.Y.shape[1] == 1:
            return [_plain_name(self.terms.response)]
        return list(self.response.columns or (f"Y{j + 1}" for j in range(self.Y.shape[1])))

    @property
    def variables(self) -> list[FormulaNode]:
        return [self.terms.variables[v] for v in self.terms.used]

    @property
    def has_computed_variable(self) -> bool:
        return any(variable.kind != "name" for variable in self.variables)

    def learners(self) -> Iterator[tuple[FormulaNode, bool]]:
        """Each transform that learns, and whether it is a whole variable."""
        for variable in self.variables:
            yield from ((n, n is variable) for n in variable.walk() if n.function in LEARNERS)

    @property
    def scales_a_constant(self) -> bool:
        memory = self._evaluate.memory
        return any(memory["transform", node].has_constant for node, _ in self.learners())

    @property
    def is_relearned_by_r(self) -> bool:
        """R remembers a transform only as a whole variable, called by its bare name (P42)."""
        return any(not whole or "::" in str(node.head) for node, whole in self.learners())

    def padded(self, values: Array, fill: Any = np.nan) -> tuple[Array, list[str]]:
        """With a row for each one that ``na_action="exclude"`` dropped."""
        if not self.pads:
            return values, self.row_names
        found = np.full((len(self.offered), *values.shape[1:]), fill)
        found[~self.dropped] = values
        return found, [self.all_names[i] for i in self.offered]

    def relearned(self, training: Array) -> Array:
        """X, with transforms learned from these of its rows."""
        if not any(self.learners()):
            return self.X
        evaluate = VariableEvaluator(self.table, rows=self.rows[training])
        return self._matrix([evaluate(v).take(self.rows) for v in self.terms.variables])[0]

    def new_rows(self, newdata: Any, policy: str, with_response: bool = False) -> NewRows:
        given = as_pandas(newdata)
        given = given.to_frame().T.infer_objects() if isinstance(given, pd.Series) else given
        if not with_response and self._is_bare(given):
            if not self._takes_variables_as_they_are() and not (
                isinstance(given, pd.DataFrame) and set(self.predictors) <= set(given.columns)
            ):
                raise Refusal("bare matrix", "P59")
            return self.finished_rows(given, policy)
        table = NamedVariables(given)
        evaluate = VariableEvaluator(table, dict(self._evaluate.memory))
        values = {v: evaluate(self.terms.variables[v]) for v in self.terms.used}
        for v, value in values.items():
            if value.levels is not None and value.levels != self.values[v].levels:
                evaluate.misread_by_r.add("P41")
        response = [evaluate(self.terms.response)] if with_response else []
        gaps = np.any([value.gaps for value in (*response, *values.values())], axis=0)
        kept = ~gaps | (policy == "pass")
        names = np.array(table.row_names(len(kept)))[kept].tolist()
        Y = response[0].matrix[kept] if response else None
        return NewRows(self._matrix(values)[0][kept], Y, names, frozenset(evaluate.misread_by_r))

    def finished_rows(self, given: Any, policy: str) -> NewRows:
        """New rows that are already predictors, and so skip the formula."""
        given = as_pandas(given)
        given = given.to_frame().T if isinstance(given, pd.Series) else given
        found = value_of(given)
        ordered = found.in_column_order(self.predictors)
        X = ordered.values.reshape(-1, len(self.predictors))
        kept = ~np.isnan(X).any(axis=1) | (policy == "pass")
        own = names_of(given.index) if isinstance(given, pd.DataFrame) else None
        names = None if own is None else np.array(own)[kept].tolist()
        # R takes the columns in their order, whatever their names (P40).
        return NewRows(X[kept], None, names, frozenset([] if ordered is found else ["P40"]))

    def as_list(self) -> dict[str, Any]:
        found = {_plain_name(self.terms.response): self.response}
        found |= {_plain_name(self.terms.variables[v]): self.values[v] for v in self.terms.used}
        return {name: _column(value, self.row_names) for name, value in found.items()}

    def _is_bare(self, given: Any) -> bool:
        """Whether new data are a matrix that does not name the formula's variables."""
        if not isinstance(given, pd.DataFrame):
            return not isinstance(given, dict)
        inputs = {n.head for v in self.variables for n in v.walk() if n.kind == "name"}
        return not inputs & set(self.table.names) <= set(NamedVariables(given).names)

    def _takes_variables_as_they_are(self) -> bool:
        nodes = (node for variable in self.variables for node in variable.walk())
        computed = any(n.kind != "name" and n.function not in ("I", "cbind") for n in nodes)
        factors = any(self.values[v].levels is not None for v in self.terms.used)
        return not (computed or factors or max(map(len, self.terms.terms)) > 1)

    def _chosen(self, subset: Any) -> Array:
        rows, index = np.arange(self.count), self.table.index
        if subset is None or isinstance(subset, slice):
            return rows if subset is None else rows[subset]
        if isinstance(subset, pd.Index) and index is not None and subset.isin(index).all():
            return np.asarray(index.get_indexer(subset))
        if isinstance(subset, str):
            value = self._evaluate(parse(subset))
        else:
            flags = value_of(subset).logical
            value = self.table.following(subset) if flags else value_of(subset)
        return np.asarray(rows[value.values == 1 if value.logical else value.values.astype(int)])

    def _matrix(self, values: Any) -> tuple[Array, list[str], Array]:
        """The predictors, their names, and which of them hold contrasts that R gets wrong."""
        blocks, names, inaccurate = [], [], []
        # With no intercept, the first factor has a column for every level.
        lacks_intercept = not self.terms.intercept
        for at, term in enumerate(self.terms.terms):
            block, labels, wrong = np.ones((1, 1)), [""], False
            for v in sorted(term):
                trained, rest = self.values[v], term - {v}
                if trained.levels is None and not (trained.logical and trained.values.ndim == 1):
                    columns, endings = values[v].matrix, _endings(trained)
                else:
                    covered = not rest or any(rest <= other for other in self.terms.terms[:at])
                    columns, endings = _coded(values[v], trained, lacks_intercept or not covered)
                    lacks_intercept = False
                    wrong |= endings[0] == ".L" and len(endings) + 1 >= _LEVELS_THAT_R_GETS_WRONG
                block = np.hstack([block * column[:, None] for column in columns.T])
                own = [f"{self.terms.variables[v]}{ending}" for ending in endings]
                labels = [f"{a}:{b}" if a else b for b in own for a in labels]
            blocks.append(block)
            names += labels
            inaccurate += [wrong] * len(labels)
        return np.hstack(blocks), names, np.array(inaccurate)


def _endings(value: Value) -> list[str]:
    width = value.matrix.shape[1]
    return [""] if width == 1 else list(value.columns or map(str, range(1, width + 1)))


def _coded(value: Value, trained: Value, every_level: bool) -> tuple[Array, list[str]]:
    levels = list(trained.as_factor().levels or ())
    codes, count = value.with_levels(levels).values, len(levels)
    if (np.isnan(codes) & ~value.gaps).any():
        raise Refusal("levels that it lacked", "P41")
    if every_level or count == 1:
        contrasts, endings = np.eye(count), levels
    elif trained.ordered:
        points = np.arange(float(count))[:, None]
        contrasts = learn_poly(points, count - 1).apply(points)
        endings = [".L", ".Q", ".C", *(f"^{d}" for d in range(4, count))][: count - 1]
    else:
        contrasts, endings = np.eye(count)[:, 1:], levels[1:]
    columns = contrasts[np.nan_to_num(codes, nan=1).astype(int) - 1]
    return np.where(np.isnan(codes)[:, None], np.nan, columns), endings


def _plain_name(node: FormulaNode) -> str:
    return str(node.head if node.kind == "name" else node)


def _column(value: Value, rows: list[str]) -> Any:
    if value.levels is not None:
        return pd.Series(pd.Categorical(value.labels, value.levels, value.ordered), rows)
    if value.values.ndim == 2:
        distinct = len(set(value.columns or ()) - {""}) == value.values.shape[1]
        return labelled(value.values, rows, value.columns if distinct else None)
    return pd.Series(value.values, rows, "boolean" if value.logical else float)
