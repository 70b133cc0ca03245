"""The result of ``double_cv``, with the fields of chemometrics' ``mvr_dcv``."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd

from clustrd_py.arguments import choice
from clustrd_py.display import Printable, Summary, difference_notes
from clustrd_py.fields import Cube, Field
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.discriminant.classes import wrong_class
from clustrd_py.pls.resampling.dimnames import ResamplingDimnames

if TYPE_CHECKING:
    from clustrd_py.plots.panels import Drawn
    from clustrd_py.plots.style import PlotOptions

# R's constants, by which these two estimate the standard deviation of normal errors.
_IQR_OF_NORMAL, _PER_MAD = 1.349, 1.4826


@dataclass(frozen=True, eq=False, repr=False)
class DoubleCV(Printable):
    """A repeated double cross-validation. Its figures pool all rows, responses and repetitions."""

    arrays: Any
    """The fields as read-only NumPy arrays, without labels."""
    dimnames: ResamplingDimnames
    """The labels of the rows and the responses."""
    differs_from_r: tuple[str, ...]
    """The differences from R that touch this result."""

    predopt = Field[Cube]("row", "response", "repetition")
    """Each row's outer predictions, at the size that was chosen without it."""
    pred = Field[Cube]("row", "response", "model", "repetition")
    """Each row's outer predictions at every size."""
    optcomp = Field[pd.DataFrame]("segment", "repetition")
    """The size that was chosen for each outer segment."""
    seed = Field[int | None](optional=True, in_r=False)
    """The seed, whether it was given or picked. None for a stream."""

    @Field[Cube]("row", "response", "repetition")
    def resopt(self) -> Any:
        """``predopt`` less the responses."""
        return self.dimnames.label(self._errors, "row", "response", "repetition")

    @Field[int]()
    def afinal(self) -> int:
        """The size that was chosen most often, and the smallest such."""
        return int(np.bincount(self.arrays.optcomp.ravel()).argmax())

    @Field[float]()
    def MSEPopt(self) -> float:
        """The mean square of ``resopt``."""
        return float(np.square(self._errors).mean())

    @Field[float]()
    def SEPopt(self) -> float:
        """The standard error of prediction: the standard deviation of ``resopt``."""
        return float(self._errors.std(ddof=1))

    @Field[float]()
    def sIQRopt(self) -> float:
        """A robust ``SEPopt``, from the interquartile range."""
        return float(np.subtract(*np.quantile(self._errors, [0.75, 0.25])) / _IQR_OF_NORMAL)

    @Field[float]()
    def sMADopt(self) -> float:
        """A robust ``SEPopt``, from the median absolute deviation."""
        return float(_PER_MAD * np.median(np.abs(self._errors - np.median(self._errors))))

    @Field[pd.Series]("model")
    def SEPfinal(self) -> Any:
        """The standard error of prediction of each size."""
        errors = self.arrays.pred - self.arrays.Y[:, :, None, None]
        return self.dimnames.label(errors.std(axis=(0, 1, 3), ddof=1), "model")

    @Field[pd.Series | None]("repetition", optional=True, in_r=False)
    def error_rate(self) -> Any:
        """For a ``plsda``, the share of wrong classes by ``predopt`` in each repetition."""
        if not self.arrays.classifies:
            return None
        wrong = wrong_class(self.arrays.predopt, self.arrays.Y[:, :, None])
        return self.dimnames.label(wrong.mean(axis=0), "repetition")

    def plot(self, plottype: str = "error", **options: Unpack[PlotOptions]) -> Drawn:
        """Draw the outer errors, or the sizes that were chosen.

        Args:
            plottype: "error" has a line for each repetition along the sizes, as R's
                ``plotSEPmvr``. "ncomp" shows how often each size was chosen, as ``plotcompmvr``.
            **options: ``ax``, ``main``, ``col`` and the other keywords that pls's plots share.

        Returns:
            The matplotlib Axes.

        Examples:
            >>> from clustrd_py import datasets, pls
            >>> fit = pls.plsr("mpg ~ .", 5, data=datasets.load("mtcars"), scale=True)
            >>> pls.double_cv(fit, repl=5, seed=1).plot().get_ylabel()
            'SEP'
        """
        from clustrd_py.plots.pls.resampling import plot_choices, plot_outer_errors

        what = choice("plottype", plottype, ("error", "ncomp"))
        return (plot_outer_errors if what == "error" else plot_choices)(self, options)

    @property
    def _errors(self) -> Array:
        return np.asarray(self.arrays.predopt - self.arrays.Y[:, :, None])

    def _printed(self) -> Summary:
        optcomp = self.arrays.optcomp
        error = f"SEP {self.SEPopt:.4g}, RMSEP {self.MSEPopt**0.5:.4g}"
        if (rates := self.error_rate) is not None:
            error = f"{rates.mean():.1%} wrong classes ({rates.min():.1%} to {rates.max():.1%})"
        return Summary(
            (
                "Double cross-validation: {} outer segments, {} repetitions".format(*optcomp.shape),
                f"Components: {self.afinal}, chosen in {(optcomp == self.afinal).mean():.0%} of "
                f"the segments ({optcomp.min()} to {optcomp.max()})",
                f"Error of the chosen sizes: {error}",
                *difference_notes(self.differs_from_r),
            )
        )
