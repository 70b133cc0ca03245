"""What the traced calls of a family need beyond matching their arguments by name.

A module with the family's name may define ``amend(draft, inputs)``, which puts the arguments into
the port's terms, and ``as_compared(step, value)``, which gives R's result the family's form.
"""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from parity.calls.family import Family


def rule_of(family: Family, rule: str) -> Callable[..., Any] | None:
    module = f"{__name__}.{family.name}"
    return getattr(import_module(module), rule, None) if find_spec(module) else None
