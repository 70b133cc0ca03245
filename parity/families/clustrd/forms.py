"""Bring both sides to one form, and align signs and labels.

R's containers vary with the method: a matrix here, a data frame or a bare vector there, with
columns called X1, Comp.1 or nothing. Ours are always tables with columns Dim.1, Dim.2, ...
"""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.cluster.methods.reduced import LARGE
from clustrd_py.cluster.results import ClusMCAFit, ClusPCAMixFit
from clustrd_py.columns import as_factor
from parity.extend import Array, Pair
from parity.fields import Fields

_RESERVED = re.compile(
    "if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA|NA_[a-z]+_"
)


def fit_as_in_r(fit: Any) -> dict[str, Any]:
    fields = {name: getattr(fit, name) for name in fit._output.split()}
    odata = fit.odata.set_axis(_syntactic(fit.odata.columns), axis=1)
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


def align_fit(pair: Pair, at: str = "") -> None:
    fit = pair.run.result.clusobjbest if at else pair.run.result
    renamed = _syntactic(fit.odata.columns) != [str(name) for name in fit.odata.columns]
    for name in ("obscoord", "attcoord", "attcatcoord", "centroid"):
        if (ours := pair.ours.get(at + name)) and (theirs := pair.theirs.get(at + name)):
            values = theirs.values
            if name == "centroid" and values.ndim == 1:
                # One dimension drops to a vector, and the centroid of a single cluster to 0.
                values = values[:, None] if len(values) > 1 else np.tile(values, ours.values.shape)
            unlabelled = name == "centroid" or (renamed and name != "obscoord")
            rows = None if unlabelled else theirs.names[0]
            pair.theirs[at + name] = replace(theirs, values=values, names=(rows, None))
    if (labels := pair.theirs.get(at + "cluster")) and labels.values.ndim == 2:
        # R's fallback for empty clusters gives a column, and that can be the last word.
        pair.theirs[at + "cluster"] = labels.reshaped(len(labels.values))
    pair.relabel(at + "cluster", {at + "centroid": 0, "cluasw": 0})
    links = {at + name: 1 for name in ("obscoord", "attcoord", "attcatcoord", "centroid")}
    if at + "obscoord" in pair.theirs:
        pair.flip(at + "obscoord", links)
        pair.scale([at + "centroid", at + "attcatcoord"], np.abs(fit.obscoord.to_numpy()).max())
        pair.scale(at + "attcoord", 1.0 if isinstance(fit, ClusPCAMixFit) else 0.0)
    # A loss of zero is known only to the rounding of the sums of squares that cancel in it.
    pair.scale(at + "criterion", 1e-3 * float((fit.obscoord.to_numpy() ** 2).sum()))


def align_tuning(pair: Pair) -> None:
    _numeric_grid(pair.theirs)
    align_fit(pair, "clusobjbest.")
    pair.scale("cluasw", 1.0)


def align_bootstrap(pair: Pair) -> None:
    """Each mapped partition is numbered by its sizes in a resample, which may tie."""
    for side in (pair.ours, pair.theirs):
        _split_partitions(side)
    for name in [name for name in pair.ours if name.startswith("clust")]:
        pair.relabel(name, {}, any_sizes=True)
    pair.scale(["rand", "moc"], 1.0)
    if "Jaccard" in pair.different():
        _order_clusters_of_equal_size(pair)


def _is_large_pca(fit: Any) -> bool:
    return not isinstance(fit, ClusPCAMixFit) and len(fit.odata) >= LARGE


def _syntactic(columns: pd.Index) -> list[str]:
    """The names that R's ``data.frame`` gives these columns."""
    names = []
    for column in map(str, columns):
        name = re.sub(r"[^\w.]", ".", column)
        name = name if re.match(r"[^\W\d_]|\.(?!\d)", column) else f"X{name}"
        names.append(name + "." * bool(_RESERVED.fullmatch(name)))
    return [f"{n}.{names[:i].count(n)}" if n in names[:i] else n for i, n in enumerate(names)]


def _numeric_grid(fields: Fields) -> None:
    """R's grid is text: a factor for each number of dimensions, with blanks."""
    names = [name for name in fields if name.startswith("critgrid[X")]
    if not names:
        return
    columns = [fields.pop(name) for name in names]
    values = np.array([[float(cell or "nan") for cell in column.values] for column in columns]).T
    dimensions = tuple(name.removeprefix("critgrid[X").removesuffix("]") for name in names)
    fields["critgrid"] = Array("double", values, (columns[0].names[0], dimensions))


def _split_partitions(fields: Fields) -> None:
    for name in [name for name in fields if name.startswith("clust")]:
        if fields[name].values.ndim == 1:
            continue
        array = fields.pop(name)
        for at in np.ndindex(array.values.shape[1:]):
            place = "".join(f".{position + 1}" for position in at)
            fields[name + place] = Array("integer", array.values[:, *at], (None,))


def _order_clusters_of_equal_size(pair: Pair) -> None:
    ours, theirs = pair.ours["Jaccard"], pair.theirs.get("Jaccard")
    sizes = pair.run.result.cluster.value_counts().to_numpy()
    if theirs and ours.values.shape == theirs.values.shape and len(set(sizes)) < len(sizes):
        for side, array in ((pair.ours, ours), (pair.theirs, theirs)):
            order = np.lexsort([*array.values.round(9), -sizes])
            side["Jaccard"] = array.with_values(array.values[:, order])
        pair.note("Clusters of equal size were put in one order on both sides.")
