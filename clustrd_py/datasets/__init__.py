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

    Args:
        name: the name of the data set in R, such as "USArrests" or "gasoline".

    Returns:
        The data frame. One with a matrix column, such as ``NIR``, has two levels of column labels.

    Raises:
        DatasetUnavailableError: if the set is not on this machine and cannot be downloaded.

    Examples:
        >>> from clustrd_py import datasets
        >>> arrests = datasets.load("USArrests")
        >>> arrests.shape, arrests.columns.tolist()
        ((50, 4), ['Murder', 'Assault', 'UrbanPop', 'Rape'])
    """
    name = choice("name", name, CATALOGUE)
    dataset = CATALOGUE[name]
    if dataset.sha256 is None:
        return read_r(Path(__file__).with_name("bundled") / dataset.file)
    return read_r(locate(dataset))[name]


def available() -> pd.DataFrame:
    """The data sets that ``load`` knows.

    Returns:
        A row for each set, under its name. The columns are its R ``package``, whether it is
        ``bundled`` and so needs no download, its ``content``, and the ``credit`` for it.

    Examples:
        >>> from clustrd_py import datasets
        >>> datasets.available().query("bundled").index.tolist()
        ['iris', 'USArrests', 'mtcars', 'quakes']
    """
    rows = [(d.package, d.sha256 is None, d.content, d.credit) for d in CATALOGUE.values()]
    names = pd.Index(list(CATALOGUE), name="name")
    return pd.DataFrame(rows, names, ["package", "bundled", "content", "credit"])
