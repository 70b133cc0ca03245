"""Which of R's defects bear on one fit, and how far each can reach.

The register of differences (docs/differences.md) says for each id what R does.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from parity.references.clustrd.arrays import same_partition, sum_of_squares
from parity.references.clustrd.mca import above_average, correspondence
from parity.references.clustrd.options import LARGE
from parity.references.clustrd.problem import DenseProblem
from parity.references.clustrd.solution import DenseSolution, Event
from parity.references.clustrd.starts import DrawnStarts
from parity.references.expected import Defect, Part, Refusal

COORDINATES = ("obscoord", "attcoord", "attcatcoord", "centroid")
PARTITION = ("cluster", "size", "centroid")
# Another partition changes these values, though not their labels or shapes.
OTHER_FIT: dict[str, Any] = dict.fromkeys((*COORDINATES, *PARTITION, "criterion"), True)

_NO_DIMENSIONS = "attempt to set 'rownames' on an object with no dimensions"
_OUT_OF_BOUNDS = "^subscript out of bounds"
_NOT_FINITE = "infinite or missing values in 'x'"
_LABELS_MISFIT = r"length of 'dimnames' \[[12]\] not equal to array extent"


def changes(
    problem: DenseProblem, found: DenseSolution, starts: DrawnStarts | None
) -> Iterator[Defect]:
    """The defects that change R's answer."""
    options, table, events = problem.options, problem.coded.table, found.events
    if _r_drops_text(problem):
        shapes = dict.fromkeys(("attcoord", "attcatcoord"), Part.WHOLE)
        yield Defect("C23", (OTHER_FIT if problem.k > 1 else {"obscoord": True}) | shapes)
    if found.axis_errors is not None:
        yield _lost_digits(problem, found)
    if not options.categorical and problem.coded.left_out > 1e-12:
        yield Defect("C19", dict.fromkeys(COORDINATES, 10 * problem.coded.left_out))
    if problem.k == 1:
        unscaled = options.scale and not options.mixed
        if not (options.categorical or options.as_r) and (unscaled or not options.center):
            yield Defect("C4", {"obscoord": True, "attcoord": True, "centroid": not options.center})
        if "C17" in events:
            yield Defect("C17", dict.fromkeys(("obscoord", "attcoord"), Part.WHOLE))
        return
    # gamma stretches the coordinates by a factor that depends on the centroids.
    stretched = ("obscoord", "attcoord") if options.categorical and options.gamma else ()
    if "C6" in events:
        yield Defect("C6", dict.fromkeys((*PARTITION, *stretched), True))
    yield from (Defect(id_, OTHER_FIT) for id_ in ("C2", "C8", "C19") if id_ in events)
    if not options.categorical and table.factors and options.alpha == 0:
        yield Defect("C19", {"attcatcoord": True})  # R divides these by alpha
    fewer = dict.fromkeys(("size", "centroid"), Part.WHOLE)
    if "C12" in events:
        reach = dict.fromkeys((*PARTITION, *stretched), True) if options.tandem else OTHER_FIT
        yield Defect("C12", reach | fewer)
    # R's MCAk keeps stale centres (C13) and arbitrary signs (C39), so replay its search.
    if options.method == "MCAk" and not (options.tandem or options.as_r) and starts:
        try:
            in_r = replace(problem, options=replace(options, as_r=True)).search(starts)
        except Refusal:
            return
        if len(in_r.sizes) != problem.k:
            yield Defect("C12", OTHER_FIT | fewer)
        elif not same_partition(in_r.labels, found.labels):
            yield Defect("C39", OTHER_FIT)
        else:
            yield Defect("C13", dict.fromkeys(("centroid", "criterion", *stretched), True))


def _r_drops_text(problem: DenseProblem) -> bool:
    """R's cluspcamix drops text and logical columns if no column is a factor (C23)."""
    kinds = set(problem.coded.table.kinds)
    return problem.options.mixed and "factor" not in kinds and kinds != {"number"}


