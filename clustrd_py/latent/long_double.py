"""R's ``sum`` and ``colMeans`` as they round on Intel and AMD processors, on any processor.

R adds in a long double of 64 significant bits. Here that is two doubles, ``high + low``.
"""

from typing import Any

from clustrd_py.latent.lanes import repeated
from clustrd_py.rbase.compiled import inlined
from clustrd_py.rbase.lanes import power_of_two


@inlined
def two_sum(a: Any, b: Any) -> tuple[Any, Any]:
    """The rounded sum, and what the rounding lost (Knuth)."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


@inlined
def _rounded(values: Any, beside: Any, bits: int) -> Any:
    """To the last place of a number of the size of ``beside`` with this many significant bits."""
    shift = power_of_two(beside) * repeated(1.5 * 2.0 ** (53 - bits))
    return (values + shift) - shift


@inlined
def add(high: Any, low: Any, values: Any) -> tuple[Any, Any]:
    high, lost = two_sum(high, values)
    return high, _rounded(low + lost, high, 64)


@inlined
def mean(high: Any, low: Any, count: int) -> Any:
    """The quotient is rounded twice: to a long double, and then to a double."""
    n = repeated(count)
    quotient = high / n
    head = _rounded(quotient, quotient, 26)  # so that both products below are exact
    remainder = ((high - head * n) - (quotient - head) * n) + low
    return quotient + _rounded(remainder / n, quotient, 64)
