"""parity.port: any Python function beside any R function."""

import collections
import dataclasses
import functools
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

import parity
from clustrd_py import ClustrdError, RRandom, cluspca, datasets
from clustrd_py.pls import RMSEP, plsr
from parity import call, compare, port
from parity.errors import UsageError
from parity.extend import Case, Family, Formula
from parity.suite import lookup, saved_calls, stored_cases
from parity.suite.sabotage.run import attempts
from parity.suite.trial import Trial

ROOT = Path(__file__).parents[2]
ARRESTS, CARS = datasets.load("USArrests"), datasets.load("mtcars")
X = [1.0, 2.0, 4.0]
needs_r = pytest.mark.needs_r


def pca(table):
    fit = PCA().fit(table)
    return {"rotation": fit.components_.T, "x": fit.transform(table)}


def prcomp(function=pca, **options):
    options = {"signs": ["rotation", "x"], "ignore": ["sdev", "center", "scale"]} | options
    return port(function, "prcomp", package="stats", **options)


def different(report):
    return [name for name, field in report.fields.items() if not field.verdict.passes]


def constant(result, in_r, **options):
    return compare(port(lambda: result, f"function() {in_r}", **options))


@pytest.fixture
def pytest_in(tmp_path):
    def run(source, *options, **environment):
        (tmp_path / "test_mine.py").write_text(source, encoding="utf-8")
        command = [sys.executable, "-B", "-m", "pytest", "-q", "-rfs", *options]
        # On a build server pytest repeats each message in its summary.
        terminal = {"CI": "", "BUILD_NUMBER": ""}
        settings = os.environ | terminal | {"PYTHONPATH": str(ROOT)} | environment
        done = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)
        return done.stdout

    return run


def test_a_recorded_pair_replays(assert_matches_r):
    assert assert_matches_r(prcomp(), ARRESTS.iloc[:8]).verdict == "equal after alignment"


@needs_r("pls")
def test_the_manual_shows_what_happens(pytest_in, tmp_path):
    page = (ROOT / "docs" / "other-functions.md").read_text("utf-8")
    blocks = collections.defaultdict(list)
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", page, re.M | re.S):
        blocks[language].append(text)
    (tmp_path / "house.R").write_text(blocks["r"][0])
    source = "\n".join(blocks["python"])
    output = pytest_in(source + "assert report", "--r-record", "-s", "--hypothesis-seed=1")
    assert "1 failed, 2 passed" in output
    assert "FAILED test_mine.py::test_histogram" in output
    # Any age on a break fails, and which one hypothesis meets first depends on its settings.
    for shown in (r"ages=\[[2468]0\]", "counts: different", "pca: equal after alignment"):
        assert re.search(shown, output)
        assert re.search(shown, "".join(blocks["text"]))
    assert "1 passed, 2 skipped" in pytest_in(source, R_HOME=str(tmp_path))


@needs_r
def test_a_recording_knows_its_source_files_and_what_it_left_out(pytest_in, tmp_path):
    source = """
import parity, pytest
from pathlib import Path

@pytest.mark.parametrize("name", ["same", "edited", "helper", "wider"])
def test(assert_matches_r, name, pytestconfig):
    wider = name == "wider" and not pytestconfig.getoption("r_record")
    pair = parity.port(lambda x: {"a": 2 * x, "b": 1}, "f", source=f"{name}/house.R",
                       ignore=[] if wider else ["b"])
    assert_matches_r(pair, 3)
"""
    for name in ("same", "edited", "helper", "wider"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "house.R").write_text(
            'source("k.R")\nf <- function(x) list(a=k*x, b=1)\n'
        )
        (tmp_path / name / "k.R").write_text("k <- 2\n")
    assert "4 passed" in pytest_in(source, "--r-record")
    assert str(tmp_path) not in "".join(f.read_text() for f in tmp_path.rglob("*.jsonl"))
    (tmp_path / "same" / "k.R").write_bytes(b"k <- 2\r\n")
    (tmp_path / "edited" / "house.R").write_text("f <- function(x) list(a = 3 * x)")
    (tmp_path / "helper" / "k.R").write_text("k <- 3\n")
    output = pytest_in(source, R_HOME=str(tmp_path))
    assert "3 failed, 1 passed" in output
    assert output.count("R's code have changed.\n  recorded: house.R") == 2
    assert "is stale: b was left out" in output


