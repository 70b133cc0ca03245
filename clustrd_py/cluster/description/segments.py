"""The description of a partition by any columns about its rows."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.alignment import Taken, as_names, row_positions
from clustrd_py.arguments import choice, real_number, whole_number
from clustrd_py.cluster.description import views
from clustrd_py.cluster.description.comparisons import Counts, Groups, Link, Means, is_significant
from clustrd_py.cluster.description.inputs import (
    averaging_one,
    read_weights,
    refuse_many_tests,
    require_length,
    table_about,
    with_gap_level,
)
from clustrd_py.cluster.description.variables import Variable, read_variable
from clustrd_py.cluster.engine.reading import as_frame
from clustrd_py.columns import quote_some
from clustrd_py.display import Printable, Summary
from clustrd_py.errors import ArgumentError, DataError
from clustrd_py.fields import Field
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.factors import Factor
from clustrd_py.tables import independent_copy

if TYPE_CHECKING:
    from clustrd_py.cluster.results.partition import Partition
    from clustrd_py.plots.panels import Drawn

_NUMBERS = ["n", "value", "overall", "sd", "share", "effect", "v_test", "p_value"]


@dataclass(frozen=True, eq=False, repr=False)
class Description(Printable):
    """The result of a clustering's ``describe``. Each table is a copy, and is not rounded."""

    arrays: SimpleNamespace

    @Field[pd.DataFrame](in_r=False)
    def size(self) -> pd.DataFrame:
        """The number of ``rows`` in each segment, and its weighted ``percent`` of all."""
        return self.arrays.size.copy()

    @Field[pd.DataFrame](in_r=False)
    def table(self) -> pd.DataFrame:
        """A row for each ``cluster`` and each numeric ``variable`` or ``level``, marked or not.

        ``value`` is the ``statistic`` in the segment, from ``n`` weighted rows with an answer, and
        ``overall`` is that of all segments. ``sd`` goes with a mean, and ``share`` with a level:
        it is the percentage of the level's rows that are in the segment. ``effect`` is ``value``
        less ``overall``, in overall standard deviations. ``v_test`` and ``p_value`` test it.
        """
        arrays, count = self.arrays, len(self.arrays.size)
        table = arrays.features.take(np.tile(np.arange(len(arrays.features)), count))
        table.insert(0, "cluster", arrays.size.index.repeat(len(arrays.features)))
        numbers = {name: values.ravel(order="F") for name, values in arrays.numbers.items()}
        return table.assign(**numbers).reset_index(drop=True)

    @Field[pd.DataFrame](in_r=False)
    def marks(self) -> pd.DataFrame:
        """The rows of ``table`` with a p-value up to ``proba``, each segment's strongest first."""
        table = self.table
        segment = table.index // len(self.arrays.features)
        table = table.iloc[np.lexsort((-table["v_test"].abs().round(9), segment))]
        return table[is_significant(table["p_value"], self.proba)].reset_index(drop=True)

    @Field[pd.DataFrame](in_r=False)
    def profile(self) -> pd.DataFrame:
        """The means and percentages, with a column for each segment and a last one for all."""
        table = self._wide("value")
        table.insert(table.shape[1], "Overall", self.arrays.numbers["overall"][:, 0], True)
        return table

    @Field[pd.DataFrame](in_r=False)
    def v_test(self) -> pd.DataFrame:
        """The test values, laid out as ``profile`` is."""
        return self._wide("v_test")

    @Field[pd.DataFrame](in_r=False)
    def links(self) -> pd.DataFrame:
        """How far each variable depends on the segment: the significant first, and by strength.

        ``strength`` runs from 0 to 1, and its ``measure`` is the correlation ratio eta or Cramér's
        V. ``p_value`` is that of the F or chi-squared test. ``in_fit`` tells whether the fit has a
        column of that name, in which case the segments differ on it by construction.
        """
        return self.arrays.links.copy()

    @Field[pd.DataFrame](in_r=False)
    def typical(self) -> pd.DataFrame:
        """The rows nearest the middle of each segment, the nearest first, with all columns."""
        return independent_copy(self.arrays.typical)

    @Field[pd.Series](in_r=False)
    def left_out(self) -> pd.Series:
        """For each column that the tables lack, the reason."""
        return self.arrays.left_out.copy()

    proba = Field[float](in_r=False)
    """The largest p-value at which a difference marks a segment."""

    def plot(self, kind: str = "profile", *, top: int | None = None, ax: Any = None) -> "Drawn":
        """Draw the segments side by side, or what marks each.

        Args:
            kind: ``"profile"`` is the table of means and percentages, shaded where a segment
                differs from the whole. ``"marks"`` has a panel of bars for each segment.
            top: the most lines of the profile, by default 30, or bars of a panel, by default 8.
            ax: a matplotlib Axes, or for ``"marks"`` one for each segment.

        Returns:
            The Axes of the profile, or the Figure of the marks.

        Examples:
            >>> from clustrd_py import cluspca, datasets
            >>> fit = cluspca(datasets.load("USArrests"), 4, 2, seed=1)
            >>> len(fit.describe().plot("marks").axes)
            4
        """
        from clustrd_py.plots.cluster.description import plot_marks, plot_profile

        plots = {"profile": (plot_profile, 30), "marks": (plot_marks, 8)}
        draw, usual = plots[choice("kind", kind, plots)]
        return draw(self, usual if top is None else whole_number("top", top, 1, 200), ax)

    def _wide(self, name: str) -> pd.DataFrame:
        features = self.arrays.features
        levels = features["level"].fillna(features["statistic"])
        rows = pd.MultiIndex.from_arrays([features["variable"], levels])
        return pd.DataFrame(self.arrays.numbers[name], rows, self.size.index, copy=True)

    def _printed(self) -> Summary:
        return views.as_text(self)

    def _repr_html_(self) -> str:
        return views.as_html(self)


