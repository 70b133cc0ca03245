"""One PLS model in the letters and the scaling of four accounts of it."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.arguments import choice
from clustrd_py.display import Summary
from clustrd_py.errors import ArgumentError
from clustrd_py.pls.algorithms.components import per_unit_loading, ratio
from clustrd_py.pls.algorithms.methods import PLS_METHODS
from clustrd_py.pls.algorithms.problem import Array, column_moments
from clustrd_py.pls.mvr_fields import MvrFields

_SOURCES = {
    "abdi": "Abdi (2007)",
    "mevik": "Mevik and Wehrens (2007)",
    "sas": "SAS's PROC PLS",
    "sklearn": "scikit-learn's PLSRegression",
}
# Data that were standardised and then rounded for print still count as standardised.
_NEAR_ONE = 1e-6

Defined = tuple[str, Array, tuple[str, ...]]  # a matrix: its meaning, its values and its axes


class Notation(Mapping[str, Any]):
    """A source's matrices by its own names, as ``n["W"]`` or ``n.W``. See ``meanings``."""

    def __init__(self, source: str, values: dict[str, Any], meanings: dict[str, str]) -> None:
        self.source = source
        """One of "abdi", "mevik", "sas" and "sklearn"."""
        self.meanings = meanings
        """What each of the source's names stands for."""
        self._values = values

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("_values", ()):
            raise AttributeError(f"This notation has no {name!r}.")
        return self._values[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._values]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def _summary(self) -> Summary:
        shapes = [" x ".join(map(str, value.shape)) for value in self._values.values()]
        table = pd.DataFrame({"shape": shapes, "meaning": self.meanings.values()}, list(self))
        return Summary((f"The model in the notation of {_SOURCES[self.source]}:", table))

    def __repr__(self) -> str:
        return repr(self._summary())

    def _repr_html_(self) -> str:
        return self._summary()._repr_html_()


def in_notation(model: MvrFields, source: str) -> Notation:
    """What ``Mvr.notation`` returns."""
    source = choice("source", source, _SOURCES)
    _check_same_model(model, source)
    parts = _Rescalings(model)
    matrices = {
        "abdi": parts.abdi,
        "mevik": parts.mevik,
        "sas": parts.sas,
        "sklearn": parts.sklearn,
    }
    values, meanings = {}, {}
    for name, (meaning, array, axes) in matrices[source]().items():
        values[name], meanings[name] = model.dimnames.label(np.array(array), *axes), meaning
    return Notation(source, values, meanings)


def _check_same_model(model: MvrFields, source: str) -> None:
    def refuse(reason: str, remedy: str) -> ArgumentError:
        return ArgumentError(f"This is not the model of {_SOURCES[source]}: {reason}. {remedy}.")

    if model.method not in PLS_METHODS or model.method == "simpls":
        raise refuse(
            f"it was fitted by {model.method}, which has other weights and scores",
            "Fit it with plsr(..., method='kernelpls')",
        )
    if not model.center:
        raise refuse("it is not centred", "Fit it with center=True")
    if np.isnan(model.training.Y).any() or np.isnan(model.training.rows().X).any():
        raise refuse("the data have gaps", "Fit it with na_action='omit'")
    if source == "mevik" or (source == "sklearn" and model.arrays.scale is None):
        return
    remedy = "Write the formula as 'stdize(Y) ~ X', and pass scale=True"
    if source == "sklearn":
        remedy += "; or leave scale=False, for PLSRegression(scale=False)"
    if not _is_standardised(model.training.Y):
        raise refuse("Y is not standardised", remedy)
    if not (model.recipe.scale or _is_standardised(model.training.rows().X)):
        raise refuse("X is not standardised", remedy)


def _is_standardised(block: Array) -> bool:
    counts, _, squares = column_moments(block)
    return bool(((np.abs(squares / (counts - 1) - 1) < _NEAR_ONE) | (squares == 0)).all())


class _Rescalings:
    """R's matrices, one column for each component, and the sources' rescalings of them."""

    def __init__(self, model: MvrFields) -> None:
        solution = model.arrays
        self.W = np.asarray(solution.loading_weights)
        self.T, self.P, self.Q = solution.scores, solution.loadings, solution.Yloadings
        self.R, self.B = solution.projection, solution.coefficients[:, :, -1]
        self.q_lengths = np.linalg.norm(self.Q, axis=0)
        self.C = ratio(self.Q, self.q_lengths)
        # What is left of Y before each component, times that component's Y weights.
        centred = model.training.Y - solution.Ymeans
        self.U = centred @ self.C - self.T @ np.triu(self.Q.T @ self.C, 1)

    def abdi(self) -> dict[str, Defined]:
        lengths = np.linalg.norm(self.T, axis=0)
        P, b = self.P * lengths, self.q_lengths * lengths
        return {
            "W": ("X weights, of length 1", self.W, _OF_X),
            "T": ("X scores, of length 1", ratio(self.T, lengths), _OF_ROWS),
            "P": ("X loadings, X't", P, _OF_X),
            "C": ("Y weights, of length 1", self.C, _OF_Y),
            "U": ("Y scores, Yc", self.U, _OF_ROWS),
            "b": ("regression weights, t'u", b, ("component",)),
            "SSX": ("sum of squares of X explained, p'p", np.vecdot(P.T, P.T), ("component",)),
            "SSY": ("sum of squares of Y explained, b^2", b * b, ("component",)),
            "B_PLS": ("coefficients", self.B, ("predictor", "response")),
        }

    def mevik(self) -> dict[str, Defined]:
        return self._unnormalised("Q_weights", "Q") | {
            "R": ("X weights for the undeflated X, T = XR", self.R, _OF_X),
            "B": ("coefficients, RQ'", self.B, ("predictor", "response")),
        }

    def sas(self) -> dict[str, Defined]:
        return self._unnormalised("Q", "C")

    def _unnormalised(self, y_weights: str, y_loadings: str) -> dict[str, Defined]:
        return {
            "W": ("X weights, of length 1", self.W, _OF_X),
            "T": ("X scores, Xw", self.T, _OF_ROWS),
            "P": ("X loadings, X't / t't", self.P, _OF_X),
            y_weights: ("Y weights, of length 1", self.C, _OF_Y),
            "U": ("Y scores, Y times the Y weights", self.U, _OF_ROWS),
            y_loadings: ("Y loadings, Y't / t't", self.Q, _OF_Y),
        }

    def sklearn(self) -> dict[str, Defined]:
        # It makes the largest weight of each component positive.
        signs = np.sign(np.take_along_axis(self.W, np.abs(self.W).argmax(axis=0)[None], 0))
        Q = self.Q * signs
        U = self.U * signs * np.linalg.norm(per_unit_loading(Q.T), axis=1)
        return {
            "x_weights_": ("X weights, of length 1", self.W * signs, _OF_X),
            "x_scores_": ("X scores, Xw", self.T * signs, _OF_ROWS),
            "x_loadings_": ("X loadings, X't / t't", self.P * signs, _OF_X),
            "x_rotations_": ("X weights for the undeflated X", self.R * signs, _OF_X),
            "y_weights_": ("Y weights, c = Y't / t't", Q, _OF_Y),
            "y_scores_": ("Y scores, Yc / c'c", U, _OF_ROWS),
            "y_loadings_": ("Y loadings, Y't / t't", Q, _OF_Y),
            "y_rotations_": ("Y weights for the undeflated Y", np.linalg.pinv(Q).T, _OF_Y),
        }


_OF_X, _OF_Y, _OF_ROWS = ((axis, "component") for axis in ("predictor", "response", "row"))
