"""R's serialization format (R Internals, section 1.8), as a tree of nodes.

rdata reads the header and decodes numbers and strings. Its walk over the objects is replaced:
that one lacks several types, misreads what follows byte code, and recurses along pairlists.
"""

import re
import struct
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from rdata.missing import R_FLOAT_NA
from rdata.parser import CharFlags, RExtraInfo, RVersions
from rdata.parser._ascii import ParserASCII
from rdata.parser._binary import ParserBinary
from rdata.parser._parser import Parser
from rdata.parser._xdr import ParserXDR

from clustrd_py.errors import DataError, warn
from clustrd_py.rbase.recursion import Steps, descend
from clustrd_py.remedies import option
from clustrd_py.rfiles import altrep
from clustrd_py.rfiles.limits import NODE_BYTES, REFERENCE_BYTES, STRING_BYTES
from clustrd_py.rfiles.nodes import NA_INTEGER, Node
from clustrd_py.rfiles.stream import UnpackedFile

# Every object starts with an integer: its type code in the low byte, then these flags.
_HAS_ATTRIBUTES, _HAS_TAG = 1 << 9, 1 << 10
_SYMBOL, _CLOSURE, _ENVIRONMENT, _PROMISE, _STRING, _TEXT = 1, 3, 4, 5, 9, 16
_BYTE_CODE, _POINTER, _WEAK_REFERENCE, _RAW, _S4 = 21, 22, 23, 24, 25
_ALTREP, _SHARED_CELL, _NEW_SHARED_CELL, _NULL, _REFERENCE = 238, 243, 244, 254, 255
_CELLS = {2: "pairlist", 6: "language", 17: "pairlist"}
_CELLS_WITH_ATTRIBUTES = (239, 240)
_SHORT_PAIRLIST = 50
_PRIMITIVES = {7: "special", 8: "builtin"}
_LISTS = {19: "list", 20: "expression"}
_ARRAYS = {
    10: ("logical", np.int32),
    13: ("integer", np.int32),
    14: ("double", np.float64),
    15: ("complex", np.complex128),
}
_SAVED_BY_NAME = {247: "external:", 248: "", 249: "namespace:"}
_CONSTANTS = {
    241: Node("environment", "base"),
    242: Node("environment", "R_EmptyEnv"),
    250: Node("environment", "namespace:base"),
    251: Node("symbol", ""),
    252: Node("unbound"),
    253: Node("environment", "R_GlobalEnv"),
    _NULL: Node("NULL"),
}

# The marks that a string may carry. R reads Latin-1 as its superset from Windows.
_MARKED_ENCODINGS = {
    int(CharFlags.ASCII): "utf-8",
    int(CharFlags.UTF8): "utf-8",
    int(CharFlags.LATIN1): "cp1252",
    int(CharFlags.BYTES): "ascii",
}
_ENCODING_MARKS = sum(_MARKED_ENCODINGS)
_UTF8_FLAGS = {_STRING | int(mark) << 12 for mark in (CharFlags.ASCII, CharFlags.UTF8)}
_STRING_HEAD = struct.Struct(">ii").unpack_from
# What R calls the C locale, in which it passes UTF-8 through unmarked.
_NO_ENCODING = (None, "ANSI_X3.4-1968", "US-ASCII", "ASCII", "646")
_HEADER = re.compile(rb"(?P<workspace>RD[ABX][23]\r?\n)?(?P<format>[ABX])\r?\n")


def parse(stream: UnpackedFile, encoding: str | None) -> tuple[Node, bool]:
    """The object in a file, and whether it is a workspace."""
    start = stream.peek(24)
    header = _HEADER.match(start)
    # The format's version follows: 2 or 3, as text or as an integer in either byte order.
    if not header or not re.match(rb"[23]\r?\n|\0|[\2\3]|.?$", start[header.end() :]):
        if re.match(rb"RD[ABX]1\n", start):
            raise DataError("it is in the format of R before 1.4. Load it in R and save it again.")
        raise DataError(
            f"it was not written by R's save() or saveRDS(): it begins with {start!r}. For a "
            "CSV file use pandas.read_csv."
        )
    stream.read(header.end())
    parsers: dict[bytes, Any] = {b"X": _Xdr, b"A": _Ascii, b"B": _Native}
    parser = parsers[header["format"]](stream, encoding)
    root = parser.parse_all().object
    if escaped := parser.escaped:
        warn(
            f"The file has {len(escaped):,} string(s) that are not valid in their encoding, such "
            f'as "{escaped[0][:40]}". Their bytes beyond ASCII are kept as escapes. Pass the '
            f"encoding that they were typed in, such as {option('encoding', 'cp1252')} for Windows."
        )
    if (unread := stream.finish()) > len("\r\n"):
        warn(f"The file goes on for {unread:,} bytes after its object. As in R, they are ignored.")
    return root, bool(header["workspace"])


