"""An entry of the register, an R error or a refusal never passes by itself."""

from types import SimpleNamespace

import numpy as np
import pytest

import clustrd_py.differences
from clustrd_py import DataError
from clustrd_py.differences import Difference, announce
from parity import Stream, Verdict, call, judge, python_side
from parity.answers import Answer
from parity.extend import Case, require_close
from parity.fields import flatten
from parity.trial import Trial

R_SAYS = Answer({}, flatten({"mean": 9.0, "count": 3}))
R_STOPS = Answer({}, error="subscript out of bounds")


@pytest.fixture(autouse=True)
def register(monkeypatch):
    treatments = {"T1": "replay", "T2": "fix", "T3": "follow"}
    entries = {id_: Difference(id_, how, (), "Wrong.", "Right.") for id_, how in treatments.items()}
    for module in (clustrd_py.differences, judge, python_side):
        monkeypatch.setattr(module, "REGISTER", entries)


def verify(run):
    require_close("mean", run.result.mean, 2.0, "arithmetic")
    return "The mean is 2."


def port(*ids, mean=2.0, replayed=9.0, count=3):
    def python(as_r=False):
        changed = tuple(id_ for id_ in ids if not (as_r and id_ == "T1"))
        return SimpleNamespace(mean=replayed if as_r else mean, count=count, differs_from_r=changed)

    return python


def refuse():
    raise DataError("No.")


def crash():
    raise IndexError("A bug.")


@pytest.fixture
def judged(define):
    def judged(python, answer=R_SAYS, case=None, **options):
        define("toy", python, family={"affects": {"T2": ["mean"]}}, **{"verify": verify} | options)
        return Trial.of(Case("toy", call("toy"), **(case or {}))).conclude(answer, "test")

    return judged


@pytest.mark.parametrize(
    ("python", "answer", "verdict"),
    [
        (port(mean=9.0), R_SAYS, Verdict.EQUAL),
        (port(), R_SAYS, Verdict.DIFFERENT),
        (port("T1"), R_SAYS, Verdict.KNOWN),
        (port("T1", replayed=9.1), R_SAYS, Verdict.DIFFERENT),
        (port("T1", mean=2.1), R_SAYS, Verdict.DIFFERENT),
        (port("T2"), R_SAYS, Verdict.KNOWN),
        (port("T2", count=4), R_SAYS, Verdict.DIFFERENT),
        (port("T3"), R_SAYS, Verdict.DIFFERENT),
        (port(), R_STOPS, Verdict.UNCHECKED),
        (port("T1"), R_STOPS, Verdict.UNCHECKED),
        (port("T2"), R_STOPS, Verdict.KNOWN),
        (port("T2", mean=2.1), R_STOPS, Verdict.DIFFERENT),
        (refuse, R_SAYS, Verdict.DIFFERENT),
        (refuse, R_STOPS, Verdict.UNCHECKED),
        (crash, R_STOPS, Verdict.DIFFERENT),
        (lambda: None, Answer({}), Verdict.UNCHECKED),
    ],
)
def test_verdict(judged, python, answer, verdict):
    result = judged(python, answer)
    assert result.verdict is verdict
    assert result.failed is not verdict.passes


@pytest.mark.parametrize(
    ("python", "answer", "differences", "verdict"),
    [
        (refuse, R_STOPS, [], Verdict.EQUAL),
        (refuse, R_SAYS, [], Verdict.DIFFERENT),
        (refuse, R_SAYS, ["T2"], Verdict.KNOWN),
        (port(mean=9.0), R_SAYS, [], Verdict.DIFFERENT),
    ],
)
def test_case_that_must_be_refused(judged, python, answer, differences, verdict):
    assert judged(python, answer, {"refused": True, "differences": differences}).verdict is verdict


def test_entry_with_no_independent_check_is_unchecked(judged):
    assert judged(port("T2"), verify=None).verdict is Verdict.UNCHECKED


def test_fault_in_a_family_is_unchecked(judged):
    result = judged(port(mean=9.0), align=lambda pair: pair.ours["absent"])
    assert (result.verdict, result.failed) == (Verdict.UNCHECKED, True)
    assert "KeyError('absent')" in result.fields[0].detail


def test_arguments_of_a_run_repeat_its_draws():
    draws = (call("runif", 2, seed=Stream(1)) for _ in range(2))
    step = Trial.of(Case("", call("list", **dict(zip("ab", draws, strict=True))))).step
    second = python_side.run_python(step).earlier["b"]
    for _ in range(2):
        np.testing.assert_array_equal(second.function.python(**second.arguments), second.result)


def test_entries_of_a_plain_array_come_from_its_warning(judged):
    def python():
        announce(["T2"])
        return np.array([1.0])

    assert judged(python, R_STOPS, verify=lambda run: "").differences == ("T2",)


def test_evidence_covers_only_fields_that_differ_and_is_no_pass(judged):
    result = judged(port(), explain=lambda pair: pair.ill_determined("*", "gap 1e-15"))
    assert [(field.verdict, field.detail) for field in result.fields] == [
        (Verdict.ILL_DETERMINED, "gap 1e-15"),
        (Verdict.EQUAL, ""),
    ]
    assert not result.verdict.passes


@pytest.mark.parametrize(("echo", "passes"), [([1.0, 2.0], True), ([1.0, 2.0 + 1e-15], False)])
def test_echo_is_compared_by_its_hash(define, echo, passes):
    define("toy", lambda: {"odata": echo}, echoed=["odata"])
    trial = Trial.of(Case("toy", call("toy")))
    stored = trial.recording(Answer({}, flatten({"odata": [1.0, 2.0]}))).answer
    assert stored.fields["odata"].is_text
    assert trial.conclude(stored, "test").verdict.passes is passes


def test_only_clusters_of_equal_size_may_trade_numbers(judged):
    def align(pair):
        pair.relabel("value", {})

    r_says = Answer({}, flatten([1, 1, 2, 3]))
    assert judged(lambda: [1, 1, 3, 2], r_says, align=align).verdict is Verdict.ALIGNED


def test_clusters_of_unequal_size_keep_their_numbers(judged):
    r_says = Answer({}, flatten([1, 1, 2, 3]))
    result = judged(lambda: [2, 2, 1, 3], r_says, align=lambda pair: pair.relabel("value", {}))
    assert result.verdict is Verdict.DIFFERENT
