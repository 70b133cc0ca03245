"""pls beside R, ikpls, scikit-learn and pls4all.

Our time is the whole call, up to a labelled public result. The peers start from arrays, and each
is timed at all of its settings that can be the quickest.
"""

import contextlib
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from importlib.util import find_spec
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measure import InR, Peer, Work, relative_error
from clustrd_py import pls
from clustrd_py.estimators import PLSR

LARGE_FITS, SMALL_FITS, OTHER_FITS = "pls large fits", "pls small fits", "pls other fits"
LOO, WIDE_FOLDS, TALL_FOLDS = "pls LOO", "pls wide folds", "pls tall folds"
METHODS, RESULTS, LOOK_UPS = "pls methods", "pls results", "pls look-ups"


@dataclass
class Data:
    """Spectra-like predictors: thirty sources of falling size, and noise."""

    n: int
    p: int
    m: int
    ncomp: int
    seed: int = 1

    @cached_property
    def arrays(self) -> dict[str, np.ndarray]:
        rng = np.random.default_rng(self.seed)
        sources = rng.normal(size=(self.n, 30)) * 0.85 ** np.arange(30)
        X = sources @ rng.normal(size=(30, self.p)) + 0.3 * rng.normal(size=(self.n, self.p))
        X += 5 + 9 * np.sin(np.linspace(0, 9, self.p))
        Y = sources @ rng.normal(size=(30, self.m)) + rng.normal(size=(self.n, self.m))
        return {"X": X, "Y": Y}

    @cached_property
    def table(self) -> pd.DataFrame:
        keys = [(name, j) for name, block in self.arrays.items() for j in range(block.shape[1])]
        return pd.DataFrame(np.hstack([*self.arrays.values()]), columns=pd.Index(keys))

    def model(self, **given: Any) -> pls.Mvr:
        return pls.mvr("Y ~ X", self.ncomp, data=self.table, **given)

    def model_in_r(self, **given: Any) -> str:
        return f"mvr({', '.join(['Y ~ X', str(self.ncomp), 'data = data', *_in_r(given)])})"

    def work(
        self,
        group: str,
        name: str,
        ours: Callable[[], Any],
        r: str | None,
        setup: str = "NULL",
        peers: list[Peer] | None = None,
    ) -> Work:
        label = f"{name}, {self.n:,} x {self.p:,}, {self.m}"
        in_r = InR("pls", r, setup) if r else None
        return Work(group, label, self.table, ours, in_r, peers or ())


def works() -> Iterator[Work]:
    spectra, tall, wide = Data(60, 401, 1, 10), Data(100_000, 200, 5, 20), Data(500, 2_000, 1, 20)
    for data in (spectra, Data(1_000, 300, 1, 15)):
        yield from fits(SMALL_FITS, data, with_r=True)
    yield from fits(LARGE_FITS, tall)
    yield from fits(LARGE_FITS, Data(200, 20_000, 1, 15), with_r=True)
    for data in (
        Data(40_000, 150, 3, 15),
        Data(20_000, 50, 1, 10),
        wide,
        Data(2_000, 2_000, 1, 10),
    ):
        yield from fits(LARGE_FITS, data)
    for data in (Data(30, 8, 1, 4), spectra, tall):
        yield from other_fits(data)
    for more in ({}, {"scale": True}, {"jackknife": True}):
        yield validated(LOO, spectra, None, **more)
        yield validated(WIDE_FOLDS, wide, 10, with_r=not more, **more)
    yield validated(LOO, Data(60, 401, 3, 10), None)
    yield validated(WIDE_FOLDS, Data(500, 2_000, 3, 20), 10, with_r=False)
    yield validated(WIDE_FOLDS, Data(200, 20_000, 1, 15), 10, with_r=False)
    yield validated(LOO, wide, None, with_r=False)
    yield validated(LOO, Data(5_000, 200, 1, 20), None, with_r=False)
    yield validated(TALL_FOLDS, tall, 10, with_r=False)
    yield validated(TALL_FOLDS, Data(20_000, 100, 1, 15), 10, scale=True)
    several = Data(200, 50, 3, 5)
    for data in (Data(30, 8, 2, 3), several, Data(3_000, 30, 1, 4), Data(40, 800, 1, 4)):
        yield from methods(data)
        yield from results(data)


