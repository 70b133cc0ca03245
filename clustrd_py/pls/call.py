"""The call that made a model, kept so that it can be printed and repeated."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.pls.formula.table import Variables
from clustrd_py.pls.readonly import ReadOnlyMapping


@dataclass(frozen=True, repr=False, eq=False)
class ModelCall:
    """The call that made a model.

    Examples:
        >>> from clustrd_py import pls
        >>> pls.ModelCall("plsr", {"formula": "y ~ X", "ncomp": 2})
        plsr('y ~ X', ncomp=2)
    """

    function: str
    """One of "plsr", "pcr", "cppls", "nipals", "nipalspcr" and "mvr"."""
    arguments: Mapping[str, Any]
    """The arguments that were not left at their defaults, by name. They cannot be changed."""

    def __post_init__(self) -> None:
        vars(self)["arguments"] = ReadOnlyMapping(self.arguments)

    def __repr__(self) -> str:
        shown = (
            _brief(value) if name == "formula" else f"{name}={_brief(value)}"
            for name, value in self.arguments.items()
        )
        return f"{self.function}({', '.join(shown)})"


def _brief(value: Any) -> str:
    if isinstance(value, Variables):
        return value.description
    if isinstance(value, pd.DataFrame | pd.Series | np.ndarray):
        return f"<{type(value).__name__} {' x '.join(map(str, value.shape))}>"
    if isinstance(value, Mapping):
        return f"<dict of {len(value)}>"
    if isinstance(value, list | tuple) and (len(value) > 4 or not all(map(np.isscalar, value))):
        return f"<{type(value).__name__} of {len(value)}>"
    plain = value is None or isinstance(value, str | int | float | list | tuple | range | slice)
    if plain:
        return repr(value)
    return str(value) if np.isscalar(value) else f"<{type(value).__name__}>"
