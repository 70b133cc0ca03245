"""clustrd: its six functions, and the methods of their results."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import clustrd_py
from clustrd_py.cluster.engine.reading import as_frame
from clustrd_py.cluster.engine.starts import read_smart_start
from clustrd_py.cluster.methods.metric import ROTATIONS
from clustrd_py.cluster.methods.table import METHODS
from clustrd_py.cluster.results.tuning import CRITERIA
from parity.extend import Case, Family, Function, one_of
from parity.references import clustrd as references
from parity.suite.families.clustrd import cases, cases_edges, cases_rules, evidence, forms, views

_FIT_TOLERANCES = {
    "*coord": "decomposition",
    "*centroid": "decomposition",
    "*criterion": "criterion",
}
# The port reads more forms of these than R does.
_AS_R_READS_THEM = {
    "data": lambda data: data if isinstance(data, np.ndarray) else as_frame(data),
    "method": one_of(*METHODS),
    "rotation": one_of(*ROTATIONS),
    "criterion": one_of(*CRITERIA),
    "dst": one_of("full", "low"),
    "smartStart": lambda labels: read_smart_start(labels, pd.RangeIndex(len(labels))) + 1.0,
}


def _function(name: str, **options: Any) -> Function:
    return Function(
        name,
        getattr(clustrd_py, name),
        seed="argument",
        to_r=_AS_R_READS_THEM,
        explain=evidence.explain,
        reference=getattr(references, name),
        reruns=evidence.reruns,
        **options,
    )


def _fit(name: str) -> Function:
    return _function(
        name,
        view=views.fit_as_in_r,
        align=forms.align_fit,
        tolerances=_FIT_TOLERANCES,
        echoed=["odata"],
        publishable=["criterion", "size", "cluster", "nstart", "scale", "center"],
    )


FUNCTIONS = (
    _fit("cluspca"),
    _fit("clusmca"),
    _fit("cluspcamix"),
    _function(
        "tuneclus",
        view=views.tuning_as_in_r,
        align=forms.align_tuning,
        tolerances={**_FIT_TOLERANCES, "crit*": "decomposition", "cluasw": "decomposition"},
        echoed=["clusobjbest.odata"],
        publishable=["crit*", "n*best", "cluasw", "*.criterion", "*.size", "*.cluster"],
    ),
    _function(
        "global_bootclus",
        r="global_bootclus",
        view=views.as_in_r,
        align=forms.align_bootstrap,
        positions=["index*"],
        publishable=["*"],
    ),
    _function(
        "local_bootclus",
        r="local_bootclus",
        view=views.local_as_in_r,
        align=forms.align_bootstrap,
        positions=["index*"],
        publishable=["*"],
    ),
    # Links between the calls of a script.
    Function(
        "cluster_of",
        lambda fit: fit.cluster,
        r="function(fit) fit$cluster",
        reference=references.cluster_of,
    ),
    Function(
        "next_uniforms",
        lambda after, seed: seed.runif(2),
        r="function(after) { force(after); runif(2) }",
        seed="set.seed",
        tolerances={"*": "exact"},
        reference=references.next_uniforms,
    ),
)


def _cases() -> Iterator[Case]:
    yield from cases.cases()
    yield from cases_rules.cases()
    yield from cases_edges.cases()


def _strategies() -> dict[str, Any]:
    from parity.suite.families.clustrd.strategies import STRATEGIES

    return STRATEGIES


FAMILY = Family(
    "clustrd", "clustrd", FUNCTIONS, _cases, release="1.4.0", whole=True, strategies=_strategies
)
