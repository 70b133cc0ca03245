"""From a file to a finding for each of its fits, or for the partition in its table."""

import hashlib
import os
import shlex
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from tqdm import tqdm

from clustrd_py import DataError
from clustrd_py.arguments import did_you_mean
from clustrd_py.cluster.engine.reading import as_frame, read_table
from clustrd_py.cluster.methods.table import METHODS
from clustrd_py.columns import quote_some
from clustrd_py.remedies import named, option
from clustrd_py.rfiles import r_class
from clustrd_py.rfiles.fits import CLASSES, Place, find_fits, variables_in
from clustrd_py.rfiles.limits import MAX_BYTES
from parity.auditing import DEFAULT_SECONDS
from parity.auditing.csv_data import audit_fit_with_csv
from parity.auditing.objects import audit_fit, left_out
from parity.auditing.partitions.finding import audit_partition
from parity.auditing.partitions.published import published_in
from parity.auditing.request import Request
from parity.auditing.sources import Sources, is_path, is_text
from parity.auditing.stability.finding import audit_bootstrap
from parity.auditing.stability.saved import GLOBAL, LOCAL, bootstrap_kind
from parity.auditing.text_tables import Layout, with_types
from parity.auditing.variables import (
    ColumnChoice,
    coded_columns,
    table_in,
    with_categories,
    with_row_names,
)
from parity.errors import UsageError
from parity.reports.audit.report import Audit


def audit(
    path: str | os.PathLike[str] | pd.DataFrame,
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
    labels: Any = None,
    ndim: int | None = None,
    nstart: int | None = None,
    center: bool | None = None,
    scale: bool | None = None,
    gamma: bool | None = None,
    table: str | None = None,
    columns: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    categorical: str | Sequence[str] | None = None,
    row_names: str | None = None,
    sep: str | None = None,
    decimal: str = ".",
    thousands: str | None = None,
    na: str | Sequence[str] | None = None,
    skip: int = 0,
    skip_footer: int = 0,
) -> Audit:
    """Say whether saved fits, or a published partition, hold. R is not needed, and nothing is run.

    Args:
        path: an .rds or .RData file with fits of clustrd or pls, alone or inside lists. With
            ``labels``, a table: a CSV file, an R file or a DataFrame.
        fit: only the fit at this place, such as ``"models$pls"``.
        seed: the author's ``seed`` for a clustering, to have the search repeated.
        release: the release of clustrd or pls that made the fits, such as "2.8-5". By default the
            audit infers which could have.
        method: the clustering's method. R does not save it, so by default it is inferred.
        alpha: its weight of the reduction, for numeric and mixed data. By default inferred.
        alphak: the same for MCAk.
        rotation: its rotation: "none", "varimax" or "promax". By default inferred.
        nclus: the number of clusters that the author asked for, if R returned fewer.
        data: the table that the fits were made from, or a CSV or R file that holds it. It replaces
            the rows that they keep. A dict or a workspace can also supply the variables of a call.
        starts: how many starts to search for a better optimum; 0 for none. By default 100 times
            the author's, and from 1,000 to 10,000.
        seconds: the search of each fit stops after this long.
        encoding: the encoding of text that R did not mark, such as "cp1252".
        max_bytes: the most that a file may unpack to.
        labels: the column of the table that holds the clusters, or one label for each row.
        ndim: for a table or a bootstrap, the dimensions. By default one less than the clusters.
        nstart: the author's number of starts, for ``seed``. By default 100, as in R.
        center: False if the author did not centre the numeric columns.
        scale: False if the author did not scale them.
        gamma: False if the author did not rescale the coordinates of categorical data.
        table: the name of the table, if an R file holds several.
        columns: the variables of the analysis. By default all columns but the labels.
        exclude: the columns that were no variables.
        categorical: the columns whose numbers are codes of categories.
        row_names: the column that names the rows.
        sep: the separator of a CSV file. By default pandas finds it.
        decimal: its decimal mark.
        thousands: its mark between thousands.
        na: its spellings of a gap, besides NA and an empty cell.
        skip: the number of its lines before the column names.
        skip_footer: the number of its lines below the table.

    Returns:
        A finding for each fit, with the evidence. It is ``ok`` if all of them hold.

    Raises:
        DataError: if a file cannot be read, or holds no fit.

    Examples:
        >>> import parity
        >>> found = parity.audit("segments.rds", starts=0)
        >>> found.ok, str(found.verdict)
        (True, 'consistent')
    """
    given = {"seed": seed, "release": release, "method": method, "alpha": alpha, "alphak": alphak}
    given |= {"rotation": rotation, "nclus": nclus, "starts": starts, "seconds": seconds}
    given |= {"ndim": ndim, "nstart": nstart, "center": center, "scale": scale, "gamma": gamma}
    request = Request.checked(**given, data=data)
    selection = ColumnChoice(
        columns=_texts(columns),
        exclude=_texts(exclude),
        categorical=_texts(categorical),
        row_names=row_names,
    )
    layout = Layout(
        sep=sep,
        decimal=decimal,
        thousands=thousands,
        na=_texts(na),
        skip=skip,
        skip_footer=skip_footer,
        encoding=encoding,
    )
    sources = Sources(layout, max_bytes)
    options = {"fit": fit, "labels": labels, **given, "data": data, "table": table}
    command = _command(path, options | vars(selection) | vars(layout) | {"max_bytes": max_bytes})
    if labels is not None:
        if data is not None or fit is not None:
            raise UsageError(
                f"{named('data')} and {named('fit')} are for saved fits. Leave them out to audit "
                f"a table with {option('labels')}."
            )
        return _audit_table(path, labels, table, request, selection, sources, command)
    if is_text(path) or isinstance(path, pd.DataFrame):
        raise UsageError(f"A table holds no fit. {_for_a_table()}")
    with warnings.catch_warnings(record=True, action="always") as caught:
        content = sources.read(path)
        if is_path(data):
            request = replace(request, data=sources.read(data))
    if is_text(data):
        cells = with_row_names(request.data, selection)
        reading = METHODS[request.method].reading if request.method else None
        typed = with_types(cells, layout, coded_columns(cells, selection, reading))
        request = replace(request, data=with_categories(typed, selection))
        selection = replace(selection, row_names=None)
    places, variables = _chosen(content, fit, os.fspath(path)), variables_in(content)
    findings = []
    for place in tqdm(places, disable=None, leave=False, delay=1, unit="fit"):
        if place.kind in (GLOBAL, LOCAL):
            findings.append(audit_bootstrap(place, request, selection, table))
        elif is_text(data):
            findings.append(audit_fit_with_csv(place, request, variables, cells))
        else:
            findings.append(audit_fit(place, request, variables))
    notes = tuple(str(warning.message) for warning in caught)
    return Audit(sources.hashes, tuple(findings), notes, command, not_checked=left_out(places))


