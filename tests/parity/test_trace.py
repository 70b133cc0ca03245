"""Tracing a script: every call is found and judged, the script is unchanged, and faults show."""

import gzip
import json
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import parity
from clustrd_py import RRandom
from parity import ParityError, Verdict
from parity.calls.python_side import Run, make_call, run_python
from parity.cli import main
from parity.oracles.traces.format import read_trace
from parity.tracing.verdicts import judge_trace

SCRIPTS = Path(__file__).with_name("scripts")
CLUSTERING = SCRIPTS / "clustering"  # also the file of the format's version 1
CALLS = """
    9 plsr, 10 selectNcomp, 11 RMSEP, 11 predict, 13 pcr, 13 pcr (2), 16 R2, 16 R2 (2),
    house.R:3 plsr, 19 plsr, 20 plsr, 21 summary, 22 pcr, 23 pls.options, 24 plsr, 25 plsr,
    25 cvsegments, 25 crossval, 26 coef, 27 cppls, 28 selectNcomp, 29 print
"""
live = pytest.mark.needs_r("pls")


def rscript(folder, *words):
    subprocess.run(["Rscript", *words], cwd=folder, check=True, capture_output=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a project")
    for name in ("regression.R", "house.R"):
        shutil.copy(SCRIPTS / name, folder)
    rscript(folder, "-e", "saveRDS(pls::plsr(mpg ~ ., 2, data = mtcars), 'earlier.rds')")
    return folder


@pytest.fixture(scope="module")
def traced(folder):
    return parity.trace(folder / "regression.R", ["11"], record=folder / "calls")


@pytest.fixture
def trace(tmp_path):
    def trace(code, **options):
        (tmp_path / "a.R").write_text(f"library(pls)\n{code}\n", "utf-8")
        return parity.trace(tmp_path / "a.R", **options)

    return trace


def reasons(report):
    return " ".join(f.detail for case in report.cases for f in case.fields if not f.verdict.passes)


@live
def test_every_outermost_call_is_judged_at_its_line(traced):
    names = [case.name.removeprefix("regression.R:") for case in traced.cases]
    assert names == [name.strip() for name in CALLS.split(",")]
    traced.assert_ok()
    known = [case.function for case in traced.cases if case.verdict is Verdict.KNOWN]
    assert known == ["cppls"]
    assert [(x.place, x.reason) for x in traced.not_compared] == [
        ("regression.R:28", "It draws a plot.")
    ]


@live
def test_the_script_does_what_it_does_untraced(traced, folder):
    seen = (folder / "seen.txt").read_text()
    rscript(folder, "regression.R", "11")
    assert (folder / "seen.txt").read_text() == seen


@live
def test_a_replay_needs_no_r_and_gives_the_same_verdicts(traced, folder, tmp_path):
    environment = {k: v for k, v in os.environ.items() if k != "R_HOME"} | {"PATH": str(tmp_path)}
    command = [sys.executable, "-m", "parity", "replay", folder / "calls", "--json", "r.json"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    replayed = json.loads((tmp_path / "r.json").read_bytes())["cases"]
    assert [(case["name"], case["verdict"]) for case in replayed] == [
        (case.name, case.verdict) for case in traced.cases
    ]


def test_a_recording_of_clusterings_replays():
    report = parity.replay(CLUSTERING)
    report.assert_ok()
    assert len(report.cases) == 8
    assert "same answer as R in 7 of the 8 calls that clustering.R makes" in report.to_html()


@pytest.mark.needs_r("clustrd")
def test_the_script_of_that_recording_passes_live():
    parity.trace(SCRIPTS / "clustering.R").assert_ok()


def with_one_value_changed(step, as_r):
    fields = dict(run_python(step, as_r).fields)
    name = next(name for name, field in fields.items() if field.values.size)
    values = fields[name].values.copy()
    at = 0 if fields[name].is_text else np.abs(values).argmax()
    values.flat[at] = "?" if fields[name].is_text else values.flat[at] * 1.001
    return Run(fields | {name: fields[name].with_values(values)})


def one_draw_ahead(step, arguments):
    if isinstance(arguments.get("seed"), RRandom):
        arguments["seed"].runif(1)
    return make_call(step, arguments)


@pytest.fixture(params=[pytest.param("regression", marks=live), "clustering"])
def recording(request):
    if request.param == "clustering":
        return read_trace(CLUSTERING)
    request.getfixturevalue("traced")
    return read_trace(request.getfixturevalue("folder") / "calls")


def test_no_call_passes_with_one_value_changed(recording):
    report = judge_trace(recording, "recording", with_one_value_changed)
    assert len(report.cases) >= 8
    assert [case.name for case in report.cases if not case.failed] == []


def test_a_port_that_draws_otherwise_fails(recording):
    report = judge_trace(recording, "recording", partial(run_python, make=one_draw_ahead))
    assert report.verdict is Verdict.DIFFERENT


@live
def test_the_calls_before_an_error_are_judged(trace):
    report = trace("plsr(mpg ~ wt, data = mtcars)$ncomp\nstop('no such luck')")
    assert [case.verdict for case in report.cases] == [Verdict.EQUAL, Verdict.UNCHECKED]
    assert not report.ok
    assert "no such luck" in reasons(report)
    assert "The script stopped early" in report.to_html()


@live
def test_the_calls_before_the_time_limit_are_judged(trace):
    report = trace(
        "fit <- plsr(mpg ~ wt, data = mtcars)\nplsr(mpg ~ wt, data = repeat {})", timeout=5
    )
    assert [case.verdict.passes for case in report.cases] == [True, False, False]
    assert "left this call before it had a result" in reasons(report)
    assert "stopped after 5 s" in reasons(report)


@live
@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("RNGkind('Wich'); cvsegments(9, 3)", "not of R's default generator"),
        ("fit <- plsr(mpg ~ hp + offset(wt), data = mtcars)", "offset is not allowed"),
        (
            "f <- function(m, k) coef(m, ncomp = k); x <- f(plsr(mpg ~ ., data = mtcars))",
            "no value",
        ),
        ("x <- loadings(princomp(USArrests))", "no repeated call made"),
        ("try(plsr(mpg ~ absent, data = mtcars))", "object 'absent' not found"),
        (
            "options(contrasts = c('contr.sum', 'contr.poly'))\n"
            "fit <- plsr(mpg ~ wt + factor(cyl), data = mtcars)",
            "sets contrasts",
        ),
        (
            "d <- mtcars; fit <- plsr(mpg ~ wt, data = d); d$wt <- d$hp; x <- crossval(fit, 4)",
            "which have changed",
        ),
        (
            "set.seed(1); x <- RMSEP(plsr(mpg ~ wt + hp, data = mtcars, validation = 'CV'))",
            "Assign the model to a variable first",
        ),
    ],
)
def test_a_call_that_cannot_be_repeated_is_unchecked(trace, code, words):
    report = trace(code)
    assert (report.ok, report.verdict) == (False, Verdict.UNCHECKED)
    assert words in reasons(report)


