"""tuneclus: a direct fit for each cell of the grid, and the best of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from parity.references.clustrd import indexes
from parity.references.clustrd.arguments import one_of, wholes
from parity.references.clustrd.arrays import Floats, group_means
from parity.references.clustrd.between_calls import given_labels
from parity.references.clustrd.coding import Coded
from parity.references.clustrd.defects import OTHER_FIT, stops
from parity.references.clustrd.fits import ExpectedFit
from parity.references.clustrd.options import CallOptions
from parity.references.clustrd.problem import DenseProblem
from parity.references.clustrd.starts import stream_for, tie_width
from parity.references.expected import Defect, Part, Refusal, Rounding
from parity.references.random import Twister

Cell = tuple[int, int]  # a row and a column of the grid

# What R returns from another cell has other shapes too.
OTHER_CELL: dict[str, Any] = {
    **{f"clusobjbest.{name}": Part.WHOLE for name in OTHER_FIT},
    "nclusbest": True,
    "ndimbest": True,
    "critbest": True,
    "cluasw": Part.WHOLE,
}
_SAME_CELL: dict[str, Any] = {
    **{f"clusobjbest.{name}": True for name in OTHER_FIT},
    "cluasw": True,
}
_NO_SUCH_CELL = "missing value where TRUE/FALSE needed|The number of clusters should be"


@dataclass(frozen=True)
class ExpectedTuning:
    """The result that tuneclus should give, for ``ks`` clusters by ``ds`` dimensions.

    ``tied`` has the best cells, by dimensions and then by clusters. The first is returned.
    """

    ks: list[int]
    ds: list[int]
    criterion: str
    dst: str
    fits: dict[Cell, ExpectedFit]
    grid: Floats
    tied: list[Cell]
    widths: Floats | None
    shares_stream: bool

    @property
    def best(self) -> ExpectedFit:
        return self.fits[self.tied[0]]

    def fields(self) -> dict[str, Any]:
        row, column = self.tied[0]
        return {
            "clusobjbest": self.best.fields(),
            "nclusbest": self.ks[row],
            "ndimbest": self.ds[column],
            "critbest": round(float(self.grid[row, column]), 3),
            "critgrid": pd.DataFrame(self.grid.round(3), self.ks, self.ds),
            "crit": self.criterion,
            "cluasw": self.widths,
        }

    def defects(self) -> Iterator[Defect]:
        rescored = [*self._of_cells(), *self._ignored_options()]
        yield from rescored
        for defect in self.best.changes():
            reach = {f"clusobjbest.{name}": part for name, part in defect.reach.items()}
            yield Defect(defect.id, reach | ({"cluasw": True} if self._rescores(defect) else {}))
        # R takes the row of the second tied cell for the column of the first.
        if len(self.tied) > 2 or (len(self.tied) == 2 and self.tied[1][0] != self.tied[0][1]):
            yield Defect("C24", {k: v for k, v in OTHER_CELL.items() if k != "nclusbest"})
        if len(self.tied) > 1 or (rescored and len(self.fits) > 1):
            yield Defect("C24", r_error=_NO_SUCH_CELL)
        if self.shares_stream:
            yield Defect("C27", _SAME_CELL)
        if self.ds[0] >= self.ks[0]:
            yield Defect("C28", r_error="dimensions must be smaller than the number of clusters")
        if "text" in self.best.problem.coded.table.kinds:
            yield Defect("C28", r_error="invalid type character")
        for fit in self.fits.values():
            yield from stops(fit.problem, fit.solution)

    def _rescores(self, defect: Defect) -> bool:
        """Whether this defect of a cell's fit changes the cell's value in the grid."""
        if self.criterion == "crit":
            return defect.reach.get("criterion") is True
        return "cluster" in defect.reach

    def _of_cells(self) -> Iterator[Defect]:
        for cell, fit in self.fits.items():
            for defect in filter(self._rescores, fit.changes()):
                cells = np.zeros(self.grid.shape, bool)
                cells[cell] = True
                yield Defect(defect.id, {"critgrid": cells} | self._choice())

    def _ignored_options(self) -> Iterator[Defect]:
        """For mixed data, R ignores alpha, center, scale and rotation (C25)."""
        options = self.best.problem.options
        usual = options.alpha == options.traits.alpha
        if options.mixed and not (usual and options.center and options.scale):
            echoed = {
                "clusobjbest.center": not options.center,
                "clusobjbest.scale": not options.scale,
            }
            yield Defect("C25", {"critgrid": ~np.isnan(self.grid)} | self._choice() | echoed)
        elif options.mixed and options.rotation == "promax" and self.dst == "low":
            yield Defect("C25", {"critgrid": ~np.isnan(self.grid)} | self._choice())
        elif options.mixed and options.rotation != "none":
            yield Defect("C25", {"clusobjbest.*coord": True, "clusobjbest.centroid": True})

    def _choice(self) -> dict[str, Any]:
        """What follows from another value in the grid."""
        return OTHER_CELL if len(self.fits) > 1 else _SAME_CELL | {"critbest": True}


def tuneclus(
    rounding: Rounding,
    data: Any,
    nclusrange: Any = (3, 4),
    ndimrange: Any = (2, 3),
    method: Any = "RKM",
    criterion: Any = "asw",
    dst: Any = "full",
    alpha: float | None = None,
    alphak: float | None = None,
    center: bool = True,
    scale: bool = True,
    rotation: Any = "none",
    nstart: int = 100,
    smartStart: Any = None,
    seed: Any = None,
    *,
    as_r: bool | str = False,
    n_jobs: int | None = None,
) -> ExpectedTuning:
    options = CallOptions.of(
        method, alpha=alpha, alphak=alphak, center=center, scale=scale, rotation=rotation,
        nstart=nstart, as_r=as_r, rounding=rounding,
    ).counting_from(seed)  # fmt: skip
    criterion = one_of("criterion", criterion, ("asw", "ch", "crit"))
    dst = one_of("dst", dst, ("full", "low"))
    ks, ds = wholes("nclusrange", nclusrange, 2), wholes("ndimrange", ndimrange)
    coded = Coded.of(options, options.read(data))
    given = given_labels(smartStart, coded.table.frame.index)
    problems = {
        (row, column): DenseProblem(options, coded, k, d, given)
        for row, k in enumerate(ks)
        for column, d in enumerate(ds)
        if k > d
    }
    if not problems:
        raise Refusal("nclusrange needs a number of clusters above")
    for problem in problems.values():
        problem.check(len(problems))
    full = None
    if criterion != "crit" and dst == "full":
        full = indexes.euclidean(coded.x) if options.numeric else indexes.gower(coded.table.frame)
    fits, widths, grid = {}, {}, np.full((len(ks), len(ds)), np.nan)
    for cell, problem in problems.items():
        starts = problem.draw(stream_for(seed))
        fits[cell] = ExpectedFit(problem, problem.search(starts), starts, smartStart)
        grid[cell], widths[cell] = _quality(fits[cell], criterion, full)
    minimised = criterion == "crit" and not options.traits.maximises
    tied = _best_cells(-grid if minimised else grid, rounding)
    if shares_stream := isinstance(seed, Twister):
        problems[tied[0]].draw(seed)  # R fits the best cell again
    return ExpectedTuning(ks, ds, criterion, dst, fits, grid, tied, widths[tied[0]], shares_stream)


def _quality(fit: ExpectedFit, criterion: str, full: Floats | None) -> tuple[float, Floats | None]:
    """A cell's value and, for silhouettes, each cluster's mean width."""
    found, rounding = fit.solution, fit.problem.options.rounding
    if criterion == "crit":
        return found.criterion, None
    distances = full
    if distances is None:
        distances = indexes.euclidean(rounding.nudged(found.scores))
    if criterion == "ch":
        no_spread = 1e-20 if rounding.random is None else 0.0
        return indexes.calinski_harabasz(distances, found.labels, no_spread), None
    widths = indexes.silhouettes(distances, found.labels)
    return float(widths.mean()), group_means(widths[:, None], found.labels)[:, 0]


def _best_cells(grid: Floats, rounding: Rounding) -> list[Cell]:
    size = float(np.abs(grid[np.isfinite(grid)]).max(initial=0))
    grid = rounding.nudged(grid, size)
    least = np.nanmax(grid) - tie_width(rounding, size)
    return [(int(row), int(column)) for column, row in np.argwhere(least <= grid.T)]
