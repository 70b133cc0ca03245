"""The random starts of a search, and the choice among their ends."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from parity.references.clustrd.arguments import whole
from parity.references.clustrd.arrays import Floats, Labels
from parity.references.clustrd.coding import Coded
from parity.references.expected import NoReference, Rounding
from parity.references.random import Twister

if TYPE_CHECKING:
    from parity.references.clustrd.options import CallOptions

_LARGEST_SEED = 2**31 - 1


def stream_for(seed: Any) -> Twister:
    if seed is None:
        raise NoReference("The call has no seed, so its starts cannot be drawn again.")
    return seed if isinstance(seed, Twister) else Twister(whole("seed", seed, -_LARGEST_SEED))


def draw_seeds(stream: Twister, count: int) -> list[int]:
    """The seeds that R draws for its starts or replicates, spread over all its integers."""
    return [max(round(2**31 * u), -_LARGEST_SEED) for u in stream.runif(count, -1, 1)]


@dataclass(frozen=True)
class DrawnStarts:
    """The starts of one search, for ``k`` clusters of ``n`` rows.

    Iterating gives each start's labels and, for numeric data, the uniforms for its first loadings.
    With a ``given`` partition, every start has those labels.
    """

    k: int
    n: int
    loading_count: int
    seeds: list[int]
    given: Labels | None
    given_uniforms: list[Floats]

    @classmethod
    def draw(
        cls,
        stream: Twister,
        options: "CallOptions",
        coded: Coded,
        k: int,
        d: int,
        given: Labels | None,
    ) -> "DrawnStarts":
        """Draw the starts, and leave ``stream`` where R leaves it."""
        labels_only = options.categorical or options.up_to("1.3.9")
        n, loading_count = len(coded.table), 0 if labels_only else len(coded.weights) * d
        seeds, uniforms = draw_seeds(stream, options.nstart), []
        if options.up_to("1.2.2"):
            first = options.seed + (0 if options.categorical and options.tandem else 1)
            seeds = list(range(first, first + options.nstart))
        if given is None:
            stream.set_seed(seeds[0 if options.categorical and options.tandem else -1])
            stream.runif(n + loading_count)
        else:
            given = np.unique(given, return_inverse=True)[1] if given.max() >= k else given
            uniforms = [
                stream.runif(loading_count) for _ in (seeds if loading_count else seeds[:1])
            ]
        return cls(k, n, loading_count, seeds, given, uniforms)

    def __iter__(self) -> Iterator[tuple[Labels, Floats]]:
        if self.given is not None:
            yield from ((self.given, uniforms) for uniforms in self.given_uniforms)
            return
        for stream in map(Twister, self.seeds):
            labels = np.ceil(self.k * stream.runif(self.n)).astype(np.intp) - 1
            yield labels, stream.runif(self.loading_count)


def tie_width(rounding: Rounding, size: float) -> float:
    """How far apart two results of this size may be and still be equal. In R, not at all."""
    return 1e-13 * abs(size) if rounding.random is None else 0.0


def beats(loss: float, best: float, rounding: Rounding, size: float = 0.0) -> bool:
    """Whether ``loss`` is below ``best`` by more than the rounding of terms of this ``size``."""
    size += abs(best)
    return float(rounding.nudged(np.array(loss), size)) < best - tie_width(rounding, size)


def with_every_label(labels: Labels, k: int) -> Labels:
    """Renumber from 0, then give each missing label every other row of the largest cluster."""
    labels = np.unique(labels, return_inverse=True)[1]
    for label in range(labels.max() + 1, k):
        rows: Sequence[int] = np.flatnonzero(labels == np.bincount(labels).argmax()).tolist()
        labels[rows[::2]] = label
    return labels
