"""How often the limits of ``diagnostics`` flag good new rows: python -m benchmarks.false_alarms"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import datasets, pls

REPEATS = 200
Draw = Callable[[np.random.Generator], tuple[Any, Any]]


def latent(n: int, p: int, random: np.random.Generator, dof: int | None = None) -> tuple[Any, Any]:
    """Four factors and noise, in n + 200 rows. ``dof`` gives the rows a t distribution."""
    scores = random.normal(size=(n + 200, 4)) * [3, 2, 1, 0.5]
    X = scores @ random.normal(size=(4, p)) + random.normal(0, 0.5, (n + 200, p))
    if dof:
        X *= np.sqrt(dof / random.chisquare(dof, (len(X), 1)))
    return X, scores.sum(axis=1) + random.normal(0, 0.3, len(X))


def shuffled(table: pd.DataFrame, random: np.random.Generator) -> tuple[Any, Any]:
    rows = table.iloc[random.permutation(len(table))]
    return rows["NIR"].to_numpy(), rows["octane"].to_numpy()


def rates(draw: Draw, n: int, right: str = "X", **options: Any) -> dict[str, float]:
    """The percentages of new rows above each limit."""
    random, found = np.random.default_rng(1), []
    for _ in range(REPEATS):
        X, y = draw(random)
        fit = pls.plsr(f"y ~ {right}", 4, data={"X": X[:n], "y": y[:n]}, **options)
        shares = {}
        for name, alpha, kind in (("5%", 0.05, None), ("1%", 0.01, None), ("R 5%", 0.05, "chisq")):
            table = fit.diagnostics({"X": X[n:]}, alpha=alpha, lim_type=kind, n_jobs=1)
            shares |= {f"{k} {name}": (table[k] > table[f"{k}_limit"]).mean() for k in ("T2", "Q")}
        shares["R default"] = fit.diagnostics({"X": X[n:]}, lim_type="ddmoments")["flag"].mean()
        found.append(shares)
    return dict(100 * pd.DataFrame(found).mean())


if __name__ == "__main__":
    gasoline = partial(shuffled, datasets.load("gasoline"))
    results = {
        "100 x 10": rates(partial(latent, 100, 10), 100),
        "30 x 200": rates(partial(latent, 30, 200), 30),
        "30 x 200, scaled": rates(partial(latent, 30, 200), 30, scale=True),
        "50 x 50, heavy tails": rates(partial(latent, 50, 50, dof=5), 50),
        "gasoline": rates(gasoline, 40),
        "gasoline, msc": rates(gasoline, 40, "msc(X)"),
    }
    print(pd.DataFrame(results).T.round(1).to_string())
