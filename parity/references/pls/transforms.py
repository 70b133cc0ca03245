"""Transforms that learn from some rows, and are then applied to any."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from parity.references.expected import Defect, Rounding
from parity.references.pls.results import Array, Names, Quantity, Result, labelled
from parity.references.pls.tables import NamedVariables, Value, by_name, names_of


@dataclass(frozen=True)
class Learned:
    """A transform that has learned from its training rows, and the attributes that R shows."""

    apply: Callable[[Array], Array]
    attributes: dict[str, Array | None] = field(default_factory=dict)
    columns: Names = None
    has_constant: bool = False  # whether a column had no spread to divide by


def learn_msc(X: Array, reference: Any = None) -> Learned:
    """Each spectrum is regressed on the reference, and that line is undone."""
    spectrum = np.nanmean(X, axis=0) if reference is None else np.asarray(reference, float)

    def corrected(row: Array) -> Array:
        seen = ~np.isnan(row)
        x, y = spectrum[seen] - spectrum[seen].mean(), row - row[seen].mean()
        return np.asarray(y * (x @ x) / (x @ y[seen]) + spectrum[seen].mean())

    return Learned(lambda X: np.array([corrected(row) for row in X]), {"reference": spectrum})


def learn_stdize(X: Array, center: Any = True, scale: Any = True) -> Learned:
    return _standardising(X, center, scale, np.nanmean(X, axis=0))


def learn_scale(X: Array, center: Any = True, scale: Any = True) -> Learned:
    """Base R takes the spread about the centre that is used."""
    return _standardising(X, center, scale, np.nanmean(X, axis=0) if center is True else center)


def _standardising(X: Array, center: Any, scale: Any, about: Any) -> Learned:
    varies = np.array(True)
    if scale is True:
        squares = np.nansum(np.square(X - about), axis=0)
        scale = np.sqrt(squares / np.maximum(np.isfinite(X).sum(axis=0) - 1, 1))
        varies = scale > 1e-15 * np.abs(about)
        scale = np.where(varies, scale, 1.0)
    center = np.nanmean(X, axis=0) if center is True else center
    kept = {"stdized:center": center, "stdized:scale": scale}
    return Learned(
        lambda X: (X - center) / (1.0 if scale is False else scale),
        {name: None if value is False else value for name, value in kept.items()},
        has_constant=not varies.all(),
    )


def learn_poly(X: Array, degree: Any = 1, raw: bool = False) -> Learned:
    """Orthonormal polynomials: each is x times the last, less its part along the earlier ones."""
    degree, points = int(np.ravel(degree)[0]), X[np.isfinite(X)]
    names = [str(d) for d in range(1, degree + 1)]
    if raw:
        return Learned(lambda X: X ** np.arange(1, degree + 1), columns=names)

    def at(X: Array) -> Array:
        x, n = np.append(points, X) - points.mean(), len(points)
        found = np.full((len(x), 1), n**-0.5)
        for _ in range(degree):
            column = x * found[:, -1]
            for _ in range(2):
                column = column - found @ (column[:n] @ found[:n])
            found = np.column_stack([found, column / np.linalg.norm(column[:n])])
        # Rounding grows in the rows that took no part in the orthogonalising.
        return found[:n, 1:] if np.array_equal(np.ravel(X), points) else found[n:, 1:]

    return Learned(at, columns=names)


LEARNERS: dict[str, Callable[..., Learned]] = {
    "msc": learn_msc,
    "stdize": learn_stdize,
    "scale": learn_scale,
    "poly": learn_poly,
}


class Transformed(Result):
    """The result of ``msc`` or ``stdize``."""

    def __init__(self, learned: Learned, given: Any, columns: Names = None) -> None:
        table = NamedVariables({"x": given})
        found = table["x"]
        self._learned, self._given = learned, found.in_column_order(columns)
        self._rows = None if table.index is None else names_of(table.index)
        moved = self._given is not found
        spreads = np.nanstd(found.matrix, axis=0)
        sizes = {"reference": spreads, "stdized:center": spreads, "stdized:scale": 0.0}
        super().__init__(
            self._table,
            quantities=lambda: {f"value@{k}": Quantity("own", size=v) for k, v in sizes.items()},
            own=lambda: [Defect("P40", {"value": True})] if moved else [],
        )

    def _table(self) -> Any:
        names, kept = self._given.columns, self._learned.attributes
        attributes = {k: labelled(v, names) for k, v in kept.items() if v is not None}
        return labelled(self._learned.apply(self._given.matrix), self._rows, names, **attributes)

    def predict(self, newdata: Any = None) -> "Transformed":
        return self if newdata is None else Transformed(self._learned, newdata, self._given.columns)


def _learned_from(learn: Callable[..., Learned], given: Any, *settings: Any) -> Transformed:
    x: Value = NamedVariables({"x": given})["x"]
    values = (s if s is None or isinstance(s, bool) else by_name(s, x.columns) for s in settings)
    return Transformed(learn(x.matrix, *values), given)


def msc(rounding: Rounding, X: Any, reference: Any = None) -> Transformed:
    return _learned_from(learn_msc, X, reference)


def stdize(rounding: Rounding, x: Any, center: Any = True, scale: Any = True) -> Transformed:
    return _learned_from(learn_stdize, x, center, scale)
