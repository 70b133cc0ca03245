"""R's ``poly`` and ``contr.poly``: polynomials that are orthonormal on given points."""

from dataclasses import dataclass, field, replace

import numpy as np

from clustrd_py.rbase.arrays import Floats

# Up to 22 levels R's contr.poly is within 2e-10 of the truth. From 23 it is off by 0.5 or more.
FEWEST_LEVELS_INACCURATE_IN_R = 23
MOST_LEVELS_IN_R = 95


@dataclass(frozen=True)
class Polynomials:
    """Degrees 1 and up, by the recurrence that made each orthogonal to those before it.

    The recurrence magnifies rounding at an outlying point, and at the ends for a high degree.
    ``known`` holds the true values at those of the learned points.
    """

    centre: float
    constant: float  # the polynomial of degree 0
    recurrence: Floats
    known: dict[float, Floats] = field(default_factory=dict)

    @classmethod
    def learn(cls, points: Floats, degree: int) -> "Polynomials":
        """``degree`` must be below the number of distinct points."""
        centre = float(points.mean())
        values, recurrence = _orthonormalised(points - centre, degree)
        found = cls(centre, len(points) ** -0.5, recurrence)
        inaccurate = np.abs(found.at(points) - values).max(axis=1, initial=0.0) > 1e-13
        return replace(
            found, known=dict(zip(points[inaccurate].tolist(), values[inaccurate], strict=True))
        )

    def at(self, points: Floats) -> Floats:
        """A row for each point, and a column for each degree."""
        basis = np.full((len(self.recurrence) + 1, len(points)), self.constant)
        for d, step in enumerate(self.recurrence):
            raised = (points - self.centre) * basis[d] - step[: d + 1] @ basis[: d + 1]
            basis[d + 1] = raised / step[d + 1]
        for row in np.flatnonzero(np.isin(points, list(self.known))):
            basis[1:, row] = self.known[points[row]]
        return basis[1:].T


def polynomial_contrasts(levels: int) -> tuple[Floats, list[str]]:
    """The coding of an ordered factor, and the endings of its columns' names."""
    values, _ = _orthonormalised(np.linspace(-1, 1, levels), levels - 1)
    names = [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, levels))]
    return values, names[: levels - 1]


def contrasts_as_in_r(levels: int) -> Floats:
    """R's ``contr.poly``, which is inaccurate for many levels (P58).

    A QR decomposition of the powers passes over those within 1e-7 of the span of the lower ones.
    The directions that its reflections leave over then stand in for the highest degrees.
    This matches R up to rounding and to the signs of the last columns.
    """
    basis, rank = np.eye(levels), 0
    for power in np.vander(np.linspace(-1, 1, levels), increasing=True).T:
        normal = power @ basis[:, rank:]
        if (length := np.linalg.norm(normal)) >= 1e-7 * np.linalg.norm(power):
            sign = np.copysign(1.0, normal[0])
            normal[0] += sign * length
            basis[:, rank:] -= np.outer(basis[:, rank:] @ normal, 2 * normal / (normal @ normal))
            basis[:, rank] *= -sign
            rank += 1
    return basis[:, 1:]


def _orthonormalised(centred: Floats, degree: int) -> tuple[Floats, Floats]:
    """Arnoldi's process: the values of degrees 1 and up at the points, and their recurrence."""
    basis = np.full((degree + 1, len(centred)), len(centred) ** -0.5)
    recurrence = np.zeros((degree, degree + 1))
    for d in range(degree):
        raised = centred * basis[d]
        for _ in range(2):  # the second pass removes the rounding of the first
            overlaps = basis[: d + 1] @ raised
            raised -= overlaps @ basis[: d + 1]
            recurrence[d, : d + 1] += overlaps
        recurrence[d, d + 1] = np.linalg.norm(raised)
        basis[d + 1] = raised / recurrence[d, d + 1]
    return basis[1:].T, recurrence
