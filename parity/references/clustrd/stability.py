"""global_bootclus and local_bootclus."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from parity.references.clustrd import indexes
from parity.references.clustrd.arguments import whole, wholes
from parity.references.clustrd.arrays import Labels
from parity.references.clustrd.between_calls import given_labels
from parity.references.clustrd.coding import Coded
from parity.references.clustrd.defects import stops
from parity.references.clustrd.fits import ExpectedFit
from parity.references.clustrd.options import CallOptions
from parity.references.clustrd.problem import DenseProblem
from parity.references.clustrd.resamples import ResampleFit, recoded_as_in_r
from parity.references.clustrd.starts import draw_seeds, stream_for
from parity.references.clustrd.tables import DenseTable
from parity.references.expected import Defect, Part, Refusal, Rounding

Place = tuple[int, int, int]  # a replicate, one of its two resamples, and a number of clusters

_CONSTANT = "low frequency|infinite or missing values|missing value where TRUE/FALSE needed"


@dataclass(frozen=True)
class ExpectedStability:
    """The result that global_bootclus or local_bootclus should give.

    ``index`` has the resampled rows, by replicate and side. Only local_bootclus has an ``assessed``
    fit. ``recoding`` is the id of the difference by which R recodes these data.
    """

    options: CallOptions
    table: DenseTable
    ks: list[int]
    index: Labels
    refits: dict[Place, ResampleFit]
    assessed: ExpectedFit | None
    recoding: str | None
    alpha_given: bool

    def fields(self) -> dict[str, Any]:
        nboot, _, n = self.index.shape
        mapped = np.empty((nboot, 2, len(self.ks), n), np.intp)
        for place, refit in self.refits.items():
            mapped[place] = refit.labels + 1
        fields: dict[str, Any] = {}
        for side in (0, 1):
            clusters, rows = mapped[:, side], self.index[:, side] + 1
            fields[f"clust{side + 1}"] = list(clusters.mT) if self.assessed else clusters.T
            fields[f"index{side + 1}"] = list(rows) if self.assessed else rows.T
        if self.assessed:
            labels = self.assessed.solution.labels
            overlaps = [[indexes.best_jaccard(labels, x[0]) for x in both] for both in mapped]
            return fields | {"nclus": self.ks[0], "Jaccard": np.mean(overlaps, axis=1)}
        pairs = [list(zip(*both, strict=True)) for both in mapped]
        rand = [[indexes.adjusted_rand(*pair) for pair in row] for row in pairs]
        moc = [[indexes.concordance(*p, as_r=self.options.as_r) for p in row] for row in pairs]
        tables = {"rand": rand, "moc": moc}
        fields |= {name: pd.DataFrame(values, columns=self.ks) for name, values in tables.items()}
        return fields | {"nclusrange": self.ks}

    def name_of(self, place: Place) -> str:
        """The name of one partition, which the harness compares as a field of its own."""
        replicate, side, size = (at + 1 for at in place)
        return f"clust{side}.{replicate}.1" if self.assessed else f"clust{side}.{size}.{replicate}"

    def reach(self, places: Iterable[Place]) -> dict[str, Any]:
        """These partitions, and the figures that are worked out from them."""
        cells, reach = np.zeros((len(self.index), len(self.ks)), bool), {}
        for place in places:
            reach[self.name_of(place)] = cells[place[0], place[2]] = True
        return reach | dict.fromkeys(["Jaccard"] if self.assessed else ["rand", "moc"], cells)

    def defects(self) -> Iterator[Defect]:
        everywhere = list(self._other_analyses())
        yield from (Defect(id_, self.reach(self.refits)) for id_ in everywhere)
        for place, refit in self.refits.items():
            ids = ["C33"] if refit.r_assigns_otherwise else []
            ids += [] if everywhere else _repartitioning(refit.fit)
            yield from (Defect(id_, self.reach([place])) for id_ in ids)
        if self.assessed and not everywhere:
            for id_ in _repartitioning(self.assessed):
                yield Defect(id_, {"Jaccard": Part.WHOLE if id_ == "C12" else True})
        if not (self.assessed or self.options.as_r) and (cells := self._corrected_cells()).any():
            yield Defect("C32", {"moc": cells})
        yield from self._stops()

    def _other_analyses(self) -> Iterator[str]:
        """The ids of the differences by which R refits another analysis in every resample."""
        options, table = self.options, self.table
        weighted = options.method == "MCAk" and options.alphak != 0.5
        started = self.refits[0, 0, 0].fit.problem.given is not None
        if (options.mixed and options.alpha != 0.5) or (not self.assessed and weighted) or started:
            yield "C29"  # R ignores these arguments
        if self.recoding and not options.as_r:
            yield self.recoding
        if "clu" in table.frame.columns[table.is_number]:
            yield "C34"  # R overwrites this column

    def _corrected_cells(self) -> Any:
        """Where chisq.test is given a 2 x 2 table, or a single row or column."""
        used = np.zeros((len(self.index), 2, len(self.ks)), int)
        for place, refit in self.refits.items():
            used[place] = len(np.unique(refit.labels))
        return (used == 2).all(axis=1) | (used == 1).any(axis=1)

    def _stops(self) -> Iterator[Defect]:
        options, table = self.options, self.table
        fits = [*(refit.fit for refit in self.refits.values()), self.assessed]
        for fit in filter(None, fits):
            yield from stops(fit.problem, fit.solution)
        if self.assessed and self.alpha_given and (options.mixed or options.categorical):
            yield Defect("C35", r_error="'arg' should be one of")
        if self.assessed and options.categorical and set(table.kinds) != {"factor"}:
            yield Defect("C35", r_error="non-numeric argument|'x' must be|incorrect number of dim")
        raw = table.written_out
        if any((np.ptp(raw[rows], axis=0) == 0).any() for rows in self.index.reshape(-1, len(raw))):
            also = "|^non-conformable arguments" if options.categorical and options.tandem else ""
            yield Defect("C35", r_error=_CONSTANT + also)


def _repartitioning(fit: ExpectedFit) -> list[str]:
    """The ids of the differences by which R finds another partition than this fit's."""
    return [defect.id for defect in fit.changes() if "cluster" in defect.reach]


