"""R's ``poly`` and ``contr.poly``: polynomials that are orthonormal on given points."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Polynomials:
    """Degrees 1 and up, by the recurrence that made each orthogonal to those before it."""

    centre: float
    constant: float  # the polynomial of degree 0
    recurrence: NDArray[np.float64]

    @classmethod
    def learn(cls, points: NDArray[np.float64], degree: int) -> "Polynomials":
        """``degree`` must be below the number of distinct points."""
        centre = float(points.mean())
        basis = np.full((degree + 1, len(points)), len(points) ** -0.5)
        recurrence = np.zeros((degree, degree + 1))
        for d in range(degree):
            raised = (points - centre) * basis[d]
            for _ in range(2):  # the second pass removes the rounding of the first
                overlaps = basis[: d + 1] @ raised
                raised -= overlaps @ basis[: d + 1]
                recurrence[d, : d + 1] += overlaps
            recurrence[d, d + 1] = np.linalg.norm(raised)
            basis[d + 1] = raised / recurrence[d, d + 1]
        return cls(centre, len(points) ** -0.5, recurrence)

    def at(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """A row for each point, and a column for each degree."""
        basis = np.full((len(self.recurrence) + 1, len(points)), self.constant)
        for d, step in enumerate(self.recurrence):
            raised = (points - self.centre) * basis[d] - step[: d + 1] @ basis[: d + 1]
            basis[d + 1] = raised / step[d + 1]
        return basis[1:].T


def polynomial_contrasts(levels: int) -> tuple[NDArray[np.float64], list[str]]:
    """The coding of an ordered factor, and the endings of its columns' names."""
    points = np.arange(float(levels))
    names = [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, levels))]
    return Polynomials.learn(points, levels - 1).at(points), names[: levels - 1]
