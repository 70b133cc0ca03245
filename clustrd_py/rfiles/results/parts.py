"""The parts of an R object: their checksums, and where each of its long vectors is."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from clustrd_py.rfiles.nodes import ATOMIC_TYPES, Node

RECORD, FACTS, VECTORS = "clustrd_py", "(facts)", "(vectors)"
_LEAST_SHARED = 32  # a shorter vector takes less room than its path
Path = tuple[str, ...]


def parts_of(node: Node) -> dict[str, Node]:
    """A list's fields by name, or else the values as "(values)"; and each attribute as "@name"."""
    names, left_out = node.text("names"), {RECORD}
    if node.type == "list" and len(set(names) - {None}) == len(node.value):
        parts, left_out = node.by_name() if names else {}, {RECORD, "names"}
    else:
        parts = {"(values)": Node(node.type, node.value, tags=node.tags)}
    return parts | {f"@{name}": x for name, x in node.attributes.items() if name not in left_out}


def checksum(root: Node) -> str:
    """The same after R has loaded and saved the object, which may compile a function's code."""
    digest, pending, seen = hashlib.sha256(), [root], set()
    while pending:
        node = pending.pop()
        value, names = node.value, sorted(node.attributes)
        inner = [node.attributes[name] for name in names]
        if node.type in ("list", "pairlist", "language"):
            names += node.tags or [""] * len(value)
            inner += value
        elif node.type == "environment" and not isinstance(value, str) and node not in seen:
            seen.add(node)
            names += sorted(value[1])
            inner += [value[1][name] for name in sorted(value[1])]
        content = _content(node)
        digest.update(f"{node.type} {len(content)} {len(names)} ".encode() + _joined(names))
        digest.update(content)
        pending += reversed(inner)
    return digest.hexdigest()[:16]


def _content(node: Node) -> Any:
    if node.type == "character":
        return _joined(node.value)
    if node.type in ATOMIC_TYPES:
        return np.ascontiguousarray(node.value, node.value.dtype.newbyteorder("<")).view(np.uint8)
    if node.type == "symbol":
        return node.value.encode()
    return node.value if node.type == "raw" else b""


def _joined(texts: Sequence[str | None]) -> bytes:
    """R's strings hold no NUL, and UTF-8 has no byte 255."""
    ended = "".join(["\udcff\0" if text is None else f"{text}\0" for text in texts])
    return ended.encode(errors="surrogateescape")


class LongVectors:
    """Where the long vectors are, so that a file holds each only once.

    Those that the object does not show are gathered in ``others``.
    """

    def __init__(self, node: Node) -> None:
        self.others = Node("list", [])
        self._by_sample: dict[Any, list[tuple[Path, Node]]] = {}
        for name, part in parts_of(node).items():
            for path, vector in _vectors(part, (name,)):
                self._by_sample.setdefault(_sample(vector), []).append((path, vector))

    def path_to(self, vector: Node) -> Path | None:
        if len(vector.value) < _LEAST_SHARED:
            return None
        alike = self._by_sample.setdefault(_sample(vector), [])
        if not (path := next((path for path, other in alike if _same(vector, other)), None)):
            self.others.value.append(vector)
            alike.append((path := (VECTORS, str(len(self.others.value))), vector))
        return path


def node_at(parts: dict[str, Node], path: Sequence[str]) -> Node:
    node = parts[path[0]]
    for step in path[1:]:
        node = node.attributes[step[1:]] if step.startswith("@") else node.value[int(step) - 1]
    return node


def _vectors(node: Node, path: Path) -> Iterator[tuple[Path, Node]]:
    if node.type in ATOMIC_TYPES and len(node.value) >= _LEAST_SHARED:
        yield path, node
    for position, item in enumerate(node.value if node.type == "list" else (), 1):
        yield from _vectors(item, (*path, str(position)))
    for name, item in node.attributes.items():
        yield from _vectors(item, (*path, f"@{name}"))


def _sample(vector: Node) -> Any:
    some = Node(vector.type, vector.value[:: len(vector.value) // _LEAST_SHARED])
    return vector.type, len(vector.value), bytes(_content(some))


def _same(a: Node, b: Node) -> bool:
    if a.type == "character":
        return bool(a.value == b.value)
    return np.array_equal(*(_content(node).view(np.uint32) for node in (a, b)))
