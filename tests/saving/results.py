"""One result of every public class, and the things that each can do.

``python -m tests.saving.results`` adds a file for each that tests/saving/files lacks.
"""

import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import clustrd_py
from clustrd_py import Partition, evaluation, pls, tandem, write_r
from clustrd_py.rfiles.results.record import FORMAT_VERSION

from .examples import CATEGORIES, MIXED, NUMBERS, flat, shown, table

FILES = Path(__file__).with_name("files")
SMALL, FLAT = table(24), flat(24)
NEW, NEW_FLAT = table(5, seed=1), flat(5, seed=1)
COUNTS = (FLAT[NUMBERS].abs() * 9 + 1).round()
FEW = {"nstart": 2, "seed": 1}
ONE_JOB = {"seed": 1, "n_jobs": 1}


def _model(**changes):
    options = {"validation": "CV", "segments": 3, "jackknife": True, "seed": 1} | changes
    formula = "y ~ stdize(savgol(detrend(msc(snv(NIR))))[, 1:3]) + poly(a, 2) + as.numeric(o) * f"
    return pls.plsr(formula, 2, data=SMALL, **options)


def _plain():
    return pls.plsr("y ~ a + b + count + z", 2, data=FLAT, scale=True)


def _from_r(name):
    return clustrd_py.read_r(FILES.parents[1] / "audit" / "files" / f"{name}.rds")


def _rkm():
    return clustrd_py.cluspca(FLAT[NUMBERS], 3, 2, **FEW)


def _pca():
    return tandem.PCA(FLAT[[*NUMBERS, "f"]], ncp=2, quali_sup="f", ind_sup=[0], quanti_sup="z")


MAKERS = {
    "mvr": _model,
    "mvr-without-rows": lambda: _model(model=False),
    "mvr-of-columns": _plain,
    "mvr-from-r": lambda: _from_r("crossval-msc"),
    "mvr-with-contrasts": lambda: _from_r("levels")["models"]["contr.sum"]["fit"],
    "plsda": lambda: pls.plsda("text ~ a + b", 2, data=FLAT),
    "fit": lambda: pls.cppls_fit(FLAT[["a", "b"]], FLAT["y"], 2),
    "stripped-fit": lambda: pls.simpls_fit(FLAT[["a", "b"]], FLAT["y"], 2, stripped=True),
    "validation": lambda: _model().validation,
    "segments": lambda: pls.fac2seg(FLAT["f"]),
    "msc": lambda: pls.msc(SMALL["NIR"].iloc[:4]),
    "stdize": lambda: pls.stdize(SMALL["NIR"].iloc[:4], scale=False),
    "RMSEP": lambda: pls.RMSEP(_model()),
    "mvrValstats": lambda: pls.mvrValstats(_model(), "CV"),
    "jack_test": lambda: pls.jack_test(_model()),
    "notation": lambda: _plain().notation("mevik"),
    "diagnostics": lambda: _plain().diagnostics(),
    "metrics": lambda: _plain().metrics(NEW_FLAT),
    "kennard_stone": lambda: pls.kennard_stone(FLAT[NUMBERS], 5),
    "resample": lambda: pls.resample(_plain(), 40, **ONE_JOB),
    "double_cv": lambda: pls.double_cv(_plain(), repl=2, segments0=2, segments=3, **ONE_JOB),
    "permutation_test": lambda: pls.permutation_test(_plain(), 9, **ONE_JOB),
    "cluspca": lambda: _rkm().named(["Ünal", "b", "c"]),
    "clusmca": lambda: clustrd_py.clusmca(FLAT[CATEGORIES], 3, 2, **FEW),
    "cluspcamix": lambda: clustrd_py.cluspcamix(FLAT[MIXED], 3, 2, **FEW),
    "tuneclus": lambda: clustrd_py.tuneclus(FLAT[NUMBERS], [2, 3], 1, **FEW),
    "global_bootclus": lambda: clustrd_py.global_bootclus(FLAT[NUMBERS], [2, 3], nboot=2, **FEW),
    "local_bootclus": lambda: clustrd_py.local_bootclus(FLAT[NUMBERS], 2, nboot=2, **FEW),
    "stability": lambda: _rkm().stability(2, **ONE_JOB),
    "describe": lambda: _rkm().describe(FLAT[MIXED]),
    "catdes": lambda: tandem.catdes(FLAT[MIXED], "f", proba=0.9),
    "silhouette": lambda: evaluation.silhouette(_rkm()),
    "elbow": lambda: evaluation.elbow(FLAT[NUMBERS], k_max=3, seed=1),
    "clusGap": lambda: evaluation.clusGap(FLAT[NUMBERS], K_max=3, B=3, **ONE_JOB),
    "hopkins": lambda: evaluation.hopkins(FLAT[NUMBERS], 5, seed=1),
    "compare_methods": lambda: clustrd_py.compare_methods(FLAT[NUMBERS], 3, nboot=1, **ONE_JOB),
    "cmeans": lambda: clustrd_py.cmeans(FLAT[NUMBERS], 2, seed=1),
    "fuzzyclus": lambda: clustrd_py.fuzzyclus(FLAT[MIXED], 3, 2, **FEW),
    "poLCA": lambda: clustrd_py.poLCA("cbind(f, text, flag) ~ 1", FLAT, 2, seed=1),
    "tuneLCA": lambda: clustrd_py.tuneLCA("cbind(f, text, flag) ~ 1", FLAT, [1, 2], seed=1),
    "PCA": _pca,
    "points": lambda: _pca().predict(NEW_FLAT),
    "CA": lambda: tandem.CA(COUNTS, ncp=2),
    "MCA": lambda: tandem.MCA(FLAT[CATEGORIES], ncp=2),
    "FAMD": lambda: tandem.FAMD(FLAT[MIXED], ncp=2),
    "HCPC": lambda: tandem.HCPC(_pca(), 3),
    "HCPC-of-counts": lambda: tandem.HCPC(tandem.CA(COUNTS, ncp=2), 3),
    "catdes-of-counts": lambda: (
        tandem.HCPC(tandem.CA(COUNTS.assign(f=FLAT["f"]), ncp=2, quali_sup="f"), 3).desc_var
    ),
    "svd": lambda: _pca().svd,
    "settings": lambda: _pca().call,
    "tree": lambda: tandem.HCPC(_pca(), 3).tree,
    "FactoClass": lambda: tandem.FactoClass(FLAT[NUMBERS], "pca", nfcl=2, k_clust=3),
}


