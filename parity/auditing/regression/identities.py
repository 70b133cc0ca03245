"""What holds among the fields of an ``mvr``, whatever R's defects and however ill-conditioned.

Each identity is the last step by which R made a field. Its error is relative to the terms that are
summed, so it also holds for components that are made of rounding error.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from clustrd_py.pls.algorithms.methods import PCR_METHODS
from clustrd_py.rbase.arrays import Floats
from clustrd_py.rfiles.fits.regression.read import SavedModel
from parity.auditing.evidence import Comparison
from parity.comparing.measure import Scale

# Sums of many terms, and data that a transform made again, lose a few digits more.
_MARGIN = 100
# cppls sets a predictor to zero once less than this is left of it.
_X_TOL = 1e-12
_DEFLATING = ("oscorespls", "cppls", "nipalspls")


def among_fields(saved: SavedModel, Y: Floats) -> Iterator[Comparison]:
    """The identities that need only the saved fields and the responses."""
    fields, method = saved.arrays, saved.method
    T, Q, means = fields["scores"], fields["Yloadings"], fields["Ymeans"][:, None]
    parts = T[:, None] * Q
    terms = np.abs(Y[..., None]) + np.abs(means) + np.abs(parts).cumsum(2)
    left = Y[..., None] - fields["fitted_values"]
    yield _identity("residuals + fitted.values", fields["residuals"], left, terms + np.abs(left))
    if not method.startswith(("nipals", "cppls")):
        fitted = means + parts.cumsum(2)
        yield _identity("fitted.values, from the scores", fields["fitted_values"], fitted, terms)
    yield _identity("coefficients, by component", fields["coefficients"], *_coefficients(saved))
    if method in PCR_METHODS or "loading_weights" in fields:
        # R's products with a matrix spread one NaN to all components.
        implied, sizes = _projection(saved)
        implied = np.where(
            np.isfinite(fields["projection"] + implied), implied, fields["projection"]
        )
        yield _identity("projection, from the weights", fields["projection"], implied, sizes)
    if method != "widekernelpls":
        lengths = 1.0 if method == "nipalspc" else np.square(fields["loadings"]).sum(axis=0)
        explained = np.square(T).sum(axis=0) * lengths
        yield _identity("Xvar, from the scores", fields["Xvar"], explained, explained)
    if "Yscores" in fields and method in ("kernelpls", "simpls", "cppls"):
        yield _identity("Yscores, from the scores", fields["Yscores"], *_y_scores(saved, Y))
    validation = fields.get("validation") or {}
    if "PRESS" in validation and validation["pred"].shape == parts.shape:
        misses = validation["pred"] - Y[..., None]
        total = np.nansum if method.startswith("nipals") else np.sum
        sizes = np.nansum(np.abs(misses) * (np.abs(misses) + np.abs(Y[..., None])), axis=0)
        yield _identity("PRESS, from pred", validation["PRESS"], total(misses**2, axis=0), sizes)


def with_the_data(saved: SavedModel, X: Floats) -> Iterator[Comparison]:
    """The identities that tie the fields to the predictors."""
    fields, method = saved.arrays, saved.method
    X = X / fields.get("scale", 1.0)
    centred, sizes = X - fields["Xmeans"], np.abs(X) + np.abs(fields["Xmeans"])
    if saved.options.get("center", True) and "weights" not in saved.given:
        means = np.nanmean(X, axis=0) if method.startswith("nipals") else X.mean(axis=0)
        yield _identity(
            "Xmeans, from the data", fields["Xmeans"], means, _finite(sizes).max(axis=0)
        )
    has_gaps = method.startswith("nipals") and not np.isfinite(centred).all()
    if method.startswith(("nipals", "cppls")):
        B, means = fields["coefficients"], fields["Ymeans"][:, None]
        B = B if method == "cppls" else B[:, :1]  # R's NIPALS uses the first response's [P1]
        fitted = means + np.tensordot(_finite(centred), B, 1)
        terms = np.abs(means) + np.tensordot(_finite(sizes), np.abs(B), 1)
        yield _identity("fitted.values, from the data", fields["fitted_values"], fitted, terms)
    T, P, R = fields["scores"], fields["loadings"], fields["projection"]
    if method == "widekernelpls" and np.isfinite(T).all():
        squares = np.square(T).sum(axis=0)
        yield _identity(
            "loadings, from the data", P, centred.T @ T / squares, sizes.T @ np.abs(T) / squares
        )
    if method in _DEFLATING and "loading_weights" in fields and not has_gaps:
        W = fields["loading_weights"]
        scores, terms = centred @ W, sizes @ np.abs(W)
        for a in range(1, W.shape[1]):
            scores[:, a] -= T[:, :a] @ (W[:, a] @ P[:, :a])
            terms[:, a] += np.abs(T[:, :a]) @ (np.abs(W[:, a]) @ np.abs(P[:, :a]))
        terms += np.size(fields.get("smallNorm", ())) * _X_TOL / (_MARGIN * 1e-12)
    elif method == "svdpc":
        scores, terms = centred @ R, np.linalg.norm(sizes, keepdims=True)
    elif method in ("kernelpls", "simpls") and not saved.options.get("orthScores"):
        scores, terms = centred @ R, sizes @ np.abs(R)
    else:
        return
    yield _identity("scores, from the data", T, scores, _finite(terms).max(axis=0))


def _coefficients(saved: SavedModel) -> tuple[Floats, Floats]:
    fields = saved.arrays
    Q, W = fields["Yloadings"], fields.get("loading_weights")
    if saved.method != "cppls" or W is None:
        steps = fields["projection"][:, None] * Q
        stopped = (saved.method == "nipalspc") & (fields["Xvar"] == 0)  # R then leaves zeros
        return np.where(stopped, 0.0, steps.cumsum(2)), np.abs(steps).cumsum(2)
    each = []  # cppls inverts P'W afresh for each size
    for a in range(1, Q.shape[1] + 1):
        R, sizes = _times_inverse(W[:, :a], fields["loadings"][:, :a], lambda products: products)
        each.append((R @ Q[:, :a].T, sizes @ np.abs(Q[:, :a].T)))
    implied, sizes = np.moveaxis(np.array(each), 0, -1)
    return implied, sizes


def _projection(saved: SavedModel) -> tuple[Floats, Floats]:
    """W times the inverse of P'W, of which some methods compute only a part."""
    fields, method = saved.arrays, saved.method
    if method in PCR_METHODS:
        return fields["loadings"], np.abs(fields["loadings"])
    one_response, unit = len(fields["Ymeans"]) == 1, np.eye(len(fields["Xvar"]))

    def computed(products: Floats) -> Any:
        if method in ("cppls", "nipalspls"):
            return products
        if method == "kernelpls" or len(unit) == 1:
            return unit + np.triu(products, 1)
        return unit + np.diag(np.diag(products, 1), 1) if one_response else np.triu(products)

    return _times_inverse(fields["loading_weights"], fields["loadings"], computed)


