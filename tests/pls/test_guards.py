"""The checks that tell rounding error from data, each on both sides of its border.

A quick route that goes wrong is often caught twice, so whole fits cannot show that one check works.
"""

import numpy as np
import pytest

from clustrd_py.pls.algorithms import bounds, direct, dual, nipals, power, primal, stable
from clustrd_py.pls.algorithms.canonical import Canonical, MostCorrelated
from clustrd_py.pls.algorithms.components import Components, strongest_direction
from clustrd_py.pls.algorithms.deflation import Deflation
from clustrd_py.pls.algorithms.problem import EPS, ROUNDING, prepare
from parity.suite.families.pls import data

A, B, C = data.cube()[["a", "b", "c"]].to_numpy().T
in_any_units = pytest.mark.parametrize("units", [1e-20, 1e-3, 1e3, 1e20])


def problem_of(columns, responses):
    return prepare(np.column_stack(columns), np.column_stack(responses), center=True)


def quick_fit(problem, ncomp):
    return primal.pls(problem.covariances, primal.through_data(problem.X), ncomp, problem.limits)


def is_kept(found, problem):
    return bounds.is_accurate(found, problem.covariances, problem.x_squares, problem)


def with_sizes(*sizes):
    """Components along the axes, each with a Y loading of 1 on the first of two responses."""
    axes, Yloadings = np.eye(len(sizes)), np.tile([1.0, 0], (len(sizes), 1))
    return Components(axes, axes.copy(), Yloadings, np.array(sizes))


@in_any_units
def test_a_quick_fit_may_stop_only_when_no_covariance_is_left(units):
    used_up = problem_of([A * units, B * units], [(0.3 * A + 0.1 * B + C) * units])
    found = quick_fit(used_up, 2)
    assert found.sizes[0] > found.sizes[1] == 0
    assert is_kept(found, used_up)

    unfinished = problem_of([A * units, 2 * B * units], [(A + 1e-10 * B + C) * units])
    found = quick_fit(unfinished, 2)
    found.keep_while(np.array([True, False]))
    assert not is_kept(found, unfinished)


@in_any_units
def test_a_stop_in_a_nearly_perfect_fit_is_not_trusted(units):
    problem = problem_of([A, B], [(A + 1e-4 * C) * units])
    assert not is_kept(quick_fit(problem, 2), problem)


@in_any_units
@pytest.mark.parametrize(("small", "kept"), [(1e-3, True), (1e-5, False)])
def test_a_component_far_smaller_than_x_is_not_trusted(units, small, kept):
    problem = problem_of([A * units, B * small * units], [B + C])
    assert is_kept(quick_fit(problem, 1), problem) == kept


@in_any_units
def test_r_drifts_on_a_component_far_below_the_largest(units):
    edge = (EPS / 1e-4) ** 0.5
    assert bounds.drifts_in_r(with_sizes(units, units * edge / 2))
    assert not bounds.drifts_in_r(with_sizes(units, units * edge * 2, 0))


def test_a_miss_is_weighed_by_the_length_of_its_column():
    problem = problem_of([A, B * 1e4], [A, C])
    for error, missed in [(0.5e-10, False), (2e-10, True)]:
        rough = with_sizes(1.0, 0)
        rough.projection[0, 1] = error
        assert bounds.misses(rough, with_sizes(1.0, 0), problem) == missed
    assert not bounds.misses(rough, with_sizes(0.0, 0), problem)


def test_only_the_last_idle_components_are_dropped():
    noise = ROUNDING**2
    found = with_sizes(1, noise / 2, 2 * noise, noise / 2, noise / 2)
    found.drop_negligible(np.ones(2))
    assert (found.sizes > 0).tolist() == [True, True, True, False, False]


def test_each_fold_stops_on_its_own():
    found = Components.zeros(2, 1, 1, (2,))
    found.sizes[:] = 1
    found.keep_while(np.array([[False, True], [True, True]]))
    assert found.sizes.tolist() == [[0, 0], [1, 1]]


