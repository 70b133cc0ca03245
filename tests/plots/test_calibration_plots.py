"""Gaps in the wavelengths, the errors of predictions, and ellipses."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.path import Path

from clustrd_py import ArgumentError, datasets, pls
from clustrd_py.plots.pls.ellipses import outline


def pieces(line):
    parts = np.split(x := line.get_xdata(), np.flatnonzero(np.isnan(x)))
    return [(np.nanmin(part), np.nanmax(part)) for part in parts]


def test_curves_break_at_a_gap(spectra, read):
    data = spectra | {"NIR": spectra["NIR"].iloc[:, np.r_[:20, 30:50]]}
    fit = pls.plsr("y ~ NIR", 3, data=data)
    spread = pls.resample(fit, 20, seed=1, n_jobs=1).plot(labels="numbers")
    plots = [fit.plot(kind, labels="numbers") for kind in ("coef", "loadings", "vip", "selratio")]
    for ax in [*plots, spread]:
        assert pieces(read.marks(ax, "curve")[0]) == [(900, 938), (960, 998)]
    assert len(read.marks(spread, "limits")[0].get_paths()) == 2
    assert pieces(read.marks(fit.plot("coef"), "curve")[0]) == [(1, 20), (21, 40)]


@pytest.mark.parametrize(
    ("wavelengths", "count"),
    [
        (np.r_[400:500:2, 500:900:8], 1),  # a change of resolution
        (1e7 / np.arange(10000, 4000, -100), 1),  # even in wavenumbers
        (np.round(np.arange(400, 500, 1.5)), 1),
        (np.r_[900:800:-2, 700:600:-2], 2),
        (np.r_[400:1000:10, 950:1500:10], 2),  # two detectors that overlap
        (np.r_[400:440:2, 500, 600:640:2], 3),
    ],
)
def test_what_counts_as_a_gap(read, wavelengths, count):
    ax = pls.loadingplot(pd.DataFrame({"a": 1.0}, wavelengths), labels="numbers")
    assert len(pieces(read.marks(ax, "curve")[0])) == count
    assert [x.get_xdata().tolist() for x in read.marks(ax, "alone")] == [[500]] * (count == 3)


def test_predplot_gives_the_errors_on_common_axes(two_responses, read):
    fit, test = two_responses, datasets.load("mtcars")[:9]
    figure = pls.predplot(fit, [1, 3], ["train", "validation", "test"], test)
    limits = {"mpg": set(), "qsec": set()}
    for ax in figure.axes:
        response, size, which = ax.get_title().replace("validation", "CV").split(", ")
        shown = read.marks(ax, "errors")[0].get_text().split()
        options = {"newdata": test, "ncomp": int(size[0]), "intercept": False}
        for statistic, text in ((pls.RMSEP, shown[1]), (pls.R2, shown[3])):
            value = statistic(fit, which, **options).val[0, list(limits).index(response), 0]
            assert text == f"{value.item():.{len(text.partition('.')[2])}f}"
        limits[response] |= {ax.get_xlim(), ax.get_ylim()}
        assert ax.viewLim.count_contains(xy := read.xy(ax, "points")) == len(xy)
    assert list(map(len, limits.values())) == [1, 1]


@pytest.mark.parametrize(("n", "level"), [(5, 0.95), (12, 0.8), (60, 0.95)])
def test_ellipses_hold_their_share_of_own_and_of_new_rows(n, level):
    rng, own, new = np.random.default_rng(1), [], []
    for _ in range(800):
        rows = rng.normal(size=(n + 30, 2)) @ [[3, 1], [0, 0.2]] + 5
        own.append(Path(outline(rows[:n], level)).contains_points(rows[:n]).mean())
        new.append(
            Path(outline(rows[:n], level, for_new_rows=True)).contains_points(rows[n:]).mean()
        )
    for shares in (own, new):
        assert np.mean(shares) == pytest.approx(level, abs=3.5 * np.std(shares) / 800**0.5)


def test_the_t2_ellipse_is_the_limit_of_the_diagnostics(model, read):
    found = model.diagnostics(ncomp=2, alpha=0.2)
    xy = read.xy(pls.scoreplot(model, ellipse="T2", level=0.8), "T2")
    distances = (xy**2 / model.scores.iloc[:, :2].var().to_numpy()).sum(axis=1)
    np.testing.assert_allclose(distances, found["T2_limit"].iloc[0])


def test_drawn_ellipses_hold_their_share(read):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(8000, 3)) * [3, 2, 1]
    fit = pls.pcr("y ~ X", 3, data={"X": X[:4000], "y": X[:4000, 0]})
    ax = pls.scoreplot(fit, (3, 1), newdata={"X": X[4000:]}, ellipse="T2", level=0.9)
    inside = Path(read.xy(ax, "T2")).contains_points(read.xy(ax, "points"))
    assert inside.mean() == pytest.approx(0.9, abs=0.02)
    classes = np.arange(8000) % 2
    ax = pls.scoreplot(
        X * (1 + classes[:, None]) + 9 * classes[:, None], col=classes, ellipse="class"
    )
    for ring, points in zip(read.marks(ax, "class"), read.marks(ax, "points"), strict=True):
        inside = Path(ring.get_xydata()).contains_points(points.get_xydata())
        assert inside.mean() == pytest.approx(0.95, abs=0.012)
        assert ring.get_color() == points.get_color()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"ellipse": "class"}, "Pass them as col"),
        ({"ellipse": "T2", "comps": 1}, "two comps"),
        ({"ellipse": "T2", "level": 95}, "between 0 and 1"),
        ({"ellipse": "oval"}, "ellipse must be one of"),
    ],
)
def test_bad_ellipses_leave_no_figure(model, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        pls.scoreplot(model, **arguments)
    assert pyplot.get_fignums() == []
