"""FactoMineR's PCA, CA, MCA and FAMD, and their predictions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from clustrd_py import tandem
from clustrd_py.cluster.results.base import fields_in_r
from clustrd_py.tandem.points import ResultPart
from parity.extend import Family, Function, from_one
from parity.references.factor_analyses import analyses
from parity.suite.families.factor_analyses.alignment import align
from parity.suite.families.factor_analyses.cases import cases

_CHOICES = ("ind_sup", "row_sup", "col_sup", "quanti_sup", "quali_sup", "sup_var")
_TOLERANCES = {"call": "arithmetic", "*": "decomposition"}
_REPEATED = ("X", "Xtot", "quali", "type", "nature_var", *_CHOICES)
_NOT_COMPARED = {f"call.{name}": "It repeats a part of the call's input." for name in _REPEATED}


def _view(result: Any) -> dict[str, Any]:
    values = {name: getattr(result, name) for name in fields_in_r(type(result))}
    return {k: _view(x) if isinstance(x, ResultPart) else x for k, x in values.items()}


def _chosen(given: Any) -> Any:
    """R takes names and positions from 1, but no mask."""
    return from_one(np.flatnonzero(given) if np.asarray(given).dtype == bool else given)


def _analysis(
    name: str, reference: Callable[..., Any], *ours_only: str, **not_compared: str
) -> Function:
    return Function(
        name,
        getattr(tandem, name),
        r=f"function(...) {name}(..., graph = FALSE)",
        to_r=dict.fromkeys(_CHOICES, _chosen) | {"graph": lambda _: None},
        view=_view,
        tolerances=_TOLERANCES,
        ours_only=ours_only,
        not_compared=_NOT_COMPARED | {f"call.{k}": why for k, why in not_compared.items()},
        align=align,
        reference=reference,
    )


FUNCTIONS = (
    _analysis("PCA", analyses.pca, "ind.inertia"),
    _analysis("CA", analyses.ca, "row*.dist", "quanti_sup.cor"),
    _analysis("MCA", analyses.mca, "ind.inertia", "ind*.dist", "quanti_sup.cor", "quanti_sup.cos2"),
    _analysis(
        "FAMD",
        analyses.famd,
        "ind.inertia",
        prop="It repeats the end of call.centre.",
        scale_unit="It is a setting of the PCA that R runs inside.",
    ),
    Function(
        "predict",
        parameters=("object", "newdata"),
        view=_view,
        tolerances=_TOLERANCES,
        align=align,
        reference=analyses.predict,
    ),
)


def _strategies() -> dict[str, Any]:
    from parity.suite.families.factor_analyses.strategies import STRATEGIES

    return STRATEGIES


FAMILY = Family(
    "factor_analyses",
    "FactoMineR",
    FUNCTIONS,
    cases,
    release="2.13",
    module="clustrd_py.tandem",
    traced_methods=("predict.PCA", "predict.CA", "predict.MCA", "predict.FAMD"),
    strategies=_strategies,
)