def test_the_strongest_direction_of_more_responses_than_predictors(close):
    stack = data.blocks(1, 12, 2, 1)[0].reshape(3, 4, 2)
    _, values, axes = np.linalg.svd(stack)
    close(np.abs(strongest_direction(stack)), np.abs(axes[:, :1]) * values[:, :1, None])


@in_any_units
def test_the_rounding_levels_follow_the_units_of_y(units):
    problem = problem_of([A], [B * units, C * units])
    level = ROUNDING * units
    left = problem.unexplained(np.array([2 * level * B, level / 2 * C]))
    assert (left > 0).tolist() == [True, False]
    covariances = np.array([[16], [8]]) * level  # |x| |Y| is 11.3 units
    assert problem.limits.has_covariance(covariances).tolist() == [True, False]


def test_a_response_that_is_used_up_has_no_covariance():
    problem = problem_of([A], [B])
    assert not problem.without_noise(np.ones((1, 1)), np.zeros(1)).any()
    assert not problem.explains(np.ones(1), np.ones(1), np.zeros(1))
    assert not problem.explains(np.array([EPS]), np.ones(1), np.ones(1))


@pytest.mark.parametrize("loop", [primal.pls, stable.pls])
@in_any_units
def test_no_component_is_made_of_rounding_error(loop, units):
    X, Y = data.blocks(1, 9, 2, 1)
    problem = prepare(np.column_stack([X, X @ [0.1, 0.7]]) * units + 1e3 * units, Y, center=True)
    found = quick_fit(problem, 3) if loop is primal.pls else loop(problem, 3)
    assert (found.sizes > 0).tolist() == [True, True, False]


@in_any_units
def test_the_row_space_route_stops_when_y_is_used_up(units):
    X, y = np.column_stack([A, B, C]) * 0.3, (0.1 * A + 0.7 * B) * units
    options = {"center": True, "trace": np.square(X).sum(), "directions": False}
    found = dual.pls(y[None], np.ones((1, 8)), lambda u: u @ X @ X.T, 2, **options)
    assert found.accurate
    assert found.sizes[0] > found.sizes[1] == 0


@pytest.mark.parametrize("columns", [[A, 2 * A], [A, B]])
def test_the_stable_form_stops_when_x_or_its_covariance_is_used_up(columns):
    found = stable.pls(problem_of(columns, [A + C]), 2)
    assert (found.sizes > 0).tolist() == [True, False]
    assert not found.projection[1].any()


def test_many_components_are_not_cut_short():
    X, Y = data.blocks(1, 30, 10, 1)
    problem = prepare(X, Y, center=True)
    assert quick_fit(problem, 10).sizes.all()


def test_projection_keeps_the_digits_of_a_tiny_entry():
    basis = np.array([[0.6, 0.8, 1e-60]])
    left = stable.project_off(np.array([0.6, 0.8, 0]) / 3, basis)
    assert abs(left @ basis[0]) <= 4 * EPS * (np.abs(left) @ np.abs(basis[0]))


@in_any_units
@pytest.mark.parametrize(
    ("values", "accurate"), [([2, 1], True), ([1 + 1e-10, 1], False), ([1, 1e-10], False)]
)
def test_principal_components_need_a_gap(units, values, accurate):
    grams = np.array([np.diag(values), np.diag([2, 1])]) * units
    found = direct.principal_components(grams, np.ones((2, 1, 2)), 2, np.array(3 * units))[1]
    assert found.tolist() == [accurate, True]


def test_the_variances_of_graded_columns():
    X = np.column_stack([(A + B) * 1e-30, (B + C) * 1e-15, C + A * B])
    expected = np.square(np.linalg.qr(X[:, ::-1], mode="r").diagonal())
    np.testing.assert_allclose(nipals._variances(X, 3), expected, rtol=1e-9)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("error", "noted"), [(1e-11, False), (1e-9, True)])
