"""``compare_methods``: every method that suits the data, judged by the same measures."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from types import MappingProxyType, SimpleNamespace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd

from clustrd_py.arguments import Seed, choice, random_stream, whole_number
from clustrd_py.cluster.engine.agreement import adjusted_rand, cross_table
from clustrd_py.cluster.engine.reading import Table, as_frame, read_table
from clustrd_py.cluster.engine.starts import MAX_STARTS, sub_seeds
from clustrd_py.cluster.results import text
from clustrd_py.cluster.results.base import ClusteringResult
from clustrd_py.cluster.results.dimnames import ClusterDimnames
from clustrd_py.cluster.results.partition import Partition
from clustrd_py.columns import quote_some
from clustrd_py.display import Summary
from clustrd_py.errors import ArgumentError, ClustrdError, DataError, RDifferenceWarning, warn
from clustrd_py.evaluation.candidates import Question, candidates
from clustrd_py.evaluation.inputs import as_unordered, widths_on
from clustrd_py.fields import Field
from clustrd_py.parallel import with_progress, worker_count
from clustrd_py.rbase.arrays import Labels
from clustrd_py.rbase.random import RRandom

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Outcome = TypeVar("Outcome")

# All pairs of rows enter a silhouette, so that of a larger table is taken on a sample.
_MOST_ROWS_IN_SILHOUETTE = 20_000
_MEASURES = ("silhouette", "stability", "least_stability", "agreement")


@dataclass(frozen=True, eq=False, repr=False)
class MethodComparison(ClusteringResult):
    """The result of ``compare_methods``."""

    @Field[pd.DataFrame]("method", "measure")
    def table(self) -> pd.DataFrame:
        """A row for each method.

        ``sizes`` are those of its clusters, and ``silhouette`` is the mean width on ``distance``.
        ``stability`` is the mean of the clusters' bootstrap Jaccard similarities, and
        ``least_stability`` the least of them. ``agreement`` is the mean adjusted Rand index with
        the other methods.
        """
        table: pd.DataFrame = self.dimnames.label(self.arrays.measures.copy(), "method", "measure")
        table.insert(0, "sizes", [tuple(fit.size.tolist()) for fit in self.fits.values()])
        return table

    agreement = Field[pd.DataFrame]("method", "method")
    """The adjusted Rand index of each pair of methods: 1 for the same partition, 0 by chance."""
    clusters = Field[pd.DataFrame]("row", "method")
    """Each row's cluster under each method."""

    @Field[Mapping[str, Partition]]()
    def fits(self) -> Mapping[str, Partition]:
        """Each method's own result, by name."""
        return MappingProxyType(self.arrays.fits)

    distance = Field[str]()
    """The distance on which all the silhouettes are taken, in words."""
    notes = Field[tuple[str, ...]]()
    """Why a method was left out or has no stability, and what any of them warned of."""

    def plot(self, *, ax: Any = None) -> "Figure":
        """Draw each method's silhouette and stability, and the agreement of each pair.

        Args:
            ax: three matplotlib Axes to draw in. By default a new figure.

        Returns:
            The Figure.

        Examples:
            >>> from clustrd_py import compare_methods, datasets
            >>> found = compare_methods(datasets.load("USArrests"), 3, nstart=5, nboot=2, seed=1)
            >>> len(found.plot().axes)
            3
        """
        from clustrd_py.plots.evaluation import plot_comparison

        return plot_comparison(self, ax)

    def _printed(self) -> Summary:
        table = self.table
        shown = text.rounded(table.drop(columns="sizes").dropna(axis=1, how="all"), 3)
        shown.insert(0, "sizes", [" ".join(map(str, sizes)) for sizes in table["sizes"]])
        return Summary(
            (
                shown,
                f"\nSilhouettes are by {self.distance}.",
                "\nAgreement between methods (adjusted Rand index):",
                text.rounded(self.agreement, 2),
                *(f"\n{note}" for note in self.notes),
            )
        )


