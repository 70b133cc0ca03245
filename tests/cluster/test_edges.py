"""Degenerate tables, partitions and new rows, each against its definition."""

import numpy as np
import pandas as pd
import pytest

from clustrd_py import (
    ArgumentError,
    DataError,
    clusmca,
    cluspca,
    cluspcamix,
    global_bootclus,
    local_bootclus,
)
from clustrd_py.cluster.engine import agreement, axes, quality
from clustrd_py.cluster.engine.kernels import nearest, project
from clustrd_py.cluster.engine.kmeans import kmeans_step
from clustrd_py.cluster.engine.scoring import LinearScoring, SizeScoring
from clustrd_py.cluster.engine.starts import read_smart_start
from clustrd_py.cluster.methods.analysis import prepare
from clustrd_py.cluster.methods.table import analysis_of
from parity.suite.families.clustrd.cases import FACTORS as _FACTORS
from parity.suite.families.clustrd.cases import blobs, mixture

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

NUMBERS, FACTORS, MIXED = blobs(1, 31, 5), _FACTORS.value, mixture(3, 41)
ONE = {"nstart": 1, "seed": 1}
UNSCALED = {"scale": False, "nstart": 1, "as_r": False}


def design_of(x):
    return prepare(analysis_of("RKM", **UNSCALED), x, None)[3]


def standardised(table):
    return ((table - table.mean()) / table.std()).to_numpy()


def test_agreement_passes_over_unused_labels():
    table = agreement.cross_table(np.array([0, 0, 2, 2, 2]), np.array([0, 3, 3, 3, 1]))
    assert table.tolist() == [[1, 0, 1], [0, 1, 2]]


def test_agreement_of_nested_and_trivial_partitions():
    # Of 6 pairs, 2 are together in one partition and all in the other: no more than by chance.
    assert agreement.adjusted_rand(np.array([[2.0], [2]])) == 0
    assert agreement.concordance(np.array([[4.0]])) == 1
    assert agreement.concordance(np.array([[2.0, 2]])) == 0


def test_yates_correction_stops_at_zero():
    table = np.array([[2.0, 2], [2, 3]])
    assert agreement.scaled_chi_squared(table, agreement.expected_counts(table), 0.5) == 0


def test_gower_with_few_usable_columns():
    """Rows 0 and 1 share one column, and rows 0 and 2 none. Codes 2 apart differ by 1."""
    columns = np.array([[0, 0.5, np.nan, 1], [np.nan, 0, 2, 0], [np.nan, 0, 1.5, np.nan]])
    points = quality.RowPositions(columns, np.zeros(3, bool))
    (distances,) = quality.dissimilarity_sums(points, [np.arange(4)], 1, 1)
    assert distances.tolist() == [[0, 0.5, 0, 1], [0.5, 0, 1, 0.25], [0, 1, 0, 1], [1, 0.25, 1, 0]]


def test_silhouettes_of_a_pair_and_a_single_row():
    points = quality.RowPositions.euclidean(np.array([[0.0], [1], [5]]))
    (widths,) = quality.silhouettes(points, [np.array([0, 0, 1])], 1)
    assert widths.tolist() == pytest.approx([4 / 5, 3 / 4, 0])


def test_the_first_of_two_equally_near_centres_wins():
    assert nearest(np.zeros((1, 1)), np.array([[1.0], [-1]])).tolist() == [0]


def test_the_first_loading_that_is_not_rounding_error_is_made_positive():
    given = np.array([[1e-7, -1e3, 1], [-1e-13, 1e-12, 0]])
    assert (axes.with_first_loading_positive(given) == -given).all()


@pytest.mark.parametrize("units", [1e-9, 1e9])
def test_ties_are_judged_beside_the_sizes_of_their_terms(units):
    values = np.array([3, 2, 2 - 1e-12, 1, 1 - 1e-9, 0.5, 0.5 - 1e-9]) * units
    sizes = np.array([1, 1, 1, 1, 1, 1e3, 1]) * units
    assert axes.tied(values, sizes).tolist() == [False, True, False, False, False, True]


def test_scores_of_more_columns_than_a_block():
    x, weights = blobs(1, 2, 130).to_numpy(), blobs(2, 1, 130).to_numpy()
    scores = project(x, np.empty((2, 0), np.uint32), weights[None], np.zeros((1, 1)))
    assert np.allclose(scores[0], x @ weights.T)


@pytest.mark.parametrize("units", [1e-3, 1e3])
def test_the_last_bits_of_a_score_do_not_choose_its_cluster(units):
    scores, centres = np.array([[[-1.0], [0], [1]]] * 2), np.array([[[-1.0], [1]]] * 2)
    scores[:, 1, 0] = -1e-15, 1e-15
    first, second = kmeans_step(scores * units, centres * units, lloyd=True)
    assert first.tolist() == second.tolist()


