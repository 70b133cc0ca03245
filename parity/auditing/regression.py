"""The audit of an ``mvr`` model: fit it again on its own rows and segments, and compare."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from clustrd_py import ClustrdError, pls
from clustrd_py.differences import in_order
from clustrd_py.pls.formula.frame import Frame
from clustrd_py.pls.restore.contrasts import inaccurate_in
from clustrd_py.rfiles.fits.fields import Unsupported
from clustrd_py.rfiles.fits.regression import SavedModel
from parity.auditing import model_fields
from parity.auditing.allowances import Allowances
from parity.auditing.evidence import Comparison, failure, suspect_rows
from parity.auditing.findings import Correction, Finding, Outcome, Setting, why_not_checked
from parity.auditing.request import Request
from parity.verdicts import FieldResult, Verdict

_LEARNS = ("msc(", "stdize(", "scale(", "poly(")
# Up to here, our copy of R's inaccurate contrasts is within 1e-8 of them.
_MOST_LEVELS_REPEATED = 28


def audit_model(saved: SavedModel, request: Request) -> Finding:
    unusable = _unusable_validation(saved)
    model = saved.restored(validated=not unusable)
    identities = model_fields.identities(saved, model)
    finding = Finding(
        verdict=Outcome.REPRODUCED,
        reason="The refit matches in every field.",
        settings=_settings(saved, model),
        notes=tuple(f"{name} does not apply to this fit." for name in request.unused_by("mvr")),
    )
    try:
        origin = saved.source.origin
    except Unsupported as error:
        finding = replace(finding, verdict=Outcome.NOT_CHECKED, reason=why_not_checked(error))
        return _judged(finding, model, identities, [c.result() for c in identities])

    attempts = []
    for refit, right in _refits(saved, model):
        attempts.append((model_fields.comparisons(saved, model, refit), refit, right))
        if not any(c.wrong.any() for c in attempts[-1][0]):
            break
    comparisons, refit, right = min(attempts, key=lambda a: sum(c.wrong.any() for c in a[0]))
    allowances = Allowances(saved, model, refit, right, _lacking(saved, attempts[-1][1]))
    results = [*map(allowances.judge, comparisons), *(c.result() for c in identities)]
    if unusable:
        results.append(
            FieldResult("validation", Verdict.KNOWN, detail=f"{unusable}: not refitted.")
        )
    settings = dict(finding.settings)
    if "scale" in saved.unknown and refit.call.arguments.get("scale") is True:
        settings["scale"] = Setting(True, "inferred")
    rows = f"The rows are those of {origin}"
    finding = replace(
        finding,
        settings=settings,
        notes=(
            f"{rows}{', and the segments the saved ones' * bool(model.validation)}.",
            *finding.notes,
        ),
        not_checked=_not_checked(saved, results),
    )
    finding = _judged(finding, model, [*comparisons, *identities], results)
    return _with_correction(finding, saved, model, right) if finding.defects else finding


def _judged(
    finding: Finding, model: pls.Mvr, comparisons: list[Comparison], results: list[FieldResult]
) -> Finding:
    finding = replace(finding, fields=tuple(results))
    wrong = [c for c in comparisons if c.name in finding.wrong_fields]
    usual = [
        c for c in comparisons if c.name in ("coefficients", "fitted.values", "validation$pred")
    ]
    shown = {c.name: c for c in [*wrong[:2], *usual]}
    plots = tuple(filter(None, (c.plot() for c in list(shown.values())[:3])))
    finding, verdicts = replace(finding, plots=plots), {result.verdict for result in results}
    if wrong:
        rows = suspect_rows(wrong)
        reason = failure(finding.wrong_fields, rows, model._names.row, "the data and the call")
        return replace(
            finding, verdict=Outcome.FAILS, reason=reason, rows=tuple(r + 1 for r in rows)
        )
    if known := [result for result in results if result.verdict is Verdict.KNOWN]:
        ids = in_order(id_ for r in known for id_ in r.detail.partition(":")[0].split(", "))
        fields = ", ".join(result.name for result in known)
        reason = f"Because of {' and '.join(ids)}, R gets these fields wrong: {fields}."
        return replace(finding, verdict=Outcome.DEFECT, reason=reason, defects=ids)
    if Verdict.UNCHECKED in verdicts:
        reason = next(r.detail for r in results if r.verdict is Verdict.UNCHECKED)
        return replace(finding, verdict=Outcome.NOT_CHECKED, reason=reason)
    if Verdict.ILL_DETERMINED in verdicts:
        reason = "The refit matches in all that the data determine. Rounding decides the rest."
        return replace(finding, verdict=Outcome.CONSISTENT, reason=reason)
    return finding


def _unusable_validation(saved: SavedModel) -> str:
    """The defect, if any, by which R validated something other than the model's rows."""
    validation, n = saved.arrays.get("validation"), len(saved.arrays["fitted_values"])
    if not validation or not validation["segments"]:
        return ""
    if len(validation["pred"]) < n and saved.method.startswith("nipals"):
        return "P7"
    listed = np.concatenate(validation["segments"])
    if validation["segment_type"] != "user supplied" or len(validation["pred"]) != n:
        return ""
    left_out = validation["pred"][np.setdiff1d(np.arange(n), listed)]
    faulty = len(left_out) or len(listed) > n
    return (
        "P24"
        if faulty and np.isin(listed, range(n)).all() and not np.nan_to_num(left_out).any()
        else ""
    )


