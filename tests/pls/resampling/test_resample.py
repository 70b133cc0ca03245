import pickle

import numpy as np
import pandas as pd
import pytest

from clustrd_py import ArgumentError, DataError, RRandom, pls
from clustrd_py.errors import ConvergenceWarning
from clustrd_py.pls.resampling.refits import Refitter


@pytest.fixture
def check_refits(close):
    """Holds each replicate against the user's own fit to the same rows."""

    def check(fit, data, fraction, tolerance=1e-9):
        result = pls.resample(fit, 4, fraction, replace=fraction == 1, seed=1)
        for j, counts in result.counts.items():
            rows = np.repeat(np.arange(fit.nobj), counts)
            plain = fit.update(data={name: values[rows] for name, values in data.items()})
            close(result.coefficients[:, :, j], plain.coef()[:, :, 0], tolerance)
            close(
                result.coef(True, raw=True)[:, :, j],
                plain.coef(None, None, True, raw=True)[:, :, 0],
                tolerance,
            )
            close(result.vip[j], pls.vip(plain), tolerance)
            predicted, level = plain.predict(data).to_numpy(), data["Y"].mean()
            close(result.predictions(data)[:, :, j] - level, predicted[:, :, -1] - level, tolerance)
            errors = (predicted - data["Y"][:, :, None])[counts == 0]
            close(result.PRESS[:, :, j], np.square(errors).sum(axis=0), tolerance)

    return check


@pytest.mark.parametrize("shape", [(30, 6), (18, 40)])
@pytest.mark.parametrize(
    ("m", "options", "fraction"),
    [
        (1, {}, 0.7),
        (1, {"scale": True}, 1),
        (2, {}, 1),
        (2, {"scale": True, "center": False}, 0.7),
        (1, {"method": "simpls"}, 0.7),
        (2, {"method": "simpls"}, 1),
        (2, {"method": "svdpc"}, 1),
        (2, {"method": "svdpc", "center": False}, 0.7),
        (1, {"method": "svdpc", "scale": True}, 0.7),
        (2, {"method": "cppls"}, 1),
        (2, {"method": "oscorespls"}, 0.7),
    ],
)
def test_replicates_equal_plain_fits(table, check_refits, shape, m, options, fraction):
    data = table(*shape, m)
    check_refits(pls.mvr("Y ~ X", 3, data=data, **options), data, fraction)


@pytest.mark.parametrize("shape", [(60, 10), (30, 80)])
@pytest.mark.parametrize("scale", [False, True])
def test_offsets_cost_no_digits_and_no_refits(table, check_refits, monkeypatch, shape, scale):
    data = table(*shape, offset=1e6)
    monkeypatch.setattr(Refitter, "_afresh", None)
    check_refits(pls.plsr("Y ~ X", 6, data=data, scale=scale), data, 0.7, 1e-8)


@pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")
@pytest.mark.parametrize("shape", [(30, 6), (18, 40)])
@pytest.mark.parametrize("hardship", ["wild row", "wild response", "rare column"])
def test_resamples_that_lack_most_of_a_variance(table, check_refits, shape, hardship):
    data = table(*shape)
    row = pls.resample(pls.plsr("Y ~ X", 1, data=data), 4, 0.7, seed=1).counts[0].argmin()
    if hardship == "rare column":
        data["X"][:, 0] = np.arange(shape[0]) == row
    else:
        data["X" if hardship == "wild row" else "Y"][row] *= 1e6
    fit = pls.plsr("Y ~ X", 3, data=data, scale=hardship == "rare column")
    check_refits(fit, data, 0.7, 1e-7)


@pytest.mark.parametrize("formula", ["Y ~ msc(X)", "Y ~ stdize(snv(X))", "Y ~ poly(X[, 1], 3)"])
def test_transforms_are_learned_in_each_resample(table, check_refits, formula):
    data = table(25, 12)
    check_refits(pls.plsr(formula, 2, data=data), data, 1)


@pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")
def test_gaps_weights_and_given_divisors(table, check_refits):
    data = table(25, 5) | {"w": np.arange(25.0) + 1}
    check_refits(pls.cppls("Y ~ X", 2, data=data, weights="w"), data, 1)
    check_refits(pls.plsr("Y ~ X", 2, data=data, scale=np.arange(1.0, 6)), data, 1)
    data["X"][[2, 7], [1, 3]] = np.nan
    check_refits(pls.nipals("Y ~ X", 2, data=data, scale=True), data, 0.7)


def test_results_do_not_depend_on_the_workers(table):
    fit = pls.plsr("Y ~ X", 5, data=table(400, 5))
    one, two = (pls.resample(fit, 400, seed=1, n_jobs=n) for n in (1, 2))
    assert one.coefficients.equals(two.coefficients)
    assert one.residuals.equals(two.residuals)


