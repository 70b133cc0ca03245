import copy
import hashlib
import json
import re
import shlex
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest

import parity
from clustrd_py import ArgumentError, DataError, RDifferenceWarning, cluspca, datasets, read_r
from clustrd_py.rfiles import Symbol, r_class
from parity.cli import main
from parity.reports.audit.drawing import as_svg
from parity.reports.audit.findings import Outcome
from parity.reports.audit.plots import MOST_POINTS, Plot
from parity.reports.audit.report import Audit


def only(path, **options):
    (finding,) = parity.audit(path, **{"starts": 0} | options).fits
    return finding


def page_of(finding, *plots):
    return Audit({"a.rds": ""}, (replace(finding, plots=plots),), (), "").to_html()


def test_a_clustering_is_consistent_until_the_seed_is_known(files):
    finding = only(files / "rkm.rds")
    assert (finding.verdict, list(finding.not_checked)) == ("consistent", ["(rerun)"])
    inferred = {k: s.value for k, s in finding.settings.items() if s.origin == "inferred"}
    assert inferred.pop("release") == "1.2.2 to 1.3 or 1.3.6 to 1.4.0"
    assert inferred == {"method": "RKM", "alpha": 0.5, "rotation": "varimax"}
    assert only(files / "rkm.rds", seed=3).verdict == "reproduced"


def test_a_false_claim_does_not_hold(files, judge):
    assert "attcoord" in only(files / "rkm.rds", method="FKM").wrong_fields
    assert "attcoord" in only(files / "rkm.rds", rotation="none").wrong_fields
    fit = read_r(files / "rkm.rds", fits=False)
    options = {"nclus": 4, "ndim": 2, "nstart": 1}
    seed = next(s for s in range(99) if cluspca(fit["odata"], **options, seed=s).criterion > 31)
    fit["nstart"] = 1
    assert judge(fit, seed=seed, release="1.4.0").wrong_fields == ["(rerun)"]


def test_a_moved_label_is_named(files):
    finding = only(files / "rkm-edited.rds")
    assert (finding.verdict, finding.wrong_fields, finding.rows) == (
        Outcome.FAILS,
        ["cluster"],
        (35,),
    )
    assert "row 35 (Ohio)" in finding.reason


def test_a_partition_that_no_search_ends_at_is_caught_although_all_fields_follow(files, judge):
    fit = read_r(files / "rkm.rds", fits=False)
    labels = fit["cluster"].to_numpy().copy()
    labels[0] = labels[0] % 4 + 1
    x = (fit["odata"] - fit["odata"].mean()) / fit["odata"].std()
    between = x.groupby(labels).transform("mean")
    axes = np.linalg.svd(between)[2][:2].T
    fit |= {"cluster": labels, "size": np.bincount(labels)[1:], "attcoord": axes}
    fit |= {"obscoord": x @ axes, "centroid": (x @ axes).groupby(labels).mean()}
    fit["criterion"] = float(((x - between.to_numpy() @ axes @ axes.T) ** 2).sum().sum()) / 2
    finding = judge(fit)
    assert (finding.wrong_fields, finding.rows[0]) == (["(stopping point)"], 1)


def test_a_defect_comes_with_the_corrected_fit(files):
    finding = only(files / "fkm-700-rows.rds", seed=1)
    with pytest.warns(RDifferenceWarning, match="C2"):
        right = cluspca(datasets.load("quakes").iloc[:700, :4], 3, 2, 0, nstart=2, seed=1)
    assert (finding.verdict, finding.defects) == (Outcome.DEFECT, ("C2",))
    assert finding.correction.result.criterion == pytest.approx(right.criterion)
    saved, corrected = map(float, finding.correction.figures["criterion"])
    assert saved > 1.5 * corrected
    assert finding.correction.adjusted_rand < 0.9


def test_each_defect_is_named(files):
    found = {f.name: f for f in parity.audit(files / "defects.rds", starts=0).fits}
    assert {name: f.defects for name, f in found.items()} == {name: (name,) for name in found}
    assert all(f.correction.figures for f in found.values())


def test_what_the_data_do_not_determine_is_not_held_against_a_fit(files):
    verdicts = [f.verdict for f in parity.audit(files / "undetermined.rds", starts=0).fits]
    assert len(verdicts) == 5
    assert not {Outcome.FAILS, Outcome.NOT_CHECKED} & set(verdicts)


