"""Latent classes: the right numbers where R has none, and what only the port offers."""

import itertools
import math
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from scipy.special import logsumexp, softmax

import parity
from clustrd_py import (
    ArgumentError,
    ClustrdError,
    DataError,
    RDifferenceWarning,
    RRandom,
    poLCA,
    tuneLCA,
)
from clustrd_py.errors import ConvergenceWarning
from clustrd_py.latent import poLCA_posterior, poLCA_predcell, poLCA_reorder
from parity.suite.families.polca.cases import answers, with_skipped_item

SURVEY = answers(3, 300, (2, 3, 2, 3, 4, 4, 3, 3))
GAPPY = answers(3, 300, (2, 3, 2, 3, 4, 4, 3, 3), gaps=0.05)


@pytest.fixture(scope="module")
def fit():
    return poLCA(None, SURVEY, 2, nrep=3, seed=1)


@pytest.fixture
def figures():
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


def log_joint(fit, data):
    """Rows by classes, from the fit's public fields."""
    total = np.tile(np.log(fit.P.to_numpy()), (len(data), 1))
    for name, probs in fit.probs.items():
        has = data[name].notna().to_numpy()
        with np.errstate(divide="ignore"):
            total[has] += np.log(probs.to_numpy().T)[data[name].to_numpy()[has].astype(int) - 1]
    return total


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


def as_long_double(value):
    unit = Fraction(2) ** (math.frexp(value)[1] - 64)
    return round(value / unit) * unit


@pytest.mark.filterwarnings("ignore::clustrd_py.errors.ConvergenceWarning")
def test_the_shares_round_as_a_long_double_does():
    for seed in range(8):
        fit = poLCA(None, SURVEY, 5, maxiter=2, calc_se=False, seed=seed)
        for share, column in zip(fit.P, fit.posterior.to_numpy().T, strict=True):
            total = Fraction(0)
            for value in column:
                total = as_long_double(total + Fraction(value))
            assert share == float(as_long_double(total / len(column)))


@pytest.mark.filterwarnings("ignore:.*L2")
def test_thousands_of_items_do_not_underflow():
    data = answers(1, 60, (4,) * 1500)
    fit = poLCA(None, data, 2, nrep=4, seed=1, calc_se=False)
    logs = logsumexp(log_joint(fit, data), axis=1)
    assert logs.max() < -1454  # which is where R's scaled products end
    assert fit.llik == pytest.approx(logs.sum(), rel=1e-12)
    assert fit.Gsq == pytest.approx(2 * (-math.log(60) - logs).sum(), rel=1e-12)
    assert same_partition(fit.cluster, RRandom(1).sample(2, 60, True))
    assert "L1" in fit.differs_from_r


def test_a_class_that_trails_beyond_any_double_can_still_win():
    """The first 300 answers favour one class by a factor of 1e-900, and the rest the other."""
    data = pd.DataFrame(np.repeat([[1], [2]], 2, axis=0).repeat(900, axis=1))
    start = [[[0.999, 0.001], [0.001, 0.999]]] * 900
    data.iloc[0, 300:] = 2
    with pytest.warns(ConvergenceWarning):
        fit = poLCA(None, data, 2, maxiter=1, probs_start=start, calc_se=False)
    assert fit.cluster.tolist() == [2, 1, 2, 2]


@pytest.mark.needs_r("poLCA")
def test_r_underflows_where_we_do_not():
    data = answers(1, 50, (6,) * 500).astype("category")
    report = parity.compare(poLCA, list(data), data, 2, maxiter=2, calc_se=False, seed=1)
    assert report.ok
    assert "L1" in report.cases[0].differences


def test_a_class_may_skip_a_question(figures):
    data = with_skipped_item(1, 200, (4,) * 900)
    fit = poLCA(None, data, 2, nrep=3, na_rm=False, seed=1)
    assert same_partition(fit.cluster, data["q1"].isna())
    assert "L10" in fit.differs_from_r
    assert fit.probs_se["q1"].loc[fit.cluster[data["q1"].isna()].iloc[0]].isna().all()
    assert [text.get_text() for text in fit.plot(["q1"]).texts].count("n/a") == 4


def test_rows_without_answers_change_nothing(fit):
    with pytest.warns(RDifferenceWarning, match="L4"):
        padded = poLCA(None, SURVEY.reindex(range(303)), 2, nrep=3, na_rm=False, seed=1)
    for name in ("llik", "bic", "resid_df", "numiter", "relative_entropy"):
        assert getattr(padded, name) == getattr(fit, name)
    assert padded.posterior.loc[302].equals(fit.P)
    assert "rows 300, 301, 302" in repr(padded)


def test_unused_codes_are_no_parameters(fit):
    with pytest.warns(RDifferenceWarning, match="L2"):
        spread = poLCA(None, SURVEY * 2, 2, nrep=3, seed=1)
    assert spread.npar == fit.npar == 2 * 16 + 1
    assert spread.bic == pytest.approx(fit.bic)
    assert "a: 1" not in repr(spread)


