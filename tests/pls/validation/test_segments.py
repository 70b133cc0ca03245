import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustrd_py import ArgumentError, ArgumentTypeError, RRandom, pls


def test_a_seed_gives_the_segments_of_r():
    assert pls.cvsegments(10, 3, seed=1) == [[8, 0, 2, 7], [3, 1, 9], [6, 4, 5]]


def test_a_stream_advances_and_a_missing_seed_is_kept(one):
    stream = RRandom(1)
    assert pls.cvsegments(10, 3, seed=stream) != pls.cvsegments(10, 3, seed=stream)
    model = pls.plsr("y ~ X", 2, data=one, validation="CV")
    assert model.validation.segments == pls.cvsegments(12, 10, seed=model.seed)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.data(), st.integers(2, 30), st.integers(1, 3))
def test_segments_are_a_balanced_partition_that_keeps_replicates(data, runs, nrep):
    k = data.draw(st.integers(1, runs))
    strata = np.array(data.draw(st.lists(st.integers(-1, 2), min_size=runs, max_size=runs)))
    for kind in ("random", "consecutive", "interleaved"):
        segments = pls.cvsegments(runs * nrep, k, nrep=nrep, type=kind, stratify=strata, seed=1)
        assert sorted(np.concatenate(segments)) == list(range(runs * nrep))
        assert all(len(set(rows // nrep)) * nrep == len(rows) for rows in segments)
        for level in set(strata):
            assert np.ptp([(strata[rows // nrep] == level).sum() for rows in segments]) <= nrep


@pytest.mark.parametrize(
    ("segments", "error", "words"),
    [
        ([range(1, 7), range(7, 13)], ArgumentError, "count from 1"),
        ([range(6), range(5, 12)], ArgumentError, "5 occur more than once"),
        ([range(6), range(6, 11)], ArgumentError, "11 are left out"),
        ([range(6), [*range(6, 12), 40]], ArgumentError, "40 are not rows"),
        ([0, 1] * 6, ArgumentError, "fac2seg"),
        ([([0, 1], [2]), ([2], [0, 1])], ArgumentTypeError, "scikit-learn"),
        ([range(11), [11]], ArgumentError, "leaves 1 of 12"),
        (13, ArgumentError, "segments=12 or fewer, or validation='LOO'"),
    ],
)
def test_bad_segments_are_explained(one, segments, error, words):
    with pytest.raises(error, match=words):
        pls.plsr("y ~ X", 1, data=one, validation="CV", segments=segments)


def test_ncomp_is_reduced_with_a_warning_only_if_it_was_given(one):
    options = {"data": one.iloc[:5], "validation": "LOO"}
    assert pls.plsr("y ~ X", **options).ncomp == 3
    with pytest.warns(UserWarning, match="reduced to 3"):
        pls.plsr("y ~ X", 4, **options)
    with pytest.raises(ArgumentError, match=r"update\(ncomp=3\)"):
        pls.crossval(pls.plsr("y ~ X", data=one.iloc[:5]), length_seg=1)
