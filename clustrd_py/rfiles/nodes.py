"""An R object as the file describes it, before it takes a Python form."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

NA_INTEGER = -(2**31)
ATOMIC_TYPES = frozenset({"logical", "integer", "double", "complex", "character"})


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """``type`` is R's ``typeof``, and says what ``value`` holds.

    Numbers and logicals: an array, with R's own marks for NA. Text: a list, with None for NA.
    Lists, pairlists and calls: a list of nodes. A symbol: its name. An environment: its name if
    it was saved by name, or else its parent and a dict of its variables.
    """

    type: str
    value: Any = None
    attributes: dict[str, "Node"] = field(default_factory=dict)
    tags: list[str] | None = None

    def text(self, attribute: str) -> list[Any]:
        """The strings of an attribute, or none if it is absent or is not text."""
        node = self.attributes.get(attribute)
        return node.value if node is not None and node.type == "character" else []

    def inherits(self, r_class: str) -> bool:
        return r_class in self.text("class")

    def by_name(self) -> dict[str, "Node"]:
        """The items of a list that has names."""
        return dict(zip(self.text("names"), self.value, strict=True))

    def by_tag(self) -> dict[str, "Node"]:
        """The items of a pairlist by name."""
        if self.type not in ("pairlist", "NULL"):
            raise ValueError(f"{self.type} in place of a pairlist")
        return dict(zip(self.tags or (), self.value or (), strict=True))


NULL = Node("NULL")


def strings(texts: Iterable[str | None]) -> Node:
    return Node("character", list(texts))


def integers(numbers: Any) -> Node:
    return Node("integer", np.array(numbers, np.int32, ndmin=1))


def named_list(items: Mapping[str, Node], *r_class: str) -> Node:
    node = Node("list", list(items.values()), {"names": strings(items)})
    return with_class(node, *r_class) if r_class else node


def with_class(node: Node, *r_class: str) -> Node:
    node.attributes["class"] = strings(r_class)
    return node