def compare_methods(
    data: Any,
    nclus: int,
    ndim: int | None = None,
    methods: str | Iterable[str] | None = None,
    *,
    nstart: int = 20,
    nboot: int = 10,
    seed: Seed = None,
    n_jobs: int | None = None,
) -> MethodComparison:
    """Run the joint, tandem, fuzzy and latent class methods that suit the data, and compare them.

    All of them get the same seed and the same resamples, and standardize the numeric columns.

    Args:
        data: a DataFrame, array or dict of arrays. The types of its columns choose the methods, so
            convert answers that are coded as numbers with ``.astype("category")``.
        nclus: the number of clusters.
        ndim: the number of dimensions. By default one less than ``nclus``, or as many as the data
            have.
        methods: the names of those to run. By default all: the methods of ``cluspca``, ``clusmca``
            or ``cluspcamix``, ``"tandem"`` (k-means after a reduction), ``"HCPC"``, ``"fuzzy"``,
            and for categorical data ``"poLCA"``.
        nstart: the number of random starts in each fit.
        nboot: the number of pairs of resamples. 0 leaves out the stability, which is most of the
            work.
        seed: a number or an ``RRandom`` stream. If None, one is picked and kept in the result.
        n_jobs: the number of workers. By default all cores for a large job. The result is the same.

    Returns:
        One table of sizes, silhouettes, stability and agreement, and each method's fit.

    Examples:
        >>> from clustrd_py import compare_methods, datasets
        >>> found = compare_methods(datasets.load("USArrests"), 4, 2, nboot=2, seed=1)
        >>> list(found.fits)
        ['RKM', 'FKM', 'tandem', 'HCPC', 'fuzzy']
        >>> found.table.loc["RKM", "sizes"]
        (17, 13, 11, 9)
    """
    frame = as_frame(data)
    table = read_table(frame, "mixed")
    kind = table.reading
    nclus, nboot = whole_number("nclus", nclus, 2), whole_number("nboot", nboot, 0)
    if (distinct := table.distinct_rows(nclus)) < nclus:
        raise ArgumentError(
            f"nclus asks for {nclus} clusters, but the data have only {distinct} distinct rows."
        )
    if (constant := np.ptp(table.numbers, axis=0) == 0).any():
        which = quote_some(table.columns[table.is_number][constant])
        raise DataError(f"Column {which} is constant, so it cannot be standardized. Drop it.")
    spanned = table.numbers.shape[1] + sum(len(f.drop_unused().levels) - 1 for f in table.factors)
    usual = min(nclus - 1, max(spanned, 1))
    ndim = usual if ndim is None else whole_number("ndim", ndim, 1, nclus)
    nstart = whole_number("nstart", nstart, 1, MAX_STARTS)
    worker_count(n_jobs, large=False)  # refuses a bad n_jobs before any method does
    offered = candidates(kind)
    asked = offered if methods is None else methods
    asked = asked if isinstance(asked, Iterable) and not isinstance(asked, str) else [asked]
    names = list(dict.fromkeys(choice(f"methods, for {kind} data,", x, offered) for x in asked))
    if not names:
        raise ArgumentError("methods is empty. Name at least one, or leave it out for all.")
    stream, seed = random_stream(seed)
    shared = int(sub_seeds(stream, 1)[0]) if seed is None else seed
    question = Question(frame, nclus, ndim, {"nstart": nstart, "seed": shared, "n_jobs": n_jobs})

    fits, jaccard, notes = {}, [], list[str]()
    for name in with_progress(names, len(names), "methods"):
        if (fit := _noting(notes, name, "was left out", partial(offered[name], question))) is None:
            continue
        fits[name] = fit
        resampled = partial(fit.stability, nboot, shared, n_jobs=n_jobs)
        stable = _noting(notes, name, "has no stability", resampled, warns=False) if nboot else None
        jaccard.append(np.full(1, np.nan) if stable is None else stable.arrays.Jaccard.mean(axis=0))
    if not fits:
        raise ArgumentError(f"No method could be fitted. {notes[0]}")

    partitions = [fit.arrays.cluster - 1 for fit in fits.values()]
    agreement = np.array(
        [[adjusted_rand(cross_table(a, b)) for b in partitions] for a in partitions]
    )
    others = (agreement.sum(axis=1) - 1) / (len(fits) - 1 or np.nan)
    widths, distance = _mean_widths(table, partitions, shared, n_jobs)
    measures = [widths, [x.mean() for x in jaccard], [x.min() for x in jaccard], others]
    arrays = SimpleNamespace(
        measures=np.column_stack(measures),
        agreement=agreement,
        clusters=np.column_stack(partitions) + 1,
        fits=fits,
        distance=distance,
        notes=tuple(notes),
        seed=seed,
        differs_from_r=(),
        may_differ_from_r=(),
    )
    axes = {"row": table.rows, "method": pd.Index(list(fits)), "measure": pd.Index(_MEASURES)}
    return MethodComparison(arrays, ClusterDimnames(axes))


def _noting(
    notes: list[str], name: str, failure: str, work: Callable[[], Outcome], *, warns: bool = True
) -> Outcome | None:
    """``work()``, or None if it is refused. Refusals and warnings are passed on under ``name``."""
    outcome, said = None, []
    with warnings.catch_warnings(record=True, action="always") as caught:
        # No function of R's is being repeated here. Each fit still lists its differences.
        warnings.simplefilter("ignore", RDifferenceWarning if warns else UserWarning)
        try:
            outcome = work()
        except ClustrdError as error:
            said.append(f"{name} {failure}: {error}")
    for note in dict.fromkeys([*(f"{name}: {each.message}" for each in caught), *said]):
        notes.append(note)
        warn(note)
    return outcome


def _mean_widths(
    table: Table, partitions: list[Labels], seed: int, n_jobs: int | None
) -> tuple[list[float], str]:
    """Each partition's mean silhouette width, and the distance that they share."""
    n, sample = len(table.rows), ""
    if n > _MOST_ROWS_IN_SILHOUETTE:
        rows = RRandom(seed).positions(n, _MOST_ROWS_IN_SILHOUETTE)
        table, partitions = table.take(rows), [labels[rows] for labels in partitions]
        sample = f", in a sample of {len(rows):,} rows"
    # A method may leave a cluster empty.
    used = [np.unique(labels, return_inverse=True)[1].astype(np.uint32) for labels in partitions]
    with np.errstate(invalid="ignore"):  # one cluster alone has no width
        found, distance = widths_on(as_unordered(table), used, n_jobs, scale=True)
    return [float(widths.mean()) for widths, _ in found], distance + sample
