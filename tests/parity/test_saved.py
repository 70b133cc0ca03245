"""compare_saved, on files that R wrote (files/make.R)."""

import datetime
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import parity
from clustrd_py import (
    DataError,
    RRandom,
    cluspca,
    cluspcamix,
    datasets,
    local_bootclus,
    pls,
    read_r,
    tuneclus,
)
from clustrd_py.cluster.results.base import with_fields
from parity import ParityError, Verdict, compare_saved

pytestmark = pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")

FILES = Path(__file__).parent / "files"
RESULTS, FITS, PLAIN = (FILES / name for name in ("results.RData", "fits.rds", "plain.RData"))
ARRESTS, IRIS, MTCARS = map(datasets.load, ("USArrests", "iris", "mtcars"))
CARS = MTCARS[["mpg", "disp", "hp", "wt", "qsec"]]
FEW = IRIS.iloc[::5]
CODED = {"method": "clusCA", "nstart": 3, "seed": 1}
GAPS = CARS.assign(hp=CARS.hp.mask(np.isin(np.arange(32), [2, 8])))


def model(**changes):
    arguments = {"data": CARS, "validation": "CV", "segments": 4, "jackknife": True, "seed": 1}
    return pls.plsr("mpg ~ .", 3, **arguments | changes)


def mixed(**changes):
    return cluspcamix(FEW, 3, 2, **{"method": "mixedFKM", "nstart": 3, "seed": 1} | changes)


def verdict(name, value, file=PLAIN, **options):
    report = compare_saved({name: value}, file, **options)
    assert report.ok == report.verdict.passes
    return report.verdict


def test_one_report_has_a_case_for_each_name_and_lists_the_rest():
    fit = model()
    ours = {
        "seg": cluspca(ARRESTS, 3, 2, nstart=5, seed=1),
        "model": fit,
        "errors": pls.RMSEP(fit),
        "means": IRIS.groupby("Species", as_index=False).mean(),
        "best_size": 2,
    }
    report = compare_saved(ours, RESULTS)
    report.assert_ok()
    assert [case.name for case in report.cases] == ["seg", "model", "errors", "means", "best.size"]
    assert {case.source for case in report.cases} == {"saved file"}
    assert [x.code for x in report.not_compared] == ["pca", "counts", "helper"]
    assert {"seg: obscoord", "model: validation.PRESS", "errors: val"} <= report.fields.keys()
    assert json.loads(report.to_json())["not_compared"][0]["code"] == "pca"
    assert "all 5 comparisons" in report.to_html()


def test_every_kind_of_result():
    folds = pls.cvsegments(32, 4, seed=2)
    again = pls.crossval(pls.pcr("mpg ~ scale(disp) + hp + wt", 2, data=CARS), folds)
    ours = {
        "tuned": tuneclus(FEW.iloc[:, :4], [3, 4], 2, dst="low", nstart=3, seed=1),
        "coded": tuneclus(MTCARS[["cyl", "gear", "carb"]].astype("category"), 3, 2, **CODED),
        "stable": local_bootclus(FEW.iloc[:, :4], 3, 2, nboot=2, nstart=3, seed=1, as_r=True),
        "tests": pls.jack_test(model()),
        "folds": folds,
        "old": model(),
        "validation": model().validation,
        "several": [again, {"size": 2}],
    }
    report = compare_saved(ours, FITS)
    assert [case.name for case in report.cases if not case.verdict.passes] == []
    assert "several: [[1]]$validation.pred" in report.fields
    assert {"nobj", "center"} <= report.cases[5].not_compared.keys()


def test_the_users_own_object_is_compared_and_no_refit():
    fit = cluspca(ARRESTS, 3, 2, nstart=5, seed=1)
    flipped = {name: -getattr(fit.arrays, name) for name in ("obscoord", "attcoord", "centroid")}
    assert verdict("seg", with_fields(fit, **flipped), RESULTS).passes
    for changes in ({"criterion": fit.criterion * 1.000001}, {"obscoord": flipped["obscoord"]}):
        assert verdict("seg", with_fields(fit, **changes), RESULTS) is Verdict.DIFFERENT


@pytest.mark.parametrize(
    "changes", [{"seed": 2}, {"scale": True}, {"data": CARS * 1.000001}, {"validation": "LOO"}]
)
@pytest.mark.filterwarnings("ignore:segments has no effect")
def test_another_call_differs(changes):
    assert verdict("model", model(**changes), RESULTS) is Verdict.DIFFERENT


def test_a_stream_leaves_a_model_its_reference():
    assert verdict("model", model(seed=RRandom(1)), RESULTS).passes
    assert verdict("model", model(seed=RRandom(2)), RESULTS) is Verdict.DIFFERENT


def test_where_r_is_wrong_the_reference_must_side_with_the_result():
    fit = mixed()
    assert verdict("mixed", fit, FITS) is Verdict.KNOWN
    assert verdict("mixed", with_fields(fit, differs_from_r=()), FITS) is Verdict.KNOWN
    assert verdict("mixed", with_fields(fit, criterion=1.0), FITS) is Verdict.DIFFERENT
    assert verdict("mixed", mixed(as_r=True), FITS).passes
    assert verdict("mixed", mixed(scale=False), FITS) is Verdict.DIFFERENT


