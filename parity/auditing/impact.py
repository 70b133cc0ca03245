"""How much a defect matters, and the headline that says so."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from parity.reports.audit.findings import Change, Finding, Outcome
from parity.reports.summary import listed

# Less cannot move a figure that is quoted to two digits by more than one in the last.
MATERIAL = 0.01
SEGMENTS = "segments"
_MOST_CHANGES_NAMED = 3


def change(what: str, size: float, *, is_result: bool) -> Change:
    """Only results, such as coefficients or a criterion, can change materially."""
    known = math.isfinite(size)
    return Change(what, float(size) if known else None, is_result and not size <= MATERIAL)


def weighed(finding: Finding, changes: Iterable[Change], results: Sequence[str]) -> Finding:
    """The verdict and the headline of a fit with defects. ``results`` are those that it has."""
    changes = sorted(changes, key=lambda c: -(c.size or math.inf))
    shown = sorted(
        (c for c in changes if c.material), key=lambda c: [*results, c.what].index(c.what)
    )
    standing = [what for what in results if all(c.what != what for c in shown)]
    if any(c.what == SEGMENTS for c in shown):  # the rest is then of another partition
        standing = []
    large = [c for c in changes if c.size is None or c.size > MATERIAL] or changes[:1]
    said = [stand(standing)] if standing else []
    moves = [_sentence(c) for c in (shown or large)[:_MOST_CHANGES_NAMED]]
    if moves and not moves[0].startswith("R's"):
        moves[0] = f"With the correction, {moves[0][0].lower()}{moves[0][1:]}"
    said += moves
    if doubtful := list(dict.fromkeys(c.what for c in shown if c.what in finding.open_results)):
        verb = "are" if len(doubtful) > 1 or _is_plural(doubtful[0]) else "is"
        said += [f"The saved {listed(doubtful)} {verb} wrong.", like_an_edit(finding.open_defects)]
    finding = replace(finding, changes=tuple(changes), headline=" ".join(said))
    if shown:
        reason = f"{_cause(finding)} An independent reference confirms the corrected result."
        return replace(finding, verdict=Outcome.DEFECT, reason=reason)
    reason = f"{_cause(finding)} No main result moves by over {MATERIAL:.0%}, so the fit holds."
    return replace(finding, reason=reason)


def like_an_edit(ids: Sequence[str]) -> str:
    cause = f"A known defect of R ({', '.join(ids)})"
    return f"{cause} can give such values, but the audit cannot tell that from an edit."


def _cause(finding: Finding) -> str:
    """Only a replay or an identity shows that R made a value."""
    possible = [id_ for id_ in finding.defects if id_ in finding.open_defects]
    certain = [id_ for id_ in finding.defects if id_ not in possible]
    if not possible:
        return f"The {'causes are' if certain[1:] else 'cause is'} {_described(certain)}."
    said = f"the cause may be {_described(possible)}, which the file cannot show."
    if certain:
        return f"Part of it is due to {_described(certain)}. For the rest, {said}"
    return f"T{said[1:]}"


def _described(ids: Sequence[str]) -> str:
    what = "known defects" if ids[1:] else "a known defect"
    return f"{what} of R, described below as {listed(ids)}"


def stand(parts: Sequence[str]) -> str:
    singular = len(parts) == 1 and not _is_plural(parts[0])
    return f"The {listed(parts)} {'stands' if singular else 'stand'}."


def percent(share: float) -> str:
    return f"{float(f'{100 * share:.2g}'):,g}%"


def _sentence(found: Change) -> str:
    what, size = found.what, found.size
    if size is None:
        return f"R's {what} {'are not all numbers' if _is_plural(what) else 'is no number'}."
    if what == SEGMENTS:
        return f"{percent(size)} of the rows change segment."
    moves, up_to = ("move", "up to ") if _is_plural(what) else ("moves", "")
    return (
        f"The {what} {moves} by {up_to + percent(size) if size < 100 else 'orders of magnitude'}."
    )


def _is_plural(what: str) -> bool:
    return what.endswith("s")
