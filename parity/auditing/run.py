"""From a file to a finding for each of its fits."""

import hashlib
import os
import shlex
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from clustrd_py import ClustrdError, DataError, read_r
from clustrd_py.arguments import did_you_mean
from clustrd_py.columns import quote_some
from clustrd_py.rfiles import r_class
from clustrd_py.rfiles.fits import CLASSES, Place, find_fits, variables_in
from clustrd_py.rfiles.fits.clustering.derive import derive, restored
from clustrd_py.rfiles.fits.clustering.levels import usual_orders
from clustrd_py.rfiles.fits.clustering.read import saved_fit, saved_tuning
from clustrd_py.rfiles.fits.clustering.saved import Derivation
from clustrd_py.rfiles.fits.fields import Unsupported
from clustrd_py.rfiles.fits.regression.read import SavedModel
from clustrd_py.rfiles.limits import MAX_BYTES
from parity.auditing import DEFAULT_SECONDS
from parity.auditing.clustering.corrections import with_scaled_constant
from parity.auditing.clustering.fit import audit_clustering
from parity.auditing.clustering.tuning import audit_tuning
from parity.auditing.regression.fit import audit_model
from parity.auditing.request import Request
from parity.errors import UsageError
from parity.reports.audit.findings import Finding, Outcome, why_not_checked
from parity.reports.audit.report import Audit


def audit(
    path: str | os.PathLike[str],
    *,
    fit: str | None = None,
    seed: int | None = None,
    method: str | None = None,
    alpha: float | None = None,
    alphak: float | None = None,
    rotation: str | None = None,
    nclus: int | None = None,
    data: Any = None,
    starts: int | None = None,
    seconds: float = DEFAULT_SECONDS,
    encoding: str | None = None,
    max_bytes: int = MAX_BYTES,
) -> Audit:
    """Say whether the fits in a file that R saved hold. R is not needed, and nothing is run.

    Args:
        path: an .rds or .RData file with fits of clustrd or pls, alone or inside lists.
        fit: only the fit at this place, such as ``"models$pls"``.
        seed: the author's ``seed`` for a clustering, to have the search repeated.
        method: the clustering's method. R does not save it, so by default it is inferred.
        alpha: its weight of the reduction, for numeric and mixed data. By default inferred.
        alphak: the same for MCAk.
        rotation: its rotation: "none", "varimax" or "promax". By default inferred.
        nclus: the number of clusters that the author asked for, if R returned fewer.
        data: the table that the fits were made from, or an R file that holds it. It replaces the
            rows that they keep. A dict or a workspace can also supply the variables of a call.
        starts: how many starts to search for a better optimum; 0 for none. By default 100 times
            the author's, and from 1,000 to 10,000.
        seconds: the search of each fit stops after this long.
        encoding: the encoding of text that R did not mark, such as "cp1252".
        max_bytes: the most that a file may unpack to.

    Returns:
        A finding for each fit, with the evidence. It is ``ok`` if all of them hold.

    Raises:
        DataError: if a file cannot be read, or holds no fit.

    Example:
        >>> import parity
        >>> found = parity.audit("segments.rds", starts=0)
        >>> found.ok, str(found.verdict)
        (True, 'consistent')
    """
    given = {"seed": seed, "method": method, "alpha": alpha, "alphak": alphak}
    given |= {"rotation": rotation, "nclus": nclus, "starts": starts, "seconds": seconds}
    request = Request.checked(**given, data=data)
    reading: dict[str, Any] = {"encoding": encoding, "max_bytes": max_bytes}
    with warnings.catch_warnings(record=True, action="always") as caught:
        content = read_r(path, fits=False, **reading)
        files = {os.fspath(path): _sha256(path)}
        if isinstance(data, str | os.PathLike):
            request = replace(request, data=read_r(data, fits=False, **reading))
            files[os.fspath(data)] = _sha256(data)
    places, variables = _chosen(content, fit, os.fspath(path)), variables_in(content)
    progress = tqdm(places, disable=None, leave=False, delay=1, unit="fit")
    findings = tuple(audit_fit(place, request, variables) for place in progress)
    command = _command(path, {"fit": fit, **given, "data": data, **reading})
    return Audit(files, findings, tuple(str(warning.message) for warning in caught), command)


