"""When each clustering method wins, by simulation. Run: python -m benchmarks.choosing"""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from clustrd_py import compare_methods

SAMPLES = 20
# The corners of a triangle with sides of 1.
_CORNERS = np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]])


@dataclass(frozen=True)
class Scenario:
    """Three clusters that are ``apart`` in each pair of informative columns, beside noise.

    The columns of noise form two blocks, within which they have the given ``correlation``.
    """

    informative: int
    apart: float
    noise: int = 0
    correlation: float = 0
    sizes: tuple[int, ...] = (100, 100, 100)
    as_answers: bool = False

    def sample(self, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
        random, truth = np.random.default_rng(seed), np.repeat([0, 1, 2], self.sizes)
        signal = self.apart * np.tile(_CORNERS[truth], self.informative // 2)
        signal += random.normal(size=signal.shape)
        common = random.normal(size=(len(truth), 2))[:, np.arange(self.noise) % 2]
        own = random.normal(size=common.shape)
        noise = self.correlation**0.5 * common + (1 - self.correlation) ** 0.5 * own
        data = pd.DataFrame(np.column_stack([signal, noise])).add_prefix("x")
        if self.as_answers:
            data = data.apply(pd.qcut, q=3, labels=["low", "middle", "high"])
        return data, truth

    def recovery(self, samples: int = SAMPLES) -> pd.Series:
        """Each method's mean adjusted Rand index with the true clusters."""
        found = []
        for seed in range(samples):
            data, truth = self.sample(seed)
            with warnings.catch_warnings(action="ignore"):
                clusters = compare_methods(data, 3, 2, nstart=50, nboot=0, seed=seed).clusters
            found.append(clusters.apply(adjusted_rand_score, args=(truth,)))
        return pd.DataFrame(found).mean()


NUMERIC = {
    "A": Scenario(2, 6),
    "B": Scenario(2, 6, 8),
    "C": Scenario(2, 6, 8, 0.3),
    "D": Scenario(2, 6, 8, 0.6),
    "E": Scenario(4, 6, 8, 0.6),
    "F": Scenario(6, 6, 8, 0.6),
    "G": Scenario(8, 2, 40),
}
CATEGORICAL = {
    "H": Scenario(6, 2, as_answers=True),
    "I": Scenario(6, 2, 20, as_answers=True),
    "J": Scenario(12, 2, 12, 0.6, as_answers=True),
    "K": Scenario(12, 2, sizes=(210, 60, 30), as_answers=True),
}

if __name__ == "__main__":
    for scenarios in (NUMERIC, CATEGORICAL):
        table = pd.DataFrame({name: each.recovery() for name, each in scenarios.items()}).T
        print(f"| | informative | apart | noise | correlation | {' | '.join(table.columns)} |")
        print("|---|" + "--:|" * (4 + table.shape[1]))
        for name, each in scenarios.items():
            design = each.informative, each.apart, each.noise, each.correlation
            cells = [name, *map(str, design), *(f"{value:z.2f}" for value in table.loc[name])]
            print(f"| {' | '.join(cells)} |")
        print()
