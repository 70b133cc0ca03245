"""What the stored cases cannot ask R: refusals, and Python's kinds of data."""

import numpy as np
import pandas as pd
import pytest

from clustrd_py import ArgumentError, DataError, RDifferenceWarning, pls
from clustrd_py.rbase.syntax import deparse, parse


@pytest.mark.parametrize(
    ("text", "as_r_prints_it"),
    [
        ("I(x^2+1e-3*(a-b)/100000)", "I(x^2 + 0.001 * (a - b)/1e+05)"),
        ("poly(x,degree=2L)", "poly(x, degree = 2)"),
        ("log(`a b`,2)", "log(`a b`, 2)"),
        ("X[,1:3]", "X[, 1:3]"),
        ("I(-a>=2&!`b`)", "I(-a >= 2 & !b)"),
        ("I(x**2 == 'u')", 'I(x^2 == "u")'),
    ],
)
def test_terms_are_named_as_in_r(text, as_r_prints_it):
    assert deparse(parse(text)) == as_r_prints_it


@pytest.mark.parametrize(
    ("right", "words"),
    [
        ("system('ls')", "system is not allowed"),
        ("I(eval(a))", "eval is not allowed"),
        ("np.log(a)", "Did you mean 'log'"),
        ("offset(a) + pos", "offset is not allowed"),
        ("__import__('os')", "Cannot read the formula at"),
        ("d$a", r"at '\$a'"),
        ("a +", "ends too soon"),
        ("2 * a", r"inside I\(\)"),
        ("a^0.5", "whole number"),
        ("1", "no predictors"),
        ("log(f)", "needs numbers"),
        ("log(a, 2, 3)", "arguments of log are x, base"),
        ("poly(l, 2)", "below the 2 distinct"),
        ("cbind(a, pos)[, 0]", "count from 1 to 2"),
        ("cbind(a, pos)[1:3, ]", "only columns"),
        ("relevel(f, 'x')", "not among the levels"),
        ("I(1:1e9)", "at most"),
        ("(" * 500 + "a" + ")" * 500, "nested too deeply"),
    ],
)
def test_anything_else_is_refused_by_name(mixed, right, words):
    with pytest.raises(ArgumentError, match=words):
        pls.plsr(f"y ~ {right}", data=mixed)


@pytest.mark.parametrize("infinite", ["1/0", "1/(0:99)"])
def test_an_infinite_value_of_another_length_is_explained(mtcars, infinite):
    with pytest.raises(DataError, match="infinite"):
        pls.plsr(f"mpg ~ wt + scale({infinite})", data=mtcars)


@pytest.mark.parametrize(
    ("right", "terms"),
    [
        ("wt > 3", ["wt > 3", "log(hp)"]),
        (". + (wt > 3)", ["wt", "hp", "wt > 3", "log(hp)"]),
        (".:(wt > 3)", ["log(hp)", "wt:wt > 3", "wt > 3:hp"]),
    ],
)
def test_p66_update_keeps_a_comparison_apart_from_other_terms(mtcars, right, terms):
    # R's own update drops the brackets, and so fits the one term wt > 3 + log(hp).
    model = pls.plsr(f"mpg ~ {right}", 1, data=mtcars[["mpg", "wt", "hp"]])
    with pytest.warns(RDifferenceWarning, match="drops the brackets"):
        updated = model.update(". ~ . + log(hp)")
    assert (updated.terms, updated.differs_from_r) == (terms, ("P66",))


def test_thousands_of_terms(close):
    X = np.random.default_rng(1).normal(size=(8, 3_000))
    table = pd.DataFrame(X).add_prefix("x").assign(y=np.arange(8.0))
    expected = pls.kernelpls_fit(X, table.y, 2).coefficients
    close(pls.plsr("y ~ .", 2, data=table).coefficients, expected)
    close(pls.plsr(f"y ~ {' + '.join(table.columns[:-1])}", 2, data=table).coefficients, expected)
    with pytest.raises(ArgumentError, match="limit"):
        pls.plsr("y ~ .^2", 2, data=table)


