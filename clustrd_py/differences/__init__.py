"""The register of differences from R. Warnings, summaries, the harness and the docs read it."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType

from clustrd_py.differences import clustrd, pls
from clustrd_py.differences.entry import Difference
from clustrd_py.errors import RDifferenceWarning, warn

__all__ = ["REGISTER", "Difference", "announce", "in_order"]

REGISTER: Mapping[str, Difference] = MappingProxyType(
    {entry.id: entry for entry in (*clustrd.ENTRIES, *pls.ENTRIES)}
)


def in_order(ids: Iterable[str]) -> tuple[str, ...]:
    """The ids once each and in the register's order, as ``differs_from_r`` lists them."""
    return tuple(sorted(set(ids), key=list(REGISTER).index))


def announce(ids: Iterable[str]) -> None:
    """Give one warning for all the entries that changed a result. No ids, no warning."""
    entries = [REGISTER[id_] for id_ in in_order(ids)]
    if not entries:
        return
    message = " ".join(["This result differs from R's.", *map(str, entries)])
    replayed = [entry.id for entry in entries if entry.treatment == "replay"]
    if replayed:
        message += f" Pass as_r=True for R's numbers ({', '.join(replayed)})."
    warn(message, RDifferenceWarning)