def description_of(
    fit: "Partition", other_columns: Any, proba: float, row_w: Any, na_method: str, typical: int
) -> Description:
    """``Partition.describe`` explains the arguments."""
    proba, typical = real_number("proba", proba, 0, 1), whole_number("typical", typical, 0)
    omit = choice("na_method", na_method, ["NA", "na.omit"]) == "na.omit"
    rows, segments = fit.cluster.index, fit.size.index.rename("cluster")
    if len(segments) == 1:
        raise ArgumentError("This fit has one cluster, so there are no segments to compare.")
    codes = fit.cluster.to_numpy(np.intp) - 1
    taken = fit._taken()
    groups = Groups(codes, len(segments), averaging_one(read_weights(row_w, rows, taken)))
    frame = _on_the_rows(other_columns, fit.arrays.odata, rows, taken)
    variables, left_out = _variables(fit, frame)
    refuse_many_tests(sum(len(_levels(x.values)) for x in variables.values()), groups.count)

    features: list[tuple[str, str | None, str]] = []
    blocks, links, fitted = [], [], set(as_names(fit._columns()[0].tolist()))
    for name, variable in variables.items():
        if isinstance(values := variable.values, Factor):
            values = values if omit else with_gap_level(values, "(missing)")
            measure, (numbers, link) = "Cramér's V", _percentages(Counts.of(values, groups))
        else:
            measure, (numbers, link) = "eta", _means(Means.of(values, groups))
        features += [(name, level, variable.statistic) for level in _levels(values)]
        blocks.append(numbers)
        links.append((link.strength, measure, link.p_value, name in fitted))
    names = pd.Index(list(variables), name="variable")
    linked = pd.DataFrame(links, names, ["strength", "measure", "p_value", "in_fit"])
    is_real = is_significant(linked["p_value"], proba)  # many levels are strong by chance alone
    counts, percent = np.bincount(codes, None, groups.count), groups.sizes / groups.sizes.sum()
    return Description(
        SimpleNamespace(
            size=pd.DataFrame({"rows": counts, "percent": 100 * percent}, segments),
            features=pd.DataFrame(features, columns=["variable", "level", "statistic"]),
            numbers=dict(zip(_NUMBERS, np.hstack(blocks), strict=True)),
            links=linked.iloc[np.lexsort((-linked["strength"].round(12), ~is_real))],
            typical=_typical(frame, rows, groups, segments, fit._remoteness(), typical),
            left_out=pd.Series(left_out, dtype=object, name="reason").rename_axis("variable"),
            proba=proba,
            is_weighted=bool((groups.weights != 1).any()),
        )
    )


