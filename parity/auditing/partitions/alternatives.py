"""The other options and columns under which a method could stop at a partition."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import pandas as pd

from clustrd_py import ClustrdError, remedies
from clustrd_py.cluster.methods.table import METHODS, methods_of
from parity.auditing.partitions.stopping import Stop

_ALPHAS = (0.5, 0.0, 1.0, 0.25, 0.75)
_MOST_DIMENSIONS, _MOST_COLUMNS, _MOST_CODES = 6, 40, 10
# Rounding that would move a larger share of the rows could explain any partition.
MOST_MOVED_BY_ROUNDING = 0.1


@dataclass(frozen=True)
class Alternative:
    """``words`` are the options as they are typed, and ``changes`` the arguments that differ."""

    words: str
    changes: Mapping[str, Any]
    frame: pd.DataFrame


def fitting_alternatives(stop: Stop, options: Mapping[str, Any]) -> tuple[list[Alternative], int]:
    """Those that fit, with the fewest changes first, and the number that were tried."""
    fitting, tried = [], 0
    for other in (*_other_options(stop), *_other_columns(stop)):
        try:
            found = Stop.of(other.frame, stop.labels, {**options, **other.changes})
        except ClustrdError:  # such as more dimensions than the data have
            continue
        tried += 1
        few = len(found.misplaced[0]) <= MOST_MOVED_BY_ROUNDING * len(stop.labels)
        if found.holds or (few and not found.beyond_rounding(whole_numbers=False)):
            fitting.append((not found.holds, len(other.changes), tried, other))
    return [entry[-1] for entry in sorted(fitting)], tried


def _other_options(stop: Stop) -> Iterator[Alternative]:
    method = stop.analysis.method
    own = {"method": method.name, "ndim": stop.d, **stop.analysis.options}
    choices: list[dict[str, Any]] = [{}]
    if method.reading == "categorical":
        # MCAk with a smaller alphak stops nearly anywhere, so that it fits says nothing.
        choices += [{"method": "clusCA"}, {"method": "iFCB"}, {"method": "MCAk", "alphak": 1.0}]
    else:
        usual = {METHODS[name].options["alpha"]: name for name in methods_of(method.function)}
        weights = [{"alpha": a, "method": usual.get(a, method.name)} for a in _ALPHAS]
        choices = [
            {**weight, "center": center, "scale": scale}
            for weight in [{}, *weights]
            for center, scale in product([True, False], repeat=2)
        ]
    seen: list[dict[str, Any]] = [{}]
    for choice, d in product(choices, [stop.d, *range(1, min(stop.k, _MOST_DIMENSIONS + 1))]):
        changes = {k: x for k, x in {**choice, "ndim": d}.items() if own.get(k) != x}
        if changes not in seen:
            seen.append(changes)
            # Another method stands for its alpha.
            said = {k: x for k, x in changes.items() if k != "alpha" or "method" not in changes}
            yield Alternative(remedies.options(**said), changes, stop.frame)


def _other_columns(stop: Stop) -> Iterator[Alternative]:
    frame, method = stop.frame, stop.analysis.method
    for name in frame.columns[:_MOST_COLUMNS]:
        yield Alternative(remedies.option("exclude", name), {}, frame.drop(columns=name))
    if method.reading != "mixed":
        return
    numbers = frame.select_dtypes("number")
    codes = [name for name, x in numbers.items() if x.nunique() <= _MOST_CODES and not any(x % 1)]
    for some in dict.fromkeys([tuple(codes), *((name,) for name in codes)] if codes else []):
        words = remedies.option("categorical", ",".join(map(str, some)))
        yield Alternative(words, {}, frame.astype(dict.fromkeys(some, "category")))