class _Walk(Parser):
    """The walk over the objects, common to the three ways of writing numbers."""

    def __init__(self, stream: UnpackedFile, encoding: str | None) -> None:
        self.file: Any = stream
        self._budget = stream.budget
        self._encoding = encoding or ""
        self._references: list[Node] = []
        self.escaped: list[str] = []  # the strings that could not be decoded

    def parse_extra_info(self, versions: RVersions) -> RExtraInfo:
        info = super().parse_extra_info(versions)
        declared = "UTF-8" if info.encoding in _NO_ENCODING else str(info.encoding)
        self._encoding = self._encoding or declared
        return info

    def parse_R_object(self, *_: Any, **__: Any) -> Any:
        return descend(self._object())

    def _raw(self, length: int) -> bytes:
        return bytes(self.file.read(length))

    def _length(self, bytes_each: int) -> int:
        length = self.parse_int()
        if length == -1:
            length = (self.parse_int() << 32) + self.parse_int() % 2**32
        self._budget.check(length * bytes_each)
        return length

    def _remember(self, node: Node) -> Node:
        self._references.append(node)
        return node

    def _string(self, flags: int) -> str | None:
        if flags & 0xFF != _STRING:
            raise ValueError("another object in place of a string")
        length = self.parse_int()
        if length == -1:
            return None
        data = self.parse_string(length)
        encoding = _MARKED_ENCODINGS.get(flags >> 12 & _ENCODING_MARKS, self._encoding)
        try:
            return data.decode(encoding)
        except (UnicodeError, LookupError):
            # As R prints them, such as \xe9, so that different strings stay different.
            self.escaped.append(data.decode("ascii", "backslashreplace"))
            return self.escaped[-1]

    def _strings(self) -> list[str | None]:
        length = self._length(STRING_BYTES)
        self._budget.spend(length * STRING_BYTES)
        return self._each_string(length)

    def _each_string(self, length: int) -> list[str | None]:
        return [self._string(self.parse_int()) for _ in range(length)]

    def _object(self, flags: int | None = None) -> Steps:
        if flags is None:
            flags = self.parse_int()
        code = flags & 0xFF
        is_new = code not in _CONSTANTS and code != _REFERENCE
        self._budget.spend(NODE_BYTES if is_new else REFERENCE_BYTES)
        if code in _CONSTANTS:
            return _CONSTANTS[code]
        if code == _REFERENCE:
            position = flags >> 8 or self.parse_int()
            if not 0 < position <= len(self._references):
                raise ValueError("a reference to nothing")
            return self._references[position - 1]
        if code == _SYMBOL:
            return self._remember(Node("symbol", self._string(self.parse_int()) or "NA"))
        if code in _SAVED_BY_NAME:
            self.parse_int()  # always 0
            name = f"{_SAVED_BY_NAME[code]}{next(iter(self._strings()), '')}"
            return self._remember(Node("environment", name))
        if code in _CELLS:
            return (yield from self._pairlist(flags))
        if code in (_CLOSURE, _PROMISE):
            return (yield from self._function_or_promise(flags))
        if code == _ENVIRONMENT:
            node = yield from self._environment()
        elif code == _ALTREP:
            node = altrep.expand((yield self._object()), (yield self._object()), self._budget)
        else:
            node = yield from self._contents(flags)
        if flags & _HAS_ATTRIBUTES or code in (_ENVIRONMENT, _ALTREP):
            node.attributes = (yield self._object()).by_tag()
        return node

    def _contents(self, flags: int) -> Steps:
        """An object of one of the types whose attributes come last."""
        code = flags & 0xFF
        if code in _ARRAYS:
            r_type, dtype = _ARRAYS[code]
            length = self._length(np.dtype(dtype).itemsize)
            return Node(r_type, self._parse_array_values(dtype, length))
        if code == _TEXT:
            return Node("character", self._strings())
        if code == _STRING:
            return Node("character", [self._string(flags)])
        if code == _RAW:
            return Node("raw", self._raw(self._length(1)))
        if code in _LISTS:
            items, length = [], self._length(REFERENCE_BYTES)
            self._budget.count_items(length)
            for _ in range(length):
                items.append((yield self._object()))
            return Node(_LISTS[code], items)
        if code in _PRIMITIVES:
            self.parse_string(self.parse_int())
            return Node(_PRIMITIVES[code])
        if code == _BYTE_CODE:
            self.parse_int()  # how many cells are shared
            yield self._skip_byte_code()
            return Node("bytecode")
        if code == _POINTER:
            pointer = self._remember(Node("externalptr"))
            yield self._object()  # what it protects
            yield self._object()  # its tag
            return pointer
        if code == _WEAK_REFERENCE:
            return self._remember(Node("weakref"))
        if code == _S4:
            return Node("S4")
        raise DataError(
            f"it holds an object of unknown type {code}, so it is damaged or in a format newer "
            "than R 4.5's. Save it again in R with version = 2."
        )

    def _pairlist(self, flags: int) -> Steps:
        tags: list[str] = []
        node = Node(_CELLS[flags & 0xFF], [], tags=tags)
        while flags & 0xFF in _CELLS:
            if flags & _HAS_ATTRIBUTES:
                attributes = (yield self._object()).by_tag()
                if not tags:
                    node.attributes = attributes
            if len(tags) >= _SHORT_PAIRLIST:  # a workspace, rather than attributes or code
                self._budget.count_items(1)
            tag = (yield self._object()) if flags & _HAS_TAG else None
            tags.append(tag.value if tag and tag.type == "symbol" else "")
            node.value.append((yield self._object()))
            flags = self.parse_int()
        if flags & 0xFF != _NULL:
            tags.append("")
            node.value.append((yield self._object(flags)))
        return node

    def _function_or_promise(self, flags: int) -> Steps:
        attributes = (yield self._object()).by_tag() if flags & _HAS_ATTRIBUTES else {}
        home = (yield self._object()).value if flags & _HAS_TAG else None  # its environment
        value, code = (yield self._object()), (yield self._object())
        if flags & 0xFF == _CLOSURE:
            return Node("closure", home if isinstance(home, str) else "", attributes)
        if value.type != "unbound":
            return value
        # A promise that R never forced has a value only if its code is a constant.
        return Node("promise") if code.type in ("symbol", "language", "bytecode") else code

    def _environment(self) -> Steps:
        node = self._remember(Node("environment"))
        self.parse_int()  # whether it is locked
        parent = yield self._object()
        variables = (yield self._object()).by_tag()
        hash_table = yield self._object()
        for bucket in hash_table.value if hash_table.type == "list" else ():
            variables.update(bucket.by_tag())
        node.value = parent, variables
        return node

    def _skip_byte_code(self) -> Steps:
        """Pass over instructions and constants. Later objects may refer to symbols in them."""
        yield self._object()
        pending = self._length(REFERENCE_BYTES)
        while pending:
            pending -= 1
            code = self.parse_int()
            if code == _NEW_SHARED_CELL:
                self.parse_int()  # its position
                code = self.parse_int()
            if code == _BYTE_CODE:
                yield self._skip_byte_code()
            elif code == _SHARED_CELL:
                self._budget.spend(REFERENCE_BYTES)
                self.parse_int()
            else:
                if code in _CELLS_WITH_ATTRIBUTES:
                    yield self._object()
                yield self._object()  # the tag of a cell, or the whole of any other constant
                if code in (2, 6, *_CELLS_WITH_ATTRIBUTES):
                    pending += 2  # the cell's head and tail


