"""A port of pls that is broken on purpose fails, also where a defect of R could excuse it."""

from dataclasses import replace

import numpy as np
import pytest

from clustrd_py import datasets, pls
from parity import call
from parity.calls.family import Case
from parity.calls.python_side import make_call, run_python
from parity.calls.reference_side import Reference
from parity.comparing.verdicts import Verdict, group_of
from parity.judging.independent import allowed, paired
from parity.judging.judge import Judge
from parity.oracles.answers import Answer
from parity.oracles.store import FIXTURES, read_recordings
from parity.references.expected import NoReference
from parity.suite import stored_cases
from parity.suite.families.pls import data
from parity.suite.lookup import resolve


def judge_of(name):
    (case,) = (case for case in stored_cases.all_cases() if case.name == name)
    answer = read_recordings(FIXTURES / f"{group_of(name)}.jsonl")[name].answer
    return Judge(case, resolve(case.call), answer)


def with_arguments(change):
    def make(step, arguments):
        return make_call(step, change(arguments))

    return lambda step, as_r: run_python(step, as_r, make)


def changed(fields, name, at, factor):
    values = fields[name].values.copy()
    values[at] *= factor
    return fields | {name: fields[name].with_values(values)}


def failing(made, name, at, factor):
    """The fields that fail if R's answer is the right one but for these cells."""
    step = resolve(made)
    reference, right = Reference(step), run_python(step).fields
    pair = paired(reference, right, changed(right, name, at, factor))
    return [r.name for r in allowed(pair, reference.defects) if r.verdict is Verdict.DIFFERENT]


@pytest.mark.parametrize("name", ["P45-cars", "P14-cars", "P17-cars"])
def test_a_reversed_response_fails(name):
    def reversed_and_rescaled(arguments):
        table = arguments["data"]
        return arguments | {"data": (3 * table).assign(mpg=table.mpg.to_numpy()[::-1])}

    judge = judge_of(f"pls/defects/{name}")
    assert judge.verdict().verdict.passes
    assert judge.verdict(with_arguments(reversed_and_rescaled)).verdict is Verdict.DIFFERENT


def test_ignoring_added_responses_fails():
    def ignored(arguments):
        return arguments | {"Y_add": None, "data": arguments["data"].drop(columns="disp")}

    judge = judge_of("pls/defects/P27-added")
    assert judge.verdict().differences == ("P27",)
    assert judge.verdict(with_arguments(ignored)).verdict is Verdict.DIFFERENT


def test_a_flipped_coefficient_in_huge_units_is_different():
    cars = datasets.load("mtcars")
    made = call(pls.plsr, "mpg ~ wt + hp + qsec", data=cars.assign(hp=cars.hp * 1e12), method="osc")
    step = resolve(made)
    right = run_python(step).fields
    flipped = replace(run_python(step), fields=changed(right, "coefficients", (1, 0, 2), -1))
    judge = Judge(Case("flipped", made), step, Answer({}, right))
    assert judge.verdict().verdict.passes
    assert judge.verdict(lambda step, as_r: flipped).verdict is Verdict.DIFFERENT


@pytest.mark.parametrize("factor", [0.01, 1.01])
def test_the_drift_of_simpls_does_not_excuse_an_edited_error(factor):
    cars = datasets.load("mtcars")
    made = call(pls.plsr, "mpg ~ .", data=cars, method="simpls", validation="LOO")
    assert failing(made, "validation.PRESS", (0, -1), factor) == ["validation.PRESS"]


def test_a_defect_reaches_only_its_components_and_rows():
    spent = call(pls.plsr, "y ~ a + pos + I(a + pos)", data=data.MIXED)
    assert failing(spent, "coefficients", (0, 0, 2), 2) == []
    assert failing(spent, "coefficients", (0, 0, 1), 2) == ["coefficients"]
    gappy = call(pls.nipals, "y ~ X", 2, data=data.ONE).then(
        "predict", data.with_gaps(data.NEW_ONE, (1, 1))
    )
    assert failing(gappy, "value", 1, 2) == []
    assert failing(gappy, "value", 2, 2) == ["value"]


def test_a_small_p_value_is_measured_on_its_own():
    made = call(pls.plsr, "y ~ X", data=data.LONG, validation="LOO", jackknife=True)
    tested = made.then(pls.jack_test)
    values = run_python(resolve(tested)).fields["pvalues"].values
    assert values.min() < 1e-6 * values.max()
    assert failing(tested, "pvalues", values == values.min(), 1.001) == ["pvalues"]


def test_an_older_release_lacks_the_counts_of_rows():
    judge = judge_of("pls/methods/plsr")
    fields = {k: v for k, v in judge.answer.fields.items() if not k.startswith("nobj")}
    result = Judge(judge.case, judge.step, Answer({"pls": "2.8-5"}, fields)).verdict()
    assert result.verdict.passes
    assert "pls 2.8-5" in result.notes[0]
    assert (
        not Judge(judge.case, judge.step, Answer({"pls": "2.9-0"}, fields)).verdict().verdict.passes
    )


def test_random_segments_without_a_seed_have_no_reference():
    made = call(pls.plsr, "y ~ x", data={"x": np.arange(12.0), "y": np.ones(12)}, validation="CV")
    with pytest.raises(NoReference, match="need a seed"):
        _ = Reference(resolve(made)).fields
