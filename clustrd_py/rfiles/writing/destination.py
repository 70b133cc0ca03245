"""A gzip file that takes the place of any old one only when it is whole."""

import os
import secrets
import shutil
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"  # with no time, so that equal values give equal files
_LAST_BLOCK = b"\x03\0"
_PIECE_BYTES, _SAMPLE_BYTES = 2**20, 2**12
_WORTH_PACKING = 0.85


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file beside ``path``, which becomes ``path`` unless something goes wrong."""
    path = path.resolve()  # a link stays a link
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    if exists := path.exists():
        path.open("r+b").close()  # renaming would get round a file's being read-only
    try:
        with draft.open("xb") as file:
            if exists:
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Packer:
    """Writes gzip. Measured numbers hardly shrink and are slow to try, so they are left as is."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._pending, self._checksum, self._size = file, bytearray(), 0, 0
        file.write(_HEADER)

    def write(self, data: Any) -> None:
        self._pending += data
        if len(self._pending) >= _PIECE_BYTES:
            self._pack()

    def finish(self) -> None:
        self._pack()
        self._file.write(_LAST_BLOCK + struct.pack("<II", self._checksum, self._size % 2**32))

    def _pack(self) -> None:
        piece, self._pending = self._pending, bytearray()
        self._checksum, self._size = zlib.crc32(piece, self._checksum), self._size + len(piece)
        level = 6
        if len(piece) >= _PIECE_BYTES:
            starts = range(0, len(piece), len(piece) // 4)
            sample = b"".join(piece[start : start + _SAMPLE_BYTES] for start in starts)
            level = int(len(zlib.compress(sample, 1)) < _WORTH_PACKING * len(sample))
        packer = zlib.compressobj(level, wbits=-zlib.MAX_WBITS)
        self._file.write(packer.compress(piece) + packer.flush(zlib.Z_SYNC_FLUSH))
