"""The script that --python writes: it runs with no R, gives R's numbers, and harms no file."""

import ast
import json
import os
import runpy
import shutil
import subprocess
import sys
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import parity
from clustrd_py import RRandom, pls, read_r
from parity.cli import main
from parity.comparing.verdicts import CaseResult, FieldResult, Verdict
from parity.errors import UsageError
from parity.oracles.traces.format import read_trace
from parity.tracing.verdicts import judge_trace
from parity.tracing.writing import source
from parity.tracing.writing.destination import inputs_of, save_script
from parity.tracing.writing.names import identifier
from parity.tracing.writing.script import written
from parity.tracing.writing.seeds import seed_of

ROOT = Path(__file__).parents[2]
RECORDING = Path(__file__).parent / "written" / "recording"
TRACE = read_trace(RECORDING)
HOSTILE = [
    '"""\nraise SystemExit(9)\n"""',
    "'); raise SystemExit(9) #",
    "x\rraise SystemExit(9)",
    "ends in \\",
    "\\N{nothing} \\x",
    "nul\0 \u202e \u2028 \x0c \ud800",
    "-*- coding: utf-7 -*- +AAo-raise SystemExit(9)",
    "../../outside",
    "__file__",
    "read_r",
    "a" * 400,
]
# Runs a script, and saves the values of some expressions on its variables.
RUNNER = """
import json, runpy, sys, numpy
variables = runpy.run_path(sys.argv[1], run_name="__main__")
values = {x: numpy.asarray(eval(x, variables)).tolist() for x in sys.argv[2:]}
open("values.json", "w").write(json.dumps(values))
"""


def run_without_r(file, folder, *expressions):
    environment = {k: v for k, v in os.environ.items() if k != "R_HOME"}
    environment |= {"PATH": str(folder), "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-c", RUNNER, str(file), *expressions]
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 0, done.stderr
    return done.stdout, json.loads((folder / "values.json").read_text())


def run_here(file):
    with pls.pls_options(dict(pls.pls_options())), warnings.catch_warnings(action="ignore"):
        return runpy.run_path(str(file))


def call_at(line):
    return next(call for call in TRACE.calls if call.line == line)


def in_r(line, *fields):
    value = read_r(TRACE.file(call_at(line).result), fits=False)
    for field in fields:
        value = value[field]
    return np.asarray(value)


def write(file, calls, cases=None, **changes):
    trace = replace(TRACE, calls=calls, **changes)
    cases = cases or judge_trace(trace, "recording").cases
    save_script(file, *written(trace, cases, inputs_of(file).name))
    return file.read_text("utf-8")


def with_variables(call, variable):
    arguments = [replace(argument, variable=variable) for argument in call.arguments]
    frame = call.model_frame and replace(call.model_frame, data_variable=variable)
    return replace(call, arguments=arguments, model_frame=frame)


def words_of_comments(text):
    return " ".join(x.lstrip("# ") for x in text.splitlines() if x.startswith("#"))


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    file = tmp_path_factory.mktemp("written") / "analysis.py"
    report = parity.replay(RECORDING, python=file)
    assert str(file) in report.notes[-1]
    return file


@pytest.fixture
def copy(script, tmp_path):
    shutil.copytree(script.parent, tmp_path, dirs_exist_ok=True)
    return tmp_path / script.name


def test_the_script_gives_rs_numbers_with_no_r_after_a_move(copy, tmp_path_factory):
    expected = {
        "cv_one_2.validation.PRESS": in_r(8, "validation", "PRESS"),
        "cv_one.validation.PRESS": in_r(9, "validation", "PRESS"),
        "old.validation.PRESS": in_r(11, "validation", "PRESS"),
        "fit.coefficients": in_r(13, "coefficients"),
        "lambda_": in_r(14),
        "bare": in_r(15),
        "list_": in_r(19),
        "weighted.coefficients": in_r(23, "coefficients"),
        "by_folds.validation.PRESS": in_r(27, "validation", "PRESS"),
        "by_rows.validation.PRESS": in_r(28, "validation", "PRESS"),
        "doubled": in_r(31),
        "first.criterion": in_r(37, "criterion"),
        "second.criterion": in_r(38, "criterion"),
        "tuned.critbest": in_r(41, "critbest"),
    }
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    printed, values = run_without_r(copy, elsewhere, "by_folds.method", *expected)
    assert values.pop("by_folds.method") == "oscorespls"
    for expression, value in values.items():
        theirs = expected[expression].ravel()
        np.testing.assert_allclose(np.ravel(value), theirs, rtol=1e-8, err_msg=expression)
    assert "adjCV" in printed
    assert "TRAINING: % variance explained" in printed


