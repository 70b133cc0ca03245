"""Python forms for the R objects that have none, and access to R's attributes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clustrd_py.rbase.syntax import Embedded


class RList(list[Any]):
    """A list without names that has a class or other attributes."""


class RNamedList(dict[str | int, Any]):
    """A list with names that has a class or other attributes."""


class Environment(dict[str, Any], Embedded):
    """An environment of R, as a dict of its variables."""

    name: str | None = None
    """The name of the global environment or of a package's, of which R saves nothing else."""
    parent: "Environment | None" = None
    """The enclosing environment, where R looks next for a variable."""

    def __repr__(self) -> str:
        return f"<environment: {self.name or ', '.join(self) or 'empty'}>"


@dataclass(eq=False, repr=False)
class Opaque(Embedded):
    """An object that has meaning only inside R, such as a function."""

    type: str
    """R's ``typeof`` of the object, such as "closure"."""
    home: str | None = None
    """For a function, the name of the environment that defined it, such as "namespace:caret"."""

    def placeholder(self) -> str:
        return repr(self)

    def __repr__(self) -> str:
        return f"<{next(iter(r_class(self)), self.type)}>"


def attributes(value: Any, column: str | None = None) -> dict[str, Any]:
    """The R attributes of something that ``read_r`` returned, less those that became its labels.

    They belong to that very object: a subset or a copy of a table has none.

    Args:
        value: an object as it was read.
        column: the name of a column of a data frame, for that column's attributes, such as SPSS's
            value labels, units or contrasts.

    Returns:
        The attributes by their names in R. The dict is empty if there are none.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.rfiles import attributes
        >>> attributes(datasets.load("iris"))
        {'class': 'data.frame'}
    """
    if column is not None:
        return getattr(value, "__dict__", {}).get("_r_column_attributes", {}).get(column, {})
    if _is_data_array(value):
        return value.attrs
    return getattr(value, "__dict__", {}).get("_r_attributes", {})


def r_class(value: Any) -> tuple[str, ...]:
    """The ``class`` attribute of something that ``read_r`` returned.

    Args:
        value: an object as it was read.

    Returns:
        The names of its classes, such as ``("mvr",)``. The tuple is empty if it has none.

    Examples:
        >>> from clustrd_py import datasets
        >>> from clustrd_py.rfiles import r_class
        >>> r_class(datasets.load("iris"))
        ('data.frame',)
    """
    return tuple(map(str, np.atleast_1d(attributes(value).get("class", ()))))


def attach(value: Any, r_attributes: dict[str, Any]) -> None:
    """Keep R's attributes with a value, for ``attributes`` to find."""
    if _is_data_array(value):
        value.attrs = r_attributes
    elif r_attributes:
        # Not in pandas' attrs, which it copies at each step, compares in concat and saves as JSON.
        vars(value)["_r_attributes"] = r_attributes


def attach_to_columns(frame: Any, by_column: dict[str, dict[str, Any]]) -> None:
    if by_column:
        vars(frame)["_r_column_attributes"] = by_column


def _is_data_array(value: Any) -> bool:
    return type(value).__name__ == "DataArray"  # asks without importing xarray
