"""The R half of a pair: a function of a package, of a source file, or written out."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from parity.errors import UsageError

_SOURCED = re.compile(r"""\bsource\(\s*(?:file\s*=\s*)?(["'])(.+?)\1""")


@dataclass(frozen=True)
class RFunction:
    """``text`` is a name, or the code of a function. ``source`` is an absolute path."""

    text: str
    package: str | None = None
    source: Path | None = None

    @property
    def is_code(self) -> bool:
        return bool(re.match(r"\s*(function|\\)\s*\(", self.text))

    @property
    def shown(self) -> str:
        """As the head of a call."""
        if self.is_code:
            return f"({self.text.strip()})"
        return r_name(self.text)

    def checksum(self) -> str:
        """Of the file as it is now, and of those that it reads with ``source("name")``."""
        if self.source is None:
            return ""
        files, checksum = [self.source], hashlib.sha256()
        for file in files:
            try:
                # Git may change the ends of lines between the machines that record and replay.
                content = file.read_bytes().replace(b"\r\n", b"\n")
            except OSError as error:
                raise UsageError(f"source: {file} cannot be read ({error.strerror}).") from None
            checksum.update(hashlib.sha256(content).digest())
            for _, name in _SOURCED.findall(content.decode(errors="replace")):
                for folder in (self.source.parent, file.parent):
                    if (other := (folder / name).resolve()).is_file() and other not in files:
                        files.append(other)
        return checksum.hexdigest()[:16]


def r_name(name: str) -> str:
    """A name as R's code shows it, in backticks if it needs them."""
    if re.fullmatch(r"[A-Za-z.][\w.]*", name):
        return name
    return "`" + name.encode("unicode_escape").decode().replace("`", r"\`") + "`"
