"""The bytes of a file, unpacked no further than they are read."""

import bz2
import gzip
import io
import lzma
from collections.abc import Callable
from typing import Any

from clustrd_py.errors import DataError
from clustrd_py.rfiles.limits import Budget

_CHUNK_BYTES = 2**20
_OPENERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}
_OTHER_COMPRESSIONS = {
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\x04\x22\x4d\x18": "lz4",
    b"\x5d\x00\x00": "lzma",
    b"PK\x03\x04": "zip",
}


class UnpackedFile:
    """A file whose reads are charged to a budget, and raise ``EOFError`` rather than fall short."""

    def __init__(self, file: io.BufferedReader, budget: Budget) -> None:
        self.budget = budget
        start = file.peek()
        if not start:
            raise DataError("it is empty. Save or copy it again.")
        for magic, name in _OTHER_COMPRESSIONS.items():
            if start.startswith(magic):
                raise DataError(
                    f"it is compressed with {name}, and only gzip, bzip2 and xz are supported. "
                    'Unpack it first, or save it again in R with compress = "gzip".'
                )
        for magic, opener in _OPENERS.items():
            if start.startswith(magic):
                # The decompressors' own small reads run in Python and are several times slower.
                file = io.BufferedReader(opener(file))
        self._file = file

    def peek(self, size: int) -> bytes:
        return self._file.peek(size)[:size]

    def buffered(self) -> bytes:
        """Some of the bytes that come next."""
        return self._file.peek()

    def read(self, size: int) -> bytes | bytearray:
        self.budget.spend(size)
        if size <= _CHUNK_BYTES:
            data = self._file.read(size)
            if len(data) < size:
                raise EOFError
            return data
        # In pieces, so that a length with no data behind it reserves no memory.
        whole = bytearray()
        while len(whole) < size:
            piece = self._file.read(min(_CHUNK_BYTES, size - len(whole)))
            if not piece:
                raise EOFError
            whole += piece
        return whole

    def finish(self) -> int:
        """Read to the end, where a decompressor verifies its checksum. Gives the bytes skipped."""
        before = self.budget.left
        while piece := self._file.read(_CHUNK_BYTES):
            self.budget.spend(len(piece))
        return before - self.budget.left

    def read_line(self, longest: int) -> bytes:
        """A line of at most ``longest`` bytes, without its ending."""
        line = self._file.readline(longest + 2)
        self.budget.spend(len(line))
        if not line.endswith(b"\n"):
            raise ValueError("a line that is too long") if self.peek(1) else EOFError
        return line.rstrip(b"\r\n")
