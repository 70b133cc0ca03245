"""The names and dimnames of a saved clustering."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from clustrd_py.rfiles.fits.clustering.derive import restored
from clustrd_py.rfiles.fits.clustering.saved import (
    AXES,
    COORDINATES,
    OF_COLUMNS,
    OF_ROWS,
    Derivation,
    SavedFit,
)
from parity.auditing.names import misnamed, names_on, numbered, unlike, verdicts
from parity.comparing.values import Names, labels_of
from parity.comparing.verdicts import FieldResult

_OF_CLUSTERS = [name for name, axes in AXES.items() if "cluster" in axes]
# What the functions that R's coordinates pass through call a dimension.
_DIMENSION = re.compile(r"(X|V|Comp\.|Dim\.?|\.\.\.|)\d+")
_LONE_DIMENSION = ("A", "Ysol", "Bsol", "Gsol")


def cluster_names(fields: Mapping[Any, Any], found: Derivation) -> list[FieldResult]:
    """The verdicts on the names in ``fields``, which are a fit's or a ``tuneclus`` object's."""
    fit = fields.get("clusobjbest", fields)
    faults = [*_of_rows(fit, found.saved), *_of_variables(fit, found), *_of_dimensions(fit)]
    of_clusters = {name: _first(fit.get(name)) for name in _OF_CLUSTERS}
    if found.keeps_old_numbers and (names := of_clusters["centroid"]):
        distinct = len(set(names)) == len(names) and all(map(str.isdecimal, names))
        of_clusters["centroid"] = None if distinct else names
    for name, names in (of_clusters | {"cluasw": _first(fields.get("cluasw"))}).items():
        faults.append((name, unlike(names, numbered(found.saved.k))))
    return verdicts(faults)


def plain_names(fields: Mapping[Any, Any], saved: SavedFit) -> list[FieldResult]:
    """The verdicts on those names of a ``cluspcamix`` fit that need no derivation."""
    fit, columns = fields.get("clusobjbest", fields), saved.odata.select_dtypes("number").columns
    of_columns = "attcoord", misnamed(_first(fit.get("attcoord")), list(map(str, columns)))
    return verdicts([*_of_rows(fit, saved), of_columns, *_of_dimensions(fit)])


def _of_rows(fit: Mapping[Any, Any], saved: SavedFit) -> Iterator[tuple[str, str]]:
    stored = fit.get("odata")
    is_own = isinstance(stored, pd.DataFrame)
    index = stored.index if isinstance(stored, pd.DataFrame) else saved.odata.index
    numbers, own = numbered(len(index)), {}
    for name in OF_ROWS:
        if (names := _first(fit.get(name))) and names != numbers:
            own[name] = names
            yield name, misnamed(names, labels_of(index) or numbers, only_if_moved=not is_own)
    if len(own) == 2 and not is_own:
        yield "cluster", unlike(own["cluster"], own["obscoord"])


def _of_variables(fit: Mapping[Any, Any], found: Derivation) -> Iterator[tuple[str, str]]:
    labelled, stored = restored(found), fit.get("odata")
    is_own = isinstance(stored, pd.DataFrame) and stored.columns.isin(found.saved.odata).all()
    for name in OF_COLUMNS:
        names, table = _first(fit.get(name)), getattr(labelled, name, None)
        if names and table is not None and names != numbered(len(names)):
            yield name, misnamed(names, list(map(str, table.index)), only_if_moved=not is_own)


def _of_dimensions(fit: Mapping[Any, Any]) -> Iterator[tuple[str, str]]:
    for name in COORDINATES:
        if len(axes := names_on(fit.get(name))) == 2 and (names := axes[1]):
            if len(names) == 1 and names[0] in _LONE_DIMENSION:
                continue
            match = _DIMENSION.fullmatch(names[0])
            yield name, unlike(names, numbered(len(names), (match[1] if match else "Dim.") + "{}"))


def _first(value: Any) -> Names:
    return next(iter(names_on(value)), None)
