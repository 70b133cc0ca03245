"""Cross-validation segments."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from parity.references.expected import Defect, NoReference, Part, Refusal, Rounding
from parity.references.pls.results import Array, AttributedList, Result, matching_option
from parity.references.pls.tables import names_of, value_of
from parity.references.random import Twister, stream_of

TYPES = ("random", "consecutive", "interleaved")


class ExpectedSegments(Result):
    """The segments that a call should give.

    ``rows`` count from 0. ``differences`` has the ids of those by which R's segments are others.
    """

    def __init__(
        self,
        rows: list[Array],
        type: str | None,
        incomplete: int | None = None,
        differences: tuple[str, ...] = (),
        others: tuple[Defect, ...] = (),
    ) -> None:
        self.rows, self.type, self.incomplete, self.differences = (
            rows,
            type,
            incomplete,
            differences,
        )
        self.row_names: Any = None
        prefix = "" if incomplete is None else "V"
        items = {f"{prefix}{j}": part + 1 for j, part in enumerate(rows, 1)}
        reach = dict.fromkeys(
            ["V*", "inds"] if prefix else [f"{d}*" for d in range(1, 10)], Part.WHOLE
        )
        super().__init__(
            lambda: AttributedList(items, type=type, incomplete=incomplete),
            own=lambda: [*(Defect(id_, reach) for id_ in differences), *others],
        )

    @property
    def longest(self) -> int:
        return max(map(len, self.rows))


def cvsegments(
    rounding: Rounding,
    N: int,
    k: int | None = None,
    length_seg: int | None = None,
    nrep: int = 1,
    type: str = "random",
    stratify: Any = None,
    *,
    seed: Any = None,
    as_r: bool = False,
) -> ExpectedSegments:
    kind, groups = matching_option(type, TYPES), N // nrep
    count = int(k or 0) if length_seg is None else math.ceil(N / length_seg)
    if N % nrep:
        raise Refusal("does not divide")
    if count > groups:
        raise Refusal("Cannot split", "P23")
    length = length_seg if length_seg and nrep == 1 else math.ceil(groups / count)
    short = count * length - groups
    if kind == "random" and seed is None:
        raise NoReference("Random segments need a seed.")
    stream = stream_of(seed) if kind == "random" else None
    differences, others = [], []
    if stratify is not None:
        strata, defects = _strata(stratify)
        members = _stratified(strata, count, kind, stream, as_r)
        if stream:
            differences.append("P21")  # R does not shuffle within a stratum
        if "P22" in defects or (stream and length == 1):
            differences.append("P22")  # R loses a stratum, or merges segments of one row
        if stream and length == 1 and nrep > 1:
            others.append(Defect("P22", r_error="dims contain missing"))
        others += [Defect(id_, r_error=words) for id_, words in defects.items()]
    elif kind == "consecutive":
        members = np.array_split(np.arange(groups), count)
    else:
        order = stream.sample(groups) if stream else np.arange(groups)
        members = [order[j::count] for j in range(count)]
    if short >= count and (kind == "consecutive" or stratify is not None):
        differences.append("P20")
        others.append(Defect("P20", r_error="negative|non-empty|number of rows"))
    if short > count:
        others.append(Defect("P20", {"value@incomplete": True}))
    rows = [(part[:, None] * nrep + np.arange(nrep)).ravel() for part in members]
    label = "leave-one-out" if length == 1 else kind
    return ExpectedSegments(rows, label, min(short, count), tuple(differences), tuple(others))


def fac2seg(rounding: Rounding, fac: Any) -> ExpectedSegments:
    groups = _by_level(fac)
    used = [rows for rows in groups if len(rows)]
    found = ExpectedSegments(used, None, differences=("P24",) if len(used) < len(groups) else ())
    found.row_names = names_of(fac.index) if isinstance(fac, pd.Series) else None
    return found


def segments_for(
    row_names: list[str], segments: Any, segment_type: str, length_seg: int | None, seed: Any
) -> ExpectedSegments:
    n = len(row_names)
    if not isinstance(segments, ExpectedSegments) and np.isscalar(segments):
        return cvsegments(Rounding(), n, segments, length_seg, type=segment_type, seed=seed)  # type: ignore[arg-type]
    if isinstance(segments, ExpectedSegments):
        if segments.row_names not in (None, row_names):
            raise NoReference("The segments were made from rows with other labels.")
        given, made = segments.rows, segments
    else:
        parts = segments.values() if isinstance(segments, Mapping) else segments
        given = [np.array(sorted(x) if isinstance(x, set) else x, int, ndmin=1) for x in parts]
        made = ExpectedSegments([], None, differences=() if all(map(len, given)) else ("P24",))
    if sorted(np.concatenate(given)) != list(range(n)):
        raise Refusal("must be a partition|count from 1", "P24")
    rows = [part for part in given if len(part)]
    return ExpectedSegments(rows, made.type or "user supplied", made.incomplete, made.differences)


def _by_level(labels: Any) -> list[Array]:
    found = value_of(labels).as_factor()
    return [np.flatnonzero(found.values == j + 1) for j in range(len(found.levels or ()))]


def _strata(stratify: Any) -> tuple[list[Array], dict[str, str]]:
    """The rows of each stratum, and R's message, by difference, for labels that it cannot take."""
    if isinstance(stratify, list | tuple) and np.ndim(stratify[0]):
        return [np.array(rows) for rows in stratify], {}
    labels = value_of(stratify)
    if labels.levels is not None:
        return _by_level(stratify), {"P23": "not meaningful for factors|NA/NaN argument"}
    if ((labels.values < 1) | (labels.values % 1 != 0)).any():
        return _by_level(stratify), {"P22": "replacement|number of rows"}
    numbers = range(1, int(labels.values.max()) + 1)
    return [np.flatnonzero(labels.values == number) for number in numbers], {}


def _stratified(
    strata: list[Array], count: int, kind: str, stream: Twister | None, as_r: bool
) -> list[Array]:
    """The rows are listed stratum by stratum, and go to the segments in turn."""
    if stream:
        strata = [strata[j] for j in stream.sample(len(strata))]
        if not as_r:  # R leaves the rows of a stratum in their order (P21)
            strata = [rows[stream.sample(len(rows))] for rows in strata]
    listed = np.concatenate(strata)
    segments_in_turn = [listed[j::count] for j in range(count)]
    if stream:
        segments_in_turn = [hand[stream.sample(len(hand))] for hand in segments_in_turn]
        return [segments_in_turn[j] for j in stream.sample(count)]
    if kind == "interleaved":
        return segments_in_turn
    # Each segment keeps its number of a stratum's rows, but takes neighbours.
    segment_of_row, start = np.empty(len(listed), int), 0
    for rows in strata:
        segment_of_row[rows] = np.sort(np.arange(start, start + len(rows)) % count)
        start += len(rows)
    return [np.flatnonzero(segment_of_row == j) for j in range(count)]
