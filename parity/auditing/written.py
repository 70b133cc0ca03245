"""The audit of a fit that ``write_r`` saved.

Such a fit may rightly differ from R's, so holding it to R's defects would blame it for a
correction. Its record says how to repeat it, and is trusted for nothing else.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

import clustrd_py
from clustrd_py import ClusterFit, ClustrdError, Tuning, pls
from clustrd_py.cluster.engine.reading import as_frame
from clustrd_py.releases.pls import PLS
from clustrd_py.rfiles.fits import Place
from clustrd_py.rfiles.fits.fields import MissingData, Unsupported
from clustrd_py.rfiles.nodes import Node
from clustrd_py.rfiles.results.parts import parts_of
from clustrd_py.rfiles.results.record import Record, record_of, view_of
from parity.auditing.evidence import Comparison
from parity.auditing.request import Request
from parity.reports.audit.findings import Finding, Outcome, Setting, failed
from parity.reports.summary import listed

_NOT_RESULTS = ("call", "formula", "fit.time", "nits", "smallNorm", "nobjOrig", "na.action")


def holder_of(place: Place) -> tuple[Record, list[Any]] | None:
    """The record of the result that this is, or is part of, and the way from there to it."""
    keys: list[Any] = []
    at: Place | None = place
    while at is not None:
        if record := record_of(at.fields):
            return record, keys
        keys, at = [at.key, *keys], at.parent
    return None


def audit_written(
    place: Place, request: Request, as_r_fit: Callable[[Request], Finding]
) -> Finding:
    """``as_r_fit`` audits the object as if R had made it."""
    if (found := holder_of(place)) is None:
        return as_r_fit(request)
    record, keys = found
    writer = f"clustrd-py {record.written_by}"
    if record.changed:
        note = (
            f"{writer} wrote it, and it was edited since, in {record.edits}. So it is held to what "
            "R gives, and any correction of R's defects counts as a difference."
        )
        return _noted(as_r_fit(request), note)
    try:
        result = record.result
        for key in keys:
            result = _part(result, key)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise Unsupported(f"Its record cannot be used: {error}") from None
    saved = parts_of(view_of(result)) if keys else record.parts
    audit = _of_model if isinstance(result, pls.Mvr) else _of_clustering
    return _noted(audit(result, saved, request, as_r_fit), f"{writer} wrote it.")


def _part(result: Any, key: Any) -> Any:
    is_collection = isinstance(result, Mapping | list | tuple)
    return result[key] if is_collection else getattr(result, key.replace(".", "_"))


def _noted(finding: Finding, note: str) -> Finding:
    return replace(finding, notes=(note, *finding.notes))


def _of_model(
    model: pls.Mvr, saved: dict[str, Node], request: Request, as_r_fit: Callable[..., Finding]
) -> Finding:
    if not model.call.arguments.get("model", True) and request.data is None:
        raise MissingData("It was fitted with model=False, so the file lacks its data.")
    try:
        finding = _repeated(saved, _refits(model, request.data), model.differs_from_r)
    except ClustrdError as error:
        if model.differs_from_r or request.data is not None:
            raise Unsupported(f"Its call cannot be repeated. {error}") from None
        return as_r_fit(request)
    if model.recipe.as_r:
        in_r = as_r_fit(request)
        if finding.verdict.holds and in_r.verdict is Outcome.FAILS:
            raise Unsupported(
                "Its call gives these numbers, but it was fitted with as_r, and they are not those "
                f"of pls {PLS.current.name}. as_r repeats an older release, or only some of R's "
                "defects. For the right numbers, fit it again without as_r."
            )
        return in_r
    if not (finding.verdict.holds or model.differs_from_r):
        return as_r_fit(request)  # it may have been read from a file of R's
    shown = {"call": str(model.call)[:400], "method": model.method, "seed": model.seed}
    return replace(finding, settings=_saved(shown))


def _refits(model: pls.Mvr, data: Any) -> Iterator[pls.Mvr]:
    """The saved folds come from the call, or from ``crossval``, which learns transforms anew."""
    changes: dict[str, Any] = {"trace": False} | ({} if data is None else {"data": data})
    if model.validation is None:
        yield model.update(**changes)
        return
    folds: dict[str, Any] = {"segments": model.validation.segments.tolist()}
    folds["jackknife"] = model.validation.coefficients is not None
    yield model.update(validation="CV", ncomp=model.ncomp, **folds | changes)
    plain = model.update(validation="none", ncomp=model.ncomp, **changes)
    yield pls.crossval(plain, **folds, data=data)


def _of_clustering(
    result: ClusterFit | Tuning,
    saved: dict[str, Node],
    request: Request,
    as_r_fit: Callable[..., Finding],
) -> Finding:
    fit = result.clusobjbest if isinstance(result, Tuning) else result
    analysis, seed = fit.analysis, result.seed if request.seed is None else request.seed
    known = {"method": fit.method, **analysis.options}
    is_corrected = not analysis.as_r and (result.differs_from_r or result.may_differ_from_r)
    if result.seed is None and not is_corrected:  # if read from R, its method is only inferred
        return as_r_fit(request)
    if not is_corrected:
        held = known | {"release": analysis.release.name}
        held |= {"seed": seed} if analysis.given is None else {}
        names = ("method", "alpha", "alphak", "rotation", "seed", "release")
        unknown: dict[str, Any] = {x: held.get(x) for x in names if getattr(request, x) is None}
        finding = as_r_fit(replace(request, **unknown))
        settings = _saved({x: unknown[x] for x in unknown if x in finding.settings})
        # R sees logical and numeric categories as factors, which a tuning's distances do not.
        if not (finding.verdict is Outcome.FAILS and isinstance(result, Tuning)):
            return replace(finding, settings={**finding.settings, **settings})
    if seed is None:
        raise Unsupported(
            "It corrects defects of R's, so only a rerun can check it, and it was drawn from a "
            "stream and has no seed."
        )
    data = fit.odata if request.data is None else as_frame(request.data)
    data = data[fit.odata.columns] if fit.odata.columns.isin(data.columns).all() else data
    options = known | {"nstart": analysis.nstart, "seed": seed}
    as_r = analysis.as_r and analysis.release.name
    reruns = _reruns(result, data, options | {"smartStart": analysis.given, "as_r": as_r})
    differences = (*result.differs_from_r, *result.may_differ_from_r)
    return replace(_repeated(saved, reruns, differences), settings=_saved(options))


def _reruns(result: ClusterFit | Tuning, data: Any, options: dict[str, Any]) -> Iterator[Any]:
    if isinstance(result, Tuning):
        grid = result.critgrid.index.tolist(), result.critgrid.columns.tolist()
        options.pop("gamma", None)
        for dst in ("full", "low"):  # which a tuning does not keep
            yield clustrd_py.tuneclus(data, *grid, criterion=result.crit, dst=dst, **options)
    else:
        function = getattr(clustrd_py, result.analysis.method.function)
        yield function(data, *result.centroid.shape, **options)


def _saved(values: dict[str, Any]) -> dict[str, Setting]:
    return {name: Setting(value, "saved") for name, value in values.items() if value is not None}


def _repeated(saved: dict[str, Node], reruns: Iterator[Any], corrected: tuple[str, ...]) -> Finding:
    """The finding under the nearest of the reruns."""
    theirs, findings = dict(_numbers(saved)), []
    for rerun in reruns:
        ours = dict(_numbers(parts_of(view_of(rerun))))
        fields = (
            Comparison(name, values, ours.get(name, np.empty(0)), "decomposition").result()
            for name, values in theirs.items()
        )
        finding = Finding(
            verdict=Outcome.REPRODUCED,
            headline="The saved results stand.",
            reason="clustrd-py repeated the call, and it matches in every field.",
            fields=tuple(fields),
            not_checked={"(data)": "The data are taken as true."},
        )
        if corrected:
            caveat = f"R may give other numbers, as clustrd-py corrects {listed(list(corrected))}."
            finding = replace(finding, caveat=caveat)
        if not finding.wrong_fields:
            return finding
        findings.append(finding)
    nearest = min(findings, key=lambda finding: len(finding.wrong_fields))
    return failed(nearest, f"Repeating the call gives other {listed(nearest.wrong_fields[:5])}.")


def _numbers(fields: dict[str, Node], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The numbers of each field that has any, also those in the code for prediction."""
    for name, node in fields.items():
        if name in ("validation", "clusobjbest"):
            yield from _numbers(parts_of(node), f"{name}$")
        elif name not in _NOT_RESULTS and not name.startswith("@"):
            pending, found = [node.attributes.get("predvars", node)], []
            while pending:
                part = pending.pop()
                if part.type in ("list", "language"):
                    pending += reversed(part.value)
                elif name == "critgrid":  # which is text
                    texts = np.array([float(text or "nan") for text in part.text("levels")])
                    found.append(texts[part.value - 1])
                elif part.type in ("double", "integer", "logical"):
                    found.append(part.value + 0.0)
            if found:
                yield prefix + name, np.concatenate(found)
