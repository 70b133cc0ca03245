"""A colour or a label lands on the point whose label it has."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from clustrd_py import DataError, cluspca, datasets, pls

IRIS = datasets.load("iris")
FORMULA = "Sepal.Length ~ Petal.Length + Petal.Width + Sepal.Width"


def groups(ax):
    return {line.get_label(): line.get_xydata() for line in ax.lines if line.get_gid() == "points"}


def texts(ax):
    return {text.get_text(): tuple(text.get_position()) for text in ax.texts}


@pytest.mark.parametrize("subset", [None, range(120), range(149, 20, -1), [*range(140), 0, 0]])
@pytest.mark.parametrize("gap", [False, True])
def test_colours_follow_the_rows(subset, gap):
    table = IRIS.copy()
    table.loc[[60] * gap, "Petal.Width"] = np.nan
    fit, species = pls.plsr(FORMULA, 2, data=table, subset=subset), IRIS.Species
    setosa = fit.scores[fit.scores.index < 50]
    for col in (species.sort_values(ascending=False), species.to_numpy(), pl.Series([*species])):
        assert np.array_equal(groups(pls.scoreplot(fit, col=col))["setosa"], setosa)
    shuffled = species.sort_values(ascending=False)
    assert np.array_equal(groups(fit.biplot(col=shuffled, xlabs=False))["setosa"], setosa)
    measured = groups(pls.predplot(fit, col=shuffled))["setosa"][:, 0]
    assert np.array_equal(measured, IRIS["Sepal.Length"][setosa.index])


def test_new_rows_and_plain_vectors():
    fit, new = pls.plsr(FORMULA, 2, data=IRIS), IRIS[::-7]
    found = groups(pls.scoreplot(fit, newdata=new, col=IRIS.Species))["setosa"]
    assert np.allclose(found, fit.scores.loc[new.index[new.index < 50]])
    measured = new["Sepal.Length"]
    ax = pls.predplotXy(measured, 2 * measured.sort_values(), col=IRIS.Species)
    assert np.array_equal(groups(ax)["setosa"], np.outer(measured[new.index < 50], [1, 2]))
    with pytest.raises(DataError, match="col lacks the rows 149"):
        pls.scoreplot(fit, newdata=new, col=IRIS.Species[:100])


def test_labels_follow_the_rows_and_the_variables():
    table = datasets.load("USArrests")[:8]
    fit = cluspca(table, 3, 2, nstart=1, seed=1)
    given = {"objlabs": table.index.to_series(), "attlabs": table.columns.to_series()}
    given = {name: labels.str.upper() for name, labels in given.items()}
    expected = texts(fit.plot(**{name: list(labels) for name, labels in given.items()}))
    assert texts(fit.plot(**{name: labels[::-1] for name, labels in given.items()})) == expected
    model = pls.plsr("Murder ~ .", 2, data=table)
    colours = pd.Series({"Comp 2": "red", "Comp 1": "blue"})
    ax = pls.loadingplot(model, labels=given["attlabs"][::-1], col=colours)
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["ASSAULT", "URBANPOP", "RAPE"]
    assert [line.get_color() for line in ax.lines if line.get_gid() == "curve"] == ["blue", "red"]
