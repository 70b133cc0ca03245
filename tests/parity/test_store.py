"""Fixtures: full precision, stable bytes, and no pass from a damaged, stale or missing one."""

from dataclasses import replace

import numpy as np
import pytest

from parity import Report, Verdict, call
from parity.comparing.fields import flatten
from parity.errors import FixtureError
from parity.extend import Case, Input
from parity.oracles.answers import Answer
from parity.oracles.store import FIXTURES, Recording, read_recordings, write_recordings
from parity.suite import stored_cases
from parity.suite.trial import Trial

NAME = "base/runif/bounds"


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "base" / "runif.jsonl"
    path.parent.mkdir()
    path.write_bytes((FIXTURES / "base" / "runif.jsonl").read_bytes())
    return path


def check(path, cases=None, r=None):
    return Report(
        "", tuple(stored_cases.check(cases or stored_cases.select([NAME]), r, path.parent.parent))
    )


def test_values_keep_every_bit(path):
    values = np.array([[0.1, 5e-324, np.nan], [-np.inf, 1 / 3, 2.0**60]])
    write_recordings(path, {"a": Recording("key", "f()", {}, Answer({"R": "4"}, flatten(values)))})
    np.testing.assert_array_equal(read_recordings(path)["a"].answer.fields["value"].values, values)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: b"",
        lambda text: b"\xff\xfe" + text,
        lambda text: text.replace(b"double", b"integer"),
        lambda text: text.replace(b'"version":1', b'"version":2'),
        lambda text: text + b"[]\n",
    ],
)
def test_damage_is_an_error_that_names_the_file(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(FixtureError, match=r"runif\.jsonl"):
        check(path)


def test_stale_or_missing_fixture_fails_with_the_remedy(path):
    others = stored_cases.select(["base/runif/seed"])
    for name in (NAME, "base/runif/new"):
        report = check(path, [*others, Case(name, call("runif", 11, seed=5))])
        assert not report.ok
        assert "clustrd-parity record base/runif" in str(report)


def test_recording_again_changes_nothing(path, live_r):
    cases = stored_cases.select(["base/runif/"])
    list(stored_cases.record(cases, live_r, path.parent.parent))
    before = path.read_bytes()
    assert list(stored_cases.record(cases[:2], live_r, path.parent.parent)) == [("base/runif", 0)]
    assert path.read_bytes() == before


def test_drift_names_the_field(path, live_r):
    assert not check(path, r=live_r).cases[0].drift
    old = read_recordings(path)[NAME]
    other = replace(old.answer, fields=flatten(old.answer.fields["value"].values + 1))
    write_recordings(path, {NAME: replace(old, answer=other)})
    report = check(path, r=live_r)
    assert report.ok
    assert "departs from the recorded answer\n  value: 10 of 10 values differ" in str(report)


def test_example_data_are_not_stored(define, path):
    define("toy", lambda x: {"total": 3.5, "copy": x}, publishable=["total"])
    case = Case("toy/a/b", call("toy", Input("secret", lambda: [1.25, 2.25], example=True)))
    trial = Trial.of(case)
    recording = trial.recording(Answer({"R": "4"}, flatten({"total": 3.5, "copy": [1.25, 2.25]})))
    write_recordings(path, {"a": recording})
    assert "1.25" not in path.read_text()
    result = trial.conclude(recording.answer, "fixture")
    assert (result.verdict, list(result.not_compared)) == (Verdict.EQUAL, ["copy"])
