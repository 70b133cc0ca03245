"""Four of R's own data sets, and the ten example sets of clustrd and pls."""

from pathlib import Path

import pandas as pd

from clustrd_py.arguments import choice
from clustrd_py.datasets.catalogue import CATALOGUE
from clustrd_py.datasets.download import DatasetUnavailableError, locate
from clustrd_py.rfiles import read_r

__all__ = ["DatasetUnavailableError", "available", "load"]


def load(name: str) -> pd.DataFrame:
    """A fresh copy of a data set, as R's ``data(name)`` gives it. ``available()`` lists them.

    iris, USArrests, mtcars and quakes come with the package. The others are downloaded on first
    use, unless the environment variable ``CLUSTRD_PY_DATA`` names a folder that holds their files.
    ``DatasetUnavailableError`` says what to do when neither works.
    """
    name = choice("name", name, CATALOGUE)
    dataset = CATALOGUE[name]
    if dataset.sha256 is None:
        return read_r(Path(__file__).with_name("bundled") / dataset.file)
    return read_r(locate(dataset))[name]


def available() -> pd.DataFrame:
    """One row for each data set: its R package, whether it is bundled, its content and credit."""
    rows = [(d.package, d.sha256 is None, d.content, d.credit) for d in CATALOGUE.values()]
    names = pd.Index(list(CATALOGUE), name="name")
    return pd.DataFrame(rows, names, ["package", "bundled", "content", "credit"])
