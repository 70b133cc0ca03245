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
class EarlierPartition:
    """The clusters of an earlier fit."""

    fit: Expected

    def fields(self) -> pd.Series:
        return self.fit.fields()["cluster"]

    def defects(self) -> list[Defect]:
        return [Defect(d.id, {"value": True}) for d in self.fit.defects() if "cluster" in d.reach]


@dataclass(frozen=True)
class Uniforms:
    """The next draws of a shared stream, which show where a call has left it."""

    values: Floats

    def fields(self) -> Floats:
        return self.values

    def defects(self) -> Iterable[Defect]:
        return ()


def cluster_of(rounding: Rounding, fit: Expected) -> EarlierPartition:
    return EarlierPartition(fit)


def next_uniforms(rounding: Rounding, after: Expected, seed: Twister) -> Uniforms:
    return Uniforms(seed.runif(2))


def given_labels(smart_start: Any, rows: pd.Index) -> Labels | None:
    if isinstance(smart_start, EarlierPartition):
        smart_start = smart_start.fields()
    return None if smart_start is None else read_partition(smart_start, rows)


def inherited(smart_start: Any) -> list[str]:
    """The ids of the differences through which R starts from another partition."""
    return (
        [d.id for d in smart_start.defects()] if isinstance(smart_start, EarlierPartition) else []
    )
