import numpy as np
import pytest

from clustrd_py import ArgumentError, DataError, RRandom, pls


@pytest.mark.parametrize("shape", [(24, 5, 1), (18, 30, 2)])
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("Y ~ X", {}),
        ("Y ~ X", {"scale": True}),
        ("Y ~ msc(X)", {"center": False}),
        ("Y ~ X", {"method": "svdpc"}),
        ("Y ~ X", {"method": "simpls"}),
        ("Y ~ X", {"method": "cppls"}),
        ("Y ~ X", {"method": "cppls", "Y_add": "extra"}),
    ],
)
def test_each_permutation_is_a_plain_cross_validation(table, close, shape, formula, options):
    data, stream = table(*shape) | {"extra": np.arange(shape[0]) % 3.0}, RRandom(1)
    fit = pls.mvr(formula, 2, data=data, **options)
    test, segments = (
        pls.permutation_test(fit, 3, 3, seed=1),
        pls.cvsegments(fit.nobj, 3, seed=stream),
    )
    figures = []
    for order in [np.arange(fit.nobj), *(stream.positions(fit.nobj) for _ in range(3))]:
        moved = fit.update(data=data | {name: data[name][order] for name in ("Y", "extra")})
        PRESS = pls.crossval(moved, segments).validation.PRESS.sum().min()
        figures.append(1 - PRESS / (fit.nobj * data["Y"].var(axis=0).sum()))
    close([test.observed, *test.permuted], figures)
    assert test.pvalue == np.mean(np.array(figures) >= figures[0])


@pytest.mark.parametrize("design", ["plain", "groups", "stratify"])
def test_pvalues_are_uniform_without_an_effect(design):
    """Replicates and batches tie X to y without any effect, which the test must allow for."""
    rng, pvalues = np.random.default_rng(1), []
    labels = np.arange(24) // {"plain": 1, "groups": 2, "stratify": 12}[design]
    for seed in range(150):
        X, y = rng.normal(size=(24, 30))[labels], rng.normal(size=24)[labels]
        if design == "stratify":
            X, y = X + rng.normal(size=X.shape), y + rng.normal(size=24)
        fit = pls.plsr("y ~ X", 3, data={"X": X, "y": y})
        given = {} if design == "plain" else {design: labels}
        pvalues.append(pls.permutation_test(fit, 19, 3, seed=seed, **given).pvalue)
    assert 0.11 < np.mean(np.array(pvalues) <= 0.2) < 0.29
    assert 0.45 < np.mean(pvalues) < 0.6


def test_permutations_that_repeat_the_classes_count_against_them():
    data = {"x": [1.0, 1.1, 1.3, 5.0, 5.2, 5.3], "y": list("aaabbb")}
    fit, pvalues = pls.plsda("y ~ x", 1, data), []
    for statistic in ("Q2", "accuracy"):
        pvalues.append(pls.permutation_test(fit, 1999, 6, statistic=statistic, seed=1).pvalue)
    assert pvalues == pytest.approx([2 / 20] * 2, abs=0.015)


def test_workers_change_nothing(table):
    fit = pls.plsr("Y ~ X", 3, data=table(40, 5))
    one, two = (pls.permutation_test(fit, 600, 3, seed=1, n_jobs=n) for n in (1, 2))
    assert one.permuted.equals(two.permuted)
    assert "p = 0.001664, the least that they can give" in repr(one)


def test_refusals(mtcars):
    fit = pls.plsr("gear ~ wt + hp", 2, data=mtcars)
    with pytest.raises(DataError, match="pass it as stratify"):
        pls.permutation_test(fit, groups="cyl")
    with pytest.raises(DataError, match="constant within each stratum"):
        pls.permutation_test(fit, stratify="gear")
    with pytest.raises(ArgumentError, match="classes of a plsda"):
        pls.permutation_test(fit, statistic="accuracy")
