"""One printed cell: the number that it shows, and the values that would be printed so."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from parity.comparing.times import is_time, time_text
from parity.errors import UsageError

_NUMBER = re.compile(
    r"(?P<bound>[<>≤≥]?)=? ?(?P<sign>[-+\u2212\u2013]?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,]|['\u2019\u2009\u202f ](?=[0-9]{3}(?![0-9])))*)"
    r"(?:[eE](?P<power>[-+\u2212]?[0-9]{1,3}))? ?(?P<percent>%?)(?: ?\*{1,3}| \.)?"
)
_INFINITE = {"Inf": math.inf, "+Inf": math.inf, "-Inf": -math.inf, "\u2212Inf": -math.inf}
_GAPS = ("NA", "NaN", "<NA>")
_LEFT_BLANK = ("", "-", "--", "\u2013", "\u2014", ".")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
# A value on the very edge between two printed numbers may be rounded to either.
_LAST_BITS = Decimal(2) ** -50


@dataclass(frozen=True)
class PrintedCell:
    text: str
    line: int

    @property
    def is_blank(self) -> bool:
        return self.text in _LEFT_BLANK


@dataclass(frozen=True)
class PrintedNumber:
    """``bound`` is -1 for a number such as ``<2e-16``, and 1 for ``>100``."""

    value: Decimal
    half_unit: Decimal
    bound: int = 0

    def covers(self, value: Any, tolerance: float, negligible: float) -> bool:
        if math.isnan(value):
            return False
        excess = Decimal(int(value) if isinstance(value, Integral) else float(value)) - self.value
        if self.bound:
            return excess * self.bound >= -abs(self.value) * _LAST_BITS
        share = Decimal(tolerance) + (0 if isinstance(value, Integral) else _LAST_BITS)
        return abs(excess) <= self.half_unit + share * abs(self.value) + Decimal(negligible)


def is_number(text: str) -> bool:
    """Whether the text stands where a number would, as NA and Inf do too."""
    return text in _GAPS or text in _INFINITE or bool(_NUMBER.fullmatch(text))


def is_numeric(value: Any) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def unquoted(text: str) -> str:
    if not re.fullmatch(r'".*"', text):
        return text
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text[1:-1])


def as_text(value: Any) -> str:
    """One of our values, for a report or to set beside printed text."""
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    return "NA" if pd.isna(value) else time_text(value) if is_time(value) else str(value)


class NumberReader:
    """Reads the numbers of one table, whose other cells can settle what one of them means."""

    def __init__(self, cells: Iterable[PrintedCell], decimal: str | None) -> None:
        found = [match for cell in cells if (match := _NUMBER.fullmatch(cell.text))]
        # 1,234 and 1.234 could both be either, but neither 1.5 nor 1,234,567 can.
        settled = r"(?![1-9]\d{0,2}\.\d{3}$)[\d,]*\.\d*|\d+(,\d{3}){2,}"
        has_point = any(re.fullmatch(settled, match["digits"]) for match in found)
        self._decimal = decimal or ("." if has_point else None)
        numbers = (self._parsed(match) for match in found)
        self._finest = min((x.half_unit for x in numbers if x), default=Decimal(0))

    def number(self, cell: PrintedCell) -> PrintedNumber | None:
        """None for a word. A cell with digits must be one number, for certain."""
        match = _NUMBER.fullmatch(cell.text)
        if match and (number := self._parsed(match)):
            # In this notation only zero itself shows as zero, so its digits say nothing.
            is_zero = match["power"] and not number.value
            return PrintedNumber(number.value, self._finest) if is_zero else number
        if match:
            raise UsageError(
                f"Line {cell.line} of the printed table: cannot tell which mark is the decimal "
                f"one in {cell.text!r}. Give parity.printed decimal='.' or decimal=','."
            )
        if re.search(r"\d", cell.text) and not cell.text.startswith('"'):
            raise UsageError(
                f"Line {cell.line} of the printed table: {cell.text!r} is not one number, and "
                "ours has a number there. Leave one number in each cell."
            )
        return None

    def shows(self, cell: PrintedCell, value: Any, tolerance: float, negligible: float) -> bool:
        """Whether ``value`` could have been printed as this cell."""
        if pd.isna(value):
            return cell.text in _GAPS
        if not is_numeric(value):
            return as_text(value) == unquoted(cell.text) and cell.text != "<NA>"
        if cell.text in _INFINITE:
            return bool(value == _INFINITE[cell.text])
        number = self.number(cell)
        return number is not None and number.covers(value, tolerance, negligible)

    def _parsed(self, match: re.Match[str]) -> PrintedNumber | None:
        point = self._decimal or "."
        marks = "'\u2019\u2009\u202f " + {".": ",", ",": ".", None: ""}[self._decimal]
        whole, _, fraction = match["digits"].partition(point)
        grouped = re.fullmatch(rf"\d*|[1-9]\d{{0,2}}([{marks}]\d{{3}})+", whole)
        if not (grouped and re.fullmatch(r"\d*", fraction)):
            return None
        power = int((match["power"] or "0").replace("\u2212", "-")) - len(fraction)
        power -= 2 if match["percent"] else 0
        sign = "" if match["sign"] in "+" else "-"
        value = Decimal(f"{sign}{re.sub(r'[^0-9]', '', whole)}{fraction}e{power}")
        bound = {"<": -1, "≤": -1, ">": 1, "≥": 1, "": 0}[match["bound"]]
        return PrintedNumber(value, Decimal(f"5e{power - 1}"), bound)