def test_one_class_has_the_binomial_standard_errors():
    fit = poLCA(
        None, pd.DataFrame(itertools.product([1, 1, 2], [1, 2, 2, 3]), columns=["a", "e"]), 1
    )
    p = np.array([0.25, 0.5, 0.25])
    assert fit.probs["e"].to_numpy()[0] == pytest.approx(p)
    assert fit.probs_se["e"].to_numpy()[0] == pytest.approx(np.sqrt(p * (1 - p) / 12))


def test_an_unidentified_model_has_no_standard_errors(fit):
    fits = [poLCA(["e", "f"], SURVEY, 2, seed=seed) for seed in (1, 2)]
    assert fits[0].llik == pytest.approx(fits[1].llik)
    assert abs(fits[0].P.min() - fits[1].P.min()) > 0.01
    assert fits[0].P_se.isna().all()
    assert fit.P_se.notna().all()


@pytest.mark.parametrize(
    "relabel",
    [
        lambda x: x - 1,
        lambda x: x / 2 - 0.25,
        lambda x: x + 2000,
        lambda x: x.astype("Int8"),
        lambda x: x.map(lambda code: f"answer {code:.0f}"),
        lambda x: x.astype(pd.CategoricalDtype([0.0, 1.0, 2.0, 3.0, 4.0, 9.0])),
    ],
)
def test_levels_may_be_any_labels(fit, relabel):
    other = poLCA(None, relabel(SURVEY), 2, nrep=3, seed=1)
    assert other.posterior.equals(fit.posterior)
    assert other.bic == fit.bic
    assert other.predict(relabel(SURVEY).iloc[:9, ::-1]).equals(fit.cluster[:9])


def test_every_way_to_name_the_items_gives_one_fit(fit):
    odd = SURVEY.set_axis(["a b", "`", "1", "x~y", "if", "é", ".", "observed"], axis=1)
    for formula in (None, ". ~ 1", list(odd), odd.columns):
        assert poLCA(formula, odd, 2, nrep=3, seed=1).llik == fit.llik


def test_dropped_rows_are_named():
    data = GAPPY.set_axis([f"r{at}" for at in range(300)])
    complete = data.dropna()
    with pytest.warns(UserWarning, match=f"{300 - len(complete)} of 300 rows.*na_rm=False"):
        fit = poLCA(None, data, seed=1)
    assert fit.cluster.index.equals(complete.index)
    assert data[fit.kept].equals(complete)
    assert "Left out for a missing answer" in repr(fit)


def test_a_constant_item_is_named():
    with pytest.warns(UserWarning, match="item 'z'"):
        assert "z" not in poLCA(None, SURVEY.assign(z="yes"), seed=1).probs


def test_memberships_of_new_rows_follow_bayes_rule(fit):
    expected = softmax(log_joint(fit, GAPPY), axis=1)
    assert fit.predict_proba(GAPPY).to_numpy() == pytest.approx(expected, abs=1e-12)
    unseen = SURVEY.head(3).assign(a=7)
    with pytest.raises(DataError, match="level '7'"):
        fit.predict_proba(unseen)
    as_gap = fit.predict_proba(unseen, unseen_as_gap=True)
    assert as_gap.equals(fit.predict_proba(unseen.assign(a=np.nan)))


def test_a_row_that_no_class_allows_goes_to_the_nearest():
    data = pd.DataFrame([[1, 1, 1]] * 5 + [[2, 2, 2]] * 5)
    fit = poLCA(None, data, 2, probs_start=[np.eye(2)] * 3)
    assert poLCA_posterior(fit, [[1, 1, 2], [2, 1, 2]]).to_numpy().tolist() == [[1, 0], [0, 1]]


def test_both_entropies(fit):
    cells = list(itertools.product(*(range(1, int(most) + 1) for most in SURVEY.max())))
    p = poLCA_predcell(fit, cells)
    assert p.sum() == pytest.approx(1)
    assert fit.cell_entropy() == pytest.approx(-(p * np.log(p)).sum())
    doubt = -(fit.posterior * np.log2(fit.posterior)).sum(axis=1).mean()
    assert fit.relative_entropy == pytest.approx(1 - doubt)
    with pytest.raises(DataError, match="relative_entropy"):
        poLCA(None, answers(1, 60, (2,) * 40), 1).cell_entropy()


def test_a_start_repeats_a_fit_and_can_renumber_it(fit):
    assert poLCA(None, SURVEY, probs_start=fit.probs_start).posterior.equals(fit.posterior)
    shuffled = {name: probs.iloc[:, ::-1] for name, probs in reversed(fit.probs_start.items())}
    swapped = poLCA(None, SURVEY, probs_start=poLCA_reorder(shuffled, [2, 1]))
    assert swapped.cluster.equals(3 - fit.cluster)


