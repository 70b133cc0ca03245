"""The algebra of a formula's right side: which variables it has, and which products of them."""

from dataclasses import dataclass
from functools import reduce
from typing import Any

from clustrd_py.errors import ArgumentError, ClustrdError
from clustrd_py.rbase.syntax import (
    Call,
    Expression,
    Symbol,
    deparse,
    is_call_of,
    names_in,
    operation,
    parse,
)

MOST_TERMS = 200_000
DOT = Symbol(".")
# These combine terms. Any other call is a variable.
TERM_OPERATORS = ("(", "+", "-", "*", "/", ":", "^", "%in%")
_LOOSER_THAN_COLON = ("|", "&", "!", "==", "!=", "<", ">", "<=", ">=", "%%", "%/%")

Term = tuple[int, ...]  # ascending positions among the variables


@dataclass(frozen=True)
class Terms:
    """R's ``terms``. Variables are in order of appearance, and include any that were removed."""

    response: Expression
    variables: tuple[Expression, ...]
    terms: tuple[Term, ...]
    intercept: bool
    repeats_response: bool


def _sides(formula: str) -> tuple[Expression, Expression]:
    node = parse(formula)
    if not (is_call_of(node, "~") and len(node.arguments) == 2):
        raise ArgumentError(f"formula must read 'response ~ predictors', not {formula!r}.")
    return node.arguments[0], node.arguments[1]


def expand(formula: str, columns: tuple[str, ...]) -> Terms:
    """The terms, by degree. A dot stands for the ``columns`` that the response does not use."""
    response, right = _sides(formula)
    used = names_in(response)
    algebra = _Algebra([Symbol(name) for name in columns if name not in used])
    terms = algebra.terms_of(right, adding=True)
    own = (algebra.positions.get(response, -1),)
    kept = tuple(sorted((term for term in terms if term != own), key=len))
    return Terms(response, tuple(algebra.positions), kept, algebra.intercept, own in terms)


def updated(formula: str, change: str, term_labels: list[str] | None) -> str:
    """R's ``update.formula``: a dot on either side of ``change`` stands for that side."""
    left, right = _sides(formula)
    if "." in names_in(right) and term_labels:  # it must not grow when the response changes
        right = _written_out(expand(formula, ()), term_labels)
    new_left, new_right = _sides("." + change if change.lstrip().startswith("~") else change)
    old_right = right if isinstance(right, Symbol) else operation("(", [right])
    new_left, new_right = _with_dot_as(new_left, left), _with_dot_as(new_right, old_right)
    return f"{deparse(new_left)} ~ {deparse(new_right)}"


def is_misread_by_update(formula: str) -> bool:
    """Whether R's update, which writes x > 0 without its brackets, would make other terms of it."""
    terms = expand(formula, ())
    is_lone = len(terms.terms) == 1 and terms.intercept
    return any(
        is_call_of(terms.variables[v], *_LOOSER_THAN_COLON)
        and (len(term) > 1 or not (is_lone or is_call_of(terms.variables[v], "|", "%%", "%/%")))
        for term in terms.terms
        for v in term
    )


def _written_out(terms: Terms, labels: list[str]) -> Expression:
    """The sum of the terms with these labels, in which x > 0 gets back its brackets."""
    for variable in terms.variables:
        if is_call_of(variable, *_LOOSER_THAN_COLON):
            bare, bracketed = f":{variable}:", f":({variable}):"
            labels = [f":{label}:".replace(bare, bracketed)[1:-1] for label in labels]
    return parse(" + ".join(labels) + ("" if terms.intercept else " - 1"))


def _with_dot_as(node: Expression, old: Expression) -> Expression:
    if not isinstance(node, Call):
        return old if node == DOT else node
    given = node.operands
    operands: list[Any] = [_with_dot_as(operand, old) for operand in given]
    # A sum binds from the left anyway, so that . + x needs no brackets.
    adds_to_dot = is_call_of(node, "+", "-") and len(given) > 1 and given[0] == DOT
    if adds_to_dot and is_call_of(old, "("):
        operands[0] = old.arguments[0]
    if len(operands) > len(node.arguments):  # a run of one operator
        return operation(node.function_name, operands)
    return Call(node.function, tuple(operands), node.names)


class _Algebra:
    """Expands a right side, and notes its variables and its intercept on the way."""

    def __init__(self, dot: list[Symbol]) -> None:
        self._dot = dot
        self.positions: dict[Expression, int] = {}
        self.intercept = True

    def terms_of(self, node: Expression, adding: bool) -> list[Term]:
        if not isinstance(node, Call | Symbol):
            if (text := deparse(node)) not in ("0", "1"):
                raise ArgumentError(
                    f"{text} is not a term. Put arithmetic inside I(), and a column name "
                    "that is not a word in backticks."
                )
            self.intercept = (text == "1") == adding
            return []
        if node == DOT:
            return [self._variable(name) for name in self._dot]
        if not is_call_of(node, *TERM_OPERATORS):
            return [self._variable(node)]
        operator, (first, *others) = node.function_name, node.operands
        if operator == "^":
            return self._power(self.terms_of(first, adding), others[0])
        if operator == "-" and not others:
            self.terms_of(first, not adding)
            return []
        operands = [self.terms_of(first, adding)]
        operands += [self.terms_of(other, adding != (operator == "-")) for other in others]
        if operator in ("(", "+"):
            return _distinct([term for operand in operands for term in operand])
        return reduce(lambda left, right: _combine(operator, left, right), operands)

    def _variable(self, node: Expression) -> Term:
        return (self.positions.setdefault(node, len(self.positions)),)

    def _power(self, base: list[Term], degree: Expression) -> list[Term]:
        if not (isinstance(degree, float) and degree.is_integer() and degree >= 1):
            raise ArgumentError(
                f"^{deparse(degree)} must be a whole number: in a formula, ^ gives interactions. "
                "For a power, write I(x^0.5)."
            )
        terms = base
        for _ in range(min(int(degree), len(base) + 1) - 1):
            terms = _products(base, terms)
        return terms


def _combine(operator: str, left: list[Term], right: list[Term]) -> list[Term]:
    if operator == "-":
        removed = set(right)
        return [term for term in left if term not in removed]
    if operator == ":" or not left:  # in R, nothing crossed with anything is nothing
        return _products(left, right)
    if operator == "*":
        return _distinct(left + right + _products(left, right))
    if operator == "/":
        return _distinct(left + _products([_merged(*left)], right))
    return _products(left, [_merged(*right)])


def _products(left: list[Term], right: list[Term]) -> list[Term]:
    if len(left) * len(right) > MOST_TERMS:
        raise ArgumentError(
            f"The formula crosses {len(left):,} terms with {len(right):,}; the limit is "
            f"{MOST_TERMS:,} products. Pass the products that you need as one matrix column."
        )
    return _distinct([_merged(a, b) for a in left for b in right])


def _merged(*terms: Term) -> Term:
    return tuple(sorted(set().union(*terms)))


def _distinct(terms: list[Term]) -> list[Term]:
    return list(dict.fromkeys(terms))


def computed_predictors(formula: str) -> list[str]:
    """The variables on the right that are computed, such as log(X)."""
    try:
        terms = expand(formula, ())
    except ClustrdError:  # R code that we cannot read
        return [str(formula)]
    used = (terms.variables[v] for v in sorted({v for term in terms.terms for v in term}))
    return [deparse(node) for node in used if not _is_as_given(node)]


def _is_as_given(node: Expression) -> bool:
    if is_call_of(node, "I", "cbind"):
        return all(map(_is_as_given, node.arguments))
    return isinstance(node, Symbol)