def fits(group: str, data: Data, *, with_r: bool = False) -> Iterator[Work]:
    """Each gives the coefficients: ``plsr`` of every model size, and ``PLSR`` of the largest."""
    (X, Y), ncomp = data.arrays.values(), data.ncomp
    peers = list(_fitting_peers(X, Y, ncomp))
    r = f"{data.model_in_r()}$coefficients" if with_r else None
    fit = partial(pls.plsr, "Y ~ X", ncomp, data=data.table)
    yield data.work(group, "plsr", lambda: fit().coefficients, r, peers=peers)
    yield data.work(group, "PLSR", lambda: PLSR(ncomp).fit(X, Y).coef_.T, None, peers=peers)


def other_fits(data: Data) -> Iterator[Work]:
    (X, Y), ncomp = data.arrays.values(), data.ncomp
    peers = list(_fitting_peers(X, Y, ncomp))
    columns = data.table.set_axis([f"{name}{j}" for name, j in data.table.columns], axis=1)
    dotted = f"cbind({', '.join(columns.columns[data.p :])}) ~ ."
    calls = {
        "plsr from columns": lambda: pls.plsr(dotted, ncomp, data=columns).coefficients,
        "plsr from a dict": lambda: pls.plsr("Y ~ X", ncomp, data=data.arrays).coefficients,
        "kernelpls_fit": lambda: pls.kernelpls_fit(X, Y, ncomp).coefficients,
    }
    for name, call in calls.items():
        yield data.work(OTHER_FITS, name, call, None, peers=peers)


def validated(group: str, data: Data, folds: int | None, with_r: bool = True, **more: bool) -> Work:
    """ikpls cannot return its folds' coefficients, so with the jackknife it does less work."""
    given: dict[str, Any] = {"validation": "LOO", **more}
    if folds:
        given |= {"validation": "CV", "segments": folds, "segment_type": "interleaved"}
    settings = product(_ikpls_algorithms(data.n, data.p), (1, -1)) if find_spec("ikpls") else ()
    count, scale = folds or data.n, more.get("scale", False)
    runs = [partial(_ikpls_press, data, count, scale, *setting) for setting in settings]
    if data.p > data.n:  # there a plain loop can beat ikpls's own validation
        runs += [partial(_ikpls_loop, data, count, model) for model in ikpls_models([1], scale)]
    return data.work(
        group,
        " ".join([f"{folds}-fold" if folds else "LOO", *more]),
        lambda: data.model(**given).validation.PRESS,
        f"{data.model_in_r(**given)}$validation$PRESS" if with_r else None,
        peers=[Peer("ikpls", run) for run in runs],
    )


def methods(data: Data) -> Iterator[Work]:
    """Each algorithm on plain matrices, and cross-validated through its formula function."""
    (X, Y), ncomp = data.arrays.values(), data.ncomp
    folds = {"validation": "CV", "segment_type": "interleaved"}
    for function, method, name, options in [
        (pls.plsr, "simpls", "simpls", {}),
        (pls.plsr, "oscorespls", "oscorespls", {}),
        (pls.plsr, "widekernelpls", "widekernelpls", {}),
        (pls.pcr, "svdpc", "svdpc", {}),
        (pls.cppls, "cppls", "cppls", {}),
        (pls.cppls, "cppls", "cppls", {"lower": 0.1, "upper": 0.9}),
        (pls.nipals, "nipalspls", "nipals", {}),
        (pls.nipalspcr, "nipalspc", "nipalspc", {}),
    ]:
        if method == "widekernelpls" and data.n > 1_000:
            continue  # R takes minutes
        given = {"method": method, **folds, **options}
        model = partial(function, "Y ~ X", ncomp, data=data.table, **given)
        yield data.work(
            METHODS,
            f"10-fold {method}{' with powers' * bool(options)}",
            lambda model=model: model().validation.PRESS,
            f"{data.model_in_r(**given)}$validation$PRESS",
        )
        if not options:
            fit = partial(getattr(pls, f"{name}_fit"), X, Y, ncomp)
            r = f"{name}.fit(data$X, data$Y, {ncomp})$coefficients"
            yield data.work(METHODS, f"{name}_fit", lambda fit=fit: fit().coefficients, r)
    scattered = cache(lambda: pls.plsr("Y ~ msc(X)", ncomp, data=data.table))
    yield data.work(
        METHODS,
        "crossval with msc",
        lambda: pls.crossval(scattered(), seed=1).validation.PRESS,
        "{set.seed(1); crossval(fit)$validation$PRESS}",
        f"fit <- plsr(Y ~ msc(X), {ncomp}, data = data)",
    )


