"""The finding on one object of a file, whatever its kind."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from clustrd_py import ClustrdError
from clustrd_py.rfiles.fits import Place
from clustrd_py.rfiles.fits.fields import Unsupported
from clustrd_py.rfiles.fits.regression.read import SavedModel
from parity.auditing.clustering.saved import audit_saved_clustering
from parity.auditing.regression.fit import audit_model
from parity.auditing.request import Request
from parity.reports.audit.findings import Finding, Outcome, why_not_checked


def audit_fit(place: Place, request: Request, variables: Mapping[Any, Any]) -> Finding:
    # The findings say what a refit would warn of, and saved numbers may overflow.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        try:
            finding = _audited(place, request, variables)
        except Unsupported as error:
            finding = Finding(verdict=Outcome.NOT_CHECKED, reason=why_not_checked(error))
        except ClustrdError as error:
            finding = Finding(verdict=Outcome.FAILS, reason=f"R gives no such object. {error}")
            if request.data is not None:
                reason = f"The fit and the data given do not go together. {error}"
                finding = Finding(verdict=Outcome.NOT_CHECKED, reason=reason)
    if finding.verdict in (Outcome.FAILS, Outcome.NOT_CHECKED):
        finding = replace(finding, headline=finding.reason, caveat="")
    headline = f"{finding.headline} {finding.caveat}".strip()
    return replace(finding, name=place.path, kind=place.kind, headline=headline)


def _audited(place: Place, request: Request, variables: Mapping[Any, Any]) -> Finding:
    if place.kind == "mvr":
        return audit_model(SavedModel(place.fields, variables, request.data), request)
    return audit_saved_clustering(place, request)