def _refits(saved: SavedModel, model: pls.Mvr) -> Iterator[tuple[pls.Mvr, pls.Mvr]]:
    """Each way that the call may have been meant: with R's numbers, and with the right ones."""
    arguments = model_fields.refit_arguments(saved, model)
    variants = [arguments] + [arguments | {"scale": True}] * ("scale" in saved.unknown)
    accurate = {}
    if saved.accurate_predictors is not None:
        accurate = {"data": arguments["data"] | {"X": saved.accurate_predictors}}
    for variant in variants:
        yield pls.mvr(**variant, as_r=True), pls.mvr(**variant | accurate)
    if model.validation is None or not _relearns(saved):
        return
    try:  # crossval() learns the transforms in each fold, from the data as they were
        plain = saved.raw_arguments() | saved.options | {"method": saved.method}
        segments, jackknife = model.validation.segments, arguments["jackknife"]
        for variant in variants:
            options = plain | {"scale": variant.get("scale", False)}
            in_r, right = (pls.mvr(**options, as_r=as_r) for as_r in (True, False))
            yield (
                pls.crossval(in_r, segments, jackknife=jackknife),
                pls.crossval(right, segments, jackknife=jackknife),
            )
    except ClustrdError:
        return


def _relearns(saved: SavedModel) -> bool:
    return any(word in str(saved.terms) for word in _LEARNS)


def _lacking(saved: SavedModel, last_tried: pls.Mvr) -> dict[str, str]:
    """By the start of a field's name, why it may differ for want of something outside the file."""
    advice = "Give it with --data, or data= in Python"
    if unknown := [f"{name} = {code}" for name, code in saved.unknown.items() if name != "scale"]:
        return {"": f"The file lacks the value of {', '.join(unknown)}. {advice}, in a list."}
    if saved.frame is not None and _hides_contrasts(saved, saved.frame):
        return {"": "R's contrasts are rounding error (P58), which the file shows only in part."}
    had_raw_data = last_tried.call.arguments["formula"] != model_fields.OF_MATRICES
    if "validation" not in saved.given and _relearns(saved) and not had_raw_data:
        lack = (
            "crossval() learned the transforms from the untransformed table, which the file lacks"
        )
        return {"validation$": f"{lack}. {advice}."}
    return {}


