"""cluspca, clusmca and cluspcamix."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from parity.references.clustrd.arguments import whole
from parity.references.clustrd.arrays import Floats
from parity.references.clustrd.between_calls import given_labels, inherited
from parity.references.clustrd.coding import Coded
from parity.references.clustrd.defects import OTHER_FIT, changes, stops
from parity.references.clustrd.names import syntactic
from parity.references.clustrd.options import LARGE, CallOptions
from parity.references.clustrd.problem import DenseProblem
from parity.references.clustrd.solution import DenseSolution
from parity.references.clustrd.starts import DrawnStarts, draw_seeds, stream_for
from parity.references.clustrd.tables import FactorColumn
from parity.references.expected import Defect, Refusal, Rounding
from parity.references.random import Twister


@dataclass(frozen=True)
class ExpectedFit:
    """The result that cluspca, clusmca or cluspcamix should give."""

    problem: DenseProblem
    solution: DenseSolution
    starts: DrawnStarts | None = None
    smart_start: Any = None

    def fields(self) -> dict[str, Any]:
        options, coded, found = self.problem.options, self.problem.coded, self.solution
        frame, clustered = coded.table.frame, self.problem.k > 1
        labels = coded.labels(
            frame.columns.tolist(), short=options.mixed and not options.up_to("1.3.7-2")
        )
        shown = len(labels) if found.categories is None else coded.table.numbers.shape[1]
        fields = {
            "obscoord": _by_dimension(found.scores, frame.index),
            "attcoord": _by_dimension(found.attributes[:shown], labels[:shown]),
            "centroid": _by_dimension(found.centroids, range(1, len(found.centroids) + 1)),
            "cluster": pd.Series(found.labels + 1, frame.index),
            "criterion": found.criterion,
            "size": found.sizes,
            "odata": self._data(),
            "nstart": options.nstart if clustered else 1,
        }
        if found.categories is not None:
            fields["attcatcoord"] = _by_dimension(found.categories, labels[shown:])
        if not options.categorical:
            fields |= {"scale": options.scale, "center": options.center}
        return fields

    def defects(self) -> Iterator[Defect]:
        yield from self.changes()
        yield from stops(self.problem, self.solution)

    def changes(self) -> Iterator[Defect]:
        """The defects that change R's answer, also through the fit that gave ``smart_start``."""
        yield from changes(self.problem, self.solution, self.starts)
        yield from (Defect(id_, OTHER_FIT) for id_ in inherited(self.smart_start))

    def _data(self) -> pd.DataFrame:
        """The data as R returns them: an MCA, and a PCA of many rows, make factors of them."""
        options, frame = self.problem.options, self.problem.coded.table.frame
        frame = frame.set_axis(syntactic(frame.columns), axis=1)
        large_pca = len(frame) >= LARGE and not options.mixed
        if self.problem.k > 1 or not (options.categorical or large_pca):
            return frame
        factors = {name: FactorColumn.of(column).without_unused() for name, column in frame.items()}
        return pd.DataFrame(
            {
                name: pd.Categorical.from_codes(f.codes.tolist(), pd.Index(f.levels), f.ordered)
                for name, f in factors.items()
            }
        )


def cluspca(
    rounding: Rounding,
    data: Any,
    nclus: int,
    ndim: int | None = None,
    alpha: float | None = None,
    method: Any = "RKM",
    center: bool = True,
    scale: bool = True,
    rotation: Any = "none",
    nstart: int = 100,
    smartStart: Any = None,
    seed: Any = None,
    *,
    as_r: bool | str = False,
    n_jobs: int | None = None,
) -> ExpectedFit:
    options = CallOptions.of(
        method, "numeric", alpha=alpha, center=center, scale=scale, rotation=rotation,
        nstart=nstart, as_r=as_r, rounding=rounding,
    )  # fmt: skip
    return fit(options.counting_from(seed), data, nclus, ndim, smartStart, seed)


def clusmca(
    rounding: Rounding,
    data: Any,
    nclus: int,
    ndim: int | None = None,
    method: Any = "clusCA",
    alphak: float = 0.5,
    nstart: int = 100,
    smartStart: Any = None,
    gamma: bool = True,
    seed: Any = None,
    *,
    inboot: bool = False,
    as_r: bool | str = False,
    n_jobs: int | None = None,
) -> ExpectedFit:
    if inboot:
        raise Refusal("inboot=True is internal")
    options = CallOptions.of(
        method,
        "categorical",
        alphak=alphak,
        gamma=gamma,
        nstart=nstart,
        as_r=as_r,
        rounding=rounding,
    )
    return fit(options.counting_from(seed), data, nclus, ndim, smartStart, seed)


def cluspcamix(
    rounding: Rounding,
    data: Any,
    nclus: int,
    ndim: int | None = None,
    method: Any = "mixedRKM",
    center: bool = True,
    scale: bool = True,
    alpha: float | None = None,
    rotation: Any = "none",
    nstart: int = 100,
    smartStart: Any = None,
    seed: Any = None,
    *,
    inboot: bool = False,
    as_r: bool | str = False,
    n_jobs: int | None = None,
) -> ExpectedFit:
    if inboot:
        raise Refusal("inboot=True is internal")
    options = CallOptions.of(
        method, "mixed", alpha=alpha, center=center, scale=scale, rotation=rotation,
        nstart=nstart, as_r=as_r, rounding=rounding,
    )  # fmt: skip
    return fit(options.counting_from(seed), data, nclus, ndim, smartStart, seed)


def fit(
    options: CallOptions, data: Any, nclus: Any, ndim: Any, smart_start: Any, seed: Any
) -> ExpectedFit:
    """The right fit for this call and seed."""
    problem = _problem(options, data, nclus, ndim, smart_start)
    problem.check()
    if problem.k == 1:
        if options.mixed and isinstance(seed, Twister):
            draw_seeds(seed, options.nstart)  # R draws these before it looks at nclus
        return ExpectedFit(problem, problem.unclustered())
    starts = problem.draw(stream_for(seed))
    return ExpectedFit(problem, problem.search(starts), starts, smart_start)


def for_partition(
    options: CallOptions, data: Any, cluster: Any, ndim: int, earlier: Any = None
) -> ExpectedFit:
    """All fields for the partition ``cluster``, which uses every label from 1 to its largest.

    iFCB's scores belong to the partition before its last k-means step. Give that as ``earlier``
    if the step moved a row.
    """
    labels = np.asarray(cluster, np.intp) - 1
    problem = _problem(options, data, labels.max() + 1, ndim, None)
    before = None if earlier is None else np.asarray(earlier, np.intp) - 1
    return ExpectedFit(problem, problem.at(labels, before))


def _problem(
    options: CallOptions, data: Any, nclus: Any, ndim: Any, smart_start: Any
) -> DenseProblem:
    k, table = whole("nclus", nclus), options.read(data)
    d = (k - 1 or None) if ndim is None else whole("ndim", ndim)
    # One cluster means an MCA, whose coding is that of MCAk.
    coding = replace(options, method="MCAk") if options.categorical and k == 1 else options
    given = given_labels(smart_start, table.frame.index)
    return DenseProblem(options, Coded.of(coding, table), k, d, given)


def _by_dimension(values: Floats, rows: Any) -> pd.DataFrame:
    return pd.DataFrame(values, rows, [f"Dim.{at + 1}" for at in range(values.shape[1])])
