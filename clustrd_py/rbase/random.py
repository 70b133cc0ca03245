"""R's default random stream: Mersenne Twister, with today's sampler or that of R before 3.6."""

from array import array
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from clustrd_py.rbase.arrays import Floats

MAX_SEED = 2**31 - 1
MOST_DRAWS = 10**8

_STATE_WORDS = 624
# .Random.seed begins with the twister (3), normals by inversion (400), and 10000 times the sampler.
_TWISTER = 403
SAMPLE_KINDS = ("Rounding", "Rejection")
# R fills the state from s <- 69069 s + 1 (mod 2^32), dropping the first 51 values.
# After j steps that is a_j s + c_j, so two tables give the whole state at once.
_POWERS = np.cumprod(np.full(51 + _STATE_WORDS, 69069, np.uint32), dtype=np.uint32)
_MULTIPLIERS = _POWERS[51:]
_INCREMENTS = (np.cumsum(_POWERS, dtype=np.uint32) + np.uint32(1))[50:-1]
# R returns this in place of 0, so that a uniform lies strictly inside (0, 1).
_SMALLEST_UNIFORM = 0.5 * 2.328306437080797e-10
# Above this population, R draws up to half of it by redrawing repeats.
_LARGEST_LISTED_POPULATION = 10**7
_LARGEST_POPULATION = 45 * 10**14  # as in R


def seeded_states(seeds: Any) -> NDArray[np.uint32]:
    """The 624 words with which ``set.seed`` starts the twister, in a row for each seed."""
    return np.array(seeds, np.int64).astype(np.uint32)[:, None] * _MULTIPLIERS + _INCREMENTS


def as_uniforms(words: NDArray[np.unsignedinteger]) -> NDArray[np.float64]:
    """The twister's 32-bit words as R's uniform numbers."""
    uniforms = words * 2.0**-32
    return np.maximum(uniforms, _SMALLEST_UNIFORM, out=uniforms)


def _count(name: str, value: Any, most: int) -> int:
    """As in R, a fraction is dropped, so that half of 263 is 131."""
    if type(value) is not int and (isinstance(value, bool) or not isinstance(value, Real)):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    number: Any = value
    if not 0 <= number <= most:
        raise ValueError(f"{name} must be from 0 to {most:,}, not {value}.")
    return int(number)


class _NoSeeding(np.random.bit_generator.ISeedSequence):
    """Spares NumPy the work of hashing a seed into a state that is about to be replaced."""

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        return [1] * n_words


class _Unshuffled(dict[int, int]):
    """Stands for a long list 0, 1, 2, ... of which a few places change."""

    def __missing__(self, place: int) -> int:
        return place


