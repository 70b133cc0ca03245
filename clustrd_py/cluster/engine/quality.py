"""How well partitions fit a set of dissimilarities: silhouette widths and Calinski-Harabasz.

Both need only each row's sums of dissimilarities to the clusters, so the n x n matrix is made
a tile at a time, once for all the partitions, and never held.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from clustrd_py.cluster.engine.kernels import scatter
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.parallel import run_tasks, stop_if_abandoned, worker_count
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rbase.compiled import kernel
from clustrd_py.rbase.hartigan_wong import distances_to
from clustrd_py.rbase.lanes import WIDTH, aligned, square_root, store

_TILE_ROWS, _TILE_COLUMNS = 128, 512
_MANY_TERMS = 5e7
# Clusters with this share of the total spread are single points, but for rounding.
_NO_SPREAD = 1e-20


@dataclass(frozen=True)
class RowPositions:
    """Rows to compare, stored by column. Gower's dissimilarity has ``asymmetric`` flags."""

    columns: Floats
    asymmetric: NDArray[np.bool_] | None = None

    @classmethod
    def euclidean(cls, points: Floats) -> "RowPositions":
        return cls(np.ascontiguousarray(points.T))

    @classmethod
    def gower(cls, table: Table) -> "RowPositions":
        """As ``cluster::daisy``: numbers and ordered levels over their range, others as codes."""
        numbers, factors = iter(table.numbers.T), iter(table.factors)
        columns = np.empty((len(table.kinds), len(table.rows)))
        for at, kind in enumerate(table.kinds):
            if table.is_number[at]:
                values, is_ordered = next(numbers), True
            else:
                factor = next(factors)
                is_ordered = factor.ordered or kind == "numeric"
                level_values = np.arange(len(factor.levels), dtype=float)
                if kind == "numeric":
                    level_values = np.array(factor.levels, float)
                elif kind == "logical":
                    level_values = np.array([level == "TRUE" for level in factor.levels], float)
                values = np.append(level_values, np.nan)[factor.codes]
            if is_ordered:
                values = values - np.nanmin(values)
                values /= np.nanmax(values) or 1.0
            columns[at] = values
        return cls(columns, np.array([kind == "logical" for kind in table.kinds]))


def silhouettes(points: RowPositions, partitions: list[Labels], n_jobs: int | None) -> list[Floats]:
    """Each row's silhouette width under each partition; 0 for a row that is alone."""
    each = zip(dissimilarity_sums(points, partitions, 1, n_jobs), partitions, strict=True)
    return [widths_and_neighbours(sums, labels)[0] for sums, labels in each]


def widths_and_neighbours(sums: Floats, labels: Labels) -> tuple[Floats, NDArray[np.intp]]:
    """From each row's sums of dissimilarities by cluster: its width, and its next cluster."""
    sizes, rows = np.bincount(labels), np.arange(len(labels))
    own = sums[rows, labels] / np.maximum(sizes[labels] - 1, 1)
    means = sums / sizes
    means[rows, labels] = np.inf
    other = means.min(axis=1)
    defined = (sizes[labels] > 1) & (own != other)
    widths = np.where(defined, other - own, 0) / np.where(defined, np.maximum(own, other), 1)
    # Of clusters that are as near but for rounding, the first is the neighbour.
    return widths, (means <= other[:, None] * (1 + 1e-13)).argmax(axis=1)


def cluster_widths(widths: Floats, labels: Labels) -> Floats:
    """Each cluster's mean silhouette width, from those of the rows."""
    return np.bincount(labels, widths) / np.bincount(labels)


def calinski_harabasz(
    points: RowPositions, partitions: list[Labels], n_jobs: int | None
) -> list[float]:
    """From squared dissimilarities, as ``fpc::cluster.stats`` has it."""
    n = points.columns.shape[1]
    if points.asymmetric is None:  # squared Euclidean distances add up through the means
        rows = points.columns.T[None]
        total = scatter(rows, np.zeros((1, n), np.uint32), 1)[2][0]
        within = [scatter(rows, p[None], int(p.max()) + 1)[2][0] for p in partitions]
    else:
        sums = dissimilarity_sums(points, partitions, 2, n_jobs)
        total = sums[0].sum() / (2 * n)
        within = [
            (part[np.arange(n), labels] / (2 * np.bincount(labels)[labels])).sum()
            for labels, part in zip(partitions, sums, strict=True)
        ]
    counts = [int(labels.max()) + 1 for labels in partitions]
    return [
        float((n - k) * (total - w) / ((k - 1) * w)) if w > _NO_SPREAD * total else np.inf
        for k, w in zip(counts, within, strict=True)
    ]


