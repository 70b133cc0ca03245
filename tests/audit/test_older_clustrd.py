"""Fits that older releases of clustrd made are replayed, restored and borne out.

OLDER_CLUSTRD may name another file that older-clustrd/make.R has written.
"""

import copy
import os
import runpy
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import clustrd_py
from clustrd_py import ArgumentError, RRandom, datasets, read_r
from clustrd_py.releases.clustrd import CLUSTRD
from clustrd_py.rfiles.fits import restore_fits
from parity.auditing.clustering.reruns import Agreement
from parity.comparing.alignment import best_signs
from parity.reports.audit.findings import Outcome

pytestmark = pytest.mark.filterwarnings("ignore::clustrd_py.RDifferenceWarning")

FILE = os.environ.get("OLDER_CLUSTRD") or Path(__file__).parent / "files/older-clustrd/fits.rds"
MADE = read_r(FILE, fits=False)
BOOTSTRAPS = [name for name, one in MADE.items() if "sample_kind" in one]
LEFT_OUT = [name for name in MADE if name.startswith("1.3.8 mixed_rotated")]
FITS = [name for name in MADE if name not in BOOTSTRAPS + LEFT_OUT]


def made(start):
    return next(one for name, one in MADE.items() if name.startswith(f"{start} "))


def seed_of(one):
    """None if the call cannot be repeated from a seed alone."""
    seed = one["arguments"].get("seed", 1234 if one["release"] == "1.2.2" else None)
    return None if seed is None or "smartStart" in one["arguments"] else int(seed)


def replayed(one, **changes):
    arguments = one["arguments"] | {"as_r": one["release"]} | changes
    return getattr(clustrd_py, one["name"])(one["data"], **arguments)


def names(finding, release):
    known = list(CLUSTRD.years)
    spans = (part.split(" to ") for part in finding.settings["release"].value.split(" or "))
    return any(release in known[known.index(x[0]) : known.index(x[-1]) + 1] for x in spans)


def test_genuine_fits_hold_and_name_their_release(judge):
    tally, faults = Counter(), []
    for name in FITS:
        one = MADE[name]
        for seed in {None, seed_of(one)}:
            finding = judge(one["fit"], seed=seed)
            tally["with the seed" if seed else "without", str(finding.verdict)] += 1
            if finding.verdict in (Outcome.FAILS, Outcome.NOT_CHECKED):
                faults.append(f"{name}, seed {seed}: {finding.verdict}. {finding.reason}")
            elif not names(finding, one["release"]):
                faults.append(f"{name}, seed {seed}: {finding.settings['release']}")
    print(*sorted(tally.items()), *faults, sep="\n")
    assert not faults
    assert tally["with the seed", "reproduced"] > 5 * tally["with the seed", "consistent"]


@pytest.mark.parametrize(
    "name", [x for x in FITS if "seed" in MADE[x]["arguments"] or "1.2.2" in x]
)
def test_as_r_gives_the_numbers_of_the_release(name):
    ours, theirs = replayed(MADE[name]), MADE[name]["fit"]
    if {"C19", "C24"} & set(ours.differs_from_r):
        pytest.skip("as_r does not replay this defect in any release")
    if "clusobjbest" in theirs:
        grid = [float(cell or "nan") for cell in theirs["critgrid"].to_numpy(object).flat]
        np.testing.assert_allclose(ours.critgrid.to_numpy().ravel(), grid)
        ours, theirs = ours.clusobjbest, theirs["clusobjbest"]
    assert not Agreement.of(np.array(theirs["cluster"], np.uint32).ravel() - 1, ours).moved
    assert ours.criterion == pytest.approx(theirs["criterion"], rel=1e-8)
    d = ours.obscoord.shape[1]
    signs = best_signs(ours.obscoord.to_numpy(), np.array(theirs["obscoord"]).reshape(-1, d))
    for field in {"obscoord", "attcoord", "attcatcoord", "centroid"} & set(theirs):
        values = getattr(ours, field).to_numpy() * signs
        expected = np.resize(np.array(theirs[field], float), values.shape)
        if field == "centroid":  # clusters of one size come in either order
            values, expected = np.sort(values, axis=0), np.sort(expected, axis=0)
        np.testing.assert_allclose(values, expected, rtol=1e-6, atol=1e-8, err_msg=field)


@pytest.mark.parametrize("name", BOOTSTRAPS)
def test_the_bootstraps_are_replayed_or_refused(name):
    one = MADE[name]
    stream = RRandom(int(one["arguments"]["seed"]), sample_kind=one["sample_kind"])
    if CLUSTRD.release(one["release"]).has("other_bootstraps"):
        with pytest.raises(ArgumentError, match="cannot replay the bootstraps"):
            replayed(one, seed=stream)
        return
    index = "rand" if "rand" in one["fit"] else "Jaccard"
    ours = np.array(getattr(replayed(one, seed=stream), index))
    theirs = np.reshape(np.array(one["fit"][index]), ours.shape)
    np.testing.assert_allclose(np.sort(ours), np.sort(theirs), atol=1e-12)


