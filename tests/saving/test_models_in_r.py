"""In R with only pls, our models predict, summarise and plot, and give our numbers."""

import warnings

import numpy as np
import pandas as pd
import pytest

from clustrd_py import pls, read_r

from .examples import MODELS, assert_same, model, table

pytestmark = pytest.mark.needs_r("pls")
NEW = table(12, seed=1)
ROWLESS = ["msc", "two responses", "excluded"]
SCRIPT = """
library(pls)
# Neither these nor a session's own contrasts may change a prediction.
options(contrasts = c("contr.sum", "contr.helmert"))
snv <- savgol <- detrend <- scale <- function(...) stop("not ours")
tried <- function(code) tryCatch(code, error = conditionMessage)
one <- droplevels(new[2, ])
one$f <- as.character(one$f)
one$NIR <- one$NIR[, 14:1, drop = FALSE]
use <- function(fit) list(
  all = tried(predict(fit, new)),
  one = tried(predict(fit, one)),
  scores = tried(predict(fit, new, type = "scores")),
  errors = tried(RMSEP(fit, "all", newdata = new, intercept = FALSE)$val),
  R2 = tried(R2(fit, "train")$val),
  summary = tried(capture.output(summary(fit))),
  plots = tried({
    capture.output(print(fit))
    for (type in c("validation", "coefficients", "loadings")) plot(fit, type)
    plot(fit, newdata = new)
    if (!anyNA(fit$scores)) for (type in c("prediction", "scores", "biplot")) plot(fit, type)
    TRUE
  })
)
out <- list(used = lapply(fits, use), fits = fits)
options(contrasts = c("contr.treatment", "contr.poly"))
refit <- function(fit) tried(update(fit, data = data, validation = "none")$coefficients)
out$refitted <- lapply(fits[refitted], refit)
"""
REFITTED = ["simpls", "two responses", "divisors", "factors", "interactions", "nested", "subset"]


@pytest.fixture(scope="module")
def fits():
    with warnings.catch_warnings(action="ignore"):
        rowless = {f"{name}, no rows": model(name, model=False) for name in ROWLESS}
        return {name: model(name) for name in MODELS} | rowless


@pytest.fixture(scope="module")
def answers(fits, in_r):
    with warnings.catch_warnings(action="error"):
        return read_r(in_r(SCRIPT, fits=fits, new=NEW, data=table(), refitted=np.array(REFITTED)))


def close(theirs, ours):
    assert not isinstance(theirs, str), theirs
    np.testing.assert_allclose(np.asarray(theirs), np.asarray(ours), rtol=1e-9, atol=1e-9)


def words(lines):
    return " ".join(lines).split()


@pytest.mark.parametrize("name", [*MODELS, *(f"{name}, no rows" for name in ROWLESS)])
def test_r_gives_our_numbers(name, fits, answers):
    fit, found = fits[name], answers["used"][name]
    close(found["all"], fit.predict(NEW))
    close(found["one"], fit.predict(NEW.iloc[[1]]))
    close(found["scores"], fit.predict(NEW, type="scores"))
    # With no components, R tests another mean than ours in a model that is weighted or uncentred.
    close(found["errors"], pls.RMSEP(fit, "all", NEW, intercept=False).val)
    assert found["plots"] is True
    ours = str(fit.summary()).partition("\nDiffers from R")[0]
    if "no rows" in name:
        assert np.isnan(found["R2"]).all()
        assert words(found["summary"])[:25] == ours.split()[:25]
    else:
        close(found["R2"], pls.R2(fit, "train").val)
        assert words(found["summary"])[: len(ours.split())] == ours.split()


@pytest.mark.parametrize("name", MODELS)
def test_a_model_that_r_has_used_and_saved_is_unedited(name, fits, answers):
    assert_same(answers["fits"][name], fits[name])


@pytest.mark.parametrize("name", REFITTED)
def test_r_can_repeat_the_call(name, fits, answers):
    close(answers["refitted"][name], fits[name].coefficients)
    assert list(answers["refitted"][name]["dim_0"]) == list(fits[name].dimnames.predictor)


@pytest.mark.filterwarnings("ignore::clustrd_py.RDifferenceWarning")
def test_formulas_that_r_codes_wrongly_or_not_at_all(in_r):
    data = table(90).assign(many=pd.Categorical(np.arange(90) % 30, ordered=True), same="only")
    terms = "many + a", "same + f + a - 1", "I(NIR * scale(b)) + I(NIR > 2) + as.numeric(text)"
    fits = [pls.plsr(f"y ~ {x}", 2, data=data) for x in terms]
    code = "out <- lapply(fits, function(fit) list(predict(fit, data), predict(fit, comps = 2)))"
    for fit, found in zip(fits, read_r(in_r(code, fits=fits, data=data)), strict=True):
        close(found[0], fit.predict(data))
        close(found[1], fit.predict(comps=2))


def test_small_results_have_their_classes(in_r):
    fit, spectra = model("two responses"), table()["NIR"]
    objects = {"errors": pls.RMSEP(fit), "test": pls.jack_test(fit), "new": NEW["NIR"].to_numpy()}
    objects |= {"m": pls.msc(spectra), "s": pls.stdize(spectra), "folds": fit.validation.segments}
    code = """library(pls); plot(errors)
    out <- list(capture.output(errors), capture.output(test), unclass(predict(m, new)),
                unclass(predict(s, new)), folds[[1]])"""
    found = read_r(in_r(code, **objects))
    assert words(found[0]) == repr(objects["errors"]).split()
    assert words(found[1])[:60] == repr(objects["test"]).split()[:60]
    close(found[2], objects["m"].predict(NEW["NIR"]))
    close(found[3], objects["s"].predict(NEW["NIR"]))
    close(found[4], objects["folds"][0] + 1)


def test_an_edited_model_is_not_taken_for_the_one_written(in_r):
    fit = model("poly")
    code = """library(pls); out <- list(fit, fit, fit, fit)
    out[[1]]$coefficients[2, 1, 3] <- 0
    out[[2]]$validation$PRESS0[] <- 1
    out[[3]]$note <- "checked"
    attr(out[[4]]$terms, "predvars")[[3]]$coefs$alpha[1] <- 0"""
    with pytest.warns(UserWarning, match="edited since") as caught:
        edited = read_r(in_r(code, fit=fit))
    names = [str(warning.message).split("'")[1] for warning in caught]
    assert names == ["coefficients", "validation", "note", "terms"]
    assert [x.seed for x in edited] == [None] * 4
    assert edited[0].coefficients[1, 0, 2] == 0
    assert edited[1].validation.PRESS0.item() == 1
    close(edited[2].coefficients, fit.coefficients)