@needs_r
def test_hypothesis_discards_what_both_refuse_but_needs_some_result(pytest_in, tmp_path):
    source = """
import math, parity
from hypothesis import given, settings, strategies as st

root = parity.port(math.sqrt, "function(x) if (x < 0) stop('negative') else sqrt(x)")

class TestRoot:
    @settings(deadline=1, max_examples=20)
    @given(x=st.integers(-5, 5))
    def test_some(self, assert_matches_r, x):
        assert_matches_r(root, x)

@given(x=st.integers(-5, -1))
def test_none(assert_matches_r, x):
    assert_matches_r(root, x)
"""
    output = pytest_in(source)
    assert "1 failed, 1 passed" in output
    assert "FAILED test_mine.py::test_none" in output
    assert not (tmp_path / "r_recordings").exists()


def test_a_pair_is_a_function_and_an_unpaired_one_is_told_so():
    draw = port(lambda n, rng: rng.runif(n), "runif", stream="rng")
    assert draw(2, seed=1).tolist() == draw(2, rng=RRandom(1)).tolist()
    assert port(statistics.stdev, "sd")([1, 2, 3], seed=1) == 1
    with pytest.raises(UsageError, match=r"parity\.port"):
        compare(np.mean, X)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"r": None}, "r must be"),
        ({"package": "a; b"}, "package must be"),
        ({"source": "nowhere.R"}, "no file"),
        ({"signs": True}, "signs takes names"),
        ({"tolerance": "loose"}, "tolerance must be"),
        ({"tolerance": {"x": -1}}, "tolerance must be"),
        ({"arguments": {"tabel": "x"}}, "Did you mean 'table'"),
        ({"arguments": {"table": 3}}, "arguments must give"),
        ({"fields": {"x": 3}}, "fields must map"),
        ({"stream": "rng"}, "stream names 'rng'"),
        ({"refused": "("}, "regular expression"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ClustrdError, match=message):
        port(lambda table: table, **{"r": "c"} | options)


@dataclasses.dataclass
class Extremes:
    low: float
    high: float

    def __call__(self, x):
        return Extremes(min(x), max(x))


@needs_r
@pytest.mark.parametrize(
    "function",
    [
        Extremes(0, 0),
        lambda x: collections.namedtuple("Both", "low high")(min(x), max(x)),
        functools.partial(lambda kind, x: kind(low=min(x), high=max(x)), SimpleNamespace),
        lambda *x: {"low": min(*x), "high": max(*x)},
    ],
)
@pytest.mark.parametrize("kind", ["list", "c"])
def test_any_callable_and_any_result(function, kind):
    assert compare(port(function, f"function(v) {kind}(low = min(v), high = max(v))"), X)
    assert not compare(port(function, f"function(v) {kind}(low = min(v), high = 5)"), X)
    assert not compare(port(function, f"function(v) {kind}(low = min(v))"), X)


@needs_r
@pytest.mark.parametrize(
    ("result", "same", "other"),
    [
        ([], "integer()", "1"),
        (np.array([1 + 2j]), "1+2i", "1-2i"),
        (10**9 + 1, "1000000001L", "1000000002L"),
        (["a", "b"], 'factor(c("a", "b"))', 'factor(c("b", "a"))'),
        (pd.Series({"a": 1.0}), "c(a = 1)", "c(b = 1)"),
        ({"a": 1, "seed": 2}, "list(a = 1, seed = 2)", "list(a = 1)"),
        ({"a_b": 2}, "list(a.b = 2)", "list(a.b = 1, a_b = 2)"),
        ({"a": 1}, "list(a = 1, b = NULL)", "list(a = 1, b = quote(x))"),
        ({"a": 1}, 'setClass("A", list(a = "numeric"))(a = 1)', "list(a = 1, b = new.env())"),
        (
            pd.DataFrame({"sales": [1e15], "p": [0.5]}),
            "data.frame(sales = 1e15, p = 0.5)",
            "data.frame(sales = 1e15, p = 0.9)",
        ),
    ],
)
def test_nothing_of_a_result_drops_out_of_sight(result, same, other):
    constant(result, same).assert_ok()
    assert constant(result, other).verdict == "different"


