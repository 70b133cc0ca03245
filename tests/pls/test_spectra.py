"""Corrections of spectra, flat tables, matrix columns, drop=True and Kennard-Stone."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from clustrd_py import pls
from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.estimators import SNV, Detrend, SavGol
from parity.suite.families.pls import data

CURVES = data.spectra(1, 20, 15)


@pytest.mark.parametrize(("p", "n"), [(2, 5), (8, 101), (10, 101), (20, 201)])
def test_s7_savgol_keeps_a_polynomial_and_finds_its_derivatives(close, p, n):
    x = np.linspace(-1, 1, 301)
    for m, expected in enumerate([x**2, 2 * x, np.full(301, 2)]):
        close(pls.savgol(x**2, p, n, m, x[1] - x[0]).iloc[0], expected)


def test_a_gap_spreads_over_the_windows_that_hold_it():
    x = np.arange(15.0)
    x[7] = np.nan
    assert np.flatnonzero(pls.savgol(x, 2, 5).iloc[0].isna()).tolist() == [5, 6, 7, 8, 9]


@pytest.mark.parametrize(
    ("right", "words"),
    [
        ("savgol(X, 2, 4)", "must be odd"),
        ("savgol(X, 2, 17)", "at least 17 columns"),
        ("savgol(X, 1, 5, 2)", "at most the order"),
        ("savgol(X, w = 5)", "arguments of savgol are X, p, n, m, ts"),
        ("savgol(X, ts = 0)", "must not be 0"),
        ("detrend(X, 2)", "wav must hold one finite number for each of the 15"),
        ("snv(w)", "at least 2 columns"),
        ("snv(0 * X)", "flat spectrum"),
    ],
)
def test_a_correction_that_cannot_work_says_why(right, words):
    with pytest.raises((ArgumentError, DataError), match=words):
        pls.plsr(f"y ~ {right}", 2, data=CURVES)


def test_only_msc_is_learned_again_in_each_fold(close):
    assert pls.plsr("y ~ snv(savgol(X))", 2, data=CURVES).training.relearner() is None
    fit = pls.plsr("y ~ savgol(msc(X), 2, 5, 1)", 2, data=CURVES)
    held = pls.crossval(fit, 4, "consecutive").validation.pred[:5]
    close(held, fit.update(data=CURVES.iloc[5:]).predict(CURVES.iloc[:5]))


def test_the_estimators_are_the_functions(close):
    X, wav = CURVES["X"], pd.Series(np.arange(15.0) ** 2, CURVES["X"].columns)
    close(SNV().fit_transform(X), pls.snv(X))
    close(SavGol(2, 7, 1, 0.5).fit_transform(X), pls.savgol(X, 2, 7, 1, 0.5))
    close(Detrend(wav[::-1], 3, snv=False).fit_transform(X), pls.detrend(X, wav, 3, snv=False))


@pytest.mark.parametrize("right", ["X", "msc(X)", "savgol(snv(X), m = 1) + log(w)"])
def test_a_flat_table_is_matched_by_name(close, right):
    fit = pls.plsr(f"y ~ {right}", 2, data=CURVES)
    others = {"y": CURVES["y"], "w": CURVES["w"], "sample": "a"}
    for spectra in (CURVES["X"], CURVES["X"].add_prefix("X.")):
        flat = spectra.assign(**others).iloc[:, ::-1]
        close(fit.predict(flat), fit.fitted_values)
        close(fit.predict(flat.iloc[3]), fit.fitted_values[3:4])
        close(pls.RMSEP(fit, newdata=flat).val, pls.RMSEP(fit, "train").val)
        with pytest.raises(DataError, match=r"lacks the column '(X\.)?x3'"):
            fit.predict(flat.drop(columns=spectra.columns[2]))
    with pytest.raises(DataError, match="or its columns 'x1', 'x2'"):
        fit.predict(CURVES["X"].add_suffix(" nm").assign(**others))


def test_wavelengths_as_numbers_match_the_text_of_a_csv_header(close):
    X = CURVES["X"].set_axis(900 + 0.5 * np.arange(15), axis=1)
    fit = pls.plsr("y ~ snv(X)", 2, data={"y": CURVES["y"], "X": X})
    close(fit.predict(X.rename(columns="{:g}".format)), fit.fitted_values)


def test_a_flat_table_cannot_stand_for_two_matrices():
    table = pls.with_matrix(CURVES, W=CURVES["X"] ** 2)
    with pytest.raises(DataError, match="have columns of the same names"):
        pls.plsr("y ~ X + W", 2, data=table).predict(CURVES["X"])


def test_with_matrix_moves_the_columns_that_it_is_made_of(mtcars):
    table = pls.with_matrix(
        mtcars, size=mtcars[["wt", "disp"]], logs=np.log(mtcars[["hp", "qsec"]])
    )
    assert {"hp", "size", "logs"} <= set(table.columns.unique(0))
    assert not {"wt", "disp"} & set(table.columns.unique(0))
    assert table["mpg"].equals(mtcars["mpg"])
    assert len(pls.plsr("mpg ~ .", 1, data=table).Xmeans) == 12


def test_with_matrix_matches_rows_replaces_and_copies(mtcars):
    X = mtcars[["wt", "hp"]].to_numpy() * 2
    table = pls.with_matrix(pls.with_matrix(mtcars, X=X[:, :1]), X=X, Z=mtcars[["wt", "hp"]][::-1])
    X[:] = 0
    assert np.array_equal(table["X"], 2 * table["Z"])
    with pytest.raises(DataError, match="X has 3 rows, but data has 32"):
        pls.with_matrix(mtcars, X=X[:3])


def test_drop_keeps_the_rows(one, several):
    fit, both = pls.plsr("y ~ X", 3, data=one), pls.plsr("Y ~ X", 3, data=several)
    row = fit.predict(one.iloc[4:5], 2, drop=True)
    assert (row.name, row.to_dict()) == ("y", {4: fit.predict(one.iloc[4:5], 2).item()})
    pd.testing.assert_series_equal(fit.fitted(2, drop=True) + fit.resid(2, drop=True), one["y"])
    assert fit.fitted(drop=True).columns.tolist() == ["1 comps", "2 comps", "3 comps"]
    assert both.predict(several.iloc[:1], 2, drop=True).columns.tolist() == ["a", "b"]
    assert np.array_equal(both.coef([1, 3], drop=True)["b", "3 comps"], both.coefficients[:, 1, 2])
    assert fit.predict(one, comps=2, drop=True).shape == (12,)
    assert pls.plsr("y ~ w", data=one).coef(drop=True).index.tolist() == ["w"]


def test_drop_pads_what_was_excluded(mtcars):
    mtcars.loc["Valiant", "wt"] = np.nan
    fit = pls.plsr("mpg ~ wt + hp", data=mtcars, na_action="exclude")
    assert fit.resid(1, drop=True).isna().equals(mtcars["wt"].isna())


def test_s6_a_tie_goes_to_the_earlier_row_in_any_units():
    grid = np.indices((4, 4)).reshape(2, -1).T
    distances, chosen = cdist(grid, grid, "sqeuclidean"), [15, 0]
    while len(chosen) < 12:
        chosen.append(distances[chosen].min(axis=0).argmax())
    for X in (grid, 0.1 * grid + 7.3, grid + 1e9):
        for metric in ("euclid", "mahal"):
            assert pls.kennard_stone(X, 12, metric).model.tolist() == chosen


def test_equal_rows_are_each_chosen_once():
    assert pls.kennard_stone(np.ones((6, 2)), 5, "euclid").model.tolist() == [1, 0, 2, 3, 4]


def test_kennard_stone_makes_no_matrix_of_all_distances():
    angles = np.random.default_rng(1).uniform(0, 2 * np.pi, 8000)  # no row can be ruled out
    tracemalloc.start()
    split = pls.kennard_stone(np.column_stack([np.cos(angles), np.sin(angles)]), 4, "euclid")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 8000**2 / 3
    assert np.allclose(np.diff(np.sort(angles[split.model])), np.pi / 2, atol=0.01)


def test_kennard_stone_matches_groups_and_starts_by_label(mtcars):
    X, group = mtcars[["wt", "hp", "qsec"]], mtcars["carb"]
    split = pls.kennard_stone(X, 8, group=group[::-1], init=pd.Index(["Valiant", "Volvo 142E"]))
    assert set(group.iloc[split.model]) == {1, 2}
    assert not set(group.iloc[split.test]) & {1, 2}
    assert repr(pickle.loads(pickle.dumps(split))) == repr(split)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"k": 32}, "below 32"),
        ({"metric": "euclid", "scale": True}, "Give pc"),
        ({"pc": 12}, "at most 11"),
        ({"init": [32]}, "from 0 to 31"),
        ({"group": [1, 2]}, "group has 2 values"),
    ],
)
def test_s5_kennard_stone_ignores_no_argument(mtcars, options, words):
    with pytest.raises(ArgumentError, match=words):
        pls.kennard_stone(mtcars, **{"k": 5} | options)


def test_with_matrix_refuses_what_is_no_matrix(mtcars):
    with pytest.raises(DataError, match="NIR has no columns"):
        pls.with_matrix(mtcars, NIR=mtcars.filter(like="nm"))
    with pytest.raises(TypeError, match=r"NIR=table\[names\]"):
        pls.with_matrix(mtcars, NIR=["wt", "hp"])


def test_with_matrix_knows_its_columns_as_numbers():
    table = pd.DataFrame({"y": [1, 2], "900": [3, 4], "902": [5, 6]})
    joined = pls.with_matrix(table, NIR=table.iloc[:, 1:].rename(columns=int))
    assert joined.columns.unique(0).tolist() == ["y", "NIR"]


def test_kennard_stone_always_leaves_a_test_set(mtcars):
    with pytest.raises(ArgumentError, match="leave none to test"):
        pls.kennard_stone(mtcars, 20, group=mtcars["am"])
    with pytest.raises(TypeError, match=r"table\['am'\]"):
        pls.kennard_stone(mtcars, 20, group="am")


def test_wavelengths_as_text_are_called_that():
    with pytest.raises(ArgumentError, match="4 values as text"):
        pls.detrend([1, 2, 8, 4], ["900", "902", "904", "910"])


def test_a_matrix_whose_name_has_a_remark_may_come_flat(close):
    table = pls.with_matrix(CURVES[["y"]], **{"NIR (raw)": CURVES["X"]})
    fit = pls.plsr("y ~ snv(`NIR (raw)`)", 2, data=table)
    close(fit.predict(CURVES["X"]), fit.fitted())
