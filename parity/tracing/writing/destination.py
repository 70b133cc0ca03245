"""Puts a script and its folder of inputs on disk, without the loss of anybody's work.

The script's last line holds checksums of the text above it and of the folder. Only what still
matches them is replaced.
"""

import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from clustrd_py.remedies import option
from parity.errors import UsageError

_SEAL = "# clustrd-parity replaces this only while it is unedited: {} {}\n"
_SEALED = re.compile(b"(.*\n)" + _SEAL.format(r"(\w+)", r"(\w+)").encode(), re.DOTALL)
# Python looks beside a script first, so it would import the script in place of these.
_LIBRARIES = (
    "clustrd_py", "dateutil", "joblib", "llvmlite", "matplotlib", "narwhals", "numba", "numpy",
    "packaging", "pandas", "rdata", "scipy", "sklearn", "threadpoolctl", "tqdm", "xarray",
)  # fmt: skip


def inputs_of(file: Path) -> Path:
    return file.with_name(f"{file.stem}_inputs")


def check_script_destination(file: Path, recording: Path | None = None) -> None:
    """``recording`` is the folder of the same command, which may not exist yet."""
    python = option("python")
    if file.suffix != ".py" or file.is_dir() or not file.parent.is_dir():
        raise UsageError(f"{python} must name a .py file in a folder that exists, not {file}.")
    if file.stem in sys.stdlib_module_names or file.stem in _LIBRARIES:
        raise UsageError(
            f"A script named {file.name} would hide Python's module {file.stem}. "
            f"Give {python} another name."
        )
    if not os.access(file.parent, os.W_OK):
        raise UsageError(f"Cannot write in {file.parent}. Give {python} a file in another folder.")
    folder = inputs_of(file)
    if recording and any(_overlap(path, recording) for path in (file, folder)):
        raise UsageError(
            f"{file} and its inputs must lie apart from the recording {recording}. "
            f"Give {python} another name or folder."
        )
    sealed = _SEALED.fullmatch(file.read_bytes()) if file.is_file() else None
    is_ours = sealed and sealed[2].decode() == _checksum(sealed[1])
    if file.is_symlink() or (file.exists() and not is_ours):
        raise UsageError(
            f"{file} was edited, or was not written by clustrd-parity, so it is not replaced. "
            f"Give {python} another name, or remove the file."
        )
    # Without its script, a folder may serve one that was renamed and edited.
    allowed = (_checksum(b""), sealed[3].decode() if sealed else "")
    if folder.is_symlink() or (folder.exists() and _folder_checksum(folder) not in allowed):
        raise UsageError(
            f"{folder} does not hold just the inputs that were written with {file.name}, so it is "
            f"not replaced. Give {python} another name, or remove the folder."
        )


def save_script(file: Path, text: str, files: Mapping[str, Path | str]) -> None:
    """Both are made in full before anything is replaced."""
    check_script_destination(file)
    folder = inputs_of(file)
    with tempfile.TemporaryDirectory(prefix=".", dir=file.parent) as scratch:
        script, inputs = Path(scratch, "script"), Path(scratch, "inputs")
        inputs.mkdir()
        for name, content in files.items():
            if isinstance(content, Path):
                shutil.copyfile(content, inputs / name)
            else:
                (inputs / name).write_bytes(content.encode())
        body = f"{text}\n".encode()
        script.write_bytes(body + _SEAL.format(_checksum(body), _folder_checksum(inputs)).encode())
        if folder.exists():
            folder.rename(Path(scratch, "old"))
        if files:
            inputs.rename(folder)
        script.replace(file)


def _overlap(one: Path, other: Path) -> bool:
    one, other = one.resolve(), other.resolve()
    return one.is_relative_to(other) or other.is_relative_to(one)


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _folder_checksum(folder: Path) -> str | None:
    if not folder.is_dir():
        return None
    paths = sorted(folder.iterdir(), key=lambda path: path.name)
    if not all(path.is_file() for path in paths):
        return None
    return _checksum(b"".join(os.fsencode(x.name) + _content_checksum(x) for x in paths))


def _content_checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
