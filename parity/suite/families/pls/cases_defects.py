"""A case for each difference from R that the other cases do not reach."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from clustrd_py import pls
from parity.extend import Call, Case, call, dataset, generated
from parity.suite.families.pls import data
from parity.suite.families.pls.data import CUBE, MIXED, NEW_ONE, ONE, SEVERAL, SPECTRA, with_gaps


def cases() -> Iterator[Case]:
    yield from (Case(f"defects/{name}", made) for name, made in _detected().items())
    for name, (ours, instead) in _asked_another_way().items():
        yield Case(f"defects/{name}", ours, r_instead=(name.split("-")[0], instead))
    validated = {"data": ONE, "validation": "CV"}
    for name, made in {
        "P23": call(pls.cvsegments, 10, 7, nrep=2, type="interleaved"),
        "P24-gap": call(pls.plsr, "y ~ X", 2, segments=[[0, 1, 2], [3, 4]], **validated),
        "P24-overlap": call(
            pls.plsr, "y ~ X", 2, segments=[[*range(7)], [*range(5, 12)]], **validated
        ),
    }.items():
        words = "Cannot split 5 runs" if name == "P23" else "must be a partition"
        yield Case(f"defects/{name}", made, refused=words)


def _detected() -> dict[str, Call]:
    gappy = with_gaps(ONE, (0, 0), (3, 2), (8, 1))
    with_x_gaps = call(pls.nipals, "y ~ X", 3, data=gappy)
    with_y_gaps = with_gaps(ONE, (0, 4), (5, 4))
    constant = MIXED.map("a constant", lambda table: table.assign(k=3.0))
    rare = MIXED.map("one k", lambda table: table.assign(k=1.0 * (np.arange(len(table)) == 4)))
    tiny = ONE.map("tiny X", lambda table: table.assign(X=table["X"] * 2.0**-40))
    tied, cars = generated(data.close_call), dataset("mtcars")
    few = cars.map("three predictors", lambda table: table[["mpg", "wt", "hp", "qsec"]])
    one_column = generated(data.table, 1, 6, 1, 1)
    loo = call(pls.plsr, "y ~ X", 3, data=ONE, validation="LOO")
    return {
        "P1": call(pls.nipals, "Y ~ X", 2, data=SEVERAL).then("fitted"),
        "P2": call(pls.nipals, "y ~ X", 2, data=gappy, validation="LOO", scale=True),
        "P3": call(pls.nipals, "y ~ X", 2, data=ONE).then("predict", with_gaps(NEW_ONE, (1, 1))),
        "P4": call(pls.nipalspcr, "y ~ X", 2, data=gappy),
        "P5": call(pls.nipals, "y ~ X", 2, data=with_y_gaps, validation="LOO").then(
            pls.RMSEP, "all"
        ),
        "P6": with_x_gaps.then("coef", 1),
        "P7": with_x_gaps.then(pls.crossval, 4, "consecutive"),
        "P66": call(pls.plsr, "y ~ (a > 0) + pos", 1, data=MIXED).then("update", ". ~ . + k"),
        "P8": call(pls.nipalspcr, "y ~ X", 2, data=ONE).then("update", ncomp=3),
        "P9": call(pls.nipalspcr, "y ~ .", 2, data=generated(data.cube, stretch=True)),
        "P10": call(pls.nipals, "y ~ X", 3, data=tiny),
        "P11": call(pls.nipals, "y ~ .", data=CUBE),
        **{
            f"P14-{method}": call(pls.mvr, "y ~ . + I(a + b)", data=CUBE, method=method)
            for method in ("kernelpls", "widekernelpls", "simpls", "oscorespls", "cppls")
        },
        # The plain cube has tied singular values, among which LAPACK's build would choose.
        "P14-svdpc": call(pls.pcr, "y ~ . + I(a + b)", data=generated(data.cube, stretch=True)),
        "P15": call(pls.plsr, "cbind(a, w = 5 * b) ~ I(a) + b + c", 1, data=CUBE, method="wide"),
        "P17": call(pls.plsr, "y ~ a + k + pos", 2, data=constant, scale=True),
        "P17-fold": call(pls.plsr, "y ~ a + k + pos", 2, data=rare, scale=True, validation="LOO"),
        "P18": call(pls.plsr, "y ~ X", 2, data=ONE, scale=True, x=True).then(
            "predict", comps=[1, 2]
        ),
        "P19": call(pls.plsr, "y ~ msc(X)", 2, data=SPECTRA).then(
            pls.RMSEP, newdata=data.NEW_SPECTRA
        ),
        "P20": call(pls.cvsegments, 10, length_seg=6, type="consecutive"),
        "P22-single": call(pls.cvsegments, 6, 6, stratify=[1, 2] * 3, seed=1),
        "P22-zero": call(pls.cvsegments, 8, 2, type="interleaved", stratify=[0, 1] * 4),
        "P23-factor": call(
            pls.cvsegments, 6, 3, type="inter", stratify=pd.Categorical([*"ab"] * 3)
        ),
        "P24-unused": call(pls.fac2seg, pd.Categorical([*"abab"], [*"acb"])),
        "P25": call(pls.plsr, "y ~ X", 2, data=ONE).then(pls.crossval, 3, jackknife=True, seed=1),
        "P26": call(pls.plsr, "y ~ X", 2, data=ONE, subset="train").then(pls.crossval, 3, seed=1),
        "P27": call(pls.cppls, "y ~ X", 2, data=ONE, weights="w", subset="train"),
        "P28": call(pls.cppls, "Y ~ X", 3, data=SEVERAL).then(pls.Yscores),
        "P29": call(pls.pcr, "y ~ X", 3, data=ONE, validation="LOO").then(pls.scores, "CV"),
        "P30": loo.then("update", subset=[*range(3, 12)]).then(pls.scores, "CV"),
        "P31": call(pls.plsr, "y ~ msc(X)", 2, data=SPECTRA, validation="LOO").then(
            pls.scores, "CV"
        ),
        "P36": call(pls.pcr, "Y ~ X", data=SEVERAL).then("vcov", 2),
        "P37": call(pls.plsr, "y ~ w", data=ONE, validation="LOO", jackknife=True).then(
            pls.jack_test
        ),
        "P38": loo.then(pls.RMSEP).then("as_data_frame"),
        "P39": call(pls.mvr, "Y ~ X", 1, data=SEVERAL, validation="LOO")
        .then(pls.RMSEP)
        .then("as_data_frame"),
        "P44": call(pls.plsr, "y ~ X", 2, data=ONE, center=False).then(pls.RMSEP, newdata=NEW_ONE),
        "P51": call(pls.plsr, "y ~ X", data=one_column).then(pls.prednames),
        "P53": call(pls.nipalspcr, "y ~ I(a * 1e6) + I(b.c * 1e3) + I(pos / 1e4)", data=MIXED),
        "P54": call(pls.cppls, "y ~ X", 2, data=data.WIDE, scale=True, lower=0, upper=0),
        "P55": call(pls.plsr, "y ~ I(X + 1e4)", data=ONE, center=False, method="widekernelpls"),
        "P45": call(pls.plsr, "y ~ I(X + 1e3)", data=ONE, center=False, method="simpls"),
        **{
            f"P61-{method}": call(
                pls.mvr,
                f"{y} ~ X",
                data=generated(data.stamped, 1, 12, m),
                method=method,
                validation="LOO",
            )
            for method, y, m in (
                ("kernelpls", "y", 1),
                ("oscorespls", "y", 1),
                ("svdpc", "y", 1),
                ("cppls", "Y", 2),
            )
        },
        "P62-oscorespls": call(pls.plsr, "cbind(r, s) ~ u + v + c", 1, data=tied, method="oscores"),
        "P62-nipalspc": call(pls.nipalspcr, "y ~ u + v + c", 1, data=tied),
        "P58": call(pls.plsr, "y ~ o", 1, data=generated(data.graded, 24)).then("coef"),
        "P14-cars": call(
            pls.plsr, "mpg ~ .", data=few.map("a sum", lambda d: d.assign(s=d.wt + d.hp))
        ),
        "P17-cars": call(
            pls.plsr,
            "mpg ~ .",
            2,
            data=few.map("a constant", lambda d: d.assign(k=1.0)),
            scale=True,
        ),
        "P27-added": call(pls.cppls, "mpg ~ .", 2, data=cars, Y_add="disp"),
        "P45-cars": call(pls.plsr, "mpg ~ .", data=cars, method="simpls"),
        "P52": call(pls.plsr, "stdize(Y) ~ X", 2, data=SEVERAL).then(pls.crossval, 3, seed=1),
        "P63": loo.then("coef", [0, 1]),
        "P63-intercept": loo.then("coef", 0, intercept=True),
        "P63-predicted": loo.then("predict", NEW_ONE, ncomp=0),
        "P64-stops": call(pls.plsr, "y ~ a + scale(k) + pos", 2, data=constant),
        "P64-nipals": call(pls.nipals, "y ~ a + scale(k) + pos", 2, data=constant),
        "P65": call(pls.plsr, "y ~ a + s + pos", 2, data=MIXED, subset='s == "a"'),
    }


def _asked_another_way() -> dict[str, tuple[Call, Call]]:
    def fit(formula: str, table: object = SPECTRA, **more: object) -> Call:
        return call(pls.plsr, formula, 2, data=table, **more)

    def predicted(formula: str) -> Call:
        return fit(formula).then("predict", data.NEW_SPECTRA)

    gappy = with_gaps(data.LONG, (2, 5))
    backwards = NEW_ONE.map("columns reversed", lambda table: table.iloc[:, ::-1])
    recoded = data.NEW_MIXED.map(
        "levels reversed", lambda table: table.assign(f=table.f.cat.reorder_categories([*"wuv"]))
    )
    by_level, loo = fit("y ~ a + f", MIXED), {"validation": "LOO"}
    as_dict = ONE.map("as a dict", lambda table: {k: table[k].to_numpy() for k in "yX"})
    weights = 1 + np.arange(12) % 3
    repeated = SEVERAL.map("rows repeated", lambda table: table.iloc[np.arange(12).repeat(weights)])
    constant = MIXED.map("a constant", lambda table: table.assign(k=3.0))
    holed = with_gaps(NEW_ONE, (1, 1))
    filled = holed.map("the training mean", lambda table: table.fillna(ONE.value.mean()))
    tiny = ONE.map("tiny X", lambda table: table.assign(X=table["X"] * 2.0**-40))
    stamped = generated(data.stamped, 1, 12, 1)
    standardised = {"data": stamped, "scale": True, **loo}
    stretched, tied = generated(data.cube, stretch=True), generated(data.close_call)
    nipals, of_several = (
        call(pls.nipals, "y ~ X", 2, data=ONE),
        call(pls.nipals, "Y ~ X", 2, data=SEVERAL),
    )
    weak_first = "cbind(a, w = 5 * b) ~ I(a) + b + c"
    return {
        "P1-predicted": (of_several.then("fitted"), of_several.then("predict", SEVERAL)),
        "P3-filled": (nipals.then("predict", holed), nipals.then("predict", filled)),
        "P8-refitted": (
            call(pls.nipalspcr, "y ~ X", 2, data=ONE).then("update", ncomp=3),
            call(pls.nipalspcr, "y ~ X", 3, data=ONE),
        ),
        "P9-by-svd": (
            call(pls.nipalspcr, "y ~ .", 2, data=stretched).then("coef", [1, 2]),
            call(pls.pcr, "y ~ .", 2, data=stretched).then("coef", [1, 2]),
        ),
        "P10-rescaled": (
            call(pls.nipals, "y ~ X", 3, data=tiny).then("fitted"),
            call(pls.nipals, "y ~ X", 3, data=ONE).then("fitted"),
        ),
        "P13-repeated": (
            call(pls.cppls, "Y ~ X", 3, data=SEVERAL, weights=weights).then("predict", SEVERAL),
            call(pls.cppls, "Y ~ X", 3, data=repeated).then("predict", SEVERAL),
        ),
        "P14-at-the-rank": (
            call(pls.pcr, "y ~ a + pos + I(a + pos)", data=MIXED).then("predict", comps=[1, 2, 3]),
            fit("y ~ a + pos", MIXED).then("predict", comps=[1, 2]),
        ),
        "P15-by-kernel": (
            call(pls.plsr, weak_first, 1, data=CUBE, method="wide").then("coef"),
            call(pls.plsr, weak_first, 1, data=CUBE).then("coef"),
        ),
        "P17-left-out": (
            fit("y ~ a + k + pos", constant, scale=True, **loo).then(pls.RMSEP, "all"),
            fit("y ~ a + pos", constant, scale=True, **loo).then(pls.RMSEP, "all"),
        ),
        "P18-not-kept": (
            fit("y ~ X", ONE, scale=True, x=True).then("predict", comps=[1, 2]),
            fit("y ~ X", ONE, scale=True).then("predict", comps=[1, 2]),
        ),
        "P25-built-in": (
            fit("y ~ X", ONE).then(pls.crossval, 3, jackknife=True, seed=1),
            fit("y ~ X", ONE, validation="CV", segments=3, jackknife=True, seed=1),
        ),
        "P61-scaled": (  # at full rank, scaling changes nothing but the rounding
            call(pls.plsr, "y ~ X", data=stamped, **loo).then(pls.RMSEP, "all", ncomp=4),
            call(pls.plsr, "y ~ X", **standardised).then(pls.RMSEP, "all", ncomp=4),
        ),
        "P62-by-kernel": (
            call(pls.plsr, "cbind(r, s) ~ u + v + c", 1, data=tied, method="oscores").then("coef"),
            call(pls.plsr, "cbind(r, s) ~ u + v + c", 1, data=tied).then("coef"),
        ),
        "P34": (
            fit("y ~ X", data.LONG, y=True, **loo).then(pls.selectNcomp, seed=1),
            fit("y ~ X", data.LONG, **loo).then(pls.selectNcomp, seed=1),
        ),
        "P35": (
            fit("y ~ X", gappy, na_action="exclude", **loo).then(pls.selectNcomp, "onesigma"),
            fit("y ~ X", gappy, **loo).then(pls.selectNcomp, "onesigma"),
        ),
        "P40": (
            fit("y ~ X", ONE).then("predict", backwards),
            fit("y ~ X", ONE).then("predict", NEW_ONE),
        ),
        "P41": (by_level.then("predict", recoded), by_level.then("predict", data.NEW_MIXED)),
        "P42": (predicted("y ~ pls::msc(X)"), predicted("y ~ msc(X)")),
        "P43": (predicted("y ~ stdize(X, TRUE, FALSE)"), predicted("y ~ stdize(X, scale = FALSE)")),
        "P46": (
            fit("y ~ X", ONE, subset=[*range(9)]).then("summary"),
            fit("y ~ X", data.rows(ONE, 0, 9)).then("summary"),
        ),
        "P47": (fit("y ~ X", as_dict).then("summary"), fit("y ~ X", ONE).then("summary")),
    }
