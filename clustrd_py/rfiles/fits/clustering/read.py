"""R's cluspca, clusmca, cluspcamix and tuneclus objects, whose containers vary with the method."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import choice
from clustrd_py.cluster.engine.design import MAX_GRAM_WIDTH
from clustrd_py.cluster.engine.reading import as_frame
from clustrd_py.cluster.results.base import fields_in_r
from clustrd_py.cluster.results.coordinates import ClusterFit
from clustrd_py.cluster.results.fits import FIT_CLASSES
from clustrd_py.cluster.results.tuning import CRITERIA, Tuning, tuning_of
from clustrd_py.errors import DataError, warn
from clustrd_py.rbase.arrays import Floats, Labels
from clustrd_py.rfiles.fits.clustering.derive import derive, restored
from clustrd_py.rfiles.fits.clustering.forms import releases_with_form, with_criteria
from clustrd_py.rfiles.fits.clustering.levels import orders_in_names, with_levels, with_unused
from clustrd_py.rfiles.fits.clustering.saved import OF_COLUMNS, SavedFit
from clustrd_py.rfiles.fits.fields import (
    MissingData,
    Unsupported,
    count,
    number,
    numbers,
    sublist,
    switch,
)
from clustrd_py.rfiles.objects import r_class


class Contradiction(DataError):
    """The fields have the form of a fit, but values that rule each other out."""


def restore_clustering(fields: Mapping[Any, Any], kind: str, name: str) -> ClusterFit | Tuning:
    """The result for R's list of class ``kind``, which warnings call ``name``."""
    derivation = derive(saved_fit(fields, kind))
    if derivation.misfit:
        warn(
            f"{name} does not follow from its own data, so its method is a guess. "
            "`clustrd-parity audit` on the file says what is wrong."
        )
    fit = restored(derivation)
    return saved_tuning(with_criteria(fields, derivation)[0], fit) if kind == "tuneclus" else fit


def saved_fit(fields: Mapping[Any, Any], kind: str, data: Any = None) -> SavedFit:
    """The checked fields of a fit, or of a tuning's best. ``data`` stands in for R's odata."""
    tuning = fields if kind == "tuneclus" else None
    if kind == "tuneclus":
        fields = sublist(fields, "clusobjbest")
        kind = next((name for name in r_class(fields) if name in FIT_CLASSES), "")
        if not kind:
            raise DataError("Its clusobjbest is no fit of clustrd.")
    data = fields.get("odata") if data is None else _columns_used(as_frame(data), fields)
    if data is None:
        raise MissingData("It lacks its data (odata).")
    odata, obscoord = as_frame(data, "odata"), _matrix(fields, "obscoord")
    if len(odata) != len(obscoord):
        raise Contradiction(
            f"It has scores for {len(obscoord)} rows, but the data have {len(odata)}."
        )
    size, d = numbers(fields, "size").ravel(), obscoord.shape[1]
    if len(size) == 1:  # R gives the one centroid as 0
        centroid = np.resize(numbers(fields, "centroid"), (1, d))
    elif len(centroid := _matrix(fields, "centroid", d)) != len(size):
        raise Contradiction(f"It has {len(centroid)} centroids, but {len(size)} sizes.")
    declared = fields_in_r(FIT_CLASSES[kind])
    of_columns = {
        name: _matrix(fields, name, d)
        for name in OF_COLUMNS
        if name in declared and not (declared[name].optional and _is_empty(fields.get(name)))
    }
    rows = sum(map(len, of_columns.values()))
    if rows > MAX_GRAM_WIDTH:
        raise Unsupported(
            f"It has {rows:,} variables or categories; the limit is {MAX_GRAM_WIDTH:,}."
        )
    if kind != "cluspca":
        odata = _with_named_levels(odata, fields)
    whole = (
        with_unused(odata, of_columns["attcoord"], _names(fields)) if kind == "clusmca" else None
    )
    saved = SavedFit(
        function=kind,
        odata=odata if whole is None else whole,
        labels=_labels(numbers(fields, "cluster").ravel(), len(size), len(odata)),
        obscoord=obscoord,
        attcoord=of_columns["attcoord"],
        attcatcoord=of_columns.get("attcatcoord"),
        centroid=centroid,
        criterion=number(fields, "criterion"),
        size=size,
        nstart=count(fields, "nstart"),
        center=switch(fields, "center"),
        scale=switch(fields, "scale"),
        says_scaling=kind != "cluspcamix" or "center" in fields or "scale" in fields,
    )
    releases = releases_with_form(saved, fields, tuning, lost_levels=whole is not None)
    return replace(saved, releases=releases)


