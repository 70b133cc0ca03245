"""The public writer."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from clustrd_py.errors import ArgumentError, ArgumentTypeError, ClustrdError, DataError
from clustrd_py.rfiles.nodes import NULL

_HOLDS_WORKSPACE = {".rds": False, ".rdata": True, ".rda": True}


def write_r(path: str | os.PathLike[str], value: Any) -> None:
    """Save a result, a table or plain values in a file that both R and ``read_r`` can read.

    R is not needed. A fit of pls or clustrd is an ordinary fit in R, and ``read_r`` gives any
    result back whole, also in later releases. If writing fails, a file at ``path`` stays as it was.

    Args:
        path: a name that ends in .rds, for R's ``readRDS``, or in .RData or .rda, for ``load``.
        value: a result of this package, a table, an array, a number, text, a date, or a list or
            dict of such values. For .RData, a dict of the objects by name.

    Raises:
        DataError: if R cannot hold a value, or the file cannot be written.

    Examples:
        >>> from clustrd_py import datasets, pls, read_r, write_r
        >>> cars = datasets.load("mtcars")
        >>> write_r("model.rds", pls.plsr("mpg ~ wt + hp", 2, data=cars, validation="CV", seed=7))
        >>> model = read_r("model.rds")
        >>> model.seed, model.predict(cars.head(2), ncomp=2, drop=True).round(1).tolist()
        (7, [23.6, 22.6])
    """
    # These import rdata, and with it xarray.
    from clustrd_py.rfiles.results.record import saved_result
    from clustrd_py.rfiles.writing.destination import Packer, replacing
    from clustrd_py.rfiles.writing.serializer import pairlist, serialize
    from clustrd_py.rfiles.writing.values import Values

    is_workspace = _checked(path, value)
    try:
        root = Values(saved_result, renames_rows=False).node(dict(value) if is_workspace else value)
        if is_workspace:
            root = pairlist(root.by_name()) if value else NULL
        with replacing(Path(path).expanduser()) as file:
            packer = Packer(file)
            serialize(root, packer, is_workspace=is_workspace)
            packer.finish()
    except ClustrdError as error:
        raise type(error)(f"Cannot write {os.fspath(path)}: {error}") from None
    except RecursionError:
        cause = "its lists contain themselves, or are nested too deeply. Save a flatter value."
        raise DataError(f"Cannot write {os.fspath(path)}: {cause}") from None
    except OSError as error:
        cause = f"{error.strerror or error}. Give a path in a folder that you can write to."
        raise DataError(f"Cannot write {os.fspath(path)}: {cause}") from error


def _checked(path: Any, value: Any) -> bool:
    """Whether the file is a workspace."""
    if not isinstance(path, str | os.PathLike):
        raise ArgumentTypeError(
            f"path must be the path of a file, not a {type(path).__name__}. Unlike in R's saveRDS "
            "it comes first: write_r(path, value)."
        )
    is_workspace = _HOLDS_WORKSPACE.get(Path(path).suffix.lower())
    if is_workspace is None:
        raise ArgumentError(f"path must end in .rds, .RData or .rda, not {Path(path).name!r}.")
    if is_workspace and not isinstance(value, Mapping):
        raise ArgumentTypeError(
            "An .RData file holds objects by name, so value must be a dict, such as "
            "{'fit': fit}. For one object, use a path that ends in .rds."
        )
    if is_workspace and (unfit := [x for x in value if not (isinstance(x, str) and x)]):
        raise ArgumentError(f"The names in an .RData file must be text, not {unfit[0]!r}.")
    return is_workspace
