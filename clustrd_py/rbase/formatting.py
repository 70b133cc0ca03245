"""R's ``format`` for numbers: one layout for a whole vector, with enough digits for each."""

import math
from collections.abc import Iterable


def format_numbers(numbers: Iterable[float], digits: int) -> list[str]:
    """``format(numbers, digits = digits, trim = TRUE)``."""
    values = [float(number) + 0.0 for number in numbers]
    finite = [value for value in values if math.isfinite(value)]
    shapes = [_significant_and_exponent(value, digits) for value in finite] or [(1, 0)]
    decimals = max(0, *(significant - exponent - 1 for significant, exponent in shapes))
    mantissa = max(significant for significant, _ in shapes) - 1
    fixed, scientific = f".{decimals}f", f".{mantissa}e"

    def width(layout: str) -> int:
        return max((len(format(value, layout)) for value in finite), default=0)

    layout = fixed if width(fixed) <= width(scientific) else scientific
    return [format_number(value, layout) for value in values]


def format_number(value: float, layout: str) -> str:
    """Python's ``format``, with R's words for what is not finite."""
    if math.isfinite(value):
        return format(value, layout)
    return "NaN" if math.isnan(value) else "Inf" if value > 0 else "-Inf"


def _significant_and_exponent(value: float, digits: int) -> tuple[int, int]:
    mantissa, exponent = f"{abs(value):.{digits - 1}e}".split("e")
    return max(len(mantissa.replace(".", "").rstrip("0")), 1), int(exponent)
