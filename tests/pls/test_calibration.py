"""Importance, diagnostics and metrics. The harness holds their numbers to R's."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

from clustrd_py import pls, read_r
from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.pls.algorithms.methods import METHODS
from clustrd_py.pls.importance import vip_scores
from parity.suite.families.pls import data

FILES = Path(__file__).parents[1] / "audit" / "files"
LIMITS = (0.1, None), (0.01, None), (0.1, "chisq")


def spectra(seed, n, p=60):
    """Three peaks on a baseline, with scatter and noise."""
    random, at = np.random.default_rng(seed), np.linspace(0, 1, p)
    amounts = random.normal(1, 0.15, (n, 3))
    X = amounts @ np.exp(-(((at - [[0.2], [0.5], [0.7]]) / 0.08) ** 2)) + 0.3
    X = X * random.normal(1, 0.05, (n, 1)) + random.normal(0, 0.005, (n, p))
    return {"X": X, "y": amounts[:, 0] + random.normal(0, 0.01, n)}


@pytest.mark.parametrize("method", METHODS)
def test_every_method_has_them(close, several, method):
    fit = pls.mvr("Y ~ X", 3, data=several, method=method, scale=True, validation="LOO")
    assert np.allclose((pls.vip(fit, 2, by_response=True) ** 2).mean(), 1)
    fitted = fit.fitted(2, drop=True)["b"]
    share = several["X"].corrwith(fitted) ** 2
    close(pls.selratio(fit, 2)["b"], share / (1 - share), 1e-6)
    table = fit.diagnostics(ncomp=2)
    close(table["Q"].sum(), fit.Xtotvar - fit.Xvar[:2].sum(), 1e-6)
    design = np.column_stack([np.ones(12), fit.scores.iloc[:, :2]])
    close(table["leverage"], np.diag(design @ np.linalg.pinv(design)), 1e-6)
    close(fit.diagnostics(several, 2)[["T2", "Q"]], table[["T2", "Q"]])
    found = fit.metrics(several.iloc[:5], 2)
    for name, statistic in (("RMSEP", pls.RMSEP), ("R2", pls.R2)):
        asked = statistic(fit, ["train", "CV", "test"], several.iloc[:5], 2, intercept=False)
        close(found[name], asked.val.to_numpy()[:, :, 0].T.ravel())


def test_vip_of_a_stack_is_that_of_each_fit(close):
    random = np.random.default_rng(1)
    parts = random.normal(size=(4, 3, 7)), random.normal(size=(4, 3, 2)), random.random((4, 3))
    close(vip_scores(*parts), [vip_scores(*one) for one in zip(*parts, strict=True)])


def test_components_with_nothing_to_fit_change_nothing(close, cube):
    fit = pls.plsr("y ~ .", 3, data=cube)
    close(pls.vip(fit, 3), pls.vip(fit, 1))
    pd.testing.assert_frame_equal(fit.diagnostics(ncomp=3), fit.diagnostics(ncomp=1))


def test_s3_s4_the_selectivity_ratio_has_no_units_and_no_origin(close, one):
    moved = {"y": one["y"], "X": one["X"] * 1e-12 + 1e-10}
    close(*(pls.selratio(pls.plsr("y ~ X", 2, data=table)) for table in (one, moved)))
    assert pls.selratio(pls.plsr("y ~ w + I(0 * w)", 1, data=one)).tolist() == [np.inf, 0]


def test_s1_new_rows_pass_each_limit_as_often_as_it_says():
    rates = []
    for seed in range(60):
        fit, new = pls.plsr("y ~ X", 4, data=spectra(seed, 39)), spectra(seed + 100, 300)
        tables = (fit.diagnostics(new, alpha=a, lim_type=kind) for a, kind in LIMITS)
        rates.append([[(t[k] > t[f"{k}_limit"]).mean() for k in ("T2", "Q")] for t in tables])
    at_10, at_1, in_r = np.mean(rates, axis=0)
    assert (np.abs(at_10 - 0.1) < 0.025).all()
    assert (np.abs(at_1 - 0.01) < 0.008).all()
    assert in_r[1] > 0.3


def test_s2_a_training_row_can_pass_the_limit_of_t2():
    X = np.random.default_rng(1).normal(size=(16, 5))
    X[3] *= 1000
    fit = pls.pcr("y ~ X", 5, data={"X": X, "y": np.arange(16)})
    ours, in_r = fit.diagnostics(), fit.diagnostics(lim_type="chisq")
    assert ours.loc[3, "flag"]
    assert not in_r["flag"].any()


UNITS = {
    "milli": lambda A: 1000 * A,
    "kilo": lambda A: A / 1000,
    "natural logarithm": lambda A: A * np.log(10),
    "transmittance": lambda A: 10**-A,
    "upside down": lambda A: -A,
    "logarithm of percent": lambda A: A - 2,
}


@pytest.mark.parametrize("right", ["X", "snv(X)", "msc(X)", "savgol(detrend(X[, 5:55]), m = 1)"])
def test_spectra_in_the_wrong_units_are_flagged(right):
    fit, new = pls.plsr(f"y ~ {right}", 3, data=spectra(1, 60)), spectra(2, 100)["X"]
    assert fit.diagnostics({"X": new}, alpha=0.01)["flag"].mean() < 0.1
    for name, convert in UNITS.items():
        assert fit.diagnostics({"X": convert(new)}, alpha=0.01)["flag"].all(), name


def test_a_training_spectrum_in_the_wrong_units_does_not_hide_itself():
    table = spectra(1, 30)
    table["X"][[4, 9]] *= 1000
    found = pls.plsr("y ~ snv(X)", 3, data=table, subset=range(2, 30)).diagnostics()
    assert found.query("magnitude > magnitude_high").index.tolist() == [4, 9]


def test_the_limits_follow_the_segments_of_the_model():
    samples, random = spectra(1, 25), np.random.default_rng(2)
    twice = {"X": samples["X"].repeat(2, 0) + random.normal(0, 1e-4, (50, 60))}
    fit = pls.plsr("y ~ X", 10, data=twice | {"y": samples["y"].repeat(2)})
    in_pairs = pls.crossval(fit, pls.cvsegments(50, 25, nrep=2, type="consecutive"))
    new = spectra(3, 200)
    assert in_pairs.diagnostics(new)["flag"].mean() < 0.2 < fit.diagnostics(new)["flag"].mean()


def test_a_full_model_has_no_q_until_a_row_leaves_its_space(mtcars):
    table = mtcars.assign(both=mtcars["wt"] + mtcars["qsec"])
    fit = pls.plsr("mpg ~ wt + qsec + both", 2, data=table)
    assert not fit.diagnostics(table)["Q"].any()
    assert fit.diagnostics(table.assign(both=table["both"] + 0.01))["flag"].all()


def test_gaps(close):
    table = data.with_gaps(data.LONG, (0, 1), (3, 2), (5, 5)).value
    assert pls.plsr("y ~ X", 2, data=table).diagnostics(table).loc[[0, 3], "flag"].all()
    fit = pls.nipals("y ~ X", 2, data=table, as_r=True)
    assert fit.diagnostics(table).notna().all(axis=None)
    close(fit.metrics(table).loc["test"], fit.metrics().loc["train"])
    assert fit.metrics()["n"].tolist() == [23]
    with pytest.raises(DataError, match="no row with a response"):
        fit.metrics(table.iloc[5:6])


def test_a_model_without_its_rows_takes_them_as_data(one):
    fit = pls.plsr("y ~ snv(X)", 2, data=one)
    light = fit.update(model=False)
    assert pls.vip(light).equals(pls.vip(fit))
    assert light.metrics(one).equals(fit.metrics(one))
    assert light.diagnostics(one, data=one).equals(fit.diagnostics(one))
    assert pls.selratio(light, data=one).equals(pls.selratio(fit))
    with pytest.raises(ArgumentError, match="data=, and so do diagnostics"):
        light.diagnostics(one)


def test_a_fit_from_r_flags_wrong_units_by_the_reference_of_msc():
    fit, table = read_r(FILES / "crossval-msc.rds"), read_r(FILES / "spectra.rds")
    assert (fit.diagnostics(table, 2)["magnitude"] - 1).abs().max() < 0.5
    assert fit.diagnostics(table, 2)["flag"].mean() < 0.2
    assert fit.diagnostics({"X": 100 * table["X"]}, 2)["flag"].all()


def test_s8_a_constant_prediction_has_an_rpd_of_one(one):
    fit = pls.plsr("y ~ X", 2, data=one)
    alike = {"y": one["y"].to_numpy(), "X": np.ones((12, 4))}
    assert fit.metrics(alike).loc["test", "RPD"] == pytest.approx(1)


def test_the_plots_show_the_numbers(close):
    pyplot.switch_backend("agg")
    fit, new = pls.plsr("y ~ snv(X)", 3, data=spectra(1, 40)), spectra(2, 8)
    new["X"][5] *= 100

    def drawn(ax, gid):
        return [line.get_xydata() for line in ax.lines if line.get_gid() == gid]

    close(drawn(fit.plot("vip", 2), "curve")[0][:, 1], pls.vip(fit, 2))
    close(drawn(fit.plot("selratio", 2), "curve")[0][:, 1], pls.selratio(fit, 2))
    close(drawn(fit.plot("vip", top=4), "curve")[0][:, 1], pls.vip(fit).nlargest(4))
    table, errors = pickle.loads(pickle.dumps((fit.diagnostics(new), fit.metrics(new))))
    ax = table.plot()
    close(drawn(ax, "points")[0], table[["T2", "Q"]])
    close(drawn(ax, "flagged")[-1], table.loc[[5], ["T2", "Q"]])
    close(drawn(errors.plot(), "points")[1][:, 1], fit.predict(new, 3, drop=True))
    assert fit.plot("v").get_ylabel() == "RMSEP"
    pyplot.close("all")


@pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")
def test_importance_counts_a_row_as_often_as_its_weight(close, several):
    weights = np.arange(12) % 4
    weighted = pls.cppls("Y ~ X", 3, data=several, weights=weights)
    repeated = pls.cppls("Y ~ X", 3, data=several.iloc[np.repeat(np.arange(12), weights)])
    close(pls.vip(weighted), pls.vip(repeated))
    close(pls.vip(weighted.update(model=False), 2), pls.vip(repeated, 2))
    close(pls.selratio(weighted), pls.selratio(repeated))


def test_an_empty_spectrum_has_no_magnitude():
    fit = pls.plsr("y ~ snv(X)", 2, data=spectra(1, 20))
    found = fit.diagnostics({"X": np.full((1, 60), np.nan)}).iloc[0]
    assert np.isnan(found["magnitude"])
    assert found["flag"]


def test_the_plot_shows_an_infinite_selectivity_ratio(one):
    fit = pls.plsr("y ~ I(0 * w) + w", 1, data=one, model=False)
    ax = fit.plot("selratio", data=one)
    (marks,) = (line for line in ax.lines if line.get_label() == "infinite")
    assert list(marks.get_xdata()) == [ax.get_xticks()[1]]
    pyplot.close(ax.figure)
