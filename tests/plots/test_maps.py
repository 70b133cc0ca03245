"""The maps: what they name, and that a reader can tell what each name belongs to."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from numpy.testing import assert_allclose

from clustrd_py import clusmca, cluspca, datasets, fuzzyclus
from clustrd_py.plots.maps.scene import category_names
from clustrd_py.tandem import CA, FAMD, HCPC, MCA, PCA

ARRESTS = datasets.load("USArrests")


@pytest.fixture(scope="module")
def survey():
    """Six questions that follow two traits, and twelve that follow nothing."""
    rng = np.random.default_rng(1)
    traits = np.repeat(rng.normal(size=(400, 2)), 3, axis=1) + 0.4 * rng.normal(size=(400, 6))
    answers = np.array(["low", "middle", "high"])[np.digitize(traits, [-0.5, 0.5])]
    noise = rng.choice(["low", "middle", "high"], (400, 12))
    names = [*(f"trait{at}" for at in range(6)), *(f"noise{at}" for at in range(12))]
    return pd.DataFrame(np.hstack([answers, noise]), columns=names)


@pytest.mark.parametrize(
    "method",
    [MCA, lambda x: clusmca(x, 4, 2, nstart=2, seed=1), lambda x: fuzzyclus(x, 4, 2, seed=1)],
)
def test_a_crowded_map_names_the_categories_that_contribute(survey, read, method):
    fit = method(survey)
    ax = fit.plot()
    named = {name for name in read.labels(ax) if ": " in name}
    assert {f"trait{at}: {end}" for at in range(6) for end in ("low", "high")} <= named
    assert sum(name.startswith("noise") for name in named) < 12
    assert read.marks(ax, "note")[0].get_text().startswith(f"{54 - len(named)} of 54 labels")
    assert len(read.labels(fit.plot(max_labels=60))) > len(named) + 10


def test_max_overlaps_scales_the_map_s_own_choice(survey, read):
    fit = clusmca(survey, 4, 2, nstart=2, seed=1)
    half, usual = (len(read.labels(fit.plot(max_overlaps=m))) - 4 for m in (5, 10))
    assert half == pytest.approx(usual / 2, abs=1)


@pytest.mark.parametrize(
    "draw",
    [
        lambda: cluspca(ARRESTS, 4, 2, nstart=2, seed=1).plot(objlabs=True),
        lambda: MCA(datasets.load("cmc").iloc[:, [1, 2, 4, 5, 6, 7, 8]]).plot(invisible="ind"),
        lambda: CA(ARRESTS).plot(),
        lambda: HCPC(PCA(ARRESTS), 3).plot(),
    ],
)
def test_labels_cover_no_point_label_or_line(read, draw):
    ax = draw()
    assert read.overlaps(ax) == []
    labels = read.marks(ax, "label")
    boxes = [Text.get_window_extent(text) for text in labels]
    assert len(boxes) > 15
    for line in (line for line in ax.lines if line.get_gid()):
        side = line.get_markersize() * ax.figure.dpi / 72 / 2**0.5
        for centre in ax.transData.transform(line.get_xydata()):
            assert not Bbox([centre - side / 2, centre + side / 2]).count_overlaps(boxes)
    for at, text in enumerate(labels):
        if text.arrow_patch:
            path = text.arrow_patch.get_path()
            others = boxes[:at] + boxes[at + 1 :]
            assert not any(path.intersects_bbox(box, filled=False) for box in others)


@pytest.mark.parametrize("shape", [(2, 1), (1, 1), (1, 1.6)])
def test_the_points_fill_the_figure_on_equal_units(shape):
    xy = np.random.default_rng(1).uniform(size=(300, 2)) * [2, 1.99] * np.sort(shape)[::-1]
    fit = PCA(xy, scale_unit=False)
    ax = fit.plot((1, 2) if shape[0] >= shape[1] else (2, 1))
    ax.figure.draw_without_rendering()
    pixels = ax.transData.transform(ax.lines[-1].get_xydata())
    assert (np.ptp(pixels, axis=0) > 0.7 * ax.figure.bbox.size).all()
    assert_allclose(*np.diff(ax.transData.transform([(0, 0), (1, 1)]), axis=0)[0], rtol=0.01)


def test_a_category_is_named_where_its_rows_lie(cars, read):
    fit = FAMD(cars, sup_var=["carb", "cyl"])
    labels = read.labels(fit.plot(label=["quali", "quali_sup"]))
    for name in ("cyl", "gear", "am", "carb"):
        for level, rows in fit.ind.coord.iloc[:, :2].groupby(cars[name]):
            assert_allclose(labels[f"{name}: {level:g}"], rows.mean())


def test_a_level_says_its_variable_once():
    names = category_names(
        ["family", "tea.time", "age", "a", "b"],
        [["5+"], ["Not.tea time"], ["average"], ["a b"], ["a b"]],
    )
    assert names == ["family: 5+", "Not.tea time", "age: average", "a: a b", "b: a b"]
