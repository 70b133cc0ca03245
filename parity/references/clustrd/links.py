"""What a script does between two calls."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from parity.references.clustrd.arrays import Floats, Labels
from parity.references.clustrd.tables import read_partition
from parity.references.expected import Defect, Expected, Rounding
from parity.references.random import Twister


@dataclass(frozen=True)
class Partition:
    """The clusters of an earlier fit."""

    fit: Expected

    def fields(self) -> pd.Series:
        return self.fit.fields()["cluster"]

    def defects(self) -> list[Defect]:
        return [Defect(d.id, {"value": True}) for d in self.fit.defects() if "cluster" in d.reach]


@dataclass(frozen=True)
class Uniforms:
    values: Floats

    def fields(self) -> Floats:
        return self.values

    def defects(self) -> Iterable[Defect]:
        return ()


def cluster_of(rounding: Rounding, fit: Expected) -> Partition:
    return Partition(fit)


def next_uniforms(rounding: Rounding, after: Expected, seed: Twister) -> Uniforms:
    return Uniforms(seed.runif(2))


def given_labels(smart_start: Any, rows: pd.Index) -> Labels | None:
    if isinstance(smart_start, Partition):
        smart_start = smart_start.fields()
    return None if smart_start is None else read_partition(smart_start, rows)


def inherited(smart_start: Any) -> list[str]:
    """The entries through which R starts from another partition."""
    return [d.id for d in smart_start.defects()] if isinstance(smart_start, Partition) else []
