"""The terms of a formula: which variables it has, and which products of them."""

from dataclasses import dataclass, field

from parity.references.pls.syntax import FormulaNode, parse

DOT = FormulaNode("name", ".")
Term = frozenset[int]


@dataclass
class ExpandedFormula:
    """A formula's terms, each as a set of positions in ``variables``.

    ``variables`` are in the order of their appearance, and include those that were removed.
    """

    response: FormulaNode
    variables: list[FormulaNode]
    terms: list[Term]
    intercept: bool = True
    _positions: dict[FormulaNode, int] = field(default_factory=dict)

    @classmethod
    def of(cls, formula: str, columns: list[str]) -> "ExpandedFormula":
        response, right = parse(formula).parts
        in_response = {node.head for node in response.walk() if node.kind == "name"}
        dot = [FormulaNode("name", name) for name in columns if name not in in_response]
        found = cls(response, [], [])
        terms = found._expand(right, dot, adding=True)
        own = {j for j, node in enumerate(found.variables) if node == response}
        found.terms = sorted((term for term in terms if term != own), key=len)
        return found

    @property
    def used(self) -> list[int]:
        return sorted(set().union(*self.terms))

    @property
    def needs_brackets(self) -> bool:
        """Whether its terms, written out side by side with no brackets, would read otherwise."""
        for term in self.terms:
            operators = {
                self.variables[v].head for v in term if self.variables[v].kind == "operator"
            }
            has_neighbours = len(self.terms) > 1 or not self.intercept
            if (len(term) > 1 and operators) or (has_neighbours and operators - {"|", "%%", "%/%"}):
                return True
        return False

    def updated(self, change: str) -> str:
        """In ``change``, a dot stands for the same side of this formula."""
        texts = [f"({node})" if node.kind == "operator" else str(node) for node in self.variables]
        labels = [":".join(texts[v] for v in sorted(term)) for term in self.terms]
        right = parse(f"({' + '.join(labels)}{'' if self.intercept else ' - 1'})")

        def filled(node: FormulaNode, old: FormulaNode) -> FormulaNode:
            parts = tuple(filled(part, old) for part in node.parts)
            return old if node == DOT else FormulaNode(node.kind, node.head, parts, node.keywords)

        new = parse(f".{change}" if change.lstrip().startswith("~") else change).parts
        return f"{filled(new[0], self.response)} ~ {filled(new[1], right)}"

    def _expand(self, node: FormulaNode, dot: list[FormulaNode], adding: bool) -> list[Term]:
        if node.kind == "constant":
            self.intercept = (node.head == 1) == adding
            return []
        if node.kind != "operator" or node.head not in (*"(+-*/:^", "%in%"):
            variables = dot if node == DOT else [node]
            for variable in variables:
                if self._positions.setdefault(variable, len(self.variables)) == len(self.variables):
                    self.variables.append(variable)
            return [Term([self._positions[variable]]) for variable in variables]
        if _is_sum(node):
            return self._sum(node, dot, adding)
        operator, parts = node.head, node.parts
        if len(parts) == 1:
            inner = self._expand(parts[0], dot, adding != (operator == "-"))
            return [] if operator == "-" else inner
        left = self._expand(parts[0], dot, adding)
        if operator == "^":
            found = left
            for _ in range(min(int(parts[1].head or 1), len(left) + 1) - 1):
                found = list(dict.fromkeys(a | b for a in left for b in found))
            return found
        right = self._expand(parts[1], dot, adding)
        crossed = [a | b for a in left for b in right]
        if operator == ":" or not left:
            found = crossed
        elif operator == "*":
            found = left + right + crossed
        elif operator == "/":
            found = left + [term.union(*left) for term in right]
        else:
            found = [term.union(*right) for term in left]
        return list(dict.fromkeys(found))

    def _sum(self, node: FormulaNode, dot: list[FormulaNode], adding: bool) -> list[Term]:
        """In a loop, as a sum may have thousands of terms."""
        later = []
        while _is_sum(node):
            later.append((node.head, node.parts[1]))
            node = node.parts[0]
        found = dict.fromkeys(self._expand(node, dot, adding))
        for sign, part in reversed(later):
            for term in self._expand(part, dot, adding != (sign == "-")):
                if sign == "+":
                    found.setdefault(term)
                else:
                    found.pop(term, None)
        return list(found)


def _is_sum(node: FormulaNode) -> bool:
    return node.kind == "operator" and node.head in ("+", "-") and len(node.parts) == 2
