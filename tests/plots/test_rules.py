"""What holds for every plot."""

import io
import subprocess
import sys
from html import unescape
from re import findall

import matplotlib
import numpy as np
import pandas as pd

from clustrd_py import cluspca, cluspcamix, pls
from clustrd_py.plots.panels import figure_of

AWKWARD = ["$5 to $10", "_first", r"$\nosuch$", r"a\$b", "x^2_i"]


def texts_in_svg(drawn):
    figure = drawn if isinstance(drawn, matplotlib.figure.Figure) else figure_of(drawn)
    file = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(file, format="svg")
    return [unescape(text) for text in findall(r"<text[^>]*>([^<]*)</text>", file.getvalue())]


def test_names_are_shown_as_they_are():
    rng = np.random.default_rng(1)
    X = pd.DataFrame(rng.normal(size=(20, 5)), columns=AWKWARD)
    groups = np.resize(AWKWARD, 20)
    fit = cluspcamix(X.assign(f=groups), 3, 2, nstart=1, seed=1)
    model = pls.plsr("Y ~ X", 2, data={"X": X, "Y": X**2})
    for drawn in [
        fit.plot(1),
        model.plot("loadings"),
        model.plot("loadings", scatter=True, labels="names"),
        model.plot("validation"),
        model.plot("scores", col=groups),
        pls.loadingplot(X, range(1, 6)),
    ]:
        assert set(AWKWARD) <= set(texts_in_svg(drawn))
    shown = texts_in_svg(fit.plot(cludesc=True).figure)
    assert [shown.count(name) for name in AWKWARD] == [2] * 5  # on the map, and under the means
    assert [shown.count(f"f: {name}") for name in AWKWARD] == [4] * 5  # and in each cluster's bars


def test_many_points_are_all_drawn_and_the_outermost_named(read):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(100_000, 3))
    X[77] = 9
    ax = cluspca(X, 2, 2, alpha=1, nstart=1, seed=1).plot(
        what=(True, False), objlabs=True, max_labels=10
    )
    assert len(read.xy(ax, "C1")) + len(read.xy(ax, "C2")) == len(X)
    assert read.marks(ax, "C1")[0].get_rasterized()
    assert "77" in read.labels(ax)
    left_out = 100_000 - len(set(read.labels(ax)) - {"C1", "C2"})
    assert read.marks(ax, "note")[0].get_text() == f"{left_out:,} of 100,000 labels left out"


def test_blank_labels_take_no_room(read):
    scores = np.random.default_rng(1).normal(size=(500, 2))
    scores[3] = 0
    ax = pls.scoreplot(scores, labels=np.where(np.arange(500) == 3, "middle", ""))
    assert (read.labels(ax), read.marks(ax, "note")) == ({"middle": (0, 0)}, [])


def test_labels_of_one_spot_are_kept_apart_or_counted(read):
    names = [f"a rather long name {at}" for at in range(60)]
    ax = pls.scoreplot(np.ones((60, 2)), labels=names)
    assert read.overlaps(ax) == []
    shown = len(read.labels(ax))
    assert shown > 10
    assert read.marks(ax, "note")[0].get_text() == f"{60 - shown} of 60 labels left out"


def test_matplotlib_is_imported_only_to_draw():
    code = (
        "import sys; from clustrd_py.pls import *; scoreplot, coefplot, predplotXy;"
        "assert not {'matplotlib', 'numba', 'sklearn'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_max_overlaps_asks_for_more_labels_or_fewer(read):
    fit = cluspca(np.random.default_rng(1).normal(size=(40, 3)), 2, 2, nstart=1, seed=1)
    options = {"what": (True, False), "objlabs": True, "max_labels": 6}
    counts = [len(read.labels(fit.plot(**options, max_overlaps=m))) for m in (5, 10, 20)]
    assert np.diff(counts).tolist() == [3, 6]
