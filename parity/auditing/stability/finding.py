"""From a saved bootstrap to the finding on it."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from clustrd_py import ClustrdError
from clustrd_py.cluster.engine.agreement import concordance
from clustrd_py.cluster.engine.reading import as_frame
from clustrd_py.cluster.methods.table import METHODS
from clustrd_py.rbase.arrays import Labels
from clustrd_py.remedies import named, option
from clustrd_py.rfiles.fits import Place
from clustrd_py.rfiles.fits.fields import Unsupported
from parity.auditing.clustering.seeds import RERUN
from parity.auditing.evidence import failure
from parity.auditing.impact import MATERIAL, change, percent
from parity.auditing.request import Request
from parity.auditing.stability import indexes
from parity.auditing.stability.reruns import (
    ROWS,
    WORDS,
    fitted_references,
    redrawn,
    with_repeated_run,
)
from parity.auditing.stability.saved import GLOBAL, SavedBootstrap
from parity.auditing.stability.written import audit_own_bootstrap
from parity.auditing.variables import ColumnChoice, table_in, variables_of, with_row_names
from parity.comparing.verdicts import FieldResult, Verdict
from parity.reports.audit.findings import Finding, Outcome, Setting, failed
from parity.reports.summary import listed


def _to_repeat() -> str:
    needed = ", ".join(map(option, ("data", "method", "seed", "nstart")))
    return f"To repeat the run, give {needed} and any other options that the author used."


def audit_bootstrap(
    place: Place, request: Request, selection: ColumnChoice, table: str | None = None
) -> Finding:
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        try:
            finding = audit_own_bootstrap(place) or _audited(
                SavedBootstrap.of(place), request, selection, table
            )
        except ClustrdError as error:
            finding = Finding(verdict=Outcome.NOT_CHECKED, reason=str(error))
    if finding.verdict in (Outcome.FAILS, Outcome.NOT_CHECKED):
        finding = replace(finding, headline=finding.reason, caveat="")
    headline = f"{finding.headline} {finding.caveat}".strip()
    return replace(finding, name=place.path, kind=place.kind, headline=headline)


def _audited(
    saved: SavedBootstrap, request: Request, selection: ColumnChoice, table: str | None
) -> Finding:
    frame, doubts = _variables(saved, request, selection, table)
    unseeded = request.seed is None
    fitted = fitted_references(saved, frame, request) if frame is not None and unseeded else ()
    finding = replace(_in_itself(saved, fitted), notes=tuple(doubts))
    if finding.verdict is Outcome.FAILS:
        return finding
    if request.seed is not None:
        share = redrawn(saved, request.seed)[0]
        if share < 0.5:
            reason = (
                f"Seed {request.seed} draws other resamples than the saved ones. The run may come "
                "from another seed, or from earlier draws."
            )
            return replace(finding, verdict=Outcome.NOT_CHECKED, reason=reason)
        detail = f"Seed {request.seed} gives {'them' if share == 1 else 'only some of them'}."
        result = FieldResult(
            ROWS, Verdict.EQUAL if share == 1 else Verdict.DIFFERENT, detail=detail
        )
        left = {name: why for name, why in finding.not_checked.items() if name != ROWS}
        finding = replace(finding, fields=(*finding.fields, result), not_checked=left)
        if share < 1:
            return failed(finding, "Some of the saved resamples' rows are not those of the seed.")
    needed = {"data": request.data, "method": request.method, "seed": request.seed}
    if lacking := [option(name) for name, value in needed.items() if value is None]:
        note = f"The run was not repeated, as that also needs {listed(lacking)}."
        return _with_yates(replace(finding, notes=(*finding.notes, note)), saved)
    assert frame is not None
    return with_repeated_run(finding, saved, frame, request)


def _variables(
    saved: SavedBootstrap, request: Request, selection: ColumnChoice, table: str | None
) -> tuple[pd.DataFrame | None, list[str]]:
    if (data := request.data) is None or request.method is None:
        return None, []
    data = as_frame(table_in(data, table, named("data")) if isinstance(data, dict) else data)
    reading = METHODS[request.method].reading
    frame, doubts = variables_of(with_row_names(data, selection), selection, reading)
    if len(frame) != saved.rows.shape[2]:
        raise Unsupported(f"It has {saved.rows.shape[2]} rows, but the data have {len(frame)}.")
    return frame, doubts


def _in_itself(saved: SavedBootstrap, fitted: Iterable[Labels]) -> Finding:
    """What the file shows with no rerun. ``fitted`` are further guesses at a local reference."""
    finding = Finding(
        verdict=Outcome.CONSISTENT,
        headline="The stability indexes follow from the saved partitions.",
        caveat="Not checked: whether those partitions come from the data.",
        reason="Every index was recomputed from the partitions of its replicate.",
        settings={k: Setting(x, "saved") for k, x in saved.settings.items()},
        fields=tuple(indexes.out_of_range(saved)),
        not_checked={
            ROWS: f"To check that these rows were drawn at random, give {option('seed')}.",
            RERUN: "R saves neither the data nor the options, so nothing shows that the method "
            f"gives these partitions, or what R's defects did to them. {_to_repeat()}",
        },
    )
    if finding.fields:
        return failed(finding, f"The saved {finding.fields[0].name} {finding.fields[0].detail}.")
    if saved.function == GLOBAL:
        comparisons = indexes.global_indexes(saved)
    elif impossible := tuple(indexes.impossible_jaccard(saved)):
        return failed(replace(finding, fields=impossible), f"Jaccard {impossible[0].detail}.")
    else:
        each = (
            indexes.jaccard_for(saved, x) for x in chain(indexes.likely_references(saved), fitted)
        )
        if (match := next((c for c in each if not c.wrong.any()), None)) is None:
            reason = (
                "The Jaccard values compare the saved partitions with a partition of all rows, "
                "which R does not save. They are possible, but cannot be recomputed. "
                f"{_to_repeat()}"
            )
            left = {**finding.not_checked, "Jaccard": "Only its bounds were checked."}
            return replace(finding, verdict=Outcome.NOT_CHECKED, reason=reason, not_checked=left)
        comparisons = [match]
    plots = tuple(filter(None, (c.plot() for c in comparisons)))
    finding = replace(finding, fields=tuple(c.result() for c in comparisons), plots=plots)
    if wrong := finding.wrong_fields:
        return failed(finding, failure(wrong, [], None, "the saved partitions"))
    return finding


def _with_yates(finding: Finding, saved: SavedBootstrap) -> Finding:
    """The one defect that the partitions show by themselves (C32)."""
    if saved.function != GLOBAL:
        return finding
    apart = saved.indexes["moc"] - indexes.of_pairs(saved, concordance)
    if (size := float(np.abs(apart.mean(axis=0)).max())) < 1e-12:
        return finding
    headline = (
        f"{finding.headline} But R applies a correction that does not belong in the concordance "
        f"of two clusters, which moves its mean by {percent(size)} of its range."
    )
    return replace(
        finding,
        verdict=Outcome.DEFECT if size > MATERIAL else finding.verdict,
        headline=headline,
        defects=("C32",),
        changes=(change(WORDS["moc"], size, is_result=True),),
    )
