"""Values reach R as they are, and whatever goes wrong with R is named and cleaned up."""

import importlib.util
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import parity
from parity import Verdict
from parity.checks import live_call
from parity.cli import main
from parity.errors import UsageError
from parity.extend import Formula, from_one, one_of
from parity.oracles import installation
from parity.oracles.live import LiveR

AWKWARD = ['say "hi"', "it's", "`x`", "<script>", "größe 中", "a\\b", '"); stop("run']
TABLE = pd.DataFrame(
    {
        "double": [0.1, np.nan, -np.inf],
        "integer": pd.array([1, None, 3], "Int64"),
        "logical": pd.array([True, None, False], "boolean"),
        "text": ["NA", None, "é"],
        "factor": pd.Categorical(["b", None, "a"], ["b", "unused", "a"], ordered=True),
    },
    ["x", "y", "z"],
)
WITH_MATRIX = pd.DataFrame(np.eye(3), columns=pd.Index([("y", ""), ("X", "a"), ("X", "b")]))


@pytest.fixture
def own_r(monkeypatch):
    with LiveR() as r:
        monkeypatch.setattr(live_call, "shared_r", lambda: r)
        yield r


def running(pid):
    try:
        return "zombie" not in Path("/proc", pid, "status").read_text()
    except OSError:
        return False


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


@pytest.mark.needs_r
@pytest.mark.parametrize(
    "value",
    [
        TABLE,
        WITH_MATRIX,
        pd.DataFrame({"day": pd.to_datetime(["2020-01-01", None]), "x": [1.5, 2.5]}),
        np.arange(24.0).reshape(2, 3, 4) / 7,
        {"a": [1, 2], "b": {"c": "text"}, "d": [[1.5], [2.5, 3.5]], "e": np.empty(0)},
        pd.DataFrame({name: pd.Categorical(AWKWARD) for name in AWKWARD}, AWKWARD),
        AWKWARD[-1],
    ],
)
def test_value_comes_back_unchanged(define, value):
    define("identity", lambda x: x, tolerances={"*": "exact"})
    assert parity.compare("identity", value).verdict is Verdict.EQUAL


@pytest.mark.needs_r
def test_r_sees_its_own_types(define):
    r = "function(x) c(unname(sapply(x, function(column) class(column)[1])), sum(is.na(x)))"
    define("types", lambda x: ["numeric", "integer", "logical", "character", "ordered", "5"], r=r)
    define("matrix", lambda x: [3, 2], r="function(x) dim(x$X)")
    define("pick", lambda x, rows: x[rows], r="function(x, rows) x[rows]", to_r={"rows": from_one})
    define("spell", lambda x: "FKM", r="identity", to_r={"x": one_of("RKM", "FKM")})
    assert parity.compare("spell", "fk")
    assert parity.compare("types", TABLE)
    assert parity.compare("matrix", {"X": WITH_MATRIX["X"]})
    assert parity.compare("matrix", WITH_MATRIX)
    assert parity.compare("pick", np.array([5, 6, 7]), [0, 2])


@pytest.mark.needs_r
def test_missing_seed_is_picked_for_both_sides():
    report = parity.compare("runif", 3)
    assert report.ok
    assert report.r_code.startswith("set.seed(")


@pytest.mark.needs_r
@pytest.mark.parametrize(
    "term",
    [
        "file.create('{}')",
        "log(base::file.create('{}'))",
        "'file.create'('{}')",
        "(file.create)('{}')",
        "x; file.create('{}')",
        "log(base = file.create('{}'), x)",
    ],
)
def test_formula_runs_only_what_is_allowed(define, tmp_path, term):
    family = {"formula_functions": ["log"]}
    define("model_frame", lambda formula, data: 0, to_r={"formula": Formula}, family=family)
    with pytest.raises(UsageError, match="formula"):
        parity.compare("model_frame", "~" + term.format(tmp_path / "made"), {"x": [1.0]})
    assert not (tmp_path / "made").exists()