class RRandom:
    """The stream that R starts with ``set.seed(seed)``, bit for bit.

    Pass one as ``seed=`` to several calls, and it advances as R's global stream does.
    A stream is not safe to share between threads.

    Args:
        seed: a whole number of at most 2,147,483,647 in size, as for R's ``set.seed``.
        sample_kind: how whole numbers are drawn. "Rejection" is R's way since 3.6.0 (2019), and
            "Rounding" that of earlier versions, in which a seed gives other samples and folds.

    Examples:
        >>> from clustrd_py import RRandom
        >>> stream = RRandom(1)
        >>> stream.runif(2).round(4).tolist()
        [0.2655, 0.3721]
        >>> stream.runif(2).round(4).tolist()  # it goes on where it stopped
        [0.5729, 0.9082]
    """

    def __init__(self, seed: int, sample_kind: str = "Rejection") -> None:
        if sample_kind not in SAMPLE_KINDS:
            raise ValueError(f'sample_kind must be "Rejection" or "Rounding", not {sample_kind!r}.')
        self.sample_kind = sample_kind
        self._twister = np.random.MT19937(_NoSeeding())  # type: ignore[arg-type]
        self.set_seed(seed)

    def set_seed(self, seed: int) -> None:
        """Restart the stream, as ``set.seed(seed)`` does.

        Args:
            seed: a whole number of at most 2,147,483,647 in size.

        Examples:
            >>> from clustrd_py import RRandom
            >>> stream = RRandom(7)
            >>> stream.set_seed(1)
            >>> stream.runif(1).round(4).tolist()
            [0.2655]
        """
        if isinstance(seed, bool) or not isinstance(seed, Real):
            raise TypeError(f"seed must be a whole number, not {seed!r}.")
        if not abs(seed) <= MAX_SEED or seed != int(seed):
            raise ValueError(f"seed must be a whole number within +/-{MAX_SEED}, not {seed!r}.")
        self._start_at(seeded_states([int(seed)])[0], _STATE_WORDS)

    @classmethod
    def from_state(cls, state: Any) -> Self:
        """The stream that goes on from where R's stands, whatever R has drawn so far.

        Args:
            state: the 626 whole numbers of R's ``.Random.seed``, or a stream's ``state``.

        Returns:
            A new stream, whose next draws are R's next draws.

        Examples:
            >>> from clustrd_py import RRandom
            >>> stream = RRandom(1)
            >>> stream.runif(2).round(4).tolist()
            [0.2655, 0.3721]
            >>> RRandom.from_state(stream.state).runif(2).round(4).tolist()
            [0.5729, 0.9082]
        """
        # R shows the word 0x80000000 as NA.
        numbers = np.nan_to_num(np.array(state, float, ndmin=1), nan=-(2**31))
        kinds = numbers[0] if numbers.ndim == 1 and numbers.size else _TWISTER
        if kinds % 100 != _TWISTER % 100 or not 0 <= kinds < 20_000:
            raise ValueError(
                "The random state is not of R's default generator, which is the only one here. "
                'In R, call RNGkind("default") first.'
            )
        is_whole = (numbers == np.round(numbers)).all() and (np.abs(numbers) <= 2**31).all()
        if (
            numbers.shape != (2 + _STATE_WORDS,)
            or not is_whole
            or not 0 < numbers[1] <= _STATE_WORDS
        ):
            raise ValueError("state must be the 626 whole numbers of R's .Random.seed.")
        stream = cls(0, SAMPLE_KINDS[int(kinds) // 10_000])
        stream._start_at(numbers[2:].astype(np.int64).astype(np.uint32), int(numbers[1]))
        return stream

    @property
    def state(self) -> NDArray[np.int32]:
        """What R's ``.Random.seed`` holds after the same draws."""
        state: Any = self._twister.state["state"]
        kinds = _TWISTER + 10_000 * SAMPLE_KINDS.index(self.sample_kind)
        return np.array([kinds, state["pos"], *state["key"].view(np.int32)], np.int32)

    def __deepcopy__(self, memo: Any) -> Self:
        """NumPy's own copy first seeds a new twister, which takes far longer."""
        stream = type(self)(0, self.sample_kind)
        state: Any = self._twister.state["state"]
        stream._start_at(state["key"], state["pos"])
        return stream

    def _start_at(self, words: NDArray[np.uint32], position: int) -> None:
        state: Any = {"bit_generator": "MT19937", "state": {"key": words.data, "pos": position}}
        self._twister.state = state

    def runif(self, n: float, min: float = 0.0, max: float = 1.0) -> NDArray[np.float64]:
        """Draw uniform numbers, as ``runif(n, min, max)`` does.

        Args:
            n: how many to draw. As in R, a fraction is dropped.
            min: the lower end of the range.
            max: the upper end of the range.

        Returns:
            An array of ``n`` numbers.

        Examples:
            >>> from clustrd_py import RRandom
            >>> RRandom(1).runif(3, 0, 10).round(3).tolist()
            [2.655, 3.721, 5.729]
        """
        n = _count("n", n, MOST_DRAWS)
        if not -np.inf < min <= max < np.inf:
            raise ValueError(f"min and max must be finite and in order, not {min} and {max}.")
        if min == max:
            return np.full(n, float(min))  # R draws nothing here
        uniforms = as_uniforms(self._twister.random_raw(n))
        return uniforms if (min, max) == (0, 1) else min + (max - min) * uniforms

    def sample(self, x: Any, size: float | None = None, replace: bool = False) -> NDArray[Any]:
        """Draw elements with equal probabilities, as ``sample(x, size, replace)`` does.

        Args:
            x: the elements to draw from. One number of 1 or more stands for 1, 2, ..., x.
            size: how many to draw. By default as many as there are.
            replace: whether an element may be drawn more than once.

        Returns:
            An array of the elements, in the order in which they were drawn.

        Examples:
            >>> from clustrd_py import RRandom
            >>> RRandom(1).sample(5).tolist()
            [1, 4, 3, 5, 2]
            >>> RRandom(1).sample(["a", "b", "c"], 4, replace=True).tolist()
            ['a', 'c', 'a', 'b']
        """
        if isinstance(x, range):
            return x.start + x.step * self.positions(len(x), size, replace)
        values = np.asarray(x)
        if values.ndim == 0 and np.isreal(x) and not isinstance(x, str) and 1 <= x < np.inf:
            return self.positions(values.item(), size, replace) + 1
        values = np.atleast_1d(values)
        return values[self.positions(len(values), size, replace)]

    def positions(
        self, n: float, size: float | None = None, replace: bool = False
    ) -> NDArray[np.intp]:
        """Draw row positions, counted from 0: ``sample.int(n, size, replace) - 1``.

        Args:
            n: the number of rows to draw from.
            size: how many to draw. By default ``n``.
            replace: whether a row may be drawn more than once.

        Returns:
            An array of positions from 0 to ``n - 1``, which can index an array or ``iloc``.

        Examples:
            >>> from clustrd_py import RRandom, datasets
            >>> rows = RRandom(1).positions(50, 3)
            >>> datasets.load("USArrests").index[rows].tolist()
            ['Arkansas', 'Rhode Island', 'Alabama']
        """
        n = _count("The number of items", n, _LARGEST_POPULATION)
        size = _count("size", n if size is None else size, MOST_DRAWS)
        if size > 0 and n < 1:
            raise ValueError(f"Cannot draw size={size} from {n} items.")
        if replace:
            return self._below(n, size)
        if size > n:
            raise ValueError(f"Cannot draw size={size} from {n} items unless replace=True.")
        if n > _LARGEST_LISTED_POPULATION and size <= n / 2:
            return self._distinct_below(n, size)
        return self._without_replacement(n, size)

    def _candidates(self, bits: int, count: int) -> NDArray[np.intp]:
        """Whole numbers of ``bits`` bits, made from the top 16 bits of successive uniforms."""
        words = bits // 16 + 1
        halves = self._twister.random_raw(count * words).view(np.int64) >> 16
        values = halves[::words]
        for word in range(1, words):
            values = values << 16 | halves[word::words]
        return values & (2**bits - 1)

    # Each loop below asks only for as many candidates as it still lacks, so the stream
    # never runs past the point where R's one-at-a-time loop would leave it.

    def _rounded(self, n: int, size: int) -> Floats:
        """The fractions that the old sampler scales. It joins two uniforms for a large ``n``."""
        if n <= MAX_SEED:
            return self.runif(size)
        high, low = self.runif(2 * size).reshape(size, 2).T
        return (np.floor(2**25 * high) + low) / 2**25

    def _below(self, n: int, size: int) -> NDArray[np.intp]:
        if self.sample_kind == "Rounding":
            return (n * self._rounded(n, size)).astype(np.intp)
        kept = [np.empty(0, np.intp)]
        while size:
            candidates = self._candidates(int(n - 1).bit_length(), size)
            kept.append(candidates[candidates < n])
            size -= len(kept[-1])
        return np.concatenate(kept)

    def _distinct_below(self, n: int, size: int) -> NDArray[np.intp]:
        drawn: dict[int, None] = {}
        while len(drawn) < size:
            drawn.update(dict.fromkeys(self._below(n, size - len(drawn)).tolist()))
        return np.fromiter(drawn, np.intp, size)

    def _without_replacement(self, n: int, size: int) -> NDArray[np.intp]:
        # Unlike a list's numbers, an array's lie together, so that a large pool stays in the cache.
        narrow = np.int32 if n < 2**31 else np.intp
        pool: Any = _Unshuffled() if n > 30 * size else np.arange(n, dtype=narrow).data
        drawn, left = array("q"), int(n)
        mask = 2 ** (left - 1).bit_length() - 1
        half = (mask + 1) // 2
        while left > n - size:
            if self.sample_kind == "Rounding":
                candidates = (np.arange(n, n - size, -1) * self._rounded(n, size)).astype(np.intp)
            else:  # fewer bits are the last ones of the same words, as long as those are as many
                bits = (left - 1).bit_length()
                fewest = 2 ** (bits - bits % 16) // 2
                candidates = self._candidates(bits, left - max(fewest, n - size))
            for candidate in candidates.tolist():
                if (candidate := candidate & mask) < left:
                    left -= 1
                    drawn.append(pool[candidate])
                    pool[candidate] = pool[left]
                    if left == half:
                        mask, half = half - 1, half // 2
        return np.array(drawn, np.intp)
