"""``as_r`` with the name of a release."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from clustrd_py import ArgumentError, datasets, pls
from clustrd_py.errors import ConvergenceWarning
from clustrd_py.estimators import CPPLS
from clustrd_py.releases.pls import PLS

CARS = datasets.load("mtcars")
X, Y = CARS[["wt", "hp", "disp", "drat"]], CARS[["mpg", "qsec"]]
FORMULA = "cbind(mpg, qsec) ~ wt + hp + disp + drat"


def test_the_manual_has_the_table_of_releases():
    page = (Path(__file__).parents[2] / "docs" / "older-pls.md").read_text("utf-8")
    rows = []
    for name, behaviour in PLS.behaviours.items():
        span = PLS.span([release for release in PLS.releases if release.has(name)])
        kind = "numbers" if behaviour.changes_numbers else "form"
        rows.append(f"| {span} | {kind} | {behaviour.what} |")
    assert "|---|---|---|\n" + "\n".join(rows) + "\n\n" in page


def test_p67_every_way_to_fit_cppls_takes_a_release():
    old = pls.cppls(FORMULA, 2, data=CARS, as_r="2.8.5")
    new = pls.cppls(FORMULA, 2, data=CARS, as_r="2.9-0")
    assert not np.allclose(old.coefficients, new.coefficients, rtol=1e-3)
    np.testing.assert_array_equal(new.Yscores, new.update(as_r=True).Yscores)
    np.testing.assert_allclose(pls.cppls_fit(X, Y, 2, as_r="2.8-5").coefficients, old.coefficients)
    np.testing.assert_allclose(CPPLS(2, as_r="2.8-5").fit(X, Y).coef_.T, old.coefficients[..., 1])
    assert pickle.loads(pickle.dumps(old)).recipe.release.name == "2.8-5"


def test_p68_only_the_folds_of_validation_are_centred():
    def press(fit):
        return fit.validation.PRESS

    options = {"data": CARS, "validation": "CV", "segments": 4, "seed": 1}
    centred, right = (pls.plsr(FORMULA, 2, center=x, **options) for x in (True, False))
    old = right.update(as_r="2.7-1")
    np.testing.assert_allclose(old.coefficients, right.coefficients)
    np.testing.assert_allclose(press(old), press(centred))
    np.testing.assert_allclose(press(pls.crossval(old, 4, seed=1)), press(right))


def test_p69_the_oldest_release_centres_whatever_it_is_told():
    old = pls.plsr(FORMULA, 2, data=CARS, center=False, as_r="2.6-0")
    np.testing.assert_array_equal(old.coefficients, pls.plsr(FORMULA, 2, data=CARS).coefficients)
    assert not old.update(as_r="2.7-0").Xmeans.any()


def test_p70_the_oldest_release_has_no_limit_on_its_steps():
    converged = pls.plsr(FORMULA, 2, data=CARS, method="oscorespls")
    np.testing.assert_allclose(converged.update(maxit=1, as_r="2.6-0").scores, converged.scores)
    with pytest.warns(ConvergenceWarning):
        assert not np.allclose(converged.update(maxit=1, as_r="2.7-0").scores, converged.scores)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: pls.plsr(FORMULA, data=CARS, as_r="1.3.9"), "as_r must name a release of pls"),
        (lambda: pls.nipals(FORMULA, data=CARS, as_r="2.8-5"), "no method nipalspls"),
        (lambda: pls.nipalspc_fit(X, Y, 1, as_r="2.8-5"), "no method nipalspc"),
        (lambda: pls.cvsegments(4, 2, stratify=[1, 1, 2, 2], as_r="2.7-3"), "no stratify"),
    ],
)
def test_what_a_release_lacks_is_refused(make, words):
    with pytest.raises(ArgumentError, match=words):
        make()