@pytest.mark.parametrize("units", [1e-15, 1e15])
def test_calinski_harabasz_does_not_depend_on_the_units(units):
    points = quality.RowPositions.euclidean(np.array([[0.0], [2], [4], [6]]) * units)
    assert quality.calinski_harabasz(points, [np.array([0, 0, 1, 1])], 1) == pytest.approx([8])


@pytest.mark.parametrize(
    ("given", "labels"), [([1, 2, 4, 4], [0, 1, 3, 3]), ([1, 1.5, 4, 4], [0, 1, 2, 2])]
)
def test_only_whole_numbers_in_a_start_leave_room_for_an_empty_cluster(given, labels):
    assert read_smart_start(given, pd.RangeIndex(4)).tolist() == labels


def test_mca_with_no_inertia_above_average_keeps_one_dimension():
    assert clusmca(FACTORS[["item2"]], 1).obscoord.shape == (47, 1)


@pytest.mark.parametrize(("function", "data"), [(cluspca, NUMBERS), (clusmca, FACTORS)])
def test_a_plain_reduction_has_one_start(function, data):
    assert function(data, 1, 2).start_criteria.tolist() == [1]


def test_the_rank_is_judged_beside_the_largest_eigenvalue():
    values = np.array([1e3, 2e-9, 5e-10])
    axes.require_dimensions(values, 2)
    with pytest.raises(ArgumentError, match="only 2 dimensions"):
        axes.require_dimensions(values, 3)


def test_more_dimensions_than_clusters_take_the_most_remaining_variance():
    table = blobs(5, 700, 5)
    loadings, x = cluspca(table, 2, 4, **ONE).attcoord.to_numpy(), standardised(table)
    rest = np.linalg.svdvals(x - x @ loadings[:, :1] @ loadings[:, :1].T)
    assert np.linalg.norm(x @ loadings[:, 1:], axis=0) == pytest.approx(rest[:3])


@pytest.mark.parametrize(("nclus", "alpha"), [(1, 0.5), (4, 0.5), (4, 0.75)])
def test_dimensions_beyond_the_rank_are_orthonormal_and_empty(nclus, alpha):
    table = NUMBERS.iloc[:, :2].assign(x3=NUMBERS.x1 + NUMBERS.x2, x4=NUMBERS.x1 - NUMBERS.x2)
    fit = cluspca(table, nclus, 3, alpha=alpha, **ONE)
    assert np.allclose(fit.attcoord.T @ fit.attcoord, np.eye(3))
    assert np.allclose(fit.obscoord["Dim.3"], 0)


@pytest.mark.parametrize("alpha", [0.5, 1])
def test_a_perfect_fit_has_a_criterion_of_zero(alpha):
    table = NUMBERS.iloc[[0, 1, 2] * 4]
    assert cluspca(table, 3, 2, alpha=alpha, **ONE).criterion == pytest.approx(0, abs=1e-10)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_axes_count_alike_in_assigning_rows_whichever_way_they_were_turned(seed):
    fit, new = cluspca(NUMBERS, 4, 3, alpha=0.75, nstart=1, seed=seed), blobs(9, 200, 5)
    scores = ((new - NUMBERS.mean()) / NUMBERS.std()).to_numpy() @ fit.attcoord.to_numpy()
    distances = np.linalg.norm(scores[:, None] - fit.centroid.to_numpy(), axis=2)
    assert fit.predict(new).tolist() == (distances.argmin(axis=1) + 1).tolist()


@pytest.mark.parametrize("rows", [4, 31])
@pytest.mark.parametrize(("small", "rank"), [(1e-5, 3), (1e-7, 2)])
def test_the_rank_of_a_table_does_not_depend_on_its_shape(rows, small, rank):
    a, b, c = NUMBERS.to_numpy()[:rows, :3].T
    assert design_of(np.column_stack([a, b, a + b + small * c, a, b])).rank == rank


def test_tied_axes_are_ranked_by_their_variance():
    design = design_of(np.array([[1.0, 0], [-1, 0], [0, 2], [0, -2]]))
    settled = axes.with_ties_settled(
        np.array([[0.8, 0.6], [0.6, -0.8]]), np.ones(1, bool), 2, design
    )
    assert np.allclose(np.abs(settled), [[0, 1], [1, 0]])


@pytest.mark.parametrize("units", [1e-15, 1e15])
def test_cluster_sums_of_rounding_error_span_nothing(units):
    design = design_of(np.array([[1.0, 0], [-1, 0], [0, 2], [0, -2]]) * units)
    sums = np.array([np.diag([1, 1e-6]), np.diag([1, 1e-11]), np.diag([1e-15, 1e-16])]) * units
    assert np.count_nonzero(axes.leading_axes(sums, 2, design)[1], axis=1).tolist() == [2, 1, 0]


