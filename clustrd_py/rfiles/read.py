"""The public reader: its arguments, and one kind of error for all that can go wrong."""

import lzma
import os
import zlib
from pathlib import Path
from typing import Any

from clustrd_py.arguments import flag, whole_number
from clustrd_py.errors import ArgumentError, ArgumentTypeError, DataError
from clustrd_py.rbase.recursion import descend
from clustrd_py.rfiles.convert import Converter
from clustrd_py.rfiles.fits import restore_fits
from clustrd_py.rfiles.limits import MAX_BYTES, Budget
from clustrd_py.rfiles.stream import UnpackedFile

# How a decompressor, rdata, NumPy or pandas objects to content that R cannot have written.
_SIGNS_OF_DAMAGE = (
    ArithmeticError, AssertionError, AttributeError, LookupError, NotImplementedError, OSError,
    TypeError, ValueError, lzma.LZMAError, zlib.error,
)  # fmt: skip


def read_r(
    path: str | os.PathLike[str],
    *,
    fits: bool = True,
    encoding: str | None = None,
    max_bytes: int = MAX_BYTES,
) -> Any:
    """Read a file that R saved. R is not needed, and nothing in the file is run.

    A file from ``saveRDS`` gives its object, and one from ``save`` a dict of its objects by name.
    Vectors become Series, matrices and data frames DataFrames, arrays DataArrays, and lists
    dicts or lists. ``clustrd_py.rfiles.attributes`` and ``r_class`` give what else R stored.
    The fits of clustrd and pls become this package's results, with R's numbers.

    Parameters
    ----------
    path
        An .rds, .RData or .rda file. Its content, not its name, says which it is.
    fits
        False leaves fits as the lists that R saved.
    encoding
        The encoding of text that R did not mark. By default the one that the file declares, and
        UTF-8 for files from before R 3.6, which declare none.
    max_bytes
        The most that the file may unpack to.

    Raises
    ------
    DataError
        If the file is missing, foreign, cut, damaged, unsupported or past a limit.
    """
    if not isinstance(path, str | os.PathLike):
        raise ArgumentTypeError(f"path must be the path of a file, not a {type(path).__name__}.")
    if encoding is not None:
        _check_encoding(encoding)
    budget = Budget(whole_number("max_bytes", max_bytes))
    restore = flag("fits", fits)
    try:
        value = _read(Path(path).expanduser(), encoding, budget)
    except DataError as error:
        raise DataError(f"Cannot read {os.fspath(path)}: {error}") from error.__cause__
    return restore_fits(value) if restore else value


def _check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding)
    except (LookupError, TypeError):
        raise ArgumentError(
            f'encoding must be the name of an encoding, such as "cp1252", not {encoding!r}.'
        ) from None


def _read(path: Path, encoding: str | None, budget: Budget) -> Any:
    from clustrd_py.rfiles.parser import parse  # imports rdata, and with it xarray

    try:
        file = path.open("rb")
    except OSError as error:
        raise DataError(f"{error.strerror}. Give the path of a file on this machine.") from None
    try:
        with file:
            root, is_workspace = parse(UnpackedFile(file, budget), encoding)
        converter = Converter(budget)
        return descend(converter.by_name(root.by_tag()) if is_workspace else converter.value(root))
    except DataError:
        raise
    except EOFError:
        raise DataError("it is cut short. Save, copy or download it again.") from None
    except MemoryError:
        raise DataError("it does not fit in memory. Save only what you need in R.") from None
    except _SIGNS_OF_DAMAGE as error:
        cause = str(error)[:100] or type(error).__name__
        raise DataError(f"it is damaged ({cause}). Save, copy or download it again.") from error
