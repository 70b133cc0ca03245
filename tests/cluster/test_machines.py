"""The same call gives the same clustering on every machine.

Another BLAS rounds differently and gives eigenvectors other signs. These tests do both on purpose.
`python -m benchmarks.machines` does the same with real builds.
"""

import itertools
import subprocess

import numpy as np
import pandas as pd
import pytest
import scipy.linalg

from clustrd_py import clusmca, cluspca, cluspcamix, datasets, read_r
from clustrd_py.rbase.rotations import varimax
from parity.suite.families.clustrd.cases import survey

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

CARS = datasets.load("mtcars")
CODES = CARS[["cyl", "vs", "am", "gear"]]
BALANCED = pd.DataFrame(list(itertools.product("ab", "xy", "pqr")) * 3).astype("category")
CATEGORICAL = [{"method": name} for name in ("clusCA", "iFCB", "MCAk")]
CATEGORICAL.append({"method": "MCAk", "alphak": 1})
METRIC = [{"alpha": alpha} for alpha in (0, 0.3, 0.5, 1)]


@pytest.fixture
def another_machine(monkeypatch):
    random, svd = np.random.default_rng(1), np.linalg.svd

    def rounded(matrix):
        return matrix * (1 + 2e-16 * random.uniform(-1, 1, matrix.shape))

    def other_svd(matrix, **options):
        left, values, right = svd(rounded(matrix), **options)
        signs = random.choice([-1, 1], values.shape)
        return left * signs[..., None, :], values, right * signs[..., None]

    def other(eigh):
        def other_eigh(matrix, **options):
            values, vectors = eigh(rounded(matrix), **options)
            return values, vectors * random.choice([-1, 1], values.shape)[..., None, :]

        return other_eigh

    def run(function, *args, **options):
        with monkeypatch.context() as patch:
            patch.setattr(np.linalg, "svd", other_svd)
            patch.setattr(np.linalg, "eigh", other(np.linalg.eigh))
            patch.setattr(scipy.linalg, "eigh", other(scipy.linalg.eigh))
            return function(*args, **options)

    return run


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    path = tmp_path_factory.mktemp("real") / "tables.RData"
    script = (
        "data(tea, poison, package = 'FactoMineR'); data(farms, crabs, package = 'MASS'); "
        "save(tea, poison, farms, crabs, file = commandArgs(TRUE))"
    )
    subprocess.run(["Rscript", "-e", script, path], check=True)
    return read_r(path)


def assert_same_everywhere(another_machine, function, data, options):
    for (k, d), seed in itertools.product([(3, 2), (3, 3), (5, 3), (6, 2)], (1, 2, 3)):
        here = function(data, k, d, nstart=2, seed=seed, **options)
        there = another_machine(function, data, k, d, nstart=2, seed=seed, **options)
        assert there.cluster.equals(here.cluster), (k, d, seed)
        assert there.criterion == pytest.approx(here.criterion, abs=1e-9)
        signs = np.where((there.obscoord * here.obscoord).sum() < 0, -1, 1)
        assert np.allclose(there.obscoord * signs, here.obscoord, atol=1e-8), (k, d, seed)


@pytest.mark.parametrize("options", CATEGORICAL, ids=str)
@pytest.mark.parametrize(
    "data", [survey(2, 47, 5), CODES, BALANCED], ids=["survey", "cars", "tied"]
)
def test_categorical_methods(another_machine, data, options):
    assert_same_everywhere(another_machine, clusmca, data, options)


@pytest.mark.parametrize("options", METRIC, ids=str)
def test_numeric_and_mixed_methods(another_machine, options):
    for data in (CARS, CODES):
        assert_same_everywhere(another_machine, cluspca, data, options)
    mixed = CARS.astype(dict.fromkeys(CODES, "category"))
    assert_same_everywhere(another_machine, cluspcamix, mixed, options)


def test_c39_only_the_replay_of_mcak_follows_lapacks_signs(another_machine):
    def moves(seed, **options):
        call = survey(5, 40, 5), 5, 3, "MCAk", 0.5, 1, None, True, seed
        here, there = clusmca(*call, **options), another_machine(clusmca, *call, **options)
        return not np.allclose(here.obscoord, there.obscoord), any(here.cluster != there.cluster)

    assert not any(any(moves(seed)) for seed in range(10))
    assert any(moves(seed, as_r=True)[1] for seed in range(10))


@pytest.mark.needs_r("FactoMineR", "MASS")
def test_c39_the_tea_survey_has_rs_criterion_everywhere(another_machine, real):
    call = real["tea"].iloc[:, :18], 3, 2, "MCAk"
    fits = [another_machine(clusmca, *call, nstart=10, seed=1) for _ in range(3)]
    fits.append(clusmca(*call, nstart=10, seed=1))
    assert {round(fit.criterion, 4) for fit in fits} == {16.1812}


@pytest.mark.needs_r("FactoMineR", "MASS")
def test_real_tables(another_machine, real):
    for options in CATEGORICAL:
        assert_same_everywhere(another_machine, clusmca, real["farms"], options)
    for options, name in itertools.product(METRIC, ["poison", "farms", "crabs"]):
        assert_same_everywhere(another_machine, cluspcamix, real[name], options)


def test_rounding_error_does_not_pick_a_rotation():
    for error in (0.0, 2e-16, -4e-16):
        loadings = np.array([[1.0, 1 + error], [1, -1]]) / 2**0.5
        np.testing.assert_array_equal(varimax(loadings).rotmat, np.eye(2))