@pytest.mark.parametrize(
    "convert",
    [
        lambda table: table.convert_dtypes(),
        lambda table: table.convert_dtypes(dtype_backend="pyarrow"),
        lambda table: table.astype(object),
        lambda table: table.to_dict("list"),
        lambda table: table.to_dict("series"),
        lambda table: table.to_records(index=False),
    ],
)
def test_any_kind_of_table_gives_the_same_model(close, mixed, convert):
    table = mixed[["y", "a", "pos", "k", "s", "l"]].copy()
    table.iloc[2, 1] = np.nan
    expected, model = (pls.plsr("y ~ .", 3, data=data) for data in (table, convert(table)))
    assert pls.prednames(model) == ["a", "pos", "k", "sA", "sb", "lTRUE"]
    close(model.coefficients, expected.coefficients)
    close(model.predict(convert(table)), expected.predict(table))


def test_a_matrix_may_be_a_frame_an_array_or_a_key(close, one):
    expected = pls.plsr("y ~ X", 2, data=one).coefficients
    for X in (one["X"], one["X"].to_numpy(), one["X"].to_numpy().tolist()):
        close(pls.plsr("y ~ X", 2, data={"X": X, "y": one["y"]}).coefficients, expected)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda t: t.assign(wt=t.wt.astype(str)), "'wt' holds numbers stored as text"),
        (lambda t: t.assign(mpg=t.mpg.astype(str)), "'mpg' holds numbers stored as text"),
        (lambda t: t.reset_index(), "identifier"),
        (lambda t: t.assign(wt=t.wt.where(t.wt < 5.4, np.inf)), "'wt'.*infinite in row 'Lincoln"),
        (lambda t: t.assign(wt=np.nan), "0 remain. wt is missing"),
        (lambda t: pd.concat([t, t.wt], axis=1), "several columns named 'wt'"),
        (lambda t: t.rename(columns={"mpg": "MPG"}), "Did you mean 'MPG'"),
        (lambda t: t.assign(mpg=t.mpg > 20).astype({"mpg": "category"}), "use plsda"),
        (lambda t: t * 1e-200, "range of floats"),
        (lambda t: t * 1e100, "range of floats"),
        (lambda t: {"mpg": t.mpg, "wt": t.wt[::-1], "hp": t.hp.to_numpy()}, "another order"),
        (lambda t: {"mpg": t.mpg, "wt": t.wt[1:]}, "wt has 31 rows"),
    ],
)
def test_bad_data_are_explained(mtcars, change, words):
    with pytest.raises(DataError, match=words):
        pls.plsr("mpg ~ .", 1, data=change(mtcars))


def test_a_removed_column_may_hold_anything(mtcars):
    table = mtcars.reset_index(names="car").assign(day=pd.Timestamp("2020-01-01"))
    model = pls.plsr("mpg ~ . - car - day", 2, data=table)
    assert model.terms == list(mtcars.columns[1:])
    assert model.predict(mtcars).shape == (32, 1, 2)


def test_a_nan_that_a_function_makes_is_reported(mtcars):
    with pytest.warns(UserWarning, match=r"sqrt\(wt - 1.6\) is not a number in row 'Lotus"):
        assert pls.plsr("mpg ~ sqrt(wt - 1.6)", data=mtcars).nobj == 31


def test_subset_flags_are_matched_by_label(mtcars):
    model = pls.plsr("mpg ~ .", 2, data=mtcars, subset=(mtcars.am == 1)[::-1])
    assert list(model.scores.index) == list(mtcars.index[mtcars.am == 1])


@pytest.mark.parametrize(
    ("subset", "words"),
    [
        ([-1, 2], "from 0 to 31"),
        ([True], "1 flags for 32"),
        ([0, 1] * 16, "astype"),
        ("wt", "condition"),
    ],
)
def test_a_bad_subset_is_explained(mtcars, subset, words):
    with pytest.raises(ArgumentError, match=words):
        pls.plsr("mpg ~ .", data=mtcars, subset=subset)


def test_a_reference_from_a_dict_is_remembered(close, spectra):
    X, reference = spectra["X"].to_numpy(), np.arange(7.0) ** 2
    model = pls.plsr("y ~ msc(X, ref)", 2, data={"X": X, "y": spectra["y"], "ref": reference})
    close(model.model_matrix({"X": X[:2]}), pls.msc(X[:2], reference))


def test_a_gap_spoils_only_its_own_cell_of_a_transform(close, spectra):
    X = spectra["X"].to_numpy(copy=True)
    X[0, 2] = np.nan
    corrected = pls.msc(X)
    assert np.isnan(corrected).sum().sum() == np.isnan(pls.stdize(X)).sum().sum() == 1
    without = pls.msc(np.delete(X[:1], 2, axis=1), corrected.reference.drop(2))
    close(corrected.iloc[:1].drop(columns=2), without)
