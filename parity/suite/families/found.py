"""Calls on which a campaign once found a mismatch, each in its smallest form."""

from collections.abc import Iterator

from parity.calls.family import Case, Family
from parity.oracles.store import FIXTURES
from parity.suite.saved_calls import read_call

FOLDER = FIXTURES / "found" / "calls"


def cases() -> Iterator[Case]:
    for path in sorted(FOLDER.glob("*.json")):
        call = read_call(path)
        yield Case(f"{call.function}/{path.stem}", call, tied=path.stem.startswith("tie-"))


FAMILY = Family("found", "base", (), cases)
