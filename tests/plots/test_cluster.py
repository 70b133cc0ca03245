import io
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats.contingency import expected_freq

from clustrd_py import (
    ArgumentError,
    clusmca,
    cluspca,
    cluspcamix,
    datasets,
    global_bootclus,
    local_bootclus,
    tuneclus,
)


def tips(read, ax):
    (arrows,) = read.marks(ax, "arrows")
    return np.column_stack([arrows.U, arrows.V])


def test_biplot_shows_the_chosen_dimensions(arrests, read):
    ax, columns = arrests.plot((3, 1)), ["Dim.3", "Dim.1"]
    assert [ax.get_xlabel(), ax.get_ylabel()] == columns
    for k in arrests.size.index:
        assert_array_equal(read.xy(ax, f"C{k}"), arrests.obscoord[columns][arrests.cluster == k])
    assert_array_equal(read.xy(ax, "centroid"), arrests.centroid[columns])
    # Read on the top and right axes, the arrows are the loadings.
    ax.figure.draw_without_rendering()
    top, right = ax.child_axes
    x = np.interp(tips(read, ax)[:, 0], ax.get_xlim(), top.get_xlim())
    y = np.interp(tips(read, ax)[:, 1], ax.get_ylim(), right.get_ylim())
    assert_allclose(np.column_stack([x, y]), arrests.attcoord[columns])
    assert_allclose([read.labels(ax)[name] for name in arrests.attcoord.index], tips(read, ax))


def test_what_chooses_rows_or_the_correlation_circle(arrests, read):
    circle = arrests.plot(what=(False, True))
    assert_array_equal(tips(read, circle), arrests.attcoord.iloc[:, :2])
    assert [patch.radius for patch in circle.patches] == [1]
    assert not read.marks(circle, "C1") + read.marks(circle, "centroid")
    rows = arrests.plot(what=(True, False))
    assert set(read.labels(rows)) == {"C1", "C2", "C3", "C4"}


def test_rows_are_named_on_request_or_if_few(arrests, read):
    ax = arrests.plot(objlabs=True)
    assert_array_equal(read.labels(ax)["Texas"], arrests.obscoord.loc["Texas"].iloc[:2])
    assert len(read.labels(ax)) == 4 + 4 + 50
    assert read.overlaps(ax) == []
    few = cluspca(arrests.odata.iloc[:29], 3, 2, nstart=2, seed=1)
    assert "Alaska" in read.labels(few.plot())
    assert "Alaska" not in read.labels(few.plot(objlabs=False))


def test_mixed_map_has_loadings_and_categories(cars, read):
    fit = cluspcamix(cars, 3, 2, nstart=5, seed=1)
    plots = fit.plot(cludesc=True, attlabs=list("abcd"), attcatlabs={"am.1": "manual"})
    assert_array_equal(read.xy(plots.map, "categories"), fit.attcatcoord)
    assert_array_equal(read.labels(plots.map)["manual"], fit.attcatcoord.loc["am.1"])
    assert len(tips(read, plots.map)) == 4
    assert read.ticks(plots.parcoord.xaxis) == list("abcd")
    assert {"manual", "am.0", "gear.3"} <= set(plots.residuals.index)
    numbers = cars.iloc[:, :4]
    standardised = (numbers - numbers.mean()) / numbers.std(ddof=0)
    assert_allclose(plots.means.T, standardised.groupby(fit.cluster).mean())


@pytest.mark.parametrize(("center", "scale"), [(True, True), (True, False), (False, False)])
def test_parallel_coordinates_are_the_means_in_the_fit_s_units(arrests, center, scale):
    data = arrests.odata
    fit = cluspca(data, 3, 2, center=center, scale=scale, nstart=2, seed=1)
    plots = fit.plot(cludesc=True)
    prepared = (data - center * data.mean()) / (data.std() if scale else 1)
    expected = np.vstack([prepared.groupby(fit.cluster).mean(), prepared.mean()])
    assert_allclose([line.get_ydata() for line in plots.parcoord.lines], expected, atol=1e-12)
    assert (plots.stdres, plots.residuals) == ([], None)


