"""The chosen behaviour of each entry of the register. The stored cases hold R's beside it."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from clustrd_py import ArgumentError, DataError, RDifferenceWarning, pls
from clustrd_py.differences.pls import DIFFERENCES
from clustrd_py.pls.algorithms.methods import METHODS
from parity.suite.families.pls import data

LOO = {"validation": "LOO"}
quietly = pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")


def announces(id_):
    return pytest.warns(RDifferenceWarning, match=f"{id_}: ")


@pytest.fixture
def gappy(one):
    for row in range(12):
        one.iloc[row, row % 4] = np.nan if row % 2 else one.iloc[row, row % 4]
    return one


def mean_filled(table, means):
    return table["X"].fillna(means).to_numpy()


def test_every_entry_has_a_test():
    sources = (path.read_text("utf-8") for path in Path(__file__).parents[1].rglob("test_*.py"))
    names = re.findall(r"^def (test_\w+)", "\n".join(sources), re.MULTILINE)
    tested = {part.upper() for name in names for part in name.split("_")}
    of_plots = {
        entry.id for entry in DIFFERENCES if all("plot" in name for name in entry.functions)
    }
    assert {entry.id for entry in DIFFERENCES} - of_plots <= tested


@pytest.mark.parametrize("function", [pls.nipals, pls.nipalspcr])
def test_p1_each_response_has_its_own_fit(close, several, function):
    model = function("Y ~ X", 2, data=several)
    close(model.fitted(), model.predict(several))


@quietly
def test_p2_incomplete_rows_count_in_cross_validation(close, gappy):
    found = pls.nipals("y ~ X", 2, data=gappy, **LOO).validation
    fold = pls.nipals("y ~ X", 2, data=gappy.drop(1))
    close(found.pred[1:2], fold.predict(mean_filled(gappy[1:2], fold.Xmeans)))
    close(found.PRESS, np.square(found.pred - gappy[["y"]].to_numpy()[..., None]).sum(axis=0))


@quietly
def test_p3_incomplete_rows_are_predicted_as_fitted(close, gappy):
    model = pls.nipals("y ~ X", 2, data=gappy, **LOO)
    close(model.predict(gappy), model.fitted())
    assert pls.selectNcomp(model, "onesigma") in (0, 1, 2)


def test_p4_gaps_are_left_out_of_sums():
    line = {"x": np.arange(1.0, 11), "y": [np.nan, *range(4, 20, 2), np.nan]}
    with pytest.warns(RDifferenceWarning, match=r"P4: .*as_r=True"):
        assert pls.nipals("y ~ x", data=line).coef().item() == pytest.approx(2)
    assert pls.nipals("y ~ x", data=line, as_r=True).coef().item() == pytest.approx(56 / 55)


@quietly
def test_p5_errors_average_over_observed_responses(close, several):
    several.loc[:2, ("Y", "a")] = np.nan
    model = pls.nipals("Y ~ X", 2, data=several, **LOO)
    errors = pls.MSEP(model, ["train", "CV"], intercept=False).val
    close(errors[0], np.nanmean(model.residuals**2, axis=0))
    misses = model.validation.pred - several["Y"].to_numpy()[..., None]
    close(errors[1], np.nanmean(misses**2, axis=0))
    assert np.isfinite(pls.R2(model).val).all()
    assert pls.mvrValstats(model, "CV").nobj.to_numpy().tolist() == [[9, 12]]


@quietly
def test_p6_small_models_do_not_depend_on_later_components(close, gappy):
    with announces("P6"):
        larger = pls.nipals("y ~ X", 3, data=gappy)
    close(larger.coef(1), pls.nipals("y ~ X", 1, data=gappy).coef(1))
    replayed = [pls.nipals("y ~ X", a, data=gappy, as_r=True).coef(1) for a in (3, 1)]
    assert not np.allclose(*replayed, rtol=1e-3)


@quietly
def test_p7_crossval_keeps_incomplete_rows(close, gappy):
    model = pls.nipals("y ~ X", 2, data=gappy, **LOO)
    close(pls.crossval(model, length_seg=1).validation.pred, model.validation.pred)


def test_p8_a_refit_keeps_the_method(one):
    assert pls.nipalspcr("y ~ X", 2, data=one).update(ncomp=1).method == "nipalspc"


def test_p9_components_come_largest_first(close):
    with announces("P9"):
        model = pls.nipalspcr("y ~ .", 2, data=data.cube(stretch=True))
    close(pls.explvar(model), [900 / 14, 400 / 14])


def test_p10_nipals_is_the_same_in_tiny_units(close, one):
    with announces("P10"):
        tiny = pls.nipals("y ~ I(X * 1e-10)", 3, data=one)
    close(tiny.fitted(), pls.nipals("y ~ X", 3, data=one).fitted())


@quietly
@pytest.mark.parametrize("method", [name for name in METHODS if "pc" not in name])
def test_p11_p14_coefficients_hold_once_nothing_is_left(close, cube, method):
    model = pls.mvr("y ~ .", data=cube, method=method)
    close(model.coefficients[:, 0].T, [[0.875, 1.375, 1.625]] * 3)
    assert not model.scores.iloc[:, 1:].any(axis=None)
    assert "P14" in model.differs_from_r


@quietly
@pytest.mark.parametrize("method", ["kernelpls", "widekernelpls", "simpls", "oscorespls", "cppls"])
def test_p14_the_default_ncomp_gives_least_squares(close, least_squares, method):
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(500, 60)), rng.normal(size=(500, 1))
    model = pls.mvr("y ~ X", data={"X": X, "y": y}, method=method)
    close(model.predict(X)[:, :, -1], least_squares(X, y))
    assert pls.explvar(model).sum() <= 100


def test_p14_is_announced_past_the_rank(one):
    with announces("P14"):
        pls.plsr("y ~ X + I(2 * X)", data=one)


def test_p12_both_means_are_weighted(close):
    line = {"data": {"x": [1, 2, 3, 4], "y": [2, 4, 6, 8]}, "weights": [1, 1, 1, 5]}
    with announces("P12"):
        close(pls.cppls("y ~ x", **line).coef(intercept=True).squeeze(), [0, 2])
    replayed = pls.cppls("y ~ x", **line, as_r=True).coef(intercept=True).squeeze()
    close(replayed, [0.517, 1.379], 1e-3)


def test_p13_a_weight_means_one_thing(close, several):
    def fits(**more):
        options = {"data": several, "weights": "w", **more}
        return [pls.cppls("Y ~ X", 2, upper=u, **options).fitted() for u in (0.5, 0.5 + 1e-9)]

    with announces("P13"):
        close(*fits(), 1e-7)
    assert not np.allclose(*fits(as_r=True), rtol=1e-3)


@quietly
@pytest.mark.parametrize("method", ["widekernelpls", "oscorespls", "nipalspls"])
@pytest.mark.parametrize(
    "left", ["cbind(a, 5 * b)", "cbind(0 * a, b)", "cbind(a + 9 * a * b, 5 * b)"]
)
def test_p15_the_strongest_direction_is_taken(close, cube, method, left):
    model = pls.plsr(f"{left} ~ I(a) + I(b) + c", 1, data=cube, method=method)
    close(np.square(model.loading_weights).squeeze(), [0, 1, 0])


@pytest.mark.parametrize("na_action", ["na.omit", "na.exclude", "na.pass", None])
def test_p16_any_na_action_works_with_scaling(close, one, na_action):
    close(pls.plsr("y ~ X", data=one, scale=True, na_action=na_action).scale, one["X"].std())


def test_p17_a_column_that_is_constant_in_a_fold_drops_out(close, one):
    one["rare", ""] = np.arange(12) == 4
    options = {"data": one, "scale": True, "jackknife": True, **LOO}
    with announces("P17"):
        found = pls.plsr("y ~ X + rare", 2, **options).validation
    assert not found.coefficients[-1, :, :, 4].any()
    close(found.pred[4], pls.plsr("y ~ X", 2, **options).validation.pred[4])


def test_p18_training_rows_are_scaled_once(close, one):
    model = pls.plsr("y ~ X", 3, data=one, scale=True, x=True)
    close(model.predict(comps=[1, 2, 3]), model.fitted()[:, :, 2])


def test_p19_a_test_set_goes_through_the_formula(close, spectra):
    model, test = pls.plsr("y ~ msc(X)", 2, data=spectra[:9]), spectra[9:]
    misses = model.predict(test) - test[["y"]].to_numpy()[..., None]
    close(pls.MSEP(model, newdata=test, intercept=False).val[0], np.square(misses).mean(axis=0))


def test_p20_long_segments_are_balanced():
    with announces("P20"), pytest.warns(UserWarning, match="not a divisor"):
        assert pls.cvsegments(10, length_seg=6, type="consecutive") == [range(5), range(5, 10)]


def test_p21_strata_are_shuffled():
    def partitions(**more):
        strata = np.repeat([1, 2, 3], [30, 20, 10])
        made = (pls.cvsegments(60, 5, stratify=strata, seed=seed, **more) for seed in range(20))
        return {frozenset(map(frozenset, segments.tolist())) for segments in made}

    with announces("P21"):
        assert len(partitions()) == 20
    assert len(partitions(as_r=True)) == 1


def test_p22_single_rows_and_a_stratum_of_zero():
    with announces("P22"):
        segments = pls.cvsegments(28, 28, stratify=[0, 1] * 14, seed=1)
    assert sorted(segments.tolist()) == [[row] for row in range(28)]


def test_p23_too_many_segments_and_factors():
    with pytest.raises(ArgumentError, match="5 runs of 2 rows into 7"):
        pls.cvsegments(10, 7, nrep=2)
    strata = pd.Categorical([*"abab"])
    assert pls.cvsegments(4, 2, type="interleaved", stratify=strata) == [[0, 1], [2, 3]]


def test_p24_segments_must_be_a_partition(one):
    with pytest.raises(ArgumentError, match="partition"):
        pls.plsr("y ~ X", 2, data=one, validation="CV", segments=[range(5), range(5, 10)])
    assert pls.fac2seg(pd.Categorical([*"abab"], [*"acb"])) == [[0, 2], [1, 3]]


def test_p25_crossval_keeps_replicates(spectra):
    model = pls.crossval(pls.plsr("y ~ msc(X)", 3, data=spectra), 4, jackknife=True)
    assert model.validation.coefficients.shape == (7, 1, 3, 4)


def test_p26_crossval_follows_subset_and_validation(close, spectra):
    chosen = pls.plsr("y ~ msc(X)", 2, data=spectra, subset="train")
    cut = pls.plsr("y ~ msc(X)", 2, data=spectra[spectra["train"]])
    close(*(pls.crossval(model, 3, seed=1).validation.pred for model in (chosen, cut)))
    validated = pls.plsr("y ~ X", data=spectra[:8], validation="CV", segments=4)
    assert pls.crossval(validated, 4).validation.ncomp == validated.ncomp == 5


@quietly
def test_p27_weights_and_added_responses_follow_the_rows(close, one):
    one.iloc[0, 0] = np.nan
    kept = one[one["train"]].dropna()
    expected = pls.cppls_fit(kept["X"], kept["y"], 2, kept["Z"], weights=kept["w"]).coefficients
    for weights, added in (("w", "Z"), (one["w"][::-1], one["Z"]), (kept["w"].to_numpy(), "Z")):
        model = pls.cppls("y ~ X", 2, added, one, "train", weights=weights)
        close(model.coefficients, expected)
    assert pls.cppls("y ~ .", 2, "Z", one[["X", "y", "Z"]]).terms == ["X"]


def test_p28_y_scores_keep_their_own_x_score(close, one):
    model, replayed = (pls.cppls("y ~ X", 3, data=one, as_r=as_r) for as_r in (False, True))
    kernel = pls.plsr("y ~ X", 3, data=one)
    close(model.Yscores.corrwith(model.scores), kernel.Yscores.corrwith(kernel.scores))
    close(replayed.Yscores.corrwith(replayed.scores)[1:], [0, 0])


def test_p29_folds_take_the_signs_of_the_model(mtcars):
    model = pls.pcr("mpg ~ .", 3, data=mtcars, scale=True, **LOO)
    assert (pls.scores(model, "CV").corrwith(model.scores) > 0.95).all()


def test_p30_scores_hold_out_the_rows_in_use(close, one):
    chosen = pls.plsr("y ~ X", 2, data=one, subset=range(3, 12), **LOO)
    close(pls.scores(chosen, "CV"), pls.scores(pls.plsr("y ~ X", 2, data=one[3:], **LOO), "CV"))


def test_p31_any_validated_model_has_scores(close, spectra):
    segments = [range(4), range(4, 8), range(8, 12)]
    options = {"validation": "CV", "segments": segments, "model": False}
    model = pls.plsr("y ~ msc(X)", 3, data=spectra, **options)
    fold = pls.plsr("y ~ msc(X)", 3, data=spectra, subset=range(4, 12))
    close(pls.scores(model, "CV", data=spectra)[:4], fold.predict(spectra[:4], type="scores"))


def test_p32_test_variance_comes_from_residuals(close, one):
    model = pls.plsr("y ~ X", 3, data=one[:9])
    scores, X = pls.scores(model, newdata=one[9:]), one["X"][9:] - model.Xmeans
    left = np.square(X - scores @ model.loadings.T).sum().sum() / np.square(X).sum().sum()
    close(pls.explvar(scores).sum(), 100 * (1 - left))


def test_p33_validated_variance_uses_the_means_of_the_fold(close, one):
    model = pls.plsr("y ~ X", data=one, scale=True, **LOO)
    close(pls.explvar(pls.scores(model, "CV")).sum(), 100)


def test_p34_p35_select_ncomp_ignores_y_and_padding():
    table = data.with_gaps(data.LONG, (2, 5)).value
    for method in ("onesigma", "randomization"):
        ways = ({}, {"y": True}, {"na_action": "exclude"})
        models = [pls.plsr("y ~ X", data=table, **LOO, **more) for more in ways]
        (chosen,) = {pls.selectNcomp(model, method, seed=1) for model in models}
        assert 0 < chosen <= 5


def test_p36_each_response_has_the_covariance_of_least_squares(close, several):
    model, X = pls.pcr("Y ~ X", data=several), (several["X"] - several["X"].mean()).to_numpy()
    variances = np.square(model.residuals[:, :, -1]).sum(axis=0).to_numpy() / 7
    close(model.vcov(4), np.linalg.inv(X.T @ X)[:, :, None] * variances)


def test_p37_one_predictor_and_one_response(close, one):
    model = pls.plsr("y ~ w", data=one, jackknife=True, **LOO)
    slopes = [np.polyfit(one["w"].drop(row), one["y"].drop(row), 1)[0] for row in range(12)]
    close(pls.jack_test(model).sd, [[[np.sqrt(11 * np.var(slopes))]]])


def test_p38_p39_the_long_table_keeps_its_labels(several):
    errors = pls.RMSEP(pls.plsr("Y ~ X", 2, data=several, **LOO))
    table = errors.as_data_frame().set_index(["estimate", "response", "comps"])
    assert len(table) == 12
    assert table.value["adjCV", "a", 2] == errors.val.loc["adjCV", "a", "2 comps"]
    assert set(table.method) == {"plsr"}


@pytest.mark.parametrize("right", ["X", "msc(X)"])
def test_p40_matrix_columns_are_matched_by_name(close, spectra, right):
    model = pls.plsr(f"y ~ {right}", 2, data=spectra)
    close(model.predict(spectra.iloc[:, ::-1]), model.fitted())
    with pytest.raises(DataError, match="lacks the column 'x1'"):
        model.predict(spectra.rename(columns={"x1": "other"}))


def test_p41_new_data_keep_the_training_levels(close, mixed):
    model = pls.plsr("y ~ a + f + o + factor(k)", 3, data=mixed)
    new = mixed[:2].assign(f=mixed.f[:2].astype(str), o=mixed.o[:2].cat.remove_unused_categories())
    close(model.predict(new), model.fitted()[:2])
    with pytest.raises(DataError, match="levels that it lacked in fitting: 'x'"):
        model.predict(mixed.assign(f="x"))


@pytest.mark.parametrize(
    "right",
    ["pls::stdize(X)", "pls::msc(X)", "stdize(msc(X))", "stdize(X, TRUE, FALSE)", "msc(X, 1:7)"],
)
def test_p42_p43_transforms_remember_however_they_are_written(close, spectra, right):
    model = pls.plsr(f"y ~ {right}", 2, data=spectra)
    close(model.predict(spectra[:2]), model.fitted()[:2])


def test_p44_there_is_one_model_of_no_components(close, one):
    errors = pls.RMSEP(pls.plsr("y ~ X", 2, data=one, center=False), "all", one).val
    close(errors.sel(estimate="test"), errors.sel(estimate="train"))


def test_p45_p55_small_components_do_not_drift_in_the_model_or_its_folds(close):
    X, y = data.blocks(1, 20, 6, 1)
    options = {"data": {"X": X + 400, "y": y}, "center": False, **LOO}
    kernel = pls.plsr("y ~ X", 4, **options)
    ways = [{"method": "simpls"}, {"method": "simpls", "orthScores": True}, {"method": "wide"}]
    for way in ways:
        model = pls.plsr("y ~ X", 4, **way, **options)
        close(model.coefficients, kernel.coefficients)
        close(model.validation.pred, kernel.validation.pred)


def test_p46_p47_summary_counts_only_gaps(one):
    assert "deleted" not in repr(pls.plsr("y ~ X", data=one, subset="train").summary())
    table = {"y": one["y"].mask(one.index == 1), "X": one["X"], "train": one["train"]}
    summary = pls.plsr("y ~ X", data=table, subset="train").summary()
    assert "(1 observations deleted due to missingness)" in repr(summary)


def test_p51_a_lone_column_keeps_its_name(one):
    assert pls.prednames(pls.plsr("y ~ X", data={"y": one["y"], "X": one["X"][["x2"]]})) == ["x2"]


def test_p52_the_response_keeps_its_units_in_crossval(close, several):
    model = pls.plsr("stdize(Y) ~ X", 2, data=several, **LOO)
    close(pls.crossval(model, length_seg=1).validation.pred, model.validation.pred)


def test_p53_tiny_components_get_true_coefficients(close, least_squares):
    X, y = data.blocks(1, 20, 3, 1)
    with announces("P53"):
        model = pls.nipalspcr("y ~ X", data={"X": X * [1e6, 1e3, 1e-4], "y": y})
    close(model.fitted()[:, :, -1], least_squares(X, y))


def test_p54_rounding_does_not_choose_among_scaled_predictors(close, spectra):
    options = {"data": spectra, "scale": True}
    with announces("P54"):
        by_spread = pls.cppls("y ~ X", 1, lower=0, upper=0, **options)
    close(by_spread.loading_weights, np.full((7, 1), 7**-0.5))
    with announces("P54"):
        truncated = pls.cppls("y ~ X", 1, lower=0.2, upper=0.2, trunc_pow=True, **options)
    close(truncated.fitted(), pls.cppls("y ~ X", 1, lower=0.2, upper=0.2, **options).fitted())


def test_p56_a_power_that_leaves_no_predictor_is_passed_over():
    # The constant's spread lies farthest from the median, so low powers keep nothing else.
    X, y = data.blocks(1, 12, 4, 1)
    X = np.column_stack([X / X.std(axis=0) * [1, 1.1, 1.2, 1.3], np.ones(12)])
    with pytest.raises(ArgumentError, match="leaves no predictor"):
        pls.cppls_fit(X, y, 1, lower=0.1, upper=0.1, trunc_pow=True)
    model = pls.cppls_fit(X, y, 1, lower=0.1, upper=0.9, trunc_pow=True)
    assert model.gammas.item() > 0.1
    assert model.canonical_correlations.item() > 0


@pytest.mark.parametrize("seed", range(5))
def test_p57_cppls_finds_nothing_in_a_redundant_class_indicator(close, seed):
    X, Y = np.random.default_rng(seed).normal(size=(27, 62)), np.eye(2)[np.arange(27) % 3 // 2]
    both, one = (pls.cppls_fit(X, y, 18).coefficients[:, 0] for y in (Y, Y[:, 0]))
    close(both, one)


@pytest.mark.parametrize("method", ["kernelpls", "widekernelpls", "simpls", "oscorespls"])
def test_p61_a_timestamp_costs_no_digits(close, least_squares, method):
    table = data.stamped(1, 12, 1)
    with announces("P45" if method == "simpls" else "P61"):
        model = pls.mvr("y ~ X", data=table, method=method)
    close(model.predict(table)[:, :, -1], least_squares(table["X"].values, table[["y"]].values))


@pytest.mark.filterwarnings("error::clustrd_py.errors.ConvergenceWarning")
@pytest.mark.parametrize("method", ["oscorespls", "widekernelpls", "nipalspls", "nipalspc"])
def test_p62_an_iteration_that_runs_out_of_steps_is_finished(close, method):
    call = {"formula": "cbind(r, s) ~ u + v + c", "ncomp": 1, "data": data.close_call()}
    with announces("P62"):
        model = pls.mvr(**call, method=method)
    direct = pls.mvr(**call, method="svdpc" if method == "nipalspc" else "kernelpls")
    close(model.coefficients, direct.coefficients)


def test_p63_the_model_of_no_components_is_the_mean(close, one):
    model = pls.plsr("y ~ X", 2, data=one)
    close(model.coef(0, intercept=True).data.ravel(), [one["y"].mean(), 0, 0, 0, 0])
    close(model.predict(one, ncomp=0).data.ravel(), np.full(len(one), one["y"].mean()))


@pytest.mark.parametrize("term", ["scale(k)", "stdize(k)", "s"])
def test_p64_p65_a_constant_term_leaves_the_others_alone(close, term):
    table = data.mixed(9, 18).assign(k=3.0, s="a")
    model, without = (pls.plsr(f"y ~ a + pos{more}", 2, data=table) for more in (f"+{term}", ""))
    close(model.coef().data.ravel(), [*without.coef().data.ravel(), 0])