def _times_inverse(W: Floats, P: Floats, computed: Any) -> tuple[Floats, Floats]:
    """W times the inverse of the ``computed`` part of P'W, and the size of the terms summed."""
    try:
        inverse = np.linalg.inv(computed(P.T @ W))
    except np.linalg.LinAlgError:
        return W, np.full(W.shape, np.inf)
    reach = np.abs(inverse) @ np.abs(computed(np.abs(P.T) @ np.abs(W))) @ np.abs(inverse)
    return W @ inverse, np.abs(W).sum(axis=1, keepdims=True) * reach.max(axis=0)


def _y_scores(saved: SavedModel, Y: Floats) -> tuple[Floats, Floats]:
    fields = saved.arrays
    T, Q, means = fields["scores"], fields["Yloadings"], fields["Ymeans"]
    if saved.method == "cppls" and all(x.has("uncentred responses") for x in saved.releases):
        means = np.zeros_like(means)  # [P67]
    Q = Q if saved.method == "simpls" else Q / np.square(Q).sum(axis=0)
    U, terms, squares = (Y - means) @ Q, (np.abs(Y) + np.abs(means)) @ np.abs(Q), (T**2).sum(axis=0)
    for a in range(1, T.shape[1]):
        removed = a + (saved.method == "cppls")  # R's also removes its own scores [P28]
        U[:, a] -= T[:, :removed] @ (U[:, a] @ T[:, :removed] / squares[:removed])
    return U, np.linalg.norm(terms, axis=0)


def _identity(name: str, saved: Floats, implied: Floats, terms: Floats) -> Comparison:
    """Compare a field with what the others imply. Infinity and NaN both count as overflow."""
    if saved.shape == implied.shape:
        implied = np.where(np.isfinite(saved) | np.isfinite(implied), implied, saved)
    scale = Scale(along=(), least=(_MARGIN * np.nan_to_num(terms, nan=np.inf),))
    return Comparison(f"({name})", saved, implied, "arithmetic", scale)


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, 0.0)
