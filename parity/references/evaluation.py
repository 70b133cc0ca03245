"""Silhouettes, the gap statistic and Hopkins's statistic, from full matrices of distances."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from parity.references.clustrd.arrays import Floats, Labels, group_means, sum_of_squares
from parity.references.clustrd.indexes import euclidean, gower, silhouettes
from parity.references.clustrd.kmeans import kmeans
from parity.references.clustrd.tables import as_frame, kind_of
from parity.references.expected import Defect, NoReference, Part, Rounding
from parity.references.random import Twister, stream_of


@dataclass(frozen=True)
class Evaluated:
    """A result in R's form, and the defects that bear on it."""

    values: Any
    reached_by: Sequence[Defect] = ()

    def fields(self) -> Any:
        return self.values

    def defects(self) -> Sequence[Defect]:
        return self.reached_by


def silhouette(
    rounding: Rounding, x: Any, dist: Any = None, dmatrix: Any = None, scale: bool = False, **_: Any
) -> Evaluated:
    from scipy.spatial.distance import squareform

    if dmatrix is not None or np.ndim(dist) == 1:
        distances = np.asarray(squareform(dist) if dmatrix is None else dmatrix, float)
    elif all(kind_of(column) == "number" for _, column in as_frame(dist).items()):
        points = as_frame(dist).to_numpy(float)
        distances = euclidean(points / points.std(axis=0, ddof=1) if scale else points)
    else:
        distances = gower(as_frame(dist))
    distances = rounding.nudged(distances)
    names, labels = np.unique(np.asarray(x), return_inverse=True)
    means = np.column_stack([distances[:, labels == k].mean(axis=1) for k in range(len(names))])
    means[np.arange(len(labels)), labels] = np.inf
    slack = 1e-13 if rounding.random is None else 0  # ties go to the first, or else by rounding
    neighbours = (means <= means.min(axis=1, keepdims=True) * (1 + slack)).argmax(axis=1)
    widths = silhouettes(distances, labels + 1)
    codes = names if names.dtype.kind in "iuf" else np.arange(1, len(names) + 1)
    table = {"cluster": codes[labels], "neighbor": codes[neighbours], "sil_width": widths}
    return Evaluated(pd.DataFrame(table))


def clusGap(
    rounding: Rounding,
    x: Any,
    K_max: int = 10,
    B: int = 100,
    d_power: float = 1,
    spaceH0: str = "scaledPCA",
    nstart: int = 1,
    iter_max: int = 10,
    seed: Any = None,
    **_: Any,
) -> Evaluated:
    if iter_max != 10:
        raise NoReference("The reference's k-means always has 10 passes.")
    points, stream = as_frame(x).to_numpy(float), stream_of(seed)

    def log_dispersion(rows: Floats, k: int) -> float:
        labels = _best_kmeans(rows, k, nstart, stream, rounding)
        parts = [rows[labels == cluster] for cluster in range(k)]
        return float(np.log(sum((euclidean(p) ** d_power).sum() / len(p) for p in parts) / 4))

    ks = range(1, K_max + 1)
    observed = np.array([log_dispersion(points, k) for k in ks])
    box = (points - points.mean(axis=0))[:, np.ptp(points, axis=0) > 0]
    is_flat = np.linalg.matrix_rank(box) < min(points.shape) and spaceH0 == "scaledPCA"
    if spaceH0 == "scaledPCA":  # distances do not change if the samples stay on these axes
        box = box @ np.linalg.svd(box, full_matrices=False)[2].T
    found = []
    for _sample in range(B):
        sample = np.column_stack(
            [stream.runif(len(side), side.min(), side.max()) for side in box.T]
        )
        found.append([log_dispersion(sample, k) for k in ks])
    expected, errors = np.mean(found, axis=0), np.std(found, axis=0, ddof=1) * np.sqrt(1 + 1 / B)
    table = {"logW": observed, "E.logW": expected, "gap": expected - observed, "SE.sim": errors}
    fields = {"Tab": pd.DataFrame(table, ks), "spaceH0": spaceH0, "n": len(points), "B": B}
    drawn = np.array([False, True, True, True])
    return Evaluated(fields, [Defect("E2", {"Tab": drawn})] if is_flat else [])


def _best_kmeans(rows: Floats, k: int, nstart: int, stream: Twister, rounding: Rounding) -> Labels:
    if k == 1:
        return np.zeros(len(rows), np.intp)
    starts = [rows[stream.sample(len(rows), k)]] if nstart == 1 else []
    if not starts or pd.DataFrame(starts[0]).duplicated().any():
        distinct = pd.DataFrame(rows).drop_duplicates().to_numpy()
        starts = [distinct[stream.sample(len(distinct), k)] for _ in range(nstart)]
    ends = [kmeans(rows, centres, rounding, set()) for centres in starts]
    return min(ends, key=lambda labels: sum_of_squares(rows - group_means(rows, labels)[labels]))


def hopkins(rounding: Rounding, data: Any, n: int, seed: Any = None, **_: Any) -> Evaluated:
    points, stream = as_frame(data).to_numpy(float), stream_of(seed)
    uniform = np.column_stack(
        [stream.runif(n, c.min(), c.max()) if np.ptp(c) else np.full(n, c[0]) for c in points.T]
    )
    sampled = points[stream.sample(len(points), n, replace=True)]
    from_uniform = [np.linalg.norm(points - row, axis=1).min() for row in uniform]
    from_rows = [min(filter(None, np.linalg.norm(points - row, axis=1))) for row in sampled]
    # Fractions neither overflow nor vanish.
    power = points.shape[1]
    empty, near = (sum(Fraction(d) ** power for d in each) for each in (from_uniform, from_rows))
    # R takes squared distances as differences of squares, which are exact only on a coarse grid.
    grid = points * 2.0**16
    is_exact = (grid == np.round(grid)).all() and (grid**2).sum(axis=1).max() < 2.0**50
    is_in_range = all(1e-290 < total < 1e290 for total in (empty, near))
    lost = power * 2.0**-50 * (points**2).sum(axis=1).max() / max(from_uniform) ** 2
    reach = {"hopkins_stat": np.array(lost) if is_exact and is_in_range else Part.WHOLE}
    defects = [Defect("E1", reach, "missing value where TRUE/FALSE" if n == 1 else None)]
    return Evaluated({"hopkins_stat": float(empty / (empty + near))}, defects)
