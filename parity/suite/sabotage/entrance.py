"""Ways to break a function as it is called: it is given something else, or it fails."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import DataError
from parity.calls.call import Stream
from parity.calls.steps import Step

Arguments = dict[str, Any]

# These change no result, or are meant to give R's.
_LEFT_ALONE = ("as_r", "n_jobs", "trace")
_OTHER_OPTIONS = (
    ("RKM", "FKM"), ("mixedRKM", "mixedFKM"), ("clusCA", "iFCB", "MCAk"), ("varimax", "promax"),
    ("asw", "ch", "crit"), ("full", "low"), ("CV", "LOO"), ("omit", "exclude"),
    ("random", "consecutive", "interleaved"), ("randomization", "onesigma"),
    ("kernelpls", "simpls", "oscorespls", "widekernelpls"), ("svdpc", "cppls"), ("train", "test"),
)  # fmt: skip
_NEXT_OPTION = {
    a: b for row in _OTHER_OPTIONS for a, b in zip(row, (*row[1:], row[0]), strict=True)
}


@dataclass(frozen=True)
class Sabotage:
    """``change`` takes the arguments of ``step``, and gives those that the port gets."""

    kind: str
    target: str
    step: Step
    change: Callable[[Arguments], Arguments]


def at_entrance(last: Step) -> Iterator[Sabotage]:
    for step in last.chain():
        yield Sabotage("an unrelated error", step.function.name, step, _fail)
        defaults = _defaults(step)
        flags = {name: value for name, value in defaults.items() if isinstance(value, bool)}
        for name, value in (flags | step.arguments).items():
            if name in _LEFT_ALONE or isinstance(value, Step):
                continue
            target = f"{step.function.name}({name})"
            # With no seed the port picks one, and the sabotage could not be repeated.
            if name in step.arguments and name != "seed":
                yield Sabotage("an argument ignored", target, step, _ignoring(name, defaults))
            for kind, other in _other_values(value):
                yield Sabotage(kind, target, step, _replacing(name, other))


def _fail(arguments: Arguments) -> Arguments:
    raise DataError("The moon is in the wrong phase.")


def _defaults(step: Step) -> Arguments:
    if step.function.python is None:
        return {}
    try:
        parameters = inspect.signature(step.function.python).parameters.values()
    except ValueError:  # a built-in
        return {}
    return {p.name: p.default for p in parameters if p.default is not p.empty}


def _ignoring(name: str, defaults: Arguments) -> Callable[[Arguments], Arguments]:
    if name in defaults:
        return _replacing(name, defaults[name])
    return lambda arguments: {key: value for key, value in arguments.items() if key != name}


def _replacing(name: str, value: Any) -> Callable[[Arguments], Arguments]:
    return lambda arguments: arguments | {name: value}


def _other_values(value: Any) -> Iterator[tuple[str, Any]]:
    changed = "an argument changed"
    if isinstance(value, bool):
        yield changed, not value
    elif isinstance(value, int):
        yield from ((changed, value + step) for step in (1, -1))
    elif isinstance(value, float):
        yield changed, 0.8 * value or 0.2
    elif isinstance(value, Stream):
        yield changed, value.seed + 1
    elif isinstance(value, str) and value in _NEXT_OPTION:
        yield changed, _NEXT_OPTION[value]
    elif isinstance(value, list | tuple | range) and len(value) > 1:
        yield from ((changed, list(other)) for other in (value[::-1], value[:-1]))
    elif isinstance(value, pd.DataFrame | pd.Series | np.ndarray | dict):
        for kind, change in _OF_TABLES:
            yield kind, _each_table(value, change)


def _each_table(value: Any, change: Callable[[pd.DataFrame], pd.DataFrame]) -> Any:
    if isinstance(value, dict):
        return {name: _each_table(part, change) for name, part in value.items()}
    if np.ndim(value) not in (1, 2) or len(value) < 2:
        return value
    table = change(pd.DataFrame(value).copy())
    table = table if np.ndim(value) == 2 else table.iloc[:, 0]
    return table if isinstance(value, pd.DataFrame | pd.Series) else table.to_numpy()


def _reversed_column(at: int) -> Callable[[pd.DataFrame], pd.DataFrame]:
    def change(table: pd.DataFrame) -> pd.DataFrame:
        table.isetitem(at % table.shape[1], table.iloc[::-1, at].array)
        return table

    return change


def _rescaled(table: pd.DataFrame) -> pd.DataFrame:
    for at in np.flatnonzero([dtype.kind == "f" for dtype in table.dtypes]):
        table.isetitem(at, table.iloc[:, at] * (1.5 + at % 2))
    return table


_OF_TABLES: tuple[tuple[str, Callable[[pd.DataFrame], pd.DataFrame]], ...] = (
    ("rows dropped", lambda table: table.iloc[::2]),
    ("rows dropped", lambda table: table.iloc[:-1]),
    ("rows permuted", lambda table: table.iloc[::-1]),
    ("rows permuted", lambda table: table.iloc[::-1].set_axis(table.index)),
    ("a column reversed", _reversed_column(0)),
    ("a column reversed", _reversed_column(-1)),
    ("columns rescaled", _rescaled),
)
