"""A fit to one resample, and the clusters that it gives to all the rows."""

from dataclasses import dataclass, replace

import numpy as np

from parity.references.clustrd.arrays import Floats, Labels, group_means
from parity.references.clustrd.coding import Coded
from parity.references.clustrd.fits import ExpectedFit
from parity.references.clustrd.options import CallOptions
from parity.references.clustrd.starts import tie_width
from parity.references.clustrd.tables import DenseTable, FactorColumn
from parity.references.expected import Rounding


@dataclass(frozen=True)
class ResampleFit:
    """A fit to a resample, and the ``labels`` that it gives to the rows of the whole table."""

    fit: ExpectedFit
    labels: Labels
    r_assigns_otherwise: bool

    @classmethod
    def of(cls, fit: ExpectedFit, table: DenseTable, rows: Labels) -> "ResampleFit":
        in_r, tied = _in_raw_units(fit, table, rows)
        labels = in_r if fit.problem.options.as_r else _predicted(fit, table, rows)
        return cls(
            fit, labels, not fit.problem.options.as_r and (tied or bool((labels != in_r).any()))
        )


def recoded_as_in_r(options: CallOptions, table: DenseTable, *, local: bool) -> Coded:
    """What R's bootstraps analyse: the categories as variables, or weighed otherwise (C30, C31)."""
    p = table.numbers.shape[1]
    if options.categorical:
        columns = table.written_out.T.astype(np.intp)
        pairs = tuple(FactorColumn(column, ("0", "1")).without_unused() for column in columns)
        return Coded.of(options, replace(table, factors=pairs))
    if local:
        return Coded.of(options, replace(table, numbers=table.written_out, factors=()))
    numbers, shares = Coded.of(options, table), table.written_out[:, p:].mean(axis=0)
    shift = np.append(numbers.shift[:p], shares)
    weights = np.append(numbers.weights[:p], 1 / np.sqrt(1 + shares))
    return Coded(table, np.ones(len(shift), bool), shift, weights)


def _predicted(fit: ExpectedFit, table: DenseTable, rows: Labels) -> Labels:
    """The nearest cluster mean in the fitted space, except that a fitted row keeps its cluster."""
    found, x = fit.solution, fit.problem.coded.applied_to(table)
    places = x @ found.projection
    means = group_means(places[rows], found.labels)
    nearest = _nearest(places, means, fit.problem.options.rounding)[0]
    labels = nearest.copy()
    for row, label in zip(rows, found.labels, strict=True):
        if label != nearest[row]:
            labels[(x == x[row]).all(axis=1)] = label
    return labels


def _in_raw_units(fit: ExpectedFit, table: DenseTable, rows: Labels) -> tuple[Labels, bool]:
    """R's rule: the nearest cluster mean in the data's own units (C33), and whether any tie.

    If the fit has lost a cluster, the resample's mean stands in for it.
    """
    raw = table.written_out
    raw = raw - np.append(table.numbers.mean(axis=0), np.zeros(raw.shape[1]))[: raw.shape[1]]
    means = np.vstack([group_means(raw[rows], fit.solution.labels), raw[rows].mean(axis=0)])
    return _nearest(raw, means[: fit.problem.k], fit.problem.options.rounding)


def _nearest(points: Floats, means: Floats, rounding: Rounding) -> tuple[Labels, bool]:
    """The first of the nearest means, and whether any row has two."""
    squares = np.column_stack([np.square(points - mean).sum(axis=1) for mean in means])
    size = float(np.square(means).sum(axis=1).max())
    squares = rounding.nudged(squares, size)
    nearest = squares <= squares.min(axis=1, keepdims=True) + tie_width(rounding, 0.1 * size)
    return nearest.argmax(axis=1), bool(nearest.sum() > len(points))