def test_results_are_frozen_and_do_not_depend_on_workers(fit):
    data = SURVEY.copy()
    other = poLCA(None, data, 2, nrep=3, seed=1, n_jobs=3)
    data.iloc[:] = 1
    other.probs.clear()
    other = pickle.loads(pickle.dumps(other))
    assert other.attempts.equals(fit.attempts)
    assert other.predcell.equals(fit.predcell)
    assert repr(other.summary()) == repr(fit.summary())
    with pytest.raises(ValueError, match="read-only"):
        fit.probs["a"].to_numpy()[0, 0] = 0


def test_stability_survives_levels_and_items_that_a_resample_lacks():
    data = GAPPY.assign(rare=[1, 2] + [np.nan] * 298, h=[4, *GAPPY["h"][1:]])
    stable = poLCA(None, data, 2, nrep=2, na_rm=False, seed=1).stability(5, seed=1)
    assert stable.Jaccard.mean().min() > 0.8


def test_the_most_typical_rows_are_the_likeliest_in_their_class(fit):
    own = log_joint(fit, SURVEY)[np.arange(300), fit.cluster - 1] - np.log(fit.P[fit.cluster])
    assert fit._remoteness() == pytest.approx(-own.to_numpy())


def test_the_table_finds_the_planted_number_of_classes(figures):
    tuned = tuneLCA(None, SURVEY, [3, 1, 2], nrep=3, seed=1)
    assert tuned.table["bic"].idxmin() == len(tuned.best.P) == 2
    assert tuned.fits[3].attempts.equals(poLCA(None, SURVEY, 3, 5000, nrep=3, seed=1).attempts)
    assert tuned.table["smallest"][2] == tuned.fits[2].P.min()
    assert tuned.table["reached"][2] == 3
    assert "least BIC is that of 2 classes" in repr(tuned)
    assert tuned.plot().axes[0].lines[0].get_ydata().tolist() == tuned.table["bic"].tolist()


def test_the_bars_are_the_probabilities(figures):
    data = SURVEY.assign(a=pd.Categorical.from_codes(SURVEY["a"].astype(int) - 1, ["$1 $2", "No"]))
    fit = poLCA(None, data, seed=1).named(["Keen", "Cool"])
    ax = fit.plot(["a", "b"])
    widths = [np.ptp(path.vertices[:, 0]) for path in ax.collections[4].get_paths()]
    assert widths == pytest.approx([fit.probs["a"].iloc[1, 0], *fit.probs["b"].loc["Cool"]])
    assert ax.get_yticklabels()[0].get_text() == r"a: \$1 \$2"
    assert ax.get_xticklabels()[0].get_text() == f"Keen\n{fit.P['Keen']:.0%}"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"formula": "cbind(a, b) ~ c"}, r"covariates \(c\)"),
        ({"formula": "cbind(a, B) ~ 1"}, "Did you mean 'b'"),
        ({"formula": "cbind(a, a, b) ~ 1"}, "'a' twice"),
        ({"formula": "cbind(a, log(b)) ~ 1"}, r"not log\(b\)"),
        ({"formula": "a + b ~ 1"}, "must list the items"),
        ({"formula": "cbind(a, b)"}, "on its left"),
        ({"formula": SURVEY}, "data come second"),
        ({"data": SURVEY.assign(id=range(300))}, "'id' has 300 different numbers"),
        ({"data": SURVEY.assign(z=np.nan)}, "'z' is empty"),
        ({"data": SURVEY.mask(np.eye(8, dtype=bool)[np.arange(300) % 8])}, "na_rm=False"),
        ({"data": SURVEY.set_axis(list("aacdefgh"), axis=1)}, "Several columns are named 'a'"),
        ({"nclass": 301}, "at most the 300 rows"),
        ({"nrep": 0}, "nrep"),
        ({"na_rm": "FALSE"}, "na_rm"),
        ({"probs_start": [np.eye(2)] * 8}, "probs_start for 'b'.*shape"),
        ({"formula": ["a", "c"], "probs_start": [np.ones((2, 2))] * 2}, "add up to 1"),
        ({"formula": ["a", "c"], "probs_start": [np.eye(2)] * 2}, "leave no class"),
    ],
)
def test_bad_input_is_named(arguments, words):
    with pytest.raises(ClustrdError, match=words):
        poLCA(**{"formula": None, "data": SURVEY} | arguments)


def test_too_many_standard_errors_are_refused_before_the_search():
    with pytest.raises(DataError, match="calc_se=False"):
        poLCA(None, answers(1, 6000, (5,) * 20), 100)


def test_numbers_of_levels_are_checked(fit):
    with pytest.raises(ArgumentError, match="each of the 8 items"):
        poLCA_posterior(fit, [1, 2, 9, 1, 1, 1, 1, 1])
