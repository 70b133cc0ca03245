"""The values that other starts give the best cell of a grid.

Without a seed R fits that cell twice, and saves the value of one fit beside the other (C27).
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

from clustrd_py import ClustrdError, tuneclus
from parity.auditing.clustering.reruns import Rerun

_MOST_STARTS, _FEWEST_RUNS, _MOST_RUNS = 20_000, 100, 1_000
_SAME = 1e-9
# A rare optimum may lie beyond those found: by their range, and by this share of their size.
_MARGIN = 0.1


@dataclass(frozen=True)
class CellValues:
    """``values`` are those of the runs made, and ``seed`` is that of a run with the saved one."""

    values: list[float]
    seed: int | None = None

    def excludes(self, value: float) -> bool:
        if self.seed is not None or len(self.values) < _FEWEST_RUNS:
            return False
        low, high = min(self.values), max(self.values)
        margin = high - low + _MARGIN * max(abs(low), abs(high))
        return not low - margin <= value <= high + margin

    def __str__(self) -> str:
        if self.seed is not None:
            return f"Other starts of that cell give the saved value, as with seed {self.seed}."
        if not self.values:
            return "We cannot search that cell."
        return (
            f"None of {len(self.values):,} searches of that cell gives the saved value: they "
            f"reach from {min(self.values):g} to {max(self.values):g}."
        )


def search_cell(
    cell: Rerun,
    distances: Sequence[str],
    value: float,
    seconds: float,
    as_r: Sequence[bool | str] = (True,),
) -> CellValues:
    """Each run has the author's number of starts. They end at the first that gives ``value``.

    The releases in ``as_r`` take turns.
    """
    runs = min(max(_MOST_STARTS // cell.arguments["nstart"], _FEWEST_RUNS), _MOST_RUNS)
    values, deadline = [], time.monotonic() + seconds
    for seed, release in zip(range(1, runs + 1), cycle(as_r)):
        for dst in distances:
            arguments = cell.changed(dst=dst, seed=seed, as_r=release).arguments
            try:
                values.append(tuneclus(cell.data, **arguments).critbest)
            except ClustrdError:
                continue
            if abs(values[-1] - value) <= _SAME * max(abs(value), 1):
                return CellValues(values, seed)
        if time.monotonic() > deadline:
            break
    return CellValues(values)
