"""A class looks the same in every plot, and a legend is not taken for data."""

import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.legend import Legend

from clustrd_py import datasets, pls
from clustrd_py.evaluation import silhouette
from clustrd_py.tandem import HCPC, PCA

IRIS = datasets.load("iris")
LATER = IRIS[50:]


def looks(lines):
    return [(line.get_color(), line.get_marker()) for line in lines]


@pytest.mark.parametrize(
    "classes",
    [IRIS.Species, IRIS.Species.astype(str), IRIS.index // 50 + 1.0, IRIS.index // 50],
)
def test_a_class_keeps_its_look_when_another_is_absent(read, classes):
    classes = pd.Series(classes)
    fit = pls.plsr("Sepal.Length ~ Petal.Length + Petal.Width", 2, data=IRIS)
    every = looks(read.marks(pls.scoreplot(fit, col=classes), "points"))
    assert len(set(every)) == 3
    plots = [
        pls.scoreplot(fit, newdata=LATER, col=classes),
        pls.predplot(fit, newdata=LATER, col=classes),
        PCA(IRIS.iloc[:, :4], ind_sup=range(50)).plot(habillage=classes),
    ]
    if classes.dtype != "str":  # text alone cannot know of a class that it lacks
        plots.append(pls.scoreplot(fit, newdata=LATER, col=classes[50:]))
    for ax in plots:
        assert looks(read.marks(ax, "points")) == every[1:]


def test_a_classifier_knows_its_classes(read):
    fit = pls.plsda("Species ~ .", 2, data=IRIS)
    every, text = looks(read.marks(fit.plot("scores"), "points")), LATER.Species.astype(str)
    for ax in (fit.plot("scores", newdata=LATER), pls.scoreplot(fit, newdata=LATER, col=text)):
        assert looks(read.marks(ax, "points")) == every[1:]
        assert read.legend(ax) == ["versicolor", "virginica"]
    assert fit.plot("scores", newdata=LATER.iloc[:, :4]).get_legend() is None


def test_a_cluster_looks_the_same_in_each_kind_of_plot(read):
    data = datasets.load("USArrests")
    fit = HCPC(PCA(data), 4)
    expected = looks(read.marks(fit.plot(ind_names=False), "centroid"))
    assert looks(read.marks(fit.describe().plot(), "key")) == expected
    assert looks(read.marks(fit.stability(1, seed=1, n_jobs=1).plot(), "replicates")) == expected
    assert looks(read.marks(pls.scoreplot(fit.obscoord, col=fit.cluster), "points")) == expected
    tree = fit.plot(choice="tree")
    names = read.ticks(tree.xaxis)
    for root in read.marks(tree, "root"):
        beneath = names[round(root.get_xdata()[0])]
        assert looks([root]) == [expected[fit.cluster[beneath] - 1]]
    kept = fit.cluster > 1
    widths = read.marks(silhouette(fit.cluster[kept], data[kept]).plot(), "widths")
    assert [to_hex(x.get_facecolor()).upper() for x in widths] == [c for c, _ in expected[1:]]


def test_a_silhouette_keeps_the_names_and_the_absent_levels(read):
    fit = HCPC(PCA(IRIS.iloc[:, :4]), 3).named(["small", "middle", "large"])
    assert read.ticks(silhouette(fit).plot().yaxis)[2].startswith("large (")
    widths = read.marks(silhouette(LATER.Species, LATER.iloc[:, :4]).plot(), "widths")
    assert [to_hex(x.get_facecolor()) for x in widths] == ["#d55e00", "#009e73"]


def test_a_legend_stands_beneath_the_panel_or_in_a_frame():
    fit = pls.plsda("Species ~ .", 2, data=IRIS)
    for ax in (fit.plot("scores", ellipse="T2"), fit.plot("loadings"), fit.plot("error")):
        ax.figure.draw_without_rendering()
        boxes = [x.get_window_extent() for x in ax.get_children() if isinstance(x, Legend)]
        assert boxes
        for box in boxes:
            assert 0 <= box.y0 < box.y1 <= ax.xaxis.get_tightbbox().y0
            assert box.count_overlaps(boxes) == 1
    frame = fit.plot("scores", legendpos="topleft").get_legend().get_frame()
    assert (frame.get_alpha(), to_hex(frame.get_edgecolor())) == (1, "#777777")
