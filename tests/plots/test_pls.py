import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal

from clustrd_py import ClustrdError, datasets, pls


def curves(read, ax):
    return np.column_stack([line.get_ydata() for line in read.marks(ax, "curve")])


def whiskers(read, ax):
    return np.array(read.marks(ax, "whiskers")[0].get_segments())


@pytest.mark.parametrize("comps", [(1, 2), (2, 3), (2, 1)])
def test_p48_axes_name_the_components_drawn(model, read, comps):
    for given in (model, pls.scores(model)):
        ax = pls.scoreplot(given, comps)
        assert_array_equal(read.xy(ax, "points"), model.scores[[f"Comp {a}" for a in comps]])
        for title, a in zip((ax.get_xlabel(), ax.get_ylabel()), comps, strict=True):
            assert title.startswith(f"Comp {a} (")
            assert float(title[8:-3]) == pytest.approx(pls.explvar(model).iloc[a - 1], abs=0.5)


def test_scores_of_one_component_and_of_each_pair(model, spectra, read):
    single = pls.plsr("y ~ NIR", 1, data=spectra)
    expected = np.column_stack([np.arange(1, 25), single.scores])
    assert_array_equal(read.xy(single.plot("scores"), "points"), expected)
    figure = model.plot("scores", range(1, 4))
    for ax, pair in zip(figure.axes, [[0, 1], [0, 2], [1, 2]], strict=True):
        assert_array_equal(read.xy(ax, "points"), model.scores.iloc[:, pair])


def test_points_are_coloured_by_group_or_by_number(model, spectra, read):
    groups = np.where(spectra["y"] > 0, "high", "low")
    ax = pls.scoreplot(model, col=groups)
    assert read.legend(ax) == ["high", "low"]
    assert_array_equal(ax.lines[-1].get_xydata(), model.scores.iloc[groups == "low", :2])
    (shaded,) = read.marks(pls.scoreplot(model, col=spectra["y"]), "points")
    assert_array_equal(shaded.get_array(), spectra["y"])
    named = pls.scoreplot(model, col=np.where(spectra["y"] > 0, "red", "blue"))
    assert [line.get_color() for line in read.marks(named, "points")] == ["blue", "red"]
    with pytest.raises(ClustrdError, match="pass them as col"):
        pls.scoreplot(model, pch=[1, 2] * 12)


def test_loadings(model, read):
    ax = model.plot("loadings", comps=[1, 3], labels="numbers")
    assert_array_equal(curves(read, ax), model.loadings.iloc[:, [0, 2]])
    assert_array_equal(ax.lines[-1].get_xdata(), np.arange(900, 1000, 2))
    assert (ax.get_xlabel(), read.legend(ax)) == ("nm", pls.compnames(model, [1, 3], True))
    ax = pls.loadingplot(model.loading_weights, scatter=True, labels="names")
    assert_array_equal(read.labels(ax)["920 nm"], model.loading_weights.loc["920 nm"].iloc[:2])
    ax = pls.loadingplot(model, labels="names")
    assert read.ticks(ax.xaxis) == list(model.loadings.index[ax.get_xticks() - 1])


@pytest.mark.parametrize(
    ("names", "numbers"),
    [
        (["1200.5 cm-1", "1100 cm-1", "900 cm-1"], [1200.5, 1100, 900]),
        (["X900", "X902", "X904"], [900, 902, 904]),
        (["NIR.900", "NIR.902.5", "NIR.904"], [900, 902.5, 904]),
        (["log10(X)900 nm", "log10(X)902 nm", "log10(X)904 nm"], [900, 902, 904]),
        (["band 2 900", "band 2 902", "band 2 904"], [900, 902, 904]),
        (["-1.5", "0", ".5"], [-1.5, 0, 0.5]),
        (["1e-05", "2e-05", "1e+05"], [1e-5, 2e-5, 1e5]),
    ],
)
def test_numbers_are_read_from_names(names, numbers):
    ax = pls.loadingplot(pd.DataFrame({"a": [1.0, 2, 3]}, names), labels="numbers")
    assert_array_equal(ax.lines[-1].get_xdata(), numbers)
    assert ax.xaxis_inverted() == (numbers[0] > numbers[-1])


def test_correlation_loadings(two_responses, read):
    ax = pls.corrplot(two_responses, (1, 3), "names", ploty=True)
    cars, scores = datasets.load("mtcars"), two_responses.scores.iloc[:, [0, 2]]
    assert set(read.labels(ax)) == {"wt", "hp", "disp", "drat", "mpg", "qsec"}
    for name, xy in read.labels(ax).items():
        assert_allclose(xy, scores.corrwith(cars[name]))
    assert_allclose([circle.radius**2 for circle in ax.patches], [0.5, 1])