def _on_the_rows(
    given: Any, own: pd.DataFrame, rows: pd.Index, taken: Taken | None
) -> pd.DataFrame:
    """The columns to describe by, in the order of the fit's rows."""
    if given is None:
        return as_frame(own)
    names = [given] if isinstance(given, str) else given
    if isinstance(names, list | tuple | pd.Index) and all(isinstance(x, str) for x in names):
        if not (absent := [name for name in names if name not in own.columns]):
            return own[list(names)]
        if len(names) not in (len(rows), taken and taken.count):
            raise ArgumentError(
                f"The fit's data have no column {quote_some(absent)}. To describe by other "
                "columns, pass the table that has them, such as data[['age', 'region']]."
            )
    frame = table_about("other_columns", given, rows, taken)
    if (found := row_positions("other_columns", frame.index, rows, other="the fit")) is not None:
        frame = frame.iloc[found]
    require_length("other_columns", frame, rows)
    return frame.set_axis(rows)


def _variables(fit: "Partition", frame: pd.DataFrame) -> tuple[dict[str, Variable], dict[str, str]]:
    """The columns that can be compared, and the reason for each of the others."""
    names = pd.Index(as_names(frame.columns.tolist()))
    if not names.is_unique:
        repeated = quote_some(names[names.duplicated()], 1)
        raise DataError(f"Several columns are named {repeated}. Make the names unique.")
    is_number = dict.fromkeys(fit._columns()[0], True) | dict.fromkeys(fit._coded_columns(), False)
    own, read = fit.arrays.odata, {}
    for name, (label, column) in zip(names, frame.items(), strict=True):
        # A namesake may hold other values, such as the ages behind the fit's age groups.
        is_same = label in is_number and label in own and _same_values(column, own[label])
        read[name] = read_variable(name, column, is_number[label] if is_same else None)
    left_out = {name: x for name, x in read.items() if isinstance(x, str)}
    if len(left_out) == len(read):
        reasons = "".join(f" {name}: {reason}" for name, reason in list(left_out.items())[:5])
        raise DataError(f"other_columns has no column to compare the segments on.{reasons}")
    return {name: x for name, x in read.items() if isinstance(x, Variable)}, left_out


def _same_values(column: pd.Series, other: Any) -> bool:
    return column.reset_index(drop=True).equals(other.reset_index(drop=True))


def _levels(values: Floats | Factor) -> tuple[str | None, ...]:
    return values.levels if isinstance(values, Factor) else (None,)


def _means(x: Means) -> tuple[Floats, Link]:
    numbers = x.sizes, x.means, x.mean, x.sds, np.nan, x.distances, *x.tests()
    return np.array(np.broadcast_arrays(*numbers))[:, None], x.link


def _percentages(x: Counts) -> tuple[Floats, Link]:
    share, value, overall = x.percentages()
    spread = np.sqrt(overall * (100 - overall))
    effect = (value - overall) / np.where(spread > 0, spread, np.nan)
    numbers = x.table.sum(axis=0), value, overall, np.nan, share, effect, *x.tests()
    return np.array(np.broadcast_arrays(*numbers)), x.link


def _typical(
    frame: pd.DataFrame,
    rows: pd.Index,
    groups: Groups,
    segments: pd.Index,
    remoteness: Floats,
    count: int,
) -> pd.DataFrame:
    """Rows that are equally near, but for rounding, keep their order."""
    digits, powers = np.frexp(remoteness)
    order = np.lexsort((np.ldexp(digits.astype(np.float32).astype(float), powers), groups.codes))
    order = order[groups.weights[order] > 0]
    codes = groups.codes[order]
    kept = order[np.arange(len(order)) - np.searchsorted(codes, codes) < count]
    labels = [segments[groups.codes[kept]], rows[kept].to_flat_index()]
    index = pd.MultiIndex.from_arrays(labels, names=["cluster", rows.name or "row"])
    return independent_copy(frame.iloc[kept].set_axis(index))