@pytest.mark.parametrize("name", FITS)
def test_read_r_restores_the_saved_numbers(name):
    saved, fit = MADE[name]["fit"], restore_fits(MADE[name]["fit"])
    if "clusobjbest" in saved:
        if "unseeded" not in name:
            assert fit.crit == MADE[name]["arguments"]["criterion"]
        saved, fit = saved["clusobjbest"], fit.clusobjbest
    np.testing.assert_array_equal(np.ravel(fit.attcoord), np.ravel(saved["attcoord"]))
    assert (fit.predict(fit.odata).to_numpy() == np.ravel(saved["cluster"])).mean() > 0.8


def test_an_edit_does_not_pass_as_another_release(judge):
    suite = runpy.run_path(str(Path(__file__).with_name("test_edits.py")))
    random = np.random.default_rng(1)
    for name in FITS:
        every = list(suite["edits"](MADE[name]["fit"]))
        path, kind, value = every[random.integers(len(every))]
        finding = judge(suite["changed"](MADE[name]["fit"], path, value))
        declared = suite["is_declared"](finding, path, kind)
        assert finding.verdict is Outcome.FAILS or declared, (name, path, kind)


def test_a_named_release_is_the_only_one_tried(judge):
    one = made("1.2.2 clusCA")
    finding = judge(one["fit"], seed=seed_of(one), release="1.2.2")
    assert (finding.verdict, finding.settings["release"].origin) == ("reproduced", "given")
    finding = judge(one["fit"], release="1.4.0")
    assert finding.verdict is Outcome.NOT_CHECKED
    assert "clustrd 1.2.2 to 1.3.5, and not of 1.4.0" in finding.reason
    assert judge(one["fit"], release="2.8-5").verdict == "consistent"


def test_a_seed_that_no_release_bears_out_fails(judge):
    one = made("1.3.9 crowded")
    assert judge(one["fit"], seed=seed_of(one) + 50).wrong_fields == ["(rerun)"]


def test_the_search_for_better_optima_is_on_the_saved_scale(judge):
    optima = judge(made("1.3.5 clusCA")["fit"], starts=50).optima
    assert 0.99 * optima.published < optima.best < 1.5 * optima.published


def test_the_fields_of_two_releases_do_not_mix(judge):
    one = made("1.3.5 clusCA")
    n, q = one["data"].shape
    fit = with_fields(one["fit"], criterion=one["fit"]["criterion"] * q / n)
    assert judge(fit).verdict is Outcome.FAILS


def with_fields(fit, **fields):
    fit = copy.copy(fit)
    fit.update(fields)
    return fit


def test_wrong_centroids_are_in_the_headline(judge):
    finding = judge(made("1.3.2 rotated")["fit"])
    assert finding.verdict is Outcome.DEFECT
    assert finding.headline.startswith("The saved centroids are wrong. The segments")


def test_an_unknown_form_is_not_checked(judge):
    finding = judge(with_fields(made("1.3.9 mixedRKM")["fit"], attcatcoord=None))
    assert finding.verdict is Outcome.NOT_CHECKED
    assert "not one that we know from clustrd 1.2.2 to 1.4.0" in finding.reason
    finding = judge(made("1.3.8 mixed_rotated")["fit"])
    assert finding.verdict is Outcome.NOT_CHECKED
    assert "leave out the factors" in finding.reason


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        ("cluspcamix", {"as_r": "1.2.2"}, "came with 1.3"),
        ("cluspcamix", {"as_r": "1.3.8", "rotation": "varimax"}, "leave out the factors"),
        ("cluspcamix", {"as_r": "1.1.0"}, "as_r must name a release of clustrd"),
        ("clusmca", {"as_r": "1.2.2", "seed": RRandom(1)}, "seed must be a whole number"),
        ("local_bootclus", {"as_r": "1.3.4", "method": "mixedRKM"}, "before 1.3.5"),
    ],
)
def test_what_cannot_be_replayed_is_refused(function, arguments, message):
    with pytest.raises(ArgumentError, match=message):
        getattr(clustrd_py, function)(datasets.load("iris"), 3, 2, **arguments)


def test_the_manual_has_the_table_of_releases():
    page = (Path(__file__).parents[2] / "docs/older-clustrd.md").read_text()
    table = page.split("| releases | changes | what they do |\n|---|---|---|\n")[1].split("\n\n")[0]
    rows = []
    for name, old in CLUSTRD.behaviours.items():
        span = CLUSTRD.span([release for release in CLUSTRD.releases if release.has(name)])
        rows.append(f"| {span} | {'numbers' if old.changes_numbers else 'form'} | {old.what} |")
    assert table.splitlines() == rows
