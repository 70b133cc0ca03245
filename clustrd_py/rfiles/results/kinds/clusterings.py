"""The results of clustrd, and those that describe or evaluate any clustering."""

from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.cluster.description.catdes import Catdes
from clustrd_py.cluster.description.segments import Description
from clustrd_py.cluster.engine.design import Coding
from clustrd_py.cluster.engine.reading import read_new_rows
from clustrd_py.cluster.engine.solution import Rule
from clustrd_py.cluster.methods.analysis import Analysis
from clustrd_py.cluster.methods.table import analysis_of
from clustrd_py.cluster.results.base import fields_in_r
from clustrd_py.cluster.results.coordinates import ClusterFit
from clustrd_py.cluster.results.dimnames import ClusterDimnames, FitDimnames
from clustrd_py.cluster.results.fits import FIT_CLASSES
from clustrd_py.cluster.results.refits import PartitionStability
from clustrd_py.cluster.results.stability import GlobalStability, LocalStability, Stability
from clustrd_py.cluster.results.tuning import Tuning
from clustrd_py.evaluation.comparison import MethodComparison
from clustrd_py.evaluation.curves import Elbow
from clustrd_py.evaluation.gap import GapStatistic
from clustrd_py.evaluation.tendency import Hopkins
from clustrd_py.evaluation.widths import Silhouette
from clustrd_py.fields import fields_of
from clustrd_py.rbase.factors import as_character, factor
from clustrd_py.rfiles.nodes import Node, named_list
from clustrd_py.rfiles.results.kind import Kind, declared
from clustrd_py.rfiles.results.views import list_of
from clustrd_py.rfiles.writing.values import Values


def _analysis_facts(analysis: Analysis) -> dict[str, Any]:
    return {
        "method": analysis.method.name,
        "options": {"nstart": analysis.nstart, **analysis.options},
        "release": analysis.release.name if analysis.as_r else None,
        "first_seed": analysis.counts_from,
        "smartStart": analysis.given,
    }


def _analysis(method: str, options: Any, release: Any, first_seed: int, smartStart: Any) -> Any:
    analysis = analysis_of(method, as_r=release or False, **options)
    return replace(analysis, given=smartStart, counts_from=first_seed)


def _fit_facts(fit: ClusterFit) -> dict[str, Any]:
    fit_class: type = type(fit)
    return {
        "fields": {x: value for x, value in vars(fit.arrays).items() if x in fields_of(fit_class)},
        "labels": fit.dimnames,
        "method": fit.analysis,
        "assignment_axes": fit.rule.axes,
    }


def _fit(fit_class: type, fields: Any, labels: Any, method: Analysis, assignment_axes: Any) -> Any:
    design = labels.coding.apply(read_new_rows(fields["odata"], labels.columns, labels.is_number))
    rule = Rule.of(design, assignment_axes, (fields["cluster"] - 1).astype(np.uint32))
    return fit_class(SimpleNamespace(**fields), labels, method, rule)


def _fit_view(fit: ClusterFit, values: Values) -> Node:
    function, fit_class = fit.analysis.method.function, type(fit)
    fields = {name: getattr(fit, name) for name in fields_in_r(fit_class)}
    fields |= {"size": fit.arrays.size, "odata": values.node(_as_r_keeps(fit))}
    fields["centroid"] = fit.arrays.centroid
    fields["segment.names"] = fit.dimnames.segments
    if fields.get("attcatcoord", ()) is None:  # R's print needs one
        fields["attcatcoord"] = fit.arrays.attcoord[:0]
    if function == "clusmca" and len(fit.size) > 1:  # R's methods take these as data frames
        for name in ("obscoord", "attcoord", "centroid"):
            table = pd.DataFrame(getattr(fit.arrays, name))
            fields[name] = values.node(table.rename(columns=lambda at: f"X{at + 1}"))
    return list_of(fields, values, function)


def _as_r_keeps(fit: ClusterFit) -> pd.DataFrame:
    """The data with each categorical column as a factor, whose levels R's plots need."""
    data = fit.arrays.odata.copy(deep=False)
    for at in np.flatnonzero(~fit.dimnames.is_number).tolist():
        found = factor(data.iloc[:, at])
        data.isetitem(at, pd.Categorical.from_codes(found.codes, found.levels, found.ordered))
    return data


def _tuning_view(tuning: Tuning, values: Values) -> Node:
    fields = {name: getattr(tuning, name) for name in fields_in_r(Tuning)}
    grid = tuning.critgrid.map(lambda x: "" if np.isnan(x) else as_character(x))
    fields["critgrid"] = grid.astype("category").rename(index=str, columns="X{}".format)
    return list_of(fields, values, "tuneclus")


def _stability_view(result: Stability, values: Values) -> Node:
    """Rows count from 1, and a local run has a list with an item for each replicate."""
    nodes = {}
    for name, field in fields_of(type(result)).items():  # type: ignore[arg-type]
        if not field.in_r and name != "rand":
            continue
        array = np.asarray(getattr(result.arrays, name)) + name.startswith("index")
        if name.startswith(("clust", "index")) and isinstance(result, LocalStability):
            each = array.T[:, :, None] if name.startswith("clust") else array.T
            nodes[name] = Node("list", list(map(values.array, each)))
        elif field.axes[:1] == ("replicate",) and array.ndim == 2:
            nodes[name] = values.matrix(getattr(result, name).reset_index(drop=True))
        else:
            nodes[name] = values.array(array)
    return named_list(nodes)


KINDS = [
    *(Kind(name, x, _fit_facts, partial(_fit, x), _fit_view) for name, x in FIT_CLASSES.items()),
    declared("tuneclus", Tuning, _tuning_view),
    declared("global_bootclus", GlobalStability, _stability_view),
    declared("local_bootclus", LocalStability, _stability_view),
    declared("stability", PartitionStability, _stability_view),
    declared("labels", ClusterDimnames, axes="given"),
    declared("fit labels", FitDimnames, axes="given", short_names="abbreviates"),
    declared("cluster coding", Coding),
    Kind("clustering method", Analysis, _analysis_facts, _analysis, has_subclasses=True),
    declared("catdes", Catdes),
    declared(
        "description",
        Description,
        features="arrays.features",
        numbers="arrays.numbers",
        is_weighted="arrays.is_weighted",
    ),
    declared("silhouette", Silhouette),
    declared("elbow", Elbow),
    declared("clusGap", GapStatistic),
    declared("hopkins", Hopkins),
    declared("compare_methods", MethodComparison, measures="arrays.measures"),
]