@pytest.mark.parametrize(
    "line",
    [
        'cars = read_r(INPUTS / "cars.rds")',
        'cars = read_r(INPUTS / "cars_2.rds")',
        "stream = RRandom(1)",
        "cv_one = crossval(cv_one_2, segments=3, seed=stream)",
        "old = fit",
        'fit = plsr("mpg ~ wt + hp", ncomp=2, data=cars, subset=range(2, 20))',
        "bare = old.predict(predictors=predictors, ncomp=2)",
        "print(RMSEP(old))",
        "r2.print(digits=6)",
        "print(fit.summary())",
        "list_ = fit.resid()",
        "folds = cvsegments(10, 3, seed=-5)",
        'pls_options(plsralg="oscorespls")',
        "# after = negative.coef()",
        "stream = RRandom(7)",
        "second = cluspca(arrests, 2, 1, nstart=2, seed=stream)",
        "print(second)",
    ],
)
def test_a_statement_is_written_once_as_a_person_would(script, line):
    assert script.read_text("utf-8").splitlines().count(line) == 1


@pytest.mark.parametrize(
    "words",
    [
        "R line 20: plot(fit) Not translated. It draws a plot.",
        "The rows in subset count from 0",
        "The script drew other random numbers in between",
        "R is wrong here. With weights, R centres X",
        "as_r=True gives R's numbers. Remove it to get the right ones.",
        "The result differs from R's. R's summary counts rows",
        "R takes a matrix for the finished predictors, and skips log(wt), log(hp)",
        "Not run, as the port refuses it: ncomp must be at most 2",
        "needs the result of line 33, which is not run. This call is UNCHECKED",
    ],
)
def test_the_comments_say_what_a_reader_must_know(script, words):
    assert words in words_of_comments(script.read_text("utf-8"))


def test_the_docstring_names_the_script_and_what_is_not_translated(script):
    text = " ".join(ast.get_docstring(ast.parse(script.read_bytes())).split())
    for words in ("analysis.R", "data preparation is not translated", "analysis_inputs"):
        assert words in text
    assert {path.suffix for path in inputs_of(script).iterdir()} == {".rds", ".json"}