def results(data: Data) -> Iterator[Work]:
    """What users do with a fitted model. Fitting it is not timed."""
    given = {"validation": "CV", "segment_type": "interleaved", "jackknife": True}
    fit, components = (
        cache(partial(data.model, **given)),
        cache(partial(data.model, method="svdpc")),
    )
    setup = f"{{fit <- {data.model_in_r(**given)}; pc <- {data.model_in_r(method='svdpc')}}}"
    table, n, labels = data.table, data.n, np.arange(data.n) % 7
    calls = {
        "predict": (lambda: fit().predict(table), "predict(fit, data)"),
        "summary": (
            lambda: re.findall(r"\d+\.\d+", str(fit().summary())),
            "{text <- capture.output(summary(fit));"
            ' as.double(unlist(regmatches(text, gregexpr("[0-9]+[.][0-9]+", text))))}',
        ),
        "update and model_matrix": (
            lambda: _flat(fit().update(ncomp=2).resid(), fit().model_matrix()),
            "c(residuals(update(fit, ncomp = 2)), model.matrix(fit))",
        ),
        "RMSEP, R2 and mvrValstats": (
            lambda: _flat(
                pls.RMSEP(fit(), "all", table).val,
                pls.MSEP(fit()).val,
                pls.R2(fit()).val,
                pls.mvrValstats(fit(), "train").SSE,
            ),
            'c(RMSEP(fit, "all", data)$val, MSEP(fit)$val, R2(fit)$val,'
            ' mvrValstats(fit, "train")$SSE)',
        ),
        "var_jack and jack_test": (
            lambda: _flat(pls.var_jack(fit()), pls.jack_test(fit()).pvalues),
            "c(var.jack(fit), jack.test(fit)$pvalues)",
        ),
        "msc and stdize": (
            lambda: _flat(pls.msc(data.arrays["X"]), pls.stdize(data.arrays["X"])),
            "c(msc(data$X), stdize(data$X))",
        ),
        "cvsegments and fac2seg": (
            lambda: np.concatenate([*pls.cvsegments(n, 10, seed=1), *pls.fac2seg(labels)]) + 1,
            f"{{set.seed(1); c(cvsegments({n}, 10), fac2seg(factor(0:{n - 1} %% 7)))}}",
        ),
    }
    if data.m == 1:  # R is wrong, or refuses, with several responses
        calls |= {
            "selectNcomp": (
                lambda: pls.selectNcomp(fit(), seed=1),
                "{set.seed(1); selectNcomp(fit)}",
            ),
            "CV scores": (lambda: pls.scores(fit(), "CV"), 'scores(fit, "CV")'),
            "vcov": (lambda: components().vcov(2), "vcov(pc, 2)"),
        }
    for name, (ours, r) in calls.items():
        yield data.work(RESULTS, name, ours, r, setup)
    if data.m == 1:  # and no sign is left to LAPACK
        names = ["scores", "loadings", "loading_weights", "Yscores", "Yloadings", "explvar"]
        in_r = ", ".join(f"{name.replace('_', '.')}(fit)" for name in [*names, "coef", "fitted"])
        yield data.work(
            LOOK_UPS,
            "scores, loadings, coef and the like",
            lambda: _flat(
                *(getattr(pls, name)(fit()) for name in names),
                fit().coef(),
                fit().fitted(),
                fit().model_frame(),
                [pls.pls_options().X_tol],
                [len(f(fit())) for f in (pls.prednames, pls.respnames, pls.compnames)],
            ),
            f"c({in_r}, unlist(model.frame(fit), use.names = FALSE), pls.options()$X.tol,"
            " lengths(list(prednames(fit), respnames(fit), compnames(fit))))",
            setup,
        )


