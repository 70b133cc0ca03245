"""The report as JUnit XML, for CI servers."""

from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from parity.comparing.verdicts import CaseResult, Verdict
from parity.reports.summary import sources
from parity.reports.text import printable

if TYPE_CHECKING:
    from parity.reports.report import Report

_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def as_junit(report: "Report") -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=printable(report.title))
    properties = SubElement(suite, "properties")
    for source in sources(report):
        name, versions = source.split(": ", 1)
        SubElement(properties, "property", name=name, value=versions)
    suite.extend(map(_test, report.cases))
    if not report.ok and not any(case.failed for case in report.cases):
        nothing = SubElement(suite, "testcase", classname="parity", name="something was checked")
        SubElement(nothing, "error", message="No case passed.")
    for count, tag in _COUNTS.items():
        suite.set(count, str(len(list(suite.iter(tag)))))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _test(case: CaseResult) -> Element:
    test = Element("testcase", classname=printable(case.group), name=printable(case.name))
    if not case.verdict.passes:
        differs = case.verdict is Verdict.DIFFERENT
        tag = "failure" if differs else "error" if case.fault else "skipped"
        lines = (f"{f.name}: {f.detail}" for f in case.fields if not f.verdict.passes)
        SubElement(test, tag, message=str(case.verdict)).text = printable("\n".join(lines))
    inputs = (f"# {name}: {content}" for name, content in case.inputs.items())
    SubElement(test, "system-out").text = printable("\n".join([case.verdict, *inputs, case.r_code]))
    return test