def _lost_digits(problem: DenseProblem, found: DenseSolution) -> Defect:
    """Each dimension is out by at most its eigenvector's angle, unless that steers the search."""
    assert found.axis_errors is not None
    if "C41" in found.events:
        unclustered = dict.fromkeys(("obscoord", "attcoord"), True)
        if problem.k == 1:
            return Defect("C41", unclustered)
        return Defect("C41", OTHER_FIT)
    lengths = problem.coded.lengths[problem.coded.lengths > 0]
    axis_errors = found.axis_errors
    if problem.options.rotation != "none":
        axis_errors = np.full_like(axis_errors, axis_errors.max())
    # A loading is judged in its own units, which are smallest for the shortest or longest column.
    units = np.linalg.norm(found.attributes * problem.coded.lengths[:, None], axis=0)
    of_loadings = axis_errors * np.maximum(units / lengths.min(), 1) + 1e-14 * lengths.max() / units
    reach: dict[str, Any] = dict.fromkeys(
        ("obscoord", "centroid"), axis_errors + 1e-14 * lengths.max() / units
    )
    reach |= dict.fromkeys(("attcoord", "attcatcoord"), of_loadings)
    if problem.options.rotation != "none":  # Kaiser's normalisation magnifies the small rows
        reach = dict.fromkeys(COORDINATES, of_loadings.max())
    return Defect("C41", reach | {"criterion": float(axis_errors.max() ** 2)})


def stops(problem: DenseProblem, found: DenseSolution) -> Iterator[Defect]:
    """The defects that can make R stop, each with its message."""
    # Where rows are passed over, rounding decides whether R's list of them runs out.
    if found.events & {"C8", Event.ROW_PASSED_OVER}:
        yield Defect("C8", r_error=_OUT_OF_BOUNDS)
    of_method = _categorical_stops if problem.options.categorical else _metric_stops
    yield from (Defect(id_, r_error=message) for id_, message in of_method(problem, found))


def _metric_stops(problem: DenseProblem, found: DenseSolution) -> Iterator[tuple[str, str]]:
    options, coded, k, d = problem.options, problem.coded, problem.k, problem.d
    (n, width), kinds = coded.x.shape, set(coded.table.kinds)
    rotated = k > 1 and options.rotation != "none"
    if k == 1 and d == 1:
        yield "C5", _NO_DIMENSIONS
    if k == 1 and n < width:
        yield "C5", "can only be used with more units than variables"
    if k == 1 and coded.rank < width:
        yield "C5", "covariance matrix is not non-negative definite"
    if rotated and d == 1:
        yield "C5", r"argument is of length zero|\$ operator is invalid"
    if rotated and not coded.lengths.all():
        yield "C5", _NOT_FINITE
    if k > 1 and n >= LARGE and coded.table.frame.columns.isin(["group", "trueOrd"]).any():
        yield "C9", "`(group|trueOrd)`"
    if "C19" in found.events:  # R's zero scores cannot fill the clusters, nor zero loadings turn
        yield "C19", f"{_OUT_OF_BOUNDS}|{_NOT_FINITE}" if rotated else _OUT_OF_BOUNDS
    # Below alpha = 0.5, R can pick a subspace whose loss is as large as the data.
    if (sum_of_squares(coded.x) if options.alpha < 0.5 else found.criterion) >= 1e12:
        yield "C10", "object 'uu' not found"
    if not options.mixed:
        return
    if rotated:
        yield "C20", r"requires numeric/complex matrix|non-conformable|\$ operator is invalid"
    if kinds & {"text", "logical"} or "number" not in kinds:
        yield "C21", _LABELS_MISFIT
    if k == 1 and n >= LARGE:
        yield "C22", _LABELS_MISFIT


def _categorical_stops(problem: DenseProblem, found: DenseSolution) -> Iterator[tuple[str, str]]:
    options, coded, k, d = problem.options, problem.coded, problem.k, problem.d or 1
    factors = coded.table.factors
    used = [len(factor.without_unused().levels) for factor in factors]
    if options.method == "iFCB" and found.criterion >= 1e6:
        yield "C10", "object 'best_ngvec' not found"
    if Event.NO_SPREAD in found.events:
        yield "C40", "^replacement has length zero"
    if Event.START_LACKS_CLUSTER in found.events:
        yield "C12", f"^non-conformable arrays|{_OUT_OF_BOUNDS}"
    if k == 1 or options.tandem:
        reported = above_average(correspondence(options, coded)[0], len(factors))
        if reported <= 1 or min(used) == 1:
            yield "C15", "^non-conformable arguments|must have a positive length"
        if k > 1 and d == 1:
            yield "C15", _NO_DIMENSIONS
        if Event.EMPTY_CLUSTER in found.events:
            yield "C15", r"\$ operator is invalid for atomic vectors"
        if k > 1 and d > reported:
            yield "C18", _OUT_OF_BOUNDS
    if (k == 1 or options.method != "clusCA") and used != [len(f.levels) for f in factors]:
        yield "C16", _NOT_FINITE
    if (k == 1 or options.method == "MCAk") and len(factors) == 1:
        yield "C16", f"NA/NaN argument|{_NOT_FINITE}"
    if k > 1 and d > len(factors):
        yield "C18", "dimensions should be less than the number of variables"
