"""A saved fit whose data come from a CSV file, which has lost the factors and perhaps digits."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from clustrd_py.cluster.engine.reading import as_frame
from clustrd_py.columns import quote_some
from clustrd_py.rfiles.fits import Place
from parity.auditing.digits import may_be_rounded, with_saved_digits
from parity.auditing.objects import audit_fit
from parity.auditing.request import Request
from parity.auditing.variables import refuse_text_for_numbers
from parity.reports.audit.findings import Finding, Outcome


def audit_fit_with_csv(place: Place, request: Request, variables: Mapping[Any, Any]) -> Finding:
    own, table = _rows_in(place.fields), request.data
    if own is not None and len(own) != len(table):  # as when R dropped rows with gaps
        own = None
    for name, column in table.items():
        if own is None or (name in own.columns and own[name].dtype.kind in "fiu"):
            refuse_text_for_numbers(name, column)
    table, rounded = with_saved_digits(table, own)
    if own is not None and isinstance(table.index, pd.RangeIndex):  # the file names no rows
        table = table.set_axis(own.index)
    finding = audit_fit(place, replace(request, data=table), variables)
    if rounded:
        note = f"The file's {quote_some(rounded)} equal the fit's own data to the digits shown."
        finding = replace(finding, notes=(*finding.notes, note))
    if finding.verdict is not Outcome.FAILS:
        return finding
    if own is not None and own.columns.isin(table.columns).all():
        return finding
    unmatched = table if own is None else table.drop(columns=own.columns, errors="ignore")
    alone = audit_fit(place, replace(request, data=None), variables)
    if may_be_rounded(unmatched) and alone.verdict is not Outcome.FAILS:
        reason = f"{finding.reason} But the file's numbers may be rounded. Ask for all digits."
        return replace(finding, verdict=Outcome.NOT_CHECKED, reason=reason, headline=reason)
    return finding


def _rows_in(fields: Mapping[Any, Any]) -> pd.DataFrame | None:
    """The fit's own copy of its data."""
    if isinstance(fields.get("clusobjbest"), dict):
        fields = fields["clusobjbest"]
    own = fields.get("odata", fields.get("model"))
    if not isinstance(own, pd.DataFrame):
        return None
    return as_frame(own) if as_frame(own).columns.is_unique else None
