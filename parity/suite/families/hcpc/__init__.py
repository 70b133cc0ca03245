"""FactoMineR's HCPC."""

from typing import Any

from clustrd_py import tandem
from clustrd_py.cluster.description.catdes import Catdes
from clustrd_py.fields import fields_of
from parity.extend import Family, Function
from parity.references.trees.hcpc import hcpc
from parity.suite.families.hcpc.alignment import align, explain
from parity.suite.families.hcpc.cases import cases, strategies
from parity.suite.families.hcpc.trees import RERUNS


def _tables(found: Any) -> Any:
    if not isinstance(found, Catdes):
        return found
    kind: type = type(found)
    return {name: getattr(found, name) for name, x in fields_of(kind).items() if x.in_r}


def _view(fit: tandem.HCPCFit) -> dict[str, Any]:
    steps, tree = fit.call, fit.tree
    in_r = {"merge": tree.merge, "height": tree.height, "order": tree.order + 1}
    in_r["labels"] = tree.labels.map(str).to_numpy()
    return {
        "data_clust": fit.data_clust,
        "desc_var": _tables(fit.desc_var),
        "desc_axes": _tables(fit.desc_axes),
        "desc_ind": fit.desc_ind,
        "call": steps._asdict() | {"t": steps.t._asdict() | {"tree": in_r}},
    }


FUNCTIONS = (
    Function(
        "HCPC",
        tandem.HCPC,
        r="function(...) HCPC(..., graph = FALSE)",
        seed="set.seed",
        to_r={"graph": lambda _: None},
        view=_view,
        tolerances={"*": "decomposition"},
        not_compared={
            "call.t.res": "It repeats the analysis, with its rows sorted.",
            "desc_*.call": "It repeats the data.",
            "call.vec": "It says whether the input was a vector, on which R fails.",
            "call.t.tree.*method": "It repeats an argument.",
        },
        align=align,
        explain=explain,
        reference=hcpc,
        reruns=lambda step: RERUNS,
    ),
)

FAMILY = Family(
    "hcpc",
    "FactoMineR",
    FUNCTIONS,
    cases,
    release="2.13",
    module="clustrd_py.tandem",
    strategies=strategies,
)
