"""Dependent columns, ties and unseen levels, and the calls on each side of a difference from R."""

import numpy as np
import pandas as pd
import pytest

from clustrd_py import clusmca, cluspca, cluspcamix, tuneclus
from clustrd_py.cluster.engine.kmeans import kmeans_step
from parity import call
from parity.calls.python_side import run_python
from parity.calls.reference_side import Reference
from parity.judging.independent import independent_check
from parity.references.clustrd.kmeans import kmeans
from parity.references.expected import Rounding
from parity.suite.families.clustrd.cases import blobs, mixture, survey
from parity.suite.lookup import resolve

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ONE = {"nstart": 1, "seed": 1}


def with_sum(seed):
    return blobs(seed, 12, 3).assign(x4=lambda table: table["x1"] + table["x2"])


def crossed(*levels):
    return pd.DataFrame(np.indices(levels).reshape(len(levels), -1).T)


def test_a_sum_of_small_columns_beside_a_large_one(check_fit):
    table = with_sum(25) * [1e-8, 1e-8, 1e8, 1e-8]
    check_fit(cluspca(table, 3, 1, method="FKM", scale=False, nstart=1, seed=25))


def test_fkm_on_wide_data_of_low_rank(check_fit):
    table = np.tile(blobs(211, 7, 3), 3)
    check_fit(cluspca(table, 3, 2, method="FKM", nstart=1, seed=211))


def test_a_tie_between_the_last_axis_and_the_next(check_fit):
    check_fit(cluspca(crossed(2, 2, 2).astype(float), 4, 1, alpha=0.25, nstart=1, seed=3))


def test_mcak_keeps_the_sign_of_scores_at_right_angles_to_the_last(check_fit):
    check_fit(clusmca(crossed(3, 3).astype("category"), 3, 2, method="MCAk", nstart=1, seed=64))


def test_the_mixed_bootstrap_drops_an_unused_level():
    table = survey(23, 16, 3).assign(x=blobs(1, 16, 1)["x1"])
    table["item1"] = table["item1"].cat.set_categories(list("azbc"))
    options = {"method": "mixedRKM", "nboot": 1, "nstart": 1, "seed": 23, "as_r": True}
    step = resolve(call("global_bootclus", table, 3, 2, **options))
    result = independent_check(run_python(step).fields, Reference(step))
    assert result.verdict.passes, result.detail


@pytest.mark.parametrize("level", ["z", 9])
def test_an_unseen_level_can_count_as_a_gap(level):
    table = survey(1, 16, 3)
    fit, row = clusmca(table, 3, 2, **ONE), table[:1]
    gap = fit.transform(row.assign(item1=row["item1"].mask(row.index == 0)))
    assert np.allclose(fit.transform(row.assign(item1=level), unseen_as_gap=True), gap)


def test_the_refill_takes_the_first_of_equally_close_rows():
    rows, centres = np.array([[4.0], [4], [6]]), np.array([[4.0], [2], [4]])
    right = kmeans(rows, centres, Rounding(), set())
    assert kmeans_step(rows[None], centres[None])[0].tolist() == right.tolist()


def test_lloyds_method_stops_after_1001_rounds():
    """Centres that start at one end of a line spread along it very slowly."""
    line, k = np.arange(4096) / 4096 + np.cos(np.arange(4096)) / 10**4, 40
    centres = line[:k]
    for _ in range(1001):
        labels = np.searchsorted((centres[1:] + centres[:-1]) / 2, line)
        centres = np.bincount(labels, line) / np.bincount(labels)
    found = kmeans_step(line[None, :, None], line[None, :k, None], lloyd=True)
    assert found[0].tolist() == labels.tolist()


@pytest.mark.parametrize(("seed", "ndim", "alpha"), [(2, 1, 0.4), (50, 2, 0.4), (14, 1, 0.1)])
def test_c2_is_listed_just_where_it_changes_the_fit(seed, ndim, alpha):
    options = {"alpha": alpha, "nstart": 1, "seed": seed}
    ours, rs = (cluspca(blobs(seed, 700, 3), 3, ndim, **options, as_r=r) for r in (False, True))
    assert ("C2" in ours.differs_from_r) == (ours.criterion != pytest.approx(rs.criterion))


def test_a_start_with_one_cluster_does_not_end_the_search():
    options = {"method": "MCAk", "nstart": 20, "seed": 42}
    assert "C12" not in clusmca(survey(42, 6, 2), 2, 1, **options).differs_from_r


@pytest.mark.parametrize(("seed", "criterion"), [(177, "crit"), (213, "asw")])
def test_tuning_lists_the_entries_that_bear_on_its_grid(seed, criterion):
    table, options = survey(seed, 16, 3), {"method": "MCAk", "nstart": 1, "seed": seed}
    cells = [clusmca(table, k, d, **options) for k in (3, 4) for d in (1, 2)]
    tuned = tuneclus(table, [3, 4], [1, 2], criterion=criterion, **options)
    entries = {entry for cell in cells for entry in cell.differs_from_r}
    assert entries
    assert set(tuned.differs_from_r) == entries


@pytest.mark.parametrize("units", [1e-7, 1, 1e7])
def test_c19_does_not_depend_on_the_units(units):
    fit = cluspca(with_sum(13) * units, 3, 1, alpha=0.25, scale=False, nstart=1, seed=13)
    assert "C19" not in fit.differs_from_r


def test_c19_needs_an_alpha_below_one_half():
    table = with_sum(289) * [1e-8, 1, 1e8, 1]
    assert "C19" not in cluspca(table, 3, 3, alpha=0.75, scale=False, **ONE).differs_from_r


@pytest.mark.parametrize(("error", "listed"), [(1e-4, False), (2e-6, True)])
def test_c19_counts_columns_as_dependent_to_six_digits(error, listed):
    x = np.random.default_rng(0).normal(size=(60, 21))
    x = x[:, :1] + x[:, 1:] * np.r_[error, error, np.full(18, 0.1)]
    assert ("C19" in cluspca(x, 3, 2, method="FKM", **ONE).differs_from_r) == listed


def test_c23_needs_text_and_no_factor():
    table = mixture(3, 20)
    text = table.astype({"colour": str})
    for data, listed in [
        (text.drop(columns="clarity"), True),
        (text, False),
        (table.select_dtypes("number"), False),
    ]:
        assert ("C23" in cluspcamix(data, 3, 2, **ONE).may_differ_from_r) == listed


@pytest.mark.parametrize(("nclus", "entries"), [(1, ()), (2, ("C38", "C39"))])
def test_mcaks_entries_need_clusters(nclus, entries):
    assert clusmca(survey(1, 16, 3), nclus, 1, method="MCAk", **ONE).may_differ_from_r == entries


def test_c24_is_listed_only_if_r_picks_another_of_the_tied_cells():
    def tuned(table, seed, **options):
        return tuneclus(table, [3, 4], [1, 2], nstart=1, seed=seed, **options).differs_from_r

    assert "C24" not in tuned(blobs(526, 12, 3), 526, method="RKM")
    assert "C24" in tuned(survey(501, 16, 3), 501, method="MCAk", criterion="crit")
