"""The finding on one object of a file, whatever its kind."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py import ClustrdError
from clustrd_py.rfiles import Opaque, r_class
from clustrd_py.rfiles.fits import Place, beside, find_fits
from clustrd_py.rfiles.fits.caret.read import SavedTrain
from clustrd_py.rfiles.fits.fields import Unsupported
from clustrd_py.rfiles.fits.regression.read import SavedModel
from parity.auditing.caret.fit import audit_train
from parity.auditing.clustering.saved import audit_saved_clustering
from parity.auditing.regression.fit import audit_model
from parity.auditing.request import Request
from parity.auditing.written import audit_written
from parity.reports.audit.findings import Finding, Outcome, why_not_checked


def audit_fit(place: Place, request: Request, variables: Mapping[Any, Any]) -> Finding:
    # The findings say what a refit would warn of, and saved numbers may overflow.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        try:
            finding = audit_written(place, request, partial(_audited, place, variables))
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
    finding = replace(finding, name=place.path, kind=place.kind, headline=headline)
    return _inside(finding, place.owner) if place.owner else finding


def left_out(places: Sequence[Place]) -> dict[str, str]:
    """What each of the other things beside these fits is, by its place in the file."""
    return {path: _what(value) for path, value in beside(places) if path != ".Random.seed"}


def _what(value: Any) -> str:
    if fit := next(find_fits([value]), None):
        return f"{'It holds a' if fit.path else 'A'} fit that was not asked for."
    if isinstance(value, pd.DataFrame):
        return "A table. Its numbers were not recomputed."
    if isinstance(value, Opaque) and value.type == "closure":
        return "A function."
    if classes := r_class(value):
        return f"An object of class {classes[0]}, which the audit does not take."
    return (
        "A list with no fit in it."
        if isinstance(value, dict | list)
        else "Values that were not recomputed."
    )


def _inside(finding: Finding, owner: Place) -> Finding:
    """Another package may have changed the data first, and reports figures of its own."""
    limit = "own numbers, and any preprocessing of its own, were not checked."
    left = {owner.path or f"({owner.kind})": f"Another package made it. Its {limit}"}
    scope = f"Only a fit inside {owner.description} was audited. That object's {limit}"
    headline = f"{finding.headline} {scope}"
    return replace(
        finding, headline=headline, inside=owner.kind, not_checked={**left, **finding.not_checked}
    )


def _audited(place: Place, variables: Mapping[Any, Any], request: Request) -> Finding:
    if place.kind == "mvr":
        return audit_model(SavedModel(place.fields, variables, request.data), request)
    if place.kind in ("train", "plsda"):
        data = request.data if place.kind == "plsda" else None
        return audit_train(SavedTrain(place.fields, variables, data), request)
    return audit_saved_clustering(place, request)
