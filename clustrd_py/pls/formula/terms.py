"""The algebra of a formula's right side: which variables it has, and which products of them."""

from dataclasses import dataclass
from functools import reduce

from clustrd_py.errors import ArgumentError, ClustrdError
from clustrd_py.pls.formula.syntax import Call, Constant, Name, Node, deparse, names_in, parse

MOST_TERMS = 200_000
DOT = Name(".")

Term = tuple[int, ...]  # ascending positions among the variables


@dataclass(frozen=True)
class Terms:
    """R's ``terms``. Variables are in order of appearance, and include any that were removed."""

    response: Node
    variables: tuple[Node, ...]
    terms: tuple[Term, ...]
    intercept: bool
    repeats_response: bool


def sides(formula: str) -> tuple[Node, Node]:
    node = parse(formula)
    if not (isinstance(node, Call) and node.function == "~" and len(node.arguments) == 2):
        raise ArgumentError(f"formula must read 'response ~ predictors', not {formula!r}.")
    return node.arguments[0], node.arguments[1]


def expand(formula: str, columns: tuple[str, ...]) -> Terms:
    """The terms, by degree. A dot stands for the ``columns`` that the response does not use."""
    response, right = sides(formula)
    used = names_in(response)
    algebra = _Algebra([Name(name) for name in columns if name not in used])
    terms = algebra.terms_of(right, adding=True)
    own = (algebra.positions.get(response, -1),)
    kept = tuple(sorted((term for term in terms if term != own), key=len))
    return Terms(response, tuple(algebra.positions), kept, algebra.intercept, own in terms)


def updated(formula: str, change: str, term_labels: list[str] | None) -> str:
    """R's ``update.formula``: a dot on either side of ``change`` stands for that side."""
    left, right = sides(formula)
    if "." in names_in(right) and term_labels:  # it must not grow when the response changes
        intercept = expand(formula, ()).intercept
        right = parse(" + ".join(term_labels) + ("" if intercept else " - 1"))
    new_left, new_right = sides("." + change if change.lstrip().startswith("~") else change)
    old_right = right if isinstance(right, Name) else Call("(", (right,))
    return f"{deparse(_for_dot(new_left, left))} ~ {deparse(_for_dot(new_right, old_right))}"


def _for_dot(node: Node, old: Node) -> Node:
    if not isinstance(node, Call):
        return old if node == DOT else node
    arguments = [_for_dot(argument, old) for argument in node.arguments]
    # A sum binds from the left anyway, so that . + x needs no brackets.
    if node.function in "+-" and len(arguments) > 1 and node.arguments[0] == DOT:
        first = arguments[0]
        if isinstance(first, Call) and first.function == "(":
            arguments[0] = first.arguments[0]
    return Call(node.function, tuple(arguments), node.keywords)


class _Algebra:
    def __init__(self, dot: list[Name]) -> None:
        self._dot = dot
        self.positions: dict[Node, int] = {}
        self.intercept = True

    def terms_of(self, node: Node, adding: bool) -> list[Term]:
        if isinstance(node, Constant):
            if node.text not in ("0", "1"):
                raise ArgumentError(
                    f"{node.text} is not a term. Put arithmetic inside I(), and a column name "
                    "that is not a word in backticks."
                )
            self.intercept = (node.text == "1") == adding
            return []
        if node == DOT:
            return [self._variable(name) for name in self._dot]
        if not isinstance(node, Call) or node.function not in (*"(+-*/:^", "%in%"):
            return [self._variable(node)]
        operator, (first, *others) = node.function, node.arguments
        if operator == "^":
            return self._power(self.terms_of(first, adding), others[0])
        if operator == "-" and not others:
            self.terms_of(first, not adding)
            return []
        operands = [self.terms_of(first, adding)]
        operands += [self.terms_of(other, adding != (operator == "-")) for other in others]
        if operator in "(+":
            return _distinct([term for operand in operands for term in operand])
        return reduce(lambda left, right: _combine(operator, left, right), operands)

    def _variable(self, node: Node) -> Term:
        return (self.positions.setdefault(node, len(self.positions)),)

    def _power(self, base: list[Term], exponent: Node) -> list[Term]:
        degree = exponent.value if isinstance(exponent, Constant) else None
        if not (isinstance(degree, float) and degree.is_integer() and degree >= 1):
            raise ArgumentError(
                f"^{deparse(exponent)} must be a whole number: in a formula, ^ gives interactions. "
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


def _is_as_given(node: Node) -> bool:
    if isinstance(node, Call) and node.function in ("I", "cbind"):
        return all(map(_is_as_given, node.arguments))
    return isinstance(node, Name)
