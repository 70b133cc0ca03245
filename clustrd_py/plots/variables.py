"""An axis of variables: their positions, their names, or the wavelengths in their names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import choice
from clustrd_py.errors import ArgumentError
from clustrd_py.plots.points import Points
from clustrd_py.plots.style import literal_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Up to this many variables all have their names on the axis.
FEW = 30
# "900 nm", "X900", "msc(NIR)900.5 nm" or "1200 cm-1": a number, with a prefix or a unit.
_NUMBERED = re.compile(r"(.*?)(-?\d*\.?\d+(?:e[-+]\d+)?)(\D*|\s\D+?[-^]?1\W?)", re.DOTALL)


@dataclass(frozen=True)
class VariableAxis:
    """Where the variables stand on an axis, and the names for its ticks, if any."""

    positions: np.ndarray
    names: Sequence[Any] | None = None
    title: str = "variable"
    every_name: bool = False

    @classmethod
    def of(cls, names: Sequence[Any], labels: Any, pretty: bool) -> "VariableAxis":
        """The axis for R's ``labels`` and ``pretty.xlabels``. A few variables are named anyway."""
        counted = np.arange(1, len(names) + 1)
        if labels is None or isinstance(labels, bool):
            return cls(
                counted, names if (len(names) <= FEW if labels is None else labels) else None
            )
        if not isinstance(labels, str):
            names = list(
                Points(pd.Index(names), are_rows=False).each("labels", labels, "variables")
            )
        elif choice("labels", labels, ("names", "numbers")) == "numbers":
            numbers, unit = _numbers_in(names)
            if pretty:
                return cls(np.array(numbers, float), title=unit or "variable")
            names = numbers
        return cls(counted, names, every_name=not pretty)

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
    crowded = len(shown) * (max(map(len, shown)) + 1) > 11 * ax.bbox.width / ax.figure.dpi
    slant: Any = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    ax.set_xticks(np.add(places, 1), shown, fontsize="small", **slant)


def _numbers_in(names: Sequence[Any]) -> tuple[list[str], str]:
    """The number in each name, and their unit if they share one."""
    texts = list(map(str, names))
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
