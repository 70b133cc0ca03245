"""``parity.printed``: pasted text as the other side of a comparison."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from parity.comparing.pair import Pair
from parity.comparing.printed.cells import NumberReader, as_text, is_numeric
from parity.comparing.printed.layouts import layouts
from parity.comparing.printed.lines import is_cut_short, slices_of
from parity.comparing.printed.places import NoPlace, Places, Slices, places_of, with_labels
from parity.comparing.values import Array, labels_of
from parity.comparing.verdicts import FieldResult, Verdict
from parity.errors import UsageError


@dataclass(frozen=True)
class Printed:
    """A table that was read from ``text``."""

    text: str
    decimal: str | None
    slices: Slices = field(repr=False)

    def __array__(self, *_: Any, **__: Any) -> Any:
        raise UsageError(
            "A printed table can only be the second side, theirs, of compare_arrays or "
            "compare_signs."
        )


def printed(text: str, *, decimal: str | None = None) -> Printed:
    """Read a vector or a table as R prints it or a paper shows it, to compare with.

    Args:
        text: R's output, with or without the marks of knitr or reprex, or a table in Markdown or
            with tabs between its cells.
        decimal: the decimal mark, "." or ",". It is needed only where the text leaves it open.

    Returns:
        The second side for ``compare_arrays`` or ``compare_signs``. Each of its cells is matched
        to half a unit of its last digit.

    Examples:
        >>> import parity
        >>> parity.compare_arrays([0.504, 12.0], parity.printed("[1]  0.50 12.00")).ok
        True
        >>> parity.compare_arrays([0.506, 12.0], parity.printed("[1]  0.50 12.00")).ok
        False
    """
    if not isinstance(text, str):
        raise UsageError(f"text must be the printed table itself, not a {type(text).__name__}.")
    if decimal not in (None, ".", ","):
        raise UsageError(f"decimal must be '.' or ',', not {decimal!r}.")
    cut = is_cut_short(text)
    slices = [(label, layouts(lines, cut_short=cut)) for label, lines in slices_of(text)]
    return Printed(text, decimal, slices)


class Overlay:
    """A printed table laid over our array, of which it may cover only a part."""

    def __init__(self, ours: Any, table: Printed) -> None:
        self._values, axes = with_labels(ours)
        self._names = tuple(map(labels_of, axes))
        self._misfit = ""
        try:
            places = places_of(table.slices, axes)
        except NoPlace as reason:
            places, self._misfit = {}, str(reason)
        self._places: Places = {
            at: cell
            for at, cell in places.items()
            if not cell.is_blank or isinstance(self._values[at], str)
        }
        if places and not self._places:
            raise UsageError("There is nothing to compare: each printed cell is blank.")
        self._reader = NumberReader(self._places.values(), table.decimal)

    def numbers(self) -> tuple[Array, Array]:
        """Both sides in our shape, to be aligned. What is no printed number is a gap."""
        ours, theirs = np.full((2, *self._values.shape), np.nan)
        for at, cell in self._places.items():
            if is_numeric(self._values[at]):
                ours[at] = self._values[at]
                if not np.isnan(ours[at]) and (number := self._reader.number(cell)):
                    theirs[at] = np.nan if number.bound else number.value
        return Array("double", ours, self._names), Array("double", theirs, self._names)

    def as_printed(self, pair: Pair, name: str, tolerance: float, negligible: float) -> None:
        """Put both sides of the field as text, with ours in the cell's own words if they fit."""
        aligned = pair.ours[name].values.reshape(self._values.shape)
        ours, theirs = np.full((2, *aligned.shape), None)
        in_percent = []
        for at, cell in self._places.items():
            value = self._values[at]
            if is_numeric(value) and aligned[at] == -float(value) != 0:
                value = -value
            fits = self._reader.shows(cell, value, tolerance, negligible)
            own = as_text(value)
            # The text "0.5" is not the number, and must not come to read like it.
            unlike = f"{own} ({type(value).__name__})" if own == cell.text else own
            ours[at], theirs[at] = cell.text if fits else unlike, cell.text
            if not fits and "%" in cell.text and is_numeric(value):
                in_percent.append(self._reader.shows(cell, value / 100, tolerance, negligible))
        pair.ours[name] = Array("character", ours, self._names)
        pair.theirs[name] = Array("character", theirs, self._names)
        if in_percent and all(in_percent):
            pair.note(f"{name}: 50% stands for 0.5. Ours look like percentages: divide by 100.")
        if self._places and len(self._places) < self._values.size:
            pair.note(
                f"{name}: only {len(self._places):,} of our {self._values.size:,} values are "
                "printed. The others were not compared."
            )

    def worded(self, result: FieldResult) -> FieldResult:
        if self._misfit:
            return FieldResult(result.name, Verdict.DIFFERENT, detail=self._misfit)
        count = f"compared {len(self._places):,} of {self._values.size:,} values, as printed"
        said = [result.detail, count] if result.verdict.passes else [result.detail]
        detail = "; ".join(filter(None, said))
        return replace(result, error=None, tolerance=None, limit=None, detail=detail)


def overlays(ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Overlay]:
    """One for each printed table. In both dicts, its ``numbers`` take the place of the field."""
    found = {}
    for name, table in theirs.items():
        if isinstance(table, Printed):
            if name not in ours:
                raise UsageError(f"ours has no {name!r} to compare with the printed table.")
            found[name] = Overlay(ours[name], table)
            ours[name], theirs[name] = found[name].numbers()
    return found
