"""Labels are matched or refused, whichever library holds them."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr

from clustrd_py import ArgumentError, ArgumentTypeError, DataError, pls

COLUMNS = ["wt", "hp", "qsec", "disp"]


@pytest.fixture
def X(mtcars):
    return mtcars[COLUMNS]


@pytest.fixture
def y(mtcars):
    return mtcars["mpg"]


def to_polars(frame):
    return pl.DataFrame({name: column.to_numpy() for name, column in frame.items()})


def by_dict(X, y):
    return pls.plsr("y ~ X", 2, data={"X": X, "y": y})


def by_matrices(X, y):
    return pls.kernelpls_fit(X, y, 2)


@pytest.mark.parametrize("fit", [by_dict, by_matrices])
def test_rows_are_matched(X, y, fit):
    pairs = [
        (X, y.sort_index()),
        (xr.DataArray(X), xr.DataArray(y.sort_index())),
        (X, y.reset_index(drop=True)),
        (to_polars(X), y),
        (X.set_axis([*"ab"] * 16), y.set_axis([*"ab"] * 16)),
        (X.set_axis(range(1, 33)), y.set_axis(map(str, range(1, 33)))[::-1]),
        (X.set_axis(range(31, -1, -1)), pl.Series(y.to_numpy())),
    ]
    for pair in pairs:
        hp = fit(*pair).coefficients.loc["hp"][0, 1]
        assert float(hp) == pytest.approx(-0.0249, abs=5e-5)


@pytest.mark.parametrize("fit", [by_dict, by_matrices])
def test_rows_that_do_not_match_are_refused(X, y, fit):
    with pytest.raises(DataError, match="lacks the row 'Volvo 142E'"):
        fit(X.iloc[1:], y.iloc[:-1])
    with pytest.raises(DataError, match="'b' repeats"):
        fit(X.set_axis([*"ab"] * 16), y.set_axis([*"ba"] * 16))
    X, y = X.reset_index(drop=True), y.reset_index(drop=True)
    with pytest.raises(DataError, match="lacks the row 31"):
        fit(X.iloc[1:], y.iloc[:-1])
    with pytest.raises(DataError, match="need not mean the same rows"):
        fit(X, y.sort_values())


def test_an_unused_entry_of_a_dict_has_no_say(close, X, y):
    data = {"other": y.set_axis(range(100, 132)), "X": X, "y": y[::-1]}
    close(pls.plsr("y ~ X", 2, data=data).coefficients, by_dict(X, y).coefficients)


@pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")
@pytest.mark.parametrize("model", [True, False])
def test_arguments_follow_the_rows(close, mtcars, X, y, model):
    given = {"weights": mtcars.carb, "Y_add": mtcars[["drat"]], "subset": mtcars.cyl > 4}
    arrays = {name: value.to_numpy() for name, value in given.items()}
    expected = pls.cppls("mpg ~ wt + hp + qsec", 2, data=mtcars, **arrays).coefficients
    shuffled = {name: value.sort_index() for name, value in given.items()}
    for changes in ({}, {"weights": mtcars.carb[mtcars.cyl > 4].sort_index()}):
        fit = pls.cppls("mpg ~ wt + hp + qsec", 2, data=mtcars, model=model, **shuffled | changes)
        close(fit.coefficients, expected)
        close(fit.update(data=mtcars).coefficients, expected)
    del shuffled["subset"], arrays["subset"]
    close(*(pls.cppls_fit(X, y, 2, **each).coefficients for each in (shuffled, arrays)))
    with pytest.raises(DataError, match="weights lacks the row 'Valiant'"):
        pls.cppls("mpg ~ wt", data=mtcars, weights=mtcars.carb.rename({"Valiant": "?"}))


def test_subset_as_an_index_holds_labels(mtcars):
    cars = mtcars.reset_index(drop=True)[::-1]
    heavy = cars.index[cars.wt > 3]
    assert pls.plsr("mpg ~ wt", data=cars, subset=heavy).scores.index.equals(heavy)
    with pytest.raises(DataError, match="need not mean"):
        pls.plsr("mpg ~ wt", data=cars[:20].reset_index(drop=True), subset=cars.wt > 3)


def test_segments_follow_the_labels_that_made_them(mtcars):
    cylinders = mtcars.cyl.sort_index()
    fit = pls.plsr("mpg ~ wt + hp", data=mtcars, validation="CV", segments=pls.fac2seg(cylinders))
    assert [set(mtcars.cyl.iloc[rows]) for rows in fit.validation.segments] == [{4}, {6}, {8}]
    strata = pls.cvsegments(32, 7, type="interleaved", stratify=cylinders.astype(str))
    for rows in pls.crossval(fit, strata).validation.segments:
        assert (mtcars.cyl.iloc[rows] == 6).sum() == 1


def test_columns_are_matched(close, X, y):
    means, spreads = X.mean()[::-1], X.std()[::-1]
    close(pls.stdize(X, means, spreads), (X - X.mean()) / X.std())
    close(pls.msc(X, means), pls.msc(X))
    close(pls.stdize(X).predict(to_polars(X[COLUMNS[::-1]])), pls.stdize(X))
    data = {"y": y, "X": X, "m": means, "s": spreads, "keep": means > 100}
    for given, usual in [
        ("stdize(X, m, s)", "stdize(X)"),
        ("scale(X, center = 1 * m)", "scale(X)"),
        ("msc(X, reference = m)", "msc(X)"),
        ("X[, keep]", "X[, c(2, 4)]"),
    ]:
        close(*(pls.plsr(f"y ~ {x}", 2, data=data).fitted_values for x in (given, usual)))
    close(*(pls.plsr("y ~ X", 2, data=data, scale=s).coefficients for s in (spreads, True)))
    with pytest.raises(DataError, match="scale lacks the column 'hp'"):
        pls.plsr("y ~ X", 2, data=data, scale=spreads.rename({"hp": "power"}))
    with pytest.raises(ArgumentError, match="same columns in different orders"):
        pls.plsr("y ~ I(X * Z)", 2, data=data | {"Z": X[COLUMNS[::-1]]})


@pytest.mark.parametrize("convert", [to_polars, xr.DataArray, pa.Table.from_pandas])
def test_new_columns_are_matched(close, X, y, convert):
    fit, new = by_dict(X, y), convert(X[COLUMNS[::-1]])
    close(fit.predict({"X": new}), fit.fitted_values)
    close(fit.predict(new), fit.fitted_values)
    close(fit.predict({"X": X.iloc[0][::-1]}), fit.fitted_values[:1])


def test_polars_and_arrow_keep_levels_and_gaps(close):
    numbers = np.random.default_rng(0).normal(size=(12, 3))
    columns = {
        "y": numbers[:, 0],
        "n": [None, *range(11)],
        "f": ["lo", "hi", "mid"] * 3 + ["lo", "hi", None],
        "s": ["b", "B", "a", "a"] * 3,
        "l": [True, None, *[True, False] * 5],
    }
    levels = ["mid", "lo", "hi"]
    frame = pd.DataFrame(columns).astype({"f": pd.CategoricalDtype(levels)})
    polars = pl.DataFrame(columns).cast({"f": pl.Enum(levels), "s": pl.Categorical})
    expected = pls.plsr("y ~ .", 2, data=frame)
    for table in (polars, pa.Table.from_pandas(frame), polars.to_dict()):
        fit = pls.plsr("y ~ .", 2, data=table)
        assert pls.prednames(fit) == ["n", "flo", "fhi", "sb", "sB", "lTRUE"]
        close(fit.predict(table), expected.predict(frame))
    spectra = pl.DataFrame({"y": numbers[:, 0], "X": numbers[:, 1:]})
    close(pls.plsr("y ~ X", data=spectra).scores, by_dict(numbers[:, 1:], numbers[:, 0]).scores)
    with pytest.raises(ArgumentTypeError, match="collect"):
        pls.plsr("y ~ .", data=polars.lazy())


def test_polars_needs_no_pyarrow():
    program = (
        "import sys; sys.modules['pyarrow'] = None; import polars as pl;"
        "from clustrd_py.pls import plsr, prednames;"
        "t = pl.DataFrame({'y': [1, 2, 4], 'f': [*'abb']}).cast({'f': pl.Enum([*'ba'])});"
        "print(*prednames(plsr('y ~ f', data=t)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "fa"


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
@pytest.mark.parametrize("rows", [range(1, 33), [f"car {i}" for i in range(32)]])
def test_the_row_names_of_a_csv_file_are_never_analysed(mtcars, y, read, rows):
    table = read(io.StringIO(mtcars.set_axis(rows).to_csv()))
    y = y.to_numpy()
    for analyse in (
        lambda: pls.plsr("mpg ~ .", 2, data=table),
        lambda: by_dict(table, y),
        lambda: by_matrices(table, y),
        lambda: pls.stdize(table),
    ):
        with pytest.raises(DataError, match="index_col=0"):
            analyse()
    assert pls.plsr("mpg ~ wt + hp", data=table).predict(table).shape == (32, 1, 2)
