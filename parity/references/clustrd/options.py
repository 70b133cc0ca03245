"""The options of a call, and the calls that must be refused."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from parity.references.clustrd.tables import Table
from parity.references.expected import Refusal, Rounding

NUMERIC, MIXED, CATEGORICAL = ("RKM", "FKM"), ("mixedRKM", "mixedFKM"), ("clusCA", "iFCB", "MCAk")
METHODS = NUMERIC + MIXED + CATEGORICAL
# From this many rows on, R's cluspca and cluspcamix run other code.
LARGE = 700


@dataclass(frozen=True)
class Options:
    method: str
    alpha: float = 0.5
    alphak: float = 0.5
    center: bool = True
    scale: bool = True
    rotation: str = "none"
    gamma: bool = True
    nstart: int = 100
    as_r: bool = False
    rounding: Rounding = field(default_factory=Rounding)

    @classmethod
    def of(cls, method: Any, among: Sequence[str] = METHODS, **given: Any) -> "Options":
        """From a call's arguments. Those that the method does not use are left out."""
        method = one_of("method", method, among)
        used = {name: value for name, value in given.items() if value is not None}
        unused = ("alpha", "center", "scale", "rotation") if method in CATEGORICAL else ("alphak",)
        used = {name: value for name, value in used.items() if name not in unused}
        used.setdefault("alpha", 0.0 if method.endswith("FKM") else 0.5)
        for name in ("alpha", "alphak"):
            if not (isinstance(value := used.get(name, 0), Real) and 0 <= float(value) <= 1):
                raise Refusal(f"{name} must be")
        turn = one_of("rotation", used.get("rotation", "none"), ("none", "varimax", "promax"))
        used.update(rotation=turn, nstart=whole("nstart", used.get("nstart", 100)))
        return cls(method, **used)

    @property
    def categorical(self) -> bool:
        return self.method in CATEGORICAL

    @property
    def mixed(self) -> bool:
        return self.method in MIXED

    @property
    def tandem(self) -> bool:
        return self.alphak == 1 and self.method == "MCAk" if self.categorical else self.alpha == 1

    def read(self, data: Any) -> Table:
        kinds = () if self.categorical else ("number",) if self.mixed else ("number", "logical")
        table = Table.read(data, kinds)
        if table.factors and self.method in NUMERIC:
            raise Refusal("holds categories or text|numbers stored as text")
        has_gaps = any(factor.codes.min() < 0 for factor in table.factors)
        if has_gaps and self.method == "MCAk" and not self.tandem:
            raise Refusal("has missing values .* which MCAk cannot use", "C11")
        x = table.numbers
        spreads = (x - x[0]).std(axis=0) if self.center else np.abs(x).max(axis=0, initial=0)
        if self.scale and (spreads <= np.finfo(float).eps * np.abs(x[0])).any():
            raise Refusal("is constant", "C23" if self.mixed else "C11")
        if not np.isfinite(len(x) * np.square(x).sum()):
            raise Refusal("too large or too small to square")
        return table


def one_of(name: str, value: Any, choices: Sequence[str]) -> str:
    """In any case, by a unique beginning, or as the first of a list."""
    wanted = str(value[0] if isinstance(value, list | tuple) and value else value).lower()
    found = [choice for choice in choices if choice.lower().startswith(wanted)]
    if len(found) != 1:
        raise Refusal(f"{name} must be one of")
    return found[0]


def whole(name: str, value: Any, least: int = 1) -> int:
    if not (isinstance(value, Real) and float(value).is_integer() and float(value) >= least):
        raise Refusal(f"{name} must be")
    return int(float(value))


def wholes(name: str, values: Any, least: int = 1) -> list[int]:
    listed = list(islice(values, 1001)) if np.iterable(values) else [values]
    if not 0 < len(listed) <= 1000 or len(set(listed)) < len(listed):
        raise Refusal(f"{name} (may|must) hold")
    return [whole(name, value, least) for value in listed]
