"""The table of distances, limits and flags that ``Mvr.diagnostics`` gives."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Unpack

import numpy as np
import pandas as pd

from clustrd_py.arguments import choice, real_number
from clustrd_py.pls import prediction
from clustrd_py.pls.inputs import PlotLabels
from clustrd_py.pls.labels import one_size
from clustrd_py.pls.mvr_fields import MvrFields
from clustrd_py.pls.outliers import limits
from clustrd_py.pls.outliers.distances import Subspace, held_out_distances
from clustrd_py.pls.outliers.magnitudes import magnitudes

if TYPE_CHECKING:
    from clustrd_py.plots.panels import Drawn
    from clustrd_py.plots.style import PlotOptions


class Diagnostics(pd.DataFrame):
    """A table of the rows' distances from a model. What is computed from it is a plain table."""

    _metadata: ClassVar[list[str]] = ["_joint"]
    _joint = False

    def plot(self, labels: PlotLabels = None, **options: Unpack[PlotOptions]) -> Drawn:
        """Draw Q against T2, with their limits. An axis turns logarithmic if a row is far out.

        Args:
            labels: "names", "numbers", a label for each row, or False. By default the flagged
                rows are named.
            **options: ``ax``, ``main``, ``col`` and the other keywords that pls's plots share.

        Returns:
            The matplotlib Axes.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> fit = pls.plsr("mpg ~ .", 2, data=datasets.load("mtcars"), scale=True)
            >>> fit.diagnostics().plot().get_ylabel()
            'Q'
        """
        from clustrd_py.plots.pls.calibration import plot_diagnostics

        return plot_diagnostics(self, self._joint, labels, **options)


def diagnose(
    model: MvrFields,
    newdata: Any,
    predictors: Any,
    ncomp: Any,
    alpha: Any,
    lim_type: Any,
    n_jobs: int | None,
) -> Diagnostics:
    """What ``Mvr.diagnostics`` returns."""
    size, alpha = one_size(model.ncomp, ncomp), real_number("alpha", alpha, 1e-6, 0.5)
    kind = None if lim_type is None else choice("lim_type", lim_type, limits.LIMIT_TYPES)
    arrays, training = model.arrays, model.training
    own = training.predictors()
    X = prediction.standardised(model, own)
    subspace = Subspace.of(X, arrays.projection[:, :size], arrays.loadings[:, :size], arrays.Xmeans)
    new = prediction.given_predictors(model, newdata, predictors, "pass")

    if kind is not None:
        bounds = limits.as_in_mdatools(kind, subspace.distances(X, own), alpha, subspace.rank)
    elif new is None:
        in_fit = subspace.distances(X, own)
        bounds = limits.for_training_rows(in_fit, alpha, subspace.rank, model.center)
    else:
        bounds = limits.for_new_rows(held_out_distances(model, size, n_jobs), alpha)
    raw, rows = new or (own, model.dimnames.row)
    distances = subspace.distances(prediction.standardised(model, raw), raw)
    if kind in limits.JOINT:
        with np.errstate(all="ignore"):
            passes = np.where(distances == 0, 0.0, distances / bounds).sum(axis=1) <= 1
    else:
        passes = (distances <= bounds * (1 + 1e-9)).all(axis=1)  # a tie is not a matter of rounding

    columns: dict[str, Any] = {}
    for suffix, (T2, Q) in (("", distances.T), ("_limit", bounds)):
        leverage = model.center / model.nobj + T2 / (model.nobj - 1)
        columns |= {f"T2{suffix}": T2, f"Q{suffix}": Q, f"leverage{suffix}": leverage}
    table = None if newdata is None else training.coder.variables(newdata)
    sizes = magnitudes(training, table) if new is None or table is not None else {}
    for matrix, (values, (low, high)) in sizes.items():
        name = "magnitude" if len(sizes) == 1 else f"{matrix}_magnitude"
        columns |= {name: values, f"{name}_low": low, f"{name}_high": high}
        passes &= (low <= values) & (values <= high)
    found = Diagnostics(columns | {"flag": ~passes}, rows)
    found._joint = kind in limits.JOINT
    return found
