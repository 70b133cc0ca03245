"""The table of clustering methods. A new one is a solver here, and a row of ``METHODS``."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol

from parity.references.clustrd.arguments import begun_by, one_of
from parity.references.clustrd.arrays import Labels
from parity.references.clustrd.categorical import (
    DenseClusterCA,
    DenseIFCB,
    DenseMCAKMeans,
    DenseTandemMCA,
)
from parity.references.clustrd.coding import Coded
from parity.references.clustrd.metric import DenseReducedKMeans
from parity.references.clustrd.solution import DenseSolution
from parity.references.clustrd.starts import DrawnStarts
from parity.references.expected import NoReference

if TYPE_CHECKING:
    from parity.references.clustrd.options import CallOptions

DataKind = Literal["numeric", "mixed", "categorical"]


class DenseSolver(Protocol):
    """A method at work on one table. It is made from the options, the coded data and ``ndim``."""

    def search(self, starts: DrawnStarts) -> DenseSolution:
        """The best solution that these starts lead to."""

    def at(self, labels: Labels, earlier: Labels | None = None) -> DenseSolution:
        """The solution for this partition. ``earlier`` is the partition of the round before."""


@dataclass(frozen=True)
class MethodTraits:
    """All that the other modules need to know of a method, apart from R's defects in it."""

    data_kind: DataKind
    """The data that it takes, and so whether cluspca, cluspcamix or clusmca offers it."""
    solver: Callable[["CallOptions", Coded, int], DenseSolver]
    """What fits it."""
    tandem_solver: Callable[["CallOptions", Coded, int], DenseSolver] | None = None
    """What fits a categorical method when ``alphak`` is 1, if it heeds that."""
    alpha: float = 0.5
    """The default of ``alpha``."""
    maximises: bool = False
    """Whether a larger criterion is better."""
    takes_gaps: bool = True
    """Whether a factor may have missing values."""
    keeps_unused_levels: bool = False
    """Whether a level that no row has still gets a column."""
    averages_variables: bool = False
    """Whether X'X is divided by the number of factors, as in an MCA."""


METHODS = {
    "RKM": MethodTraits("numeric", DenseReducedKMeans),
    "FKM": MethodTraits("numeric", DenseReducedKMeans, alpha=0.0),
    "mixedRKM": MethodTraits("mixed", DenseReducedKMeans),
    "mixedFKM": MethodTraits("mixed", DenseReducedKMeans, alpha=0.0),
    "clusCA": MethodTraits("categorical", DenseClusterCA, maximises=True, keeps_unused_levels=True),
    "iFCB": MethodTraits("categorical", DenseIFCB),
    "MCAk": MethodTraits(
        "categorical", DenseMCAKMeans, DenseTandemMCA, takes_gaps=False, averages_variables=True
    ),
}


def method_named(value: Any, data_kind: DataKind | None = None) -> str:
    """The method that ``value`` names. One for another kind of data must be refused."""
    if not begun_by(value, list(METHODS)):
        raise NoReference(f"The references have no clustering method {value!r}.")
    offered = [name for name, traits in METHODS.items() if data_kind in (None, traits.data_kind)]
    return one_of("method", value, offered)
