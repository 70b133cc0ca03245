"""Latent class analysis, as R's poLCA does it."""

import math
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import Seed, flag, random_stream, real_number, whole_number
from clustrd_py.cluster.results.dimnames import ClusterDimnames
from clustrd_py.differences import announce, in_order
from clustrd_py.errors import ArgumentError, ConvergenceWarning, warn
from clustrd_py.latent import statistics
from clustrd_py.latent.items import Items, read_items, read_start
from clustrd_py.latent.results import LatentClasses
from clustrd_py.latent.search import SearchPlan, best_of_starts
from clustrd_py.latent.standard_errors import refuse_large_information, standard_errors

MOST_CLASSES = 500  # as in R
MOST_STARTS = 10**5
_SAME_MAXIMUM = 1e-3
# Below this, the probability of a pattern is not a full double.
_LOG_OF_LEAST = math.log(np.finfo(float).tiny)
_LOG_OF_CERTAIN = -1e-12
# These change the classes, or AIC and BIC.
_ANNOUNCED = ("L2", "L4")


def poLCA(
    formula: Any,
    data: Any,
    nclass: int = 2,
    maxiter: int = 1000,
    graphs: bool = False,
    tol: float = 1e-10,
    na_rm: bool = True,
    probs_start: Any = None,
    nrep: int = 1,
    verbose: bool = False,
    calc_se: bool = True,
    *,
    seed: Seed = None,
    n_jobs: int | None = None,
    as_r: bool = False,
) -> LatentClasses:
    """Find latent classes, within which the answers to categorical items are independent.

    Args:
        formula: the items, as ``"cbind(a, b, c) ~ 1"``, or as a list of column names. None
            or ``". ~ 1"`` takes all columns. Covariates are not supported.
        data: a table with those columns. Their levels may be any labels.
        nclass: the number of classes.
        maxiter: the most iterations of each start.
        graphs: also draw the fit's ``plot()``.
        tol: a start ends once an iteration adds no more than this to the log-likelihood.
        na_rm: leave out each row that lacks an answer, with a warning. If False, every row counts
            with the answers that it has.
        probs_start: the first start, as a matrix of classes by levels for each item, in a list or
            a dict. A fit's ``probs`` or ``probs_start`` will do.
        nrep: the number of starts. The one with the highest likelihood wins.
        verbose: also print the fit, which R does by default.
        calc_se: work out the standard errors.
        seed: a number, which stands for R's ``set.seed`` before the call, or an ``RRandom``
            stream. If None, one is picked and kept in the result.
        n_jobs: the number of workers. By default all cores for a large job. The result is the same.
        as_r: give R's numbers even where they are wrong: for unused codes, rows without any
            answer, and standard errors that cannot be estimated.

    Returns:
        The classes, their probabilities of each answer, each row's posterior, and the fit's
        statistics.

    Examples:
        >>> from clustrd_py import datasets, poLCA
        >>> cars = datasets.load("mtcars").astype("category")
        >>> fit = poLCA("cbind(cyl, vs, am, gear) ~ 1", cars, nclass=2, nrep=5, seed=1)
        >>> round(fit.llik, 2), fit.size.tolist()
        (-82.62, [14, 18])
    """
    plan = checked_plan(nclass, maxiter, tol, nrep, as_r)
    graphs, verbose = flag("graphs", graphs), flag("verbose", verbose)
    calc_se = flag("calc_se", calc_se)
    items = read_items(formula, data, flag("na_rm", na_rm))
    check_size(items, plan.nclass, calc_se)
    if probs_start is not None:
        plan = replace(plan, start=read_start(probs_start, items, plan.nclass))
    fit = fit_classes(items, plan, seed, n_jobs, calc_se)
    warn_about(fit)
    if graphs:
        fit.plot()
    if verbose:
        print(fit)
    return fit


