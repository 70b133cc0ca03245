"""The fits of clustrd come back whole, and are ordinary fits in R."""

import datetime
import warnings

import numpy as np
import pandas as pd
import pytest

from clustrd_py import clusmca, cluspcamix, read_r

from .examples import CLUSTERINGS, assert_same, clustering, flat

pytestmark = pytest.mark.filterwarnings("ignore::clustrd_py.RDifferenceWarning")
NEW = flat(15, seed=1)


@pytest.fixture(scope="module")
def fits():
    with warnings.catch_warnings(action="ignore"):
        return {name: clustering(name) for name in CLUSTERINGS}


@pytest.mark.parametrize("name", CLUSTERINGS)
def test_a_clustering_comes_back_whole(name, fits, again):
    fit = fits[name]
    back = again(fit)
    assert_same(back, fit)
    assert str(back.summary()) == str(fit.summary())
    assert_same(back.predict(NEW), fit.predict(NEW))
    back, fit = (getattr(x, "clusobjbest", x) for x in (back, fit))
    assert_same(back.predict(fit.odata), fit.predict(fit.odata))
    assert_same(back.transform(NEW), fit.transform(NEW))
    assert_same(vars(back.analysis)["given"], vars(fit.analysis)["given"])
    if len(fit.size) > 1:
        assert_same(*(x.stability(1, seed=1, n_jobs=1) for x in (back, fit)))


def test_the_data_keep_their_types(again):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {
            0: pd.cut(rng.normal(size=40), 3),
            "gaps": pd.Series(np.resize(["a", None, "b"], 40), dtype="string"),
            "objects": pd.Series(np.resize(np.array(["a", np.nan, "c"], object), 40), dtype=object),
            "flag": pd.array(np.resize([True, None, False, False], 40), "boolean"),
            "whole": pd.array(rng.integers(0, 3, 40), "Int8"),
            "single": rng.integers(0, 3, 40).astype(np.float32),
            "days": pd.Categorical(np.resize([datetime.date(2020, 1, d) for d in (1, 2)], 40)),
        }
    )
    for function in (clusmca, cluspcamix):
        fit = function(data, 3, 2, nstart=2, seed=1)
        back = again(fit)
        assert_same(back, fit)
        assert_same(back.predict(data), fit.predict(data))


@pytest.mark.needs_r("clustrd")
def test_r_prints_summarises_and_plots(fits, in_r):
    untidy = flat()[["f", "text", "count", "flag"]]
    fits = {name: fits[name] for name in ("RKM", "PCA", "PCAMIX", "MCA", "tuning")} | {
        "categories": clusmca(untidy, 3, 2, nstart=2, seed=1).named(["a", "b", "c"]),
        "mixed": cluspcamix(untidy.assign(y=flat()["y"]), 3, 2, nstart=2, seed=1),
    }
    code = """suppressMessages(library(clustrd))
    tried <- function(code) tryCatch({capture.output(code); TRUE}, error = conditionMessage)
    centres <- function(fit) as.matrix(fit$centroid)[fit$cluster, , drop = FALSE]
    out <- list(fits = fits, used = lapply(fits, function(fit) list(
      print = tried(print(fit)), summary = tried(summary(fit)), plot = tried(print(plot(fit))),
      described = length(fit$size) == 1 || isTRUE(tried(plot(fit, cludesc = TRUE))),
      text = capture.output(try(print(fit))), centres = centres(fit$clusobjbest %||% fit)
    )))"""
    found = read_r(in_r(code, fits=fits))
    assert_same(found["fits"], fits)
    faults = {}
    for name, fit in fits.items():
        used, best = found["used"][name], getattr(fit, "clusobjbest", fit)
        faults |= {
            (name, use): used[use]
            for use in ("print", "summary", "plot", "described")
            if used[use] is not True
        }
        if len(best.size) > 1:
            assert f"criterion value: {round(best.criterion, 4)}" in " ".join(used["text"])
            np.testing.assert_array_equal(used["centres"], best.fitted())
    assert faults == {}


@pytest.mark.needs_r
def test_an_edited_clustering_is_not_taken_for_the_one_written(fits, in_r):
    path = in_r("out <- fit; out$cluster[7] <- out$cluster[7] %% 3L + 1L", fit=fits["RKM"])
    with pytest.warns(UserWarning, match="edited since, in 'cluster'|does not follow") as caught:
        edited = read_r(path)
    assert len(caught) == 2
    assert edited.seed is None
    assert (edited.cluster != fits["RKM"].cluster).sum() == 1