@pytest.mark.needs_r
@pytest.mark.parametrize(
    ("r", "package", "message"),
    [
        ("function() stop('no such luck')", "base", "no such luck"),
        ("function() 1", "noSuchPackage", 'install.packages("noSuchPackage")'),
        ("function() repeat {}", "base", "no answer in 0.5 s"),
        ("function() tools::pskill(Sys.getpid(), 9)", "base", "process died"),
        ("function() quit('no')", "base", "process died"),
    ],
)
def test_trouble_in_r_is_unchecked_and_r_recovers(define, own_r, r, package, message):
    define("trouble", lambda: 1, r=r, package=package)
    report = parity.compare("trouble", timeout=0.5 if "repeat" in r else 30)
    assert (report.ok, report.verdict) == (False, Verdict.UNCHECKED)
    assert message in str(report)
    assert parity.compare("runif", 2, seed=1)


@pytest.mark.needs_r
@pytest.mark.skipif(sys.platform != "linux", reason="looks for the process in /proc")
def test_stuck_r_ends_with_its_parent(tmp_path):
    mark = tmp_path / "pid"
    script = f"""
from parity.extend import Family, Function
from parity.oracles.live import LiveR
from parity.calls.r_side import r_program
from parity.calls.steps import Step
stuck = Function("f", r="function(x) {{ cat(Sys.getpid(), file = x); repeat {{}} }}")
step = Step(Family("f", "base", [], list), stuck, {{"x": {str(mark)!r}}}, 0, {{}})
LiveR().ask(r_program(step))
"""
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], env=environment) as parent:
        started = wait_for(lambda: mark.exists() and mark.read_text())
        parent.send_signal(signal.SIGKILL)
    assert started
    assert wait_for(lambda: not running(mark.read_text()))


def test_no_r(monkeypatch, tmp_path, own_r, capsys):
    monkeypatch.setenv("R_HOME", str(tmp_path))
    report = parity.compare("runif", 2)
    assert (report.ok, report.verdict) == (False, Verdict.UNCHECKED)
    assert main(["check", "--live", "base/"]) == 2
    assert "R was not found" in capsys.readouterr().err


@pytest.fixture
def broken_r(monkeypatch, tmp_path):
    program = Path(tmp_path, "bin", "R")
    program.parent.mkdir()
    program.write_text("#!/bin/sh\necho 'libR.so is missing' >&2\n")
    program.chmod(0o755)
    monkeypatch.setenv("R_HOME", str(tmp_path))


@pytest.mark.parametrize(
    ("rpy2", "message"), [(None, "pip install 'rpy2"), (1, "libR.so is missing")]
)
def test_no_rpy2_or_an_r_that_cannot_start(monkeypatch, broken_r, own_r, rpy2, message):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: rpy2)
    assert message in str(parity.compare("runif", 2))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.mean, [1.0]), "not a function of clustrd_py"),
        (("runiff", 1), "Did you mean 'runif'"),
        (("runif",), "missing a required argument"),
        (("runif", object()), "no counterpart in R"),
        ((parity.call("runif", 1), 2), "holds its own arguments"),
    ],
)
def test_call_that_cannot_be_put_to_r(arguments, message):
    with pytest.raises(UsageError, match=message):
        parity.compare(*arguments)


@pytest.mark.needs_r
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_gets_an_r_of_its_own(own_r):
    def verdict():
        return parity.compare("runif", 3, seed=1, timeout=30).verdict

    assert verdict() is Verdict.EQUAL
    parents = own_r._worker
    receiver, sender = multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sender.send((verdict(), own_r._worker._folder))
    )
    child.start()
    assert receiver.poll(120)
    in_child, folder = receiver.recv()
    child.join()
    assert (in_child, verdict(), own_r._worker) == (Verdict.EQUAL, Verdict.EQUAL, parents)
    assert wait_for(lambda: not Path(folder).exists())


def test_on_windows_the_message_says_so(own_r, monkeypatch):
    monkeypatch.setattr(installation, "sys", SimpleNamespace(platform="win32"))
    report = parity.compare("runif", 3, seed=1)
    assert report.verdict is Verdict.UNCHECKED
    assert "does not work on Windows" in str(report)


@pytest.mark.needs_r
def test_the_worker_ends_where_its_group_may_not_be_signalled(own_r, monkeypatch):
    def refuse(*_):
        raise PermissionError

    own_r.versions()
    process = own_r._worker._process
    monkeypatch.setattr(os, "killpg", refuse)
    own_r.close()
    assert process.returncode is not None
