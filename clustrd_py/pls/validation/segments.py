"""Cross-validation segments: R's ways of making them, and the check of a user's own."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd

from clustrd_py.alignment import named_rows, row_positions
from clustrd_py.arguments import Seed, choice, flag, random_stream, short_range, whole_number
from clustrd_py.columns import quote_some
from clustrd_py.differences import announce, in_order
from clustrd_py.errors import ArgumentError, ArgumentTypeError, warn
from clustrd_py.labels import read_only
from clustrd_py.pls.algorithms.problem import Rows
from clustrd_py.rbase.factors import factor
from clustrd_py.rbase.random import RRandom
from clustrd_py.tables import as_pandas, row_labels

TYPES = ("random", "consecutive", "interleaved")
_MOST_ROWS = 10**8


class Segments(tuple[Rows, ...]):
    """The rows of each segment, as arrays of positions that count from 0.

    ``type`` says how they were made, and ``incomplete`` how many are shorter than intended.
    """

    type: str = "user supplied"
    incomplete: int | None = None
    seed: int | None = None
    differs_from_r: tuple[str, ...] = ()
    _rows: pd.Index | None = None  # the labels of the vector that they were made from

    @classmethod
    def of(cls, rows: Iterable[Rows], **attributes: Any) -> Self:
        segments = cls(map(read_only, rows))
        vars(segments).update(attributes)
        return segments

    @classmethod
    def leave_one_out(cls, n: int) -> Self:
        segments = cls(read_only(np.arange(n))[:, None])
        vars(segments).update(type="leave-one-out")
        return segments

    def tolist(self) -> list[list[int]]:
        return [rows.tolist() for rows in self]

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("Segments cannot be changed.")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | tuple):
            return NotImplemented
        return len(self) == len(other) and all(map(np.array_equal, self, other))

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        lines = [f"Seg {j}: {quote_some(rows, 15)}" for j, rows in enumerate(self[:20], 1)]
        return "\n".join([f"{len(self)} {self.type} segments", *lines, *["..."] * (len(self) > 20)])


def cvsegments(
    N: int,
    k: int | None = None,
    length_seg: int | None = None,
    nrep: int = 1,
    type: str = "random",
    stratify: Any = None,
    *,
    seed: Seed = None,
    as_r: bool = False,
) -> Segments:
    """Split ``N`` rows into ``k`` segments, or into segments of ``length_seg`` rows.

    Each run of ``nrep`` rows stays together. ``stratify`` gives a label for each row (or each
    run), or a list of positions for each stratum, and spreads every stratum over the segments.
    """
    N, nrep = whole_number("N", N, 1, _MOST_ROWS), whole_number("nrep", nrep)
    kind, as_r = choice("type", type, TYPES), flag("as_r", as_r)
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


def fac2seg(fac: Any) -> Segments:
    """A segment for each level of a factor that occurs, in the order of the levels."""
    groups = _by_level("fac", as_pandas(short_range("fac", fac, _MOST_ROWS)))
    used = [rows for rows in groups if len(rows)]
    differences = ("P24",) * (len(used) < len(groups))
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


def partition(name: str, given: Any, n: int, labels: pd.Index | None = None) -> list[Rows]:
    """Lists of positions in which each of ``n`` rows occurs once. An index holds ``labels``."""
    parts = given.values() if isinstance(given, Mapping) else short_range(name, given, n)
    items = [short_range(name, part, n) for part in parts]
    for at, part in enumerate(items):
        if isinstance(part, pd.Index) and (named := named_rows(name, part, labels)) is not None:
            items[at] = named
    try:
        members = [np.array(sorted(x) if isinstance(x, set) else x, ndmin=1) for x in items]
    except ValueError:  # ragged
        members = []
    if any(rows.ndim > 1 or rows.dtype.kind not in "iuf" for rows in members) or not members:
        raise ArgumentTypeError(
            f"{name} must be a list with the row positions of each part. For a label per row, "
            "use fac2seg(labels). From a scikit-learn splitter, take the test rows only."
        )
    listed = np.concatenate(members)
    ordered = np.sort(listed)
    if np.array_equal(ordered, np.arange(n)):
        return [rows.astype(np.intp) for rows in members]
    if np.array_equal(ordered, np.arange(1, n + 1)):
        raise ArgumentError(f"{name} count from 1, as in R. Positions count from 0: subtract 1.")
    faults = {
        "are not rows": np.setdiff1d(listed, np.arange(n)),
        "occur more than once": np.unique(ordered[1:][ordered[1:] == ordered[:-1]]),
        "are left out": np.setdiff1d(np.arange(n), listed),
    }
    found = "; ".join(f"{quote_some(rows)} {fault}" for fault, rows in faults.items() if len(rows))
    hint = " For a label per row, use fac2seg(labels)." if len(members) == n else ""
    raise ArgumentError(
        f"{name} must be a partition of the positions 0 to {n - 1} of the rows in use, after "
        f"subset and na_action, but {found}.{hint}"
    )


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
        if not as_r:  # P21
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
