"""R's default generator, one draw at a time."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray


class Twister:
    """R's Mersenne Twister, in its state after ``set.seed(seed)``."""

    def __init__(self, seed: int, sample_kind: str = "Rejection") -> None:
        self.rounds = sample_kind == "Rounding"
        self.set_seed(seed)

    @classmethod
    def from_state(cls, state: Sequence[int]) -> "Twister":
        """From ``.Random.seed``: the kinds of generator, the position, and the 624 words."""
        stream = cls(0, "Rejection" if state[0] >= 10_000 else "Rounding")
        key = np.array([word % 2**32 for word in state[2:]], np.uint32)
        stream._bits.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": state[1]}}
        return stream

    def set_seed(self, seed: int) -> None:
        self._bits, key = np.random.MT19937(0), np.array(_seeded_words(int(seed)), np.uint32)
        self._bits.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": 624}}

    def runif(self, n: int, low: float = 0.0, high: float = 1.0) -> NDArray[np.float64]:
        uniforms = self._bits.random_raw(n) / 2.0**32
        return low + (high - low) * np.where(uniforms > 0, uniforms, 0.5 / (2**32 - 1))

    def sample(self, n: int, size: int | None = None, replace: bool = False) -> NDArray[np.intp]:
        """``sample.int(n, size, replace) - 1``, for ``n`` up to ten million."""
        size = n if size is None else size
        if replace:
            return np.array([self._below(n) for _ in range(size)], np.intp)
        pool, drawn = list(range(n)), []
        for _ in range(size):
            at = self._below(len(pool))
            drawn.append(pool[at])
            pool[at] = pool[-1]
            pool.pop()
        return np.array(drawn, np.intp)

    def _below(self, n: int) -> int:
        """Draw just enough bits, sixteen from each uniform, until they fall below ``n``."""
        if self.rounds:  # as R did before 3.6
            return int(n * self.runif(1)[0])
        bits = (int(n) - 1).bit_length()
        while True:
            value = 0
            for _ in range(bits // 16 + 1):
                value = value << 16 | int(self._bits.random_raw()) >> 16
            if (value := value % 2**bits) < n:
                return value


@lru_cache(1024)
def _seeded_words(seed: int) -> list[int]:
    word, words = seed % 2**32, []
    for _ in range(50 + 625):
        word = (69069 * word + 1) % 2**32
        words.append(word)
    return words[-624:]


def stream_of(seed: "int | Twister") -> Twister:
    return seed if isinstance(seed, Twister) else Twister(seed)