@needs_r
def test_parts_with_no_values_fail_until_they_are_left_out():
    class Fit:
        a, names = 1, frozenset("ab")

        def __init__(self):
            self.itself, self.code = self, len

        @property
        def broken(self):
            raise RuntimeError

    extra = ["broken", "code", "itself", "names"]
    assert different(constant(Fit(), "list(a = 1)")) == extra
    assert constant(Fit(), "list(a = 1)", ignore=extra)
    assert not constant(Fit(), "list(a = 1)", ignore="*")


@needs_r
def test_fields_are_mapped_and_what_is_left_out_is_listed():
    fields = {"center": "mean_", "rotation": lambda fit: fit.components_.T}
    pair = functools.partial(
        port, lambda x: PCA().fit(x), "prcomp", fields=fields, signs="rotation"
    )
    assert {"sdev", "components_"} < set(different(compare(pair(), ARRESTS)))
    report = compare(pair(only=fields), ARRESTS)
    assert report
    assert re.search(r"Not compared\n +sdev, scale, x, .*components_", str(report))
    assert different(constant({"a": 1, "b": 2}, "list(a = 2)", fields={"a": "b"})) == ["python_a"]
    fields = {"p.value": "pvalue"}
    for only in (["p.value", "statistic"], ["p_value"]):
        pair = port(lambda x: stats.ttest_1samp(x, 0), "t.test", fields=fields, only=only)
        compare(pair, X).assert_ok()


@needs_r
@pytest.mark.parametrize("keyword", ["signs", "rotation", "labels", "tolerance", "only", "fields"])
def test_a_pattern_that_matches_no_field_is_an_error(keyword):
    given = {"tolerance": {"scores": 1}, "fields": {"x": "scores"}}.get(keyword, ["x", "scores"])
    with pytest.raises(UsageError, match=f"{keyword}= names 'scores', which matches no field"):
        compare(prcomp(**{keyword: given}), ARRESTS)


@needs_r
def test_one_transform_must_hold_for_all_linked_fields():
    def changed(**matrices):
        return lambda x: {k: v @ matrices.get(k, np.eye(4)) for k, v in pca(x).items()}

    flip, turn = np.diag([1, -1, 1, 1]), np.linalg.qr(np.vander([1, 2, 3, 5]))[0]
    assert compare(prcomp(changed(x=flip, rotation=flip)), ARRESTS)
    assert different(compare(prcomp(changed(x=flip)), ARRESTS)) == ["x"]
    assert not compare(prcomp(changed(x=turn, rotation=turn)), ARRESTS)
    free = {"signs": (), "rotation": ["rotation", "x"]}
    assert compare(prcomp(changed(x=turn, rotation=turn), **free), ARRESTS)
    assert different(compare(prcomp(changed(rotation=turn), **free), ARRESTS)) == ["x"]
    assert constant([1, -2], "c(-1, 2)", signs="value")
    assert not constant([1, -2], "c(1, 2)", signs="value")
    assert not constant([3, 4], "c(5, 0)", rotation="value")


