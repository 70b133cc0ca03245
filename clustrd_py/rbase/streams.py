"""Many short random streams at once. NumPy's twister takes longer to seed than they to draw."""

import numpy as np
from numpy.typing import NDArray

from clustrd_py.rbase.compiled import kernel
from clustrd_py.rbase.random import as_uniforms, seeded_states


def runif_from_each(seeds: NDArray[np.int64], n: int) -> NDArray[np.float64]:
    """A row of ``set.seed(seed); runif(n)`` for each seed."""
    words = np.empty((len(seeds), n), np.uint32)
    _twist(seeded_states(seeds), words)
    return as_uniforms(words)


@kernel
def _twist(states: NDArray[np.uint32], words: NDArray[np.uint32]) -> None:
    """MT19937 (Matsumoto and Nishimura, 1998), renewing each word of the state as it is needed."""
    for stream in range(len(states)):
        state = states[stream]
        for draw in range(words.shape[1]):
            at = draw % 624
            joined = (state[at] & 0x80000000) | (state[(at + 1) % 624] & 0x7FFFFFFF)
            word = state[(at + 397) % 624] ^ (joined >> 1) ^ (0x9908B0DF * (joined & 1))
            state[at] = word
            word ^= word >> 11
            word ^= (word << 7) & 0x9D2C5680
            word ^= (word << 15) & 0xEFC60000
            words[stream, draw] = word ^ (word >> 18)
