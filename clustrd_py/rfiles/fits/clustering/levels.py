"""The order that R gave the levels of text, which depends on its locale and is not saved."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from clustrd_py.cluster.engine.reading import Table
from clustrd_py.columns import kind_of
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rbase.factors import Factor, factor
from clustrd_py.rfiles.fits.clustering.saved import SavedFit

# The levels of each text column, by its position in the data.
Orders = dict[int, tuple[str, ...]]


def with_levels(frame: pd.DataFrame, orders: Orders) -> pd.DataFrame:
    """The data, with these text columns as factors of these levels."""
    levelled = frame.copy()
    for at, levels in orders.items():
        found = factor(frame.iloc[:, at])
        column = pd.Categorical.from_codes(found.codes, found.levels)
        levelled.isetitem(at, column.reorder_categories(levels))
    return levelled


def with_unused(frame: pd.DataFrame, scores: Floats, names: Sequence[str]) -> pd.DataFrame | None:
    """The factors with a level for each category at the origin, if they lack just so many.

    Some releases fit the unused levels, and then drop them from the data that they save.
    """
    if not all(isinstance(dtype, pd.CategoricalDtype) for dtype in frame.dtypes):
        return None
    at_origin = np.abs(scores).max(axis=1) <= 1e-12 * np.abs(scores).max()
    levels = [list(column.cat.categories) for _, column in frame.items()]
    if not 0 < at_origin.sum() == len(scores) - sum(map(len, levels)):
        return None
    ends, prefixes = np.cumsum(list(map(len, levels))), [f"{name}." for name in frame.columns]
    for row in np.flatnonzero(at_origin)[::-1]:
        before, name = row - at_origin[:row].sum(), names[row] if names else ""
        at = int(np.searchsorted(ends, before))
        # Between two variables only its name can tell, and the numbers are the same either way.
        if before == ends[at] and at + 1 < len(ends) and name.startswith(prefixes[at + 1]):
            at += 1
        level = name.removeprefix(prefixes[at])
        if level == name or level in levels[at]:
            level = f"(unused {row + 1})"
        levels[at].insert(before - (ends[at - 1] if at else 0), level)
    whole = frame.copy()
    for at, own in enumerate(levels):
        whole.isetitem(at, frame.iloc[:, at].cat.set_categories(own).array)
    return whole


def usual_orders(frame: pd.DataFrame) -> Orders:
    """The orders that R gives in a UTF-8 locale."""
    columns = enumerate(frame.items())
    return {at: factor(x).levels for at, (name, x) in columns if kind_of(name, x) == "text"}


def orders_in_names(frame: pd.DataFrame, names: Sequence[str]) -> Orders:
    """R names a category by its column, perhaps abbreviated, then a dot and its level."""
    by_prefix: dict[str, list[str]] = {}
    for name in names:
        for at in (at for at, letter in enumerate(name) if letter == "."):
            by_prefix.setdefault(name[:at], []).append(name[at + 1 :])
    orders: Orders = {}
    for at, levels in usual_orders(frame).items():
        column = str(frame.columns[at])
        fitting = [
            prefix
            for prefix, named in by_prefix.items()
            if _abbreviates(prefix, column) and sorted(named) == sorted(levels)
        ]
        if fitting:
            orders[at] = tuple(by_prefix[max(fitting, key=len)])
    return orders


def _abbreviates(short: str, name: str) -> bool:
    letters = iter(name)
    return all(letter in letters for letter in short.replace(".", ""))


def orders_in_numbers(saved: SavedFit, table: Table, usual: Orders) -> Iterator[Orders]:
    """Match each level to the saved row of category scores that its own rows imply.

    The match with the largest sum of products is the same whatever the scale of each axis.
    """
    rows = np.nan_to_num(saved.attcoord if saved.attcatcoord is None else saved.attcatcoord)
    factors = list(table.factors)
    if sum(len(f.levels) for f in factors) > len(rows):
        factors = [f.drop_unused() for f in factors]
    ends = np.cumsum([len(f.levels) for f in factors])
    if ends[-1] > len(rows):
        return
    positions, blocks = (
        np.flatnonzero(~table.is_number).tolist(),
        np.split(rows[-ends[-1] :], ends[:-1]),
    )
    for implied in _implied_scores(saved, factors):
        orders = {}
        for at, ours, theirs in zip(positions, np.split(implied, ends[:-1]), blocks, strict=True):
            if at in usual:
                matched = linear_sum_assignment(np.nan_to_num(theirs @ ours.T), maximize=True)[1]
                orders[at] = tuple(usual[at][code] for code in matched)
        yield orders


def _implied_scores(saved: SavedFit, factors: list[Factor]) -> Iterator[Floats]:
    indicators = np.hstack([f.codes[:, None] == np.arange(len(f.levels)) for f in factors]) * 1.0
    counts = np.maximum(indicators.sum(axis=0), 1)[:, None]
    scores = np.nan_to_num(saved.obscoord, posinf=0.0, neginf=0.0)
    yield indicators.T @ saved.centroid[saved.labels] / counts  # clusCA and mixed RKM
    yield indicators.T @ scores / counts  # MCAk and a tandem analysis
    # iFCB's scores are sums of category scores, times the size of the row's cluster a round ago.
    sums, kept = scores / np.bincount(saved.labels)[saved.labels, None], np.ones(len(scores), bool)
    for _ in range(5):  # leave out the rows that moved in that round
        effects = np.linalg.lstsq(indicators[kept], sums[kept])[0]
        residuals = np.linalg.norm(sums - indicators @ effects, axis=1)
        kept = residuals <= 4 * np.median(residuals) + 1e-12 * np.abs(sums).max()
        yield effects
