"""Latent classes, row by row and start by start, with every matrix written out."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.special import logsumexp, softmax

from parity.references.collation import in_dictionary_order
from parity.references.expected import Defect, NoReference, Part, Refusal, Rounding
from parity.references.random import stream_of

_LARGEST = np.finfo(float).max
_OF_PARAMETERS = ("npar", "aic", "bic", "resid_df")
_OF_SEARCH = ("llik", "attempts", "probs_start", "probs", "probs_se", "P", "P_se", "posterior")
_OF_FIT = (
    *_OF_PARAMETERS,
    *_OF_SEARCH,
    "predclass",
    "numiter",
    "eflag",
    "Chisq",
    "Gsq",
    "predcell",
)
_NOT_A_NUMBER = "NA/NaN/Inf in foreign function call"
_NO_LABELS = "non-numeric argument|invalid 'labels'|length of 'dimnames'"


@dataclass
class DenseClasses:
    values: dict[str, Any]
    found: list[Defect]

    def fields(self) -> Any:
        return self.values

    def defects(self) -> list[Defect]:
        return self.found


def poLCA(
    rounding: Rounding, formula: Any, data: pd.DataFrame, nclass: int = 2, maxiter: int = 1000,
    tol: float = 1e-10, na_rm: bool = True, probs_start: Any = None, nrep: int = 1,
    calc_se: bool = True, seed: Any = 0, as_r: bool = False, **_: Any,
) -> DenseClasses:  # fmt: skip
    table = data[_items(formula, data)]
    found = list(_label_defects(table))
    table = table.dropna() if na_rm else table
    table = table.loc[:, table.nunique(dropna=False) > 1]
    if table.shape[1] < 2 or len(table) < nclass:
        raise Refusal("at least 2 items|rows that answer every item|at most the")
    levels = [_levels(column) for _, column in table.items()]
    # One matrix of indicators for each item. A missing answer is a row of zeros.
    z = [
        np.column_stack([table[name].isin([level]) for level in own]).astype(float)
        for name, own in zip(table.columns, levels, strict=True)
    ]
    answers = np.hstack(z).sum(axis=1)
    counts = (answers > 0) | as_r
    fitted = [item[counts] for item in z]
    starts = _starts(z, nclass, probs_start, seed)
    runs: list[Any] = []
    restarted = False
    while len(runs) < (nrep if nclass > 1 else 1):
        run = _climb(rounding, fitted, next(starts), maxiter if nclass > 1 else 1, tol, as_r)
        runs += [run | {"eflag": restarted}] if run else []
        restarted |= not run
    if any([run.pop("emptied") for run in runs]):  # noqa: C419
        found.append(Defect("L10", r_error=_NOT_A_NUMBER))
    best = max(runs, key=lambda run: run["llik"])
    probs, llik, n = best["probs"], best["llik"], len(table)
    sizes = [item.shape[1] if as_r else int(item.any(axis=0).sum()) for item in z]
    npar = nclass * sum(size - 1 for size in sizes) + nclass - 1
    counted, posterior = int(counts.sum()), np.tile(best["P"], (n, 1))
    posterior[counts] = best["posterior"]
    names = list(map(str, table.columns))
    values = best | _cells(rounding, [item[answers == len(z)] for item in z], probs, best["P"])
    values |= {
        "probs": {
            name: pd.DataFrame(p, range(1, nclass + 1), [_text(level) for level in own])
            for name, p, own in zip(names, probs, levels, strict=True)
        },
        "probs_start": best["probs_start"] if nclass > 1 else probs,
        "attempts": [run["llik"] for run in runs] if nclass > 1 else None,
        "posterior": posterior,
        "predclass": posterior.argmax(axis=1) + 1,
        "npar": npar,
        "aic": 2 * npar - 2 * llik,
        "bic": math.log(counted) * npar - 2 * llik,
        "resid_df": min(counted, math.prod(sizes) - 1) - npar,
        "N": n,
        "maxiter": maxiter,
    }
    if calc_se:
        errors, free = _errors(rounding, fitted, probs, best["P"], best["posterior"])
        if not as_r:
            errors = [np.where(f, np.nan, e) for e, f in zip(errors, free, strict=True)]
        values["probs_se"] = dict(zip(names, errors, strict=False))
        values["P_se"] = errors[-1] if nclass > 1 else None
        fields = [*(f"probs_se.{name.replace('.', '_')}" for name in names), "P_se"]
        found.append(Defect("L5", dict(zip(fields, free, strict=True))))
    if not all(item.any(axis=0).all() for item in z):
        found.append(Defect("L2", dict.fromkeys(_OF_PARAMETERS, True)))
    if logsumexp(_log_joint(z, probs, best["P"]), axis=1).max() > -1e-12:
        found.append(Defect("L4", dict.fromkeys(_OF_FIT, True), "infinite or missing values"))
    if values["Nobs"] == 1 or (calc_se and min(item.shape[1] for item in z) == 1):
        found.append(Defect("L7", r_error="incorrect number of dimensions|subscript out of bounds"))
    least = min(
        _log_joint(z, at, best["P"]).max(axis=1).min()
        for at in [probs, *(run["probs_start"] for run in runs)]
    )
    if least < -math.log(_LARGEST):
        reach = _OF_FIT if least < -2 * math.log(_LARGEST) else ("Gsq", "Chisq")
        found.append(Defect("L1", dict.fromkeys(reach, True), _NOT_A_NUMBER))
    if any(x.dtype == "category" and x.nunique() < len(x.cat.categories) for _, x in table.items()):
        found.append(Defect("L3", r_error=_NO_LABELS))
    return DenseClasses(values, found)


def _items(formula: Any, data: pd.DataFrame) -> list[Any]:
    if not isinstance(formula, str):
        return list(data.columns if formula is None else formula)
    left, _, right = formula.rpartition("~")
    if right.strip() not in ("1", "NULL"):
        raise NoReference("The model has covariates.")
    names = re.findall(r"`([^`]+)`|([\w.]+)", left.partition("(")[2])
    return [quoted or bare for quoted, bare in names] or list(data.columns)


def _are_codes(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf" and bool(column.dropna().isin(range(1, 1001)).all())


def _label_defects(table: pd.DataFrame) -> Iterator[Defect]:
    """On numbers that are no codes, R gives up without an error, and returns no field."""
    if not all(column.dtype == "category" or _are_codes(column) for _, column in table.items()):
        yield Defect(
            "L3", dict.fromkeys((*_OF_FIT, "N", "Nobs", "maxiter"), Part.WHOLE), _NO_LABELS
        )


def _levels(column: pd.Series) -> list[Any]:
    given = set(column.dropna())
    if column.dtype == "category":
        return [level for level in column.cat.categories if level in given]
    if _are_codes(column):
        return list(range(1, int(max(given)) + 1))
    return sorted(given) if column.dtype.kind in "iufb" else in_dictionary_order(given)


def _text(level: Any) -> str:
    if isinstance(level, bool | np.bool_):
        return str(level).upper()
    return level if isinstance(level, str) else f"{level:.15g}"


def _starts(z: list[Any], nclass: int, given: Any, seed: Any) -> Iterator[list[Any]]:
    shapes = [(nclass, item.shape[1]) for item in z]
    if given is not None:
        start = [
            np.array(p, float) for p in (given.values() if isinstance(given, Mapping) else given)
        ]
        if [p.shape for p in start] != shapes or any(abs(p.sum(1) - 1).max() > 5e-5 for p in start):
            raise Refusal("probs_start", "L6")
        yield start
    if nclass == 1:
        yield [np.ones(shape) for shape in shapes]
    stream = stream_of(seed)
    while True:
        draws = [stream.runif(math.prod(shape)).reshape(shape, order="F") for shape in shapes]
        yield [p / p.sum(axis=1, keepdims=True) for p in draws]


def _chances(z: list[Any], probs: list[Any]) -> list[Any]:
    """For each item, the probability (rows, classes) of each row's answer, or 1 for a gap."""
    return [item @ p.T + (1 - item.sum(1, keepdims=True)) for item, p in zip(z, probs, strict=True)]


