"""How often intervals hold and tests reject, in simulations. The manual's tables come from here.

Run it as ``python -m benchmarks.uncertainty``.
"""

import warnings
from dataclasses import dataclass

import numpy as np

from clustrd_py import pls

_ERRORS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "skewed": lambda rng, n: rng.exponential(size=n) - 1,
    "heavy": lambda rng, n: rng.standard_t(3, n),
}
_SCHEMES = ({}, {"fraction": 0.7}, {"replace": True})


@dataclass(frozen=True)
class Population:
    """Ten sources of falling size drive the predictors and the response of each sample."""

    name: str
    samples: int
    p: int
    ncomp: int
    noise: float = 0.3
    errors: str = "normal"
    scans: int = 1

    def draw(self, rng: np.random.Generator, samples: int) -> dict[str, np.ndarray]:
        fixed = np.random.default_rng(0)
        loadings, slopes = fixed.normal(size=(10, self.p)), fixed.normal(size=10)
        sources = rng.normal(size=(samples, 10)) * 0.8 ** np.arange(10)
        y = sources @ slopes + 0.5 * _ERRORS[self.errors](rng, samples)
        rows = np.arange(samples).repeat(self.scans)
        X = sources[rows] @ loadings + self.noise * rng.normal(size=(len(rows), self.p))
        return {"X": X, "y": y[rows], "sample": rows}


POPULATIONS = (
    Population("tall", 100, 8, 4, noise=0.5),
    Population("few rows", 25, 10, 3, noise=0.5),
    Population("wide", 60, 300, 6),
    Population("skewed errors", 60, 300, 6, errors="skewed"),
    Population("heavy tails", 60, 30, 5, errors="heavy"),
    Population("3 scans a sample", 30, 100, 5, scans=3),
    Population("overfitted", 40, 300, 12, noise=2),
    Population("least squares", 40, 20, 20, noise=0.5),
)


def limits(population: Population, scheme: dict, runs: int = 200) -> tuple[float, float]:
    """The share of new rows in their 95% interval, and the standard errors over the true ones."""
    rng, held, tables = np.random.default_rng(1), [], []
    for seed in range(runs):
        data, new = population.draw(rng, population.samples), population.draw(rng, 100)
        fit = pls.plsr("y ~ X", population.ncomp, data=data)
        result = pls.resample(fit, 200, groups="sample", seed=seed, **scheme)
        found = result.predict(new)
        held.append(((found["lwr"] <= new["y"]) & (new["y"] <= found["upr"])).mean())
        tables.append(result.summary().to_numpy())
    estimates, errors, *_ = np.transpose(tables)
    return np.mean(held), np.median(np.median(errors, axis=1) / estimates.std(axis=1, ddof=1))


def false_alarms(
    function: object, scans: int, options: dict, formula: str = "y ~ X", runs: int = 1000
) -> float:
    """The share of p-values up to 0.05, where the response has nothing to do with X."""
    rng, population, alarms = np.random.default_rng(1), Population("", 30, 60, 5, scans=scans), 0
    for seed in range(runs):
        data = population.draw(rng, 30)
        y = rng.permutation(30) % 2 if function is pls.plsda else rng.normal(size=30)
        fit = function(formula, 5, data=data | {"y": y[data["sample"]]})
        alarms += pls.permutation_test(fit, 39, 5, seed=seed, **options).pvalue <= 0.05
    return alarms / runs


def main() -> None:
    warnings.simplefilter("ignore")
    for each in POPULATIONS:
        held, errors = zip(*(limits(each, scheme) for scheme in _SCHEMES), strict=True)
        cells = [f"{each.name}, {each.samples * each.scans} x {each.p}, {each.ncomp} comps"]
        cells += [", ".join(f"{x:.1%}" for x in held), ", ".join(f"{x:.2f}" for x in errors)]
        print(f"| {' | '.join(cells)} |", flush=True)
    for name, *arguments in (
        ("regression", pls.plsr, 1, {}),
        ("regression on `stdize(X)`", pls.plsr, 1, {}, "y ~ stdize(X)"),
        ("two classes", pls.plsda, 1, {}),
        ("two classes, by accuracy", pls.plsda, 1, {"statistic": "accuracy"}),
        ("3 scans a sample, with `groups`", pls.plsr, 3, {"groups": "sample"}),
        ("3 scans a sample, without `groups`", pls.plsr, 3, {}),
    ):
        print(f"| {name} | {false_alarms(*arguments):.1%} |", flush=True)


if __name__ == "__main__":
    main()
