import logging
from itertools import combinations
from types import SimpleNamespace

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.text import Text

from clustrd_py import cluspca, datasets
from clustrd_py.pls import plsr

matplotlib.use("Agg")


@pytest.fixture(autouse=True)
def quiet_figures(monkeypatch, caplog):
    """No plot may call ``show``, or make matplotlib complain."""
    monkeypatch.setattr(pyplot, "show", lambda *_, **__: pytest.fail("show was called"))
    yield
    pyplot.close("all")
    records = caplog.get_records("call")
    assert not [r for r in records if r.levelno >= logging.WARNING and "font" not in r.name]


def _marks(ax, gid):
    return [each for each in ax.get_children() if each.get_gid() == gid]


def _overlaps(ax):
    ax.figure.draw_without_rendering()
    boxes = {t.get_text(): Text.get_window_extent(t) for t in _marks(ax, "label")}
    return [(a, b) for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])]


@pytest.fixture(scope="session")
def read():
    """Reads back what a panel shows."""
    return SimpleNamespace(
        marks=_marks,
        xy=lambda ax, gid: np.vstack([line.get_xydata() for line in _marks(ax, gid)]),
        labels=lambda ax: {text.get_text(): text.xy for text in _marks(ax, "label")},
        ticks=lambda axis: [text.get_text() for text in axis.get_ticklabels()],
        legend=lambda ax: [text.get_text() for text in ax.get_legend().get_texts()],
        overlaps=_overlaps,
    )


@pytest.fixture(scope="session")
def arrests():
    return cluspca(datasets.load("USArrests"), 4, 3, nstart=5, seed=1)


@pytest.fixture(scope="session")
def cars():
    """Four numbers and four factors."""
    frame = datasets.load("mtcars")[["mpg", "hp", "wt", "qsec", "cyl", "gear", "am", "carb"]]
    return frame.astype(dict.fromkeys(frame.columns[4:], "category"))


@pytest.fixture(scope="session")
def spectra():
    rng = np.random.default_rng(1)
    wavelengths = np.arange(900, 1000, 2)
    peaks = np.exp(-(((wavelengths - np.array([[920], [950], [975]])) / 12) ** 2))
    amounts = rng.normal(size=(24, 3)) * [3, 2, 1]
    X = amounts @ peaks + 0.05 * rng.normal(size=(24, 50))
    y = amounts @ [0.2, -1, 2] + 0.1 * rng.normal(size=24)
    return {"NIR": pd.DataFrame(X, columns=[f"{w} nm" for w in wavelengths]), "y": y}


@pytest.fixture(scope="session")
def model(spectra):
    return plsr("y ~ NIR", 6, data=spectra, validation="LOO", jackknife=True)


@pytest.fixture(scope="session")
def two_responses():
    formula = "cbind(mpg, qsec) ~ wt + hp + disp + drat"
    return plsr(formula, 3, data=datasets.load("mtcars"), scale=True, validation="LOO")
