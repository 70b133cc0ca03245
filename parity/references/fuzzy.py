"""Fuzzy c-means with e1071's starts and stopping rule, with its powers taken in logarithms."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from parity.references.expected import Defect, Part, Refusal, Rounding
from parity.references.random import stream_of

_LOG_LARGEST = np.log(np.finfo(float).max)
_FIELDS = ("centers", "size", "cluster", "membership", "iter", "withinerror")


@dataclass(frozen=True)
class DenseCMeans:
    values: dict[str, Any]
    overflows: bool
    stops_early: bool

    def fields(self) -> dict[str, Any]:
        return self.values

    def defects(self) -> list[Defect]:
        stops = "all arguments must have the same length|attempt to make a table"
        lost = [Defect("E10", dict.fromkeys(_FIELDS, Part.WHOLE), stops)] * self.overflows
        lost += [Defect("E13", dict.fromkeys(_FIELDS, Part.WHOLE))] * self.stops_early
        return lost + [Defect("E11", {"size": Part.WHOLE})] * (0 in self.values["size"])


def dense_cmeans(
    rounding: Rounding,
    x: Any,
    centers: Any,
    iter_max: int = 100,
    *_: Any,
    m: float = 2,
    weights: Any = 1,
    control: Any = None,
    seed: Any = 0,
    **__: Any,
) -> DenseCMeans:
    table, stream = pd.DataFrame(x), stream_of(seed)
    rows, n = table.to_numpy(float), len(table)
    if np.ndim(centers) == 0:
        k = int(centers)
        centers = rows[stream.sample(n, k)]
        if pd.DataFrame(centers).duplicated().any():
            distinct = table.drop_duplicates().to_numpy(float)
            if len(distinct) < k:
                raise Refusal("distinct row")
            centers = distinct[stream.sample(len(distinct), k)]
    stream.sample(n)
    centers = np.array(centers, float).reshape(len(centers), -1)
    w = np.resize(weights, n) / np.resize(weights, n).sum()
    reltol = (control or {}).get("reltol", 2.0**-26)
    variance = rows.var(axis=0).sum()
    unit = variance if 0 < variance < 2.0**-26 else 1
    error, overflows, stops_early = np.nan, False, False
    for done in range(-1, int(iter_max)):
        d = np.square(rows[:, None] - centers).sum(axis=2)
        logs = -np.log(np.maximum(d, 1e-300)) / (m - 1)
        on_centre = (d == 0).any(axis=1, keepdims=True)
        u = np.where(on_centre, d == 0, softmax(logs, axis=1))
        u /= u.sum(axis=1, keepdims=True)
        # R's power is infinite or zero for a row's nearest centre, or for one that still counts.
        overflows |= bool((~on_centre & (np.abs(logs) > _LOG_LARGEST) & (u > 1e-12)).any())
        pull = w[:, None] * u**m
        before, error = error, (pull * d).sum()
        if abs(before - error) < reltol * (before + reltol * unit):
            break
        stops_early |= bool(abs(before - error) < reltol * (before + reltol))
        if done + 1 == iter_max:
            done += 1
            break
        masses = pull.sum(axis=0)[:, None]
        overflows |= not masses.all()
        centers = rounding.nudged(np.where(masses > 0, pull.T @ rows / masses, centers))
    cluster = u.argmax(axis=1)
    numbers = range(1, len(centers) + 1)
    named = isinstance(x, pd.DataFrame)
    values = {
        "centers": pd.DataFrame(centers, numbers, table.columns) if named else centers,
        "size": np.bincount(cluster, minlength=len(centers)),
        "cluster": pd.Series(cluster + 1, table.index),
        "membership": pd.DataFrame(u, table.index, numbers),
        "iter": done,
        "withinerror": error,
    }
    return DenseCMeans(values, overflows, stops_early)
