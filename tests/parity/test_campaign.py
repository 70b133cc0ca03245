"""The strategies give hard tables, and a campaign finds, shrinks and keeps a planted fault."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

from parity import Stream, call
from parity import strategies as hard
from parity.extend import Case
from parity.suite.campaign import Campaign
from parity.suite.saved_calls import read_call, write_call
from parity.suite.trial import Trial


@pytest.mark.parametrize(
    ("tables", "trait"),
    [
        (hard.matrices(), lambda x: len(x) == 699),
        (hard.matrices(), lambda x: len(x) == 700),
        (hard.matrices(), lambda x: x.shape[1] > x.shape[0]),
        (hard.matrices(), lambda x: len(np.unique(x, axis=0)) < 0.7 * len(x)),
        (hard.matrices(), lambda x: len(np.unique(x)) < 0.2 * x.size),
        (hard.matrices(wide=False), lambda x: np.linalg.matrix_rank(x) < x.shape[1]),
        (hard.categorical_tables(), lambda t: t.iloc[:, 0].value_counts().min() == 1),
    ],
)
def test_hard_trait_occurs(tables, trait):
    assert trait(find(tables, trait, settings=settings(max_examples=300, phases=[Phase.generate])))


@given(hard.mixed_tables(large=False), hard.regressions())
def test_saved_call_is_the_same_question(tmp_path_factory, table, regression):
    shared = call("runif", 2, seed=Stream(1))
    values = [range(2, 5), np.inf, (1, "a"), pd.Series([True, False], ["a", "b"])]
    nested = pd.concat({"X": pd.DataFrame(regression[0])}, axis=1)
    original = call("list", a=shared, b=shared, c=table, d=regression, e=values, f=nested)
    path = tmp_path_factory.getbasetemp() / "call.json"
    write_call(path, original)
    loaded = read_call(path)
    assert Trial.of(Case("", loaded)).program.key == Trial.of(Case("", original)).program.key
    pd.testing.assert_frame_equal(loaded.kwargs["c"], table)


def test_planted_fault_is_found_and_shrunk(define, live_r):
    define("sum", lambda x: sum(x[:3]))
    calls = st.lists(st.integers(1, 99), min_size=1).map(lambda x: call("sum", x))
    campaign = Campaign("sum", calls, live_r)
    campaign.run(30)
    assert len({result.name for result in campaign.results}) == 30
    assert {result.verdict for result in campaign.results} == {"equal", "different"}
    assert [smallest.args for smallest, _ in campaign.shrunk_failures(20)] == [([1, 1, 1, 1],)]


def test_lax_rule_is_a_fault(define, live_r):
    def unsteady(rounding, x):
        value = float(x if rounding.random is None else -x)
        return SimpleNamespace(fields=lambda: value, defects=list)

    define("abs", lambda x: x, reference=unsteady)
    campaign = Campaign("abs", st.integers(max_value=-1).map(lambda x: call("abs", x)), live_r)
    campaign.run(10)
    assert [result.failed for result in campaign.objections()] == [True]
