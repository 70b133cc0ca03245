"""The value of a formula's variable."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from parity.references.expected import NoReference
from parity.references.pls.results import Array
from parity.references.pls.syntax import FormulaNode
from parity.references.pls.tables import NamedVariables, Value
from parity.references.pls.transforms import LEARNERS

_SAME_NAME = "abs sqrt exp expm1 log2 log10 log1p sin cos tan sinh cosh tanh floor trunc sign"
_ELEMENTARY = {
    **{name: getattr(np, name) for name in _SAME_NAME.split()},
    **{f"a{f}{h}": getattr(np, f"arc{f}{h}") for f in ("sin", "cos", "tan") for h in ("", "h")},
    "ceiling": np.ceil,
}
_ARITHMETIC = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power,
    "%%": np.mod, "%/%": np.floor_divide,
}  # fmt: skip
_COMPARISONS = {
    "==": np.equal, "!=": np.not_equal, "<": np.less, ">": np.greater, "<=": np.less_equal,
    ">=": np.greater_equal,
}  # fmt: skip
_KNOWN = {"pi": np.pi, "T": True, "F": False}


@dataclass
class VariableEvaluator:
    """A function from a formula's variable to its value in ``table``.

    ``memory`` has what the training data taught. Transforms learn from ``rows``.
    """

    table: NamedVariables
    memory: dict[Any, Any] = field(default_factory=dict)
    rows: Any = None
    # The ids of the differences met: R ignores the names of columns (P40) and of levels (P41).
    misread_by_r: set[str] = field(default_factory=set)

    def __call__(self, node: FormulaNode) -> Value:
        if node.kind == "name":
            return self._named(str(node.head))
        if node.kind == "constant":
            return _constant(node.head)
        name = node.function
        if name in LEARNERS:
            return self._transformed(node)
        if name == "[":
            return _columns(self(node.parts[0]), self(node.parts[2]))
        values = [self(part) for part in node.parts]
        if node.kind == "operator":
            return _unary(name, *values) if len(values) == 1 else _binary(name, *values)
        if name == "cbind":
            return _cbind(node, values)
        if name == "as.numeric" and values[0].levels is not None:
            levels = self.memory.setdefault(("levels", node), values[0].levels)
            self.misread_by_r |= {"P41"} if levels != values[0].levels else set()
            return Value(values[0].with_levels(levels).values)
        if name in _ELEMENTARY:
            return Value(_ELEMENTARY[name](values[0].values), values[0].columns)
        if name not in _FUNCTIONS:
            raise NoReference(f"The reference does not know the function {name}.")
        found: Value = _called(_FUNCTIONS[name], node.keywords, values)
        return found

    def _named(self, name: str) -> Value:
        if name in _KNOWN and name not in self.table.names:
            return _constant(_KNOWN[name])
        given = self.table[name]
        first = self.memory.setdefault(("name", name), given)
        if first.values.ndim == 2 and given.values.ndim == 1:
            given = replace(given, values=given.values.reshape(-1, first.values.shape[1]))
        value: Value = given.in_column_order(first.columns)
        self.misread_by_r |= {"P40"} if value is not given else set()
        return replace(value, columns=first.columns)

    def _transformed(self, node: FormulaNode) -> Value:
        x = self(node.parts[0])
        if ("transform", node) not in self.memory:
            settings = [self._setting(part) for part in node.parts[1:]]
            training = x.matrix if self.rows is None else x.matrix[self.rows]
            self.memory["transform", node] = _called(
                LEARNERS[node.function], ("", *node.keywords[1:]), [training, *settings]
            )
        learned = self.memory["transform", node]
        return Value(learned.apply(x.matrix), learned.columns or x.columns)

    def _setting(self, node: FormulaNode) -> Any:
        if node == FormulaNode("constant", None):
            return None
        value = self(node)
        return bool(value.values.item()) if value.logical else value.values.ravel()


def _called(function: Callable[..., Any], keywords: tuple[str, ...], values: list[Any]) -> Any:
    pairs = list(zip(keywords, values, strict=True))
    return function(*(v for k, v in pairs if not k), **{k: v for k, v in pairs if k})


def _constant(value: Any) -> Value:
    if isinstance(value, str):
        return Value(np.ones(1), levels=(value,))
    return Value(np.array([value], float), logical=isinstance(value, bool))


def _unary(operator: str, x: Value) -> Value:
    if operator == "!":
        return Value(1 - np.abs(np.sign(x.values)), x.columns, logical=True)
    return x if operator == "(" else Value(-x.values if operator == "-" else x.values, x.columns)


def _binary(operator: str, x: Value, y: Value) -> Value:
    if operator == ":":
        first, last = x.values.item(), y.values.item()
        return Value(first + np.sign(last - first) * np.arange(int(abs(last - first)) + 1))
    if operator == "%in%":
        among = set(y.labels)
        return Value(np.array([label in among for label in x.labels], float), logical=True)
    if x.levels is not None or y.levels is not None:
        levels = [*(x.as_factor().levels or ()), *(y.as_factor().levels or ())]
        x, y = x.with_levels(levels), y.with_levels(levels)
    a, b = (x.values, y.values) if x.values.ndim == y.values.ndim else (x.matrix, y.matrix)
    columns = x.columns or y.columns
    if operator in _ARITHMETIC:
        return Value(_ARITHMETIC[operator](a, b), columns)
    if operator in _COMPARISONS:
        truth = np.where(np.isnan(a) | np.isnan(b), np.nan, _COMPARISONS[operator](a, b))
        return Value(truth, columns, logical=True)
    # An unknown value lies between false and true.
    a, b = (np.nan_to_num(np.abs(np.sign(side)), nan=0.5) for side in (a, b))
    truth = np.maximum(a, b) if operator == "|" else np.minimum(a, b)
    return Value(np.where(truth == 0.5, np.nan, truth), columns, logical=True)


def _columns(x: Value, chosen: Value) -> Value:
    places: Array = np.arange(x.values.shape[1])
    if chosen.levels is not None:
        places = np.array([list(x.columns or ()).index(str(name)) for name in chosen.labels])
    elif chosen.logical:
        places = places[chosen.values == 1]
    else:
        numbers = chosen.values.astype(int)
        places = numbers - 1 if numbers[0] > 0 else np.delete(places, -numbers - 1)
    if len(places) == 1:
        return Value(x.values[:, places[0]])
    return Value(x.values[:, places], x.columns and [x.columns[j] for j in places])


def _cbind(node: FormulaNode, values: list[Value]) -> Value:
    names: list[str] = []
    for part, keyword, value in zip(node.parts, node.keywords, values, strict=True):
        if value.values.ndim == 2:
            names += value.columns or [""] * value.values.shape[1]
        else:
            names.append(keyword or (str(part.head) if part.kind == "name" else ""))
    return Value(np.hstack([value.matrix for value in values]), names if any(names) else None)


def _c(*parts: Value) -> Value:
    if parts[0].levels is None:
        values = np.concatenate([part.values.ravel("F") for part in parts])
        return Value(values, logical=all(part.logical for part in parts))
    labels = [str(label) for part in parts for label in part.labels]
    levels = tuple(dict.fromkeys(labels))
    return Value(np.array([levels.index(label) + 1.0 for label in labels]), levels=levels)


def _factor(x: Value, levels: Value | None = None, ordered: Value | None = None) -> Value:
    found = x.without_unused() if levels is None else x.with_levels(levels.labels)
    return found if ordered is None else replace(found, ordered=bool(ordered.values.item()))


def _relevel(x: Value, ref: Value) -> Value:
    levels = x.as_factor().levels or ()
    first = levels[int(ref.values.item()) - 1] if ref.levels is None else ref.levels[0]
    return x.with_levels([first, *levels])


def _log(x: Value, base: Value | None = None) -> Value:
    return Value(np.log(x.values) / (1.0 if base is None else np.log(base.values)), x.columns)


_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "I": lambda x: x,
    "c": _c,
    "log": _log,
    "as.numeric": lambda x: Value(x.values, x.columns),
    "factor": _factor,
    "as.factor": lambda x: _factor(x) if x.levels is None else replace(x, text=False),
    "ordered": lambda x, levels=None: replace(_factor(x, levels), ordered=True),
    "as.ordered": lambda x: replace(_factor(x), ordered=True),
    "relevel": _relevel,
}
