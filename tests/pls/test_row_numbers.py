"""R's row numbers, indexes as segments, and labels that arrive in unusual containers."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from clustrd_py import ArgumentError, DataError, pls, read_r
from clustrd_py.plots.points import Points


@pytest.fixture(scope="module")
def saved():
    return read_r(Path(__file__).parents[1] / "rfiles" / "files" / "subsets.RData")


def test_a_subset_from_r_is_matched_with_its_whole_table(close, saved):
    air, early, formula = saved["air"], saved["early"], "Ozone ~ Wind + Temp"
    close(pls.plsr(formula, 2, data=early, subset=air.Temp > 80).coef().squeeze(), saved["hot"])
    by_index = pls.plsr(formula, 2, data=air, subset=early.index[early.Temp > 80])
    close(by_index.coef().squeeze(), saved["hot"])
    with pytest.raises(DataError, match="may count from 0"):
        pls.plsr(formula, 2, data=early.iloc[9:], subset=air.Temp[1:] > 80)


def test_a_restored_fit_takes_colours_for_the_whole_table(saved):
    air = saved["air"]
    months = Points.of_fit(saved["fit"]).each("col", air.Month)
    assert months.tolist() == air.Month[air.Ozone.notna()].tolist()


def test_a_model_without_rows_says_how_to_predict(saved):
    table = saved["air"].assign(Species="setosa")
    with pytest.raises(ArgumentError, match="predictors="):
        saved["bare"].predict(table)


def test_an_index_among_the_segments_holds_labels(close, mtcars):
    shuffled = mtcars.reset_index(drop=True).sample(frac=1, random_state=1)
    fit, groups = pls.plsr("mpg ~ wt + hp", 2, data=shuffled), shuffled.groupby("cyl")
    by_label, by_position = (pls.crossval(fit, g) for g in (groups.groups, groups.indices))
    close(by_label.validation.PRESS, by_position.validation.PRESS)


def test_an_arrow_table_keeps_a_stored_index(close, mtcars):
    table, light = pa.table(mtcars.sample(frac=1, random_state=1)), mtcars.wt < 3.5
    expected = pls.plsr("mpg ~ wt + hp", 2, data=mtcars[light])
    close(pls.plsr("mpg ~ wt + hp", 2, data=table, subset=light).coef(), expected.coef())


def test_a_list_of_rows_is_matched_by_name(close, mtcars):
    fit = pls.plsr("mpg ~ wt + hp", 2, data=mtcars)
    rows = [mtcars.iloc[0][["hp", "wt"]], mtcars.iloc[1][["wt", "hp"]]]
    close(fit.predict(rows), fit.fitted_values[:2])


def test_divisors_may_have_the_names_of_a_transformed_matrix(close, mtcars):
    data = {"X": mtcars[["wt", "hp"]], "y": mtcars.mpg}
    by_name = pls.plsr("y ~ log(X)", 1, data=data, scale=np.log(data["X"]).std()[::-1])
    close(by_name.coef(), pls.plsr("y ~ log(X)", 1, data=data, scale=True).coef())
