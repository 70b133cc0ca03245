"""Tables with labels, as R's write.csv saved them. tables/make.R makes them."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import parity
from clustrd_py import ArgumentError, ClustrdError, cluspca, cluspcamix, datasets, read_r
from parity.cli import main

FOLDER = Path(__file__).with_name("tables")
GENUINE = read_r(FOLDER / "partitions.rds")
DESCENDING = [name for name in GENUINE if name.startswith(("RKM", "FKM-1", "mixedRKM", "clusCA"))]


def audited(table, **options):
    return parity.audit(table, **{"labels": "segment", "starts": 0} | options).fits[0]


def unseeded(name):
    return {key: x for key, x in GENUINE[name]["options"].items() if key != "seed"}


def table_of(name):
    return pd.read_csv(FOLDER / name, index_col=0)


@pytest.fixture(scope="module")
def arrests():
    table = datasets.load("USArrests")
    segments = cluspca(table, 4, 2, seed=1).cluster.map(dict(enumerate(["None", "é", "c", "d"], 1)))
    return table.assign(segment=segments)


@pytest.mark.parametrize("name", GENUINE)
def test_a_genuine_partition_is_never_rejected(name):
    assert audited(FOLDER / name, **unseeded(name)).verdict != "does not hold"
    assert audited(table_of(name).round(1), **unseeded(name)).verdict != "does not hold"


@pytest.mark.parametrize("name", DESCENDING)
def test_the_seed_reproduces_it_with_the_criterion_of_r(name):
    found = audited(FOLDER / name, **GENUINE[name]["options"])
    assert found.verdict == "reproduced"
    assert found.result.criterion == pytest.approx(GENUINE[name]["criterion"], rel=1e-8)


@pytest.mark.parametrize("name", DESCENDING)
def test_a_moved_label_is_named(name):
    table = table_of(name)
    table.iloc[6, -1] = table.iloc[6, -1] % table.segment.max() + 1
    found = audited(table, **unseeded(name))
    assert not found.verdict.holds
    assert 7 in found.rows


@pytest.mark.parametrize(("name", "defect"), [("FKM-2.csv", "C2"), ("mixedFKM-1.csv", "C19")])
def test_a_defect_of_r_is_no_forgery(name, defect):
    found = audited(FOLDER / name, **GENUINE[name]["options"])
    assert (found.verdict, found.defects) == ("affected by an R defect", (defect,))


@pytest.mark.parametrize("method", ["MCAk", "iFCB", "clusCA"])
def test_random_labels_never_hold(method):
    table = table_of("clusCA-1.csv")
    table["segment"] = np.random.default_rng(1).integers(3, size=len(table))
    assert not audited(table, method=method).verdict.holds


def test_other_options_and_columns_are_suggested(arrests):
    table = arrests.drop(columns="segment")
    found = audited(table, labels=cluspca(table, 4, 2, scale=False, seed=1).cluster, method="RKM")
    assert found.verdict == "not checked"
    assert "scale=False" in found.headline
    extra = arrests.assign(income=np.random.default_rng(1).normal(size=50) + arrests.UrbanPop / 5)
    assert "exclude='income'" in audited(extra, method="RKM", ndim=2).headline


def test_rounding_is_allowed_for():
    table = pd.DataFrame(np.random.default_rng(3).normal(size=(600, 4)) / 2).rename(columns=str)
    table["segment"] = cluspca(table, 4, 2, nstart=2, seed=1).cluster
    found = audited(table.round(1), method="RKM", ndim=2)
    assert found.verdict == "consistent"
    assert "rounded" in found.headline
    assert found.rows
    # The same numbers, shown to all their digits, have no such excuse.
    exact = table.round(1)
    exact.iloc[:, :4] *= np.pi
    assert not audited(exact, method="RKM", ndim=2).verdict.holds


def test_another_seed_is_not_a_reproduction():
    found = audited(FOLDER / "FKM-1.csv", **unseeded("FKM-1.csv"), seed=5)
    assert found.verdict == "not checked"
    assert "rows change cluster" in found.fields[-1].detail


def test_a_copy_of_the_labels_proves_nothing():
    table = table_of("clusCA-1.csv")
    table["segment"] = np.random.default_rng(1).integers(2, size=len(table))
    found = audited(table.assign(name=table.segment.map({0: "x", 1: "y"})), method="clusCA")
    assert found.verdict == "not checked"
    assert "'name'" in found.headline


def test_codes_can_be_categories():
    cars = datasets.load("mtcars")[["mpg", "wt", "qsec", "gear", "carb"]]
    fit = cluspcamix(cars.astype({"gear": "category", "carb": "category"}), 3, 2, seed=1)
    found = audited(cars, labels=fit.cluster, method="mixedRKM", categorical="gear,carb")
    assert found.result.criterion == pytest.approx(fit.criterion)


def test_the_command_and_its_reports(arrests, tmp_path, capsys):
    file, report, page = (str(tmp_path / name) for name in ("a.csv", "a.json", "a.html"))
    arrests.to_csv(file)
    words = ["audit", file, "--labels", "segment", "--method", "RKM", "--ndim", "2", "--scale"]
    assert main([*words, "--starts", "20", "--json", report, "--html", page]) == 0
    document = json.loads(Path(report).read_text())
    found = document["fits"][0]
    assert found["derived"]["size"] == arrests.segment.value_counts().to_dict()
    assert (found["optima"]["starts"], found["optima"]["better"]) == (20, 0)
    assert "centroid" in capsys.readouterr().out
    assert "centroid" in Path(page).read_text("utf-8")
    assert main(shlex.split(document["command"])[1:]) == 0


UNTIDY = {
    "byte-order mark": (lambda x: x.to_csv().encode("utf-8-sig"), None, {}),
    "tabs and blank lines": (lambda x: x.to_csv(sep="\t").replace("\n", "\n\n"), None, {}),
    "decimal commas": (lambda x: x.to_csv(sep=";", decimal=","), "--decimal", {"decimal": ","}),
    "encoding": (lambda x: x.to_csv().encode("cp1252"), "--encoding", {"encoding": "cp1252"}),
    "title": (lambda x: "Table 2 of the paper\n" + x.to_csv(), "--skip", {"skip": 1}),
    "totals": (lambda x: x.to_csv() + "All,1,2,3,4,Total\n", "--skip-footer", {"skip_footer": 1}),
    "gap": (lambda x: x.to_csv() + "Guam,1,2,3,4,n/a\n", "--na", {"na": "n/a"}),
    "names": (lambda x: x.rename_axis("state").to_csv(), "--row-names", {"row_names": "state"}),
    "numbers": (lambda x: x.assign(no=range(50)).to_csv(), "--exclude", {"exclude": "no"}),
}


@pytest.mark.parametrize("kind", UNTIDY)
def test_an_untidy_file_gives_the_clean_result_or_the_option(kind, arrests, tmp_path, capsys):
    write, option, remedy = UNTIDY[kind]
    content, file = write(arrests), tmp_path / "untidy.csv"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    if option:
        with pytest.raises(ClustrdError, match=rf"\b{next(iter(remedy))}=") as raised:
            audited(file, method="RKM", ndim=2)
        assert "--" not in str(raised.value).replace(str(file), "")
        assert main(["audit", str(file), "--labels", "segment", "--method", "RKM"]) == 2
        said = capsys.readouterr().err.replace(str(file), "")
        assert option in said
        assert not re.search(r"\w=", said)
    clean = audited(arrests, method="RKM", ndim=2).derived
    found = audited(file, method="RKM", ndim=2, **remedy).derived
    assert found["size"] == clean["size"]
    assert found["criterion"] == pytest.approx(clean["criterion"], rel=1e-12)


def test_the_map_names_the_clusters_as_the_table_does(arrests):
    names = np.array(["$north$", "<south>", "east", "west", "isles"])
    table = arrests.assign(segment=names[pd.factorize(arrests.segment)[0]])
    page = parity.audit(table, labels="segment", method="RKM", starts=0).to_html()
    assert ">$north$</text>" in page
    assert ">&lt;south&gt;</text>" in page


def test_rows_keep_their_numbers_beside_unlabelled_ones(arrests):
    table = pd.concat([arrests.iloc[:2].assign(segment=None), arrests], ignore_index=True)
    table.iloc[10, -1] = table.segment[table.Murder.idxmin()]
    found = audited(table, method="RKM", ndim=2)
    assert 11 in found.rows
    assert "Left out, for want of a label: rows 1, 2." in found.headline


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ("table.xlsx", {"labels": "segment", "method": "RKM"}, "workbook"),
        (FOLDER / "RKM-1.csv", {}, "labels="),
        (FOLDER / "RKM-1.csv", {"labels": "segment"}, "method="),
        (FOLDER / "RKM-1.csv", {"labels": "segmnt", "method": "RKM"}, "Did you mean 'segment'"),
        (FOLDER / "RKM-1.csv", {"labels": "v1", "method": "RKM"}, "no clustering"),
    ],
)
def test_bad_input_names_the_remedy(path, options, message):
    with pytest.raises(ClustrdError, match=message):
        parity.audit(path, **options)


def test_a_table_in_an_r_file():
    iris = Path(datasets.__file__).with_name("bundled") / "iris.rds"
    found = audited(iris, labels="Species", method="RKM")
    assert found.derived["size"] == {"setosa": 50, "versicolor": 50, "virginica": 50}
    assert not found.verdict.holds


def test_the_data_of_a_saved_fit_may_be_a_rounded_csv(files, tmp_path):
    table, file = read_r(files / "rkm.rds").odata, tmp_path / "data.csv"
    table.round(0).to_csv(file)
    assert parity.audit(files / "rkm.rds", data=file, starts=0).verdict != "does not hold"
    table.round(3).to_csv(file)
    assert parity.audit(files / "rkm.rds", data=file, starts=0).ok
    table.iloc[3, 0] += 5
    table.to_csv(file)
    assert parity.audit(files / "rkm.rds", data=file, starts=0).verdict == "does not hold"


def test_the_seed_of_a_table_runs_as_in_the_release_named():
    table = datasets.load("USArrests")
    options = {"method": "FKM", "ndim": 2, "nstart": 2, "seed": 3}
    table["segment"] = cluspca(table, 4, **options, as_r="1.3.9").cluster
    verdicts = [
        parity.audit(table, labels="segment", starts=0, release=release, **options).verdict
        for release in ("1.3.9", "1.4.0")
    ]
    # In 1.4.0 the seed ends elsewhere, which the table's rounded numbers could explain.
    assert verdicts == ["reproduced", "consistent"]


def test_a_release_of_neither_package_is_refused():
    with pytest.raises(ArgumentError, match=r"clustrd 1\.2\.2 to 1\.4\.0 or of pls 2\.6-0"):
        parity.audit(datasets.load("iris"), labels="Species", method="RKM", release="3.1")
