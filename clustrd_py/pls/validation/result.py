"""R's ``validation`` list."""

from dataclasses import dataclass
from types import SimpleNamespace

import pandas as pd

from clustrd_py.fields import Cube, Field
from clustrd_py.pls.dimnames import ModelDimnames
from clustrd_py.pls.validation.segments import Segments


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """The results of cross-validation.

    With ``jackknife=True``, ``coefficients`` and ``intercepts`` hold the model of each fold.
    If X is scaled, they apply to X divided by that fold's ``scales``.
    """

    arrays: SimpleNamespace
    dimnames: ModelDimnames

    method = "CV"
    pred = Field[Cube]("row", "response", "model")
    coefficients = Field["Cube | None"]("predictor", "response", "model", "segment")
    intercepts = Field["Cube | None"]("response", "model", "segment")
    scales = Field[pd.DataFrame | None]("predictor", "segment")
    PRESS0 = Field[pd.Series]("response")
    PRESS = Field[pd.DataFrame]("response", "model")
    adj = Field[pd.DataFrame]("response", "model")

    @property
    def segments(self) -> Segments:
        segments: Segments = self.arrays.segments
        return segments

    @property
    def gammas(self) -> list[pd.Series] | None:
        """For cppls, the powers of each fold."""
        powers = getattr(self.arrays, "gammas", None)
        return (
            None if powers is None else [self.dimnames.label(g.copy(), "component") for g in powers]
        )

    @property
    def ncomp(self) -> int:
        return int(self.arrays.PRESS.shape[1])

    def __repr__(self) -> str:
        return f"Cross-validated using {len(self.segments)} {self.segments.type} segments."