@pytest.mark.parametrize("method", ["clusCA", "iFCB"])
def test_bars_are_the_largest_standardised_residuals(cars, read, method):
    data = cars.iloc[:, 4:].copy()
    data["cyl"] = data["cyl"].cat.add_categories([12])  # only clusCA keeps an unused level
    fit = clusmca(data, 3, 2, method=method, nstart=5, seed=1)
    plots = fit.plot(cludesc=True, topstdres=5, subplot=True)
    tables = [
        pd.crosstab(data[name].astype(int), fit.cluster).add_prefix(f"{name}: ", 0) for name in data
    ]
    counts = pd.concat(tables)
    expected = (counts - expected_freq(counts)) / np.sqrt(expected_freq(counts) * 4)
    for ax, k in zip(plots.stdres, fit.size.index, strict=True):
        widths = [bar.get_width() for bar in ax.patches]
        assert_allclose(widths, expected.loc[read.ticks(ax.yaxis), k])
        assert_allclose(np.abs(widths), expected[k].abs().nlargest(5))
        assert len(ax.child_axes[0].patches[0].get_data().values) == len(counts)


@pytest.mark.needs_r("clustrd")
def test_cludesc_has_the_numbers_of_r_s_plots(cars):
    code = """
        pdf(NULL); cars <- mtcars[c("mpg", "hp", "wt", "qsec", "cyl", "gear", "am", "carb")]
        cars[5:8] <- lapply(cars[5:8], factor)
        fit <- clustrd::cluspcamix(cars, 3, 2, nstart = 5, seed = 1)
        plots <- plot(fit, cludesc = TRUE, subplot = TRUE)
        for (bars in plots$stdres) with(bars$data, cat("value", value[order(place)], "\n"))
        with(plots$parcoord$data, for (k in 1:3) cat("value", value[.ID == k], "\n"))
    """
    rscript = Path(os.environ["R_HOME"], "bin", "Rscript") if "R_HOME" in os.environ else "Rscript"
    said = subprocess.run([rscript, "-"], input=code, capture_output=True, text=True, check=True)
    in_r = [np.loadtxt(io.StringIO(part)) for part in said.stdout.split("value")[1:]]
    plots = cluspcamix(cars, 3, 2, nstart=5, seed=1).plot(cludesc=True)
    assert_allclose(plots.residuals.T, in_r[:3], rtol=1e-6)  # R prints 7 digits
    assert_allclose(plots.means.T, in_r[3:], rtol=1e-6)


def test_one_dimension_plots(cars, read):
    fit = cluspcamix(cars, 2, 1, nstart=5, seed=1)
    ax = fit.plot()
    assert_array_equal(read.xy(ax, "C2")[:, 0], fit.obscoord["Dim.1"][fit.cluster == 2])
    assert_array_equal(read.xy(ax, "centroid")[:, 0], fit.centroid["Dim.1"])
    name_at = dict(zip(ax.get_yticks(), read.ticks(ax.yaxis), strict=True))
    shown = {name_at[y]: x for x, y in read.xy(ax, "categories")}
    assert sorted(shown.values()) == sorted(fit.attcatcoord["Dim.1"])
    assert shown["gear: 4"] == fit.attcatcoord.loc["ger.4", "Dim.1"]
    alone = cluspca(cars.iloc[:, :4], 2, 1, nstart=5, seed=1)
    ax = alone.plot(what=(False, True))
    widths = [bar.get_width() for bar in ax.patches]
    assert_array_equal(widths, alone.attcoord.loc[read.ticks(ax.yaxis), "Dim.1"])


@pytest.mark.parametrize("dims", [1, (1, 2)])
@pytest.mark.parametrize("what", [(True, False), (False, True)])
@pytest.mark.parametrize("columns", [slice(0, 4), slice(4, 8), slice(0, 8)])
def test_mixed_fit_of_any_columns_and_one_cluster(cars, read, columns, what, dims):
    fit = cluspcamix(cars.iloc[:, columns], 1, 2)
    plots = fit.plot(dims, what=what, cludesc=True)
    assert bool(read.marks(plots.map, "C1")) == what[0]
    assert (plots.parcoord is None) == (columns.start == 4)
    assert plots.stdres == []


