"""An installed R package of another release than the one that the port follows."""

import re
from collections.abc import Iterator, Mapping

from parity.calls.steps import Step


def release_notes(step: Step, versions: Mapping[str, str]) -> Iterator[str]:
    for family in dict.fromkeys(link.family for link in step.chain()):
        installed = versions.get(family.package)
        if family.release and installed and _numbers(installed) != _numbers(family.release):
            yield f"R has {family.package} {installed}, and the port follows {family.release}."


def fields_not_in(step: Step, versions: Mapping[str, str]) -> dict[str, str]:
    """The fields that R's release is too old to have, each with the reason to leave it out."""
    package = step.family.package
    installed = versions.get(package)
    return {
        name: f"{package} has this field from {release} on."
        for name, release in step.function.since.items()
        if installed and _numbers(installed) < _numbers(release)
    }


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", release)]
