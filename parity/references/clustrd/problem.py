"""One analysis of one table at one size, and its solution."""

from dataclasses import dataclass, replace

import numpy as np

from parity.references.clustrd.arrays import Labels
from parity.references.clustrd.categorical import categorical_method, mca
from parity.references.clustrd.coding import Coded
from parity.references.clustrd.metric import Metric
from parity.references.clustrd.options import LARGE, Options
from parity.references.clustrd.solution import Solution
from parity.references.clustrd.starts import Starts
from parity.references.expected import NoReference, Refusal
from parity.references.random import Twister

# Rows times columns times starts, over all the fits of a call: some minutes.
MOST_WORK = 2e9


@dataclass(frozen=True)
class Problem:
    """``d`` is None only for an MCA in R's number of dimensions. ``given`` is smartStart."""

    options: Options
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
        unchecked_in_r = not (options.categorical or options.mixed) and len(table) >= LARGE
        if d > most or (1 < k < d and not unchecked_in_r):
            raise Refusal("ndim.* must be at most")
        if table.distinct_rows() < k:
            raise Refusal("distinct row")
        r_follows_given = options.categorical and options.method != "iFCB"
        too_many = self.given is not None and 1 < k < len(set(self.given.tolist()))
        if too_many and not (r_follows_given and options.as_r):
            raise Refusal(r"smartStart has \d+ different", "C12" if r_follows_given else None)
        if k > 1 and fits * options.nstart * (len(table) + 100) * (width + k) > MOST_WORK:
            raise NoReference(
                f"The reference stops at {MOST_WORK:.0e} for rows times columns times starts. "
                "Lower nstart or nboot."
            )

    def draw(self, stream: Twister) -> Starts:
        return Starts.draw(stream, self.options, self.coded, self.k, self.d or 1, self.given)

    def search(self, starts: Starts) -> Solution:
        method = categorical_method if self.options.categorical else Metric
        return method(self.options, self.coded, self.d or 1).search(starts).largest_first()

    def at(self, labels: Labels, earlier: Labels | None = None) -> Solution:
        """The best axes for this partition, whose clusters keep their numbers."""
        if self.k == 1:
            return self.unclustered()
        if self.options.categorical:
            return categorical_method(self.options, self.coded, self.d or 1).at(labels, earlier)
        return Metric(self.options, self.coded, self.d or 1).at(labels)

    def unclustered(self) -> Solution:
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
        return Metric(options, coded, self.d).principal_components()