def test_correlations_skip_gaps_and_constants(read):
    cars = datasets.load("mtcars").assign(one=0.1)
    cars.iloc[::5, cars.columns.get_loc("hp")] = np.nan
    with pytest.warns(UserWarning, match="differs from R"):
        fit = pls.nipals("mpg ~ wt + hp + qsec + one", 2, data=cars)
    points = read.xy(pls.corrplot(fit), "points")
    assert_allclose(points[1], fit.scores.corrwith(cars["hp"]))
    assert np.isnan(points[3]).all()


@pytest.mark.parametrize(
    ("which", "first", "second"),
    [
        ("x", "scores", "loadings"),
        ("y", "Yscores", "Yloadings"),
        ("scores", "scores", "Yscores"),
        ("loadings", "loadings", "Yloadings"),
    ],
)
def test_biplot(two_responses, read, which, first, second):
    ax = two_responses.biplot((2, 3), which, xlabs=False)
    assert_array_equal(read.xy(ax, "points"), getattr(two_responses, first).iloc[:, 1:])
    expected = getattr(two_responses, second).iloc[:, 1:]
    by = ax.get_xlim()[1] / ax.child_axes[0].get_xlim()[1]
    assert_allclose(read.xy(ax, "second") / by, expected)
    assert set(read.labels(ax)) <= set(expected.index)
    assert read.overlaps(ax) == []


def test_coefficients(two_responses, read):
    figure = two_responses.plot("coef", ncomp=[1, 3], intercept=True)
    B = two_responses.coef([1, 3], intercept=True)
    for at, ax in enumerate(figure.axes):
        assert_array_equal(curves(read, ax), B[:, at])
        assert read.ticks(ax.xaxis) == ["(Intercept)", "wt", "hp", "disp", "drat"]
    figure = pls.coefplot(two_responses, comps=[2, 3], separate=True)
    assert [ax.get_title() for ax in figure.axes][1:3] == ["mpg, Comp 3", "qsec, Comp 2"]
    assert_array_equal(curves(read, figure.axes[2])[:, 0], two_responses.coef(comps=2)[:, 1, 0])


def test_p49_whiskers_stand_at_the_wavelengths(model, read):
    ends = whiskers(read, pls.coefplot(model, 3, labels="numbers", se_whiskers=True))
    test = pls.jack_test(model, 3)
    B, sd = test.coefficients.to_numpy().ravel(), test.sd.to_numpy().ravel()
    assert_array_equal(ends[:, :, 0].T, [np.arange(900, 1000, 2)] * 2)
    assert_allclose(ends[:, :, 1].T, [B - sd, B + sd])


def test_predictions(two_responses, read):
    cars, fit = datasets.load("mtcars"), two_responses
    figure = pls.predplot(fit, [1, 3], ["train", "val", "test"], cars.iloc[:5], line=True)
    panels = {ax.get_title(): read.xy(ax, "points").T for ax in figure.axes}
    assert len(panels) == 12
    assert_array_equal(panels["mpg, 3 comps, train"], [cars["mpg"], fit.fitted_values[:, 0, 2]])
    expected = [cars["qsec"], fit.validation.pred[:, 1, 0]]
    assert_array_equal(panels["qsec, 1 comps, validation"], expected)
    assert_allclose(panels["qsec, 3 comps, test"], [cars["qsec"][:5], fit.fitted_values[:5, 1, 2]])
    assert fit.plot().axes[0].get_title() == "mpg, 3 comps, validation"


def test_predictions_of_a_transformed_response_with_dropped_rows(read):
    cars = datasets.load("mtcars")
    cars.loc["Valiant", "wt"] = np.nan
    fit = pls.plsr("log(mpg) ~ wt + hp", 2, data=cars, na_action="exclude")
    expected = [np.log(cars["mpg"].drop("Valiant")), fit.fitted_values[:, 0, 1]]
    assert_allclose(read.xy(fit.plot(), "points").T, expected)


def test_any_predictions(read):
    ax = pls.predplotXy([1, 2, 3], pd.Series([1.5, 2, 2.5], list("abc")), True, "names")
    assert read.labels(ax) == {"a": (1, 1.5), "b": (2, 2), "c": (3, 2.5)}
    (line,) = read.marks(ax, "diagonal")
    assert (line.get_xy1(), line.get_slope()) == ((1, 1), 1)


def test_p50_gaps_in_the_test_set(two_responses, read):
    test = datasets.load("mtcars").iloc[:6].copy()
    test.iloc[1, test.columns.get_loc("wt")] = test.iloc[3, 0] = np.nan
    ax = pls.predplot(two_responses, newdata=test, labels="names").axes[0]
    kept = [0, 2, 4, 5]
    expected = np.column_stack([test["mpg"], two_responses.fitted_values[:6, 0, 2]])[kept]
    assert len(read.labels(ax)) == 4
    assert_allclose([read.labels(ax)[name] for name in test.index[kept]], expected)