def test_ruff_has_nothing_to_change(script):
    pytest.importorskip("ruff")
    for command in (["format", "--diff"], ["check", "--select", "E,F,I"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--isolated", "--no-cache", script.name]
        done = subprocess.run(ruff, cwd=script.parent, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout


def test_a_call_that_was_judged_different_says_so(tmp_path):
    wrong = replace(call_at(13), result=call_at(8).result)
    assert "judged DIFFERENT from R's" in write(tmp_path / "wrong.py", [wrong])


def test_options_that_no_traced_call_set_are_set(tmp_path):
    write(tmp_path / "options.py", [call_at(28), call_at(13)])
    variables = run_here(tmp_path / "options.py")
    assert (variables["by_rows"].method, variables["fit"].method) == ("oscorespls", "kernelpls")


@pytest.mark.parametrize("seed", [0, 1, -5, 1234, 2**31 - 1, 1 - 2**31])
@pytest.mark.parametrize("sampler", ["Rejection", "Rounding"])
def test_a_seed_is_found_only_in_a_fresh_state(seed, sampler):
    stream = RRandom(seed, sampler)
    assert seed_of(tuple(stream.state.tolist())) == seed
    stream.runif(624)  # which ends at the position where a fresh state begins
    assert seed_of(tuple(stream.state.tolist())) is None


def test_names_that_python_would_confuse_stay_apart(tmp_path):
    names = ["fit", "\ufb01t", "a.b", "a_b", "größe", "plsr", "None", "print", "INPUTS", "2nd", "."]
    write(tmp_path / "many.py", [replace(call_at(13), target=name) for name in names])
    fits = [k for k, v in run_here(tmp_path / "many.py").items() if isinstance(v, pls.Mvr)]
    assert fits == [
        "fit", "fit_2", "a_b_2", "a_b", "größe", "plsr_", "None_", "print_", "INPUTS_", "x_2nd",
        "value",
    ]  # fmt: skip


def test_one_name_for_two_tables_that_are_both_needed_again(tmp_path):
    text = write(tmp_path / "turns.py", [call_at(13), call_at(28)] * 2)
    variables = run_here(tmp_path / "turns.py")
    assert (variables["fit"].nobj, variables["by_rows"].nobj) == (18, 10)
    assert text.count("read_r(") == 2


def test_files_differ_in_more_than_case(tmp_path):
    calls = [with_variables(call_at(13), "d"), with_variables(call_at(28), "D")]
    write(tmp_path / "cases.py", calls)
    assert {path.name for path in (tmp_path / "cases_inputs").iterdir()} == {"d.rds", "D_2.rds"}


@pytest.mark.parametrize("text", HOSTILE, ids=range(len(HOSTILE)))
def test_text_of_the_recording_stays_text(tmp_path, text):
    file = tmp_path / "deep" / "er" / "it's.py"
    file.parent.mkdir(parents=True)
    odd = {"code": text, "file": text, "line": text}
    fit = replace(with_variables(call_at(13), text), **odd, target=text)
    calls = [
        fit,
        replace(with_variables(call_at(19), text), **odd),
        replace(call_at(28), model_frame=replace(call_at(28).model_frame, formula=text)),
        replace(call_at(32), **odd, error=text),
        replace(call_at(19), name=text, package=text),
        replace(call_at(26), arguments=[replace(call_at(26).arguments[0], name=text)]),
    ]
    assert all(map(str.isprintable, write(file, calls, script=text, failure=text).split("\n")))
    residuals = np.ravel(run_here(file)["list_"])
    np.testing.assert_allclose(residuals, in_r(19).ravel(), rtol=1e-8)
    found = {path.parent for path in tmp_path.rglob("*") if path.is_file()}
    assert found == {file.parent, inputs_of(file)}


@given(st.text(st.sampled_from("\"'\\\n\r\0#/ a\u202e\ufb01") | st.characters(), max_size=200))
def test_any_text_is_a_literal_a_comment_a_docstring_or_a_name(text):
    value = {text: [text, 1e22, -1, None, True]}
    assert ast.literal_eval("\n".join(source.lines_of(source.literal(value)))) == value
    module = ast.parse("\n".join([*source.docstring(f"Of {text}"), *source.comment(text)]))
    assert [type(node.value) for node in module.body] == [ast.Constant]
    assert ast.parse(identifier(text), mode="eval").body.id == identifier(text)
    call = ast.parse(str(source.called("f", source.named(text, "1"))), mode="eval").body
    assert (len(call.args), len(call.keywords)) == (0, 1)


def test_a_loop_of_a_thousand_calls_runs(tmp_path):
    calls = [call_at(13), *[replace(call_at(19), target=None)] * 1000]
    equal = CaseResult("", (FieldResult("value", Verdict.EQUAL),))
    write(tmp_path / "loop.py", calls, [equal] * len(calls))
    last = np.ravel(run_here(tmp_path / "loop.py")["result_1000"])
    np.testing.assert_allclose(last, in_r(19).ravel(), rtol=1e-8)


def test_what_we_wrote_is_replaced_with_its_folder(copy):
    write(copy, [call_at(13)])
    assert [path.name for path in inputs_of(copy).iterdir()] == ["cars.rds"]
    write(copy, [call_at(26)])
    assert list(copy.parent.iterdir()) == [copy]


@pytest.mark.parametrize(
    "change",
    [
        lambda file: file.write_bytes(file.read_bytes().replace(b"ncomp=2", b"ncomp=1")),
        lambda file: file.write_bytes(file.read_bytes() + b"print(1)\n"),
        lambda file: file.rename(file.with_name("mine.py")),
        lambda file: (inputs_of(file) / "notes.txt").write_text("mine"),
        lambda file: (inputs_of(file) / "train.json").write_text("[1, 2, 3]"),
        lambda file: (inputs_of(file) / "more").mkdir(),
    ],
    ids=["edited", "added to", "renamed", "a new input", "an edited input", "a new folder"],
)
def test_a_users_work_is_not_replaced(copy, change, capsys):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in copy.parent.rglob("*")}

    change(copy)
    before = contents()
    assert main(["replay", str(RECORDING), "--python", str(copy)]) == 2
    assert "is not replaced" in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize(
    ("python", "words"),
    [
        ("analysis.R", "must name a .py file"),
        ("missing/analysis.py", "in a folder that exists"),
        ("json.py", "would hide Python's module json"),
        ("kept/analysis.py", "apart from the recording"),
        ("mine.py", "was not written by clustrd-parity"),
        (True, "must be the path of a file"),
    ],
)
def test_a_bad_destination_is_refused_before_r_runs(tmp_path, monkeypatch, python, words):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("parity.checks.scripts.run_script", lambda *_, **__: pytest.fail("R ran"))
    Path("kept").mkdir()
    Path("mine.py").write_text("print(1)\n")
    with pytest.raises(UsageError, match=words):
        parity.trace("analysis.R", record="kept", python=python)


@pytest.mark.needs_r("pls")
def test_trace_writes_a_script_from_live_r(tmp_path):
    (tmp_path / "odd.R").write_text(
        r"""library(pls)
        `../d"` <- setNames(mtcars[c("mpg", "wt", "hp")], c("y", "it's \"a\"", "b\\c"))
        set.seed(3)
        formula <- y ~ `it's "a"` + `b\\c`
        fits <- lapply(1:3, function(i) pcr(formula, data = `../d"`, validation = "CV"))
        `class` <- cvsegments(12, 3, stratify = rep(1:2, 6))
        writeLines(format(c(fits[[3]]$validation$PRESS, unlist(`class`)), digits = 15), "r.txt")
        """
    )
    file = tmp_path / "odd.py"
    assert main(["trace", str(tmp_path / "odd.R"), "--python", str(file)]) == 0
    _, values = run_without_r(file, tmp_path, "fit_3.validation.PRESS", "list(class_)")
    press, rows = map(np.ravel, values.values())
    np.testing.assert_allclose([*press, *(rows + 1)], np.loadtxt(tmp_path / "r.txt"), rtol=1e-8)
    assert file.read_text().count("RRandom(3)") == 1
    assert [path.name for path in inputs_of(file).iterdir()] == ["d.rds"]