@live
@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("b <- plsr(qsec ~ scores(a), data = mtcars)", "scores plsr"),
        ("b <- plsr(mpg ~ wt, data = mtcars, subset = residuals(a)[, 1, 1] < 3)", "residuals plsr"),
        ("b <- plsr(mpg ~ stdize(cbind(wt, hp)), data = mtcars)", "plsr"),
        ("f <- function(x) stdize(cbind(x)); b <- pcr(mpg ~ f(wt), data = mtcars)", "stdize pcr"),
        ("f <- function() coef(a); environment(f) <- asNamespace('pls'); b <- f()", "coef"),
        ("b <- pcr(mpg ~ ., lm(mpg ~ wt, mtcars)$rank, data = mtcars)", "pcr"),
        ("log <- sqrt; b <- pcr(mpg ~ log(wt), data = mtcars)", "pcr"),
    ],
)  # fmt: skip
def test_the_scripts_own_code_inside_a_call(trace, code, names):
    report = trace(f"a <- plsr(mpg ~ wt + hp, data = mtcars)\n{code}")
    report.assert_ok()
    assert [case.function for case in report.cases[1:]] == names.split()


@pytest.mark.parametrize(
    "code",
    [
        pytest.param(code, marks=pytest.mark.needs_r("clustrd" if "clustrd" in code else "pls"))
        for code in (
            "exists('.Random.seed')",
            "tryCatch(coef(a, stop('ours')), warning = conditionMessage, error = conditionMessage)",
            "tryCatch(pls::crossval(1), error = conditionCall)",
            "tryCatch(update(a, ncomp = 2, data = mtcars[3:5, ], validation = 'LOO'),"
            " warning = conditionCall)",
            "set.seed(2); clustrd::cluspca(USArrests, 3, 2, nstart = 1, seed = 1,"
            " smartStart = sample(3, 50, TRUE))$criterion",
        )
    ],
)  # fmt: skip
def test_a_script_cannot_tell_that_it_is_traced(tmp_path, code):
    lines = ["a <- pls::plsr(mpg ~ wt + hp, data = mtcars)", f"dput({{{code}}}, 'seen.txt')"]
    (tmp_path / "a.R").write_text("\n".join(lines))
    parity.trace(tmp_path / "a.R")
    seen = (tmp_path / "seen.txt").read_text()
    rscript(tmp_path, "a.R")
    assert (tmp_path / "seen.txt").read_text() == seen


