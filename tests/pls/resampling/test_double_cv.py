import pickle

import numpy as np
import pytest

from clustrd_py import ArgumentError, RDifferenceWarning, RRandom, datasets, pls

pytestmark = pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")


def by_hand(fit, data, inner, loss, sdfact):
    """One repetition with seed 1, from ``update`` and ``crossval`` alone."""
    stream, sizes = RRandom(1), []
    outer, pred = pls.cvsegments(fit.nobj, 3, seed=stream), np.empty(fit.fitted_values.shape)
    for j, tested in enumerate(outer):
        rows = np.concatenate(outer[:j] + outer[j + 1 :])
        part = fit.update(data={name: values[rows] for name, values in data.items()})
        segments = pls.cvsegments(len(rows), **inner, seed=stream)
        held = pls.crossval(part, segments).validation.pred.to_numpy()
        losses = loss(held, part.training.Y[:, :, None])
        errors = np.array([losses[each].mean(axis=0) for each in segments])
        means, best = errors.mean(axis=0), errors.mean(axis=0).argmin()
        limit = means[best] + sdfact * errors[:, best].std(ddof=1) / len(errors) ** 0.5
        sizes.append(1 + (means <= limit).argmax())
        new = {name: values[tested] for name, values in data.items()}
        pred[tested] = part.predict(new, range(1, fit.ncomp + 1), type="response", drop=False)
    return sizes, pred


def squared(pred, Y):
    return np.square(pred - Y).sum(axis=1)


@pytest.mark.parametrize(
    ("formula", "shape", "ncomp", "inner", "sdfact"),
    [
        pytest.param("Y ~ msc(X)", (30, 40, 1), 4, {"k": 4}, 0.3, id="S20"),
        pytest.param("Y ~ X", (30, 8, 2), 4, {"k": 4}, 0.3, id="S21"),
        pytest.param("Y ~ X", (30, 40, 1), 4, {"length_seg": 5}, 0.3, id="S22"),
        pytest.param("Y ~ X", (30, 8, 1), 4, {"k": 4}, 0, id="S23"),
        pytest.param("Y ~ X", (30, 8, 1), 1, {"k": 20}, 1, id="S24"),
        pytest.param("Y ~ log(X)", (30, 8, 1), 4, {"k": 4}, 0.3, id="S25"),
    ],
)
def test_where_r_is_wrong(table, close, formula, shape, ncomp, inner, sdfact):
    data = table(*shape)
    fit = pls.plsr(formula, ncomp, data=data, scale=True)
    given = {"segments" if name == "k" else name: value for name, value in inner.items()}
    result = pls.double_cv(fit, 1, sdfact, 3, **given, seed=1)
    sizes, pred = by_hand(fit, data, inner, squared, sdfact)
    assert result.optcomp["1 repl"].tolist() == sizes
    close(result.pred[..., 0], pred)


def test_relchange_takes_one_component_if_none_is_better(table):
    data = table(30, 20) | {"Y": np.random.default_rng(1).normal(size=30)}
    result = pls.double_cv(pls.plsr("Y ~ X", 2, data=data), 2, selstrat="relchange", seed=1)
    assert (result.optcomp == 1).all(axis=None)


def test_classes_are_judged_by_their_error_rate(close):
    iris = datasets.load("iris")
    data = {"X": iris.iloc[:, :4].to_numpy(), "y": iris["Species"].to_numpy()}
    fit = pls.plsda("y ~ X", 4, data)
    result = pls.double_cv(fit, 1, 0.2, 3, segments=5, seed=1)
    sizes, pred = by_hand(fit, data, {"k": 5}, lambda x, Y: x.argmax(1) != Y.argmax(1), 0.2)
    assert result.optcomp["1 repl"].tolist() == sizes
    close(result.pred[..., 0], pred)
    wrong = result.predopt.to_numpy()[..., 0].argmax(axis=1) != iris["Species"].cat.codes
    assert result.error_rate.tolist() == [wrong.mean()]


def test_a_learned_transform_is_announced(table):
    fit = pls.plsr("Y ~ msc(X)", 2, data=table(24, 9))
    with pytest.warns(RDifferenceWarning, match="S20.*as_r=True"):
        assert pls.double_cv(fit, 1, seed=1).differs_from_r == ("S20",)
    assert pls.double_cv(fit, 1, seed=1, as_r=True).differs_from_r == ()


def test_copies_of_the_rows_gain_nothing_if_they_are_groups(table, close):
    data, rows = table(24, 90), np.arange(24).repeat(3)
    once = pls.double_cv(pls.plsr("Y ~ X", 5, data=data), 3, seed=1)
    fit = pls.plsr("Y ~ X", 5, data={name: values[rows] for name, values in data.items()})
    close(pls.double_cv(fit, 3, groups=rows, seed=1).predopt[::3], once.predopt)
    assert pls.double_cv(fit, 3, seed=1).SEPopt < 0.6 * once.SEPopt


def test_workers_and_pickles_change_nothing(table):
    fit = pls.plsr("Y ~ X", 5, data=table(300, 5))
    one, two = (pls.double_cv(fit, 12, seed=1, n_jobs=n) for n in (1, 2))
    assert pickle.loads(pickle.dumps(one)).pred.equals(two.pred)
    assert f"Components: {one.afinal}," in repr(one)


def test_sizes_that_the_segments_do_not_allow(table):
    fit = pls.plsr("Y ~ X", data=table(16, 30))
    with pytest.warns(UserWarning, match="reduced to 8"):
        assert len(pls.double_cv(fit, 1, segments=4, seed=1).SEPfinal) == 8
    with pytest.raises(ArgumentError, match="segments makes 13 segments of 12 rows"):
        pls.double_cv(fit, segments=13)
    with pytest.raises(ArgumentError, match="length_seg0 makes 1 segments"):
        pls.double_cv(fit, length_seg0=16)
