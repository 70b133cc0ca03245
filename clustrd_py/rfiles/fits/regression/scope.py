"""The values of a saved call's arguments, where the file holds them. Nothing is run."""

import operator
from collections.abc import Callable, Mapping
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.rbase.syntax import Call, Symbol
from clustrd_py.rfiles.objects import Environment, Opaque

_MOST_PARTS = 200
_MOST_VALUES = 10**7
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class Scope:
    """Looks in ``first``, then where the formula was written, then in the rest of the file."""

    def __init__(self, first: Any, environment: Any, variables: Mapping[Any, Any]) -> None:
        self._places = [first] if isinstance(first, dict | pd.DataFrame) else []
        while isinstance(environment, Environment) and len(self._places) < _MOST_PARTS:
            self._places.append(environment)
            environment = environment.parent
        self._places += [variables, {"T": True, "F": False}]

    def value(self, code: Any) -> Any:
        """A constant, a variable, or plain arithmetic on them. Otherwise ``LookupError``."""
        if isinstance(code, Call) and list(islice(code.walk(), _MOST_PARTS, _MOST_PARTS + 1)):
            raise LookupError(code)
        try:
            with np.errstate(all="ignore"):
                return self._value(code)
        except (ArithmeticError, AttributeError, TypeError, ValueError):
            raise LookupError(code) from None

    def _value(self, code: Any) -> Any:
        if isinstance(code, Symbol):
            found = next((place[code.name] for place in self._places if code.name in place), code)
            if isinstance(found, Symbol | Call | Opaque):
                raise LookupError(code)
            return found
        if not isinstance(code, Call):
            return code
        name = code.function.name
        if name == "$":
            return self._value(code.arguments[0])[code.arguments[1].name]
        values = list(zip(code.names, map(self._value, code.arguments), strict=True))
        if name == "c":
            return np.concatenate([np.ravel(value) for _, value in values])
        unnamed = [value for key, value in values if not key]
        return _FUNCTIONS[name](*unnamed, **{key: value for key, value in values if key})


def _rep(x: Any, times: Any = 1, *, each: Any = 1) -> Any:
    if np.size(x) * np.max(times) * each > _MOST_VALUES:
        raise ValueError("too long")
    values, times = np.repeat(x, int(each)), np.asarray(times, int)
    return np.repeat(values, times) if times.ndim else np.tile(values, times)


def _range(first: Any, last: Any) -> Any:
    if not 0 <= last - first < _MOST_VALUES:
        raise ValueError("too long")
    return np.arange(first, last + 1)


def _arithmetic(function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def apply(*operands: Any) -> Any:
        *left, right = (np.ravel(np.asarray(value, float)) for value in operands)
        result = function(left[0] if left else 0.0, right)
        return result.item() if result.size == 1 else result

    return apply


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "(": lambda x: x,
    "rep": _rep,
    ":": _range,
    **{name: _arithmetic(function) for name, function in _ARITHMETIC.items()},
}
