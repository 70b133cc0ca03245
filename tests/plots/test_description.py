"""The plots of a description, and the names of segments in the other plots."""

import numpy as np
import pytest
from matplotlib import pyplot

from clustrd_py import ArgumentError, cluspcamix

NAMES = ["Large and rather thirsty", "From $5 to $9", "Sporty"]
SHOWN = ["Large and rather thirsty", r"From \$5 to \$9", "Sporty"]


@pytest.fixture(scope="module")
def fit(cars):
    return cluspcamix(cars, 3, 2, nstart=5, seed=1).named(NAMES)


def test_the_profile_shows_the_numbers_and_shades_the_significant(fit, cars, read):
    found = fit.describe(["hp", "qsec"])
    ax = found.plot()
    cells = [float(text.get_text()) for text in read.marks(ax, "cell")[:4]]
    assert cells == found.profile.loc[("hp", "mean")].round().tolist()
    colours = read.marks(ax, "shades")[0].get_array()
    v_test = found.v_test.loc[found.links.index].to_numpy()
    signs = np.sign(colours[..., 2] - colours[..., 0]) * (colours[..., 3] > 0)  # blue less red
    assert np.array_equal(signs, np.sign(v_test) * (np.abs(v_test) > 1.96))
    titles = [text.get_text().replace("\n", " ") for text in read.marks(ax, "segment")]
    assert titles == [*SHOWN, "Overall"]


def test_no_text_of_the_profile_overlaps(fit, cars, read):
    ax = fit.describe(cars.add_prefix("How far do you agree that your car has enough ")).plot(top=9)
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert max(box.count_overlaps(boxes) for box in boxes) == 1
    assert 5 < len(read.marks(ax, "level")) <= 9


def test_the_bars_are_each_segments_strongest_marks(fit, read):
    found = fit.describe(["hp", "wt", "mpg", "qsec"])
    axes = found.plot("marks", top=2).axes
    for ax, name, shown in zip(axes, NAMES, SHOWN, strict=True):
        marks = found.marks.groupby("cluster").get_group(name).head(2)
        marks = marks.sort_values("effect", ascending=False)
        assert read.ticks(ax.yaxis) == marks["variable"].tolist()
        assert [bar.get_width() for bar in ax.patches] == pytest.approx(marks["effect"].tolist())
        assert ax.get_title().startswith(shown)


def test_the_callers_axes_are_used(fit):
    figure, axes = pyplot.subplots(1, 4)
    found = fit.describe(proba=0)
    assert found.plot(ax=axes[0]) is axes[0]
    assert found.plot("marks", ax=axes[1:]) is figure
    assert axes[1].texts[0].get_text() == "Nothing sets this segment apart."
    with pytest.raises(ArgumentError, match="kind"):
        found.plot("pie")


def test_the_fits_plots_show_the_names(fit, read):
    panels = fit.plot(cludesc=True, max_labels=3)
    assert set(SHOWN) <= set(read.labels(panels.map))
    for titles in (read.legend(panels.map), [ax.get_title() for ax in panels.stdres]):
        assert [title.rpartition(" (")[0] for title in titles] == SHOWN
    assert panels.means.columns.tolist() == NAMES
    boxes = fit.stability(1, seed=1, n_jobs=1).plot()
    assert [tick.replace("\n", " ") for tick in read.ticks(boxes.xaxis)] == SHOWN