def test_p50_errors_of_chosen_components_and_scores_of_all_estimates(model, read):
    values = pls.RMSEP(model, "train", comps=[1, 2])
    assert_array_equal(curves(read, values.plot()), values.val[0])
    figure = pls.scoreplot(model, estimate="all")
    assert [ax.get_title() for ax in figure.axes] == ["train", "CV"]
    assert_array_equal(read.xy(figure.axes[1], "points"), pls.scores(model, "CV").iloc[:, :2])


@pytest.mark.parametrize("statistic", ["RMSEP", "MSEP", "R2"])
def test_validation(two_responses, read, statistic):
    figure = two_responses.plot("val", val_type=statistic, estimate="all", ncomp=[1, 3])
    values = getattr(pls, statistic)(two_responses, "all", ncomp=[1, 3]).val
    for at, ax in enumerate(figure.axes):
        assert_array_equal(curves(read, ax).T, values[:, at])
        assert_array_equal(ax.lines[0].get_xdata(), [0, 1, 3])
        assert ax.get_ylabel() == statistic
    assert read.legend(figure.axes[0]) == list(values["estimate"].values)


@pytest.mark.parametrize("method", ["onesigma", "randomization"])
def test_selection(model, read, method):
    ax = pyplot.subplot()
    chosen = pls.selectNcomp(model, method, plot=True, seed=1, ax=ax, ylim=(0, 1))
    assert chosen == pls.selectNcomp(model, method, seed=1)
    rmsep = pls.RMSEP(model, "CV").val.to_numpy().ravel()
    assert_allclose(curves(read, ax)[:, 0], rmsep)
    assert read.legend(ax)[:2] == [f"selected: {chosen}", f"minimum: {rmsep.argmin()}"]
    assert ax.get_ylim() == (0, 1)
    if method == "onesigma":
        errors = model.validation.pred[:, 0, 1].to_numpy() - model.model_response()["y"]
        assert_allclose(np.ptp(whiskers(read, ax)[2, :, 1]), 2 * errors.sem())


def test_graphical_parameters(model, read):
    ax = model.plot(
        "loadings", type="b", col=["red", 3], lty=2, lwd=2, pch="x", main="m", xlab="a",
        xlim=(40, 3), legendpos=None,
    )  # fmt: skip
    looks = [(c.get_color(), c.get_linestyle(), c.get_marker()) for c in read.marks(ax, "curve")]
    assert looks == [("red", "--", "x"), ("#009E73", "--", "x")]
    assert (ax.get_title(), ax.get_xlabel(), ax.get_xlim()) == ("m", "a", (40, 3))
    assert ax.get_legend() is None
    figure = model.plot(ncomp=range(1, 5), nRows=1, main="all")
    assert (figure.axes[0].get_gridspec().get_geometry(), figure.get_suptitle()) == ((1, 4), "all")


@pytest.mark.parametrize(
    ("plottype", "arguments", "message"),
    [
        ("co", {}, "plottype must be one of"),
        ("scores", {"comps": [0, 1]}, "comps must be at least 1"),
        ("scores", {"comps": [1, 4]}, "comps must be from 1 to 3"),
        ("scores", {"labels": ["a", "b"]}, "each of the 32 points"),
        ("scores", {"col": ["a", "b"]}, "each of the 32 points"),
        ("scores", {"col": "mpg"}, "col must be a colour"),
        ("scores", {"identify": True}, "labels="),
        ("scores", {"xlabel": "a"}, "Did you mean 'xlab'"),
        ("scores", {"estimate": "all", "comps": [1, 2, 3]}, "one estimate"),
        ("loadings", {"labels": "numbers"}, "one is 'wt'"),
        ("loadings", {"legendpos": "middle"}, "legendpos must be one of"),
        ("loadings", {"type": "x"}, "type must be one of"),
        ("correlation", {"comps": 1}, "at least two"),
        ("biplot", {"comps": [1, 2, 3]}, "exactly two"),
        ("coef", {"se_whiskers": True}, "jackknife=True"),
        ("prediction", {"which": "test"}, "needs newdata"),
        ("prediction", {"newdata": np.ones((2, 4))}, "needs the formula's response"),
        ("prediction", {"ncomp": 4}, "ncomp must be from 1 to 3"),
        ("prediction", {"ax": "left"}, "ax must be a matplotlib Axes"),
    ],
)
def test_bad_arguments_leave_no_figure(two_responses, plottype, arguments, message):
    with pytest.raises(ClustrdError, match=message):
        two_responses.plot(plottype, **arguments)
    assert pyplot.get_fignums() == []
