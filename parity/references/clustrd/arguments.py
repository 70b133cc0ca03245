"""The scalar arguments of a call, and the values that must be refused."""

from collections.abc import Sequence
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from parity.references.expected import Refusal


def begun_by(value: Any, choices: Sequence[str]) -> list[str]:
    """The choices that begin with ``value``, in any case. A list stands for its first item."""
    wanted = str(value[0] if isinstance(value, list | tuple) and value else value).lower()
    return [choice for choice in choices if choice.lower().startswith(wanted)]


def one_of(name: str, value: Any, choices: Sequence[str]) -> str:
    """The only choice that begins with ``value``."""
    found = begun_by(value, choices)
    if len(found) != 1:
        raise Refusal(f"{name} must be one of")
    return found[0]


def whole(name: str, value: Any, least: int = 1) -> int:
    if not (isinstance(value, Real) and float(value).is_integer() and float(value) >= least):
        raise Refusal(f"{name} must be")
    return int(float(value))


def wholes(name: str, values: Any, least: int = 1) -> list[int]:
    listed = list(islice(values, 1001)) if np.iterable(values) else [values]
    if not 0 < len(listed) <= 1000 or len(set(listed)) < len(listed):
        raise Refusal(f"{name} (may|must) hold")
    return [whole(name, value, least) for value in listed]
