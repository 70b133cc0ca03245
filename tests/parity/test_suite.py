"""The stored cases: they hold, and they cover R's interface."""

from pathlib import Path

import pytest

from clustrd_py.differences import REGISTER
from parity import Report, Verdict
from parity.comparing.verdicts import CaseResult, FieldResult
from parity.errors import RUnavailable
from parity.judging.independent import INDEPENDENT
from parity.oracles.store import FIXTURES, read_recordings
from parity.reports.register import register_markdown
from parity.suite import stored_cases
from parity.suite.campaign import Campaign
from parity.suite.coverage import PACKAGES, coverage, read_exports
from parity.suite.families import families
from parity.suite.lookup import resolve
from parity.suite.trial import Trial

CASES = stored_cases.select()
STRATEGIES = {
    name: pytest.param(strategy, id=name, marks=pytest.mark.needs_r(family.package))
    for family in families()
    for name, strategy in family.strategies().items()
}


def cases_of(prefix):
    return [case for case in CASES if case.name.startswith(f"{prefix}/")]


@pytest.mark.parametrize("family", [family.name for family in families()])
def test_port_matches_the_fixtures(family):
    report = Report(family, tuple(stored_cases.check(cases_of(family))))
    assert report.ok, str(report)
    unreferenced = [
        case.name
        for case, asked in zip(report.cases, cases_of(family), strict=True)
        if not asked.refused
        and resolve(asked.call).family.package in PACKAGES
        and INDEPENDENT not in {field.name for field in case.fields}
    ]
    assert family == "found" or not unreferenced


def test_suite_is_large_and_its_fixtures_are_small():
    assert len(CASES) >= 500
    assert sum(path.stat().st_size for path in FIXTURES.rglob("*.json*")) < 5e6


def test_no_fixture_has_outlived_its_case():
    stored = {name for path in FIXTURES.glob("*/*.jsonl") for name in read_recordings(path)}
    assert stored <= {case.name for case in stored_cases.all_cases()}


def test_every_function_and_argument_of_r_has_a_case():
    assert {row.function: row.gap for row in coverage(CASES) if row.gap} == {}


def test_gap_in_coverage_shows():
    kept = [c for c in cases_of("pls/segments") if "nrep" not in c.call.kwargs]
    gaps = {row.function: row.gap for row in coverage(kept)}
    assert (gaps["cvsegments"], gaps["cluspca"]) == ("no case of nrep", "no case")


@pytest.mark.parametrize(
    "package", [pytest.param(name, marks=pytest.mark.needs_r(name)) for name in PACKAGES]
)
def test_recorded_exports_are_those_of_r(package, live_r):
    assert live_r.exports(package) == read_exports()[package]


def test_page_of_differences_is_current():
    page = Path(__file__).parents[2] / "docs" / "differences.md"
    remedy = "Run: clustrd-parity differences --markdown > docs/differences.md"
    assert page.read_text("utf-8") == register_markdown(REGISTER.values()) + "\n", remedy


@pytest.mark.parametrize("strategy", STRATEGIES.values())
def test_generated_calls_match_live_r(strategy, live_r):
    campaign = Campaign("quick", strategy, live_r)
    try:
        campaign.run(8)
    except RUnavailable as error:  # a pair may need another package than its family's
        pytest.skip(str(error))
    report = Report("", tuple(campaign.results))
    assert report.ok, str(report)


def test_stored_case_that_turns_ill_determined_fails(monkeypatch):
    result = CaseResult("", (FieldResult("value", Verdict.ILL_DETERMINED),))
    monkeypatch.setattr(Trial, "conclude", lambda *_, **__: result)
    assert next(stored_cases.check(cases_of("base/runif"))).failed


def test_empty_list_of_cases_is_no_pass():
    report = Report("", tuple(stored_cases.check([])))
    assert (report.ok, report.verdict) == (False, Verdict.UNCHECKED)
