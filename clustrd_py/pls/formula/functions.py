"""The functions that a formula may call. There are no others."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import column_names, column_positions, in_column_order
from clustrd_py.arguments import whole_number
from clustrd_py.errors import ArgumentError
from clustrd_py.pls.algorithms.problem import Array, column_moments
from clustrd_py.pls.formula.table import Numbers, Value
from clustrd_py.pls.preprocessing import ScatterCorrection, Standardisation
from clustrd_py.pls.spectra import Baseline, NormalVariate, SavitzkyGolay
from clustrd_py.rbase.factors import Factor, as_character, factor
from clustrd_py.rbase.polynomials import Polynomials

LONGEST_RANGE = 1_000_000
HIGHEST_DEGREE = 50
MOST_CLASSES = 1_000

_ELEMENTARY = {
    "abs": np.abs, "sqrt": np.sqrt, "exp": np.exp, "expm1": np.expm1, "log2": np.log2,
    "log10": np.log10, "log1p": np.log1p, "sin": np.sin, "cos": np.cos, "tan": np.tan,
    "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan, "sinh": np.sinh, "cosh": np.cosh,
    "tanh": np.tanh, "asinh": np.arcsinh, "acosh": np.arccosh, "atanh": np.arctanh,
    "floor": np.floor, "ceiling": np.ceil, "trunc": np.trunc, "sign": np.sign,
}  # fmt: skip
_ARITHMETIC = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power,
    "%%": np.mod, "%/%": np.floor_divide,
}  # fmt: skip
_COMPARISONS = {
    "==": np.equal, "!=": np.not_equal, "<": np.less, ">": np.greater, "<=": np.less_equal,
    ">=": np.greater_equal,
}  # fmt: skip
OPERATORS = {*_ARITHMETIC, *_COMPARISONS, "&", "|", "!", ":", "%in%"}


def numbers(value: Value | None) -> Numbers:
    """The value, which must not be a factor."""
    if not isinstance(value, Numbers):
        raise ArgumentError(f"it needs numbers, not {'NULL' if value is None else 'categories'}.")
    return value


def categories(value: Value) -> Factor:
    """The value as a factor."""
    if isinstance(value, Factor):
        return value
    if value.values.size != len(value.values):
        raise ArgumentError("a matrix cannot be a factor.")
    values = value.values.ravel()
    if value.logical:
        return Factor(np.nan_to_num(values, nan=-1).astype(np.int8), ("FALSE", "TRUE"))
    return factor(values)


def recoded(value: Factor, levels: tuple[str, ...]) -> Any:
    """The codes of ``value`` among ``levels``; -1 for what is not there."""
    code = {level: j for j, level in enumerate(levels)}
    return np.array([*(code.get(level, -1) for level in value.levels), -1])[value.codes]


def setting(name: str, value: Value, columns: Any) -> Any:
    """An argument as a Python caller would give it: True or False, or a number for each column."""
    x = numbers(value)
    if x.logical and x.values.size == 1:
        return bool(x.values.item())
    return _by_column(name, x, columns)


def _by_column(name: str, x: Numbers, columns: Any) -> Array:
    if x.columns is None or x.values.size != len(x.columns):
        return x.values
    return np.asarray(in_column_order(name, pd.Series(x.values.ravel(), x.columns), columns))


def operate(operator: str, operands: list[Value]) -> Value:
    """An operator on one operand, or on several from the left."""
    if len(operands) > 1:
        return reduce(lambda left, right: _binary(operator, left, right), operands)
    x = numbers(operands[0])
    if operator == "!":
        return Numbers(1 - np.abs(np.sign(x.values)), x.columns, logical=True)
    return Numbers(-x.values if operator == "-" else x.values, x.columns)


def _binary(operator: str, left: Value, right: Value) -> Numbers:
    if operator == ":":
        first, last = _scalar(left), _scalar(right)
        if not abs(last - first) < LONGEST_RANGE:
            raise ArgumentError(f"a range may have at most {LONGEST_RANGE:,} numbers.")
        return Numbers(first + np.copysign(np.arange(int(abs(last - first)) + 1), last - first))
    if operator == "%in%":
        found = recoded(categories(left), categories(right).levels) >= 0
        return Numbers(found.astype(np.float64), logical=True)
    if operator in ("==", "!=") and Factor in (type(left), type(right)):
        both = categories(left), categories(right)
        levels = tuple({*both[0].levels, *both[1].levels})
        left, right = (_codes(recoded(side, levels)) for side in both)
    x, y = numbers(left), numbers(right)
    a, b = x.values, y.values
    if a.ndim != b.ndim:  # a vector runs down the rows of a matrix, as in R
        a, b = a.reshape(len(a), -1), b.reshape(len(b), -1)
    if any(i != j and 1 not in (i, j) for i, j in zip(a.shape, b.shape, strict=True)):
        raise ArgumentError(f"the shapes {a.shape} and {b.shape} do not match.")
    _refuse_other_order(x.columns, y.columns)
    columns = y.columns if x.columns is None else x.columns
    if operator in _ARITHMETIC:
        return Numbers(_ARITHMETIC[operator](a, b), columns)
    unknown = np.isnan(a) | np.isnan(b)
    if operator in _COMPARISONS:
        return Numbers(np.where(unknown, np.nan, _COMPARISONS[operator](a, b)), columns, True)
    decisive = float(operator == "|")  # one TRUE decides an or, and one FALSE an and
    decided = (np.abs(np.sign(a)) == decisive) | (np.abs(np.sign(b)) == decisive)
    truth = np.where(decided, decisive, np.where(unknown, np.nan, 1 - decisive))
    return Numbers(truth, columns, logical=True)


def _refuse_other_order(left: Any, right: Any) -> None:
    """Arithmetic pairs columns by position, as it must in X[, 2:9] - X[, 1:8]."""
    if left is None or right is None or len(left) != len(right):
        return
    if list(left) != list(right) and set(left) == set(right):
        raise ArgumentError("its two sides have the same columns in different orders. Align them.")


def _scalar(value: Value | None) -> float:
    if numbers(value).values.size != 1:
        raise ArgumentError("an argument that must be one number has several.")
    return float(numbers(value).values.item())


def _codes(codes: Any) -> Numbers:
    return Numbers(np.where(codes < 0, np.nan, codes + 1.0))


def select_columns(matrix: Value, chosen: Value) -> Numbers:
    """``X[, j]``, where j is names, flags, or R's numbers: from 1, and negative to leave out."""
    x = numbers(matrix)
    if x.values.ndim != 2:
        raise ArgumentError("only a matrix has columns to choose.")
    width = x.values.shape[1]
    if isinstance(chosen, Factor):
        wanted = [chosen.levels[code] for code in chosen.codes]
        if (names := column_names(x.columns)) is None:
            raise ArgumentError("the matrix has no column names. Choose its columns by number.")
        found = column_positions("The matrix", names, wanted)
        places = np.arange(width) if found is None else found
    elif chosen.logical and chosen.values.shape == (width,):
        places = np.flatnonzero(_by_column("The choice", chosen, x.columns) == 1)
    else:
        j = chosen.values.ravel()
        if chosen.logical or not np.isin(j * np.sign(j[0]), np.arange(1, width + 1)).all():
            raise ArgumentError(f"columns count from 1 to {width}, as in R.")
        places = np.abs(j).astype(np.intp) - 1
        places = places if j[0] > 0 else np.setdiff1d(np.arange(width), places)
    if len(places) == 1:
        return Numbers(x.values[:, places[0]])
    named = x.columns is not None and column_names(x.columns)
    return Numbers(x.values[:, places], x.columns[places] if named else None)


