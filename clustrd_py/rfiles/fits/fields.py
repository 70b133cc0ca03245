"""The fields of a saved fit, checked, as a file may hold anything under a fit's class."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustrd_py.errors import ClustrdError, DataError


class Unsupported(DataError):
    """The object may well be sound, but we cannot rebuild its analysis."""


class MissingData(Unsupported):
    """The file lacks something that the fit was made from."""


def numbers(fields: Mapping[Any, Any], name: str) -> NDArray[np.float64]:
    if fields.get(name) is None:
        raise DataError(f"It lacks its {name}.")
    try:
        return np.array(fields[name], np.float64, ndmin=1)
    except (TypeError, ValueError):
        raise DataError(f"Its {name} must hold numbers.") from None


def number(fields: Mapping[Any, Any], name: str) -> float:
    if (values := numbers(fields, name)).size != 1:
        raise DataError(f"Its {name} must be one number, not {values.size}.")
    return float(values.item())


def count(fields: Mapping[Any, Any], name: str) -> int:
    if not ((value := number(fields, name)).is_integer() and value >= 1):
        raise DataError(f"Its {name} must be a whole number above 0, not {value:g}.")
    return int(value)


def sublist(fields: Mapping[Any, Any], name: str) -> Mapping[Any, Any]:
    if not isinstance(fields.get(name), dict):
        raise DataError(f"Its {name} must be a list with names.")
    return fields[name]


def switch(fields: Mapping[Any, Any], name: str) -> bool:
    value = fields.get(name, True)
    if not isinstance(value, bool):
        raise Unsupported(f"Its {name} is not TRUE or FALSE, which is all that is supported.")
    return value


def texts(value: Any) -> tuple[str, ...]:
    """A character vector, which is a plain ``str`` if it has one element."""
    return () if value is None else tuple(map(str, np.ravel(np.asarray(value, object))))


@contextmanager
def in_known_form(what: str) -> Iterator[None]:
    """For another package's deeply nested lists, whose form varies with its release."""
    try:
        yield
    except ClustrdError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise Unsupported(f"The form of its {what} is not one that we know.") from error