def _for_a_table() -> str:
    return (
        f"To audit the clusters in a table, name their column in {option('labels')} and the "
        f"paper's method in {option('method')}."
    )


def _texts(given: Any) -> list[str]:
    if given is None:
        return []
    return [str(item) for item in (given if pd.api.types.is_list_like(given) else [given])]


def _audit_table(
    source: Any,
    labels: Any,
    name: str | None,
    request: Request,
    selection: ColumnChoice,
    sources: Sources,
    command: str,
) -> Audit:
    if request.method is None:
        raise UsageError(
            f"A table does not say which method made its clusters. Give {option('method')} with "
            f"one of {', '.join(METHODS)}."
        )
    with warnings.catch_warnings(record=True, action="always") as caught:
        if is_path(source):
            table = as_frame(table_in(sources.read(source), name, os.fspath(source)))
        else:
            table = as_frame(source)
            sources.hashes["the table"] = hashlib.sha256(table.to_csv().encode()).hexdigest()
        layout = sources.layout if is_text(source) else None
        published = published_in(table, labels, selection, METHODS[request.method].reading, layout)
        read_table(published.frame, METHODS[request.method].reading)  # for its warnings
    notes = tuple(str(warning.message) for warning in caught)
    return Audit(sources.hashes, (audit_partition(published, request),), notes, command)


def _chosen(content: Any, name: str | None, file: str) -> list[Place]:
    places = list(find_fits([content], bootstrap_kind))
    if not places:
        held = f"an object of class {r_class(content)[0]!r}" if r_class(content) else "no fit"
        raise DataError(
            f"Cannot audit {file}: it holds {held}. The audit takes {', '.join(CLASSES)} "
            f"objects and the results of bootstraps, alone or inside lists and workspaces. "
            f"{_for_a_table()}"
        )
    paths = [place.path for place in places]
    if name is not None and name not in paths:
        hint = did_you_mean(str(name), paths) or f" It has {quote_some(paths, 10)}."
        raise UsageError(f"{file} has no fit at {name!r}.{hint}")
    return [place for place in places if name in (None, place.path)]


def _command(path: Any, options: dict[str, Any]) -> str:
    words = ["clustrd-parity", "audit", os.fspath(path) if is_path(path) else "TABLE.csv"]
    usual = {"seconds": DEFAULT_SECONDS, "max_bytes": MAX_BYTES, **vars(Layout())}
    for name, value in options.items():
        flag = name.replace("_", "-")
        if name in ("data", "labels") and value is not None and not is_path(value):
            value = "DATA.rds" if name == "data" else "COLUMN"
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif isinstance(value, list):
            words += [f"--{flag}={item}" for item in value]
        elif value is not None and value != usual.get(name):
            words += [f"--{flag}", str(value)]
    return shlex.join(words)