def test_groups_stay_whole_and_strata_keep_their_shares(mtcars):
    cars = mtcars.assign(pair=np.arange(32) // 2, half=np.arange(32) < 12)
    fit = pls.plsr("mpg ~ wt + hp", 2, data=cars)
    counts = pls.resample(fit, 20, 0.5, groups="pair", stratify="half", seed=1).counts
    assert (counts.groupby(cars["pair"]).nunique() == 1).all(axis=None)
    assert (counts.groupby(cars["half"]).sum().T == [10, 6]).all(axis=None)


def test_labels_follow_the_rows(mtcars):
    cars = mtcars.copy()
    cars.iloc[3, 0] = np.nan
    rows = RRandom(1).positions(32)
    given = {"mpg": cars["mpg"], "wt": cars["wt"], "carb": cars["carb"].iloc[::-1]}
    for data, subset in [(cars, "hp > 70"), (mtcars, rows), (given, None)]:
        fit = pls.plsr("mpg ~ wt", 1, data=data, subset=subset)
        right = cars.loc[fit.dimnames.row, "carb"].to_numpy()
        expected = pls.resample(fit, 3, groups=right, seed=1).counts
        for groups in ("carb", cars["carb"].iloc[::-1]):
            assert pls.resample(fit, 3, groups=groups, seed=1).counts.equals(expected)


@pytest.mark.parametrize("fraction", [1, 0.3, None])
@pytest.mark.parametrize("grouped", [False, True])
def test_standard_errors_are_those_of_least_squares(fraction, grouped):
    """Repeating each row adds no information, which ``groups`` must know."""
    rng, n = np.random.default_rng(1), 300
    X = rng.normal(size=(n, 3))
    y = X.sum(axis=1) + rng.normal(size=n)
    design = np.column_stack([np.ones(n), X])
    mixes = np.linalg.pinv(design)
    sandwich = np.sqrt(np.square(mixes) @ np.square(y - design @ mixes @ y))
    rows = np.arange(n).repeat(3 if grouped else 1)
    fit = pls.plsr("y ~ X", 3, data={"X": X[rows], "y": y[rows]})
    result = pls.resample(
        fit, 1000, fraction, replace=fraction == 1, groups=rows if grouped else None, seed=1
    )
    np.testing.assert_allclose(result.summary(intercept=True)["se"], sandwich, rtol=0.08)


@pytest.mark.parametrize(("p", "fraction"), [(5, 1), (100, 0.7)])
def test_prediction_intervals_hold_their_share(table, p, fraction):
    held = []
    for seed in range(40):
        data = table(250, p, seed=seed)
        fit = pls.plsr("Y ~ X", 4, data=data, subset=slice(50))
        limits = pls.resample(fit, 60, fraction, replace=fraction == 1, seed=seed).predict(
            {"X": data["X"][50:]}, 0.9
        )
        held.append(pd.Series(data["Y"][50:, 0]).between(limits["lwr"], limits["upr"]).mean())
    assert 0.875 < np.mean(held) < 0.93


def test_intervals_widen_away_from_the_data(mtcars):
    result = pls.resample(pls.plsr("mpg ~ wt", 1, data=mtcars), 200, seed=1)
    new = {"wt": [3.2, 12.0, np.nan]}
    wide, narrow = (result.predict(new, 0.9, kind) for kind in ("prediction", "confidence"))
    widths = wide["upr"] - wide["lwr"]
    assert widths[1] > 2 * widths[0] > 6 * (narrow["upr"] - narrow["lwr"])[0]
    assert wide.iloc[2].isna().all()
    with pytest.raises(ArgumentError, match="at least 99 rows or groups"):
        result.predict(new, 0.99)


def test_a_result_is_read_only_and_pickles(mtcars):
    fit = pls.plsr("cbind(mpg, qsec) ~ wt + hp + disp", 3, data=mtcars, scale=True)
    result = pls.resample(fit, 30, 0.7, ncomp=2)
    again = pls.resample(fit, 30, 0.7, ncomp=2, seed=result.seed)
    assert pickle.loads(pickle.dumps(result)).summary().equals(again.summary())
    assert result.summary()["qsec", "estimate"].equals(fit.coef(2, drop=True)["qsec"])
    assert "30 subsamples of 70% of 32 rows" in repr(result)
    for field in (result.coefficients, result.vip):
        with pytest.raises(ValueError, match="read-only"):
            field.to_numpy()[0] = 0


def test_refits_that_do_not_converge_are_reported(table):
    with pytest.warns(ConvergenceWarning):
        fit = pls.nipals("Y ~ X", 2, data=table(20, 5, 3), maxiter=1)
    with pytest.warns(ConvergenceWarning, match="some of the refits"):
        pls.resample(fit, 3, seed=1)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"fraction": 1}, "For the bootstrap, add replace=True"),
        ({"fraction": 0.07}, "A resample has 2 rows"),
        ({"times": 1}, "times must be at least 2"),
        ({"times": 10**9}, "smaller times"),
        ({"groups": [1, 2]}, "groups has 2 labels"),
        ({"groups": [1] * 32}, "groups leaves nothing to draw"),
        ({"stratify": range(32)}, "stratify leaves nothing to draw"),
        ({"groups": [None, *range(31)]}, "missing in row 'Mazda RX4'"),
        ({"groups": "cyl", "stratify": "am"}, "one stratum"),
        ({"stratify": "carb"}, "row 'Ferrari Dino' is too small"),
        ({"groups": "gears"}, "Did you mean 'gear'"),
    ],
)
def test_refusals(mtcars, arguments, words):
    with pytest.raises((ArgumentError, DataError), match=words):
        pls.resample(pls.plsr("mpg ~ wt + hp", 2, data=mtcars), **arguments)


def test_long_codes_of_groups_stay_apart(mtcars):
    groups = np.arange(32) // 2
    table = mtcars.assign(code=10**15 + groups)
    for data in (table, {name: column.to_numpy() for name, column in table.items()}):
        fit = pls.plsr("mpg ~ wt + hp", data=data)
        by_code, by_number = (pls.resample(fit, 5, groups=x, seed=1) for x in ("code", groups))
        assert by_code.counts.equals(by_number.counts)
