"""How a result declares its fields, once, for labelling, restoring, comparing and saving."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, Self, TypeAlias, TypeVar, overload

import numpy as np

from clustrd_py import labels

if TYPE_CHECKING:
    from xarray import DataArray

Cube: TypeAlias = "DataArray"  # in quotes, as xarray is slow to import
Value = TypeVar("Value")


class Dimnames:
    """The labels along each kind of axis that a result has, such as "row" or "component"."""

    def along(self, axis: str, size: int) -> labels.Names:
        raise NotImplementedError

    def label(self, values: Any, *axes: str) -> Any:
        """A Series, a DataFrame or a DataArray, by the number of axes."""
        names = [self.along(axis, size) for axis, size in zip(axes, values.shape, strict=True)]
        if len(axes) > 2:
            return labels.cube(values, **dict(zip(axes, names, strict=True)))
        return labels.vector(values, *names) if len(axes) == 1 else labels.table(values, *names)


class Field(Generic[Value]):
    """A read-only attribute: the owner's ``arrays.<name>``, labelled by its ``dimnames``.

    Args:
        axes: the kind of each axis. A value with none is given as it is.
        optional: whether a result may lack the field, which is then None.
        in_r: whether R's list has the field. Its name there has a dot for each underscore.
    """

    def __init__(self, *axes: str, optional: bool = False, in_r: bool = True) -> None:
        self.axes, self.optional, self.in_r = axes, optional, in_r
        self._compute: Callable[[Any], Value] | None = None

    def __call__(self, compute: Callable[[Any], Value]) -> Self:
        """As a decorator: the method gives the value, which ``arrays`` does not hold."""
        self._compute, self.__doc__ = compute, compute.__doc__
        return self

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.r_name = name, name.replace("_", ".")

    @property
    def is_computed(self) -> bool:
        return self._compute is not None

    @overload
    def __get__(self, result: None, owner: type | None = None) -> Self: ...

    @overload
    def __get__(self, result: object, owner: type | None = None) -> Value: ...

    def __get__(self, result: Any, owner: type | None = None) -> Any:
        if result is None:
            return self
        if self._compute is not None:
            return self._compute(result)
        values = getattr(result.arrays, self.name, None)
        if not isinstance(values, np.ndarray):
            return values
        values = labels.read_only(values)
        return result.dimnames.label(values, *self.axes) if self.axes else values


@cache
def fields_of(result_class: type) -> Mapping[str, Field[Any]]:
    """The declared fields by name, those of a base class first."""
    members = (item for base in reversed(result_class.__mro__) for item in vars(base).items())
    return {name: member for name, member in members if isinstance(member, Field)}
