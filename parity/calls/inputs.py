"""The data of stored cases: built on first use, and the same on every machine."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustrd_py import RRandom

# The data sets of the two R packages. Their values may not be stored here.
_EXAMPLES = {
    *("bribery", "cmc", "diamond", "hsq", "macro", "mybond"),
    *("gasoline", "mayonnaise", "oliveoil", "yarn"),
}


@dataclass(frozen=True, eq=False)
class Input:
    """An argument that is built when a case runs. ``label`` says how, for reports."""

    label: str
    build: Callable[[], Any]
    example: bool = False

    @cached_property
    def value(self) -> Any:
        return self.build()

    def map(self, label: str, change: Callable[[Any], Any]) -> "Input":
        """A changed copy, such as ``iris.map("measures", lambda d: d.iloc[:, :4])``."""
        return Input(f"{self.label}, {label}", lambda: change(self.value), self.example)


def dataset(name: str) -> Input:
    """One of ``datasets.load``'s sets."""

    def load() -> Any:
        from clustrd_py import datasets

        return datasets.load(name)

    return Input(name, load, name in _EXAMPLES)


def generated(build: Callable[..., Any], *args: Any, **kwargs: Any) -> Input:
    """``build(*args, **kwargs)``, which must draw from an ``RRandom`` alone."""
    shown = [*map(repr, args), *(f"{name}={value!r}" for name, value in kwargs.items())]
    return Input(f"{build.__name__}({', '.join(shown)})", lambda: build(*args, **kwargs))


def normal(stream: RRandom, *shape: int) -> NDArray[np.float64]:
    """Nearly normal draws that are multiples of 2^-16.

    Sums and matrix products of two such arrays are exact, so no BLAS can round them its own way.
    """
    uniforms = stream.runif(12 * int(np.prod(shape))).reshape(*shape, 12)
    return np.round((uniforms.sum(axis=-1) - 6) * 2**16) / 2**16
