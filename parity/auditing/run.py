"""From a file to a finding for each of its fits."""

import hashlib
import os
import shlex
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from clustrd_py import DataError, read_r
from clustrd_py.arguments import did_you_mean
from clustrd_py.columns import quote_some
from clustrd_py.rfiles import r_class
from clustrd_py.rfiles.fits import CLASSES, Place, find_fits, variables_in
from clustrd_py.rfiles.limits import MAX_BYTES
from parity.auditing import DEFAULT_SECONDS
from parity.auditing.objects import audit_fit
from parity.auditing.request import Request
from parity.errors import UsageError
from parity.reports.audit.report import Audit


def audit(
    path: str | os.PathLike[str],
    *,
    fit: str | None = None,
    seed: int | None = None,
    release: str | None = None,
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
        release: the release of clustrd or pls that made the fits, such as "2.8-5". By default the
            audit infers which could have.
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
    given = {"seed": seed, "release": release, "method": method, "alpha": alpha, "alphak": alphak}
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