def _log_joint(z: list[Any], probs: list[Any], shares: Any) -> Any:
    return np.log(shares) + np.log(_chances(z, probs)).sum(axis=0)


def _in_order(values: Any, dtype: Any = float) -> Any:
    """Sums down the rows, one after another. R's own sums are in long doubles."""
    return np.cumsum(values, axis=0, dtype=dtype)[-1]


def _posterior(z: list[Any], probs: list[Any], shares: Any, as_r: bool) -> tuple[Any, float]:
    joint = shares * math.prod(_chances(z, probs), start=_LARGEST)
    if joint.sum(axis=1).min() < 1e-300:
        logs = _log_joint(z, probs, shares)
        return softmax(logs, axis=1), logsumexp(logs, axis=1).sum()
    most = np.inf if as_r else _LARGEST
    totals = [
        _in_order(joint.T, kind).astype(float).clip(0, most) for kind in (float, np.longdouble)
    ]
    terms = np.log(totals[1]) - math.log(_LARGEST)
    return joint / totals[0][:, None], float(_in_order(terms, np.longdouble))


def _climb(
    rounding: Rounding, z: list[Any], start: list[Any], maxiter: int, tol: float, as_r: bool
) -> Any:
    """A class with no weight on an item keeps its probabilities. None makes R start again."""
    nclass, llik, probs, emptied = len(start[0]), -np.inf, start, False
    following = _posterior(z, start, np.full(nclass, 1 / nclass), as_r)[0]
    for step in range(1, maxiter + 1):  # noqa: B007
        posterior, before = rounding.nudged(following), llik
        ratios = [
            _in_order(posterior[:, :, None] * item[:, None])
            / _in_order(posterior * item.sum(1, keepdims=True))[:, None]
            for item in z
        ]
        probs = [np.where(np.isnan(new), old, new) for new, old in zip(ratios, probs, strict=True)]
        shares = (_in_order(posterior, np.longdouble) / len(posterior)).astype(float)
        following, llik = _posterior(z, probs, shares, as_r)
        emptied |= bool(np.isnan(np.hstack(ratios)).any())
        if np.isnan(llik - before):
            return None
        if llik - before <= tol:
            break
    return {
        "llik": llik, "probs_start": start, "probs": probs, "posterior": posterior, "P": shares,
        "numiter": step, "emptied": emptied,
    }  # fmt: skip