@cache
def result(name):
    with warnings.catch_warnings(action="ignore"):
        return MAKERS[name]()


def uses(name, found, refit=True):
    """What a result gives when it is put to work."""
    done = {"text": str(found).partition("Call:")[0]}
    new = {"msc": NEW["NIR"], "stdize": NEW["NIR"], "CA": COUNTS, "HCPC-of-counts": COUNTS}
    new |= {"mvr-from-r": None, "mvr-with-contrasts": None}
    if hasattr(found, "predict"):
        done["predict"] = found.predict(new.get(name, NEW if name.startswith("mvr") else NEW_FLAT))
    if refit and isinstance(found, Partition):
        done["describe"] = found.describe().table
        done["stability"] = found.stability(1, **ONE_JOB).Jaccard
    return done


def plain(value):
    """The numbers in a value as a flat array, or None if it holds other things."""
    if isinstance(value, pd.Series) and isinstance(value.dtype, pd.CategoricalDtype):
        value = value.cat.codes
    value = getattr(value, "coord", value)
    is_array = isinstance(value, int | float | np.ndarray) or hasattr(value, "to_numpy")
    array = np.ravel(value) if is_array else np.array([""])
    return array.astype(float) if array.dtype.kind in "fiub" else None


def answers(name, found):
    """The numbers that a result shows and predicts."""
    values = shown(found) if type(found).__name__ != "Notation" else dict(found)
    values |= {"(itself)": found, "(predict)": uses(name, found, refit=False).get("predict")}
    return {key: x for key, value in values.items() if (x := plain(value)) is not None and x.size}


if __name__ == "__main__":
    for name in MAKERS:
        if not (path := FILES / f"{name}-{FORMAT_VERSION}.rds").exists():
            write_r(path, found := result(name))
            found = clustrd_py.read_r(path) if name == "mvr-without-rows" else found
            write_r(path, {"result": found, "answers": answers(name, found)})
