"""The reference itself, and what the harness concludes from it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from clustrd_py import datasets
from clustrd_py.cluster.results.base import with_fields
from parity import call
from parity.calls.python_side import make_call, run_python
from parity.calls.reference_side import Reference
from parity.comparing.fields import flatten
from parity.comparing.verdicts import Verdict, group_of
from parity.judging.independent import independent_check
from parity.judging.judge import Judge
from parity.oracles.store import FIXTURES, read_recordings
from parity.references import clustrd as reference
from parity.references.clustrd.fits import fit
from parity.references.expected import NoReference, Refusal, Rounding
from parity.suite import stored_cases
from parity.suite.families.clustrd.cases import blobs, mixture, survey
from parity.suite.lookup import resolve

NUMBERS, FACTORS, MIXED = blobs(1, 31, 5), survey(2, 47, 5), mixture(3, 41)


def judged(name, make=make_call):
    (case,) = (case for case in stored_cases.all_cases() if case.name == f"clustrd/{name}")
    answer = read_recordings(FIXTURES / f"{group_of(case.name)}.jsonl")[case.name].answer
    judge = Judge(case, resolve(case.call), answer)
    return judge.verdict(lambda step, as_r: run_python(step, as_r, make)).verdict


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (NUMBERS, {"method": "RKM", "rotation": "promax"}),
        (NUMBERS, {"method": "FKM"}),
        (MIXED, {"method": "mixedRKM", "alpha": 1}),
        (FACTORS, {"method": "clusCA"}),
        (FACTORS, {"method": "iFCB"}),
        (FACTORS, {"method": "MCAk"}),
        (FACTORS, {"method": "MCAk", "alphak": 1}),
    ],
)
def test_a_partition_alone_gives_the_fields_of_the_search_that_found_it(data, options):
    options = reference.CallOptions.of(**options, nstart=5)
    searched = fit(options, data, 3, 2, None, 1).fields()
    given = flatten(reference.for_partition(options, data, searched["cluster"], 2).fields())
    assert given.keys() == flatten(searched).keys()
    for name, array in flatten(searched).items():
        if not array.is_text:
            assert np.allclose(np.abs(given[name].values), np.abs(array.values), atol=1e-12), name


@pytest.mark.parametrize(
    "data",
    [
        dict(MIXED.items()),
        {"x": NUMBERS.to_numpy(), "f": list("abc" * 11)[:31]},
        MIXED.convert_dtypes(),
        MIXED.assign(long=MIXED["length"] > 0, word=(["b", "B", "ä", "a"] * 11)[:41]),
        MIXED.set_axis(pd.Index([f"row {at}" for at in range(41)])).set_axis(range(5), axis=1),
        NUMBERS.to_numpy().tolist(),
    ],
)
def test_it_reads_each_form_of_table(data):
    step = resolve(call("cluspcamix", data, 3, 2, nstart=2, seed=1))
    assert independent_check(run_python(step).fields, Reference(step)).verdict.passes


def test_it_refuses_what_the_port_must_and_stops_at_its_limits():
    with pytest.raises(Refusal, match="is constant") as refusal:
        reference.cluspcamix(Rounding(), MIXED.assign(one=1.0), 3, 2, seed=1)
    assert refusal.value.difference == "C23"
    with pytest.raises(NoReference, match="Lower nstart"):
        reference.cluspca(Rounding(), NUMBERS, 3, 2, nstart=10**7, seed=1)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("cluspcamix/C19", {"data": MIXED[:20]}),
        ("cluspcamix/C19", {"ndim": 1}),
        ("cluspcamix/C19", {"scale": False}),
        ("cluspcamix/varimax", {"rotation": "none"}),
        ("cluspcamix/varimax", {"data": MIXED[:20]}),
        ("cluspca/C3", {"nclus": 1000}),
        ("cluspcamix/C23", {"data": MIXED.assign(one=1.0)}),
        ("global_bootclus/iFCB", {"ndim": 1}),
    ],
)
def test_no_entry_excuses_a_port_that_changes_its_arguments(name, change):
    assert judged(name) is Verdict.KNOWN
    assert judged(name, lambda step, given: make_call(step, given | change)) is Verdict.DIFFERENT


@pytest.mark.parametrize("name", ["iFCB-C12", "iFCB-unused-level", "clusCA-no-gamma", "C13"])
@pytest.mark.parametrize(
    "edit",
    [
        lambda fit: with_fields(fit, criterion=-12345.0),
        lambda fit: with_fields(fit, obscoord=fit.arrays.obscoord * 100),
        lambda fit: replace(fit, dimnames=replace(fit.dimnames, columns=fit.odata.columns[::-1])),
    ],
)
def test_no_entry_excuses_an_edited_result(name, edit):
    def edited(step, given):
        return edit(make_call(step, given))

    assert judged(f"clusmca/{name}", edited) is Verdict.DIFFERENT


@pytest.mark.parametrize(
    ("constant", "value", "name"),
    [
        ("reduced._RELATIVE_GAIN", 1e-5, "cluspca-goes-on"),
        ("reduced._RELATIVE_GAIN", 1e-7, "cluspca-stops"),
        ("clusca.ClusterCA.least_gain", 1e-3, "clusCA-goes-on"),
        ("clusca.ClusterCA.least_gain", 1e-5, "clusCA-stops"),
        ("mcak.MCAKMeans.least_gain", 1e-3, "MCAk-goes-on"),
        ("mcak.MCAKMeans.least_gain", 1e-5, "MCAk-stops"),
        ("ifcb.IFCB.least_gain", 1e-4, "iFCB-goes-on"),
    ],
)
def test_a_stored_case_pins_each_stopping_rule(monkeypatch, constant, value, name):
    monkeypatch.setattr(f"clustrd_py.cluster.methods.{constant}", value)
    assert judged(f"stopping/{name}") is Verdict.DIFFERENT


@pytest.mark.needs_examples
def test_the_replay_of_mcak_has_the_signs_of_the_data_written_out():
    """R's bootstraps fit such tables, on which the last bits decide the signs from LAPACK."""
    pairs, rng = pd.get_dummies(datasets.load("bribery")), np.random.default_rng(0)
    for seed in range(20):
        resample = pairs.iloc[rng.integers(55, size=55)].reset_index(drop=True)
        step = resolve(call("clusmca", resample, 3, 2, "MCAk", nstart=1, seed=seed, as_r=True))
        assert independent_check(run_python(step).fields, Reference(step)).verdict.passes