@pytest.mark.parametrize("form", [lambda x: x, lambda x: dict(x.items())])
def test_known_differences_of_models(form):
    assert verdict("gappy", pls.nipals("mpg ~ .", 2, data=form(GAPS)), FITS) is Verdict.KNOWN
    assert verdict("powered", pls.cppls("mpg ~ .", 2, data=form(CARS)), FITS) is Verdict.KNOWN
    assert (
        verdict("gappy", pls.nipals("mpg ~ .", 2, data=form(GAPS * 2)), FITS) is Verdict.DIFFERENT
    )


def test_without_a_reference_a_difference_fails_and_asks_for_the_call():
    arguments = (FEW.iloc[:, :4], 3, 2), {"nboot": 2, "nstart": 3, "seed": 1}
    for ours in (
        {"mixed": mixed(seed=RRandom(1))},
        {"stable": local_bootclus(*arguments[0], **arguments[1])},
        {"gappy": pls.nipals("mpg ~ .", 2, data=GAPS, model=False)},
    ):
        report = compare_saved(ours | {"old": model()}, FITS)
        assert not report.ok
        assert report.verdict is Verdict.UNCHECKED
        assert "parity.call" in str(report)
    made = parity.call(local_bootclus, *arguments[0], **arguments[1])
    assert verdict("stable", made, FITS) is Verdict.KNOWN


def test_errors_take_their_reference_from_a_model_beside_them():
    other = model(seed=2)
    report = compare_saved({"model": other, "errors": pls.RMSEP(other)}, RESULTS)
    assert report.cases[1].verdict is Verdict.DIFFERENT
    errors = pls.RMSEP(model())
    edited = replace(errors, _values=errors.val.to_numpy() * 1.00001)
    assert not compare_saved({"model": model(), "errors": edited}, RESULTS).ok


def test_an_rds_file_is_one_object_or_a_named_list():
    file = FILES.parents[1] / "audit" / "files" / "rkm.rds"
    fit = read_r(file)
    assert compare_saved(fit, file).cases[0].name == "rkm"
    assert compare_saved(fit, file).ok
    assert compare_saved({"mine": fit}, file).ok
    assert compare_saved({"size": fit.size, "criterion": fit.criterion}, file).ok


ORDERS = pd.DataFrame(
    {
        "id": 3 * 10**9 + np.arange(1, 4),
        "day": [datetime.date(2024, 2, 28), datetime.date(2024, 2, 29), None],
        "at": pd.date_range("2024-06-01 10:00", periods=3, freq="s", tz="UTC"),
        "size": ["S", "L", "S"],
        "paid": [True, None, False],
        "sum": [1.5, np.nan, 1e6],
    }
)
FITTED = model().predict(ncomp=2)[:, 0, 0].to_pandas()
CROSSED = pd.crosstab(MTCARS.cyl, MTCARS.gear)
SAME = [
    ("orders", ORDERS),
    ("orders", ORDERS.assign(day=pd.to_datetime(ORDERS.day), size=ORDERS["size"].astype("str"))),
    ("orders", ORDERS.assign(size=pd.Categorical(ORDERS["size"], ["S", "L"]))),
    ("orders", ORDERS.to_dict("list")),
    ("heavy", MTCARS[MTCARS.wt > 5].iloc[:, :3]),
    ("heavy", MTCARS[MTCARS.wt > 5].iloc[:, :3].to_numpy()),
    ("flowers", IRIS.iloc[[50, 2], :2]),
    ("crossed", CROSSED),
    ("fitted", FITTED),
    ("fitted", FITTED.to_frame("mpg")),
    ("fitted", FITTED.tolist()),
    ("slopes", model().coef([1, 2, 3])),
    ("slopes", model().coef([1, 2, 3])[:, 0]),
    ("column", (CARS.wt - CARS.wt.mean()) / CARS.wt.std()),
    ("nothing", None),
    ("none", []),
    ("gap", None),
    ("title", "café"),
]
UNLIKE = [
    ("orders", ORDERS.assign(id=ORDERS.id + 1)),
    ("orders", ORDERS.assign(day=ORDERS.day.iloc[[1, 0, 2]].to_numpy())),
    ("orders", ORDERS.assign(at=ORDERS["at"].dt.tz_localize(None))),
    ("orders", ORDERS.assign(size=pd.Categorical(ORDERS["size"]))),
    ("orders", ORDERS.assign(paid=[True, False, False])),
    ("orders", ORDERS.drop(columns="sum")),
    ("orders", ORDERS.rename(columns={"sum": "total"})),
    ("orders", ORDERS.iloc[::-1]),
    ("orders", ORDERS.iloc[:0]),
    ("heavy", MTCARS[MTCARS.wt > 5].iloc[:, :3].rename(index=str.upper)),
    ("heavy", MTCARS[MTCARS.wt > 5].iloc[:, :3].T),
    ("crossed", CROSSED.rename(columns=lambda gear: int(gear) - 1)),
    ("fitted", FITTED.set_axis(FITTED.index[::-1])),
    ("fitted", FITTED.iloc[1:]),
    ("slopes", model().coef([1, 2, 3]).to_numpy().ravel()),
    ("groups", {}),
    ("groups", {"sise": [1]}),
    ("groups", [1, 2]),
    ("groups", CARS),
    ("title", model()),
    ("nothing", 0),
    ("none", [""]),
    ("gap", 0),
    ("title", "cafe"),
]


