"""One analysis of one table at one size, and its solution."""

from dataclasses import dataclass, replace

import numpy as np

from parity.references.clustrd.arrays import Labels
from parity.references.clustrd.coding import Coded
from parity.references.clustrd.mca import mca
from parity.references.clustrd.methods import DenseSolver
from parity.references.clustrd.metric import DenseReducedKMeans
from parity.references.clustrd.options import LARGE, CallOptions
from parity.references.clustrd.solution import DenseSolution
from parity.references.clustrd.starts import DrawnStarts
from parity.references.expected import NoReference, Refusal
from parity.references.random import Twister

# Rows times columns times starts, over all the fits of a call: some minutes.
MOST_WORK = 2e9


@dataclass(frozen=True)
class DenseProblem:
    """The search for ``k`` clusters in ``d`` dimensions.

    ``d`` is None only for an MCA in R's number of dimensions. ``given`` is smartStart.
    """

    options: CallOptions
    coded: Coded
    k: int
    d: int | None
    given: Labels | None = None

    def check(self, fits: int = 1) -> None:
        """Raise unless the port should answer, and the reference can make so many such fits."""
        options, table, k, d = self.options, self.coded.table, self.k, self.d or 1
        most = width = len(self.coded.weights)
        if options.categorical:
            factors = [factor.without_unused() for factor in table.factors]
            most = sum(len(factor.levels) - int(factor.codes.min() >= 0) for factor in factors)
        unchecked_in_r = options.numeric and len(table) >= LARGE
        if d > most or (1 < k < d and not unchecked_in_r):
            raise Refusal("ndim.* must be at most")
        if table.distinct_rows() < k:
            raise Refusal("distinct row")
        # R returns as many clusters as smartStart has, except that iFCB fails (C12).
        r_follows_given = options.categorical and options.method != "iFCB"
        too_many = self.given is not None and 1 < k < len(set(self.given.tolist()))
        if too_many and not (r_follows_given and options.as_r):
            raise Refusal(r"smartStart has \d+ different", "C12" if r_follows_given else None)
        if k > 1 and fits * options.nstart * (len(table) + 100) * (width + k) > MOST_WORK:
            raise NoReference(
                f"The reference stops at {MOST_WORK:.0e} for rows times columns times starts. "
                "Lower nstart or nboot."
            )

    def draw(self, stream: Twister) -> DrawnStarts:
        return DrawnStarts.draw(stream, self.options, self.coded, self.k, self.d or 1, self.given)

    def search(self, starts: DrawnStarts) -> DenseSolution:
        return self._solver().search(starts).largest_first()

    def at(self, labels: Labels, earlier: Labels | None = None) -> DenseSolution:
        """The best axes for this partition, whose clusters keep their numbers."""
        return self.unclustered() if self.k == 1 else self._solver().at(labels, earlier)

    def unclustered(self) -> DenseSolution:
        """The PCA or MCA that stands for a solution of one cluster."""
        options, coded = self.options, self.coded
        if options.categorical:
            return mca(options, coded, self.d)
        if self.d is None:
            raise Refusal("With nclus=1, give ndim")
        if options.as_r:  # princomp centres what it is given, and cluspca gives it the raw data
            if not options.mixed:
                coded = Coded.of(replace(options, scale=False), coded.table)
            means = coded.table.written_out[:, coded.kept].mean(axis=0, dtype=np.longdouble)
            coded = replace(coded, shift=means.astype(float))
        return DenseReducedKMeans(options, coded, self.d).principal_components()

    def _solver(self) -> DenseSolver:
        traits = self.options.traits
        solver = traits.tandem_solver if self.options.tandem else None
        return (solver or traits.solver)(self.options, self.coded, self.d or 1)
