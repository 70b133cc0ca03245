"""Work on a matrix block by block: on threads, or on the workers that hold a Dask array.

The blocks, and the order in which their results are combined, depend on the data's shape alone.
So no result depends on the number of threads.
"""

from __future__ import annotations

import mmap
import sys
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import pairwise
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

from clustrd_py import blas
from clustrd_py.parallel import run_tasks, worker_count

Outcome = TypeVar("Outcome")
# Rising positions of rows. A range takes no memory, however many rows it covers.
Positions: TypeAlias = NDArray[np.intp] | range

# A block should stay in the cache. Smaller data are still split, to give a few cores work.
CELLS_IN_BLOCK, _FEWEST_CELLS, _FEWEST_BLOCKS = 2**19, 2**17, 4
_SAMPLED_RUNS, _SAMPLED_ROWS = 8, 16
_READ_AROUND = 2**21  # bytes: the system maps in the neighbours of a page that is read


def is_dask(values: Any) -> bool:
    return isinstance(values, getattr(sys.modules.get("dask.array"), "Array", ()))


def is_stored(values: Any) -> bool:
    """Is this a memory-mapped or Dask array, which need not fit in memory?"""
    return is_dask(values) or _mapping(values) is not None


def spans(shape: tuple[int, int], cells: int = CELLS_IN_BLOCK, least: int = 1024) -> list[slice]:
    """Split the rows of a matrix of this shape.

    A block has as many rows as columns, or else ``least``: fewer are not worth a product.
    """
    (length, width), size = shape, shape[0] * shape[1]
    count = max(-(-size // cells), min(size // _FEWEST_CELLS, _FEWEST_BLOCKS))
    count = min(count, length // min(width, least))
    count = max(count - count % 2, 1)
    return [slice(*ends) for ends in pairwise(length * j // count for j in range(count + 1))]


def each(
    function: Callable[[slice], Outcome], blocks: list[slice], n_jobs: int | None
) -> Iterator[Outcome]:
    """``function`` of each block, in order. By default there are as many threads as BLAS has."""
    if len(blocks) == 1:
        yield function(blocks[0])
        return
    import joblib

    workers = worker_count(n_jobs, large=True)
    workers = min(workers, blas.threads()) if n_jobs is None else workers
    with joblib.parallel_config("threading"):  # other processes would each need a copy
        yield from run_tasks(function, blocks, count=len(blocks), workers=workers, label="Blocks")


def in_pairs(combine: Callable[[Outcome, Outcome], Outcome], parts: Iterable[Outcome]) -> Outcome:
    """Combine as a tree, so that rounding error and memory grow only with the logarithm."""
    waiting: list[Outcome] = []
    for count, part in enumerate(parts, 1):
        waiting.append(part)
        for _ in range((count & -count).bit_length() - 1):
            waiting[-2:] = [combine(*waiting[-2:])]
    return reduce(combine, waiting)


@dataclass(frozen=True)
class RowBlocks:
    """The rows of X and Y, less any that are ``left_out``. Y is a Dask array only if X is."""

    X: Any
    Y: Any
    n_jobs: int | None = None
    left_out: range = range(0)

    def __len__(self) -> int:
        return len(self.X) - len(self.left_out)

    def reduce(
        self,
        function: Callable[[int, Any, Any], Outcome],
        combine: Callable[[Outcome, Outcome], Outcome],
        cells: int = CELLS_IN_BLOCK,
    ) -> Outcome:
        """Combine ``function(first row, X, Y)`` of all the blocks."""
        over = partial(_over_blocks, function, combine, cells, self.left_out)
        if not is_dask(self.X):
            return over(self.n_jobs, 0, self.X, self.Y)
        import dask

        X, Y = _chunked_alike(self.X, self.Y)
        starts = np.cumsum([0, *X.chunks[0][:-1]]).tolist()
        # Optimised, a task differs from pass to pass under one name, of which a cluster warns.
        each_chunk = (x.to_delayed(optimize_graph=False).ravel() for x in (X, Y))
        chunks = zip(starts, *each_chunk, strict=True)
        task = dask.delayed(partial(_on_worker, over))
        parts = (task(*chunk) for chunk, rows in zip(chunks, X.chunks[0], strict=True) if rows)
        total: Any = in_pairs(dask.delayed(partial(_on_worker_with_two, combine)), parts)
        with blas.one_thread():
            outcome: Outcome = total.compute()
        return outcome

    def sample(self) -> NDArray[np.float64]:
        """A few short runs of [X Y], spread over the rows."""
        n = len(self.X)
        middles = (n * (2 * j + 1) // (2 * _SAMPLED_RUNS) for j in range(_SAMPLED_RUNS))
        runs = [slice(at, at + _SAMPLED_ROWS) for at in middles]
        parts = [np.concatenate([block[run] for run in runs]) for block in (self.X, self.Y)]
        return np.hstack([np.asarray(part, np.float64) for part in parts])


def shifted(
    shift: NDArray[np.float64], segments: Sequence[Positions] | None, start: int, X: Any, Y: Any
) -> list[tuple[NDArray[np.intp] | slice, NDArray[np.float64]]]:
    """For each segment: its positions in a block that begins at row ``start``, and those rows.

    The rows are [X Y] less ``shift``, and a column of ones. Without segments, they are all.
    """
    (n, p), width = X.shape, len(shift) + 1
    if segments is None:
        block = np.empty_like(X, np.float64, shape=(n, width))
        np.subtract(X, shift[:p], out=block[:, :p])
        np.subtract(Y, shift[p:], out=block[:, p:-1])
        block[:, -1] = 1.0
        return [(slice(n), block)]
    # Reading in order and writing out of order is quick however X lies in memory.
    places = [_within(segment, start, n) for segment in segments]
    ends = np.cumsum([0, *map(len, places)])
    block, moved = np.empty((ends[-1] + 1, width)), np.full(n, ends[-1])  # the last row is spare
    moved[np.concatenate(places)] = np.arange(ends[-1])
    block[moved, :p], block[moved, p:-1], block[:, -1] = X, Y, 1.0
    block[:-1] -= np.append(shift, 0.0)
    return [(rows, block[a:b]) for rows, (a, b) in zip(places, pairwise(ends), strict=True)]


def _within(segment: Positions, start: int, count: int) -> NDArray[np.intp]:
    part = segment[bisect_left(segment, start) : bisect_left(segment, start + count)]
    return (
        np.arange(part.start, part.stop, part.step) if isinstance(part, range) else part
    ) - start


def map_rows(function: Callable[[Any], NDArray[Any]], X: Any, shape: tuple[int, ...]) -> Any:
    """``function`` of each block of rows, whose values have this ``shape``. Dask stays lazy."""
    if is_dask(X):
        X = X.rechunk({1: -1})
        return X.map_blocks(
            partial(_mapped, function, shape, 1),
            chunks=(X.chunks[0], *shape),
            drop_axis=() if shape else 1,
            meta=np.empty((0,) * (1 + len(shape))),
        )
    return _mapped(function, shape, None, X)


def _mapped(
    function: Callable[[Any], NDArray[Any]], shape: tuple[int, ...], n_jobs: int | None, X: Any
) -> NDArray[np.float64]:
    found = np.empty((len(X), *shape))

    def fill(rows: slice) -> None:
        found[rows] = function(np.asarray(X[rows]))
        _release(X[rows])

    if len(X):
        list(each(fill, spans(X.shape, least=1), n_jobs))
    return found


def _over_blocks(
    function: Callable[[int, Any, Any], Outcome],
    combine: Callable[[Outcome, Outcome], Outcome],
    cells: int,
    left_out: range,
    n_jobs: int | None,
    first: int,
    X: Any,
    Y: Any,
) -> Outcome:
    def of_block(rows: slice) -> Outcome:
        start, blocks = first + rows.start, [np.asarray(X[rows]), np.asarray(Y[rows])]
        if left_out:
            places = _within(left_out, start, len(blocks[0]))
            blocks = [np.delete(block, places, axis=0) for block in blocks]
        with np.errstate(all="ignore"):  # a gap or an infinity shows in the outcome
            outcome = function(start, *blocks)
        _release(X[rows])
        _release(Y[rows])
        return outcome

    with np.errstate(all="ignore"):
        return in_pairs(combine, each(of_block, spans(X.shape, cells), n_jobs))


def _on_worker(over: Callable[..., Outcome], first: int, X: Any, Y: Any) -> Outcome:
    with blas.one_thread():
        return over(1, first, X, Y)


def _on_worker_with_two(combine: Callable[..., Outcome], one: Outcome, other: Outcome) -> Outcome:
    with blas.one_thread(), np.errstate(all="ignore"):
        return combine(one, other)


def _chunked_alike(X: Any, Y: Any) -> tuple[Any, Any]:
    """Dask arrays with the same chunks of whole rows."""
    import dask.array as da

    chunks = X.chunks[0], -1
    Y = Y.rechunk(chunks) if is_dask(Y) else da.from_array(Y, chunks, name=False)
    return X.rechunk(chunks), Y


def _mapping(values: Any) -> np.memmap[Any, Any] | None:
    """The memory-mapped array of which this is a view, if it is one."""
    while isinstance(values, np.ndarray):
        if isinstance(values, np.memmap) and isinstance(values.base, mmap.mmap):
            return values
        values = values.base
    return None


def _release(block: Any) -> None:
    """Let go of a file's pages that have been read. In mode "c" they may hold the user's edits."""
    mapping = _mapping(block)
    if (
        mapping is None
        or mapping.mode == "c"
        or not (block.size and hasattr(mmap, "MADV_DONTNEED"))
    ):
        return
    file: Any = mapping.base
    first = byte_bounds(np.frombuffer(file, np.uint8))[0]
    low, high = (address - first for address in byte_bounds(block))
    low = max(low - low % _READ_AROUND - _READ_AROUND, 0)
    file.madvise(mmap.MADV_DONTNEED, low, high + _READ_AROUND - low)
