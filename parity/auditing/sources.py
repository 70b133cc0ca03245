"""The files of one audit: read by their kind, and hashed for the report."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clustrd_py import read_r
from parity.auditing.text_tables import Layout, is_text_table, read_text_table


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def is_text(source: Any) -> bool:
    return is_path(source) and is_text_table(source)


@dataclass(frozen=True)
class Sources:
    layout: Layout
    max_bytes: int
    hashes: dict[str, str] = field(default_factory=dict)

    def read(self, path: Any) -> Any:
        """What an R file holds, or the cells of a text table."""
        if is_text(path):
            content = read_text_table(path, self.layout)
        else:
            encoding = self.layout.encoding
            content = read_r(path, fits=False, encoding=encoding, max_bytes=self.max_bytes)
        with Path(path).expanduser().open("rb") as file:
            self.hashes[os.fspath(path)] = hashlib.file_digest(file, "sha256").hexdigest()
        return content
