"""What the saved partitions of a bootstrap say of its indexes, with no data and no seed."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from clustrd_py.cluster.engine.agreement import adjusted_rand, best_jaccard, cross_table
from clustrd_py.cluster.resampling_in_r import concordance_in_r
from clustrd_py.rbase.arrays import Floats, Labels
from parity.auditing.clustering.reruns import Agreement
from parity.auditing.evidence import Comparison
from parity.auditing.stability.saved import SavedBootstrap
from parity.comparing.measure import Scale
from parity.comparing.verdicts import FieldResult, Verdict

_MOST_CANDIDATES = 40


def compared(name: str, saved: Floats, recomputed: Floats) -> Comparison:
    """Indexes run up to 1, so that is their scale."""
    return Comparison(name, saved, recomputed, "arithmetic", Scale((0, 1), least=(1.0,)))


def out_of_range(saved: SavedBootstrap) -> Iterator[FieldResult]:
    n, ks = saved.rows.shape[2], np.array(saved.ks)[:, None]
    for side in (0, 1):
        for name, values, most in (("clust", saved.labels, ks), ("index", saved.rows, n)):
            part = values[:, side]
            if not (valid := (part >= 1) & (part <= most) & (part % 1 == 0)).all():
                detail = f"holds {part[~valid][0]:g}, which is no cluster or row of this run"
                yield FieldResult(f"{name}{side + 1}", Verdict.DIFFERENT, detail=detail)


def of_pairs(saved: SavedBootstrap, measure: Callable[[Floats], float]) -> Floats:
    pairs = (zip(*both, strict=True) for both in saved.partitions)
    return np.array([[measure(cross_table(*pair)) for pair in row] for row in pairs])


def global_indexes(saved: SavedBootstrap) -> list[Comparison]:
    measures = {"rand": adjusted_rand, "moc": concordance_in_r}
    return [compared(name, saved.indexes[name], of_pairs(saved, f)) for name, f in measures.items()]


def jaccard_for(saved: SavedBootstrap, reference: Labels) -> Comparison:
    """The saved Jaccard beside that of this partition of all rows, whatever its numbering."""
    theirs = saved.indexes["Jaccard"]
    each = [[best_jaccard(cross_table(reference, x[0])) for x in both] for both in saved.partitions]
    ours = np.mean(each, axis=1)
    if ours.shape == theirs.shape:
        apart = np.abs(np.nan_to_num(theirs)[:, :, None] - ours[:, None]).sum(axis=0)
        ours = ours[:, linear_sum_assignment(apart)[1]]
    return compared("Jaccard", theirs, ours)


def likely_references(saved: SavedBootstrap) -> Iterator[Labels]:
    """R does not save the partition of all rows. If it is stable, the resamples repeat it."""
    partitions: Any = saved.partitions.reshape(-1, saved.rows.shape[2])
    votes = sum(np.eye(saved.ks[0])[Agreement.between(partitions[0], x).labels] for x in partitions)
    yield np.argmax(votes, axis=1).astype(np.uint32)
    yield from partitions[:_MOST_CANDIDATES]


def impossible_jaccard(saved: SavedBootstrap) -> Iterator[FieldResult]:
    """One minus Jaccard is a distance, so no cluster is close to two that are far apart."""
    for at, (values, (first, second)) in enumerate(
        zip(saved.indexes["Jaccard"], saved.partitions[:, :, 0], strict=True)
    ):
        most = (1 + best_jaccard(cross_table(first, second)).max()) / 2
        if not (possible := (values > 0) & (values <= most + 1e-12)).all():
            detail = (
                f"is {values[~possible][0]:.8g} in replicate {at + 1}, whose partitions allow "
                f"above 0 and up to {most:.8g}"
            )
            yield FieldResult("Jaccard", Verdict.DIFFERENT, detail=detail)
            return