def audit_fit(place: Place, request: Request, variables: Mapping[Any, Any]) -> Finding:
    # The findings say what a refit would warn of, and saved numbers may overflow.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        try:
            finding = _audited(place, request, variables)
        except Unsupported as error:
            finding = Finding(verdict=Outcome.NOT_CHECKED, reason=why_not_checked(error))
        except ClustrdError as error:
            finding = Finding(verdict=Outcome.FAILS, reason=f"R gives no such object. {error}")
            if request.data is not None:
                reason = f"The fit and the data given do not go together. {error}"
                finding = Finding(verdict=Outcome.NOT_CHECKED, reason=reason)
    if finding.verdict in (Outcome.FAILS, Outcome.NOT_CHECKED):
        finding = replace(finding, headline=finding.reason, caveat="")
    headline = f"{finding.headline} {finding.caveat}".strip()
    return replace(finding, name=place.path, kind=place.kind, headline=headline)


def _audited(place: Place, request: Request, variables: Mapping[Any, Any]) -> Finding:
    if place.kind == "mvr":
        return audit_model(SavedModel(place.fields, variables, request.data), request)
    saved = saved_fit(place.fields, place.kind, _table_in(request.data))
    if spoilt := with_scaled_constant(place.fields, saved):
        return spoilt
    found = derive(saved, request.options_for(saved.function))
    finding = audit_clustering(place.fields, found, request)
    finding = replace(finding, notes=(*finding.notes, *_inferred_orders(found)))
    if place.kind != "tuneclus":
        return finding
    return audit_tuning(saved_tuning(place.fields, restored(found)), found, finding, request)


def _inferred_orders(found: Derivation) -> Iterator[str]:
    """Rows without names could also have been swapped, which only the reader can judge."""
    if found.saved.function == "cluspca" or "C23" in found.data.differences:
        return
    for at, usual in usual_orders(found.saved.odata).items():
        column = found.data.frame.iloc[:, at]
        if (order := tuple(column.cat.categories)) != usual:
            yield (
                f"The saved scores have the levels of {column.name!r} in the order "
                f"{quote_some(order, 10)}, which is taken for that of the author's locale."
            )


def _table_in(data: Any) -> Any:
    """A workspace stands for its one table."""
    tables = (
        [x for x in data.values() if isinstance(x, pd.DataFrame)] if isinstance(data, dict) else []
    )
    if len(tables) > 1:
        raise Unsupported("The data given hold several tables. Save the right one with saveRDS.")
    return tables[0] if tables else data


def _chosen(content: Any, name: str | None, file: str) -> list[Place]:
    places = list(find_fits([content]))
    if not places:
        held = f"an object of class {r_class(content)[0]!r}" if r_class(content) else "no fit"
        raise DataError(
            f"Cannot audit {file}: it holds {held}. The audit takes {', '.join(CLASSES)} "
            "objects, alone or inside lists and workspaces."
        )
    paths = [place.path for place in places]
    if name is not None and name not in paths:
        hint = did_you_mean(str(name), paths) or f" It has {quote_some(paths, 10)}."
        raise UsageError(f"{file} has no fit at {name!r}.{hint}")
    return [place for place in places if name in (None, place.path)]


def _sha256(path: str | os.PathLike[str]) -> str:
    with Path(path).expanduser().open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _command(path: str | os.PathLike[str], options: dict[str, Any]) -> str:
    words, usual = (
        ["clustrd-parity", "audit", os.fspath(path)],
        {"seconds": DEFAULT_SECONDS, "max_bytes": MAX_BYTES},
    )
    for name, value in options.items():
        if name == "data" and not isinstance(value, str | os.PathLike | None):
            value = "DATA.rds"
        if value is not None and value != usual.get(name):
            words += [f"--{name.replace('_', '-')}", str(value)]
    return shlex.join(words)
