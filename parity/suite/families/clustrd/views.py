"""The port's results in R's form."""

from typing import Any

import pandas as pd

from clustrd_py.cluster.results import ClusMCAFit, ClusPCAMixFit
from clustrd_py.columns import as_factor
from parity.references.clustrd.names import syntactic
from parity.references.clustrd.options import LARGE


def fit_as_in_r(fit: Any) -> dict[str, Any]:
    fields = {name: getattr(fit, name) for name in fit._output.split()}
    odata = fit.odata.set_axis(syntactic(fit.odata.columns), axis=1)
    if len(fit.size) == 1 and (isinstance(fit, ClusMCAFit) or _is_large_pca(fit)):
        factors = {name: as_factor(name, odata[name], trusted=True).drop_unused() for name in odata}
        odata = pd.DataFrame(
            {n: pd.Categorical.from_codes(f.codes, f.levels, f.ordered) for n, f in factors.items()}
        )
    return fields | {"odata": odata}


def tuning_as_in_r(tuning: Any) -> dict[str, Any]:
    names = ["nclusbest", "ndimbest", "critbest", "critgrid", "crit", "cluasw"]
    fields = {name: getattr(tuning, name) for name in names}
    return fields | {"clusobjbest": fit_as_in_r(tuning.clusobjbest)}


def local_as_in_r(stability: Any) -> dict[str, Any]:
    """R has a list with an item for each replicate, where we have a column."""
    fields = {"nclus": stability.nclus, "Jaccard": stability.Jaccard}
    for side in "12":
        clusters, index = getattr(stability, f"clust{side}"), getattr(stability, f"index{side}")
        fields[f"clust{side}"] = [column[:, None] for column in clusters.to_numpy().T]
        fields[f"index{side}"] = list(index.to_numpy().T)
    return fields


def _is_large_pca(fit: Any) -> bool:
    return not isinstance(fit, ClusPCAMixFit) and len(fit.odata) >= LARGE
