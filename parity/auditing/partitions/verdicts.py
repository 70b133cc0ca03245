"""The verdict on a partition: from its stopping point, and from the author's seed."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from clustrd_py import ClustrdError
from clustrd_py.columns import quote_some
from clustrd_py.remedies import named, option
from parity.auditing.clustering.fit import ONE_LLOYD_ROUND, STOP, would_go_on
from parity.auditing.clustering.reruns import Agreement, Rerun
from parity.auditing.clustering.seeds import RERUN
from parity.auditing.digits import may_be_rounded
from parity.auditing.partitions.alternatives import (
    MOST_MOVED_BY_ROUNDING,
    Alternative,
    fitting_alternatives,
)
from parity.auditing.partitions.published import Published
from parity.auditing.partitions.stopping import Stop
from parity.auditing.request import Request
from parity.comparing.verdicts import FieldResult, Verdict
from parity.reports.audit.findings import Finding, Outcome

_SEARCHES, _MOST_ROWS_SEARCHED = 60, 2000
_MOST_ALTERNATIVES_NAMED = 4
# The share of moved labels that must show, for a stopping point to count as evidence.
_STRONG = 0.75
_DEFECTS = {
    "C2": "From 700 rows on, R's search takes the wrong dimensions for this method",
    "C19": "With categories, or columns that depend on each other, R's search clusters rounding "
    "error for this method",
}


def by_stopping_point(
    stop: Stop, published: Published, options: Mapping[str, Any], given: set[str], rerun: Rerun
) -> Finding:
    """``given`` are the options that the user stated. The rest are only R's defaults."""
    method, (rows, gain, _) = stop.analysis.method.name, stop.misplaced
    possible = f"The published clusters are a possible result of {method}"
    if stop.holds:
        detail = "Each row is in its nearest cluster, so the search would change nothing."
        if rows:
            detail = f"Moving {published.named(rows)} would gain too little for R to go on."
        found = _finding(Outcome.CONSISTENT, f"{possible}.", detail, Verdict.EQUAL)
        return _by_strength(found, stop, rerun)

    beyond, which = stop.beyond_rounding(whole_numbers=False), published.named(rows)
    few = len(rows) <= MOST_MOVED_BY_ROUNDING * len(stop.labels)
    if not beyond and few and not stop.defects:
        headline = f"{possible}, if the table's numbers were rounded after the analysis."
        detail = f"Another cluster is nearer to {which}, by less than rounding can explain."
        return _finding(Outcome.CONSISTENT, headline, detail, Verdict.ILL_DETERMINED, rows)
    if ends_after_a_worse_round(stop) and (seed := _seed_that_ends_there(stop, rerun)):
        detail = f"A search with seed {seed} ends there, although another round would move {which}."
        return _finding(Outcome.CONSISTENT, f"{possible}.", detail, Verdict.EQUAL)

    rows = beyond or rows
    moves = f"Another cluster is nearer to {published.named(rows)}."
    cannot = f"With these options and columns, {method} would move rows of the published clusters."
    if without_text := _without_text(stop, options):
        return without_text
    if stop.defects:
        headline = (
            f"{cannot} {_DEFECTS[stop.defects[0]]}, and can stop anywhere. So R can have given "
            "this partition, but the audit cannot tell that from an edit."
        )
        found = _finding(Outcome.DEFECT, headline, moves, Verdict.UNCHECKED, rows)
        return replace(found, defects=stop.defects)
    fitting, tried = fitting_alternatives(stop, options)
    said = _on_alternatives(fitting, tried)
    if doubt := _why_r_may_stop(stop, rounding=not beyond):
        headline = f"{cannot} {doubt} {said if fitting else ''}".strip()
        return _finding(Outcome.NOT_CHECKED, headline, moves, Verdict.UNCHECKED, rows)
    if any(not given & other.changes.keys() for other in fitting):
        headline = f"{cannot} {said} Ask the author which were used."
        return _finding(Outcome.NOT_CHECKED, headline, moves, Verdict.UNCHECKED, rows)
    headline = (
        f"With these options and columns, the published clusters cannot be a result of {method}. "
        f"{said} That alone does not show that labels were changed: the author may have used other "
        "rows or columns, or transformed them."
    )
    detail = f"{moves} {would_go_on(gain, stop.slack)}"
    return _finding(Outcome.FAILS, headline, detail, Verdict.DIFFERENT, rows)


