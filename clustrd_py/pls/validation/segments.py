"""Cross-validation segments, and R's ways of making them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from clustrd_py.alignment import row_positions
from clustrd_py.arguments import Seed, choice, random_stream, short_range, whole_number
from clustrd_py.columns import quote_some
from clustrd_py.differences import announce, in_order
from clustrd_py.errors import ArgumentError, ArgumentTypeError, warn
from clustrd_py.labels import read_only
from clustrd_py.pls.algorithms.problem import Rows
from clustrd_py.pls.inputs import Values, Whole
from clustrd_py.pls.validation.partition import partition
from clustrd_py.rbase.factors import factor
from clustrd_py.rbase.random import RRandom
from clustrd_py.releases.pls import PLS
from clustrd_py.tables import as_pandas, row_labels

TYPES = ("random", "consecutive", "interleaved")
_MOST_ROWS = 10**8


class Segments(tuple[Rows, ...]):
    """The rows of each segment, as read-only arrays of positions that count from 0."""

    type: str = "user supplied"
    """One of "random", "consecutive", "interleaved", "leave-one-out" and "user supplied"."""
    incomplete: int | None = None
    """For ``cvsegments``, how many segments are shorter than the intended length."""
    seed: int | None = None
    """The seed of random segments, whether it was given or picked. None for a stream."""
    differs_from_r: tuple[str, ...] = ()
    """The differences from R that touch these segments."""
    _rows: pd.Index | None = None  # the labels of the vector that they were made from

    @classmethod
    def of(cls, rows: Iterable[Any], **attributes: Any) -> Self:
        """Segments of these arrays or ranges, unchecked. ``attributes`` set the fields."""
        parts: list[Any] = [x if isinstance(x, range) else read_only(x) for x in rows]
        segments = cls(parts)
        vars(segments).update(attributes)
        return segments

    @classmethod
    def leave_one_out(cls, n: int) -> Self:
        """A segment for each of ``n`` rows."""
        segments = cls(read_only(np.arange(n))[:, None])
        vars(segments).update(type="leave-one-out")
        return segments

    def tolist(self) -> list[list[int]]:
        """The segments as plain Python values.

        Returns:
            A list with the row positions of each segment.

        Examples:
            >>> from clustrd_py import pls
            >>> pls.cvsegments(4, 2, type="consecutive").tolist()
            [[0, 1], [2, 3]]
        """
        return [np.asarray(rows).tolist() for rows in self]

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("Segments cannot be changed.")

    def __delattr__(self, name: str) -> None:
        raise AttributeError("Segments cannot be changed.")

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickling and copying would otherwise give writable arrays."""
        return partial(self.of, **vars(self)), (tuple(self),)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | tuple):
            return NotImplemented
        return len(self) == len(other) and all(map(np.array_equal, self, other))

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        lines = [f"Seg {j}: {quote_some(rows, 15)}" for j, rows in enumerate(self[:20], 1)]
        if len(self) > 20:
            lines.append("...")
        return "\n".join([f"{len(self)} {self.type} segments", *lines])