class _Xdr(_Walk, ParserXDR):
    def parse_int(self) -> int:
        # Ten times as fast as rdata's, which goes through an array.
        return int.from_bytes(self.file.read(4), "big", signed=True)

    def _each_string(self, length: int) -> list[str | None]:
        """Takes from the file's buffer all the strings that are whole in it and marked as UTF-8."""
        texts: list[str | None] = []
        while len(texts) < length:
            buffer, at = self.file.buffered() if length - len(texts) > 1 else b"", 0
            with suppress(struct.error, UnicodeError):
                for _ in range(length - len(texts)):
                    flags, size = _STRING_HEAD(buffer, at)
                    end = at + 8 + size
                    if flags not in _UTF8_FLAGS or size < 0 or end > len(buffer):
                        break
                    texts.append(buffer[at + 8 : end].decode())
                    at = end
            self.file.read(at)
            # Where none could be taken, the next ones are likely no different.
            texts += super()._each_string(min(length - len(texts), 1 if at else 16))
        return texts


class _Native(_Walk, ParserBinary):
    def __init__(self, stream: UnpackedFile, encoding: str | None) -> None:
        super().__init__(stream, encoding)
        self.byteorder = ">" if stream.peek(1) == b"\0" else "<"


class _Ascii(_Walk, ParserASCII):
    """Adds raw vectors, and the exact hexadecimal numbers of ``ascii = NA``."""

    _longest_line = 64

    def _readline(self) -> str:
        return self.file.read_line(self._longest_line).decode("ascii")

    def parse_string(self, length: int) -> bytes:
        self._budget.check(length)
        self._longest_line = 4 * length  # an escaped byte takes up to four characters
        data = super().parse_string(length)
        del self._longest_line
        return data

    def parse_int(self) -> int:
        line = self._readline()
        return NA_INTEGER if line == "NA" else int(line)

    def _real(self) -> float:
        line = self._readline()
        return R_FLOAT_NA if line == "NA" else float.fromhex(line) if "x" in line else float(line)

    def _raw(self, length: int) -> bytes:
        return bytes(int(self._readline(), 16) for _ in range(length))

    def _parse_array_values(self, dtype: DTypeLike, length: int) -> NDArray[Any]:
        size = length * np.dtype(dtype).itemsize
        self._budget.spend(size)
        if dtype is np.int32:
            return np.fromiter((self.parse_int() for _ in range(length)), np.int32)
        return np.fromiter((self._real() for _ in range(size // 8)), np.float64).view(dtype)
