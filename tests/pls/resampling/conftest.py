import numpy as np
import pytest


@pytest.fixture(scope="session")
def table():
    """Makes positive, correlated predictors X, and responses Y that depend on them."""

    def make(n, p, m=1, offset=0.0, seed=1):
        rng = np.random.default_rng(seed)
        sources = rng.normal(size=(n, 4))
        X = sources @ rng.normal(size=(4, p)) + rng.normal(size=(n, p)) + 30 + 3 * np.arange(p)
        Y = sources @ rng.normal(size=(4, m)) + rng.normal(size=(n, m))
        return {"X": X + offset, "Y": Y + offset}

    return make
