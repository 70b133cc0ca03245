"""Calls on which a campaign once found a mismatch, each in its smallest form."""

from collections.abc import Iterator

from parity.family import Case, Family
from parity.saved_calls import read_call
from parity.store import FIXTURES

FOLDER = FIXTURES / "found" / "calls"


def cases() -> Iterator[Case]:
    for path in sorted(FOLDER.glob("*.json")):
        call = read_call(path)
        yield Case(f"{call.function}/{path.stem}", call, tied=path.stem.startswith("tie-"))


FAMILY = Family("found", "base", (), cases)
