"""The public call that a saved clustering came from, to be made again."""

from dataclasses import dataclass, replace
from functools import wraps
from typing import Any

import numpy as np
import pandas as pd

import clustrd_py
from clustrd_py.cluster.engine.agreement import adjusted_rand, cross_table
from clustrd_py.cluster.engine.kernels import means_and_within, nearest
from clustrd_py.cluster.results.coordinates import ClusterFit
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rfiles.fits.clustering.saved import Derivation, SavedFit
from parity.auditing.sides import Side
from parity.calls.call import call
from parity.comparing.alignment import best_labels
from parity.references.clustrd import ExpectedFit, for_partition
from parity.references.expected import Rounding
from parity.suite.families.clustrd.asked import options_of
from parity.suite.lookup import resolve

_RERUNS_OF_A_PARTITION = 5
# These arguments have no effect with nclus=1.
_ONLY_FOR_CLUSTERS = ("method", "alpha", "rotation")


@dataclass(frozen=True)
class Rerun:
    """A public function by its name, with the data and the arguments to call it with."""

    function: str
    data: pd.DataFrame
    arguments: dict[str, Any]

    @classmethod
    def of(cls, found: Derivation, nclus: int | None) -> "Rerun":
        saved, analysis = found.saved, found.analysis
        arguments: dict[str, Any] = {
            "nclus": nclus or found.nclus,
            "ndim": saved.d,
            "method": analysis.method.name,
        }
        arguments |= analysis.options | {"nstart": analysis.nstart}
        if saved.k == 1:
            arguments = {name: x for name, x in arguments.items() if name not in _ONLY_FOR_CLUSTERS}
        return cls(saved.function, found.data.frame, arguments)

    def changed(self, **arguments: Any) -> "Rerun":
        return replace(self, arguments=self.arguments | arguments)

    def run(self) -> ClusterFit:
        return getattr(clustrd_py, self.function)(self.data, **self.arguments)

    def side(self) -> Side:
        return Side(resolve(call(self.function, self.data, **self.arguments)))

    def at(self, fit: ClusterFit) -> Side:
        """This fit, and as its reference the one that belongs to its partition, with no search."""
        step = self.side().step

        def reference(rounding: Rounding, data: Any, **_: Any) -> ExpectedFit:
            options = replace(options_of(step), rounding=rounding)
            return for_partition(options, data, fit.cluster, self.arguments["ndim"])

        function = replace(
            step.function,
            python=lambda *_, **__: fit,
            reference=wraps(step.function.reference or reference)(reference),  # for its defaults
            reruns=lambda _: _RERUNS_OF_A_PARTITION,
        )
        return Side(replace(step, function=function))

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
        return cls.between(first, labels_of(fit))

    @classmethod
    def between(cls, first: Labels, second: Labels) -> "Agreement":
        other, count = second.astype(np.intp), int(max(first.max(), second.max())) + 1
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


def misplaced_rows(scores: Floats, saved: SavedFit) -> tuple[list[int], float, float]:
    """The rows outside their nearest cluster, what moving them gains, and the sum of squares."""
    means, within = means_and_within(scores, saved.labels, saved.k)
    partitions = saved.labels, nearest(scores, means)
    own, least = (((scores - means[labels]) ** 2).sum(axis=1) for labels in partitions)
    gains = own - least
    rows = np.argsort(-gains)[: np.count_nonzero(gains > 1e-12 * own.max())].tolist()
    return rows, float(gains.sum()), within


def labels_of(fit: ClusterFit) -> Labels:
    return fit.cluster.to_numpy(np.uint32) - 1
