"""What the audit says of a defect, how much it matters, and when it may blame R."""

import copy
import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import parity
from clustrd_py import pls, read_r
from parity.auditing import sides
from parity.auditing.clustering import corrections
from parity.calls.reference_side import Reference
from parity.cli import main
from parity.references.pls import fit as reference_fit
from parity.reports.audit.findings import Outcome

# Places in genuine.rds, from 0.
CATEGORIES_MOVE, STALE_CENTROIDS, WEIGHTED = 126, 124, 218


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("edited-names-plsr", "names of coefficients"),
        ("edited-names-cluspca", "names of attcoord"),
        ("edited-small-coefficient", "coefficients"),
        ("edited-cv-simpls", "validation$pred"),
    ],
)
def test_a_subtle_edit_does_not_hold(files, name, field):
    (finding,) = parity.audit(files / f"{name}.rds", starts=0).fits
    assert (finding.verdict, finding.wrong_fields[0], finding.defects) == (Outcome.FAILS, field, ())


def test_names_that_agree_with_each_other_must_agree_with_the_data(files, judge):
    fit = read_r(files / "isotope.rds", fits=False)
    for name in ("loadings", "loading.weights", "projection"):
        fit[name] = fit[name].set_axis(fit[name].index[::-1])
    axis = fit["coefficients"].dims[0]
    fit["coefficients"] = fit["coefficients"].assign_coords({axis: fit["loadings"].index.tolist()})
    assert judge(fit).wrong_fields == ["names of the predictors"]


def test_a_defect_that_changes_no_result_is_named_and_the_fit_holds(files, tmp_path, capsys):
    saved = [f"--{kind}={tmp_path / kind}" for kind in ("json", "html")]
    assert main(["audit", str(files / "cppls-timestamp.rds"), *saved]) == 0
    document = json.loads((tmp_path / "json").read_text(encoding="utf-8"))
    (fit,) = document["fits"]
    assert (fit["verdict"], fit["defects"]) == ("reproduced", ["P28"])
    assert [(c["what"], c["material"]) for c in fit["changes"]] == [("Y scores", False)]
    headline = (
        "The coefficients, predictions and cross-validated errors stand. "
        "With the correction, the Y scores move by up to 70%."
    )
    assert document["headline"] == fit["headline"] == headline
    assert headline in (tmp_path / "html").read_text(encoding="utf-8")
    assert headline in " ".join(capsys.readouterr().out.split())


def test_mcak_holds_unless_its_segments_or_criterion_change(genuine_lists, judge):
    minor, major = (judge(genuine_lists[at]["fit"]) for at in (CATEGORIES_MOVE, STALE_CENTROIDS))
    assert (minor.verdict, minor.defects) == (Outcome.CONSISTENT, ("C38",))
    assert "With the correction, the category coordinates move by up to 6.5%." in minor.headline
    assert (major.verdict, major.defects) == (Outcome.DEFECT, ("C13",))
    assert major.headline.startswith(
        "The segments stand. With the correction, the criterion moves by 23%."
    )


def test_a_weaker_tandem_optimum_is_a_note(genuine_lists, judge):
    tandem = (x for x in genuine_lists if x["call"].keywords.get("alpha") == 1)
    findings = (judge(x["fit"], seed=int(x["call"].keywords["seed"])) for x in tandem)
    finding = next(f for f in findings if any("C6" in note for note in f.notes))
    assert (finding.verdict, finding.defects) == (Outcome.REPRODUCED, ())


def test_an_edit_where_a_defect_is_replayed_does_not_hold(files, judge):
    fit = read_r(files / "cppls-timestamp.rds", fits=False)
    (finding,) = parity.audit(files / "cppls-timestamp.rds").fits
    right = finding.correction.result.Yscores.to_numpy()
    fit["Yscores"] = fit["Yscores"] * 0 + (fit["Yscores"].to_numpy() + right) / 2
    assert "Yscores" in judge(fit).wrong_fields


def test_edits_that_agree_with_each_other_do_not_hide_behind_a_defect(files, judge):
    fit = copy.copy(read_r(files / "defects.rds", fits=False)["P45"])
    factors = np.append(1.001, np.ones(fit["scores"].shape[1] - 1))
    fit["loadings"], fit["Xvar"] = fit["loadings"] * factors, fit["Xvar"] * factors**2
    assert judge(fit).wrong_fields == ["loadings", "Xvar"]


@pytest.mark.parametrize("only_if_corrected", [True, False])
def test_a_wrong_port_blames_neither_r_nor_the_author(
    genuine_lists, judge, monkeypatch, only_if_corrected
):
    def wrong(step, arguments):
        if not (only_if_corrected and arguments.get("as_r")):
            arguments["data"]["Y"] = arguments["data"]["Y"] * 1.1
        return pls.mvr(**arguments)

    monkeypatch.setattr(sides, "make_call", wrong)
    finding = judge(genuine_lists[WEIGHTED]["fit"])
    assert (finding.verdict, finding.defects, finding.correction) == (Outcome.NOT_CHECKED, (), None)
    assert "reference disagrees" in finding.headline


def test_a_wrong_correction_of_a_clustering_blames_nobody(genuine_lists, judge, monkeypatch):
    mended = corrections.mended

    def as_r_has_it(found):
        return mended(replace(found, without_defects=found.solution))

    monkeypatch.setattr(corrections, "mended", as_r_has_it)
    finding = judge(genuine_lists[STALE_CENTROIDS]["fit"])
    assert (finding.verdict, finding.defects) == (Outcome.NOT_CHECKED, ())
    assert "reference disagrees" in finding.reason


def test_with_no_reference_r_is_not_blamed(files, genuine_lists, judge, monkeypatch):
    monkeypatch.setattr(reference_fit, "MOST_WORK", 0)
    finding = judge(genuine_lists[WEIGHTED]["fit"])
    assert (finding.verdict, finding.defects) == (Outcome.NOT_CHECKED, ())
    assert "No independent reference" in finding.reason
    finding = judge(read_r(files / "cppls-timestamp.rds", fits=False))
    assert (finding.verdict.holds, finding.defects) == (True, ())
    assert "Yscores" in finding.not_checked


def test_a_fit_that_matches_needs_no_reference(files, monkeypatch):
    monkeypatch.setattr(Reference, "results", property(lambda _: pytest.fail("It was asked.")))
    assert parity.audit(files / "isotope.rds").verdict is Outcome.REPRODUCED
    assert parity.audit(files / "rkm.rds", seed=3, starts=0).verdict is Outcome.REPRODUCED


def test_a_console_that_lacks_a_letter_still_gets_the_verdict(files):
    command = [sys.executable, "-m", "parity", "audit", str(files / "isotope.rds")]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, capture_output=True, env=environment, cwd=files.parents[2])
    assert (done.returncode, done.stdout.split()[0], done.stderr) == (0, b"REPRODUCED", b"")
    assert b"\\u03b4C13" in done.stdout
