"""A package's releases, and the ways in which older ones depart from the one that we follow."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from clustrd_py.arguments import flag
from clustrd_py.errors import ArgumentError


@dataclass(frozen=True)
class OldBehaviour:
    """What the releases from ``first`` to ``last`` do otherwise, in words for the manual."""

    first: str
    last: str
    what: str
    changes_numbers: bool = True  # or only the form of the result


@dataclass(frozen=True)
class Release:
    """One release. Code asks whether it ``has`` a named behaviour, and never compares numbers."""

    name: str
    behaviours: frozenset[str]

    def has(self, behaviour: str) -> bool:
        return behaviour in self.behaviours


@dataclass(frozen=True)
class History:
    """``years`` has each release that we know, from the oldest to the one that the port follows."""

    package: str
    years: Mapping[str, int]
    behaviours: Mapping[str, OldBehaviour]

    @property
    def releases(self) -> list[Release]:
        return [self.release(name) for name in self.years]

    @property
    def current(self) -> Release:
        return self.release(list(self.years)[-1])

    def find(self, name: str) -> str | None:
        """R prints 2.8-5 as 2.8.5 too."""
        return next((known for known in self.years if _numbers(known) == _numbers(name)), None)

    def release(self, name: str, argument: str = "release") -> Release:
        if (known := self.find(name)) is None:
            raise ArgumentError(
                f"{argument} must name a release of {self.package}, not {name!r}. Those known are "
                f"{', '.join(self.years)}."
            )
        at = _numbers(known)
        spans = self.behaviours.items()
        own = (key for key, x in spans if _numbers(x.first) <= at <= _numbers(x.last))
        return Release(known, frozenset(own))

    def replayed(self, as_r: Any) -> Release | None:
        """The release that ``as_r`` asks for. True is the current one, and False is none."""
        if isinstance(as_r, str):
            return self.release(as_r, "as_r")
        return self.current if flag("as_r", as_r) else None

    def span(self, releases: Sequence[Release]) -> str:
        """In words, such as "2.6-0 to 2.7-3 or 2.8-5"."""
        chosen = {release.name for release in releases}
        runs: list[list[str]] = [[]]
        for name in self.years:
            if name in chosen:
                runs[-1].append(name)
            elif runs[-1]:
                runs.append([])
        return " or ".join(f"{x[0]} to {x[-1]}" if x[1:] else x[0] for x in runs if x)


def _numbers(name: str) -> list[int]:
    parts = (
        name.replace("-", ".").split(".") if re.fullmatch(r"\d{1,4}([.-]\d{1,4})*", name) else []
    )
    numbers = list(map(int, parts))
    while numbers and numbers[-1] == 0:
        numbers.pop()
    return numbers
