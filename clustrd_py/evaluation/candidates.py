"""The methods that ``compare_methods`` runs, for each kind of data."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from clustrd_py.cluster.engine.reading import Reading
from clustrd_py.cluster.fits import clusmca, cluspca, cluspcamix
from clustrd_py.cluster.methods.table import methods_of
from clustrd_py.cluster.results.partition import Partition
from clustrd_py.fuzzy.joint import fuzzyclus
from clustrd_py.latent.fits import poLCA
from clustrd_py.tandem import FAMD, HCPC, MCA, PCA


@dataclass(frozen=True)
class Question:
    """What every method is asked. ``starts`` holds ``nstart``, ``seed`` and ``n_jobs``."""

    data: pd.DataFrame
    nclus: int
    ndim: int
    starts: dict[str, Any]


def candidates(kind: Reading) -> dict[str, Callable[[Question], Partition]]:
    """The joint methods, the two tandem ones, the fuzzy one, and latent classes if they apply."""
    joint, tandem, analysis = _BY_KIND[kind]
    return {
        **{name: partial(_joint, joint, {"method": name}) for name in methods_of(joint.__name__)},
        "tandem": partial(_joint, joint, tandem),
        "HCPC": lambda asked: HCPC(analysis(asked.data, ncp=asked.ndim), asked.nclus),
        "fuzzy": partial(_joint, fuzzyclus, {}),
        **({"poLCA": _latent_classes} if kind == "categorical" else {}),
    }


# The joint function, the options that make it k-means after a reduction, and that reduction.
_BY_KIND: dict[Reading, tuple[Callable[..., Partition], dict[str, Any], Callable[..., Any]]] = {
    "numeric": (cluspca, {"alpha": 1}, PCA),
    "categorical": (clusmca, {"method": "MCAk", "alphak": 1}, MCA),
    "mixed": (cluspcamix, {"alpha": 1}, FAMD),
}


def _joint(
    function: Callable[..., Partition], options: dict[str, Any], asked: Question
) -> Partition:
    return function(asked.data, asked.nclus, asked.ndim, **options, **asked.starts)


def _latent_classes(asked: Question) -> Partition:
    starts = dict(asked.starts)
    options = {"maxiter": 20_000, "na_rm": False, "calc_se": False, "nrep": starts.pop("nstart")}
    return poLCA(". ~ 1", asked.data, asked.nclus, **options, **starts)
