"""The results of pls."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.pls.dimnames import ModelDimnames
from clustrd_py.pls.discriminant.model import Plsda
from clustrd_py.pls.inference import JackTest
from clustrd_py.pls.metrics import Metrics
from clustrd_py.pls.model import Mvr
from clustrd_py.pls.notation import Notation
from clustrd_py.pls.outliers.diagnostics import Diagnostics
from clustrd_py.pls.preprocessing import Msc, Stdized
from clustrd_py.pls.results import Fit, StrippedFit
from clustrd_py.pls.solution import ModelArrays
from clustrd_py.pls.splitting import KennardStone
from clustrd_py.pls.validation.result import Validation, ValidationArrays
from clustrd_py.pls.validation.segments import Segments
from clustrd_py.pls.validation.statistics import ValStats
from clustrd_py.pls.validation.values import MvrVal
from clustrd_py.rfiles.nodes import Node, with_class
from clustrd_py.rfiles.results.kind import Kind, declared
from clustrd_py.rfiles.results.models import facts, mvr
from clustrd_py.rfiles.results.views import fields_in_list, list_of
from clustrd_py.rfiles.writing.values import Values


def _plsda_facts(model: Plsda) -> dict[str, Any]:
    return facts.model_facts(model) | {"classes": pd.Categorical([], dtype=model._dtype)}


def _plsda(classes: pd.Categorical, **others: Any) -> Any:
    return replace(facts.model_from(Plsda, **others), _classes=classes.dtype)


def _table(name: str, table_class: type, **private: str) -> Kind:
    """A DataFrame that keeps something for its plot."""

    def table_facts(table: Any) -> dict[str, Any]:
        return {"table": pd.DataFrame(table)} | {k: getattr(table, x) for k, x in private.items()}

    def rebuild(table: pd.DataFrame, **kept: Any) -> Any:
        result = table_class(table)
        for fact, attribute in private.items():
            setattr(result, attribute, kept[fact])
        return result

    return Kind(name, table_class, table_facts, rebuild, lambda x, v: v.node(pd.DataFrame(x)))


def _split_view(split: KennardStone, values: Values) -> Node:
    return list_of({"model": split.model + 1, "test": split.test + 1, "pc": split.pc}, values)


def _fit_facts(fit: StrippedFit) -> dict[str, Any]:
    fields = facts.stored_fields(fit) | {"projection": fit.arrays.projection}
    return {"fields": fields, "labels": fit.dimnames, "differs_from_r": fit.differs_from_r}


def _fit(result_class: type, fields: Any, labels: Any, differs_from_r: Any) -> Any:
    return result_class(ModelArrays(fields), labels, differs_from_r)


def _segment_facts(segments: Segments) -> dict[str, Any]:
    public = ("type", "incomplete", "seed", "differs_from_r")
    return {
        "positions": np.concatenate(segments),
        "sizes": np.array(list(map(len, segments))),
        "labels": segments._rows,
        **{name: getattr(segments, name) for name in public},
    }


def _segments(positions: Any, sizes: Any, labels: Any, **public: Any) -> Segments:
    known = {name: public[name] for name in ("type", "incomplete", "seed", "differs_from_r")}
    return Segments.of(np.split(positions, np.cumsum(sizes)[:-1]), _rows=labels, **known)


def _transformed_facts(table: Msc | Stdized) -> dict[str, Any]:
    labels = {"index": table.index, "columns": table.columns}
    return {"values": table.to_numpy(), **labels, "transform": table._transform}


def _transformed(result_class: type, values: Any, index: Any, columns: Any, transform: Any) -> Any:
    table = result_class(values, index, columns)
    table._transform = transform
    return table


def _transformed_view(table: Msc | Stdized, values: Values) -> Node:
    node = values.matrix(pd.DataFrame(table))
    if isinstance(table, Msc):
        r_class, learned = "msc", {"reference": table.reference}
    else:
        r_class, learned = "stdized", {"stdized:center": table.center, "stdized:scale": table.scale}
    node.attributes |= {name: values.node(x) for name, x in learned.items() if x is not None}
    return with_class(node, r_class, "matrix")


def _values_view(result: MvrVal, values: Values) -> Node:
    fields = {name: getattr(result, name) for name in ("val", "type", "comps", "cumulative")}
    return list_of(fields, values, "mvrVal")


KINDS = [
    Kind("mvr", Mvr, facts.model_facts, partial(facts.model_from, Mvr), mvr.mvr_view),
    Kind("plsda", Plsda, _plsda_facts, _plsda, mvr.mvr_view),
    Kind("fit", Fit, _fit_facts, partial(_fit, Fit), mvr.fit_view),
    Kind("stripped fit", StrippedFit, _fit_facts, partial(_fit, StrippedFit), mvr.fit_view),
    Kind(
        "validation",
        Validation,
        lambda x: {"fields": facts.validation_fields(x), "labels": x.dimnames},
        lambda fields, labels: Validation(ValidationArrays(fields), labels),
        mvr.validation_view,
    ),
    Kind(
        "model labels",
        ModelDimnames,
        facts.label_facts,
        lambda rows, responses, predictors: ModelDimnames(rows, responses, predictors),
    ),
    Kind("segments", Segments, _segment_facts, _segments, mvr.segments_view),
    Kind("msc spectra", Msc, _transformed_facts, partial(_transformed, Msc), _transformed_view),
    Kind("stdized", Stdized, _transformed_facts, partial(_transformed, Stdized), _transformed_view),
    declared("mvrVal", MvrVal, _values_view, values="_values", axes="_axes", origin="_origin"),
    _table("diagnostics", Diagnostics, joint_limit="_joint"),
    _table("metrics", Metrics, points="_points"),
    declared(
        "kennard_stone", KennardStone, _split_view, chosen="_chosen", rows="_rows", scores="_scores"
    ),
    declared("mvrValstats", ValStats),
    declared("jacktest", JackTest, lambda x, values: fields_in_list(x, values, "jacktest")),
    Kind(
        "notation",
        Notation,
        lambda x: {"source": x.source, "values": dict(x), "meanings": x.meanings},
        Notation,
    ),
]
