"""The R code that turns new data into a model's variables.

It is built as a tree. The only text that is parsed here is our own.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from clustrd_py.alignment import column_names
from clustrd_py.pls.formula.design import VariableCoding
from clustrd_py.pls.formula.evaluation import Memory
from clustrd_py.pls.formula.functions import MAKES_FACTORS, Powers
from clustrd_py.pls.preprocessing import ScatterCorrection, Standardisation
from clustrd_py.pls.spectra import NormalVariate
from clustrd_py.rbase.polynomials import polynomial_contrasts
from clustrd_py.rbase.syntax import EMPTY, Call, Symbol, is_call_of, operation, parse
from clustrd_py.rfiles.fits.regression.contrasts import Contrasts
from clustrd_py.rfiles.nodes import Node, strings
from clustrd_py.rfiles.writing.serializer import pairlist
from clustrd_py.rfiles.writing.values import Values

# The functions that R lacks: their arguments, and their steps. "a: b" assigns, and the steps after
# "for i: range" repeat, but for the last one, which is the result.
_DEFINITIONS: dict[str, tuple[Any, ...]] = {
    "class2ind": (
        {"x": ""},
        "x: as.factor(x)",
        "indicators: outer(as.integer(x), seq_len(nlevels(x)), '==') + 0",
        "structure(indicators, dimnames = list(NULL, levels(x)))",
    ),
    "by_name": (
        {"X": "", "names": ""},
        "switch(1 + setequal(colnames(X), names), X, X[, names, drop = FALSE])",
    ),
    "snv": (
        {"X": ""},
        "X: unclass(X) - rowMeans(X, na.rm = TRUE)",
        "X / sqrt(rowSums(X^2, na.rm = TRUE) / (rowSums(!is.na(X)) - 1))",
    ),
    "savgol": (
        {"X": "", "p": "3", "n": "p + 3 - p %% 2", "m": "0", "ts": "1"},
        "X: unclass(X)",
        "reach: max(n %/% 2, 1)",
        "points: (seq_len(n) - 1 - n %/% 2) / reach",
        "fit: qr.coef(qr(outer(points, 0:p, '^'), LAPACK = TRUE), diag(n))",
        "factors: choose(0:p, m) * factorial(m) / (reach * ts)^m",
        "weights: crossprod(t(outer(points, pmax(0:p - m, 0), '^')), factors * fit)",
        "before: pmin(pmax(seq_len(ncol(X)) - 1 - n %/% 2, 0), ncol(X) - n)",
        "weights: weights[seq_len(ncol(X)) - before, , drop = FALSE]",
        "total: array(0, dim(X), dimnames(X))",
        "for i: seq_len(n)",
        "total: total + X[, before + i, drop = FALSE] * rep(weights[, i], each = nrow(X))",
        "total",
    ),
    "detrend": (
        {"X": "", "wav": "seq_len(ncol(X))", "p": "2", "snv": "TRUE"},
        "X: switch(1 + snv, unclass(X), snv(X))",
        "points: pmin(2 * (wav - min(wav)) / diff(range(wav)) - 1, 1)",
        "basis: qr.Q(qr(cos(outer(acos(points), 0:p)), LAPACK = TRUE))",
        "X - tcrossprod(tcrossprod(X, t(basis)), basis)",
    ),
}


def call(function: str, /, *arguments: Any, **keywords: Any) -> Call:
    names = ("",) * len(arguments) + tuple(keywords)
    return Call(parse(function) if "::" in function else Symbol(function),
                (*arguments, *keywords.values()), names)  # fmt: skip


def environment(memory: Memory, values: Values) -> Node:
    """Where R looks for the formula's functions. Reading it loads pls."""
    home = Node("environment")
    used = {code.function_name for code in (*memory.transforms, *memory.levels)}
    used |= {"by_name"} if memory.matrices else set()
    used |= {"snv"} if "detrend" in used else set()
    functions = {name: _function(name, home, values) for name in _DEFINITIONS if name in used}
    home.value = Node("environment", "namespace:pls"), functions
    return home