def _cells(rounding: Rounding, z: list[Any], probs: list[Any], shares: Any) -> dict[str, Any]:
    if not (n := len(z[0])):
        return {"Nobs": 0, "Gsq": np.nan, "Chisq": np.nan, "predcell": np.nan}
    codes = np.column_stack([item.argmax(axis=1) + 1 for item in z])
    cells, rows, observed = np.unique(codes, axis=0, return_index=True, return_counts=True)
    logs = math.log(n) + logsumexp(_log_joint(z, probs, shares), axis=1)[rows]
    expected = rounding.nudged(np.exp(logs), np.exp(logs) * math.log(_LARGEST))
    return {
        "Nobs": n,
        "Gsq": 2 * (observed * (np.log(observed) - logs)).sum(),
        "Chisq": (observed**2 / expected).sum() - n,
        "predcell": np.column_stack([cells, observed, expected.round(3)]),
    }


def _errors(rounding: Rounding, z: list[Any], probs: list[Any], shares: Any, posterior: Any) -> Any:
    """For each item and then the shares: the errors, and which of them the data leave free."""
    scores = [
        posterior[:, [r]] * (item - item.sum(1, keepdims=True) * p[r])[:, 1:]
        for item, p in zip(z, probs, strict=True)
        for r in range(len(shares))
    ]
    score = np.hstack([*scores, (posterior - shares)[:, 1:]])
    sets = [*(row for p in probs for row in p), shares]
    jacobian = block_diag(*((np.diag(p) - np.outer(p, p))[:, 1:] for p in sets))
    information = score.T @ score
    _, values, axes = np.linalg.svd(rounding.nudged(information, information.max()))
    counts = values > 2.0**-26 * values[0]
    errors = np.sqrt((jacobian @ axes[counts].T) ** 2 @ (1 / values[counts]))
    free = np.linalg.norm(jacobian @ axes[~counts].T, axis=1) > 1e-3
    ends, shapes = np.cumsum([p.size for p in probs]), [*(p.shape for p in probs), shares.shape]
    errors, free = (list(map(np.reshape, np.split(x, ends), shapes)) for x in (errors, free))
    for item, flags in zip(z, free, strict=False):
        flags |= np.outer(item.sum(axis=1) @ posterior < 1e-6, item.any(axis=0))
    return errors, free