def cbind(parts: list[Value], names: list[str]) -> Numbers:
    """``names`` are for the vectors among ``parts``; a matrix brings its own."""
    blocks = [numbers(part) for part in parts]
    if len({len(block.values) for block in blocks}) != 1:
        raise ArgumentError("it needs one or more arguments, of the same length.")
    labels: list[str] = []
    for block, name in zip(blocks, names, strict=True):
        own = column_names(block.columns) or [""] * block.values[:1].size
        labels += own if block.values.ndim == 2 else [name]
    values = np.column_stack([block.values for block in blocks])
    return Numbers(values, pd.Index(labels) if any(labels) else None)


def _concatenate(*parts: Value) -> Value:
    if parts and all(isinstance(part, Factor) for part in parts):
        return factor([f.levels[code] for f in map(categories, parts) for code in f.codes])
    blocks = [numbers(part) for part in parts] or [numbers(None)]
    values = np.concatenate([block.values.ravel("F") for block in blocks])
    return Numbers(values, logical=all(block.logical for block in blocks))


def _elementary(function: Callable[[Array], Array]) -> Callable[[Value], Value]:
    return lambda x: Numbers(function(numbers(x).values), numbers(x).columns)


def _log(x: Value, base: Value | None = None) -> Value:
    divisor = 1.0 if base is None else np.log(_scalar(base))
    return Numbers(np.log(numbers(x).values) / divisor, numbers(x).columns)


def _factor(x: Value, levels: Value | None = None, *, ordered: Value | None = None) -> Value:
    found = categories(x).drop_unused()
    if levels is not None:
        listed = categories(levels)
        names = tuple(dict.fromkeys(listed.levels[code] for code in listed.codes))
        found = Factor(recoded(found, names), names, found.ordered)
    return Factor(found.codes, found.levels, bool(_scalar(ordered)) if ordered else found.ordered)


def _ordered(x: Value, levels: Value | None = None) -> Value:
    return _factor(x, levels, ordered=Numbers(np.ones(1)))


