"""Fuzzy clusterings and latent classes."""

from typing import Any

import numpy as np

from clustrd_py.cluster.engine.reading import read_new_rows
from clustrd_py.fuzzy.cmeans import CMeansCall, CMeansFit
from clustrd_py.fuzzy.results import FuzzyClusFit
from clustrd_py.fuzzy.search import FuzzySearch
from clustrd_py.latent.items import Items
from clustrd_py.latent.patterns import ClassModel, Patterns
from clustrd_py.latent.results import LatentClasses
from clustrd_py.latent.search import SearchPlan
from clustrd_py.latent.tuning import ClassTuning
from clustrd_py.rfiles.results.kind import Kind, declared


def _item_facts(items: Items) -> dict[str, Any]:
    return {name: getattr(items, name) for name in ("data", "kept", "coding", "relabelled")}


def _items(data: Any, kept: Any, coding: Any, relabelled: bool) -> Items:
    answers = ~data.isna().all(axis=1).to_numpy()
    codes = np.full(data.shape, len(coding.counts), np.uint32)  # which stands for a gap
    table = read_new_rows(data[answers], data.columns, np.zeros(data.shape[1], bool))
    codes[answers] = coding.apply(table).codes
    patterns = Patterns.of(codes, np.array(list(map(len, coding.levels))))
    return Items(data, kept, coding, patterns, relabelled)


KINDS = [
    declared("cmeans", CMeansFit, between="arrays.between"),
    declared("cmeans options", CMeansCall),
    declared("fuzzyclus", FuzzyClusFit, between="arrays.between"),
    declared("fuzzyclus options", FuzzySearch, method="hard", nclus="k", ndim="d"),
    declared(
        "poLCA",
        LatentClasses,
        options="plan",
        estimates="arrays.model",
        start="arrays.start",
        errors="arrays.errors",
        unanswered="arrays.unanswered",
    ),
    declared("class model", ClassModel),
    declared("poLCA options", SearchPlan),
    Kind("items", Items, _item_facts, _items),
    declared("tuneLCA", ClassTuning),
]
