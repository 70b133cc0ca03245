"""Latent class models side by side, to choose the number of classes."""

from collections.abc import Iterable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import pandas as pd

from clustrd_py.arguments import Seed, flag, random_stream, whole_numbers
from clustrd_py.cluster.results import text
from clustrd_py.cluster.results.base import ClusteringResult
from clustrd_py.cluster.results.dimnames import ClusterDimnames
from clustrd_py.differences import in_order
from clustrd_py.display import Summary, difference_notes
from clustrd_py.fields import Field
from clustrd_py.latent.fits import check_size, checked_plan, fit_classes, warn_about
from clustrd_py.latent.items import read_items
from clustrd_py.latent.printing import rows_left_out
from clustrd_py.latent.results import LatentClasses

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FIGURES = ("llik", "npar", "resid_df", "aic", "bic", "Gsq", "relative_entropy")
_DECIMALS = {"llik": 2, "aic": 1, "bic": 1, "Gsq": 1, "relative_entropy": 3, "smallest": 3}


@dataclass(frozen=True, eq=False, repr=False)
class ClassTuning(ClusteringResult):
    """The result of ``tuneLCA``: a fit for each number of classes, and their figures."""

    @Field[dict[int, LatentClasses]](in_r=False)
    def fits(self) -> dict[int, LatentClasses]:
        """The fits, by their number of classes."""
        return {len(fit.P): fit for fit in self.arrays.fits}

    @Field[pd.DataFrame](in_r=False)
    def table(self) -> pd.DataFrame:
        """A row of each fit's fields, with the ``smallest`` of its class shares."""
        rows = [
            {name: getattr(fit, name) for name in _FIGURES}
            | {"smallest": fit.P.min(), "reached": fit.reached, "converged": fit.converged}
            for fit in self.arrays.fits
        ]
        return pd.DataFrame(rows, pd.Index(list(self.fits), name="nclass"))

    @Field[LatentClasses](in_r=False)
    def best(self) -> LatentClasses:
        """The fit with the least BIC."""
        return min(self.fits.values(), key=lambda fit: fit.bic)

    def plot(self, *, ax: Any = None) -> "Figure":
        """Draw AIC and BIC, and the relative entropy and smallest share, by the number of classes.

        Args:
            ax: two matplotlib Axes to draw in. By default a new figure.

        Returns:
            The Figure.

        Examples:
            >>> from clustrd_py import datasets, tuneLCA
            >>> tuned = tuneLCA(["vs", "am"], datasets.load("mtcars"), [1, 2], seed=1)
            >>> tuned.plot().axes[0].get_xlabel()
            'classes'
        """
        from clustrd_py.plots.latent import plot_criteria

        return plot_criteria(self, ax)

    def _printed(self) -> Summary:
        table, best = self.table, self.best
        nclass, shown = len(best.P), table.astype(str)
        for name, decimals in _DECIMALS.items():
            shown[name] = text.rounded(table[[name]], decimals)[name]
        opening = f"The least BIC is that of {nclass} class{'es' * (nclass > 1)}."
        if nclass == table.index.max():
            opening += " That is the most that was tried, so more may do better."
        return Summary(
            (
                opening,
                *rows_left_out(best),
                shown.rename(columns={"relative_entropy": "entropy"}),
                "entropy: the relative entropy. smallest: the share of the smallest class.\n"
                "reached: how many starts reached the best likelihood.",
                *difference_notes(self.differs_from_r),
            )
        )


def tuneLCA(
    formula: Any,
    data: Any,
    nclass: Iterable[int] = range(1, 7),
    *,
    maxiter: int = 5000,
    tol: float = 1e-10,
    na_rm: bool = True,
    nrep: int = 10,
    calc_se: bool = True,
    seed: Seed = None,
    n_jobs: int | None = None,
    as_r: bool = False,
) -> ClassTuning:
    """Fit ``poLCA`` with each number of classes, and set the fits side by side.

    Args:
        formula: the items, as for ``poLCA``.
        data: a table with those columns.
        nclass: the numbers of classes.
        maxiter: the most iterations of each start. Models with too many classes need many.
        tol: as for ``poLCA``.
        na_rm: as for ``poLCA``.
        nrep: the number of starts of each fit.
        calc_se: as for ``poLCA``.
        seed: a number, with which each fit starts afresh, so that it is the fit that ``poLCA``
            gives for that seed. An ``RRandom`` stream goes on from fit to fit, as in a loop in R.
        n_jobs: the number of workers. By default all cores for a large job. The result is the same.
        as_r: as for ``poLCA``.

    Returns:
        The ``table`` of their figures, the ``fits``, and the ``best`` of them by BIC.

    Examples:
        >>> from clustrd_py import datasets, tuneLCA
        >>> cars = datasets.load("mtcars")[["cyl", "vs", "am", "gear"]].astype("category")
        >>> tuned = tuneLCA(". ~ 1", cars, [1, 2, 3], seed=1)
        >>> tuned.table["bic"].round().to_dict()
        {1: 241.0, 2: 210.0, 3: 213.0}
    """
    plans = [
        checked_plan(k, maxiter, tol, nrep, as_r) for k in sorted(whole_numbers("nclass", nclass))
    ]
    calc_se = flag("calc_se", calc_se)
    stream, seed = random_stream(seed)
    items = read_items(formula, data, flag("na_rm", na_rm))
    check_size(items, plans[-1].nclass, calc_se)
    each_seed = stream if seed is None else seed
    fits = [fit_classes(items, plan, each_seed, n_jobs, calc_se) for plan in plans]
    ids = in_order(id_ for fit in fits for id_ in fit.differs_from_r)
    arrays = SimpleNamespace(fits=tuple(fits), seed=seed, differs_from_r=ids, may_differ_from_r=())
    tuning = ClassTuning(arrays, ClusterDimnames({}))
    warn_about(tuning.best)  # the table says whether the others converged
    return tuning
