"""An entry of the register, an R error or a refusal never passes by itself."""

from types import SimpleNamespace

import numpy as np
import pytest

import clustrd_py.differences
from clustrd_py import DataError
from clustrd_py.differences import Difference
from parity import Stream, Verdict, call
from parity.comparing.fields import flatten
from parity.extend import Case, Defect, Part
from parity.judging import judge
from parity.oracles.answers import Answer
from parity.references.expected import NoReference, Refusal
from parity.suite.lookup import resolve
from parity.suite.trial import Trial

RIGHT, IN_R = [2.0, 5.0], [9.0, 5.0]
R_SAYS = Answer({}, flatten({"means": IN_R, "count": 3}))
R_STOPS = Answer({}, error="subscript out of bounds")
REPLAYED, FIXED, FOLLOWED = (Defect(id_, {"means": Part.WHOLE}) for id_ in ("T1", "T2", "T3"))
STOPS_R = Defect("T2", r_error="out of bounds")


@pytest.fixture(autouse=True)
def register(monkeypatch):
    treatments = {"T1": "replay", "T2": "fix", "T3": "follow"}
    entries = {id_: Difference(id_, how, (), "Wrong.", "Right.") for id_, how in treatments.items()}
    for module in (clustrd_py.differences, judge):
        monkeypatch.setattr(module, "REGISTER", entries)


def reference(*defects, means=RIGHT, count=3, condition=1):
    def worked_out(rounding, as_r=False, **_):
        exact = np.array(IN_R if as_r else means)
        fields = {"means": exact + condition * (rounding.nudged(exact) - exact), "count": count}
        return SimpleNamespace(fields=lambda: fields, defects=lambda: defects)

    return worked_out


def port(means=RIGHT, replayed=IN_R, count=3):
    def python(as_r=False):
        found = replayed if as_r else means
        return SimpleNamespace(means=found, count=count, differs_from_r=("T1", "T2"))

    return python


def raising(error):
    def function(*_):
        raise error

    return function


REFUSES, CRASHES = raising(DataError("A constant column.")), raising(IndexError("A bug."))


@pytest.fixture
def judged(define):
    def judged(python, answer=R_SAYS, case=None, **options):
        define("toy", python, **options)
        return Trial.of(Case("toy", call("toy"), **(case or {}))).conclude(answer, "test")

    return judged


def within(reach):
    return reference(Defect("T2", {"means": reach}))


RESULTS = {
    "equal to R": (port(IN_R), reference(), R_SAYS, Verdict.EQUAL),
    "the port's own word": (port(), reference(), R_SAYS, Verdict.DIFFERENT),
    "a replay": (port(), reference(REPLAYED), R_SAYS, Verdict.KNOWN),
    "a wrong replay": (port(replayed=[9.1, 5]), reference(REPLAYED), R_SAYS, Verdict.DIFFERENT),
    "a fix": (port(), reference(FIXED), R_SAYS, Verdict.KNOWN),
    "a wrong fix": (port([2.1, 5]), reference(FIXED), R_SAYS, Verdict.DIFFERENT),
    "another field": (port(count=4), reference(FIXED, count=4), R_SAYS, Verdict.DIFFERENT),
    "a followed entry": (port(), reference(FOLLOWED), R_SAYS, Verdict.DIFFERENT),
    "the value reached": (port(), within([True, False]), R_SAYS, Verdict.KNOWN),
    "another value": (port(), within([False, True]), R_SAYS, Verdict.DIFFERENT),
    "within a cap": (port(), within(0.8), R_SAYS, Verdict.KNOWN),
    "beyond a cap": (port(), within(0.7), R_SAYS, Verdict.DIFFERENT),
    "labels only": (port(), within(Part.LABELS), R_SAYS, Verdict.DIFFERENT),
    "no reference at all": (port(), None, R_SAYS, Verdict.DIFFERENT),
    "too large": (port(), raising(NoReference("Too large.")), R_SAYS, Verdict.UNCHECKED),
    "not refused": (port(), raising(Refusal("constant", "T2")), R_SAYS, Verdict.DIFFERENT),
    "R stops": (port(), reference(STOPS_R), R_STOPS, Verdict.KNOWN),
    "R stops, wrong": (port([2.1, 5]), reference(STOPS_R), R_STOPS, Verdict.DIFFERENT),
    "R stops unexplained": (port(), reference(FIXED), R_STOPS, Verdict.UNCHECKED),
    "R stops otherwise": (port(), reference(STOPS_R), Answer({}, error="?"), Verdict.UNCHECKED),
    "no fields": (lambda: None, reference(), Answer({}), Verdict.UNCHECKED),
    "its refusal": (REFUSES, raising(Refusal("constant", "T2")), R_SAYS, Verdict.KNOWN),
    "another refusal": (REFUSES, raising(Refusal("missing", "T2")), R_SAYS, Verdict.DIFFERENT),
    "a refusal with no entry": (REFUSES, raising(Refusal("constant")), R_SAYS, Verdict.DIFFERENT),
    "a refusal for a fix": (REFUSES, reference(FIXED), R_SAYS, Verdict.DIFFERENT),
    "a refusal where R stops": (REFUSES, reference(STOPS_R), R_STOPS, Verdict.DIFFERENT),
    "both refuse": (REFUSES, raising(Refusal("constant")), R_STOPS, Verdict.UNCHECKED),
    "a crash": (CRASHES, reference(), R_STOPS, Verdict.DIFFERENT),
}