@live
def test_the_package_may_be_loaded_by_a_profile(trace, tmp_path):
    (tmp_path / ".Rprofile").write_text("library(pls)\n")
    report = trace("x <- coef(plsr(mpg ~ wt, data = mtcars))")
    assert report.counts == {Verdict.EQUAL: 2}


@live
def test_lines_hold_after_an_error_and_before_a_syntax_error(trace):
    fit = "a <- plsr(mpg ~ wt, data = mtcars)"
    report = trace(f"options(error = function() 1)\nstop('one')\n{fit}\nx <- (]")
    assert report.cases[0].name == "a.R:4 plsr"


@pytest.mark.needs_r("pls", "data.table")
def test_a_table_that_changes_where_it_lies(trace):
    report = trace(
        "d <- data.table::data.table(mtcars)\nx <- d[, plsr(mpg ~ wt, data = .SD)$Xvar, am]"
    )
    assert report.counts == {Verdict.EQUAL: 2}


@live
def test_a_matrix_of_new_rows_is_taken_as_r_takes_it(trace):
    report = trace(
        "X <- as.matrix(mtcars[c('wt', 'hp')])\n"
        "logs <- predict(plsr(mpg ~ log(wt) + log(hp), data = mtcars), log(X))\n"
        "swapped <- predict(plsr(mpg ~ wt + hp, data = mtcars), X[, 2:1])"
    )
    logs, swapped = report.cases[1::2]
    assert logs.verdict is Verdict.EQUAL
    assert "skips log(wt), log(hp)" in logs.notes[0]
    assert swapped.differences == ("P40",)


@live
def test_a_formula_of_thousands_of_terms(trace):
    report = trace(
        "d <- as.data.frame(matrix(sin((1:12000)^2), 6)); y <- 1:6\n"
        "fit <- plsr(reformulate(names(d), 'y'), 1, data = d)"
    )
    assert report.counts == {Verdict.EQUAL: 1}


@live
def test_calls_in_other_processes_are_found(trace):
    report = trace(
        "f <- function(k) pls::plsr(mpg ~ wt + hp, k, data = mtcars)$ncomp\n"
        "x <- parallel::mclapply(1:2, f, mc.cores = 2)"
    )
    assert report.counts == {Verdict.EQUAL: 2}


@live
def test_the_scripts_text_stays_text(trace):
    report = trace(
        "d <- setNames(mtcars[1:3], c('y', '<script>\"\\\\', '\\u00e9\\n'))\n"
        "fit <- plsr(y ~ ., data = d, subset = y != '</code><img>')"
    )
    report.assert_ok()
    assert "<img>" not in report.to_html()


@live
def test_the_command_line(tmp_path, capsys):
    script = tmp_path / "a.R"
    script.write_text("stopifnot(commandArgs(TRUE) == c('a b', '--json'))\n")
    assert main(["trace", str(script), "a b", "--timeout", "60", "--", "--json"]) == 1
    assert "Nothing was checked" in (shown := capsys.readouterr().out)
    assert "stopped" not in shown
    assert main(["trace", str(tmp_path / "absent.R")]) == 2


def test_the_help_says_that_the_script_is_run(capsys):
    with pytest.raises(SystemExit):
        main(["trace", "--help"])
    assert "one command that runs R code" in " ".join(capsys.readouterr().out.split())


def test_a_recording_never_replaces_other_files(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(ParityError, match="holds other files"):
        parity.trace(SCRIPTS / "clustering.R", record=tmp_path)


def edit_manifest(folder, old, new):
    text = (folder / "trace.json").read_text()
    assert old in text
    (folder / "trace.json").write_text(text.replace(old, new, 1))


def edit_value(folder):
    path = max((folder / "values").iterdir(), key=lambda path: path.stat().st_size)
    content = bytearray(gzip.decompress(path.read_bytes()))
    content[-200] ^= 1
    path.write_bytes(gzip.compress(content))


def garble_value(folder):
    path = max((folder / "values").iterdir(), key=lambda path: path.stat().st_size)
    path.write_bytes(path.read_bytes()[:10] + b"\xff" * 50)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (partial(edit_manifest, old='"line": 8', new='"line": 9'), "damaged"),
        (partial(edit_manifest, old='"version": 1', new='"version": 2'), "Upgrade"),
        (edit_value, "does not match its checksum"),
        (garble_value, "damaged"),
        (lambda folder: next((folder / "values").iterdir()).unlink(), "damaged"),
        (lambda folder: (folder / "trace.json").unlink(), "is no recording"),
    ],
)
def test_a_damaged_recording_is_refused(tmp_path, damage, words):
    damage(copy := shutil.copytree(CLUSTERING, tmp_path / "copy"))
    with pytest.raises(ParityError, match=words):
        parity.replay(copy)