def saved_tuning(fields: Mapping[Any, Any], best: ClusterFit) -> Tuning:
    """The tuning that holds R's grid, which is text: a factor for each number of dimensions."""
    try:
        text = fields["critgrid"]
        ks, ds = [int(k) for k in text.index], [int(d.removeprefix("X")) for d in text.columns]
        cells = [float(cell or "nan") for cell in text.to_numpy(object).flat]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise DataError("Its critgrid is no table by clusters and dimensions.") from None
    widths = None if fields.get("cluasw") is None else numbers(fields, "cluasw")
    if widths is not None and widths.shape != best.size.shape:
        raise Contradiction("Its cluasw must have one value for each cluster.")
    return tuning_of(
        ks,
        ds,
        clusobjbest=best,
        nclusbest=count(fields, "nclusbest"),
        ndimbest=count(fields, "ndimbest"),
        critbest=number(fields, "critbest"),
        critgrid=np.reshape(cells, (len(ks), len(ds))),
        crit=choice("crit", fields.get("crit"), CRITERIA),
        cluasw=widths,
        seed=None,
        differs_from_r=(),
        may_differ_from_r=(),
    )


def _is_empty(field: Any) -> bool:
    return field is None or (isinstance(field, pd.DataFrame) and field.empty)


def _columns_used(data: pd.DataFrame, fields: Mapping[Any, Any]) -> pd.DataFrame:
    """A table may hold more than the columns that the fit names."""
    stored, loadings = fields.get("odata"), fields.get("attcoord")
    names = getattr(stored, "columns", None)
    if names is None and isinstance(loadings, pd.DataFrame) and "attcatcoord" not in fields:
        names = loadings.index
    return data[names] if names is not None and names.isin(data.columns).all() else data


def _with_named_levels(odata: pd.DataFrame, fields: Mapping[Any, Any]) -> pd.DataFrame:
    return with_levels(odata, orders_in_names(odata, _names(fields)))


def _names(fields: Mapping[Any, Any]) -> list[str]:
    """Those of the variables and categories."""
    tables = (fields.get(name) for name in OF_COLUMNS)
    return [str(name) for x in tables if isinstance(x, pd.DataFrame) for name in x.index]


def _matrix(fields: Mapping[Any, Any], name: str, d: int | None = None) -> Floats:
    """In one dimension some methods drop to a vector, and so does a single row of loadings."""
    values = numbers(fields, name)
    if values.ndim == 1:
        values = values[:, None] if d in (None, 1) else values[None]
    if values.ndim != 2 or not values.size or d not in (None, values.shape[1]):
        raise DataError(f"Its {name} has the shape {values.shape}, which does not fit the rest.")
    return values


def _labels(cluster: Floats, k: int, n: int) -> Labels:
    if len(cluster) != n:
        raise Contradiction(f"Its cluster has {len(cluster)} labels for {n} rows.")
    if (unknown := np.flatnonzero(~np.isin(cluster, np.arange(1, k + 1)))).size:
        at = unknown[0]
        raise Contradiction(f"Its cluster is {cluster[at]:g} in row {at + 1}, but there are {k}.")
    if (empty := np.setdiff1d(np.arange(1, k + 1), cluster)).size:
        raise Contradiction(f"Its cluster has no row with the label {empty[0]}.")
    return cluster.astype(np.uint32) - 1
