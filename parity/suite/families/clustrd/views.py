"""The port's results in R's form."""

from typing import Any

import pandas as pd

from clustrd_py.cluster.results.base import fields_in_r
from clustrd_py.cluster.results.fits import ClusMCAFit, ClusPCAMixFit
from clustrd_py.columns import as_factor
from parity.references.clustrd.names import syntactic
from parity.references.clustrd.options import LARGE


def as_in_r(result: Any) -> dict[str, Any]:
    """The fields that the result declares R to have too."""
    return {name: getattr(result, name) for name in fields_in_r(type(result))}


def fit_as_in_r(fit: Any) -> dict[str, Any]:
    """R respells the data's names. Its MCA, and its PCA of many rows, make all columns factors."""
    odata = fit.odata.set_axis(syntactic(fit.odata.columns), axis=1)
    if len(fit.size) == 1 and (isinstance(fit, ClusMCAFit) or _is_large_pca(fit)):
        factors = {name: as_factor(name, odata[name], trusted=True).drop_unused() for name in odata}
        odata = pd.DataFrame(
            {n: pd.Categorical.from_codes(f.codes, f.levels, f.ordered) for n, f in factors.items()}
        )
    return as_in_r(fit) | {"odata": odata}


def tuning_as_in_r(tuning: Any) -> dict[str, Any]:
    return as_in_r(tuning) | {"clusobjbest": fit_as_in_r(tuning.clusobjbest)}


def local_as_in_r(stability: Any) -> dict[str, Any]:
    """R has a list with an item for each replicate, where we have a column."""
    fields = as_in_r(stability)
    for side in "12":
        clusters, index = fields[f"clust{side}"], fields[f"index{side}"]
        fields[f"clust{side}"] = [column[:, None] for column in clusters.to_numpy().T]
        fields[f"index{side}"] = list(index.to_numpy().T)
    return fields


def _is_large_pca(fit: Any) -> bool:
    return not isinstance(fit, ClusPCAMixFit) and len(fit.odata) >= LARGE
