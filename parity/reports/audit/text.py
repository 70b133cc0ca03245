"""An audit for a terminal: the verdict first, then its evidence."""

import textwrap
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from clustrd_py.differences import REGISTER
from parity.reports.audit.findings import Finding, Optima
from parity.reports.summary import number
from parity.reports.text import for_console, table

if TYPE_CHECKING:
    from parity.reports.audit.report import Audit

_WIDTH = 100
_MOST_FITS_IN_FULL = 3
_MOST_OTHERS_NAMED = 10


def as_text(audit: "Audit", *, verbose: bool = False) -> str:
    """Of many fits, only the first that do not hold are shown in full, unless ``verbose``."""
    opening = _wrapped(
        dict.fromkeys([*_verdict_in_words(audit), audit.verdict.meaning, *audit.notes])
    )
    blocks: list[Iterable[str]] = [[audit.verdict.upper(), *opening]]
    fits = list(audit.fits)
    if len(fits) > 1:
        blocks.append(
            table(("fit", "class", "verdict"), ((f.name, f.kind, f.verdict) for f in fits))
        )
    if len(fits) > _MOST_FITS_IN_FULL and not verbose:
        fits = [fit for fit in fits if not fit.verdict.holds][:_MOST_FITS_IN_FULL]
        blocks.append(["--verbose, --fit, --html and --json give the evidence for each."])
    for fit in fits:
        title = [f"{fit.name} ({fit.kind})" if fit.name else fit.kind]
        if len(audit.fits) > 1:
            title = [
                f"{title[0]}: {fit.verdict}",
                *_wrapped(_verdict_in_words(fit)),
            ]
        blocks.append([*title, *_evidence(fit)])
    if others := [f"{name}: {what}" for name, what in audit.not_checked.items()]:
        if not verbose and (more := others[_MOST_OTHERS_NAMED:]):
            others[_MOST_OTHERS_NAMED:] = [f"And {len(more):,} more, which --verbose lists."]
        blocks.append(["Also in the file, and not checked", *_wrapped(others)])
    versions = ", ".join(f"{name} {version}" for name, version in audit.versions.items())
    hashes = (f"{name}: SHA-256 {digest}" for name, digest in audit.files.items())
    blocks.append([*hashes, versions, f"To repeat: {audit.command}"])
    return "\n\n".join("\n".join(map(for_console, lines)) for lines in blocks)


def _verdict_in_words(found: "Audit | Finding") -> list[str]:
    return [found.headline] if found.reason in found.headline else [found.headline, found.reason]


def _evidence(fit: Finding) -> Iterator[str]:
    origins: dict[str, list[str]] = {}
    for name, setting in fit.settings.items():
        origins.setdefault(setting.origin, []).append(f"{name}={setting.value}")
    yield from _wrapped(f"{origin}: {', '.join(some)}" for origin, some in origins.items())
    if fit.fields:
        rows = [(f.name, f.verdict, number(f.error), number(f.limit), f.detail) for f in fit.fields]
        yield from [
            "",
            *(f"  {line}" for line in table(("field", "verdict", "error", "limit", ""), rows)),
        ]
    corrected = []
    if fit.correction:
        figures = ((name, *pair) for name, pair in fit.correction.figures.items())
        corrected = [f"  {line}" for line in table(("", "saved", "corrected"), figures)]
        corrected += _wrapped([fit.correction.agreement])
    sections = {
        "Defects of R": _wrapped(str(REGISTER[id_]) for id_ in fit.defects),
        "Corrected result": corrected,
        **_search_section(fit.optima),
        "Notes": _wrapped(fit.notes),
        "Not checked": _wrapped(f"{name}: {reason}" for name, reason in fit.not_checked.items()),
    }
    for title, lines in sections.items():
        if lines:
            yield from (title, *lines)


def _search_section(optima: Optima | None) -> dict[str, list[str]]:
    if optima is None:
        return {}
    paragraphs = [optima.summary]
    if optima.better:
        paragraphs.append(f"The best: {optima.call}")
    return {f"Search for a better optimum (budget: {optima.budget})": _wrapped(paragraphs)}


def _wrapped(paragraphs: Iterable[str]) -> list[str]:
    layout = textwrap.TextWrapper(_WIDTH, "  ", "    ", break_on_hyphens=False)
    return [line for paragraph in paragraphs for line in layout.wrap(paragraph)]