@needs_r
def test_labels():
    def kmeans(x, k, order=slice(None)):
        fit = KMeans(k, n_init=10, random_state=0).fit(x)
        return {"cluster": fit.labels_, "centers": fit.cluster_centers_[order]}

    linked = ["cluster", "centers"]
    options = {"r": "function(x, k) kmeans(x, k, nstart = 20)", "only": linked}
    compare(port(kmeans, labels=linked, **options), ARRESTS, 3, seed=2).assert_ok()
    shuffled = port(functools.partial(kmeans, order=[1, 2, 0]), labels=linked, **options)
    assert different(compare(shuffled, ARRESTS, 3)) == ["centers"]
    assert constant([0, 0, 1], 'factor(c("b", "b", "a"))', labels="value")
    assert not constant([0, 1, 1], 'factor(c("b", "b", "a"))', labels="value")
    with pytest.raises(UsageError, match="must begin with the label"):
        constant([0.1, 0.2], "c(7.5, 3.5)", labels="value")


@needs_r
def test_tolerances():
    near = functools.partial(constant, {"a": 1 + 1e-5, "b": 1 + 1e-10}, "list(a = 1, b = 1)")
    assert different(near()) == ["a"]
    assert near(tolerance=1e-4)
    assert near(tolerance={"a": "early stop"})
    assert different(near(tolerance={"*": "arithmetic", "a": 1e-4})) == ["b"]
    assert not constant(1e-17, "2e-17")
    assert constant(1e-17, "2e-17", negligible=1e-12)


@needs_r
def test_arguments_reach_r_under_its_own_names():
    mean = port(lambda values, na_rm: np.nanmean(values), "mean")
    report = compare(mean, [1.0, np.nan], na_rm=True)
    assert report
    assert report.r_code == "mean(c(1, NA), na.rm = TRUE)"
    code = "function(y, z, a_b, a.c, lambda) c(y, is.null(z), a_b, a.c, lambda)"
    pair = port(
        lambda z, y, a_b, a_c, lambda_, n_jobs: [z, 1, a_b, a_c + 1, lambda_],
        code,
        arguments={"a_c": lambda row: row + 1, "n_jobs": None},
    )
    compare(pair, 5, None, a_b=6, a_c=7, lambda_=9, n_jobs=2).assert_ok()
    slope = port(
        lambda data, model: {"coefficients": np.polyfit(np.log(data.wt), data.mpg, 1)[::-1]},
        "lm",
        arguments={"model": ("formula", Formula)},
        only="coefficients",
    )
    compare(slope, CARS, "mpg ~ log(wt)").assert_ok()
    with pytest.raises(UsageError, match="unused argument"):
        compare(port(np.std, "sd"), X, ddof=1)
    with pytest.raises(UsageError, match="Did you mean 'na_rm'"):
        compare(mean, X, True, narm=True)


@needs_r("MASS")
def test_a_package_is_attached_only_for_the_call():
    assert compare(port(np.linalg.pinv, "MASS::ginv"), np.array([[1.0, 2], [3, 5], [1, 1]]))
    assert constant(False, '"package:MASS" %in% search()')
    with pytest.raises(UsageError, match="MASS has no function sd"):
        compare(port(np.std, "sd", package="MASS"), X)
    assert "install.packages" in str(compare(port(np.std, "sd", package="notInstalled"), X))


@needs_r
def test_a_source_file_runs_in_its_folder_and_leaves_no_trace(tmp_path):
    file = tmp_path / 'my "house".R'
    (tmp_path / "k.txt").write_text("2\n")
    file.write_text(
        'rm(list = ls(globalenv()), envir = globalenv()); options(OutDec = ",", house = 1)\n'
        'RNGkind("Wichmann-Hill"); x_1 <- 0; k <- scan("k.txt")\n'
        "times <- function(x) { plot(x); k * x }"
    )
    times = port(lambda x: 2 * x, "times", source=file)
    compare(times, np.arange(20.0)).assert_ok()
    assert len(list(tmp_path.iterdir())) == 2
    assert constant(["0.5", "FALSE"], 'c(format(0.5), exists("k") || length(getOption("house")))')
    assert compare("runif", 2, seed=1)
    with pytest.raises(UsageError, match="has no function sd"):
        compare(port(np.std, "sd", source=file), X)
    file.write_text("times <- function(x) 3 * x")
    assert not compare(times, 1)
    file.write_text("times <- function(")
    with pytest.raises(UsageError, match="R cannot run"):
        compare(times, 1)