def _fitting_peers(X: np.ndarray, Y: np.ndarray, ncomp: int) -> Iterator[Peer]:
    """Only ikpls gives the coefficients of every size. The others give those of the largest."""

    def largest(ours: np.ndarray, theirs: np.ndarray) -> float:
        shared = min(len(ours), len(theirs))
        return relative_error(ours[-shared:], theirs[-shared:])

    def all_sizes(model: Any) -> Any:
        return model.fit(X, Y, ncomp).B.transpose(1, 2, 0)

    def estimated(estimator: Any) -> Any:
        return estimator.fit(X, Y).coef_.T

    for model in ikpls_models(_ikpls_algorithms(*X.shape), scale=False):
        yield Peer("ikpls", partial(all_sizes, model), largest)
    if Y.shape[1] > 1:
        return  # the others then iterate, for twenty times as long, or fit another model
    if find_spec("sklearn"):
        from sklearn.cross_decomposition import PLSRegression

        yield Peer("scikit-learn", partial(estimated, PLSRegression(ncomp, scale=False)), largest)
    if find_spec("pls4all"):
        from pls4all.sklearn import PLSRegression

        quickest = PLSRegression(ncomp, solver="simpls", scale_x=False)
        yield Peer("pls4all", partial(estimated, quickest), largest)


def _ikpls_press(data: Data, folds: int, scale: bool, algorithm: int, n_jobs: int) -> np.ndarray:
    from ikpls.fast_cross_validation.numpy import PLS

    model = PLS(algorithm, scale_X=scale, scale_Y=False, ddof=1)
    (X, Y), labels = data.arrays.values(), np.arange(data.n) % folds
    with contextlib.redirect_stdout(io.StringIO()):
        errors = model.cross_validate(X, Y, data.ncomp, labels, _press, None, n_jobs, 0)
    return sum(errors.values()).T


def ikpls_models(algorithms: Iterable[int], scale: bool) -> Iterator[Any]:
    """A model for each algorithm that scales as R does, or none if ikpls is not installed."""
    if find_spec("ikpls"):
        from ikpls.numpy import PLS

        for algorithm in algorithms:
            yield PLS(algorithm, scale_X=scale, scale_Y=False, ddof=1)


def _ikpls_loop(data: Data, folds: int, model: Any) -> np.ndarray:
    PRESS = np.zeros((data.ncomp, data.m))
    (X, Y), labels = data.arrays.values(), np.arange(data.n) % folds
    for held in labels == np.arange(folds)[:, None]:
        model.fit(X[~held], Y[~held], data.ncomp)
        PRESS += _press(Y[held], model.predict(X[held]))
    return PRESS.T


def _ikpls_algorithms(n: int, p: int) -> tuple[int, ...]:
    """The second forms X'X: it is far quicker for very tall data, and hopeless for very wide."""
    return (2,) if n > 20 * p else (1,) if p > max(n, 500) else (1, 2)


def _press(truth: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    return np.square(predictions - truth).sum(axis=1)


def _flat(*parts: Any) -> np.ndarray:
    """R's ``c``."""
    return np.concatenate([np.asarray(part).ravel("F") for part in parts])


def _in_r(given: dict[str, Any]) -> list[str]:
    texts = {k: str(v).upper() if isinstance(v, bool) else repr(v) for k, v in given.items()}
    return [f"{name.replace('_', '.')} = {text}" for name, text in texts.items()]