def _as_factor(x: Value) -> Value:
    return Factor(x.codes, x.levels, x.ordered) if isinstance(x, Factor) else _factor(x)


def _relevel(x: Value, ref: Value) -> Value:
    found = categories(x)
    first = ref.levels[0] if isinstance(ref, Factor) else None
    if first is None:
        first = found.levels[whole_number("ref", _scalar(ref), 1, len(found.levels)) - 1]
    levels = (first, *(level for level in found.levels if level != first))
    return Factor(recoded(found, levels), levels)


def _as_numeric(x: Value) -> Value:
    if isinstance(x, Factor):
        return _codes(x.codes)
    return Numbers(x.values, x.columns)


def classes(x: Value) -> Factor:
    """The value as labels, which measurements are not."""
    if isinstance(x, Numbers) and (np.nan_to_num(x.values) % 1).any():
        raise ArgumentError("it holds fractions, which are no class labels. For numbers use plsr.")
    if isinstance(x, Numbers) and (np.abs(x.values) >= 1e15).any():
        raise ArgumentError('codes of over 15 digits would merge. Use .astype("category").')
    if (count := len((found := categories(x)).levels)) > MOST_CLASSES:
        raise ArgumentError(f"it has {count:,} classes; the limit is {MOST_CLASSES:,}.")
    return found


def _class2ind(x: Value) -> Value:
    """caret's matrix of indicators, with a column for each class."""
    found = categories(x)
    indicators = (found.codes[:, None] == np.arange(len(found.levels))).astype(np.float64)
    indicators[found.codes < 0] = np.nan
    return Numbers(indicators, pd.Index(found.levels))


# These learn nothing from the rows.
PLAIN: dict[str, Callable[..., Value]] = {
    **{name: _elementary(function) for name, function in _ELEMENTARY.items()},
    "I": lambda x: x,
    "log": _log,
    "c": _concatenate,
    "as.numeric": _as_numeric,
    "factor": _factor,
    "as.factor": _as_factor,
    "ordered": _ordered,
    "as.ordered": _ordered,
    "relevel": _relevel,
    "class2ind": _class2ind,
}
MAKES_FACTORS = ("factor", "as.factor", "ordered", "as.ordered", "relevel")


@dataclass(frozen=True)
class Powers:
    """What ``poly`` learned: orthogonal polynomials, or None for raw powers."""

    degree: int
    polynomials: Polynomials | None

    @property
    def columns(self) -> pd.Index:
        return pd.Index([as_character(d + 1) for d in range(self.degree)])

    def apply(self, X: Array, rows: pd.Index) -> Array:
        if self.polynomials is None:
            return np.asarray(X ** np.arange(1, self.degree + 1))
        return self.polynomials.at(X[:, 0])


def _learn_poly(x: Array, degree: Any = 1, *, raw: Any = False) -> Powers:
    if x.shape[1] > 1 or np.size(degree) > 1:
        raise ArgumentError("poly takes one variable and one degree. Cross several with *.")
    degree = whole_number("degree", np.ravel(degree)[0].item(), 1, HIGHEST_DEGREE)
    if raw:
        return Powers(degree, None)
    points = x[~np.isnan(x)]
    if degree >= (distinct := len(np.unique(points))):
        raise ArgumentError(f"the degree must be below the {distinct} distinct values.")
    return Powers(degree, Polynomials.learn(points, degree))


def _learn_scale(x: Array, center: Any = True, scale: Any = True) -> Standardisation:
    """Base R's ``scale`` takes the spread about ``center``, where ``stdize`` uses the mean."""
    learned = Standardisation.learn(x, center, scale)
    if scale is not True or center is True:
        return learned
    counts, means, squares = column_moments(x)
    squares += counts * (means - (0.0 if learned.center is None else learned.center)) ** 2
    spreads = np.sqrt(squares / np.maximum(counts - 1, 1))
    return Standardisation(learned.center, np.where(spreads > 0, spreads, 1.0))


Transform = ScatterCorrection | Standardisation | Powers | NormalVariate | SavitzkyGolay | Baseline
# These treat each row on its own, and keep only their settings.
ROW_WISE: dict[str, Callable[..., Transform]] = {
    "snv": NormalVariate.learn,
    "savgol": SavitzkyGolay.learn,
    "detrend": Baseline.learn,
}
# These learn from the training rows, and apply what they learned to any rows.
LEARNERS: dict[str, Callable[..., Transform]] = {
    "msc": ScatterCorrection.learn,
    "stdize": Standardisation.learn,
    "scale": _learn_scale,
    "poly": _learn_poly,
}
TRANSFORMS = LEARNERS | ROW_WISE
# Only the first argument of these follows the rows. The others are settings.
TAKE_SETTINGS = {*TRANSFORMS, *MAKES_FACTORS, "[", "%in%"}
