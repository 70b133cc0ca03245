"""Containers through which a model shows what it holds, but cannot be changed."""

import copy
from collections.abc import Iterator, Mapping
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from clustrd_py.pls.formula.table import Variables
from clustrd_py.pls.validation.segments import Segments
from clustrd_py.rbase.random import RRandom
from clustrd_py.tables import independent_copy


class ReadOnlyArrays:
    """Values as attributes. The arrays given become read-only, so they must not be a user's."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        for value in values.values():
            if type(value) is np.ndarray:
                value.setflags(write=False)
        vars(self).update(values)

    def __setstate__(self, values: Mapping[str, Any]) -> None:
        """Pickling and copying give writable arrays."""
        ReadOnlyArrays.__init__(self, values)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"A model's {name} cannot be changed.")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"A model's {name} cannot be changed.")


class ReadOnlyMapping(Mapping[str, Any]):
    """A mapping that hands out copies of any values that could be changed."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = values

    def __getitem__(self, name: str) -> Any:
        return independent(self._values[name])

    def __contains__(self, name: object) -> bool:
        return name in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)


def independent(value: Any) -> Any:
    """A copy of an argument, unless it cannot change. A random stream stays shared."""
    if isinstance(value, str | int | float | Variables | Segments | RRandom):
        return value
    return (
        independent_copy(value)
        if isinstance(value, pd.Series | pd.DataFrame)
        else copy.deepcopy(value)
    )
