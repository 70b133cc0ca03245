"""A clustering from the numbers that R saved. Nothing is fitted.

R keeps the data but not the method, alpha, rotation or gamma. Given the data and the partition,
each choice of those implies all other fields, so we take the choice that implies the saved ones.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, product
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.cluster.engine.kernels import nearest
from clustrd_py.cluster.engine.reading import read_table
from clustrd_py.cluster.methods.table import METHODS, methods_of
from clustrd_py.cluster.results.base import with_fields
from clustrd_py.cluster.results.coordinates import ClusterFit
from clustrd_py.cluster.results.fits import fit_of
from clustrd_py.columns import kind_of
from clustrd_py.errors import DataError
from clustrd_py.parallel import one_blas_thread
from clustrd_py.rbase.arrays import Labels
from clustrd_py.rfiles.fits.clustering import categorical, levels, metric
from clustrd_py.rfiles.fits.clustering.saved import COORDINATES, Data, Derivation, SavedFit


def derive(saved: SavedFit, given: Mapping[str, Any] | None = None) -> Derivation:
    """The derivation that comes nearest to the saved fields, under the options ``given``."""
    derivations = categorical.derivations if saved.function == "clusmca" else metric.derivations
    best, refusal = None, None
    # The saved numbers may be anything, and a candidate that overflows simply does not fit.
    with one_blas_thread(), np.errstate(all="ignore"):
        for labels, scaled in product(_partitions(saved), _scalings(saved)):
            for data in _readings(saved):
                try:
                    for found in derivations(scaled, data, labels, given or {}):
                        if not found.misfit:
                            return found
                        best = found if best is None or found.misfit < best.misfit else best
                except (DataError, np.linalg.LinAlgError) as error:
                    refusal = refusal or error
    if best is None:
        raise DataError(str(refusal or "No method gives a fit of this form."))
    return best


def restored(derivation: Derivation) -> ClusterFit:
    """A result that holds exactly the saved numbers."""
    saved, data = derivation.saved, derivation.data
    solution = replace(
        derivation.solution, labels=saved.labels, criterion=saved.criterion, differences=frozenset()
    )
    fit = fit_of(derivation.analysis, data.frame, data.table, derivation.design, solution, None)
    coordinates = {name: x for name, x in saved.fields().items() if name in COORDINATES}
    return with_fields(fit, **coordinates, may_differ_from_r=())


def _partitions(saved: SavedFit) -> Iterator[Labels]:
    """The saved partition, and then the one that the scores suggest, in case it was changed."""
    yield saved.labels
    points = saved.obscoord, saved.centroid
    if saved.function == "cluspca" and np.isfinite(saved.attcoord).all():  # undo any promax
        back = np.linalg.pinv(saved.attcoord)
        points = saved.obscoord @ back, saved.centroid @ back
    labels = nearest(*points)
    if (labels != saved.labels).any() and len(np.unique(labels)) == saved.k:
        yield labels


def _scalings(saved: SavedFit) -> list[SavedFit]:
    """The fit under each ``center`` and ``scale`` that it may have had."""
    if saved.says_scaling:
        return [saved]
    return [replace(saved, center=c, scale=s) for c, s in product((True, False), repeat=2)]


def _readings(saved: SavedFit) -> Iterator[Data]:
    """The tables that R may have made of the saved data, with the likeliest first."""
    reading, frame = METHODS[methods_of(saved.function)[0]].reading, saved.odata
    kinds = np.array([kind_of(name, column) for name, column in frame.items()])
    if reading == "numeric":
        if saved.k == 1 and (kinds == "categorical").all():  # as R stores 700 rows or more
            frame = frame.apply(lambda column: pd.to_numeric(column.astype(str), errors="coerce"))
        yield Data(frame, read_table(frame, reading))
        return
    usual = levels.usual_orders(frame)
    levelled = levels.with_levels(frame, usual)
    yield Data(levelled, table := read_table(levelled, reading))
    if reading == "mixed" and "categorical" not in kinds and {"numeric"} < set(kinds):
        numbers = frame.loc[:, kinds == "numeric"]  # R then drops the text
        yield Data(numbers, read_table(numbers, reading), frozenset(["C23"]))
    tried, in_c_locale = [usual], {at: tuple(sorted(order)) for at, order in usual.items()}
    for orders in chain(
        [in_c_locale], levels.orders_in_numbers(saved, table, usual) if usual else ()
    ):
        if orders not in tried:
            tried.append(orders)
            levelled = levels.with_levels(frame, orders)
            yield Data(levelled, read_table(levelled, reading))