def test_the_search_informs_and_can_be_repeated(genuine_lists, judge):
    made = genuine_lists[:12]
    findings = [(x["fit"], judge(x["fit"], starts=200)) for x in made]
    fit, finding = next(pair for pair in findings if pair[1].optima and pair[1].optima.better)
    optima = finding.optima
    assert (finding.verdict, optima.starts) == (judge(fit).verdict, 200)
    assert optima.best < optima.published
    assert optima.moved > 0
    assert "A better optimum exists" in optima.summary
    settings = {name: setting.value for name, setting in finding.settings.items()}
    del settings["release"]
    if settings["alpha"] < 1:
        again = cluspca(fit["odata"], **settings | {"nstart": 200, "seed": 1})
        assert again.criterion == pytest.approx(optima.best)


def test_the_search_stops_at_its_time(files):
    optima = only(files / "rkm.rds", starts=10**6, seconds=0).optima
    assert (optima.starts, optima.better) == (1000, 0)
    assert 0 < optima.reaching < 1000


@pytest.mark.parametrize(
    ("name", "data"), [("without-frame.rds", "mtcars.rds"), ("crossval-msc.rds", "spectra.rds")]
)
def test_missing_data_are_asked_for_and_accepted(files, name, data):
    finding = only(files / name)
    assert (finding.verdict, "data=" in finding.reason) == (Outcome.NOT_CHECKED, True)
    assert only(files / name, data=files / data).verdict == "reproduced"


def test_data_that_are_given_replace_those_in_the_fit(files):
    cars, arrests = datasets.load("mtcars"), datasets.load("USArrests")
    for data, verdict in ((arrests.assign(other="text"), "consistent"), (cars, "not checked")):
        assert only(files / "workspace.RData", fit="cut_down", data=data).verdict == verdict
    assert only(files / "workspace.RData", fit="models$pcr", data=cars).verdict == "reproduced"
    cars.loc["Valiant", "hp"] += 1
    assert only(files / "workspace.RData", fit="models$pcr", data=cars).verdict is Outcome.FAILS
    for other in (arrests, cars.drop(columns="hp")):
        assert only(files / "without-frame.rds", data=other).verdict is Outcome.NOT_CHECKED


def test_an_argument_that_the_file_lacks_is_asked_for(genuine_lists, judge):
    fit = copy.copy(next(x["fit"] for x in genuine_lists if "weights" in x["call"].keywords))
    call = fit["call"]
    arguments = (
        Symbol("w") if n == "weights" else x
        for n, x in zip(call.names, call.arguments, strict=True)
    )
    fit["call"] = type(call)(call.function, tuple(arguments), call.names)
    assert "weights = w" in judge(fit).reason
    assert "P13" in judge(fit, data={"w": pd.Series([1.0, 3.0] * 8)}).defects


@pytest.mark.parametrize(
    "junk", [None, "text", 0.0, np.nan, pd.Series([1e308, -1e308]), {"a": 1}, [[]]]
)
def test_a_field_that_holds_anything_gives_a_verdict(files, genuine_lists, judge, junk):
    workspace, drawn = read_r(files / "workspace.RData", fits=False), set()
    made = {r_class(x["fit"]): x["fit"] for x in genuine_lists}
    for fit in (workspace["transformed"], *made.values()):
        for name in fit:
            spoilt = copy.copy(fit)
            spoilt[name] = junk
            finding = judge(spoilt)
            # Most junk leaves the plots as they were, and drawing each once is enough.
            plots = {(p.title, p.x.tobytes(), p.y.tobytes(), *p.marks): p for p in finding.plots}
            assert page_of(finding, *(plots[key] for key in plots.keys() - drawn))
            drawn |= plots.keys()
            if name in ("obscoord", "attcoord", "cluster", "coefficients", "scores", "critgrid"):
                assert not finding.verdict.holds, name


@pytest.mark.parametrize(
    ("arguments", "status", "first_line"),
    [
        ("rkm.rds --seed 3", 0, "REPRODUCED"),
        ("rkm.rds", 0, "CONSISTENT"),
        ("fkm-700-rows.rds", 1, "AFFECTED BY AN R DEFECT"),
        ("rkm-edited.rds", 1, "DOES NOT HOLD"),
        ("without-frame.rds", 2, "NOT CHECKED"),
        ("without-frame.rds --data mtcars.rds", 0, "REPRODUCED"),
        ("workspace.RData --fit 'models$clusters[[1]]'", 0, "CONSISTENT"),
    ],
)
def test_the_command(files, monkeypatch, capsys, tmp_path, arguments, status, first_line):
    monkeypatch.chdir(files)
    words = ["audit", *shlex.split(arguments), "--starts", "20"]
    assert main([*words, "--json", str(tmp_path / "a.json")]) == status
    shown, document = capsys.readouterr().out, json.loads((tmp_path / "a.json").read_text())
    assert shown.splitlines()[0] == first_line == document["verdict"].upper()
    assert (document["format"], document["version"]) == ("clustrd-parity-audit", 1)
    assert (
        document["files"][words[1]] == hashlib.sha256((files / words[1]).read_bytes()).hexdigest()
    )
    assert main(shlex.split(document["command"])[1:]) == status
    assert capsys.readouterr().out == shown


