"""An installed R package of another release than the one that the port follows."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from clustrd_py.releases.history import Release
from clustrd_py.releases.pls import PLS
from parity.calls.reference_side import Reference
from parity.calls.steps import Step
from parity.references.expected import Defect, Part

OF_OLDER_PLS = ("P67", "P68", "P69", "P70")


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


def release_defects(
    reference: Reference, versions: Mapping[str, str], names: Collection[str]
) -> Iterator[Defect]:
    """The defects of an older pls that bear on a chain, whose result has the fields ``names``."""
    step, release = reference.last, _installed_pls(versions)
    if release is None or not names or step.family.package != "pls" or step.function.pairing:
        return
    # These may reach any field, so the replay of that release must then equal R in them all.
    for id_ in _old_defects(step, versions):
        yield Defect(id_, dict.fromkeys(names, Part.WHOLE))
    function, given = step.function.name, step.arguments
    of_other_rows = "newdata" in given or given.get("estimate", "train") != "train"
    if function == "scores" and of_other_rows and release.has("training scores only"):
        yield Defect("P71", dict.fromkeys(("value", "train", "CV", "test"), Part.WHOLE))
    if function == "summary" and release.has("no count of gaps"):
        words = reference.fields["value"].values.tolist()
        if "missingness)" in words:
            yield Defect("P46", {"value": Part.WHOLE})


def as_installed(step: Step, versions: Mapping[str, str]) -> Step:
    """The chain to replay: ``as_r`` names the installed pls if that has defects of its own."""
    release = _installed_pls(versions)
    if release is None or not _old_defects(step, versions):
        return step
    copies: dict[Step, Step] = {}
    for link in step.chain():
        given = {k: copies[x] if isinstance(x, Step) else x for k, x in link.arguments.items()}
        given |= {"as_r": release.name} if _is_replayed(link) else {}
        copies[link] = replace(link, arguments=given, kept=None)
    return copies[step]


def _installed_pls(versions: Mapping[str, str]) -> Release | None:
    name = PLS.find(versions.get("pls") or "")
    return PLS.release(name) if name else None


def _is_replayed(link: Step) -> bool:
    return link.family.package == "pls" and not link.function.pairing and link.function.takes_as_r


def _old_defects(step: Step, versions: Mapping[str, str]) -> list[str]:
    fits = [link for link in step.chain() if _is_replayed(link) or link.function.name == "update"]
    if (release := _installed_pls(versions)) is None or not any(map(_is_replayed, fits)):
        return []
    given = {name: value for link in fits for name, value in link.arguments.items()}
    methods = [str(link.arguments.get("method", link.function.name)) for link in fits]
    uncentred = given.get("center") is False
    arises = (
        release.has("uncentred responses") and any(x.startswith("cp") for x in methods),
        release.has("centres folds") and uncentred and given.get("validation", "none") != "none",
        release.has("always centres") and uncentred,
        release.has("no step limit") and "maxit" in given and any(x[:1] == "o" for x in methods),
    )
    return [id_ for id_, bears in zip(OF_OLDER_PLS, arises, strict=True) if bears]


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", release)]
