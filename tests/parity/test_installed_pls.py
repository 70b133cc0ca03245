"""The verdict on an answer of an older pls, and the port's replay against the reference's."""

import pytest

from clustrd_py import datasets, pls
from parity import Stream, call
from parity.calls.family import Case
from parity.calls.python_side import run_python
from parity.calls.r_side import r_program
from parity.calls.reference_side import Reference
from parity.comparing.verdicts import Verdict
from parity.errors import UsageError
from parity.judging.independent import independent_check
from parity.judging.judge import judged
from parity.oracles.answers import Answer
from parity.suite.lookup import resolve

CARS = datasets.load("mtcars")
FORMULA = "cbind(mpg, qsec) ~ wt + hp + disp + drat"
OLD = [
    ("P67", "2.8-5", pls.cppls, {}),
    ("P67", "2.8-5", pls.cppls, {"weights": [1.0, 3.0] * 16}),
    ("P68", "2.7-1", pls.plsr, {"center": False}),
    ("P69", "2.6-0", pls.pcr, {"center": False}),
    ("P70", "2.6-0", pls.plsr, {"method": "oscorespls", "maxit": 1}),
]


def fit(function, **options):
    return call(function, FORMULA, 2, data=CARS, validation="CV", segments=3, seed=1, **options)


def verdict(made, release, fields):
    return judged(Case("old", made), resolve(made), Answer({"pls": release}, fields))


@pytest.mark.parametrize(("difference", "release", "function", "options"), OLD)
def test_only_the_numbers_of_the_installed_release_are_known(
    difference, release, function, options
):
    errors = fit(function, **options).then(pls.RMSEP)
    replay = resolve(fit(function, **options, as_r=release).then(pls.RMSEP))
    old = run_python(replay).fields
    assert independent_check(old, Reference(replay)).verdict is Verdict.EQUAL
    result = verdict(errors, release, old)
    assert result.verdict is Verdict.KNOWN
    assert difference in result.differences
    assert verdict(errors, "2.9-0", old).verdict is Verdict.DIFFERENT
    edited = old | {"val": old["val"].with_values(old["val"].values * 1.01)}
    assert verdict(errors, release, edited).verdict is Verdict.DIFFERENT


def test_p71_an_older_release_gives_the_training_scores():
    training = run_python(resolve(fit(pls.plsr).then(pls.scores))).fields
    asked = fit(pls.plsr).then(pls.scores, newdata=CARS[:5])
    assert "P71" in verdict(asked, "2.8-5", training).differences
    assert verdict(asked, "2.9-0", training).verdict is Verdict.DIFFERENT


def test_r_is_told_of_the_old_sampler_only():
    def code(*stream):
        return r_program(resolve(call(pls.cvsegments, 9, 3, seed=Stream(*stream)))).code

    assert 'RNGkind(sample.kind = "Rounding")\nset.seed(1)' in code(1, "Rounding")
    assert "RNGkind" not in code(1)
    with pytest.raises(UsageError, match="sample_kind"):
        Stream(1, "old")
