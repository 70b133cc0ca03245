"""The matrices that turn loadings to simple structure."""

import numpy as np

from parity.references.clustrd.arrays import Floats
from parity.references.expected import Rounding


def rotation(name: str, loadings: Floats, rounding: Rounding) -> Floats:
    if name == "none" or loadings.shape[1] == 1:
        return np.eye(loadings.shape[1])
    turn = _varimax(loadings, rounding)
    return turn @ _promax(loadings @ turn) if name == "promax" else turn


def _varimax(loadings: Floats, rounding: Rounding) -> Floats:
    """Kaiser's, on rows of length 1: step to the polar factor of the gradient.

    It stops as R's does, once the gradient's nuclear norm grows by less than 1e-5 of itself.
    """
    lengths = np.linalg.norm(loadings, axis=1)
    loaded = lengths > 1e-12 * lengths.max()
    rows = np.zeros_like(loadings)
    rows[loaded] = loadings[loaded] / lengths[loaded, None]
    turn, norms = np.eye(rows.shape[1]), [0.0]
    while len(norms) < 2 or (norms[-1] >= norms[-2] * (1 + 1e-5) and len(norms) <= 1000):
        turned = rows @ turn
        gradient = rows.T @ (turned**3 - turned @ np.diag(np.square(turned).mean(axis=0)))
        u, singular, vt = np.linalg.svd(gradient)
        if singular.sum() < 1e-12 * (turned**4).sum():  # we stay, and R follows rounding error
            return (
                np.linalg.qr(rounding.random.normal(size=turn.shape))[0]
                if rounding.random
                else turn
            )
        turn = u @ vt
        norms.append(singular.sum())
    return turn


def _promax(loadings: Floats) -> Floats:
    """Regress the fourth powers, with their signs, on the loadings. Factors get variance 1."""
    slopes = np.linalg.pinv(loadings) @ (loadings * np.abs(loadings) ** 3)
    return slopes * np.sqrt(np.diag(np.linalg.inv(slopes.T @ slopes)))