@needs_r
def test_seeds(tmp_path):
    (tmp_path / "draw.R").write_text("set.seed(9); draw <- function(n) runif(n)")
    draw = port(lambda n, rng: rng.runif(n), "draw", source=tmp_path / "draw.R", stream="rng")
    numbered = port(lambda n, seed: RRandom(seed).runif(n), "runif")
    for pair in (draw, numbered):
        assert compare(pair, 3)
        assert "set.seed(4)" in compare(pair, 3, seed=4).r_code
    assert compare(port(lambda: RRandom(4).runif(1), "function() runif(1)"), seed=4)
    assert compare(port(lambda seed: seed, "function(seed) seed", arguments={"seed": "seed"}))
    stream = parity.Stream(2)
    calls = {"a": call(draw, 2, seed=stream), "b": call("runif", 2, seed=stream)}
    compare(call("list", **calls, c=call(draw, 1))).assert_ok()
    with pytest.raises(UsageError, match='stream="seed"'):
        compare(numbered, 3, seed=stream)


@needs_r("pls", "clustrd")
def test_chains_in_both_directions():
    def logged(shift):
        return call(port(lambda table: np.log(table + shift), "function(x) log(x + 1)"), ARRESTS)

    compare(logged(1).then(cluspca, 3, 2, nstart=2, seed=1)).assert_ok()
    assert compare(logged(2).then(cluspca, 3, 2, nstart=2, seed=1)).verdict == "different"
    errors = call(plsr, "mpg ~ .", 3, data=CARS, validation="LOO").then(RMSEP, "CV")
    assert compare(errors.then(port(lambda e: e.val.min().item(), "function(e) min(e$val)")))
    fit = call(port(lambda x: PCA().fit(x), "prcomp"), ARRESTS)
    predict = port(lambda fit, new: fit.transform(new), "predict", signs="value")
    assert compare(fit.then(predict, ARRESTS.iloc[:5]))
    with pytest.raises(UsageError, match="Pair it too"):
        compare(fit.then("predict", ARRESTS))


@needs_r
@pytest.mark.parametrize(
    ("x", "refused", "verdict", "words"),
    [
        ([], "", "unchecked", "Neither side gives a result"),
        ([], "at least two", "equal", "Both refuse"),
        ([], "negative", "unchecked", "Neither side"),
        ([1.0], "at least two", "different", "R gives a result, and Python raised"),
        (X, "", "different", "Python gives a result, and R stopped: no"),
    ],
)
def test_errors(x, refused, verdict, words):
    code = 'function(x) if (length(x) == 1) 0 else stop("no")'
    report = compare(port(statistics.stdev, code, refused=refused), x)
    assert (report.verdict, report.ok) == (verdict, verdict == "equal")
    assert words in report.fields["(call)"].detail


@needs_r
def test_a_family_can_store_a_pair(live_r, tmp_path, monkeypatch):
    pair = prcomp()
    case = Case("toy/pca/arrests", call(pair, ARRESTS.iloc[:8]))
    with pytest.raises(UsageError, match="only if a family lists it"):
        saved_calls.write_call(tmp_path / "call.json", case.call)
    for module in (lookup, saved_calls):
        monkeypatch.setattr(
            module, "families", lambda: [Family("toy", "stats", [pair.function], list)]
        )
    monkeypatch.setattr(stored_cases, "all_cases", lambda: [case])
    list(stored_cases.record([case], live_r, tmp_path))
    saved_calls.write_call(tmp_path / "call.json", case.call)
    again = Case(case.name, saved_calls.read_call(tmp_path / "call.json"))
    for r in (None, live_r):
        (result,) = stored_cases.check([again], r, tmp_path)
        assert result.verdict.passes
        assert not result.drift
    trial = Trial.of(case)
    tried = list(attempts(trial, trial.recording(live_r.ask(trial.program)).answer))
    assert len(tried) > 10
    assert [attempt for attempt in tried if not attempt.caught] == []
