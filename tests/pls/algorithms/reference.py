"""Each model from its definition, in 150 digits, and hard data to hold the methods against it."""

import mpmath
import numpy as np

mp = mpmath.mp.clone()
mp.dps = 150
NOTHING = mp.mpf(10) ** -140  # a relative sum of squares that is zero in exact arithmetic
MODELS = {"simpls": "simpls", "cppls": "cppls", "svdpc": "pcr", "nipalspc": "pcr"}
exact = np.frompyfunc(mp.mpf, 1, 1)


def product(a, b):
    columns = b.T.tolist()
    return np.array([[mp.fdot(row, column) for column in columns] for row in a.tolist()])


def squares(a):
    return mp.fdot(a.flat, a.flat)


def off(block, basis):
    for v in basis:
        block = block - product(v, product(v.T, block))
    return block


def orthonormal(block):
    basis = []
    for column in block.T:
        left = off(column[:, None], basis)
        if squares(left) > NOTHING * squares(column):
            basis.append(left / mp.sqrt(squares(left)))
    return basis


def leading(block):
    """The first left singular vector, at any length."""
    if block.shape[1] == 1:
        return block
    if block.shape[1] < len(block):
        return product(block, leading(block.T))
    return np.array(mp.eigsy(mp.matrix(product(block, block.T).tolist()))[1].tolist())[:, -1:]


def principal_axes(X):
    wide = len(X) < X.shape[1]
    gram = product(X, X.T) if wide else product(X.T, X)
    vectors = np.array(mp.eigsy(mp.matrix(gram.tolist()))[1].tolist())[:, ::-1]
    return product(X.T, vectors) if wide else vectors


def slopes(model, X, Y, ncomp):
    """Coefficients (p, m, ncomp). A model is least squares on the scores of its first weights."""
    B, S, found = exact(np.zeros((X.shape[1], Y.shape[1]))), product(X.T, Y), []
    whole, steps, loadings = squares(S), [], []
    axes = principal_axes(X) if model == "pcr" else None

    def scores(weights):
        """Weights changed so that their scores are orthogonal to the earlier ones."""
        for r, p in steps:
            weights = weights - product(r, product(p.T, weights))
        return weights, product(X, weights)

    for a in range(ncomp):
        if squares(S) > NOTHING * whole:
            if model == "pcr":
                w = axes[:, a : a + 1]
            elif model == "simpls":
                w = leading(off(S, loadings))
            elif model == "cppls":  # the mix of X'Y whose scores correlate best with Y
                candidates = np.hstack(orthonormal(S * (np.square(S).sum(0) > NOTHING * whole)))
                Z = scores(candidates)[1]
                Zq, Yq = np.hstack(orthonormal(Z)), np.hstack(orthonormal(Y))
                inverse = np.array((mp.matrix(product(Zq.T, Z).tolist()) ** -1).tolist())
                w = product(candidates, product(inverse, leading(product(Zq.T, Yq))))
            else:
                w = leading(S)
            r, t = scores(w)
            r, t = (part / mp.sqrt(squares(t)) for part in (r, t))
            p, q = product(X.T, t), product(t.T, Y)
            steps.append((r, p))
            loadings += orthonormal(off(p, loadings)) if model == "simpls" else []
            B, S = B + product(r, q), S - product(p, q)
        found.append(B)
    return np.stack(found, axis=-1)


def fit(model, X, Y, ncomp, rows, center, scale):
    """From ``rows``: each coefficient times its column's spread, and all rows' predictions."""
    X, Y, n = exact(X), exact(Y), len(rows)
    means, level = X[rows].sum(axis=0) / n, Y[rows].sum(axis=0) / n * center
    spreads = np.array([mp.sqrt(squares(x) / (n - 1)) for x in (X[rows] - means).T])
    X = (X - means * center) / (spreads if scale else 1)
    B = slopes(model, X[rows], Y[rows] - level, ncomp)
    predicted = product(X, B.reshape(len(B), -1)).reshape(len(X), *B.shape[1:]) + level[:, None]
    return (B if scale else B * spreads[:, None, None]).astype(float), predicted.astype(float)


def nudged(values, rng):
    """Each number moved by one unit in its last place, up or down."""
    return np.nextafter(values, rng.choice([-np.inf, np.inf], values.shape))


KINDS = (
    "plain", "units", "timestamp", "timestamps and tiny units", "brief times", "huge cell",
    "near rows", "near columns", "collinear", "nearly perfect", "response units", "spectra",
)  # fmt: skip


def hard_data(kind, rng, n, p, m):
    X = rng.normal(size=(n, p)) + rng.normal(size=(n, 1)) + rng.normal(size=p)
    small = 10 ** -rng.uniform(3, 8)
    if kind == "spectra":
        centres, widths = rng.uniform(size=(2, 60, 1))
        peaks = np.exp(-np.square((np.linspace(0, 1, p) - centres) / (0.04 + 0.2 * widths)))
        X = rng.uniform(size=(n, 60)) @ peaks + small / 100 * X
    if kind in ("near columns", "nearly perfect"):
        X[:, -1] = X[:, 0] + small * X[:, -1]
    if kind == "near rows":
        X[1::2] = X[: n - 1 : 2] + small * X[1::2]
    if kind == "collinear":  # on a grid, so that the sum is exact
        X = np.round(X * 2**20) / 2**20
        X[:, -2], X[:, -1] = X[:, 0] + X[:, 1], X[:, 2] + 1e-4 * X[:, -1]
    noise = 1e-12 if kind == "nearly perfect" else 0.5
    Y = X @ rng.normal(size=(p, m)) + noise * rng.normal(size=(n, m))
    if kind in ("units", "timestamps and tiny units"):
        X *= 10 ** rng.permutation(np.linspace(-6, 6, p))
    if kind.startswith("timestamp"):
        columns = rng.choice(p, 1 if kind == "timestamp" else 2, replace=False)
        X[:, columns] = 1.7e12 + rng.integers(0, 3 * 10**10, (n, len(columns)))
    if kind == "brief times":
        X[:, 1] = 1.7e12 + np.round(1e6 * X[:, 1])
    if kind == "huge cell":
        X[rng.integers(n), rng.integers(p)] = 10 ** rng.uniform(5, 12)
    if kind == "response units":
        Y *= 10 ** rng.permutation(np.linspace(-6, 6, m))
    return X, Y
