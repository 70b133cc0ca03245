import subprocess

import mpmath
import numpy as np
import pytest

from clustrd_py.rbase.polynomials import (
    FEWEST_LEVELS_INACCURATE_IN_R,
    MOST_LEVELS_IN_R,
    Polynomials,
    polynomial_contrasts,
)


def exact(points, degree):
    """The three-term recurrence, with digits to spare."""
    with mpmath.workdps(150):
        x = np.array([mpmath.mpf(float(point)) for point in points])
        last, current, length, columns = 0 * x, x**0 / mpmath.sqrt(len(x)), 0, []
        for _ in range(degree):
            raised = (x - (x * current) @ current) * current - last * length
            length = mpmath.sqrt(raised @ raised)
            last, current = current, raised / length
            columns.append(current.astype(float))
    return np.transpose(columns)


@pytest.mark.parametrize("levels", [2, 3, 10, 23, 24, 50, MOST_LEVELS_IN_R])
def test_contrasts_are_accurate_at_every_degree(levels):
    expected = exact(range(levels), levels - 1)
    np.testing.assert_allclose(polynomial_contrasts(levels)[0], expected, rtol=0, atol=1e-14)


@pytest.mark.parametrize(
    ("points", "degree"), [([*range(30), 1000, 1000], 10), (range(40), 39), (range(9), 3)]
)
def test_poly_is_accurate_at_the_points_it_learned_from(points, degree):
    points = np.array(points, float)
    values = Polynomials.learn(points, degree).at(points)
    np.testing.assert_allclose(values, exact(points, degree), rtol=0, atol=1e-11)


@pytest.mark.needs_r
def test_the_number_of_levels_from_which_r_is_inaccurate():
    code = f"for (n in 2:{MOST_LEVELS_IN_R}) cat(sprintf('%.17g', contr.poly(n)), '\\n')"
    lines = subprocess.check_output(["Rscript", "-e", code], text=True).splitlines()
    assert len(lines) == MOST_LEVELS_IN_R - 1
    for levels, line in enumerate(lines, 2):
        error = np.abs(np.array(line.split(), float) - polynomial_contrasts(levels)[0].T.ravel())
        assert error.max() > 0.1 if levels >= FEWEST_LEVELS_INACCURATE_IN_R else error.max() < 1e-8
