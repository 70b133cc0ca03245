"""The options of a call, and the calls that must be refused."""

import re
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from parity.references.clustrd.arguments import one_of, whole
from parity.references.clustrd.methods import METHODS, DataKind, MethodTraits, method_named
from parity.references.clustrd.tables import DenseTable
from parity.references.expected import NoReference, Refusal, Rounding

# From this many rows on, R's cluspca and cluspcamix run other code.
LARGE = 700
_READ_AS_NUMBERS = {"numeric": ("number", "logical"), "mixed": ("number",), "categorical": ()}


@dataclass(frozen=True)
class CallOptions:
    """The method of a call and its settings, checked and with the defaults filled in."""

    method: str
    alpha: float = 0.5
    alphak: float = 0.5
    center: bool = True
    scale: bool = True
    rotation: str = "none"
    gamma: bool = True
    nstart: int = 100
    as_r: bool = False
    release: tuple[int, ...] | None = None  # the one that as_r names
    seed: int = 1234  # which 1.2.2 counts up from
    rounding: Rounding = field(default_factory=Rounding)

    @classmethod
    def of(cls, method: Any, data_kind: DataKind | None = None, **given: Any) -> "CallOptions":
        """The options from a call's arguments, less those that the method does not use."""
        method = method_named(method, data_kind)
        traits = METHODS[method]
        used = {name: value for name, value in given.items() if value is not None}
        categorical = traits.data_kind == "categorical"
        unused = ("alpha", "center", "scale", "rotation") if categorical else ("alphak",)
        used = {name: value for name, value in used.items() if name not in unused}
        used.setdefault("alpha", traits.alpha)
        for name in ("alpha", "alphak"):
            if not (isinstance(value := used.get(name, 0), Real) and 0 <= float(value) <= 1):
                raise Refusal(f"{name} must be")
        turn = one_of("rotation", used.get("rotation", "none"), ("none", "varimax", "promax"))
        used.update(rotation=turn, nstart=whole("nstart", used.get("nstart", 100)))
        if isinstance(release := used.get("as_r"), str):
            used.update(as_r=True, release=_release(release))
        return cls(method, **used)

    def counting_from(self, seed: Any) -> "CallOptions":
        """With the call's seed, for the release that needs the number itself."""
        return replace(self, seed=int(seed)) if isinstance(seed, Integral) else self

    def up_to(self, last: str) -> bool:
        """Whether the call replays this release of clustrd, or an earlier one."""
        return self.release is not None and self.release <= _release(last)

    @property
    def traits(self) -> MethodTraits:
        return METHODS[self.method]

    @property
    def numeric(self) -> bool:
        return self.traits.data_kind == "numeric"

    @property
    def categorical(self) -> bool:
        return self.traits.data_kind == "categorical"

    @property
    def mixed(self) -> bool:
        return self.traits.data_kind == "mixed"

    @property
    def tandem(self) -> bool:
        """Whether the axes are found first, with no regard to the clusters."""
        if self.categorical:
            return self.alphak == 1 and self.traits.tandem_solver is not None
        return self.alpha == 1

    def r_ranks_by_size(self, rows: int, columns: int) -> bool:
        """Whether R ranks eigenvalues by their absolute values, as it does for large data (C2)."""
        return rows >= LARGE and columns > 2 and not self.up_to("1.2.2")

    def read(self, data: Any) -> DenseTable:
        """The data as the method takes them, unless it must refuse them."""
        table = DenseTable.read(data, _READ_AS_NUMBERS[self.traits.data_kind])
        if table.factors and self.numeric:
            raise Refusal("holds categories or text|numbers stored as text")
        has_gaps = any(factor.codes.min() < 0 for factor in table.factors)
        unused = any(len(f.without_unused().levels) < len(f.levels) for f in table.factors)
        if (has_gaps or unused) and self.categorical and self.up_to("1.3"):
            raise NoReference("The reference does not code gaps or unused levels as 1.3 does.")
        if has_gaps and not (self.traits.takes_gaps or self.tandem):
            raise Refusal(f"has missing values .* which {self.method} cannot use", "C11")
        x = table.numbers
        spreads = (x - x[0]).std(axis=0) if self.center else np.abs(x).max(axis=0, initial=0)
        if self.scale and (spreads <= np.finfo(float).eps * np.abs(x[0])).any():
            raise Refusal("is constant", "C23" if self.mixed else "C11")
        if not np.isfinite(len(x) * np.square(x).sum()):
            raise Refusal("too large or too small to square")
        return table


def _release(name: str) -> tuple[int, ...]:
    if not re.fullmatch(r"\d+([.-]\d+){1,3}", name):
        raise Refusal("as_r must name a release")
    return (*map(int, re.split("[.-]", name)), 0, 0)[:4]
