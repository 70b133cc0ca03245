"""Checks of scalar arguments, with messages that name the argument and the remedy."""

import difflib
import math
import secrets
import sys
from collections.abc import Collection, Iterable
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from clustrd_py.errors import ArgumentError, ArgumentTypeError
from clustrd_py.rbase.random import MAX_SEED, RRandom

Seed = int | RRandom | None
MOST_LISTED = 1_000


def real_number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number from ``low`` to ``high``."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise ArgumentTypeError(f"{name} must be a number, not {_shown(value)}.")
    if isinstance(value, int) and abs(value) > sys.float_info.max:
        raise ArgumentError(f"{name} is too large for a number.")
    if not (math.isfinite(value) and low <= float(value) <= high):
        span = f"at least {low}" if high == math.inf else f"from {low} to {high}"
        raise ArgumentError(f"{name} must be {span if low > -math.inf else 'finite'}, not {value}.")
    return float(value)


def whole_number(name: str, value: Any, low: int = 1, high: float = math.inf) -> int:
    """A whole number from ``low`` to ``high``. As in R, 3.0 will do for 3."""
    if not real_number(name, value, low, high).is_integer():
        raise ArgumentError(f"{name} must be a whole number, not {value}.")
    return int(value)


def whole_numbers(name: str, values: Any, low: int = 1) -> list[int]:
    """One or more different whole numbers, in the order given."""
    several = isinstance(values, Iterable) and not isinstance(values, str)
    listed = list(islice(values, MOST_LISTED + 1)) if several else [values]
    if len(listed) > MOST_LISTED:
        raise ArgumentError(f"{name} may hold at most {MOST_LISTED:,} numbers. Ask for fewer.")
    numbers = [whole_number(name, value, low) for value in listed]
    if not numbers or len(set(numbers)) < len(numbers):
        raise ArgumentError(f"{name} must hold one or more different numbers, not {values!r}.")
    return numbers


def short_range(name: str, value: Any, most: int) -> Any:
    """``value``, unless it is a range of over ``most`` numbers, which could fill the memory."""
    if isinstance(value, range) and value[most:]:
        raise ArgumentError(f"{name} may hold at most {most:,} values here, not {value!r}.")
    return value


def flag(name: str, value: Any) -> bool:
    """True or False, and nothing that is merely truthy, such as the text "FALSE"."""
    if not isinstance(value, bool | np.bool_):
        raise ArgumentTypeError(f"{name} must be True or False, not {_shown(value)}.")
    return bool(value)


def choice(name: str, value: Any, options: Iterable[str]) -> str:
    """The option that ``value`` names, in any case or, as in R, by a unique beginning.

    A list of all the options, as R's help pages show a default, stands for its first.
    """
    by_lower = {option.lower(): option for option in options}
    if isinstance(value, list | tuple) and sorted(map(str, value)) == sorted(by_lower.values()):
        return str(value[0])
    listed = ", ".join(map(repr, by_lower.values()))
    if not isinstance(value, str):
        raise ArgumentTypeError(f"{name} must be one of {listed}, not {_shown(value)}.")
    wanted = value.lower()
    matches = [wanted] if wanted in by_lower else [o for o in by_lower if o.startswith(wanted)]
    if wanted and len(matches) == 1:
        return by_lower[matches[0]]
    hint = did_you_mean(value, by_lower.values())
    raise ArgumentError(f"{name} must be one of {listed}, not {value!r}.{hint}")


def first_choice(name: str, value: Any, options: Collection[str]) -> str:
    """As ``choice``, where R takes the first of any list of options."""
    values = value if isinstance(value, list | tuple) and value else [value]
    first, *_ = [choice(name, each, options) for each in values]
    return first


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, if one of ``known`` is close to ``word``."""
    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1)
    return f" Did you mean {by_lower[close[0]]!r}?" if close else ""


def random_stream(seed: Seed) -> tuple[RRandom, int | None]:
    """The stream to draw from, and the seed that repeats it (None for the caller's stream)."""
    if isinstance(seed, RRandom):
        return seed, None
    if seed is None:
        seed = secrets.randbelow(MAX_SEED)
    seed = whole_number("seed", seed, -MAX_SEED, MAX_SEED)
    return RRandom(seed), seed


def _shown(value: Any) -> str:
    """A value for a message, or only its type if it is as long as a table."""
    text = repr(value)
    return text if len(text) <= 60 and "\n" not in text else f"a {type(value).__name__}"
