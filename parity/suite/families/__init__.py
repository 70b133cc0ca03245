"""Each module or package here that defines ``FAMILY`` is part of the harness."""

import importlib
import pkgutil
from functools import cache

from parity.calls.family import Family


@cache
def families() -> tuple[Family, ...]:
    names = (module.name for module in pkgutil.iter_modules(__path__))
    modules = (importlib.import_module(f"{__name__}.{name}") for name in names)
    return tuple(module.FAMILY for module in modules if hasattr(module, "FAMILY"))
