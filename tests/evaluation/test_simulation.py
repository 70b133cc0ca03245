"""The page on choosing a method shows what its simulation gives."""

from pathlib import Path

import pytest

from benchmarks.choosing import CATEGORICAL, NUMERIC

PAGE = (Path(__file__).parents[2] / "docs" / "choosing.md").read_text("utf-8")
SCENARIOS = NUMERIC | CATEGORICAL


@pytest.mark.parametrize("name", ["B", "D", "F", "K"])
def test_a_row_of_the_page(name):
    (row,) = [line for line in PAGE.splitlines() if line.startswith(f"| {name} |")]
    shown = [float(cell) for cell in row.strip("| ").split(" | ")[5:]]
    assert SCENARIOS[name].recovery().tolist() == pytest.approx(shown, abs=0.0051)
