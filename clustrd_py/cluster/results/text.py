"""The pieces that printed clustering results are made of, laid out as R's are."""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from clustrd_py.cluster.results.coordinates import ClusterFit

Block: TypeAlias = str | pd.DataFrame

_MOST_ROWS_LISTED = 1000


def dimensions(d: int) -> str:
    return f"{d} dimensions" if d > 1 else f"{d} dimension"


def cluster_title(label: Hashable, form: str = "Cluster {}") -> str:
    """A cluster's name as it is, or else its number in this form."""
    return label if isinstance(label, str) else form.format(label)


def clusters(size: pd.Series) -> str:
    sizes = ", ".join(
        f"{count} ({f'{label}, ' if isinstance(label, str) else ''}"
        f"{round(100 * count / size.sum(), 1):g}%)"
        for label, count in size.items()
    )
    return f"{len(size)} clusters of sizes {sizes}"


def rounded(table: pd.DataFrame, decimals: int = 4) -> pd.DataFrame:
    """Cells as text, and blank where there is no number."""
    cells = [
        ["" if np.isnan(value) else f"{value:z.{decimals}f}" for value in row]
        for row in table.to_numpy(float).tolist()
    ]
    return pd.DataFrame(cells, table.index, table.columns, dtype=object)


def preparation(fit: "ClusterFit") -> str:
    """A sentence on centring and scaling, if the fit has those options."""
    options = fit.analysis.options
    if "center" not in options:
        return ""
    centred = "mean centered" if options["center"] else "not centered"
    scaled = "standardized" if options["scale"] else "unstandardized"
    return f" Variables were {centred} and {scaled}."


def attribute_scores(fit: "ClusterFit") -> list[Block]:
    """The tables of variables and of categories, where the fit has any."""
    tables = {
        "Variable" if len(fit.size) > 1 else "Attribute": fit.attcoord,
        "Category": getattr(fit, "attcatcoord", None),
    }
    blocks: list[Block] = []
    for title, table in tables.items():
        if table is not None and len(table):
            blocks += [f"\n{title} scores:", rounded(table)]
    return blocks


def centroids(centroid: pd.DataFrame) -> list[Block]:
    return ["\nCluster centroids:", rounded(centroid).rename(index=cluster_title)]


def sums_of_squares(obscoord: pd.DataFrame, cluster: pd.Series) -> list[Block]:
    scores, labels = obscoord.to_numpy(), cluster.to_numpy()
    within = [_spread(scores[labels == label]) for label in range(1, labels.max() + 1)]
    between = 1 - sum(within) / _spread(scores)
    width = len(f"{max(within):.4f}")
    return [
        "\nWithin cluster sum of squares by cluster:",
        "[1] " + " ".join(f"{value:{width}.4f}" for value in within),
        f" (between_SS / total_SS = {100 * between:.2f} %)",
    ]


def clustering_vector(cluster: pd.Series) -> list[Block]:
    blocks: list[Block] = ["\nClustering vector:", cluster.head(_MOST_ROWS_LISTED).to_frame("").T]
    if len(cluster) > _MOST_ROWS_LISTED:
        blocks.append(f" ... and {len(cluster) - _MOST_ROWS_LISTED:,} more rows in .cluster")
    return blocks


def gaps(data: pd.DataFrame) -> list[Block]:
    """The missing values by column, since a reader may have made them from real answers."""
    counts = data.isna().sum()
    if not counts.any():
        return []
    return [
        "\nMissing values, which count as none of their column's categories:",
        counts[counts > 0].to_frame("").T,
        'pandas reads the answers "None" and "NA" as missing, unless keep_default_na=False.',
    ]


def criterion(value: float) -> str:
    return f"\nObjective criterion value: {round(value, 4):.15g}"


def available(fields: Iterable[str]) -> str:
    return "\nAvailable output:\n" + ", ".join(fields)


def _spread(scores: np.ndarray) -> float:
    return float(((scores - scores.mean(axis=0)) ** 2).sum())
