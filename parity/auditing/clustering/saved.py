"""From an object of clustrd in a file to the finding on it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from clustrd_py.columns import quote_some
from clustrd_py.rfiles.fits import Place
from clustrd_py.rfiles.fits.clustering.derive import derive, restored
from clustrd_py.rfiles.fits.clustering.levels import usual_orders
from clustrd_py.rfiles.fits.clustering.read import saved_fit, saved_tuning
from clustrd_py.rfiles.fits.clustering.saved import Derivation
from clustrd_py.rfiles.fits.fields import Unsupported
from parity.auditing.clustering.corrections import with_scaled_constant
from parity.auditing.clustering.fit import audit_clustering
from parity.auditing.clustering.tuning import audit_tuning
from parity.auditing.request import Request
from parity.reports.audit.findings import Finding


def audit_saved_clustering(place: Place, request: Request) -> Finding:
    saved = saved_fit(place.fields, place.kind, _table_in(request.data))
    if spoilt := with_scaled_constant(place.fields, saved):
        return spoilt
    found = derive(saved, request.options_for(saved.function))
    finding = audit_clustering(place.fields, found, request)
    finding = replace(finding, notes=(*finding.notes, *_inferred_orders(found)))
    if place.kind != "tuneclus":
        return finding
    return audit_tuning(saved_tuning(place.fields, restored(found)), found, finding, request)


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
