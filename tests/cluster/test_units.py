"""Unscaled columns in very different units, against eigenvectors in 80 digits (C41)."""

import mpmath
import numpy as np
import pytest

from clustrd_py import cluspca, cluspcamix
from parity.references import clustrd as reference
from parity.references.expected import Rounding
from parity.suite.families.clustrd.cases import blobs, mixture

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
UNITS = [[1e-6, 1e6, 1, 1e-3, 1e3], [1, 2, 1e9, 1, 3]]


def exact_scores_and_loss(data, cluster, alpha, d):
    with mpmath.workdps(80):
        x = np.vectorize(mpmath.mpf)(data.to_numpy())
        x = x - x.sum(axis=0) / len(x)
        between = np.array(
            [x[cluster == own].sum(axis=0) / int(sum(cluster == own)) for own in cluster]
        )
        matrix = alpha * between.T @ between + (2 * alpha - 1) * (x - between).T @ (x - between)
        values, vectors = mpmath.eigsy(mpmath.matrix(matrix.tolist()))
        scores = x @ np.array(vectors.tolist())[:, ::-1][:, :d]
        return scores.astype(float), float(alpha * (x * x).sum() - sum(list(values)[-d:]))


@pytest.mark.parametrize("units", UNITS)
@pytest.mark.parametrize(("alpha", "k", "d"), [(0, 3, 2), (0.25, 3, 2), (0.5, 5, 4), (1, 3, 2)])
def test_every_dimension_keeps_its_digits(units, alpha, k, d):
    data, options = blobs(1, 31, 5) * units, {"scale": False, "nstart": 3, "seed": 1}
    fit = cluspca(data, k, d, alpha, **options)
    plain = reference.cluspca(Rounding(), data, k, d, alpha, **options).fields()
    assert fit.cluster.tolist() == plain["cluster"].tolist()
    exact, loss = exact_scores_and_loss(data, fit.cluster.to_numpy(), alpha, d)
    for scores, criterion in [
        (fit.obscoord, fit.criterion),
        (plain["obscoord"], plain["criterion"]),
    ]:
        errors = np.abs(scores * np.sign((scores * exact).sum()) - exact)
        assert (errors.max() < 1e-12 * np.abs(exact).max(axis=0)).all()
        assert criterion == pytest.approx(loss, rel=1e-12, abs=0)


@pytest.mark.parametrize(("alpha", "k", "d"), [(0, 3, 2), (0.5, 3, 3), (0.75, 4, 3), (1, 1, 3)])
def test_a_large_column_does_not_drown_the_categories(check_fit, alpha, k, d):
    data = mixture(3, 41).assign(width=lambda table: table["width"] * 1e9)
    check_fit(cluspcamix(data, k, d, alpha=alpha, scale=False, nstart=2, seed=1))
