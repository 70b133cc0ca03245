"""The plots of plsda, resample, double_cv and permutation_test show their results' numbers."""

import numpy as np
import pytest

from clustrd_py import ArgumentError, datasets, pls

IRIS, CARS = datasets.load("iris"), datasets.load("mtcars")
CLASSES = pls.plsda("Species ~ .", 3, IRIS, validation="LOO")
FIT = pls.plsr("mpg ~ wt + hp + qsec", 3, data=CARS, scale=True)


def drawn(ax, gid):
    return [artist for artist in ax.get_children() if artist.get_gid() == gid]


def test_the_plots_of_classes():
    curves = [line.get_ydata() for line in drawn(CLASSES.plot(), "curve")]
    np.testing.assert_array_equal(np.transpose(curves), CLASSES.error_rate())
    cells = {text.get_position(): int(text.get_text()) for text in CLASSES.plot("conf").texts}
    assert cells[1, 2] == CLASSES.confusion().loc["virginica", "versicolor"]
    assert [x.get_text() for x in CLASSES.plot("scores").get_legend().texts] == CLASSES.obsLevels
    assert len(CLASSES.plot("prediction", newdata=IRIS).axes) == 3


@pytest.mark.parametrize("what", ["coefficients", "vip"])
def test_the_limits_of_a_resampling(what):
    result = pls.resample(FIT, 30, seed=1)
    (whiskers,) = drawn(result.plot(what, level=0.8), "limits")
    ends = np.array(whiskers.get_segments())[:, :, 1]
    np.testing.assert_array_equal(ends, result.summary(what, 0.8)[["lwr", "upr"]])


def test_prediction_intervals_are_counted():
    result = pls.resample(FIT, 100, seed=1)
    limits = result.predict(CARS, 0.5)
    held = CARS["mpg"].between(limits["lwr"], limits["upr"]).sum()
    assert result.plot("prediction", CARS, 0.5).get_title().startswith(f"mpg: {held} of 32")
    with pytest.raises(ArgumentError, match="needs newdata"):
        result.plot("prediction")


def test_double_cross_validation_and_permutations():
    result = pls.double_cv(FIT, 3, seed=1)
    np.testing.assert_array_equal(drawn(result.plot(), "curve")[0].get_ydata(), result.SEPfinal)
    shares = [bar.get_height() for bar in result.plot("ncomp").patches]
    assert np.argmax(shares) + 1 == result.afinal
    test = pls.permutation_test(CLASSES, 40, 3, statistic="accuracy", seed=1)
    assert sum(bar.get_height() for bar in test.plot().patches) == 40


def test_a_model_of_classes_has_the_plots_of_importance():
    (curve,) = drawn(CLASSES.plot("vip"), "curve")
    np.testing.assert_array_equal(curve.get_ydata(), pls.vip(CLASSES))
    assert len(drawn(CLASSES.plot("selratio"), "curve")) == 3
