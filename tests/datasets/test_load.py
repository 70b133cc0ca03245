import pandas as pd
import pytest

from clustrd_py import ArgumentError, datasets

BUNDLED = {"iris": (150, 5), "USArrests": (50, 4), "mtcars": (32, 11), "quakes": (1000, 5)}
EXAMPLES = {
    "bribery": (55, 11), "cmc": (1473, 10), "diamond": (308, 7), "hsq": (993, 32),
    "macro": (20, 6), "mybond": (26, 10), "gasoline": (60, 402), "mayonnaise": (162, 358),
    "oliveoil": (16, 11), "yarn": (28, 270),
}  # fmt: skip


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_sets_need_no_folder(name, tmp_path, monkeypatch):
    monkeypatch.setenv("CLUSTRD_PY_DATA", str(tmp_path))
    assert datasets.load(name).shape == BUNDLED[name]


@pytest.mark.needs_examples
@pytest.mark.parametrize("name", EXAMPLES)
def test_example_sets_match_their_hashes(name):
    assert datasets.load(name).shape == EXAMPLES[name]


@pytest.mark.needs_examples
def test_gasoline_works_as_in_r():
    gas = datasets.load("gasoline")
    assert gas.iloc[:50]["NIR"].shape == (50, 401)
    assert gas["NIR"].columns[0] == "900 nm"
    assert gas["octane"].iloc[:2].to_dict() == {"1": 85.3, "2": 85.25}


def test_labels_and_factors():
    iris = datasets.load("iris")
    assert isinstance(iris.index, pd.RangeIndex)
    assert iris["Species"].cat.categories.tolist() == ["setosa", "versicolor", "virginica"]
    assert datasets.load("USArrests").loc["Maryland"].tolist() == [11.3, 300, 67, 27.8]


def test_each_load_is_a_fresh_copy():
    cars = datasets.load("mtcars")
    cars.iloc[0, 0] = -1
    assert datasets.load("mtcars").iloc[0, 0] == 21


def test_a_misspelt_name():
    with pytest.raises(ArgumentError, match="Did you mean 'gasoline'"):
        datasets.load("gasolene")


def test_the_list_of_sets():
    listed = datasets.available()
    assert listed["bundled"].to_dict() == {name: name in BUNDLED for name in BUNDLED | EXAMPLES}
    assert "Anderson" in listed.loc["iris", "credit"]