def _ask_for_seed() -> str:
    return f"To repeat the search, give the author's {option('seed')} and {option('nstart')}."


def _by_strength(finding: Finding, stop: Stop, rerun: Rerun) -> Finding:
    """A method that stops nearly anywhere would pass a changed partition too."""
    noticed, tried = stop.moves_noticed()
    if noticed >= _STRONG * tried:
        return finding
    if seed := _seed_that_ends_there(stop, rerun):
        return replace(finding, reason=f"{finding.reason} A search with seed {seed} ends there.")
    headline = (
        f"{finding.headline} But that says little: we moved {tried} labels, one at a time, and "
        f"{tried - noticed} of those changes were possible results too. Only a rerun can tell "
        f"more. {_ask_for_seed()}"
    )
    return replace(finding, verdict=Outcome.NOT_CHECKED, headline=headline)


def _finding(
    outcome: Outcome, headline: str, reason: str, verdict: Verdict, rows: Any = ()
) -> Finding:
    """Its ``rows`` are still positions among the labelled rows."""
    fields = (FieldResult(STOP, verdict, detail=reason),)
    return Finding(
        verdict=outcome, headline=headline, reason=reason, fields=fields, rows=tuple(rows)
    )


def _on_alternatives(fitting: list[Alternative], tried: int) -> str:
    if not fitting:
        return f"None of the {tried} other choices of options and columns that were tried fits."
    choices = "; or ".join(other.words for other in fitting[:_MOST_ALTERNATIVES_NAMED])
    return f"They would fit with {choices} ({len(fitting)} of the {tried} other choices tried fit)."


def _without_text(stop: Stop, options: Mapping[str, Any]) -> Finding | None:
    """The finding if the partition is that of the numeric columns alone (C23)."""
    if "C23" not in stop.possible_differences:
        return None
    try:
        numeric = Stop.of(stop.frame.select_dtypes("number"), stop.labels, options)
    except ClustrdError:
        return None
    if not numeric.holds:
        return None
    headline = (
        "The published partition fits the numeric columns alone, and not the whole table. R "
        "silently drops text columns that were not made factors, which would give this."
    )
    reason = "Without the text columns, each row is in its nearest cluster, or all but so."
    return replace(_finding(Outcome.DEFECT, headline, reason, Verdict.UNCHECKED), defects=("C23",))


def ends_after_a_worse_round(stop: Stop) -> bool:
    """The loss of iFCB and MCAk can rise, and R keeps that round. The others only descend."""
    return stop.analysis.method.loss_can_rise and not stop.analysis.tandem


def _seed_that_ends_there(stop: Stop, rerun: Rerun) -> int | None:
    for seed in range(1, _SEARCHES + 1 if len(stop.labels) <= _MOST_ROWS_SEARCHED else 4):
        try:
            fit = rerun.changed(seed=seed, nstart=(1, 3, 10)[seed % 3], as_r=True).run()
        except ClustrdError:
            continue
        if not Agreement.of(stop.labels, fit).moved:
            return seed
    return None