def cvsegments(
    N: Whole,
    k: Whole | None = None,
    length_seg: Whole | None = None,
    nrep: int = 1,
    type: str = "random",
    stratify: Values | None = None,
    *,
    seed: Seed = None,
    as_r: bool | str = False,
) -> Segments:
    """Split rows into segments for cross-validation.

    Args:
        N: the number of rows.
        k: the number of segments.
        length_seg: the number of rows in a segment, in place of ``k``.
        nrep: the length of the runs of neighbouring rows, such as replicates, that stay together.
        type: "random", "consecutive" or "interleaved".
        stratify: a label for each row (or each run), or a list of positions for each stratum.
            Every stratum is spread over the segments.
        seed: for "random": R's ``set.seed`` just before the call, or an ``RRandom`` stream.
        as_r: do not shuffle the rows within a stratum, as R does not. It may name a release.

    Returns:
        The positions of the rows of each segment, counted from 0.

    Examples:
        >>> from clustrd_py import pls
        >>> pls.cvsegments(7, 3, type="interleaved").tolist()
        [[0, 3, 6], [1, 4], [2, 5]]
    """
    N, nrep = whole_number("N", N, 1, _MOST_ROWS), whole_number("nrep", nrep)
    kind, release = choice("type", type, TYPES), PLS.replayed(as_r)
    if release and release.has("no stratify") and stratify is not None:
        raise ArgumentError(
            f"as_r={as_r!r} names a release of pls that has no stratify. Use as_r=True or False."
        )
    as_r = release is not None
    k, length = _count_and_length(N, k, length_seg, nrep)
    groups, stream, differences = N // nrep, None, set()
    if kind == "random":
        stream, seed = random_stream(seed)
    if stratify is not None:
        strata, lost = _strata(as_pandas(short_range("stratify", stratify, groups)), groups)
        members = _stratified(strata, k, kind, stream, as_r)
        differences |= {"P21"} if stream and not as_r else set()
        differences |= {"P22"} if lost or (stream and length == 1) else set()
    elif kind == "consecutive":
        members = np.array_split(np.arange(groups), k)
    else:
        members = _deal(stream.positions(groups) if stream else np.arange(groups), k)
    incomplete = k * length - groups
    if incomplete >= k and kind == "consecutive" and stratify is None:
        differences.add("P20")
    if differences:
        announce(differences)
    if nrep > 1:
        members = [(rows[:, None] * nrep + np.arange(nrep)).ravel() for rows in members]
    return Segments.of(
        members,
        type="leave-one-out" if length == 1 else kind,
        incomplete=min(incomplete, k),
        seed=seed if stream else None,
        differs_from_r=in_order(differences | ({"P20"} if incomplete > k else set())),
        _rows=_own_labels(stratify) if nrep == 1 else None,
    )


def fac2seg(fac: Values) -> Segments:
    """A segment for each level of a factor, to hold out whole groups such as batches.

    Args:
        fac: a label for each row.

    Returns:
        The row positions of each level that occurs, in the order of the levels.

    Examples:
        >>> from clustrd_py import pls
        >>> pls.fac2seg(["b", "a", "b", "a"]).tolist()
        [[1, 3], [0, 2]]
    """
    groups = _by_level("fac", as_pandas(short_range("fac", fac, _MOST_ROWS)))
    used = [rows for rows in groups if len(rows)]
    differences = ("P24",) if len(used) < len(groups) else ()
    return Segments.of(used, differs_from_r=differences, _rows=_own_labels(fac))


def segments_for(
    n: int,
    segments: Any,
    segment_type: Any,
    length_seg: Any,
    seed: Seed,
    rows: pd.Index | None = None,
) -> Segments:
    """The segments that a call's arguments ask for: a number of them, or the rows of each."""
    if isinstance(segments, np.ndarray) and not segments.ndim:
        segments = segments.item()
    if isinstance(segments, str) or not isinstance(segments, Iterable):
        kind = choice("segment_type", segment_type, TYPES)
        if length_seg is not None:
            return cvsegments(n, length_seg=length_seg, type=kind, seed=seed)
        if (k := whole_number("segments", segments, 2)) > n:
            raise ArgumentError(
                f"Cannot split {n} rows into {k} segments. Use segments={n} or fewer, or "
                "validation='LOO'."
            )
        return cvsegments(n, k, type=kind, seed=seed)
    members = [part for part in partition("segments", segments, n, rows) if len(part)]
    if not isinstance(segments, Segments):
        return Segments.of(members)
    source = "the vector behind segments"
    if (places := row_positions(source, segments._rows, rows, trust_numbering=False)) is None:
        return segments
    moved = np.argsort(places)
    return Segments.of([moved[part] for part in members], **vars(segments) | {"_rows": rows})