def test_c36_integer_columns_and_one_cluster(cars, read):
    fit = clusmca(cars.iloc[:, 4:].astype(int), 3, 2, nstart=2, seed=1)
    assert_array_equal(read.labels(fit.plot())["cyl: 8"], fit.attcoord.loc["cyl.8"])
    plots = cluspca(datasets.load("quakes").iloc[:, :4], 1, 2, scale=False).plot(cludesc=True)
    assert_allclose(plots.parcoord.lines[0].get_ydata(), np.zeros(4), atol=1e-10)


def test_c37_points_match_their_centroid_and_bars_are_returned(read):
    data = datasets.load("quakes").iloc[:300].apply(pd.qcut, q=4, labels=False)
    fit = clusmca(data, 11, 2, nstart=2, seed=1)
    plots = fit.plot(what=(True, False), cludesc=True, topstdres=2)
    looks = set()
    for k, centroid in enumerate(read.marks(plots.map, "centroid"), 1):
        (points,) = read.marks(plots.map, f"C{k}")
        assert_allclose(points.get_xydata().mean(axis=0), read.labels(plots.map)[f"C{k}"])
        look = points.get_color(), points.get_marker()
        assert look == (centroid.get_color(), centroid.get_marker())
        looks.add(look)
    assert len(looks) == 11
    assert [ax.get_title().split()[0] for ax in plots.stdres] == [f"C{k}" for k in range(1, 12)]


def test_own_axes(arrests):
    figure, axes = pyplot.subplots(1, 3, sharex=True, sharey=True)
    assert arrests.plot(ax=axes[0]) is axes[0]
    plots = arrests.plot(cludesc=True, ax=axes[1:])
    assert (plots.figure, plots.map, plots.parcoord) == (figure, *axes[1:])
    assert pyplot.get_fignums() == [figure.number]
    with pytest.raises(ArgumentError, match="2 panels, and ax holds 1"):
        arrests.plot(cludesc=True, ax=axes[0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"dims": (0, 1)}, "dims must be at least 1"),
        ({"dims": (1, 4)}, "from 1 to 3"),
        ({"dims": (1, 2, 3)}, "one or two"),
        ({"what": (False, False)}, "nothing to draw"),
        ({"what": True}, "each of the 2 parts"),
        ({"attlabs": ["a"]}, "each of the 4 points"),
        ({"attlabs": {"murder": "a"}}, "renames 'murder'"),
        ({"attcatlabs": ["a"]}, "use attlabs"),
    ],
)
def test_bad_arguments_leave_no_figure(arrests, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        arrests.plot(**arguments)
    assert pyplot.get_fignums() == []


@pytest.mark.parametrize("criterion", ["asw", "crit"])
@pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")
def test_tuning(arrests, read, criterion):
    tuning = tuneclus(arrests.odata, [3, 4, 5], [2, 3], criterion=criterion, nstart=2, seed=1)
    ax = tuning.plot_grid()
    cells = {text.get_position()[::-1]: float(text.get_text()) for text in ax.texts}
    values = tuning.critgrid.to_numpy()
    assert cells == {tuple(at): values[tuple(at)] for at in np.argwhere(~np.isnan(values))}
    column, row = map(round, ax.patches[0].get_center())
    assert values[row, column] == tuning.critbest
    assert ax.images[0].get_array()[row, column] == ax.images[0].get_array().max()
    best = tuning.clusobjbest.centroid.iloc[:, :2]
    assert_array_equal(read.xy(tuning.plot(what=(True, False)), "centroid"), best)


@pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")
def test_stability(arrests, read):
    whole = global_bootclus(arrests.odata, [2, 4], nboot=3, nstart=1, seed=1)
    each = local_bootclus(arrests.odata, 3, nboot=3, nstart=1, seed=1)
    for ax, values in [
        (whole.plot(), whole.rand),
        (whole.plot("moc"), whole.moc),
        (each.plot(), each.Jaccard),
    ]:
        assert_array_equal(read.xy(ax, "replicates")[:, 1], values.to_numpy().T.ravel())
        assert read.ticks(ax.xaxis) == list(map(str, values.columns))