def dissimilarity_sums(
    points: RowPositions, partitions: list[Labels], power: int, n_jobs: int | None
) -> list[Floats]:
    """For each partition, every row's sum of dissimilarities to ``power`` over each cluster."""
    n = points.columns.shape[1]
    ends = np.cumsum([int(labels.max()) + 1 for labels in partitions])
    members = np.zeros((n, ends[-1]))
    for labels, end in zip(partitions, ends, strict=True):
        members[np.arange(n), end - 1 - labels.max() + labels] = 1
    firsts = range(0, n, _TILE_ROWS)
    workers = worker_count(n_jobs, large=n * points.columns.size > _MANY_TERMS)
    strip = partial(_strip_sums, points, members, power)
    strips = run_tasks(strip, firsts, count=len(firsts), workers=workers, label="distances")
    return np.split(np.vstack(list(strips)), ends[:-1], axis=1)


def sums_within(points: RowPositions, partitions: list[Labels], power: float) -> Floats:
    """For each partition and row, the sum of distances to ``power`` to earlier cluster mates."""
    n, labels = points.columns.shape[1], np.array(partitions)
    sums = np.zeros(labels.shape)
    for first_row in range(0, n, _TILE_ROWS):
        for first in range(first_row, n, _TILE_COLUMNS):
            stop_if_abandoned()
            tile = _euclidean(points.columns, first_row, first)
            _add_within(tile if power == 1 else tile**power, first_row, first, labels, sums)
    return sums


def _strip_sums(points: RowPositions, members: Floats, power: int, first_row: int) -> Floats:
    n = len(members)
    sums = np.zeros((min(_TILE_ROWS, n - first_row), members.shape[1]))
    for first in range(0, n, _TILE_COLUMNS):
        stop_if_abandoned()
        width = min(_TILE_COLUMNS, n - first)
        if points.asymmetric is None:
            tile = _euclidean(points.columns, first_row, first)[:, :width]
        else:
            tile, usable = np.zeros((len(sums), width)), np.empty(width)
            _gower(points.columns, points.asymmetric, first_row, first, tile, usable)
        sums += (tile if power == 1 else tile * tile) @ members[first : first + _TILE_COLUMNS]
    return sums


def _euclidean(columns: Floats, first_row: int, first: int) -> Floats:
    """A tile of distances, with spare columns at the end to fill the lanes."""
    others = columns[:, first : first + _TILE_COLUMNS]
    d, width = others.shape
    padded = aligned(d, width + -width % WIDTH)
    padded[:, :width], padded[:, width:] = others, 0.0
    tile = aligned(min(_TILE_ROWS, columns.shape[1] - first_row), padded.shape[1])
    _fill_with_distances(columns, first_row, padded, tile)
    return tile


@kernel
def _fill_with_distances(columns: Floats, first_row: int, others: Floats, tile: Floats) -> None:
    height, width = tile.shape
    for row in range(height):
        for at in range(0, width, WIDTH):
            store(tile, (row, at), square_root(distances_to(others, at, columns, first_row + row)))


@kernel
def _add_within(tile: Floats, first_row: int, first: int, labels: Labels, sums: Floats) -> None:
    height, width = tile.shape
    for row in range(height):
        skipped = min(max(first_row + row + 1 - first, 0), width)
        later, distances = slice(first + skipped, first + width), tile[row, skipped:]
        for partition in range(len(labels)):
            own = labels[partition, first_row + row]
            others, out = labels[partition, later], sums[partition, later]
            for at in range(len(out)):
                out[at] += distances[at] if others[at] == own else 0.0


@kernel
def _gower(
    columns: Floats,
    asymmetric: NDArray[np.bool_],
    first_row: int,
    first: int,
    tile: Floats,
    usable: Floats,
) -> None:
    """The mean distance over the usable columns. A cap of 1 makes codes equal or unequal."""
    height, width = tile.shape
    for row in range(height):
        out = tile[row]
        for at in range(width):
            usable[at] = 0.0
        for column in range(len(columns)):
            own, others = columns[column, first_row + row], columns[column, first : first + width]
            # The test below fails for a missing value, and for two FALSEs of a logical column.
            least_sum = 0.5 if asymmetric[column] else 0.0
            for at in range(width):
                counts = own + others[at] >= least_sum
                apart = abs(own - others[at])
                out[at] += (apart if apart < 1.0 else 1.0) if counts else 0.0
                usable[at] += 1.0 if counts else 0.0
        for at in range(width):
            out[at] /= max(usable[at], 1.0)