def checked_plan(nclass: Any, maxiter: Any, tol: Any, nrep: Any, as_r: Any) -> SearchPlan:
    return SearchPlan(
        whole_number("nclass", nclass, 1, MOST_CLASSES),
        whole_number("maxiter", maxiter, 1, 2**31 - 1),
        real_number("tol", tol),
        whole_number("nrep", nrep, 1, MOST_STARTS),
        flag("as_r", as_r),
    )


def check_size(items: Items, nclass: int, calc_se: bool) -> None:
    if nclass > len(items.data):
        raise ArgumentError(f"nclass must be at most the {len(items.data)} rows, not {nclass}.")
    if calc_se:
        npar = statistics.parameter_count(items.patterns.given_sizes, nclass)
        refuse_large_information(items.patterns, npar)


def warn_about(fit: LatentClasses) -> None:
    announce(id_ for id_ in fit.differs_from_r if id_ in _ANNOUNCED)
    if not fit.converged:
        warn(
            f"With {len(fit.P)} classes, the best start had not converged after "
            f"{fit.maxiter:,} iterations. Raise maxiter.",
            ConvergenceWarning,
        )


def fit_classes(
    items: Items, plan: SearchPlan, seed: Seed, n_jobs: int | None, calc_se: bool
) -> LatentClasses:
    """Search, and work out all that the result reports. It gives no warning."""
    stream, seed = random_stream(seed)
    of_row, nclass, as_r = items.patterns.of_row, plan.nclass, plan.as_r
    has_answers = ~items.patterns.is_blank[of_row]
    patterns = items.patterns if as_r else replace(items.patterns, of_row=of_row[has_answers])
    search = best_of_starts(patterns, plan, stream, n_jobs)
    best, model = search.best, search.best.model
    posterior, log_probs = patterns.under(best.previous, as_r)[0], patterns.under(model)[1]
    if not as_r:
        posterior[patterns.is_blank] = model.shares
    membership, complete = posterior[of_row], patterns.is_complete
    classes = membership.argmax(axis=1)
    sizes, n = patterns.sizes if as_r else patterns.given_sizes, len(patterns.of_row)
    errors = standard_errors(patterns, model, posterior, as_r) if calc_se else None
    differences = {
        "L1": search.underflowed or (log_probs[complete] < _LOG_OF_LEAST).any(),
        "L2": (sizes != patterns.sizes).any(),
        "L3": items.relabelled,
        "L4": not as_r and log_probs.max() > _LOG_OF_CERTAIN,
        "L5": errors and (np.isnan(errors.probs).any() or np.isnan(errors.shares).any()),
        "L10": search.emptied,
    }
    arrays = SimpleNamespace(
        **statistics.criteria(best.llik, sizes, nclass, n),
        **statistics.goodness_of_fit(patterns.counts[complete], log_probs[complete]),
        model=model,
        start=model.probs if nclass == 1 else best.start,
        errors=errors and errors.probs,
        unanswered=patterns.unanswered(posterior),
        P=model.shares,
        P_se=errors and errors.shares,
        membership=membership,
        cluster=classes + 1,
        size=np.bincount(classes, minlength=nclass),
        llik=best.llik,
        criterion=best.llik,
        attempts=search.attempts,
        reached=int((search.attempts >= best.llik - _SAME_MAXIMUM).sum()),
        relative_entropy=statistics.relative_entropy(membership[has_answers]),
        numiter=best.steps,
        maxiter=plan.maxiter,
        converged=best.converged,
        eflag=search.restarted,
        N=len(classes),
        Nobs=int(patterns.counts[complete].sum()),
        odata=items.data,
        method="poLCA",
        seed=seed,
        differs_from_r=in_order(id_ for id_, applies in differences.items() if applies),
        may_differ_from_r=(),
    )
    names = {"row": items.data.index, "cluster": pd.RangeIndex(1, nclass + 1, name="cluster")}
    return LatentClasses(arrays, ClusterDimnames(names), items, plan)
