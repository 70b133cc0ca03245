"""No broken port passes. This is a sample; ``clustrd-parity sabotage`` tries them all."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import parity
from clustrd_py import DataError, cluspca, cluspcamix, datasets, pls
from clustrd_py.differences import REGISTER
from parity import Verdict
from parity.calls import python_side
from parity.calls.reference_side import Reference
from parity.checks.live_call import users_case
from parity.cli import main
from parity.judging import judge
from parity.suite import stored_cases
from parity.suite.lookup import resolve
from parity.suite.sabotage.run import attempts
from parity.suite.trial import Trial

CARS, IRIS = datasets.load("mtcars"), datasets.load("iris")


@cache
def sample():
    """The first case of each function, and the first to pass by each entry of the register."""
    first = {}
    for trial, answer in stored_cases.stored(stored_cases.select()):
        result = trial.conclude(answer, "fixture")
        for key in (result.function, *result.differences):
            first.setdefault(key, (trial, answer))
    return first


def test_no_sabotage_in_the_sample_passes():
    cases = {trial.case.name: (trial, answer) for trial, answer in sample().values()}
    found = [attempt for case in cases.values() for attempt in attempts(*case, share=0.1)]
    assert [attempt for attempt in found if not attempt.caught] == []
    assert len(found) > 500
    # The rest are of plots, of a method that gives NULL, of R's wording, or of R's own syntax.
    compared = {id_ for id_, entry in REGISTER.items() if entry.treatment != "follow"}
    older = {"P67", "P68", "P69", "P70", "P71"}  # the fixtures are of the current release
    rest = {"C36", "C37", "P48", "P49", "P50", "C1", "C11", "P16"}
    rest |= {"F12"}  # the form of R's tables, which the comparison puts right first
    rest |= {"F30"}  # R reads beyond a vector there, so it has no answer to record
    rest |= {"L1"}  # its table is too large to store, so tests/latent puts it to live R
    rest |= {"S1", "S2", "S3", "S5", "S8"}  # these change the question, and have their own tests
    assert compared - sample().keys() == rest | older


def test_a_judge_without_its_independent_check_is_found_out(monkeypatch, capsys):
    assert main(["sabotage", "pls/defects/P28"]) == 0
    check = judge.independent_check
    lax = lambda _, reference: check(reference.fields, reference)  # noqa: E731
    monkeypatch.setattr(judge, "independent_check", lax)
    assert main(["sabotage", "pls/defects/P28"]) == 1
    assert "PASSED: pls/defects/P28: " in capsys.readouterr().out


def scrambled(given):
    return given | {"data": (given["data"] * 3).assign(mpg=given["data"].mpg.to_numpy()[::-1])}


def halved(given):
    return given | {"data": given["data"].iloc[::2]}


def unrelated(given):
    raise DataError("Something else.")


def setting(**changes):
    return lambda given: given | changes


FEW = {"nstart": 5, "seed": 1}
FKM = parity.call(cluspcamix, IRIS, 3, 1, "mixedFKM", scale=False, **FEW)
ROTATED = parity.call(cluspcamix, IRIS, 3, 2, rotation="varimax", **FEW)
ON_REAL_DATA = [
    (parity.call(pls.plsr, "mpg ~ .", data=CARS, method="simpls"), [scrambled]),
    (parity.call(pls.plsr, "mpg ~ .", data=CARS.assign(sum=CARS.wt + CARS.hp)), [scrambled]),
    (parity.call(pls.plsr, "mpg ~ .", 2, data=CARS.assign(k=1.0), scale=True), [scrambled]),
    (parity.call(pls.cppls, "mpg ~ .", 2, data=CARS, Y_add="disp"), [setting(Y_add=None)]),
    (FKM, [halved, setting(ndim=2), setting(scale=True)]),
    (ROTATED, [halved, setting(rotation="none")]),
    (parity.call(cluspca, IRIS.iloc[:, :4] + 100, 3, 2, 0, center=False, **FEW), [unrelated]),
    (parity.call(cluspcamix, IRIS.astype({"Species": str}), 3, 2, **FEW), [unrelated]),
]


@pytest.mark.parametrize(
    ("call", "changes"),
    [
        pytest.param(*row, marks=pytest.mark.needs_r("pls" if at < 4 else "clustrd"))
        for at, row in enumerate(ON_REAL_DATA)
    ],
)
def test_known_differences_on_real_data_excuse_no_broken_port(live_r, call, changes):
    trial = Trial.of(users_case(call, (), {}), default_seed=1)
    judged = judge.Judge(trial.case, trial.step, live_r.ask(trial.program))
    assert judged.verdict().verdict.passes
    for change in changes:

        def make(step, given, change=change):
            return python_side.make_call(step, change(given))

        broken = judged.verdict(lambda step, as_r: python_side.run_python(step, as_r, make))
        assert broken.verdict is Verdict.DIFFERENT


@pytest.mark.parametrize("function", ["cluspca", "cluspcamix", "pcr"])
def test_only_a_sign_that_all_linked_arrays_share_is_free(function):
    scores, loadings = ("scores", "loadings") if function == "pcr" else ("obscoord", "attcoord")
    trial, answer = sample()[function]
    judged, run = judge.Judge(trial.case, trial.step, answer), python_side.run_python(trial.step)
    turn = np.eye(run.fields[scores].values.shape[1])
    turn[:2, :2] = [[0.6, -0.8], [0.8, 0.6]]
    for names, matrix in (([scores], -np.eye(len(turn))), ([scores, loadings], turn)):
        changed = {k: run.fields[k].with_values(run.fields[k].values @ matrix) for k in names}
        broken = replace(run, fields=run.fields | changed)
        assert judged.verdict(lambda *_, broken=broken: broken).verdict is Verdict.DIFFERENT


def test_rows_that_are_only_numbered_must_keep_their_order():
    trial, answer = sample()["cluspca"]
    run = python_side.run_python(trial.step)
    labels = run.fields["cluster"]
    rolled = tuple(map(str, np.roll(np.arange(len(labels.values)), 1)))
    broken = replace(run, fields=run.fields | {"cluster": replace(labels, names=(rolled,))})
    verdict = judge.Judge(trial.case, trial.step, answer).verdict(lambda *_: broken).verdict
    assert verdict is Verdict.DIFFERENT


@pytest.mark.parametrize(("name", "value"), [("Xvar", 1e4), ("scores", 1e3), ("loadings", 1e9)])
def test_a_component_that_rounding_picks_must_still_be_possible(name, value):
    rng = np.random.default_rng(1)
    data = {"X": rng.normal(size=(100, 40)), "y": rng.normal(size=100)}
    step = resolve(parity.call(pls.plsr, "y ~ X", data=data))
    fields = python_side.run_python(step).fields
    assert judge.independent_check(fields, Reference(step)).verdict.passes
    values = fields[name].values.copy()
    values[..., -1] = value
    broken = fields | {name: fields[name].with_values(values)}
    assert judge.independent_check(broken, Reference(step)).verdict is Verdict.DIFFERENT