@pytest.mark.parametrize(("rows", "any_fits"), [(6, True), (7, False)])
def test_fkm_warns_just_when_every_partition_has_no_loss(recwarn, rows, any_fits):
    """The deviations from 3 cluster means span rows - 3 dimensions, which 2 of 5 must avoid."""
    cluspca(NUMBERS.iloc[:rows], 3, 2, method="FKM", **ONE)
    assert any("nothing to choose" in str(w.message) for w in recwarn) == any_fits


def test_gower_finds_no_distance_in_a_constant_column():
    table = prepare(analysis_of("mixedRKM", **UNSCALED), MIXED.assign(length=2.0), None)[2]
    assert not quality.RowPositions.gower(table).columns[0].any()


def test_silhouettes_across_tiles():
    x, labels = np.arange(600.0)[:, None] % 2, np.arange(600) % 2
    assert (quality.silhouettes(quality.RowPositions.euclidean(x), [labels], 1)[0] == 1).all()


def test_mcak_of_one_column_has_its_centroids_at_the_means():
    fit = clusmca(FACTORS[["item2"]], 3, 2, "MCAk", as_r=True, gamma=False, **ONE)
    assert np.allclose(fit.centroid, fit.obscoord.groupby(fit.cluster).mean())


@pytest.mark.parametrize("labels", [[1, 2, 4], [0.5, 1.5, 2.5], [1.25, 1.5, 2]])
def test_a_start_with_three_labels_for_three_clusters_is_renumbered(labels):
    first, second = (
        cluspca(NUMBERS, 3, 2, smartStart=np.resize(given, 31), **ONE)
        for given in (labels, [1, 2, 3])
    )
    assert first.obscoord.equals(second.obscoord)


def test_the_bootstraps_have_rs_default_sizes():
    whole = global_bootclus(NUMBERS, **ONE)
    assert (len(whole.rand), whole.nclusrange.tolist()) == (10, [3, 4])
    assert len(local_bootclus(NUMBERS, 3, **ONE).Jaccard) == 10


def test_the_reference_partition_counts_from_one():
    assert set(local_bootclus(NUMBERS, 3, nboot=1, **ONE).cluster) == {1, 2, 3}


@pytest.mark.parametrize("nclus", [1, 3])
def test_training_rows_with_gaps_get_their_own_scores(nclus):
    table = FACTORS.assign(item2=FACTORS.item2.mask(FACTORS.index % 7 == 0))
    fit = clusmca(table, nclus, 2, **ONE)
    assert np.allclose(fit.transform(table), fit.obscoord)


def test_a_level_that_no_training_row_had_is_refused():
    table = FACTORS.assign(item2=FACTORS.item2.cat.set_categories([*"abczd"]))
    fit = clusmca(table, 3, 2, **ONE)
    for level in ("z", "7", 7):
        with pytest.raises(DataError, match="has not seen"):
            fit.predict(table.iloc[:1].assign(item2=level))


def test_a_replayed_pca_centres_new_rows_as_it_did_its_own():
    table = MIXED.assign(length=MIXED.length + 10)
    fit = cluspcamix(table, 1, 2, center=False, as_r=True)
    assert np.allclose(fit.transform(table), fit.obscoord)


def test_linear_scoring_recovers_an_exact_rule():
    positions = NUMBERS.to_numpy()[:, :3] * [1e-3, 1e3, 0]
    labels, means = np.arange(31) % 3, np.array([[1.0], [4], [9]])
    scores = positions[:, :2] * [1e3, 1e-3] + means[labels] + 2
    rule = LinearScoring.of(positions[:20], labels[:20], scores[:20], means)
    assert np.allclose(rule.scores(positions, labels), scores)


def test_size_scoring_takes_the_factor_of_the_nearest_row_in_the_cluster():
    positions = np.array([[0.5, 0], [0, 0], [3, 0], [3, 0], [2, 1]])
    labels, factors = np.array([0, 0, 0, 0, 1]), np.array([[5], [1], [7], [7], [9]])
    rule = SizeScoring.of(positions, labels, positions * factors)
    new = np.array([[0.1, 0], [2, 1], [0.5, 0]])
    assert np.allclose(rule.scores(new, np.array([0, 0, 1])), new * [[5], [7], [9]])


@pytest.mark.parametrize(
    ("data", "nclus", "ndim", "options", "ids"),
    [
        (NUMBERS, 1, 2, {"method": "FKM"}, ()),
        (NUMBERS, 2, 1, {"method": "FKM"}, ("C3",)),
        (blobs(5, 700, 2), 2, 1, {"method": "FKM"}, ("C3",)),
        (NUMBERS, 1, 2, {}, ()),
        (NUMBERS, 2, 2, {}, ("C40",)),
        (NUMBERS, 2, 2, {"center": False}, ()),
        (NUMBERS, 2, 2, {"alpha": 0.75}, ()),
    ],
)
def test_the_borders_of_where_r_may_differ(data, nclus, ndim, options, ids):
    assert cluspca(data, nclus, ndim, **ONE, **options).may_differ_from_r == ids
