"""Every class that a file can hold. A name in a file is only ever looked up among these.

To add a result, add a ``Kind`` to the module of its family, and an example to tests/saving.
"""

from collections.abc import Iterator
from importlib import import_module

from clustrd_py.rfiles.results.kind import Kind

# In this order, so that a regression does not load what a clustering needs.
_FAMILIES = ("formulas", "regressions", "resamplings", "clusterings", "memberships", "tandem")


def all_kinds() -> Iterator[Kind]:
    for family in _FAMILIES:
        yield from import_module(f"{__name__}.{family}").KINDS


def kind_of(value: object) -> Kind | None:
    if not type(value).__module__.startswith("clustrd_py."):
        return None
    if type(value).__module__.startswith(("clustrd_py.rfiles.objects", "clustrd_py.rbase.syntax")):
        return None
    return next((kind for kind in all_kinds() if kind.covers(value)), None)


def kind_named(name: str) -> Kind | None:
    return next((kind for kind in all_kinds() if kind.name == name), None)
