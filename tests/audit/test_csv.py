"""What a CSV file loses or garbles. tables/make-csv-fits.R makes the fits."""

from pathlib import Path

import pandas as pd
import pytest

import parity
from clustrd_py import ClustrdError, datasets, pls, read_r
from parity.auditing.text_tables import Layout, with_types

FITS = Path(__file__).with_name("tables") / "csv-fits.rds"
DATA = FITS.with_suffix(".csv")


def audited(fit, data=DATA):
    return parity.audit(FITS, fit=fit, data=data).fits[0]


def partition(file, **options):
    return parity.audit(file, labels="Species", method="RKM", ndim=2, starts=0, **options).fits[0]


@pytest.fixture
def rounded(tmp_path):
    table = pd.read_csv(DATA, index_col=0, dtype={"code": str})
    table.round(2).to_csv(tmp_path / "rounded.csv")
    return tmp_path / "rounded.csv"


def test_a_shift_within_coarse_digits_does_not_pass():
    found = audited("shifted")
    assert found.verdict == "not checked"
    assert "few digits of 'flag'" in found.headline


@pytest.mark.parametrize("fit", ["plain", "caret"])
def test_the_headline_says_when_the_digits_are_the_fits_own(fit, rounded):
    found = audited(fit, rounded)
    assert found.verdict == "reproduced"
    assert "own values of 'a'" in found.headline
    assert "fit's own" in str([found.notes, found.not_checked]) or found.kind.startswith("clus")
    assert "data given" not in str([found.notes, found.not_checked])


@pytest.mark.parametrize("fit", ["caret", "caret_bare", "bare", "size"])
def test_a_gross_forgery_is_not_put_down_to_the_file(fit, rounded):
    assert audited(f"{fit}_forged", rounded).verdict == "does not hold"
    assert audited(fit, rounded).verdict != "does not hold"


@pytest.mark.parametrize("fit", ["dose", "size_kept", "spelt", "caret", "caret_bare"])
def test_levels_are_taken_from_the_fit(fit):
    assert audited(fit).verdict == "reproduced"


@pytest.mark.parametrize("fit", ["plain", "caret"])
def test_a_sorted_file_is_matched_by_its_row_names(fit, rounded):
    pd.read_csv(rounded, index_col=0).sort_values("y").to_csv(rounded)
    assert audited(fit, rounded).verdict == "reproduced"
    pd.read_csv(DATA, index_col=0).sort_values("y").to_csv(rounded)
    assert audited("caret_bare", rounded).verdict == "reproduced"


def test_a_lost_order_of_levels_is_named():
    found = audited("size")
    assert found.verdict == "not checked"
    assert "order of the levels of 'size'" in found.headline


def test_spellings_of_one_number_stay_distinct(tmp_path):
    table, names = datasets.load("iris"), ["1.1", "1.2", "1.10"]
    table["Species"] = table.Species.cat.rename_categories(names)
    table.to_csv(tmp_path / "a.csv", index=False)
    assert partition(tmp_path / "a.csv").derived["size"] == dict.fromkeys(names, 50)
    typed = with_types(pd.DataFrame({"code": names, "x": names}), Layout(), ["code"])
    assert typed.nunique().tolist() == [3, 2]


@pytest.mark.parametrize("first", ["name", ""])
def test_stray_quotes_are_refused(first, tmp_path):
    text = datasets.load("iris").rename(index="n{}".format).rename_axis(first).to_csv()
    (tmp_path / "a.csv").write_text(text.replace("n20,", '"n20,').replace("n30,", 'n30",'))
    with pytest.raises(ClustrdError, match="line breaks and separators"):
        partition(tmp_path / "a.csv", row_names=first or None)


def test_a_missed_separator_is_named(tmp_path):
    table = datasets.load("iris").rename(columns=lambda x: x if x == "Species" else f"{x}, cm")
    table.to_csv(tmp_path / "a.csv", sep=";", decimal=",", index=False)
    with pytest.raises(ClustrdError, match="sep=';'"):
        partition(tmp_path / "a.csv", decimal=",")
    assert len(partition(tmp_path / "a.csv", decimal=",", sep=";").derived["size"]) == 3


def test_a_saved_fit_without_raw_columns_asks_for_data():
    with pytest.raises(ClustrdError, match=r"lacks the raw columns.*data="):
        read_r(FITS)["both"].update(ncomp=1)
    with pytest.raises(ClustrdError, match="Pass the table by name"):
        pls.plsr("mpg ~ wt", datasets.load("mtcars"))
