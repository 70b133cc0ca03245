"""A saved fit whose data come from a CSV file, which has lost the factors and perhaps digits."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from clustrd_py.cluster.engine.reading import as_frame
from clustrd_py.columns import quote_some
from clustrd_py.rbase.syntax import Call, Symbol
from clustrd_py.rfiles.fits import Place
from parity.auditing.caret.rows import OUTCOME
from parity.auditing.csv_levels import in_order_of_appearance, with_saved_levels
from parity.auditing.digits import is_coarse, may_be_rounded, unroundings, with_saved_digits
from parity.auditing.objects import audit_fit
from parity.auditing.request import Request
from parity.auditing.variables import refuse_text_for_numbers
from parity.reports.audit.findings import Finding, Outcome

# These fields do not depend on how factors are coded.
_OF_THE_RESPONSE = ("outcome of finalModel", "yLimits", "Ymeans")
# These move smoothly with the data, and have no signs or ties that rounding could tip.
_SMOOTH = (*_OF_THE_RESPONSE, "predictors of finalModel", "Xmeans", "fitted.values", "residuals")
# A field is beyond rounding if it is off by this many times what rounding does to it.
_MARGIN = 10


def audit_fit_with_csv(
    place: Place, request: Request, variables: Mapping[Any, Any], cells: pd.DataFrame
) -> Finding:
    """``request.data`` is the table, and ``cells`` the same as text."""

    def audited(data: pd.DataFrame | None, **changes: Any) -> Finding:
        asked = replace(request, data=data, own_digits="" if data is None else said, **changes)
        return audit_fit(place, asked, variables)

    own = _rows_in(place.fields, request.data)
    table, unordered = with_saved_levels(request.data, cells, place.fields, own)
    if own is not None and len(own) != len(table):  # as when R dropped rows with gaps
        own = None
    for name, column in table.items():
        if own is None or (name in own.columns and own[name].dtype.kind in "fiu"):
            refuse_text_for_numbers(name, column)
    table = _in_order_of(_final_rows(place.fields) if own is None else own, table)
    shown, (table, rounded) = table, with_saved_digits(table, own)
    said = _on_own_digits(rounded) if rounded else ""
    if own is not None and isinstance(table.index, pd.RangeIndex):  # the file names no rows
        table = table.set_axis(own.index)
    finding = audited(table)
    if finding.verdict is Outcome.FAILS and unordered:
        other = audited(in_order_of_appearance(table, unordered))
        if other.verdict.holds:
            note = f"The levels of {quote_some(unordered)} were taken in their order in the file."
            finding = replace(other, notes=(*other.notes, note))
    if finding.verdict is Outcome.FAILS:
        doubt = _doubt(finding, table, own, unordered, audited)
        if doubt and audited(None, starts=0).verdict is not Outcome.FAILS:
            reason = f"{finding.reason} {doubt}"
            finding = replace(finding, verdict=Outcome.NOT_CHECKED, reason=reason, headline=reason)
    return _with_own_digits(finding, shown[rounded], said) if rounded else finding


def _final_rows(fields: Mapping[Any, Any]) -> Any:
    """caret's final model keeps its rows even if the training data were dropped."""
    final = fields.get("finalModel")
    return final.get("model") if isinstance(final, dict) else None


def _in_order_of(own: Any, table: pd.DataFrame) -> pd.DataFrame:
    """A file that was sorted after the fit shows so by its row names."""
    if not isinstance(own, pd.DataFrame):
        return table
    names = table.index.astype(str)
    wanted = (own.index + 1 if isinstance(own.index, pd.RangeIndex) else own.index).astype(str)
    if set(names) != set(wanted):  # caret puts an X before a name that is a number
        wanted = wanted.str.removeprefix("X")
    if isinstance(table.index, pd.RangeIndex) or not names.is_unique or set(names) != set(wanted):
        return table
    return table.iloc[names.get_indexer(wanted)]


def _doubt(
    finding: Finding,
    table: pd.DataFrame,
    own: pd.DataFrame | None,
    unordered: list[str],
    audited: Callable[..., Finding],
) -> str:
    """What the file may have lost that would explain the failure, if anything."""
    if unordered and not set(finding.wrong_fields) & set(_OF_THE_RESPONSE):
        return (
            f"But a CSV file loses the order of the levels of {quote_some(unordered)}, and the fit "
            "does not show it. Ask the authors for the data as an .rds file."
        )
    if own is not None and own.columns.isin(table.columns).all():
        return ""
    unmatched = table if own is None else table.drop(columns=own.columns, errors="ignore")
    if not may_be_rounded(unmatched):
        return ""
    telling = set(finding.wrong_fields) & set(_OF_THE_RESPONSE if unordered else _SMOOTH)
    if errors := _errors(finding, telling):
        trials = [_errors(audited(x, starts=0), telling) for x in unroundings(table, unmatched)]
        for name, error in errors.items():
            if all(name in x and _MARGIN * abs(x[name] - error) < error for x in trials):
                return ""
    return "But the file's numbers may be rounded. Ask the authors for all digits."


def _errors(finding: Finding, names: set[str]) -> dict[str, float]:
    return {x.name: x.error for x in finding.fields if x.name in names and x.error is not None}


def _on_own_digits(columns: list[str]) -> str:
    return (
        f"The fit's own values of {quote_some(columns)} were used in place of the file's, "
        "which agree with them only to the digits shown."
    )


def _with_own_digits(finding: Finding, rounded: pd.DataFrame, said: str) -> Finding:
    """The finding, saying that the fit's copy of these columns stood in for the file's."""
    coarse = [name for name, column in rounded.items() if is_coarse(column.to_numpy(float))]
    if coarse and finding.verdict.holds:
        reason = (
            f"{said} The file has so few digits of {quote_some(coarse)} that they leave room for a "
            "change that matters. Ask the authors for all digits."
        )
        headline = f"{reason} {finding.caveat}".strip()
        return replace(finding, verdict=Outcome.NOT_CHECKED, reason=reason, headline=headline)
    caveat = f"{finding.caveat} {said}".strip()
    return replace(finding, headline=f"{finding.headline} {said}", caveat=caveat)


def _rows_in(fields: Mapping[Any, Any], table: pd.DataFrame) -> pd.DataFrame | None:
    """The fit's own copy of its data, under the names of the table."""
    if isinstance(fields.get("clusobjbest"), dict):
        fields = fields["clusobjbest"]
    own = fields.get("odata", fields.get("model", fields.get("trainingData")))
    if not isinstance(own, pd.DataFrame) or not (own := as_frame(own)).columns.is_unique:
        return None
    if OUTCOME in own and OUTCOME not in table:  # caret renames the response
        others = [name for name in table if name not in own]
        if isinstance(terms := fields.get("terms"), Call):
            response = terms.arguments[0]
            parts = response.walk() if isinstance(response, Call) else [response]
            others = [x.name for x in parts if isinstance(x, Symbol) and x.name in others]
        if len(set(others)) == 1:
            own = own.rename(columns={OUTCOME: others[0]})
    return own
