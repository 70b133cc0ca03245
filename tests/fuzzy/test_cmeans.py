"""cmeans, beyond the stored answers of R: where R is wrong, its input, and its trace."""

import numpy as np
import pandas as pd
import pytest

from clustrd_py import ArgumentError, DataError, cmeans, datasets
from parity.cli import main

ARRESTS = datasets.load("USArrests")


@pytest.mark.parametrize("unit", [2.0**-8, 2.0**30])
def test_e10_memberships_do_not_depend_on_the_units(unit):
    usual = cmeans(ARRESTS / 64, 3, m=1.01, seed=1)
    scaled = cmeans(ARRESTS / 64 * unit, 3, m=1.01, seed=1)
    np.testing.assert_allclose(scaled.membership, usual.membership, atol=1e-9)
    assert scaled.differs_from_r == ("E10",)


def test_e11_a_cluster_with_no_rows_has_the_size_0():
    x = np.array([[0.0, 1], [1, 0], [-1, 0], [10, 1], [9, 0], [11, 0]])
    with pytest.warns(UserWarning, match="no row has its largest membership in cluster 2"):
        fit = cmeans(x, [[0, 0], [5, 9], [10, 0]], 1)
    assert fit.size.tolist() == [3, 0, 3]
    assert fit.differs_from_r == ("E11",)


def test_e12_the_indexes_follow_their_definitions():
    fit = cmeans(ARRESTS, 3, m=1.7, seed=1)
    x, u, v = ARRESTS.to_numpy(), fit.membership.to_numpy(), fit.centers.to_numpy()
    within = np.square(x[:, None] - v).sum(axis=2)
    closest = min(np.square(v[a] - v[b]).sum() for a in range(3) for b in range(a))
    pc, pe = (u**2).sum() / 50, -(u * np.log(u)).sum() / 50
    expected = {
        "pc": pc,
        "mpc": 1 - 1.5 * (1 - pc),
        "pe": pe,
        "mpe": pe / np.log(3),
        "xb": (u**1.7 * within).sum() / (50 * closest),
        "fs": (u**1.7 * (within - np.square(v - x.mean(axis=0)).sum(axis=1))).sum(),
    }
    assert fit.indexes.to_dict() == pytest.approx(expected)


def test_a_collapse_is_reported():
    with pytest.warns(UserWarning, match="close to 1/3.*use fuzzyclus"):
        assert cmeans(np.random.default_rng(1).normal(size=(200, 20)), 3, seed=1).collapsed


def test_weights_and_centres_are_matched_by_label():
    weights, start = pd.Series(np.arange(50), ARRESTS.index), ARRESTS.head(3)
    fit = cmeans(ARRESTS, start, weights=weights)
    assert fit.membership.equals(
        cmeans(ARRESTS, start.iloc[:, ::-1], weights=weights[::-1]).membership
    )
    repeated = cmeans(ARRESTS.loc[weights.index.repeat(weights)], start)
    np.testing.assert_allclose(fit.centers, repeated.centers)
    assert fit.indexes["xb"] == pytest.approx(repeated.indexes["xb"])


def test_it_predicts_and_has_a_stability():
    fit = cmeans(ARRESTS, 2, seed=1)
    pd.testing.assert_frame_equal(fit.predict_proba(ARRESTS), fit.membership)
    assert fit.stability(3, seed=1).Jaccard.mean().min() > 0.85


def test_verbose_prints_each_iteration(capsys):
    fit = cmeans(ARRESTS, 2, verbose=True, seed=1)
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == fit.iter + 1
    assert lines[-1].endswith(f"converged, Error: {fit.withinerror:.10f}")
    assert "stopped at their limit" in str(cmeans(ARRESTS, 2, 1, seed=1))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"dist": "manhattan"}, "not ported"),
        ({"method": "ufcl"}, "not ported"),
        ({"rate_par": 0.3}, "not ported"),
        ({"centers": 1}, "centers must be from 2 to 50"),
        ({"centers": np.full((2, 4), np.nan)}, "centers must hold only numbers"),
        ({"weights": [1, 2]}, "a weight for each of the 50 rows"),
        ({"control": {"abstol": 1}}, "reltol"),
    ],
)
def test_bad_arguments_are_named(arguments, words):
    with pytest.raises(ArgumentError, match=words):
        cmeans(ARRESTS, **{"centers": 3} | arguments)


def test_values_too_large_to_square_are_refused():
    with pytest.raises(DataError, match="too large to square"):
        cmeans(ARRESTS * 1e160, 3, seed=1)


@pytest.mark.needs_r("e1071")
def test_a_trace_covers_the_calls_of_a_script(tmp_path, capsys):
    script = tmp_path / "fuzzy.R"
    script.write_text(
        "set.seed(3)\n"
        "first <- e1071::cmeans(scale(USArrests), 3, 50, m = 1.5)\n"
        "e1071::cmeans(scale(USArrests), first$centers + 0.1, weights = c(1, 2))\n"
        "e1071::cmeans(faithful$waiting, 2)\n"
    )
    assert main(["trace", str(script)]) == 0
    assert "3 equal" in capsys.readouterr().out
