"""From an object of clustrd in a file to the finding on it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from clustrd_py.columns import quote_some
from clustrd_py.errors import DataError
from clustrd_py.releases.clustrd import CLUSTRD
from clustrd_py.rfiles.fits import Place
from clustrd_py.rfiles.fits.clustering.derive import restored
from clustrd_py.rfiles.fits.clustering.forms import with_criteria
from clustrd_py.rfiles.fits.clustering.levels import usual_orders
from clustrd_py.rfiles.fits.clustering.read import Contradiction, saved_fit, saved_tuning
from clustrd_py.rfiles.fits.clustering.saved import Derivation
from clustrd_py.rfiles.fits.fields import Unsupported
from parity.auditing.clustering.corrections import with_scaled_constant
from parity.auditing.clustering.fit import audit_clustering
from parity.auditing.clustering.releases import derived_for, with_release_notes
from parity.auditing.clustering.tuning import audit_tuning
from parity.auditing.request import Request
from parity.reports.audit.findings import Finding, Outcome, Setting, why_not_checked


def audit_saved_clustering(place: Place, request: Request) -> Finding:
    try:
        return _audited(place, request)
    except Unsupported as error:
        left = {"all fields": "We cannot rebuild the analysis."}
        return Finding(verdict=Outcome.NOT_CHECKED, reason=why_not_checked(error), not_checked=left)
    except DataError as error:
        if request.data is not None:
            raise
        if isinstance(error, Contradiction):
            return Finding(verdict=Outcome.FAILS, reason=f"Its fields do not agree. {error}")
        known = CLUSTRD.span(CLUSTRD.releases)
        reason = f"Its form is not one that we know from clustrd {known}. {error}"
        left = {"all fields": "Another release or an unusual option may have made it."}
        return Finding(verdict=Outcome.NOT_CHECKED, reason=reason, not_checked=left)


def _audited(place: Place, request: Request) -> Finding:
    saved = saved_fit(place.fields, place.kind, _table_in(request.data))
    if spoilt := with_scaled_constant(place.fields, saved):
        return spoilt
    found = derived_for(saved, request)
    finding = audit_clustering(place.fields, found, request)
    finding = replace(finding, notes=(*finding.notes, *_inferred_orders(found)))
    if place.kind == "tuneclus":
        finding = _with_tuning(finding, place.fields, found, request)
    return with_release_notes(finding, found, request)


def _with_tuning(
    best: Finding, fields: Mapping[Any, Any], found: Derivation, request: Request
) -> Finding:
    """Where the criterion is not saved, the likeliest under which the tuning can be genuine."""
    findings = []
    for completed in with_criteria(fields, found):
        tuning = saved_tuning(completed, restored(found))
        finding = audit_tuning(tuning, found, best, request)
        if "crit" not in fields:
            inferred = {"criterion": Setting(tuning.crit, "inferred")}
            finding = replace(finding, settings={**finding.settings, **inferred})
        if finding.verdict is not Outcome.FAILS:
            return finding
        findings.append(finding)
    return findings[0]


def _inferred_orders(found: Derivation) -> Iterator[str]:
    """Rows without names could also have been swapped, which only the reader can judge."""
    if found.saved.function == "cluspca" or "C23" in found.data.differences:
        return
    for at, usual in usual_orders(found.saved.odata).items():
        column = found.data.frame.iloc[:, at]
        if (order := tuple(column.cat.categories)) != usual:
            yield (
                f"The saved scores have the levels of {column.name!r} in the order "
                f"{quote_some(order, 10)}, which is taken for that of the author's locale."
            )


def _table_in(data: Any) -> Any:
    """A workspace stands for its one table."""
    tables = (
        [x for x in data.values() if isinstance(x, pd.DataFrame)] if isinstance(data, dict) else []
    )
    if len(tables) > 1:
        raise Unsupported("The data given hold several tables. Save the right one with saveRDS.")
    return tables[0] if tables else data
