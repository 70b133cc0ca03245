"""The register of differences from R. Warnings, summaries, the harness and the docs read it."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType

from clustrd_py.differences import (
    clustrd,
    descriptions,
    evaluation,
    factor_analyses,
    fuzzy,
    pls,
    polca,
    resampling,
    spectroscopy,
    trees,
)
from clustrd_py.differences.difference import Difference
from clustrd_py.errors import RDifferenceWarning, warn

__all__ = ["REGISTER", "Difference", "announce", "in_order"]

_PARTS = (
    clustrd,
    pls,
    factor_analyses,
    trees,
    descriptions,
    polca,
    evaluation,
    fuzzy,
    spectroscopy,
    resampling,
)
REGISTER: Mapping[str, Difference] = MappingProxyType(
    {difference.id: difference for part in _PARTS for difference in part.DIFFERENCES}
)


def in_order(ids: Iterable[str]) -> tuple[str, ...]:
    """The ids once each and in the register's order, as ``differs_from_r`` lists them."""
    return tuple(sorted(set(ids), key=list(REGISTER).index))


def announce(ids: Iterable[str]) -> None:
    """Give one warning for all the differences that changed a result. No ids, no warning."""
    differences = [REGISTER[id_] for id_ in in_order(ids)]
    if not differences:
        return
    message = " ".join(["This result differs from R's.", *map(str, differences)])
    replayed = [difference.id for difference in differences if difference.treatment == "replay"]
    if replayed:
        message += f" Pass as_r=True for R's numbers ({', '.join(replayed)})."
    warn(message, RDifferenceWarning)