def _hides_contrasts(saved: SavedModel, frame: Frame) -> bool:
    """Whether the refit needs each of R's contrasts, more exactly than the file gives them.

    Most fits depend only on the space that they span, and on the few directions that R saved.
    """
    codings, terms = frame.design.codings, frame.design.plan.terms
    many = {v for v in inaccurate_in(frame) if codings[v].count(True) > _MOST_LEVELS_REPEATED}
    return bool(many) and (
        any(len(term) > 1 and many & set(term) for term in terms)
        or bool({"scale", "lower", "upper", "trunc_pow"} & saved.options.keys())
        or "coefficients" in (saved.arrays.get("validation") or {})
    )


def _settings(saved: SavedModel, model: pls.Mvr) -> dict[str, Setting]:
    shown: dict[str, Any] = {"call": str(saved.call)[:400], "method": saved.method}
    for name, value in ({"center": True, "scale": False} | saved.options).items():
        if name not in ("x", "y"):
            shown[name] = value if np.isscalar(value) else f"{np.size(value)} values"
    if model.validation is not None:
        shown["validation"] = (
            f"{len(model.validation.segments)} {model.validation.segments.type} segments"
        )
    return {name: Setting(value, "saved") for name, value in shown.items()}


def _not_checked(saved: SavedModel, results: list[FieldResult]) -> dict[str, str]:
    left = {r.name: r.detail for r in results if r.verdict is Verdict.UNCHECKED}
    left["fit.time, nobjOrig"] = "A timing, and a count of rows that the model did not keep."
    if saved.method == "cppls":
        left["smallNorm"] = (
            "It lists the predictors that fell to rounding error, as rounding decides."
        )
    if saved.source.origin in ("its model frame", "its x"):
        left["(data)"] = "The rows in the file are taken as true. Give the data to check them."
    return left


def _with_correction(
    finding: Finding, saved: SavedModel, model: pls.Mvr, right: pls.Mvr
) -> Finding:
    if model.validation is None and "validation" in saved.arrays:
        right = (
            pls.crossval(right, min(10, right.nobj), seed=1)
            if right.ncomp < 0.8 * right.nobj - 1
            else right
        )
    against = {c.name: c for c in model_fields.comparisons(saved, model, right)}
    changes = {name: c.errors.max() for name, c in against.items() if c.wrong.any()}
    said = "The coefficients, and so all predictions, are right."
    if "coefficients" in changes:
        said = "R's coefficients are not all numbers."
        if np.isfinite(changes["coefficients"]):
            share = 100 * changes["coefficients"]
            said = f"R's coefficients are off by up to {share:.3g}% of their scale."
    figures = {"RMSEP, training": (saved.arrays["residuals"], right.residuals.to_numpy())}
    rmsep = {
        k: [np.sqrt(np.nanmean(r[:, :, -1] ** 2, axis=0)) for r in x] for k, x in figures.items()
    }
    if right.validation is not None:
        presses = saved.arrays["validation"]["PRESS"], right.validation.PRESS.to_numpy()
        rmsep["RMSEP, cross-validated"] = [np.sqrt(press[:, -1] / right.nobj) for press in presses]
    shown = {f"{k}, {right.ncomp} comps": (_listed(a), _listed(b)) for k, (a, b) in rmsep.items()}
    for name in list(changes)[:6]:
        at = np.unravel_index(against[name].errors.argmax(), against[name].saved.shape)
        if against[name].saved.shape == against[name].recomputed.shape:
            values = against[name].saved[at], against[name].recomputed[at]
            shown[f"{name}[{', '.join(str(i + 1) for i in at)}]"] = (
                f"{values[0]:.6g}",
                f"{values[1]:.6g}",
            )
    return replace(finding, correction=Correction(said, shown, right))


def _listed(values: Any) -> str:
    return ", ".join(f"{value:.5g}" for value in values[:6]) + ", ..." * (len(values) > 6)
