"""The stored cases: they hold, they cover R's interface, and faults planted in them are caught."""

import functools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from clustrd_py.differences import REGISTER
from parity import Report, Verdict, suite
from parity.campaign import Campaign
from parity.coverage import PACKAGES, coverage, read_exports
from parity.families import families
from parity.judge import compare_fields, pair_up
from parity.python_side import run_python
from parity.reports.register import register_markdown
from parity.store import FIXTURES, read_recordings
from parity.trial import Trial
from parity.verdicts import group_of

CASES = suite.select()
STRATEGIES = {
    name: pytest.param(strategy, id=name, marks=pytest.mark.needs_r(family.package))
    for family in families()
    for name, strategy in family.strategies().items()
}


def cases_of(prefix):
    return [case for case in CASES if case.name.startswith(f"{prefix}/")]


@pytest.mark.parametrize("family", [family.name for family in families()])
def test_port_matches_the_fixtures(family):
    report = Report(family, tuple(suite.check(cases_of(family))))
    assert report.ok, str(report)


def test_suite_is_large_and_its_fixtures_are_small():
    assert len(CASES) >= 500
    assert sum(path.stat().st_size for path in FIXTURES.rglob("*.json*")) < 5e6


def test_no_fixture_has_outlived_its_case():
    stored = {name for path in FIXTURES.glob("*/*.jsonl") for name in read_recordings(path)}
    assert stored <= {case.name for case in suite.all_cases()}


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
    campaign.run(8)
    report = Report("", tuple(campaign.results))
    assert report.ok, str(report)


def at_largest(x, change):
    x = x.copy()
    at = np.unravel_index(np.nanargmax(np.abs(x)), x.shape)
    x[at] = change(x[at])
    return x


FAULTS = {
    "one flipped cell": lambda x, limit: at_largest(x, np.negative),
    "n for n - 1": lambda x, limit: x * len(x) / (len(x) - 1),
    "a stray NaN": lambda x, limit: at_largest(x, lambda value: np.nan),
    "a transposed array": lambda x, limit: x.T,
    "ten times the tolerance": lambda x, limit: at_largest(x, lambda v: v * (1 + 10 * limit)),
}
# Where to plant them: a function, its scores, and its loadings.
FITS = [
    ("cluspca", "obscoord", "attcoord"),
    ("clusmca", "obscoord", "attcoord"),
    ("cluspcamix", "obscoord", "attcoord"),
    ("tuneclus", "clusobjbest.obscoord", "clusobjbest.attcoord"),
    ("plsr", "scores", "loadings"),
    ("pcr", "scores", "loadings"),
    ("cppls", "scores", "loadings"),
]


@functools.cache
def passing_pair(function, scores):
    """Of the first case of the function that passes outright, with two components or more."""
    for case in CASES:
        if case.call.function == function and not case.refused:
            answer = read_recordings(FIXTURES / f"{group_of(case.name)}.jsonl")[case.name].answer
            if scores in answer.fields and answer.fields[scores].values.shape[-1] > 1:
                pair = compare_fields(run_python(Trial.of(case).step, as_r=True), answer)
                if {result.verdict for result in pair.results()} <= {
                    Verdict.EQUAL,
                    Verdict.ALIGNED,
                }:
                    return pair
    pytest.fail(f"No case of {function} passes.")


def differing(pair, *, seek_evidence=False, **changes):
    """Evidence takes many reruns, so it is sought only for the faults that look most innocent."""
    ours = {name: array for name, array in (pair.ours | changes).items() if array is not None}
    run = pair.run
    if not seek_evidence:
        run = replace(run, function=replace(run.function, explain=None))
    return pair_up(run, ours, pair.theirs).different()


@pytest.mark.parametrize(("function", "scores", "loadings"), FITS)
def test_planted_faults_are_caught_and_not_explained_away(function, scores, loadings):
    pair = passing_pair(function, scores)
    good = pair.ours[scores]
    limit = next(result.limit for result in pair.results() if result.name == scores)
    assert not differing(pair)
    for name, fault in FAULTS.items():
        planted = {scores: good.with_values(fault(good.values, limit))}
        assert scores in differing(pair, seek_evidence="tolerance" in name, **planted), name
    assert differing(pair, **{scores: good.with_values(-good.values)}), "flipped without loadings"
    assert differing(pair, **{loadings: None}) == [loadings]
    assert differing(pair, extra=good) == ["extra"]
    turn = np.eye(good.values.shape[1])
    turn[:2, :2] = [[0.6, -0.8], [0.8, 0.6]]
    turned = {k: pair.ours[k].with_values(pair.ours[k].values @ turn) for k in (scores, loadings)}
    assert scores in differing(pair, **turned)


@pytest.mark.parametrize(("function", "scores", "loadings"), FITS[:4])
def test_one_moved_label_is_caught(function, scores, loadings):
    pair, name = passing_pair(function, scores), scores.replace("obscoord", "cluster")
    labels = pair.ours[name].values.copy()
    labels[0] = labels[0] % 2 + 1
    moved = {name: pair.ours[name].with_values(labels)}
    assert name in differing(pair, seek_evidence=function == "cluspca", **moved)


def test_empty_list_of_cases_is_no_pass():
    report = Report("", tuple(suite.check([])))
    assert (report.ok, report.verdict) == (False, Verdict.UNCHECKED)
