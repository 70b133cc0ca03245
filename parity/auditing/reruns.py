"""The public call that a saved clustering came from, to be made again."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import clustrd_py
from clustrd_py.cluster.agreement import adjusted_rand, cross_table
from clustrd_py.cluster.categorical import CategoricalAnalysis
from clustrd_py.cluster.restore.saved import Derivation
from clustrd_py.cluster.results import ClusterFit
from clustrd_py.rbase.arrays import Labels
from parity.alignment import best_labels


@dataclass(frozen=True)
class Rerun:
    function: str
    data: pd.DataFrame
    arguments: dict[str, Any]

    @classmethod
    def of(cls, found: Derivation, nclus: int | None) -> "Rerun":
        saved, analysis = found.saved, found.analysis
        names = ["method", "alpha", "rotation"] * (saved.k > 1) + ["center", "scale"]
        if isinstance(analysis, CategoricalAnalysis):
            names = (
                ["method"] * (saved.k > 1) + ["alphak"] * (analysis.method == "MCAk") + ["gamma"]
            )
        arguments = {"nclus": nclus or found.nclus, "ndim": saved.d}
        arguments |= {name: getattr(analysis, name) for name in [*names, "nstart"]}
        return cls(saved.function, found.data.frame, arguments)

    def changed(self, **arguments: Any) -> "Rerun":
        return replace(self, arguments=self.arguments | arguments)

    def run(self) -> ClusterFit:
        return getattr(clustrd_py, self.function)(self.data, **self.arguments)

    def __str__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.arguments.items())
        return f"{self.function}(fit.odata, {arguments})"


@dataclass(frozen=True)
class Agreement:
    """Another partition, numbered as far as it can be like a first, and the rows that it moves."""

    labels: Labels
    moved: list[int]
    adjusted_rand: float

    @classmethod
    def of(cls, first: Labels, fit: ClusterFit) -> "Agreement":
        other, count = labels_of(fit).astype(np.intp), max(int(first.max()) + 1, len(fit.size))
        other = best_labels(other, first.astype(np.intp), count)[other]
        moved = np.flatnonzero(other != first).tolist()
        return cls(other.astype(np.uint32), moved, adjusted_rand(cross_table(first, other)))

    def __str__(self) -> str:
        if not self.moved:
            return "the partition is the same"
        return (
            f"{len(self.moved):,} of {len(self.labels):,} rows change cluster (adjusted Rand "
            f"index {self.adjusted_rand:.2f})"
        )


def labels_of(fit: ClusterFit) -> Labels:
    return fit.cluster.to_numpy(np.uint32) - 1