def _why_r_may_stop(stop: Stop, *, rounding: bool) -> str:
    analysis, possible = stop.analysis, stop.possible_differences
    if ends_after_a_worse_round(stop):
        return (
            "But R ends this method's search at the first round that is worse, so it can return "
            f"such a partition. Only the saved fit or a rerun can tell. {_ask_for_seed()}"
        )
    if rounding or stop.too_coarse:
        return "But the table shows too few digits to tell. Ask for the unrounded data."
    if "C41" in possible or ("C3" in possible and (stop.cancels or not analysis.options["center"])):
        return (
            "But with uncentred columns, very unlike units or very tight clusters, rounding error "
            "can stop R's search anywhere. Only the saved fit can tell."
        )
    if analysis.tandem and stop.misplaced[2] >= ONE_LLOYD_ROUND:
        return "But in units this large, R's k-means can stop early."
    few = len(stop.misplaced[0]) <= MOST_MOVED_BY_ROUNDING * len(stop.labels)
    if few and not stop.beyond_rounding(whole_numbers=True):
        return "But it may, if the whole numbers in the table are rounded. Ask whether they are."
    return ""


def without_copies(
    finding: Finding, stop: Stop, published: Published, options: Mapping[str, Any]
) -> Finding:
    """With a copy of the labels among the variables, nearly any partition would hold."""
    if not (published.copies and finding.verdict.holds):
        return finding
    with suppress(ClustrdError):
        if Stop.of(stop.frame.drop(columns=list(published.copies)), stop.labels, options).holds:
            note = f"Column {quote_some(published.copies)} groups the rows just as the labels do."
            return replace(finding, headline=f"{finding.headline} {note}")
    headline = (
        f"The published partition fits only with column {quote_some(published.copies)}, which "
        "groups the rows just as the labels do. If that is a copy of them, leave it out with "
        f"{option('exclude')}. If it was a variable of the analysis, list all the variables in "
        f"{option('columns')}."
    )
    return replace(finding, verdict=Outcome.NOT_CHECKED, headline=headline)


def with_seed(finding: Finding, stop: Stop, rerun: Rerun, request: Request) -> Finding:
    """The finding, with what the search gives from the author's seed, if that is known."""
    if request.seed is None:
        return replace(finding, not_checked={RERUN: _ask_for_seed()})
    call = rerun.changed(seed=request.seed, as_r=request.as_r)
    agreement = Agreement.of(stop.labels, call.run())
    search = f"seed {request.seed} and {call.arguments['nstart']} starts"
    if not agreement.moved:
        detail = f"The search with {search} gives the published partition."
        fields: tuple[FieldResult, ...] = (FieldResult(RERUN, Verdict.EQUAL, detail=detail),)
        if stop.defects and not stop.holds:
            headline = (
                f"R gives the published partition, but through a defect. "
                f"{_DEFECTS[stop.defects[0]]}, so the method should not give this partition."
            )
            return replace(finding, headline=headline, reason=detail, fields=fields)
        fields = (*finding.fields, *fields) if stop.holds else fields
        headline = "The published partition is reproduced."
        return Finding(verdict=Outcome.REPRODUCED, headline=headline, reason=detail, fields=fields)
    detail = f"With {search}, {agreement}."
    excuse = _why_no_rerun_need_match(stop)
    verdict = Verdict.ILL_DETERMINED if excuse else Verdict.DIFFERENT
    result = FieldResult(RERUN, verdict, detail=f"{detail} {excuse}".strip())
    finding = replace(finding, fields=(*finding.fields, result))
    if not finding.verdict.holds:
        return finding
    also = (
        f"The search also depends on the number of starts ({named('nstart')}), the release of "
        f"clustrd ({named('release')}) and the order of the rows and columns."
    )
    if excuse:
        headline = f"{finding.headline} The seed gives others, but settles nothing. {excuse} {also}"
        return replace(finding, headline=headline)
    headline = f"{finding.headline} But the seed gives others. {detail} {also} Ask the author."
    return replace(finding, verdict=Outcome.NOT_CHECKED, headline=headline)


def _why_no_rerun_need_match(stop: Stop) -> str:
    if "C19" in stop.defects or stop.possible_differences & {"C39", "C40", "C41"}:
        return "Here R's search depends on the author's machine."
    if stop.table.numbers.size and may_be_rounded(stop.frame):
        return "If the table's numbers were rounded, the search may take another path on them."
    return ""
