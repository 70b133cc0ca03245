"""The fields of a result of any Python function, whatever kind of object that is."""

import dataclasses
import inspect
import numbers
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.fields import Field
from parity.comparing.fields import Fields, flatten
from parity.comparing.values import as_table, to_array

_DEEPEST = 8  # objects such as paths make new ones without end

# A part is read only if it is wanted, since a property may be slow or may fail.
Part = tuple[Any, Callable[[], Any]]


def fields_of(
    result: Any, path: str, is_unwanted: Callable[[str], bool], within: tuple[Any, ...] = ()
) -> Fields:
    """Named as ``flatten`` names them. What has no values stands as text, and so cannot pass."""
    if result is None:
        return {}
    if len(within) > _DEEPEST or any(result is outer for outer in within):
        return _no_values(path, f"a {type(result).__name__} that holds itself")
    if inspect.isroutine(result) or inspect.isclass(result) or inspect.ismodule(result):
        return _no_values(path, "Python code")
    result = _plain(result)
    parts = _parts(result)
    if parts is None:
        own = {name.removeprefix("value"): array for name, array in flatten(result).items()}
        return {(path or "value") + suffix: array for suffix, array in own.items()}
    fields: Fields = {}
    for name, read in _named_apart(parts):
        name = f"{path}.{name}" if path else name
        if is_unwanted(name):
            fields |= _no_values(name, "left out")
            continue
        try:
            part = read()
        except Exception as error:
            fields |= _no_values(name, f"unreadable: {error!r}")
        else:
            fields |= fields_of(part, name, is_unwanted, (*within, result))
    if not parts and not isinstance(result, Mapping):
        return _no_values(path, f"a {type(result).__name__}")
    return fields


def _no_values(path: str, what: str) -> Fields:
    return {path or "value": to_array(f"<{what}>")}


def _plain(x: Any) -> Any:
    """Sparse matrices, masked arrays, complex numbers and the like in a form that R has too."""
    x = as_table(x)
    if isinstance(x, Iterator):
        x = list(x)
    if type(x).__module__.startswith("scipy.sparse"):
        x = x.toarray()
    if isinstance(x, np.ma.MaskedArray):
        x = np.ma.filled(x.astype(float), np.nan)
    if isinstance(x, Decimal) or (isinstance(x, numbers.Rational) and x.denominator != 1):
        x = float(x)
    if type(x) in (list, tuple) and not x:
        return np.empty(0)
    if _parts_are_cells(x) and np.iscomplexobj(x):
        return {"Re": np.real(x), "Im": np.imag(x)}
    return x


def _parts_are_cells(x: Any) -> bool:
    if isinstance(x, list | tuple):
        return not hasattr(x, "_asdict") and all(map(pd.api.types.is_scalar, x))
    return isinstance(x, range) or pd.api.types.is_scalar(x) or hasattr(x, "__array__")


def _parts(x: Any) -> list[Part] | None:
    """None for a scalar, an array or a table."""
    if isinstance(x, tuple) and hasattr(x, "_asdict"):
        x = x._asdict()
    if isinstance(x, Mapping):
        return [(key, partial(x.__getitem__, key)) for key in x]
    if _parts_are_cells(x):
        return None
    if isinstance(x, list | tuple):
        return [(at + 1, partial(x.__getitem__, at)) for at in range(len(x))]
    declared = [f.name for f in dataclasses.fields(x)] if dataclasses.is_dataclass(x) else []
    public = (name for name in dict.fromkeys([*declared, *dir(x)]) if not name.startswith("_"))
    return [(name, partial(getattr, x, name)) for name in public if not _is_method(x, name)]


def _is_method(x: Any, name: str) -> bool:
    member = inspect.getattr_static(type(x), name, None)
    if inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
        return True
    # scikit-learn and C types make their methods by descriptors. Properties have a getter.
    computed = isinstance(member, Field) or any(hasattr(member, x) for x in ("fget", "func"))
    return inspect.ismethoddescriptor(member) and not computed


def _named_apart(parts: list[Part]) -> Iterator[Part]:
    """``a.b`` and ``a_b`` are both ``a_b`` as fields, and neither may hide the other."""
    taken: set[str] = set()
    for key, read in parts:
        name = stem = str(key).replace(".", "_")
        repeats = 0
        while name in taken:
            repeats += 1
            name = f"{stem}_{repeats}"
        taken.add(name)
        yield name, read
