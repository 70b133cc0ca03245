"""A tree of nodes in R's serialization format, version 3.

rdata writes the header and encodes numbers and strings. Its walk over the objects is replaced:
that one lacks environments and raw vectors, recurses along calls, and is slow on text.
"""

import struct
from typing import Any

import numpy as np
from rdata.parser import CharFlags, RExtraInfo, RObjectType, RVersions
from rdata.unparser._xdr import UnparserXDR

from clustrd_py.errors import DataError
from clustrd_py.rbase.recursion import Steps, descend
from clustrd_py.rfiles.nodes import NULL, Node

_IS_OBJECT, _HAS_ATTRIBUTES, _HAS_TAG = 1 << 8, 1 << 9, 1 << 10
_R_3_5 = 0x30500  # the first release that reads this version
_CODES = {
    "logical": RObjectType.LGL,
    "integer": RObjectType.INT,
    "double": RObjectType.REAL,
    "complex": RObjectType.CPLX,
    "character": RObjectType.STR,
    "raw": RObjectType.RAW,
    "list": RObjectType.VEC,
    "pairlist": RObjectType.LIST,
    "language": RObjectType.LANG,
}
_ENVIRONMENTS = {"base": 241, "R_EmptyEnv": 242, "namespace:base": 250, "R_GlobalEnv": 253}
_NAMESPACE, _EMPTY_ARGUMENT = 249, 251
_TWO_INTEGERS = struct.Struct(">ii")
_ASCII, _UTF8 = (RObjectType.CHAR.value | x << 12 for x in (CharFlags.ASCII, CharFlags.UTF8))
_NA_STRING = _TWO_INTEGERS.pack(RObjectType.CHAR.value, -1)
_LONGEST_VECTOR, _LONGEST_NAME = 2**31 - 1, 10_000
_VALUES_AT_ONCE = 2**17


def serialize(root: Node, file: Any, *, is_workspace: bool) -> None:
    if is_workspace:
        file.write(b"RDX3\n")
    writer = _Serializer(file)
    writer.unparse_magic()
    writer.unparse_header(RVersions(3, _R_3_5, _R_3_5), RExtraInfo("UTF-8"))
    descend(writer.object(root))


class _Serializer(UnparserXDR):
    def __init__(self, file: Any) -> None:
        super().__init__(file)
        self._references: dict[Any, int] = {}  # of symbols and environments
        self._texts: dict[Node, bytes] = {}  # a model repeats the names of its rows

    def unparse_int(self, value: Any) -> None:
        self.file.write(int(value).to_bytes(4, "big", signed=True))

    def object(self, node: Node) -> Steps:
        if node.type == "NULL":
            self.unparse_int(RObjectType.NILVALUE.value)
        elif node.type == "symbol":
            self._symbol(node.value)
        elif node.type == "environment":
            yield from self._environment(node)
        elif node.type == "closure":
            self.unparse_int(RObjectType.CLO.value | _HAS_TAG)
            for part in node.value:  # its environment, arguments and body
                yield self.object(part)
        elif node.type in ("pairlist", "language"):
            yield from self._cells(node)
        else:
            self.unparse_int(_flags(node))
            yield from self._vector(node)
            if node.attributes:
                yield from self._cells(pairlist(node.attributes))

    def _vector(self, node: Node) -> Steps:
        if (length := len(node.value)) > _LONGEST_VECTOR:
            raise DataError(f"it has a vector of {length:,}; the limit is {_LONGEST_VECTOR:,}.")
        self.unparse_int(length)
        if node.type == "list":
            for item in node.value:
                yield self.object(item)
        elif node.type == "character":
            if node not in self._texts:
                self._texts[node] = _strings(node.value)
            self.file.write(self._texts[node])
        elif node.type == "raw":
            self.file.write(node.value)
        else:
            for start in range(0, length, _VALUES_AT_ONCE):  # as each piece is copied
                piece = np.asarray(node.value[start : start + _VALUES_AT_ONCE])
                self._unparse_array_values_raw(piece)

    def _cells(self, node: Node) -> Steps:
        tags = node.tags or [""] * len(node.value)
        for position, (tag, item) in enumerate(zip(tags, node.value, strict=True)):
            flags = RObjectType.LIST.value if position else _flags(node)
            self.unparse_int(flags | (_HAS_TAG if tag else 0))
            if flags & _HAS_ATTRIBUTES:
                yield from self._cells(pairlist(node.attributes))
            if tag:
                self._symbol(tag)
            yield self.object(item)
        self.unparse_int(RObjectType.NILVALUE.value)

    def _symbol(self, name: str) -> None:
        if not name:
            self.unparse_int(_EMPTY_ARGUMENT)
        elif not self._refers_to(name):
            if len(text := _strings([name])) - _TWO_INTEGERS.size > _LONGEST_NAME:
                raise DataError(f"R allows no name of over {_LONGEST_NAME:,} bytes: {name[:30]!r}.")
            self.unparse_int(RObjectType.SYM.value)
            self.file.write(text)

    def _environment(self, node: Node) -> Steps:
        if isinstance(node.value, str) and node.value in _ENVIRONMENTS:
            self.unparse_int(_ENVIRONMENTS[node.value])
        elif self._refers_to(node):
            return
        elif isinstance(node.value, str):
            self.file.write(struct.pack(">iii", _NAMESPACE, 0, 1))
            self.file.write(_strings([node.value.removeprefix("namespace:")]))
        else:
            parent, variables = node.value
            self.file.write(_TWO_INTEGERS.pack(RObjectType.ENV.value, 0))  # not locked
            for part in (parent, pairlist(variables), NULL, NULL):  # no hash table or attributes
                yield self.object(part)

    def _refers_to(self, key: Any) -> bool:
        """Write a reference if this was written before. Otherwise note that it comes now."""
        if position := self._references.get(key):
            self.file.write(_TWO_INTEGERS.pack(RObjectType.REF.value, position))
        else:
            self._references[key] = len(self._references) + 1
        return bool(position)


def pairlist(items: dict[str, Node]) -> Node:
    return Node("pairlist", list(items.values()), tags=list(items))


def _flags(node: Node) -> int:
    flags = _CODES[node.type].value | (_HAS_ATTRIBUTES if node.attributes else 0)
    return int(flags | (_IS_OBJECT if "class" in node.attributes else 0))


def _strings(texts: list[str | None]) -> bytes:
    encoded: dict[str | None, bytes] = {None: _NA_STRING}
    for text in set(texts):
        if text is not None:
            data = text.encode()
            encoded[text] = (
                _TWO_INTEGERS.pack(_ASCII if text.isascii() else _UTF8, len(data)) + data
            )
    return b"".join(map(encoded.__getitem__, texts))
