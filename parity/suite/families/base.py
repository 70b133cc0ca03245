"""Base R: the random stream, bit for bit, and the levels of factors."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import RRandom
from clustrd_py.arguments import Seed, random_stream
from clustrd_py.rbase.factors import factor
from parity.extend import Call, Case, Family, Function, Stream, call, generated


def runif(n: int, min: float = 0.0, max: float = 1.0, *, seed: Seed = None) -> Any:
    return random_stream(seed)[0].runif(n, min, max)


def sample(x: Any, size: int | None = None, replace: bool = False, *, seed: Seed = None) -> Any:
    return random_stream(seed)[0].sample(x, size, replace)


def as_factor(x: Any) -> Any:
    return factor(x)


_EXACT = {"*": "exact"}
FUNCTIONS = (
    Function("runif", runif, seed="set.seed", tolerances=_EXACT),
    Function("sample", sample, seed="set.seed", tolerances=_EXACT),
    Function("as_factor", as_factor),
    # Gathers several calls, named by keyword, into one case.
    Function("list", dict, parameters=(), as_r=False, tolerances=_EXACT),
)

_SEEDS = (0, 1, -1, 1234, -1007132623, 2**31 - 1, -(2**31 - 1))
# Either side of each width at which R's sampler takes another bit, uniform or algorithm.
_POPULATIONS = (1, 2, 3, 16, 17, 255, 257, 2**15, 2**15 + 1, 2**16 + 1, 10**7 + 1, 2**31 + 5, 2**40)
_LETTERS = "aAbéÉz19 _-.("
_VECTORS = {
    "case": ["b", "A", "a", "B", "ab", "Ab", "aB", "AB"],
    "accents": ["é", "e", "f", "È", "ê", "E", "côte", "coté", "cote", "côté", "ñ", "n", "o", "Å"],
    "ligatures": ["ß", "ss", "st", "æ", "ae", "af", "ø", "o", "p", "œ", "oe", "ł", "l", "m"],
    "punctuation": ["a b", "a_b", "a-b", "a.b", "ab", "a,b", "(a)", "<5", ">5", "=5", "+", "$", ""],
    "digits-as-text": ["10", "9", "1", "01", "1.5", "-1", "a1", "a10", "a2", "1a"],
    "markup": ['say "hi"', "it's", "`x`", "<script>", "a\\b", "a\nb", "NA", None],
    "scripts": ["Ω", "ω", "β", "Я", "б", "z", "中", "Z"],  # noqa: RUF001
    "numbers": [10.0, 9.0, -1.5, 1e5, 1e-4, 123456.0, 0.1 + 0.2, 1 / 3, 1e15, np.inf, np.nan],
    "integers": [10, 2, -3, 2, 7],
    "logicals": [True, False, True],
    "categorical": pd.Categorical(["lo", "hi", None], ["lo", "mid", "hi"], ordered=True),
}


def words(seed: int, count: int) -> list[str]:
    stream = RRandom(seed)
    return ["".join(stream.sample(list(_LETTERS), 3, True)) for _ in range(count)]


def _draws(stream: Stream, n: int, size: int, replace: bool) -> Call:
    """The uniform afterwards shows that both streams stopped at the same place."""
    draws = call("sample", n, size if replace else min(n, size), replace, seed=stream)
    return call("list", draws=draws, after=call("runif", 1, seed=stream))


def cases() -> Iterator[Case]:
    for seed in _SEEDS:
        yield Case(f"runif/seed={seed}", call("runif", 20, seed=seed))
        yield Case(f"sample/permutation-seed={seed}", call("sample", 40, seed=seed))
    yield Case("runif/past-one-state", call("runif", 700, seed=5))
    yield Case("runif/bounds", call("runif", 10, -2.0, 6.0, seed=5))
    yield Case("sample/elements", call("sample", ["a", "b", "c", "d"], 3, seed=5))
    yield Case("sample/too-many", call("sample", 3, 4, seed=5), refused="unless replace")
    yield Case("sample/fractional-size", call("sample", 263, 263 / 2, seed=5))
    yield Case("sample/fractional-population", call("sample", 5.7, seed=5))
    yield Case("sample/below-one", call("sample", 0.5, seed=5))
    yield Case("runif/fractional-count", call("runif", 2.7, seed=5))
    stream = Stream(7)
    for n in _POPULATIONS:
        for replace in (False, True):
            yield Case(f"sample/n={n}-replace={replace}", _draws(stream, n, 12, replace))
    script = {
        "a": call("runif", 3, seed=stream),
        "b": call("sample", 300, seed=stream),
        "c": call("runif", 2, 1.0, 1.0, seed=stream),
        "d": call("sample", 70000, 9, True, seed=stream),
    }
    yield Case("sample/consecutive", call("list", **script))
    for name, vector in _VECTORS.items():
        yield Case(f"factor/{name}", call("as_factor", vector))
    for seed in (1, 2):
        yield Case(f"factor/words-{seed}", call("as_factor", generated(words, seed, 80)))


def strategies() -> dict[str, Any]:
    from hypothesis import strategies as st

    from parity.strategies import seeds

    def draws(seed: int, n: int, size: int, replace: bool) -> Call:
        return _draws(Stream(seed), n, size, replace)

    populations = st.integers(1, 2**17) | st.integers(10**7 + 1, 2**48)
    texts = st.lists(st.text(_LETTERS, max_size=4), min_size=1, max_size=20)
    return {
        "sample": st.builds(draws, seeds, populations, st.integers(0, 300), st.booleans()),
        "as_factor": texts.map(lambda x: call("as_factor", x)),
    }


FAMILY = Family("base", "base", FUNCTIONS, cases, strategies=strategies)
