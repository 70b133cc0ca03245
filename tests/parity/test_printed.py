"""Printed tables: what R really printed (files/make.R), and what people paste."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from clustrd_py import read_r
from parity import ParityError, Verdict, compare_arrays, compare_rotation, compare_signs, printed

SAMPLES = read_r(Path(__file__).parent / "files" / "printed.rds")
PASTED = {
    "as it is": lambda text: text,
    "stripped": lambda text: "\n".join(map(str.rstrip, text.strip().splitlines())),
    "knitr": lambda text: "\n".join(f"## {line}" for line in text.splitlines()),
    "reprex": lambda text: "x\n" + "\n".join(f"#> {line}" for line in text.splitlines()),
    "indented": lambda text: "\r\n".join(f"    {line}" for line in ["> x", *text.splitlines()]),
}
LOADINGS = pd.DataFrame(
    [[0.5359, -0.4182], [0.5832, 0.188], [0.2782, 0.8728]],
    ["Murder", "Assault", "Urban Pop"],
    ["PC 1", "PC 2"],
)


def agrees(ours, text, **options):
    return compare_arrays(ours, printed(text, **options)).ok


@pytest.mark.parametrize("paste", PASTED)
@pytest.mark.parametrize("name", SAMPLES)
def test_what_r_printed(name, paste):
    value = SAMPLES[name]["value"]
    for text in map(PASTED[paste], SAMPLES[name]["text"]):
        report = compare_arrays(value, printed(text))
        report.assert_ok()
        shown = 30 if "more variables" in text else value.size  # a narrow tibble hides columns
        assert f"{shown} of {value.size} values" in report.fields["value"].detail
        backwards = value[::-1].to_numpy()
        assert not agrees(backwards, text)


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("0.5", 0.549, 0.551),
        ("0.50", 0.5049, 0.5051),
        ("0.12", 0.125, 0.12501),
        (".25", 0.2451, 0.2449),
        ("1.20e-05", 1.204e-5, 1.206e-5),
        ("-0.00", 0.004, -0.006),
        ("\u22121.5", -1.5, 1.5),
        ("1,234.5", 1234.54, 1.2345),
        ("1,234,567", 1234567.4, 1234568),
        ("12.5%", 0.1254, 12.5),
        ("<2e-16", 1e-30, 3e-16),
        ("< 0.001 ***", 0.0004, 0.0014),
        ("0.03*", 0.034, 0.036),
        ("NA", np.nan, 0.0),
        ("NaN", np.nan, np.inf),
        ("-Inf", -np.inf, np.inf),
        ("1e+308", 1e308, np.inf),
        ("0", 0.4, np.nan),
        ("1152921504606846977", 2**60 + 1, 2**60),
        ("[1] TRUE", True, 1),
        ('[1] "1.5"', "1.5", 1.5),
        ('[1] "NA"', "NA", None),
    ],
)
def test_a_cell_holds_to_its_last_digit(text, inside, outside):
    assert agrees(inside, text)
    assert not agrees(outside, text)


def test_zero_in_scientific_notation_is_no_wider_than_its_neighbours():
    assert agrees([1e-17, 1e-10], "[1] 0e+00 1e-10")
    assert not agrees([0.3, 1e-10], "[1] 0e+00 1e-10")


def test_a_comma_is_read_only_where_it_is_certain():
    assert agrees([1234, 0.5], "1,234 0.5")
    assert agrees([1.234, 1234.5], "1,234 1.234,5", decimal=",")
    assert agrees(1234, "1,234", decimal=".")
    for text in ("1,234 7", "1,234 2.500", "0,123 0.5", "1,5 0.5"):
        with pytest.raises(ParityError, match=r"Line 1 .*decimal"):
            agrees([1, 2], text)


@pytest.mark.parametrize(
    "text",
    [
        "\tPC 1\tPC 2\nMurder\t0.54\t-0.42\nAssault\t0.58\t0.19\nUrban Pop\t0.28\t0.87",
        "PC 1\tPC 2\nMurder\t0.54\t-0.42\nAssault\t0.58\t0.19\nUrban Pop\t0.28\t0.87",
        "| Crime | PC 2 | PC 1 |\n|---|--:|--:|\n| Urban Pop | **0.87** | 0.28 |\n"
        "| Murder | -0.42 | 0.54 |\n| Assault | 0.19 | 0.58 |",
        "Crime  PC 1  PC 2\nMurder 0.54 -0.42\nAssault 0.58 0.19\nUrban Pop 0.28 0.87",
        "Murder 0.54 -0.42\nAssault 0.58 0.19\nUrban Pop 0.28 0.87",
        "0.54 -0.42\n0.58 0.19\n0.28 0.87",
    ],
)
def test_tables_from_papers(text):
    assert "6 of 6 values" in str(compare_arrays(LOADINGS, printed(text)))
    for at in np.ndindex(3, 2):
        wrong = LOADINGS.copy()
        wrong.iloc[at] += 0.011
        assert not agrees(wrong, text)


def test_a_part_is_matched_by_its_labels_and_counted():
    text = "          PC 2\nUrban Pop 0.87\nAssault       "
    report = compare_arrays(LOADINGS, printed(text))
    assert report.ok
    assert "only 1 of our 6 values" in str(report)
    assert not agrees(LOADINGS.to_numpy(), text)
    assert "Did you mean 'Urban Pop'" in str(
        compare_arrays(LOADINGS, printed(text.replace("Pop", "Pep")))
    )


def test_no_values_are_lost_as_labels():
    assert not agrees([1.0, 2.0, 3.0], "[1] 1 2")
    assert agrees([1.0, 2.0, 3.0], '[1] 1 2\n [ reached getOption("max.print") -- omitted 1 ]')
    assert not agrees([[3.5, 4.5]], "1.5 2.5\n3.5 4.5")
    assert not agrees(pd.Series({"a": 9.0, "b": 2.0, "c": 3.0}), "a 1\nb 2\nc 3")
    assert not agrees([2.5, 4.5], "x\ty\n1.5\t2.5\n3.5\t4.5")


def test_row_numbers_count_from_one_in_r():
    table = pd.DataFrame({"x": np.arange(10.0)})
    assert agrees(table, "  x\n3 2\n4 3")
    assert agrees(table.iloc[::-1], "    x\n10  9\n9   8")
    assert agrees(table.iloc[2:4], "  x\n3 2\n4 3")
    with pytest.raises(ParityError, match="counts rows from 1"):
        agrees(table.iloc[2:], "  x\n4 3\n5 4")


def test_signs_are_shared_by_printed_and_other_arrays():
    theirs = {"loadings": printed("        PC 2\nMurder  0.42\nAssault -.19"), "scores": np.eye(2)}
    ours = {"loadings": LOADINGS, "scores": np.diag([1.0, -1.0])}
    assert compare_signs(ours, theirs).verdict is Verdict.ALIGNED
    assert not compare_signs(ours | {"scores": np.eye(2)}, theirs)
    assert compare_signs([1.04, -2.0], printed("[1] -1.0  2.0"))
    assert not compare_signs([1.04, 2.0], printed("[1] -1.0  2.0"))


def test_limits_widen_a_cell():
    assert compare_arrays([1.01], printed("1.000"), tolerance=0.02)
    assert compare_arrays([0.0], printed("1.2e-17"), negligible=1e-15)
    assert not compare_arrays([0.0], printed("1.2e-17"))


def test_a_plain_string_is_still_a_value():
    assert compare_arrays("[1] 0.5", "[1] 0.5")
    assert not compare_arrays(0.5, "[1] 0.5")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "holds no table"),
        ("[1] 1 2\n[4] 3", r"Line 2 .* begin with \[3\]"),
        ("a b\nx 1 2\ny 1.5\nz 1 2", "Line 3"),
        ("a\tb\n1\t2\n1", "Line 3 .* has 1 cells"),
        ("## [1] 1\nx\n## [1] 2", "Line 2 .* one output at a time"),
        ("a\tb\n1.2 (0.3)\t4", r"Line 2 .* not one number"),
    ],
)
def test_what_cannot_be_read_names_its_line(text, message):
    with pytest.raises(ParityError, match=message):
        agrees([1.0, 2.0], text)


def test_a_printed_table_is_only_ever_theirs():
    with pytest.raises(ParityError, match="second side"):
        compare_arrays(printed("1"), 1)
    with pytest.raises(ParityError, match="second side"):
        compare_rotation([[1.0]], printed("1"))
