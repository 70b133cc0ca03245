"""The stream's interface. Its values are compared with R's in the harness's base family."""

import copy
import pickle
import subprocess

import numpy as np
import pytest

from clustrd_py import RRandom
from clustrd_py.rbase.streams import runif_from_each


def test_figures_that_r_prints_for_seed_1():
    assert RRandom(1).runif(2) == pytest.approx([0.2655086631421, 0.3721238996368], abs=1e-13)
    stream = RRandom(1)
    assert stream.sample(10).tolist() == [9, 4, 7, 1, 2, 5, 3, 10, 6, 8]
    assert stream.runif(1) == pytest.approx(0.2059745749, abs=1e-10)


def test_many_seeds_at_once_equal_one_at_a_time():
    seeds = np.array([1, -5, 2**31 - 1])
    assert np.array_equal(runif_from_each(seeds, 1400), [RRandom(s).runif(1400) for s in seeds])


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_carries_on_from_the_same_place(clone):
    stream = RRandom(3)
    stream.runif(5)
    assert np.array_equal(clone(stream).runif(3), stream.runif(3))


@pytest.mark.parametrize("seed", [1.5, 2**31, -(2**31), float("nan"), "1", True, None])
def test_seeds_that_r_cannot_hold_are_refused(seed):
    with pytest.raises((ValueError, TypeError), match="seed must be a whole number"):
        RRandom(seed)


def test_a_fraction_is_dropped_as_in_r():
    assert RRandom(1).sample(263, 263 / 2).tolist() == RRandom(1).sample(263, 131).tolist()
    assert RRandom(1).sample(5.7).tolist() == [1, 4, 3, 5, 2]


def test_absurd_sizes_are_refused():
    stream = RRandom(1)
    for draw in (stream.runif, stream.sample, lambda size: stream.sample(3, size, True)):
        with pytest.raises(ValueError, match="from 0 to 100,000,000"):
            draw(10**10)
    drawn = RRandom(1).sample(range(1, 10**10 + 1), 3)
    assert drawn.tolist() == RRandom(1).sample(10**10, 3).tolist()


@pytest.mark.needs_r
@pytest.mark.parametrize("kind", ["Rejection", "Rounding"])
@pytest.mark.parametrize(("n", "replace"), [(1000, False), (7, True), (2e7, False), (2**40, True)])
def test_a_stream_goes_on_from_rs_state(kind, n, replace):
    drawn = f"sprintf('%.0f', sample({n}, 5, {str(replace).upper()}))"
    code = f"set.seed(7, sample.kind = '{kind}'); x <- rnorm(401)"
    code += f"; cat(.Random.seed, {drawn}, .Random.seed)"
    words = subprocess.check_output(["Rscript", "-e", code], text=True).split()
    before, drawn, after = np.split(np.array(words, int), [626, 631])
    stream = RRandom.from_state(before)
    assert stream.sample(n, 5, replace).tolist() == drawn.tolist()
    assert stream.state.tolist() == after.tolist()


@pytest.mark.parametrize(
    ("state", "words"),
    [
        ([10400, 1, 2, 3], "default generator"),
        ([10403, 1, 2], "626 whole numbers"),
        ([10403, 625, *range(624)], "626 whole numbers"),
        ([], "626 whole numbers"),
    ],
)
def test_another_state_is_refused(state, words):
    with pytest.raises(ValueError, match=words):
        RRandom.from_state(state)


def test_a_copy_of_a_stream_goes_on_by_itself():
    stream = RRandom(3, "Rounding")
    stream.runif(700)
    copied = copy.deepcopy(stream)
    assert copied.positions(1000, 5).tolist() == stream.positions(1000, 5).tolist()
