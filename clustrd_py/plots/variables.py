"""An axis of variables: their positions, their names, or the wavelengths in their names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from clustrd_py.arguments import choice
from clustrd_py.errors import ArgumentError
from clustrd_py.plots.points import Points
from clustrd_py.plots.style import literal_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Up to this many variables all have their names on the axis.
FEW = 30
# A gap is this many times the shortest of the few steps before it, and of those after it.
_GAP, _NEIGHBOURS = 2.5, 5
# "900 nm", "X900", "msc(NIR)900.5 nm" or "1200 cm-1": a number, with a prefix or a unit.
_NUMBERED = re.compile(r"(.*?)(-?\d*\.?\d+(?:e[-+]\d+)?)(\D*|\s\D+?[-^]?1\W?)", re.DOTALL)


@dataclass(frozen=True)
class VariableAxis:
    """Where the variables stand on an axis, and the names for its ticks, if any."""

    positions: np.ndarray
    names: Sequence[Any] | None = None
    title: str = "variable"
    every_name: bool = False
    gaps: Sequence[int] = ()
    """The variables that come after a gap in the wavelengths."""

    @classmethod
    def of(cls, names: Sequence[Any], labels: Any, pretty: bool) -> "VariableAxis":
        """The axis for R's ``labels`` and ``pretty.xlabels``. A few variables are named anyway."""
        counted, gaps = np.arange(1, len(names) + 1), _gaps_in(names) if len(names) > FEW else ()
        if labels is None or isinstance(labels, bool):
            named = len(names) <= FEW if labels is None else labels
            return cls(counted, names if named else None, gaps=gaps)
        if not isinstance(labels, str):
            names = list(
                Points(pd.Index(names), are_rows=False).each("labels", labels, "variables")
            )
            gaps = gaps or (_gaps_in(names) if len(names) > FEW else ())
        elif choice("labels", labels, ("names", "numbers")) == "numbers":
            (numbers, unit), gaps = _numbers_in(names), _gaps_in(names)
            if pretty:
                return cls(np.array(numbers, float), title=unit or "variable", gaps=gaps)
            names = numbers
        return cls(counted, names, every_name=not pretty, gaps=gaps)

    def apply(self, ax: "Axes") -> None:
        """As in R the axis runs from the first variable to the last, even if that is downwards."""
        ax.xaxis.set_inverted(bool(self.positions[0] > self.positions[-1]))
        if self.names is None:
            ax.margins(x=0.01)
        else:
            name_ticks(ax, self.names, self.every_name)


def name_ticks(ax: "Axes", names: Sequence[Any], every_name: bool = False) -> None:
    """Name the positions 1, 2, ...: all of a few, and otherwise about ten."""
    step = 1 if every_name or len(names) <= FEW else len(names) // 10
    places = range(0, len(names), step)
    shown = [literal_text(names[at]) for at in places]
    # About 11 characters fit into an inch.
    room = ax.bbox.width / ax.figure.dpi / len(shown)
    slant: dict[str, Any] = {}
    if max(map(len, shown)) + 1 > 11 * room:
        slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        slant = slant if room > 0.2 else {"rotation": 90}
    ax.set_xticks(np.add(places, 1), shown, fontsize="small", **slant)


def broken(values: Any, gaps: Sequence[int]) -> np.ndarray:
    """``values`` with NaN in the gaps, where a line or a band then breaks."""
    return np.insert(np.asarray(values, float), list(gaps), np.nan, axis=0)


def _gaps_in(names: Sequence[Any]) -> list[int]:
    """A gap is a step backwards, or one that is much longer than the steps on both sides.

    So a change of resolution, as between two detectors, is not a gap.
    """
    try:
        steps = np.diff(np.array(_numbers_in(names)[0], float))
    except (ArgumentError, ValueError):
        return []
    if len(steps) < _NEIGHBOURS:  # too few to have a usual step
        return []
    lengths = np.pad(np.abs(steps), _NEIGHBOURS, constant_values=np.nan)
    least = np.fmin.reduce(sliding_window_view(lengths, _NEIGHBOURS), axis=1)
    usual = np.fmax(least[: len(steps)], least[_NEIGHBOURS + 1 :])
    backwards = steps * np.median(steps) < 0
    if backwards.mean() > 0.25:  # the numbers are in no order, so they are not wavelengths
        return []
    return (np.flatnonzero(backwards | ((np.abs(steps) > _GAP * usual) & (usual > 0))) + 1).tolist()


def _numbers_in(names: Sequence[Any]) -> tuple[list[str], str]:
    """The number in each name, and their unit if they share one."""
    texts = [str(name).replace("`", "") for name in names]  # as a formula quotes `900 nm`
    matches = [_NUMBERED.fullmatch(text) for text in texts]
    if None in matches:
        raise ArgumentError(
            f'labels="numbers" needs a number in each name, as in "900 nm", but one is '
            f'{texts[matches.index(None)]!r}. Use labels="names".'
        )
    numbers, units = [], set()
    for prefix, number, unit in (match.groups() for match in matches if match):
        # After a prefix, as in "NIR.900" or "band-7", a dot or a dash only joins the two.
        numbers.append(number.lstrip("-.") if prefix else number)
        units.add(unit.strip())
    return numbers, units.pop() if len(units) == 1 else ""
