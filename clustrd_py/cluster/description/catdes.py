"""FactoMineR's ``catdes``: the variables and categories that mark each level of a factor."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from numbers import Integral
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from clustrd_py.alignment import as_names
from clustrd_py.arguments import choice, did_you_mean, flag, real_number, whole_number
from clustrd_py.cluster.description.comparisons import Counts, Groups, Link, Means, is_significant
from clustrd_py.cluster.description.inputs import (
    averaging_one,
    finite_numbers,
    lenient_factor,
    read_weights,
    refuse_many_tests,
    with_gap_level,
)
from clustrd_py.cluster.engine.reading import as_frame
from clustrd_py.cluster.results import text
from clustrd_py.columns import as_factor, kind_of, quote_some, refuse_row_names
from clustrd_py.differences import announce, in_order
from clustrd_py.display import Printable, Summary, difference_notes
from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.fields import Field
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.factors import Factor
from clustrd_py.tables import independent_copy

ByLevel: TypeAlias = dict[str, pd.DataFrame | None]

# The exact test of a category sums a number of terms that grows with the root of this.
_MOST_WEIGHT = 1e12
_CATEGORY = ["Cla/Mod", "Mod/Cla", "Global", "p.value", "v.test"]
_QUANTI = ["v.test", "Mean in category", "Overall mean", "sd in category", "Overall sd", "p.value"]


@dataclass(frozen=True, eq=False, repr=False)
class Catdes(Printable):
    """The result of ``catdes``. As in R, a table or a dict that would be empty is None."""

    arrays: SimpleNamespace

    @Field[pd.DataFrame | None](optional=True)
    def test_chi2(self) -> pd.DataFrame | None:
        """The chi-squared test of each categorical variable that is linked to the groups."""
        return self._copy("test_chi2")

    @Field[ByLevel | None](optional=True)
    def category(self) -> ByLevel | None:
        """For each group, the categories that are more or less frequent in it than overall.

        ``Cla/Mod`` is the percentage of the category's rows that are in the group, ``Mod/Cla`` that
        of the group's rows that have the category, and ``Global`` that of all rows.
        """
        return self._copy("category")

    @Field[pd.DataFrame | None](optional=True)
    def quanti_var(self) -> pd.DataFrame | None:
        """The squared correlation ratio and F test of each numeric variable that is linked."""
        return self._copy("quanti_var")

    @Field[ByLevel | None](optional=True)
    def quanti(self) -> ByLevel | None:
        """For each group, the numeric variables whose mean in it is not the overall mean."""
        return self._copy("quanti")

    proba = Field[float](in_r=False)
    """The largest p-value that is listed."""
    differs_from_r = Field[tuple[str, ...]](in_r=False)
    """The ids of the differences from R that changed this result."""

    def _copy(self, name: str) -> Any:
        return independent_copy(getattr(self.arrays, name))

    def _printed(self) -> Summary:
        titles = {
            "Categorical variables linked to the groups (chi-squared test):": self.test_chi2,
            **{f"Categories that mark group {k}:": x for k, x in (self.category or {}).items()},
            "Numeric variables linked to the groups (F test):": self.quanti_var,
            **{f"Means that mark group {k}:": x for k, x in (self.quanti or {}).items()},
        }
        blocks: list[text.Block] = []
        for title, table in titles.items():
            if table is not None and len(table):
                blocks += [f"\n{title}", table.map("{:z.5g}".format)]
        opening = f"{'Differences' if blocks else 'No differences'} with p <= {self.proba:g}."
        return Summary((opening, *blocks, *difference_notes(self.differs_from_r)))


def catdes(
    donnee: Any,
    num_var: Hashable,
    proba: float = 0.05,
    row_w: Any = None,
    na_method: str = "NA",
    *,
    as_r: bool = False,
) -> Catdes:
    """Describe each level of one categorical column by all the other columns.

    Args:
        donnee: a table. Numeric columns are compared by their means, and the others by the
            frequencies of their categories. As in R, a space in a column's name becomes a dot.
        num_var: the name of the column that holds the groups, or its position from 0.
        proba: the largest p-value to list. With 1, every test is listed.
        row_w: the number of times that each row counts, matched by label. Scale survey weights to
            average 1, or the tests will take them for that many people.
        na_method: ``"NA"`` makes the gaps of a categorical column a category, and ``"na.omit"``
            leaves them out. Gaps in a numeric column are always left out, and those in ``num_var``
            always form a group.
        as_r: give R's test values for a numeric column with gaps, which count the gaps as values.

    Returns:
        The links with each variable, and for each group its marks by falling test value.

    Examples:
        >>> from clustrd_py import datasets
        >>> found = catdes(datasets.load("iris"), "Species")
        >>> found.quanti["virginica"]["v.test"].round(1).head(2).to_dict()
        {'Petal.Width': 9.4, 'Petal.Length': 8.8}
    """
    proba, as_r = real_number("proba", proba, 0, 1), flag("as_r", as_r)
    omit = choice("na_method", na_method, ["NA", "na.omit"]) == "na.omit"
    frame = as_frame(donnee, "donnee")
    refuse_row_names("donnee", frame.columns, frame)
    position, weights = _position(num_var, frame.columns), read_weights(row_w, frame.index)
    found: set[str] = set()
    if row_w is not None and weights.sum() < 2 <= np.count_nonzero(weights):
        weights = averaging_one(weights)
        found.add("F42")
    by = _grouping(frame.columns[position], frame.iloc[:, position], found)
    groups = Groups(by.codes.astype(np.intp), len(by.levels), weights)

    numeric: list[tuple[str, Means]] = []
    factors: list[tuple[str, Factor]] = []
    names = as_names(frame.columns.tolist())
    for at, (name, (_, column)) in enumerate(zip(names, frame.items(), strict=True)):
        if at == position:
            continue
        if kind_of(name, column) == "numeric":
            numeric.append((name, Means.of(finite_numbers(name, column), groups)))
        else:
            factors.append((name, _levels(lenient_factor(name, column), omit, found)))
    if factors and weights.sum() > _MOST_WEIGHT:
        raise ArgumentError(
            f"To test categories, row_w must add up to at most {_MOST_WEIGHT:g}, not "
            f"{weights.sum():g}. Each weight is the number of times that its row counts."
        )
    refuse_many_tests(len(numeric) + sum(len(f.levels) for _, f in factors), groups.count)
    numeric = [(name.replace(" ", "."), means) for name, means in numeric]
    counted = [(name.replace(" ", "."), Counts.of(f, groups)) for name, f in factors]

    test_chi2, category = _by_categories(counted, by.levels, proba, found)
    quanti_var, quanti = _by_means(numeric, by.levels, proba, groups.sizes, as_r, found)
    announce(found & {"F41", "F42", "F45"})
    return Catdes(
        SimpleNamespace(
            test_chi2=test_chi2, category=category, quanti_var=quanti_var, quanti=quanti,
            proba=proba, differs_from_r=in_order(found),
        )
    )  # fmt: skip


def _position(num_var: Any, columns: pd.Index) -> int:
    if len(columns) < 2:
        raise DataError("donnee needs a column of groups, and at least one to describe them by.")
    if isinstance(num_var, Integral | float):
        position = whole_number("num_var", num_var, 0, len(columns) - 1)
        if position not in columns or columns[position] == position:
            return position
        raise ArgumentError(
            f"num_var={position} is the position of one column and the label of another. "
            f"Give the name as text: {str(position)!r}."
        )
    names = as_names(columns.tolist())
    if names.count(str(num_var)) != 1:
        hint = "" if num_var in names else did_you_mean(str(num_var), names)
        raise ArgumentError(
            f"num_var must name exactly one column of donnee, which {num_var!r} does not."
            f"{hint or f' The columns are {quote_some(names)}.'}"
        )
    return names.index(str(num_var))


def _grouping(name: Any, column: pd.Series, found: set[str]) -> Factor:
    if kind_of(name, column) == "numeric":
        raise DataError(
            f"num_var must be a categorical column, but {name!r} holds numbers. If they stand for "
            'groups, say so with .astype("category"). A position counts from 0.'
        )
    by = _levels(as_factor(name, column, trusted=True), False, found)
    if not 1 < len(by.levels) < len(column):
        raise DataError(
            f"Column {name!r} must divide the rows into two or more groups, and fewer than there "
            f"are rows, but it makes {len(by.levels):,} of {len(column):,} rows."
        )
    return by


def _levels(factor: Factor, omit: bool, found: set[str]) -> Factor:
    """The levels that occur, with that of the gaps. As in R, a blank first level is a gap."""
    factor = factor.drop_unused()
    if blank := factor.levels[:1] == ("",):
        factor = Factor(np.maximum(factor.codes - 1, -1), factor.levels[1:])
    merged = "NA" in factor.levels and (factor.codes < 0).any()
    if merged or (omit and (blank or factor.levels[-1:] == ("NA",))):
        found.add("F45")
    return factor if omit else with_gap_level(factor, "NA", first=blank)


def _by_categories(
    variables: list[tuple[str, Counts]], groups: tuple[str, ...], proba: float, found: set[str]
) -> tuple[pd.DataFrame | None, ByLevel | None]:
    if not variables:
        return None, None
    linked = _linked([(name, counts.link) for name, counts in variables], proba, found)
    chi2 = _table([(name, [x.p_value, x.df]) for name, x in linked], ["p.value", "df"])
    names = [f"{name}={level}" for name, counts in variables for level in counts.levels]
    values = np.hstack([[*counts.percentages(), *counts.tests()[::-1]] for _, counts in variables])
    if (values[3] == 0).any():
        found.add("F40")
    for _, counts in variables:
        if not (counts.table.any(axis=0).all() and counts.table.any(axis=1).all()):
            found.add("F46")
        if counts.rounds_to_no_table:
            found.add("F43")
    marks = dict(zip(groups, _marks(values, names, _CATEGORY, proba), strict=True))
    # R keeps the empty table if it had several variables to choose from.
    has_chi2, has_marks = linked or len(variables) > 1, any(x is not None for x in marks.values())
    return chi2 if has_chi2 else None, marks if has_marks else None


def _by_means(
    variables: list[tuple[str, Means]],
    groups: tuple[str, ...],
    proba: float,
    sizes: Floats,
    as_r: bool,
    found: set[str],
) -> tuple[pd.DataFrame | None, ByLevel | None]:
    linked = _linked([(name, means.link) for name, means in variables], proba, found)
    if not linked:
        return None, None
    if not as_r and any(x.link.df and (x.sizes != sizes).any() for _, x in variables):
        found.add("F41")
    values = np.empty((len(_QUANTI), len(variables), len(groups)))
    for at, (_, x) in enumerate(variables):
        v_test, p_value = x.tests(sizes if as_r else None)
        values[:, at] = np.broadcast_arrays(v_test, x.means, x.mean, x.sds, x.sd, p_value)
    marks = _marks(values, [name for name, _ in variables], _QUANTI, proba)
    eta2 = _table([(name, [x.strength**2, x.p_value]) for name, x in linked], ["Eta2", "P-value"])
    return eta2, dict(zip(groups, marks, strict=True))


def _linked(links: list[tuple[str, Link]], proba: float, found: set[str]) -> list[tuple[str, Link]]:
    """The significant links by p-value, and by strength where that has underflowed."""
    if any(not link.df for _, link in links):
        found.add("F44")
    kept = sorted(
        (x for x in links if is_significant(x[1].p_value, proba)), key=lambda x: x[1].p_value
    )
    ranked = sorted(kept, key=lambda x: x[1].p_value or -x[1].strength)
    if ranked != kept:
        found.add("F40")
    return ranked


def _table(rows: list[tuple[str, list[float]]], columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame([row for _, row in rows], [name for name, _ in rows], columns, float)


def _marks(
    values: Floats, names: list[str], columns: list[str], proba: float
) -> Iterator[pd.DataFrame | None]:
    """Each group's significant rows of ``values`` (columns, names, groups). Ties go as in R."""
    labels = pd.Index(names)
    for table in values.T:
        kept = np.flatnonzero(is_significant(table[:, columns.index("p.value")], proba))
        kept = kept[np.argsort(table[kept, columns.index("v.test")], kind="stable")[::-1]]
        yield pd.DataFrame(table[kept], labels[kept], columns) if kept.size else None
