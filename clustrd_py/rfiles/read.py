"""The public reader: its arguments, and one kind of error for all that can go wrong."""

import lzma
import os
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from clustrd_py.arguments import flag, whole_number
from clustrd_py.errors import ArgumentError, ArgumentTypeError, DataError
from clustrd_py.rbase.recursion import descend
from clustrd_py.remedies import named
from clustrd_py.rfiles.fits import restore_fits
from clustrd_py.rfiles.limits import MAX_BYTES, Budget
from clustrd_py.rfiles.nodes import Node
from clustrd_py.rfiles.stream import UnpackedFile

Converted = TypeVar("Converted")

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
    """Read a file that R or ``write_r`` saved. R is not needed, and nothing in the file is run.

    Vectors become Series, matrices and data frames DataFrames, arrays DataArrays, and lists
    dicts or lists. ``clustrd_py.rfiles.attributes`` and ``r_class`` give what else R stored.
    The fits of clustrd and pls become this package's results, with R's numbers. A result that
    ``write_r`` saved comes back whole.

    Args:
        path: an .rds, .RData or .rda file. Its content, not its name, says which it is.
        fits: whether fits become results. False leaves them as the lists that R saved.
        encoding: the encoding of text that R did not mark. By default the one that the file
            declares, and UTF-8 for files from before R 3.6, which declare none.
        max_bytes: the most that the file may unpack to.

    Returns:
        The object of a file from ``saveRDS``. For a file from ``save`` or ``save.image``, a dict
        of its objects by name.

    Raises:
        DataError: if the file is missing, foreign, cut, damaged, unsupported or past a limit.

    Examples:
        >>> from importlib.resources import files
        >>> from clustrd_py import read_r
        >>> iris = read_r(files("clustrd_py.datasets") / "bundled" / "iris.rds")
        >>> iris.shape, iris["Species"].cat.categories.tolist()
        ((150, 5), ['setosa', 'versicolor', 'virginica'])
    """
    restore = flag("fits", fits)
    value = read_nodes(path, partial(_converted, restore=restore), encoding, max_bytes)
    return restore_fits(value) if restore else value


def read_nodes(
    path: str | os.PathLike[str],
    convert: Callable[[Node, bool, Budget], Converted],
    encoding: str | None = None,
    max_bytes: int = MAX_BYTES,
) -> Converted:
    """What ``convert`` makes of a file's object, which it is told may be a workspace."""
    if not isinstance(path, str | os.PathLike):
        raise ArgumentTypeError(f"path must be the path of a file, not a {type(path).__name__}.")
    if encoding is not None:
        _check_encoding(encoding)
    budget = Budget(whole_number(named("max_bytes"), max_bytes))
    try:
        return _read(Path(path).expanduser(), convert, encoding, budget)
    except DataError as error:
        raise DataError(f"Cannot read {os.fspath(path)}: {error}") from error.__cause__


def _converted(root: Node, is_workspace: bool, budget: Budget, *, restore: bool) -> Any:
    from clustrd_py.rfiles.results.record import ResultConverter

    converter = ResultConverter(budget, restore=restore)
    return descend(converter.by_name(root.by_tag()) if is_workspace else converter.value(root))


def _check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding)
    except (LookupError, TypeError):
        raise ArgumentError(
            f'{named("encoding")} must be the name of an encoding, such as "cp1252", '
            f"not {encoding!r}."
        ) from None


def _read(
    path: Path,
    convert: Callable[[Node, bool, Budget], Converted],
    encoding: str | None,
    budget: Budget,
) -> Converted:
    from clustrd_py.rfiles.parser import parse  # imports rdata, and with it xarray

    try:
        file = path.open("rb")
    except OSError as error:
        raise DataError(f"{error.strerror}. Give the path of a file on this machine.") from None
    try:
        with file:
            root, is_workspace = parse(UnpackedFile(file, budget), encoding)
        return convert(root, is_workspace, budget)
    except DataError:
        raise
    except EOFError:
        raise DataError("it is cut short. Save, copy or download it again.") from None
    except RecursionError:
        raise DataError("its lists are nested too deeply. Save only what you need in R.") from None
    except MemoryError:
        raise DataError("it does not fit in memory. Save only what you need in R.") from None
    except _SIGNS_OF_DAMAGE as error:
        cause = str(error)[:100] or type(error).__name__
        raise DataError(f"it is damaged ({cause}). Save, copy or download it again.") from error
