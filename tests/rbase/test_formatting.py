import math

import pytest

from clustrd_py.rbase.formatting import format_numbers


@pytest.mark.parametrize(
    ("numbers", "digits", "as_in_r"),
    [
        ([46.83, 51.54], 2, ["47", "52"]),
        ([46.83, 51.54, 1.08], 2, ["46.8", "51.5", "1.1"]),
        ([99.996, 0.5], 4, ["100.0", "0.5"]),
        ([100000], 7, ["1e+05"]),
        ([1e-5, 1], 4, ["1e-05", "1e+00"]),
        ([-0.0, math.nan, -math.inf], 4, ["0", "NaN", "-Inf"]),
    ],
)
def test_one_layout_for_all(numbers, digits, as_in_r):
    assert format_numbers(numbers, digits) == as_in_r
