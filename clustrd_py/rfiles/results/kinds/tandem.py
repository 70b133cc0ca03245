"""Factor analyses, and the clusterings that cut a tree of their scores."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from clustrd_py.blas import one_thread
from clustrd_py.cluster.engine.reading import Table
from clustrd_py.fields import fields_of
from clustrd_py.rfiles.nodes import Node
from clustrd_py.rfiles.results.kind import Kind, declared
from clustrd_py.rfiles.results.views import list_of
from clustrd_py.rfiles.writing.columns import label_texts
from clustrd_py.rfiles.writing.values import Values
from clustrd_py.tandem.ca import CAFit
from clustrd_py.tandem.decomposition import Decomposition
from clustrd_py.tandem.famd import FAMDFit
from clustrd_py.tandem.inputs import AnalysisInputs
from clustrd_py.tandem.mca import MCAFit
from clustrd_py.tandem.pca import PCAFit
from clustrd_py.tandem.points import AnalysisSettings, PointSet, SingularVectors
from clustrd_py.tandem.trees.cloud import Cloud
from clustrd_py.tandem.trees.factoclass import FactoClassFit, _FactoClassCutter
from clustrd_py.tandem.trees.hcpc import _HCPCCutter
from clustrd_py.tandem.trees.hcpc_fit import CountsDescription, HCPCFit
from clustrd_py.tandem.trees.merging import Merges
from clustrd_py.tandem.trees.partition import TreeCut
from clustrd_py.tandem.trees.tree import WardTree
from clustrd_py.tandem.weighted import Metric

_OF_A_TREE: dict[str, Any] = {
    "points": "arrays.cloud",
    "cut": "arrays.cut",
    "options": "arrays.cutter",
}


def _axes_facts(found: Decomposition) -> dict[str, Any]:
    names = ("table", "row_w", "metric", "eigenvalues", "axes")
    return {name: getattr(found, name) for name in names}


def _axes(table: Table, row_w: Any, metric: Metric, eigenvalues: Any, axes: Any) -> Decomposition:
    with one_thread():
        return Decomposition(table, row_w, metric, metric.design(table, row_w), eigenvalues, axes)


def _tree_view(tree: WardTree, values: Values) -> Node:
    labels = np.array(label_texts(tree.labels), object)
    fields = {"merge": tree.merge, "height": tree.height, "order": tree.order + 1, "labels": labels}
    return list_of(fields | {"method": "ward"}, values, "hclust")


def _part(name: str, part_class: type) -> Kind:
    """A part of an analysis, whose fields may be computed only when they are asked for."""

    def facts(part: Any) -> dict[str, Any]:
        found = {field: getattr(part.arrays, field, None) for field in fields_of(part_class)}
        return {
            "fields": {k: x for k, x in found.items() if x is not None},
            "labels": part.dimnames,
        }

    return Kind(
        name,
        part_class,
        facts,
        lambda fields, labels: part_class(SimpleNamespace(**fields), labels),
    )


KINDS = [
    declared("PCA", PCAFit),
    declared("CA", CAFit),
    declared("MCA", MCAFit),
    declared("FAMD", FAMDFit),
    declared("analysed data", AnalysisInputs),
    declared("checked table", Table),
    declared("metric", Metric),
    Kind("axes", Decomposition, _axes_facts, _axes),
    _part("points", PointSet),
    _part("singular vectors", SingularVectors),
    _part("analysis settings", AnalysisSettings),
    declared("HCPC", HCPCFit, **_OF_A_TREE, descriptions="arrays.shown"),
    declared(
        "FactoClass",
        FactoClassFit,
        **_OF_A_TREE,
        nf="arrays.nf",
        sign="arrays.sign",
        described="arrays.described",
        kinds="arrays.kinds",
        as_r="arrays.as_r",
    ),
    declared("HCPC options", _HCPCCutter, min="fewest", max="most", iter_max="passes"),
    declared("FactoClass options", _FactoClassCutter, k_clust="k"),
    declared("clustered points", Cloud),
    declared("cut", TreeCut),
    declared("tree", WardTree, _tree_view, merges="_merges", rows="_rows", leaves="_leaves"),
    declared("merges", Merges),
    declared("catdes of counts", CountsDescription),
]