def global_bootclus(
    rounding: Rounding,
    data: Any,
    nclusrange: Any = (3, 4),
    ndim: int | None = None,
    method: Any = "RKM",
    nboot: int = 10,
    alpha: float | None = None,
    alphak: float | None = None,
    center: bool = True,
    scale: bool = True,
    nstart: int = 100,
    smartStart: Any = None,
    seed: Any = None,
    *,
    as_r: bool = False,
    n_jobs: int | None = None,
) -> ExpectedStability:
    options = CallOptions.of(
        method, alpha=alpha, alphak=alphak, center=center, scale=scale, nstart=nstart, as_r=as_r,
        rounding=rounding,
    )  # fmt: skip
    ks = wholes("nclusrange", nclusrange, 2)
    return _bootstrap(options, data, ks, ndim, nboot, smartStart, seed, local=False)


def local_bootclus(
    rounding: Rounding,
    data: Any,
    nclus: int,
    ndim: int | None = None,
    method: Any = "RKM",
    scale: bool = True,
    center: bool = True,
    alpha: float | None = None,
    nstart: int = 100,
    nboot: int = 10,
    alphak: float = 0.5,
    seed: Any = None,
    *,
    as_r: bool = False,
    n_jobs: int | None = None,
) -> ExpectedStability:
    options = CallOptions.of(
        method, alpha=alpha, alphak=alphak, center=center, scale=scale, nstart=nstart, as_r=as_r,
        rounding=rounding,
    )  # fmt: skip
    ks = [whole("nclus", nclus, 2)]
    result = _bootstrap(options, data, ks, ndim, nboot, None, seed, local=True)
    return replace(result, alpha_given=alpha is not None)


def _bootstrap(
    options: CallOptions,
    data: Any,
    ks: list[int],
    ndim: Any,
    nboot: Any,
    smart_start: Any,
    seed: Any,
    *,
    local: bool,
) -> ExpectedStability:
    table, nboot = options.read(data), whole("nboot", nboot)
    if options.mixed:
        table = replace(table, factors=tuple(f.without_unused() for f in table.factors))
    n, given = len(table), given_labels(smart_start, table.frame.index)
    sizes = [(k, k - 1 if ndim is None else whole("ndim", ndim)) for k in ks]
    for k, d in sizes:
        DenseProblem(options, Coded.of(options, table), k, d, given).check(2 * nboot * len(ks))
    # R's bootstraps weigh mixed data otherwise (C31), and make each category a variable (C30).
    recoding = "C31" if options.mixed and table.factors else None
    if options.categorical and (options.method != "clusCA" or len(ks) > 1):
        recoding = "C30"

    stream = stream_for(seed)
    inner_seed = draw_seeds(stream, nboot)[0]  # R gives every fit the first of these
    index = stream.sample(n, 2 * nboot * n, replace=True).reshape(nboot, 2, n)

    def fitted(rows: Labels, k: int, d: int) -> ExpectedFit:
        resample = table.take(rows)
        if options.as_r and recoding:
            coded = recoded_as_in_r(options, resample, local=local)
        else:
            coded = Coded.of(options, resample)
        if resample.distinct_rows() < k or d > len(coded.weights):
            raise Refusal("A resample .* cannot be fitted")
        problem = DenseProblem(options, coded, k, d, None if given is None else given[rows])
        stream.set_seed(inner_seed)
        starts = problem.draw(stream)
        return ExpectedFit(problem, problem.search(starts), starts)

    refits = {}
    for replicate, side, size in np.ndindex(nboot, 2, len(ks)):
        rows = index[replicate, side]
        refits[replicate, side, size] = ResampleFit.of(fitted(rows, *sizes[size]), table, rows)
    assessed = fitted(np.arange(n), *sizes[0]) if local else None
    return ExpectedStability(
        options, table, ks, index, refits, assessed, recoding, alpha_given=False
    )
