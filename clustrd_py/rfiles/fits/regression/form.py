"""Which releases of pls write an object of this form."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from clustrd_py.rbase.syntax import Call
from clustrd_py.releases.history import Release
from clustrd_py.releases.pls import PLS

# Each sign is an old behaviour, whether the object shows it, and that fact in words.
Sign = tuple[str, bool, str]


def signs_of(fields: Mapping[Any, Any], call: Call, method: str) -> Iterator[Sign]:
    has_center, has_count = (fields.get(name) is not None for name in ("center", "nobj"))
    yield "no center field", not has_center, f"it has {'the' if has_center else 'no'} field center"
    yield "no row counts", not has_count, f"it has {'the' if has_count else 'no'} field nobj"
    if fields.get("nobjOrig") is not None:  # R leaves it out if the data are a list
        yield "no row counts", False, "it has the field nobjOrig"
    if str(call.function) in ("pls::plsr", "pls::pcr", "pls::cppls"):
        yield "bare call", False, f"its call is of {call.function}"
    if method.startswith("nipals"):
        yield "no NIPALS", False, f"its method is {method}"
    if has_means_in_a_matrix(fields, method):
        yield "means in a matrix", True, "its Xmeans is a matrix"


def releases_with(signs: list[Sign]) -> list[Release]:
    return [x for x in PLS.releases if all(x.has(name) == shown for name, shown, _ in signs)]


def contradiction(signs: list[Sign]) -> str:
    """Two signs that no release gives together, in words."""
    pairs = ([a, b] for at, a in enumerate(signs) for b in signs[at + 1 :])
    clash = next((pair for pair in pairs if not releases_with(pair)), signs)
    return ", but ".join(f"{x[2]}, as in {PLS.span(releases_with([x]))}" for x in clash)


def has_means_in_a_matrix(fields: Mapping[Any, Any], method: str) -> bool:
    means = fields.get("Xmeans")
    return method == "cppls" and isinstance(means, pd.DataFrame) and len(means) == 1