def test_an_unfinished_component_is_completed_with_its_own_sign(sign, error, noted):
    state, exact = Deflation(problem_of([A, B], [C]), 1), np.array([0.6, 0.8])
    step = state.exact_instead(exact + error, sign * exact)
    assert step.weights.tolist() == exact.tolist()
    assert ("P62" in state.found.differences) == noted


def test_a_score_of_zero_does_not_hold_up_an_iteration():
    def scores_at(steps):
        return np.column_stack([0 * steps, np.where(steps > 2, 1, 2.0), np.where(steps > 3, -1, 3)])

    assert power._steps_to_converge(scores_at, np.array([0, 2.0, 4]), 0.1, 9) == (2, True)
    assert power._steps_to_converge(lambda steps: scores_at(steps + 1), np.ones(3), 0.1, 9) == (
        4,
        True,
    )


@pytest.mark.parametrize(("angle", "perfect"), [(1e-10, False), (0, True)])
def test_the_best_mix_is_found_among_nearly_perfect_ones(close, angle, perfect):
    """Both candidates mix two scores, at angles of 1e-8 and of less to the responses."""
    X = np.column_stack([A + 1e-8 * C, B + angle * A * B])
    candidates = np.array([[0.6, 0.8], [0.8, -0.6]])
    canonical = Canonical(np.column_stack([A, B]))
    mix = canonical.best_mix(X.__matmul__, candidates, 0 * candidates, 2)
    close(np.abs(mix.weights), [0, np.sqrt(7 / 8)], 1e-6)
    assert mix.perfect == perfect


@pytest.mark.parametrize("small", [1e-3, 1e-7, 1e-14])
def test_alike_candidates_keep_the_digits_of_their_difference(close, small):
    X, candidates = np.column_stack([A + C / 3, small * (B + C / 7)]), np.array([[1.0, 2], [1, 1]])
    target = X[:, 1] / small
    mix = Canonical(target[:, None]).best_mix(X.__matmul__, candidates, ROUNDING * candidates, 2)
    close(np.abs(X @ mix.weights), np.abs(target) / target.std(ddof=1), 1e-11)


def test_one_large_predictor_does_not_hide_the_best_mix(close):
    X = np.column_stack([A * 1e20, B])
    candidates, canonical = np.array([[1.0, 2], [1, 1]]), Canonical((B + C)[:, None])
    assert canonical.squared(X.__matmul__, candidates) == pytest.approx(0.5)
    mix = canonical.best_mix(X.__matmul__, candidates, ROUNDING * candidates, 2)
    close(np.abs(X @ mix.weights), np.full(8, np.sqrt(7 / 8)))
    assert mix.missed_by_qr


@in_any_units
@pytest.mark.parametrize(
    ("columns", "responses", "sound"),
    [
        ([A, B], [A + C, B + 2 * A * B], True),
        ([A, B], [A + C, B + (1 + 1e-10) * A * B], False),
        ([A, B], [A + C, A + C + 1e-5 * (B + 2 * A * B)], False),
        ([A, B, 1e5 * B * C], [A + C, B + 2 * A * B], False),
        ([A, B], [A + C, 1e-10 * B + A * B], False),
    ],
    ids=["plain", "tied", "collinear responses", "large predictor", "hardly any covariance"],
)
def test_shared_folds_know_when_the_best_mix_is_undetermined(units, columns, responses, sound):
    problem = problem_of([x * units for x in columns], [y * units for y in responses])
    y_grams, times_gram = (problem.Y.T @ problem.Y)[None], primal.through_gram(problem.gram)
    choose = MostCorrelated(problem, y_grams, times_gram, problem.x_squares)
    with np.errstate(all="ignore"):
        w = choose(problem.covariances[None], lambda w: w)
    assert choose.sound.tolist() == [sound]
    if sound:
        assert np.abs(w.ravel()) / units**2 == pytest.approx([8, 0])
