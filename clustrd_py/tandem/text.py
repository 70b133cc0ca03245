"""The printed forms of a factor analysis, laid out as FactoMineR's summaries are."""

from collections.abc import Iterator

import pandas as pd

from clustrd_py.cluster.results.text import Block, rounded
from clustrd_py.tandem.points import PointSet

TITLES = {
    "ind": "Individuals",
    "ind_sup": "Supplementary individuals",
    "row": "Rows",
    "row_sup": "Supplementary rows",
    "col": "Columns",
    "col_sup": "Supplementary columns",
    "var": "Variables",
    "quanti_var": "Continuous variables",
    "quali_var": "Categories",
    "quanti_sup": "Supplementary continuous variables",
    "quali_sup": "Supplementary categories",
}
_EIGENVALUE_ROWS = ["Variance", "% of var.", "Cumulative % of var."]
# After each dimension's coordinates, under R's headings.
_BESIDE = {"contrib": "ctr", "cos2": "cos2", "v_test": "v.test"}


def eigenvalues(eig: pd.DataFrame, most: int, decimals: int) -> list[Block]:
    table = eig.head(most).T.set_axis(_EIGENVALUE_ROWS)
    table.columns = pd.Index([f"Dim.{at + 1}" for at in range(table.shape[1])])
    return [f"\nEigenvalues{_first(most, len(eig))}", rounded(table, decimals)]


def point_set(title: str, points: PointSet, most: int, ncp: int, decimals: int) -> Iterator[Block]:
    """The first points on the first dimensions, and then their variables' eta2."""
    if not most:
        return
    tables = {"": points.coord} | {heading: getattr(points, k) for k, heading in _BESIDE.items()}
    columns = [("Dist", points.dist)] if points.dist is not None else []
    for at, dimension in enumerate(points.coord.columns[:ncp]):
        columns += [(k or dimension, x.iloc[:, at]) for k, x in tables.items() if x is not None]
    shown = pd.DataFrame(
        [column.to_numpy()[:most] for _, column in columns],
        [name for name, _ in columns],
        points.coord.index[:most],
    )
    yield f"\n{title}{_first(most, len(points.coord))}"
    yield rounded(shown.T, decimals)
    if (eta2 := points.eta2) is not None:
        yield f"\nThe eta2 of their variables{_first(most, len(eta2))}"
        yield rounded(eta2.iloc[:most, :ncp], decimals)


def _first(most: int, count: int) -> str:
    return f" (the first {most:,} of {count:,})" if count > most else ""
