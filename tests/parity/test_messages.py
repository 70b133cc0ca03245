"""What the commands say: the summary of check, and remedies that work where they appear."""

import ast
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest

import parity
from clustrd_py import ClustrdError, cluspca, datasets, write_r
from clustrd_py.remedies import command_line, in_python, option, options
from parity import commands
from parity.cli import main
from parity.comparing.verdicts import CaseResult, FieldResult, Verdict
from parity.reports.report import Report
from parity.reports.stored_cases import check_text

VERSIONS = {"R": "4.5.3", "BLAS": "libblas.so", "pls": "2.9-0"}


def case(name, verdict, **more):
    known = ("P28",) if verdict is Verdict.KNOWN else ()
    fields = (FieldResult(f"field of {name}", verdict, detail="Why.", differences=known),)
    return CaseResult(name, fields, source="fixture", versions=VERSIONS, differences=known, **more)


PASSING = (
    *(case(f"pls/fits/{n}", Verdict.EQUAL) for n in range(50)),
    case("pls/signs/one", Verdict.ALIGNED),
    case("pls/defects/one", Verdict.KNOWN),
    case("pls/ties/one", Verdict.ILL_DETERMINED),
)


def test_check_ends_in_a_short_summary():
    text = check_text(Report("", PASSING))
    words = " ".join(text.split())
    assert len(text.splitlines()) <= 16
    assert "53 cases with the recorded answers of R 4.5.3, with its package pls 2.9-0." in words
    assert "51 cases: the same answer as R. 1 case: a known fault of R." in words
    assert text.endswith("OK: no unexplained difference from R in 53 cases.")
    assert not re.search("pls/|P28|BLAS|fixture", text)


def test_the_cases_and_the_register_are_under_verbose():
    report = Report("", PASSING)
    assert re.search(r"^pls/fits +recorded R +50 ", check_text(report, 1), re.M)
    assert "P28: From the second component on" in check_text(report, 1)
    assert "field of pls/fits/7" not in check_text(report, 1)
    assert "field of pls/fits/7" in check_text(report, 2)
    assert "field of pls/fits/7" in check_text(Report("", PASSING[:10]), 1)


@pytest.mark.parametrize(
    ("failure", "last"),
    [
        (case("pls/fits/bad", Verdict.DIFFERENT), "FAILED"),
        (case("pls/fits/bad", Verdict.UNCHECKED, fault=True), "NOT CONFIRMED"),
        (case("pls/fits/bad", Verdict.ILL_DETERMINED, fault=True), "NOT CONFIRMED"),
    ],
)
@pytest.mark.parametrize("drifted", [False, True])
def test_a_failure_shows_without_verbose(failure, last, drifted):
    failure = replace(failure, drift=failure.fields if drifted else ())
    text = check_text(Report("", (*PASSING, failure), command="clustrd-parity check --live"))
    assert "field of pls/fits/bad: Why." in text
    assert "clustrd-parity check -v --live pls/fits/bad" in text
    assert text.splitlines()[-1].startswith(f"{last}: 1 of 54 cases did not pass.")


def test_verbose_lists_every_kind_of_failure():
    report = Report("", (*PASSING, *(case(f"a/b/{n}", Verdict.DIFFERENT) for n in range(15))))
    with command_line(["verbose"]):
        assert "and 3 more cases, which -v lists." in check_text(report)
    assert all(f"field of a/b/{n}:" in check_text(report, 1) for n in range(15))


@pytest.mark.parametrize(
    ("name", "value", "keyword", "flag"),
    [
        ("skip_footer", None, "skip_footer=", "--skip-footer"),
        ("scale", False, "scale=False", "--no-scale"),
        ("skip", 0, "skip=0", "--skip 0"),
        ("sep", "\t", r"sep='\t'", r"--sep '\t'"),
        ("na", "--", "na='--'", "--na=--"),
        ("exclude", "it's $x", '''exclude="it's $x"''', """--exclude 'it'"'"'s $x'"""),
    ],
)
def test_an_argument_is_spelt_as_its_reader_types_it(name, value, keyword, flag):
    with command_line([name]):
        assert option(name, value) == flag
    assert option(name, value) == keyword


def test_a_command_offers_only_its_own_options():
    with command_line(["timeout"]):
        assert (option("scale", False), in_python("pd.cut")) == ("scale=False", "")
    assert options(ndim=2, scale=True) == "ndim=2, scale=True"


def test_no_message_spells_an_option_for_one_reader_only():
    """Outside the commands themselves, an option is spelt by clustrd_py.remedies."""
    root, found = Path(commands.__file__).parent, []
    folders = ("auditing", "checks", "judging", "oracles", "reports/audit", "tracing")
    for path in (path for folder in folders for path in (root / folder).rglob("*.py")):
        tree = ast.parse(path.read_bytes())
        chosen = {
            id(part)
            for node in ast.walk(tree)
            if isinstance(node, ast.Expr)  # a docstring
            or (isinstance(node, ast.Call) and ast.unparse(node.func) == "in_python")
            if not isinstance(getattr(node, "value", None), ast.Yield | ast.Call)
            for part in ast.walk(node)
        }
        found += [
            f"{path.name}: {node.value}"
            for node in ast.walk(tree)
            if isinstance(node, ast.Constant) and isinstance(node.value, str)
            if id(node) not in chosen and re.search(r"\w --[a-z]|^--[a-z]+ ", node.value)
            if not re.search("(clustrd-parity|pytest) ", node.value)  # a whole command
        ]
    assert found == []


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arrests = datasets.load("USArrests")
    return arrests.assign(segment=cluspca(arrests, 3, 2, nstart=2, seed=1).cluster.tolist())


def test_a_remedy_for_a_table_can_be_pasted(table, capsys):
    table.assign(**{"respondent id": range(50)}).to_csv("t.csv")
    words = shlex.split("audit t.csv --labels segment --method RKM --starts 0")
    assert main(words) == 2
    remedy = re.search(r"or (--exclude .*?)\. ", capsys.readouterr().err)[1]
    assert main([*words, *shlex.split(remedy)]) == 0


@pytest.mark.parametrize(
    ("change", "method", "keyword", "flag"),
    [
        ({"same": 1.5}, "RKM", "scale=False", "--no-scale"),
        ({"kind": ["a b", "a  b"] * 25}, "mixedRKM", '.astype("category")', "--categorical kind"),
    ],
)
def test_an_error_of_the_port_has_the_readers_remedy(change, method, keyword, flag, table, capsys):
    table.assign(**change).to_csv("t.csv")
    with pytest.raises(ClustrdError, match=re.escape(keyword)):
        parity.audit("t.csv", labels="segment", method=method)
    words = shlex.split(f"audit t.csv --labels segment --method {method} --starts 0")
    assert main(words) == 2
    assert f"{flag}." in capsys.readouterr().err
    main([*words, *flag.split()])
    assert "\npartition\n" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "value"), [("max_bytes", 100), ("encoding", "klingon"), ("skip_footer", -1)]
)
def test_a_bad_option_is_named_as_it_was_given(name, value, table, capsys):
    write_r("t.rds", table)
    with pytest.raises(ClustrdError, match=rf"(?<!-){name}"):
        parity.audit("t.rds", **{name: value})
    flag = f"--{name.replace('_', '-')}"
    assert main(["audit", "t.rds", f"{flag}={value}"]) == 2
    assert flag in capsys.readouterr().err


def test_no_command_is_answered_with_the_help(capsys):
    assert main([]) == 2
    assert "Start with: clustrd-parity check" in capsys.readouterr().err
