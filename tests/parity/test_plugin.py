"""The pytest plugin, in a project of its own."""

import os
import subprocess
import sys

import pytest

TESTS = """
import numpy as np, pytest

@pytest.mark.parametrize("label", ["a/b", "A/b", "<é>"])
def test_draws(assert_matches_r, label):
    assert_matches_r("runif", 3)
    assert assert_matches_r("sample", np.arange(20), 5, seed=2).verdict == "equal"
"""


@pytest.fixture
def run(tmp_path):
    def run(source, *options, **environment):
        (tmp_path / "test_mine.py").write_text(source, encoding="utf-8")
        command = [sys.executable, "-B", "-m", "pytest", "-q", *options]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
        )
        return done.stdout

    return run


def test_without_a_recording_or_r_it_fails_with_the_remedy(run, tmp_path):
    assert "pytest --r-record 'test_mine.py::test_draws[a/b]'" in run(TESTS)
    output = run(TESTS, "--r-record", R_HOME=str(tmp_path))
    assert "R was not found" in output
    assert "3 failed" in output


@pytest.mark.needs_r
def test_record_then_replay_without_r(run, tmp_path):
    assert "3 passed" in run(TESTS, "--r-record", "-n", "2")
    assert len(list(tmp_path.glob("r_recordings/test_mine/*"))) == 3
    assert "3 passed" in run(TESTS, R_HOME=str(tmp_path))
    for change in (("seed=2", "seed=3"), ("arange(20)", "arange(1, 21)")):
        output = run(TESTS.replace(*change))
        assert "is stale" in output
        assert "3 failed" in output


def test_a_project_may_have_a_parity_of_its_own(run, tmp_path):
    (tmp_path / "parity.py").write_text("def is_even(n): return n % 2 == 0")
    assert "1 passed" in run("import parity\ndef test(): assert parity.is_even(2)")
