"""An audit for a terminal: the verdict first, then its evidence."""

import textwrap
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from clustrd_py.differences import REGISTER
from clustrd_py.remedies import in_python, option
from parity.comparing.verdicts import FieldResult
from parity.reports.audit.findings import Finding, Optima
from parity.reports.summary import number
from parity.reports.text import described, hanging, joined, table

if TYPE_CHECKING:
    from parity.reports.audit.report import Audit

_WIDTH_OF_A_DETAIL = 54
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
        whole = in_python(".to_html(file)", "-v or --html FILE")
        blocks.append(
            [f"For the evidence on each fit use {whole}, or name one in {option('fit')}."]
        )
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
            others[_MOST_OTHERS_NAMED:] = [
                f"And {len(more):,} more, which {in_python('.not_checked', '-v')} lists."
            ]
        blocks.append(["Also in the file, and not checked", *_wrapped(others)])
    versions = ", ".join(f"{name} {version}" for name, version in audit.versions.items())
    hashes = (f"{name}: SHA-256 {digest}" for name, digest in audit.files.items())
    blocks.append([*hashes, versions, f"To repeat: {audit.command}"])
    return joined(blocks)


def _verdict_in_words(found: "Audit | Finding") -> list[str]:
    return [found.headline] if found.reason in found.headline else [found.headline, found.reason]


def _evidence(fit: Finding) -> Iterator[str]:
    origins: dict[str, list[str]] = {}
    for name, setting in fit.settings.items():
        origins.setdefault(setting.origin, []).append(f"{name}={setting.value}")
    yield from _wrapped(f"{origin}: {', '.join(some)}" for origin, some in origins.items())
    if fit.fields:
        rows = [row for field in fit.fields for row in _rows(field)]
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
        "Defects of R": [line for id_ in fit.defects for line in described(REGISTER[id_])],
        "Corrected result": corrected,
        **_search_section(fit.optima),
        "Notes": _wrapped(fit.notes),
        "Not checked": _wrapped(f"{name}: {reason}" for name, reason in fit.not_checked.items()),
    }
    for title, lines in sections.items():
        if lines:
            yield from ("", title, *lines)


def _rows(field: FieldResult) -> Iterator[tuple[str, ...]]:
    """A long detail goes on below, in its own column."""
    first, *rest = textwrap.wrap(field.detail, _WIDTH_OF_A_DETAIL, break_on_hyphens=False) or [""]
    yield field.name, field.verdict, number(field.error), number(field.limit), first
    yield from (("", "", "", "", line) for line in rest)


def _search_section(optima: Optima | None) -> dict[str, list[str]]:
    if optima is None:
        return {}
    paragraphs = [optima.summary]
    if optima.better:
        paragraphs.append(f"The best, in Python, where fit.odata is the data: {optima.call}")
    return {f"Search for a better optimum (budget: {optima.budget})": _wrapped(paragraphs)}


def _wrapped(paragraphs: Iterable[str]) -> list[str]:
    return [line for paragraph in paragraphs for line in hanging(paragraph)]