@pytest.mark.parametrize(("name", "ours"), SAME, ids=[name for name, _ in SAME])
def test_plain_objects_in_the_forms_that_python_gives_them(name, ours):
    assert verdict(name, ours) is Verdict.EQUAL


@pytest.mark.parametrize(("name", "ours"), UNLIKE, ids=[name for name, _ in UNLIKE])
def test_plain_objects_that_differ(name, ours):
    assert verdict(name, ours) is Verdict.DIFFERENT


def test_labels_in_another_order_are_matched_and_the_report_says_so():
    assert verdict("orders", ORDERS.iloc[:, ::-1]) is Verdict.ALIGNED
    assert verdict("flowers", IRIS.iloc[[2, 50], :2]) is Verdict.ALIGNED
    report = compare_saved({"counts": MTCARS.cyl.value_counts()}, RESULTS)
    assert report.fields["value"].detail == "entries in R's order"


def test_what_has_no_values_never_passes():
    assert not compare_saved({"helper": 1, "best.size": 2}, RESULTS).ok
    nested = pd.DataFrame({"a": [1, 2], "b": [list(range(1, 101)), 2]})
    assert verdict("nested", nested) is Verdict.UNCHECKED


def test_signs_and_rotations_are_shared_within_a_group():
    pca = read_r(RESULTS)["pca"]
    both, turn = ["pca$rotation", "pca$x"], np.linalg.qr(np.vander([1.0, 2, 3, 4]))[0]
    flipped = {name: pca[name] * [1, -1, 1, -1] for name in ("rotation", "x")}
    turned = {name: pca[name].to_numpy() @ turn for name in ("rotation", "x")}
    assert verdict("pca", flipped, RESULTS) is Verdict.DIFFERENT
    assert verdict("pca", flipped, RESULTS, signs=both) is Verdict.ALIGNED
    assert verdict("pca", turned, RESULTS, signs=both) is Verdict.DIFFERENT
    assert verdict("pca", turned, RESULTS, rotation=both) is Verdict.ALIGNED
    half = flipped | {"x": pca["x"]}
    assert verdict("pca", half, RESULTS, signs=both) is Verdict.DIFFERENT
    assert verdict("pca", half, RESULTS, signs=[[name] for name in both]) is Verdict.ALIGNED
    skipped = compare_saved({"pca": flipped}, RESULTS).not_compared
    assert "pca$sdev" in [row.code for row in skipped]


def test_labels_carry_their_centres():
    groups = read_r(PLAIN)["groups"]
    cluster = groups["cluster"] % 3
    ours = {"cluster": cluster, "centers": ARRESTS.groupby(cluster).mean()}
    labels = ["groups$cluster", "groups$centers"]
    assert verdict("groups", ours, labels=labels) is Verdict.ALIGNED
    assert verdict("groups", ours, labels=labels[0]) is Verdict.DIFFERENT


def test_limits_by_name():
    ours = {"fitted": FITTED * 1.0001, "centred": np.zeros(5)}
    assert compare_saved(ours, PLAIN).counts == {Verdict.DIFFERENT: 2}
    assert compare_saved(ours, PLAIN, tolerance={"fitted": 1e-3}, negligible={"centred": 1e-12})
    assert not compare_saved(ours, PLAIN, tolerance={"centred": 1e-3}, negligible=1e-12)


@pytest.mark.parametrize(
    ("ours", "options", "message"),
    [
        ({}, {}, "ours is empty"),
        (2, {}, "must be a dict"),
        ({"mean": 1}, {}, "nothing called 'mean'. Did you mean 'means'"),
        ({"best.size": 2, "best_size": 2}, {}, "twice"),
        ({"means": object()}, {}, "means: A value of type object"),
        ({"counts": [1]}, {"signs": "count"}, "Did you mean 'counts'"),
        ({"counts": [1]}, {"signs": True}, "signs must name objects"),
        ({"counts": [1]}, {"signs": "counts", "labels": "counts"}, "free already"),
        ({"model": model()}, {"tolerance": 0.1}, "for plain tables"),
    ],
)
def test_mistakes_are_named(ours, options, message):
    with pytest.raises(ParityError, match=message):
        compare_saved(ours, RESULTS, **options)


def test_a_file_that_cannot_be_read():
    with pytest.raises(DataError, match="Cannot read"):
        compare_saved({"x": 1}, FILES / "make.R")