def _own_labels(vector: Any) -> pd.Index | None:
    labels = row_labels(vector)
    return None if labels is None else labels.copy(deep=True)


def _count_and_length(N: int, k: Any, length_seg: Any, nrep: int) -> tuple[int, int]:
    """The number of segments, and their intended length in runs of ``nrep`` rows."""
    if N % nrep:
        raise ArgumentError(f"nrep={nrep} does not divide the {N} rows.")
    if length_seg is not None:
        length = whole_number("length_seg", length_seg)
        k = math.ceil(N / length)
    elif k is None:
        raise ArgumentTypeError("Give the number of segments, k, or their length, length_seg.")
    else:
        length = math.ceil(N / (k := whole_number("k", k)))
    if k > N // nrep:
        what = "rows" if nrep == 1 else f"runs of {nrep} rows"
        raise ArgumentError(f"Cannot split {N // nrep} {what} into {k} segments. Ask for fewer.")
    if length % nrep or (length_seg is not None and N % length):
        cause = f"a multiple of nrep={nrep}" if length % nrep else f"a divisor of the {N} rows"
        warn(f"A segment length of {length} is not {cause}. The segments are as even as can be.")
    return k, length if nrep == 1 else math.ceil(N // nrep / k)


def _deal(rows: Rows, k: int) -> list[Rows]:
    return [rows[j::k] for j in range(k)]


def _by_level(name: str, labels: Any) -> list[Rows]:
    if np.ndim(labels) != 1 or not len(labels):
        raise ArgumentTypeError(f"{name} must be a vector with a label for each row.")
    found = factor(labels)
    if (found.codes < 0).any():
        missing = quote_some(np.flatnonzero(found.codes < 0))
        raise ArgumentError(f"{name} is missing at position {missing}. Give each row a label.")
    sizes = np.bincount(found.codes, minlength=len(found.levels))
    return np.split(np.argsort(found.codes, kind="stable"), np.cumsum(sizes)[:-1])


def _strata(stratify: Any, n: int) -> tuple[list[Rows], bool]:
    """The rows of each stratum, and whether R would lose some."""
    if isinstance(stratify, list | tuple) and not all(map(pd.api.types.is_scalar, stratify)):
        return partition("stratify", stratify, n), False
    strata = _by_level("stratify", stratify)
    if len(stratify) != n:
        raise ArgumentError(f"stratify has {len(stratify)} labels; N / nrep = {n} are needed.")
    labels = pd.Series(stratify)
    if labels.dtype.kind not in "iufb":
        return strata, False
    codes = labels.to_numpy(np.float64)
    if not ((codes >= 1) & (codes % 1 == 0)).all():
        return strata, True
    if codes.max() <= _MOST_ROWS**0.5:  # R's draws count the numbers that no row has
        used = {int(codes[rows[0]]): rows for rows in strata}
        strata = [used.get(code, np.empty(0, np.intp)) for code in range(1, max(used) + 1)]
    return strata, False


def _stratified(
    strata: list[Rows], k: int, kind: str, stream: RRandom | None, as_r: bool
) -> list[Rows]:
    """List the rows stratum by stratum, and deal them."""
    if stream:
        strata = [strata[j] for j in stream.positions(len(strata))]
        if not as_r:  # R leaves the rows of a stratum in their order [P21]
            strata = [stream.sample(rows) for rows in strata]
        members = [stream.sample(rows) for rows in _deal(np.concatenate(strata), k)]
        return [members[j] for j in stream.positions(k)]
    listed = np.concatenate(strata)
    if kind == "interleaved":
        return _deal(listed, k)
    dealt = np.split(np.arange(len(listed)) % k, np.cumsum([len(rows) for rows in strata])[:-1])
    owners = np.empty(len(listed), np.intp)
    owners[listed] = np.concatenate([np.sort(share) for share in dealt])
    return _by_level("stratify", owners)