def test_what_cannot_be_audited(files, tmp_path, capsys):
    (tmp_path / "cut.rds").write_bytes((files / "rkm.rds").read_bytes()[:900])
    causes = {tmp_path / "cut.rds": "cut short", files / "make.R": "not written by R"}
    causes |= {files / "mtcars.rds": "class 'data.frame'", tmp_path / "absent.rds": "No such"}
    for path, cause in causes.items():
        assert main(["audit", str(path)]) == 2
        shown = capsys.readouterr()
        assert (shown.out, path.name in shown.err, cause in shown.err) == ("", True, True)
    with pytest.raises(parity.ParityError, match=r"Did you mean 'models\$pcr'"):
        parity.audit(files / "workspace.RData", fit="models$pca")
    with pytest.raises(ArgumentError, match="method"):
        parity.audit(files / "rkm.rds", method="PCA")
    with pytest.raises(DataError, match=r"absent\.rds"):
        parity.audit(files / "rkm.rds", data=tmp_path / "absent.rds")


def test_the_page_stands_alone_and_keeps_names_as_text(files, judge):
    fit = read_r(files / "rkm-edited.rds", fits=False)
    fit["odata"] = fit["odata"].rename(index={"Ohio": "<script>\x1b[2J"})
    report = Audit({"<b>.rds": "0f"}, (judge(fit),), (), "clustrd-parity audit x")
    page, tags = report.to_html(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.extend([tag, *dict(attributes)])
    parser.feed(page)
    assert not {"script", "b", "src"} & set(tags)
    ids = re.findall(r' id="(.*?)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'href="(.*?)"', page)) <= {f"#{id_}" for id_ in ids}
    assert tags.count("style") == len(re.findall(" style=", page)) + 1  # no plot brings a sheet
    assert tags.count("svg") == 2
    assert page.index("Does not hold") < page.index("<table") < page.index("SHA-256")
    assert "\x1b" not in repr(report)


@pytest.mark.parametrize("name", ["$a^2$ & $\\frac$", "</text><script>", "東京", "\x1b[2J"])
def test_a_plot_shows_a_name_as_it_is(name):
    plot = Plot(name, "x", "y", np.arange(3.0), np.arange(3.0), marks={1: name})
    svg, shown = ElementTree.fromstring(as_svg(plot)), name.replace("\x1b", r"\x1b")
    assert svg.get("aria-label") == shown
    assert shown in [text.text for text in svg.iter("text")]


def test_a_large_plot_shows_a_sample_and_every_marked_point(files):
    values = np.append(np.arange(5000.0), [np.nan, 1e308])
    marks = dict.fromkeys((*range(20), 5000, 5001), "row")
    plot = Plot("many", "x", "y", values, values, marks=marks)
    series = (group.findall("use") for group in ElementTree.fromstring(as_svg(plot)).iter("g"))
    points, rings = ({(m.get("x"), m.get("y")) for m in markers} for markers in series if markers)
    assert MOST_POINTS / 2 < len(points) <= MOST_POINTS + 20
    assert rings <= points
    assert as_svg(plot).count("<use") <= MOST_POINTS + 40
    assert "(a sample)" in page_of(only(files / "rkm.rds"), plot)


def test_the_page_neither_follows_nor_changes_matplotlibs_settings(files):
    report = parity.audit(files / "rkm-edited.rds", starts=0)
    page = report.to_html()
    with matplotlib.rc_context({"text.color": "red", "text.usetex": True, "font.size": 30}):
        before = matplotlib.rcParams.copy()
        assert report.to_html() == page
        assert all(matplotlib.rcParams[name] == before[name] for name in set(before) - {"backend"})


def test_matplotlib_is_loaded_only_for_a_page_and_pyplot_never(files):
    program = (
        "import sys, parity; report = parity.audit(sys.argv[1], starts=0); repr(report); "
        "report.to_json(); print('matplotlib' in sys.modules); report.to_html(); "
        "print('matplotlib' in sys.modules, 'matplotlib.pyplot' in sys.modules)"
    )
    command = [sys.executable, "-c", program, files / "workspace.RData"]
    assert subprocess.check_output(command, text=True).split() == ["False", "True", "False"]
