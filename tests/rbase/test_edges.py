"""Degenerate input to scaling and rotation, and the replay of R's polynomial contrasts."""

import numpy as np
import pytest

from clustrd_py.rbase.polynomials import (
    FEWEST_LEVELS_INACCURATE_IN_R,
    contrasts_as_in_r,
    polynomial_contrasts,
)
from clustrd_py.rbase.rotations import varimax
from clustrd_py.rbase.scaling import scale
from parity.suite.families.stats import points


def test_scale_makes_a_constant_exactly_zero():
    scaled = scale(np.full((30, 2), [0.1, 0.7]))
    assert not scaled.values.any()
    assert not scaled.scale.any()


def test_scale_of_two_rows():
    assert scale([[1.0], [3]]).values.ravel() == pytest.approx([-(0.5**0.5), 0.5**0.5])


@pytest.mark.parametrize("units", [1e-7, 1e7])
def test_varimax_does_not_depend_on_the_units(units):
    x = np.vstack([points(1, 6, 3), np.full(3, 1e-14)])
    assert np.allclose(varimax(x * units).rotmat, varimax(x).rotmat)


@pytest.mark.parametrize("levels", [3, 22, 23])
def test_the_replayed_contrasts_go_wrong_where_rs_do(levels):
    error = np.abs(contrasts_as_in_r(levels) - polynomial_contrasts(levels)[0]).max()
    assert error > 0.1 if levels >= FEWEST_LEVELS_INACCURATE_IN_R else error < 1e-8
