"""What the numbers of a saved model say about its predictor matrix."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from clustrd_py.errors import DataError
from clustrd_py.fields import fields_of
from clustrd_py.pls.algorithms.problem import Array
from clustrd_py.pls.formula.frame import Frame
from clustrd_py.pls.model import Mvr

_CLOSE = 1e-7


class SavedNumbers:
    """Checks of a predictor matrix X against the saved numbers.

    With X centred and scaled, the scores T are X times the projection, and X'T is P T'T.
    """

    def __init__(self, names: Sequence[str], fields: Mapping[str, Any]) -> None:
        self.names, self._fields = names, fields
        n, m, ncomp = np.shape(fields["fitted_values"])
        self._sizes = {"row": n, "predictor": len(names), "response": m}
        self._sizes |= {"component": ncomp, "model": ncomp}

    def has_names_of(self, frame: Frame) -> bool:
        """Whether the frame's predictors have the saved names, apart from their quoting."""
        return list(map(_bare, frame.design.names)) == list(map(_bare, self.names))

    def misfit(self, frame: Frame) -> float:
        """The relative error of the loadings, plus that of the fitted values."""
        return sum(self._errors(frame))

    def follow_from(self, frame: Frame) -> bool:
        """Either check will do, so that a change to one field does not hide the coding."""
        return min(self._errors(frame)) < _CLOSE

    def were_made_from(self, frame: Frame) -> bool:
        """Whether the predictors and the responses are the model's, as far as gaps let us tell."""
        Y = (self._field("fitted_values") + self._field("residuals"))[:, :, 0]
        if frame.Y.shape != Y.shape or len(frame.design.names) != len(self.names):
            return False
        if np.isnan(frame.X).any() or np.isnan(self._fields["residuals"]).any():
            return True
        return _error(frame.Y, Y) < _CLOSE and self.follow_from(frame)

    def agreement(self, frame: Frame) -> Array:
        """For each predictor, a number that is negative if its sign is the opposite of R's."""
        # X itself, as its mean changes sign with it.
        raw = self._centred(frame) + self._field("Xmeans")
        return np.asarray(np.vecdot(raw.T @ self._scores, self._products))

    def paired_vectors(
        self, frame: Frame, columns: Any, indicators: Array, contrasts: Array
    ) -> tuple[Array, Array]:
        """Vectors in the space of a factor's ``contrasts``, and the same in the space of R's."""
        scale, projection = self._scale[columns, None], self._field("projection")
        left = self._scores - self._centred(frame) @ projection
        counts = indicators.sum(axis=0)[:, None]
        weights = projection[columns] / scale
        effects = weights + contrasts.T @ (indicators.T @ left / np.maximum(counts, 1))
        ours = np.hstack([effects, contrasts.T @ indicators.T @ self._scores])
        theirs = np.hstack([weights, self._products[columns] * scale])
        lengths = np.maximum(*(np.linalg.norm(x, axis=0) for x in (ours, theirs))) + 1e-300
        ours, theirs = ours / lengths, theirs / lengths
        if (means := self._field("Xmeans")).any() and "weights" not in frame.extras:
            ours = np.hstack([ours, contrasts.T @ counts / counts.sum()])
            theirs = np.hstack([theirs, means[columns, None] * scale])
        return ours, theirs

    def _errors(self, frame: Frame) -> tuple[float, float]:
        X, means = self._centred(frame), self._field("Xmeans")
        fitted = self._field("fitted_values") - self._field("Ymeans")[:, None]
        predicted = np.tensordot(X, self._field("coefficients"), 1)
        return _error((X + means).T @ self._scores, self._products), _error(predicted, fitted)

    def _centred(self, frame: Frame) -> Array:
        if len(frame.labels) != self._sizes["row"]:
            raise DataError(f"It has {self._sizes['row']} rows, but its data {len(frame.labels)}.")
        return np.nan_to_num(frame.X / self._scale - self._field("Xmeans"))

    @property
    def _scores(self) -> Array:
        return self._field("scores")

    @property
    def _scale(self) -> Array:
        scale = self._field("scale") if "scale" in self._fields else np.ones(len(self.names))
        return np.where(scale == 0, 1.0, scale)

    @property
    def _products(self) -> Array:
        """X'T, where X is scaled but not centred."""
        of_means = np.outer(self._field("Xmeans"), self._scores.sum(axis=0))
        return np.asarray(self._field("loadings") * (self._scores**2).sum(axis=0) + of_means)

    def _field(self, name: str) -> Array:
        shape = [self._sizes[axis] for axis in fields_of(Mvr)[name].axes]
        if np.size(self._fields.get(name, ())) != np.prod(shape):
            raise DataError(f"Its {name} does not fit its other fields.")
        return np.nan_to_num(np.reshape(self._fields[name], shape), posinf=0.0, neginf=0.0)


def _error(ours: Array, saved: Array) -> float:
    return float(np.linalg.norm(ours - saved) / (np.linalg.norm(saved) or 1.0))


def _bare(name: Any) -> str:
    return re.sub(r"[\s`\\]", "", str(name)).replace("<NA>", "NA")
