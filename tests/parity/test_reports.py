"""Every form of a report says the same, and keeps users' text as text."""

import io
import json
import sys
from xml.etree import ElementTree

import pytest

import parity
from clustrd_py.differences import REGISTER
from parity import Report, Verdict
from parity.cli import main
from parity.comparing.verdicts import CaseResult, FieldResult
from parity.oracles.live import LiveR

MARKUP = "<script>alert('x')</script> \"é\" \x1b[2J"


def case(verdict, **options):
    field = FieldResult(MARKUP, verdict, 1e-3, "arithmetic", 1e-12, MARKUP)
    return CaseResult(f"a/b/{MARKUP}", (field,), r_code=MARKUP, notes=(MARKUP,), **options)


@pytest.mark.parametrize(
    ("cases", "ok"),
    [
        ([], False),
        ([case(Verdict.EQUAL)], True),
        ([case(Verdict.ILL_DETERMINED)], False),
        ([case(Verdict.UNCHECKED)], False),
        ([case(Verdict.KNOWN), case(Verdict.ILL_DETERMINED)], True),
        ([case(Verdict.EQUAL), case(Verdict.UNCHECKED, fault=True)], False),
        ([case(Verdict.EQUAL), case(Verdict.DIFFERENT)], False),
    ],
)
def test_all_forms_agree(cases, ok):
    report = Report(MARKUP, tuple(cases))
    suite = ElementTree.fromstring(report.to_junit()).find("testsuite")
    assert report.ok is ok
    assert json.loads(report.to_json())["ok"] is ok
    assert (suite.get("failures") == suite.get("errors") == "0") is ok
    assert str(report).splitlines()[-1].startswith("OK") is ok
    assert ("</strong> OK:" in report.to_html()) is ok


@pytest.mark.parametrize("count", [1, 3])
def test_markup_stays_text(count):
    report = Report(MARKUP, (case(Verdict.DIFFERENT, inputs={MARKUP: MARKUP}),) * count)
    for page in (report.to_html(), report._repr_html_()):
        assert "<script" not in page
        assert "&lt;script&gt;" in page
    assert "\x1b" not in str(report)
    assert json.loads(report.to_json())["cases"][0]["r_code"] == MARKUP


def test_check_writes_each_form(tmp_path, capsys):
    files = {kind: tmp_path / kind for kind in ("json", "junit", "html")}
    options = [f"--{kind}={path}" for kind, path in files.items()]
    assert main(["check", "base/factor/words", *options]) == 0
    document = json.loads(files["json"].read_text())
    assert (document["version"], document["counts"]) == (1, {"equal": 2})
    assert "sha256" in document["cases"][0]["inputs"]["x_1"]
    assert len(ElementTree.parse(files["junit"]).findall(".//testcase")) == 2
    assert f"R {document['cases'][0]['versions']['R']}" in files["html"].read_text()
    assert "OK: no unexplained difference from R in 2 cases." in capsys.readouterr().out


@pytest.mark.parametrize("arguments", [["check", "no-such-case"], ["differences", "C999"]])
def test_unknown_name_is_bad_usage(arguments, capsys):
    assert main(arguments) == 2
    assert arguments[1] in capsys.readouterr().err


def test_differences_prints_every_entry(capsys):
    assert main(["differences"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines if line[:1].isalpha()] == list(REGISTER)


@pytest.mark.needs_r
def test_live_check_says_which_package_came_from_fixtures(monkeypatch, capsys):
    monkeypatch.setattr(LiveR, "has", lambda r, *packages: "clustrd" not in packages)
    assert main(["check", "--live", "base/runif/bounds", "clustrd/cluspca/defaults"]) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert "no clustrd, so 1 of the cases were NOT checked live" in said


def test_a_report_prints_on_a_console_that_lacks_its_letters(monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", console)
    print(parity.compare_arrays({"δC13 é": [1.0]}, {"δC13 é": [2.0]}))
    assert "\\u03b4C13 é" in console.buffer.getvalue().decode("cp1252")
