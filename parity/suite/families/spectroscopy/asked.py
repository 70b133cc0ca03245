"""The data and the calls that the stored cases share with the campaigns."""

from typing import Any

from parity.extend import Call, Input, call, generated
from parity.suite.families.pls import data
from parity.suite.families.spectroscopy import pairs

WITH_WEIGHTS = ("kernelpls", "widekernelpls", "oscorespls", "cppls")
LIMIT_TYPES = (None, "chisq", "ddmoments", "ddrobust")


def curves(seed: int, n: int, p: int) -> Input:
    return generated(data.spectra, seed, n, p).map("X", lambda table: table["X"])


def blocks(seed: int, n: int, p: int, m: int) -> tuple[Input, Input, Input, Input]:
    """X and Y of n training rows, and of six test rows."""
    both = generated(data.blocks, seed, n + 6, p, m)

    def part(block: int, rows: slice) -> Input:
        return both.map(f"{'XY'[block]}, {rows}", lambda found: found[block][rows])

    return part(0, slice(n)), part(1, slice(n)), part(0, slice(n, None)), part(1, slice(n, None))


def through(right: str, seed: int, n: int, p: int, ncomp: int) -> Call:
    table = generated(data.spectra, seed, n + 3, p)
    train, new = data.rows(table, 0, n), data.rows(table, n, n + 3)
    return call(pairs.formula, f"y ~ {right}", train, new, ncomp)


def fitted(seed: int, n: int, p: int, m: int, ncomp: int, **options: Any) -> Call:
    formula = "y ~ X" if m == 1 else "Y ~ X"
    return call("mvr", formula, ncomp, data=generated(data.table, seed, n, p, m), **options)