def _function(name: str, home: Node, values: Values) -> Node:
    defaults, *steps, result = _DEFINITIONS[name]
    body: list[Any] = []
    for step in reversed(steps):
        target, _, code = step.partition(": ")
        if target.startswith("for "):
            body = [call("for", Symbol(target[4:]), parse(code), call("{", *body))]
        else:
            body.insert(0, call("<-", Symbol(target), parse(code)))
    formals = {key: values.node(parse(x) if x else EMPTY) for key, x in defaults.items()}
    return Node("closure", (home, pairlist(formals), values.node(call("{", *body, parse(result)))))


def for_new_data(
    variable: Any, coding: VariableCoding | None, memory: Memory, values: Values
) -> Any:
    """R's ``predvars``. pls saves no levels or contrasts, so the code itself fixes those."""
    if coding is None or coding.levels is None:
        code = _with_what_was_learned(variable, memory)
        may_be_logical = coding and coding.width > 1 and variable not in memory.transforms
        return operation("+", [code, 0.0]) if may_be_logical else code
    while isinstance(variable, Call) and variable.function_name in (*MAKES_FACTORS, "I", "("):
        variable = variable.keywords.get("x") or variable.arguments[variable.names.index("")]
    factor = _with_levels(_with_what_was_learned(variable, memory), coding.levels)
    if len(coding.levels) == 1:  # R refuses such a factor, which we take as a constant
        return call("as.numeric", factor)
    return call("structure", factor, contrasts=contrasts(coding, values))


def contrasts(coding: VariableCoding, values: Values) -> Node:
    """In numbers, but for the usual ones, as R's polynomials are inaccurate for many levels."""
    if isinstance(coding, Contrasts):
        matrix, endings = coding.matrix, list(coding.endings)
    elif coding.ordered:
        matrix, endings = polynomial_contrasts(len(coding.levels or ()))
    else:
        return strings(["contr.treatment"])
    return values.array(matrix, [strings(coding.levels or ()), strings(endings)])


def _with_levels(code: Any, levels: tuple[str, ...]) -> Call:
    return call("factor", code, levels=np.array(levels, object))


def _with_what_was_learned(code: Any, memory: Memory) -> Any:
    if isinstance(code, Symbol) and code.name in memory.matrices:
        names = column_names(memory.matrices[code.name][1]) or []
        if len(set(names)) == len(names) > 1:  # R alone would match the columns by position
            return call("by_name", code, np.array(names, object))
    if not isinstance(code, Call):
        return code
    if code in memory.transforms:
        data = _with_what_was_learned(code.arguments[0], memory)
        return _transform(code.function_name, data, memory.transforms[code])
    operands = tuple(_with_what_was_learned(x, memory) for x in code.operands)
    if code.function_name == "[" and is_call_of(operands[0], "as.vector"):
        operands = (operands[0].arguments[0], *operands[1:])
    if code in memory.levels:
        return call(code.function_name, _with_levels(operands[0], memory.levels[code]))
    if code.function_name == "[" and isinstance(operands[-1], Call | Symbol):
        return call("[", *operands, drop=False)  # or one new row would become a vector
    if len(operands) > len(code.arguments):
        return operation(code.function_name, operands)
    return replace(code, arguments=operands)


def _transform(function: str, data: Any, transform: Any) -> Any:
    if isinstance(transform, ScatterCorrection):
        return call("msc", data, reference=transform.reference)
    if isinstance(transform, Standardisation):
        settings = {name: False if x is None else x for name, x in vars(transform).items()}
        if transform.center is None and transform.scale is None:
            return data
        scaled = call("scale", data, **settings)
        # In R's arithmetic a vector runs down the rows of a matrix, but one column does not.
        return call("as.vector", scaled) if max(map(np.size, settings.values())) == 1 else scaled
    if isinstance(transform, Powers):
        return _poly(call("as.vector", data), transform)
    return call(function, data, **{} if isinstance(transform, NormalVariate) else vars(transform))


def _poly(data: Any, powers: Powers) -> Call:
    if (found := powers.polynomials) is None:
        return call("stats::poly", data, degree=powers.degree, raw=True)
    # R keeps the three-term recurrence: a centre for each degree, and the squared lengths.
    lengths = np.cumprod([1 / found.constant, *np.diag(found.recurrence, 1)])
    coefs = {"alpha": np.diag(found.recurrence) + found.centre, "norm2": np.append(1, lengths**2)}
    return call("stats::poly", data, degree=powers.degree, coefs=coefs)