@pytest.mark.parametrize(("python", "expected", "answer", "verdict"), RESULTS.values(), ids=RESULTS)
def test_verdict(judged, python, expected, answer, verdict):
    result = judged(python, answer, reference=expected)
    assert result.verdict is verdict
    assert result.failed is not verdict.passes


@pytest.mark.parametrize(
    ("python", "answer", "words", "verdict"),
    [
        (REFUSES, R_STOPS, "constant", Verdict.EQUAL),
        (REFUSES, R_STOPS, "missing", Verdict.DIFFERENT),
        (REFUSES, R_SAYS, "constant", Verdict.DIFFERENT),
        (port(IN_R), R_SAYS, "constant", Verdict.DIFFERENT),
    ],
)
def test_case_that_must_be_refused(judged, python, answer, words, verdict):
    assert judged(python, answer, {"refused": words}).verdict is verdict


@pytest.mark.parametrize(
    ("condition", "error", "verdict"),
    [
        (1, 1e-9, Verdict.DIFFERENT),
        (1e6, 1e-9, Verdict.EQUAL),
        (1e6, 1e-6, Verdict.DIFFERENT),
        (1e11, 1e-4, Verdict.ILL_DETERMINED),
        (1e11, 0.1, Verdict.DIFFERENT),
    ],
)
@pytest.mark.parametrize("off", ["R", "the port"])
def test_rounding_allows_what_the_conditioning_does(judged, condition, error, verdict, off):
    sides = [np.array(IN_R), np.array(IN_R) * (1 + error)]
    ours, theirs = sides if off == "R" else sides[::-1]
    expected = reference(means=IN_R, condition=condition)
    answer = Answer({}, flatten({"means": theirs, "count": 3}))
    assert judged(port(ours), answer, reference=expected).verdict is verdict


def test_a_defect_must_name_what_it_reaches():
    for reach in ({}, {"*": Part.WHOLE}):
        with pytest.raises(ValueError, match="must name the fields"):
            Defect("T2", reach)


def test_the_port_cannot_change_what_the_reference_is_given(define):
    def python(x):
        x *= 2
        return {"means": x, "count": 3}

    def worked_out(rounding, x):
        return reference(FIXED, means=x)(rounding)

    define("toy", python, reference=worked_out)
    trial = Trial.of(Case("toy", call("toy", np.array(RIGHT))))
    assert trial.conclude(R_SAYS, "test").verdict is Verdict.DIFFERENT


def test_fault_in_a_family_is_unchecked(judged):
    result = judged(port(IN_R), align=lambda pair: pair.ours["absent"])
    assert (result.verdict, result.failed) == (Verdict.UNCHECKED, True)
    assert "KeyError('absent')" in result.fields[0].detail


def test_calls_that_name_one_stream_share_it():
    draws = (call("runif", 2, seed=Stream(1)) for _ in range(2))
    step, results = resolve(call("list", **dict(zip("ab", draws, strict=True)))), {}
    for link, arguments in step.calls(results, lambda *seed: [seed], as_r=False):
        results[link] = arguments.get("seed")
    first, second, _ = results.values()
    assert first is second


@pytest.mark.parametrize(
    ("release", "verdict"), [("2.8-5", Verdict.EQUAL), ("2.10-0", Verdict.DIFFERENT)]
)
def test_an_older_release_is_named_and_may_lack_a_field(judged, release, verdict):
    answer = Answer({"base": release}, flatten({"means": IN_R}))
    result = judged(port(IN_R), answer, family={"release": "2.9-0"}, since={"count": "2.9-0"})
    assert result.verdict is verdict
    assert result.notes == (f"R has base {release}, and the port follows 2.9-0.",)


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


def test_a_thorough_judge_sees_the_port_repeat_a_defect(define):
    define("toy", port(IN_R), reference=reference(FIXED))
    trial = Trial.of(Case("toy", call("toy")))
    assert trial.conclude(R_SAYS, "test", thorough=True).verdict is Verdict.DIFFERENT
