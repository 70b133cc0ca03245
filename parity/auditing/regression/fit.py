"""The audit of an ``mvr`` model: fit it again on its own rows and segments, and compare."""

from dataclasses import replace
from typing import Any

import numpy as np

from clustrd_py import pls
from clustrd_py.pls.formula.frame import Frame
from clustrd_py.releases.history import Release
from clustrd_py.remedies import in_python, named, option
from clustrd_py.rfiles.fits.fields import Unsupported
from clustrd_py.rfiles.fits.regression.contrasts import inaccurate_in
from clustrd_py.rfiles.fits.regression.read import SavedModel
from parity.auditing.evidence import Comparison, failure, suspect_rows
from parity.auditing.impact import stand
from parity.auditing.regression import changes, held_out, identities, verdicts
from parity.auditing.regression.call import call_results, segment_results
from parity.auditing.regression.fields import comparisons, paired_with_refit, saved_fields
from parity.auditing.regression.folds import unusable_segments
from parity.auditing.regression.names import model_names
from parity.auditing.regression.refits import RepeatedModel, refits, relearns
from parity.auditing.regression.releases import under_releases
from parity.auditing.regression.terms import predvars_results
from parity.auditing.request import Request
from parity.auditing.sides import TooLarge, Unconfirmed
from parity.comparing.pair import Pair
from parity.comparing.verdicts import FieldResult, Verdict, differences_in
from parity.reports.audit.findings import (
    Finding,
    Outcome,
    Setting,
    failed,
    rows_taken_as_true,
    why_not_checked,
)
from parity.reports.summary import listed

# Up to here, our copy of R's inaccurate contrasts is within 1e-8 of them.
_MOST_LEVELS_REPEATED = 28
_EXCUSED = (Verdict.KNOWN, Verdict.ILL_DETERMINED)
_PLOTTED = ("coefficients", "fitted.values", "validation$pred")
# A reader would be misled if these were false, so the headline names them.
_DOUBTS = ("call$validation", "type of the segments")


def audit_model(saved: SavedModel, request: Request) -> Finding:
    """The numbers, and then what the object says of how they were made."""
    finding = under_releases(saved, request.release, lambda x: _of_numbers(saved, request, x))
    claims = [*call_results(saved), *segment_results(saved), *predvars_results(saved)]
    left = {r.name: r.detail for r in claims if r.verdict is Verdict.UNCHECKED}
    finding = replace(finding, not_checked={**finding.not_checked, **left})
    if false := [r for r in claims if r.verdict is Verdict.DIFFERENT]:
        finding = replace(finding, fields=(*finding.fields, *false))
        if finding.verdict is not Outcome.FAILS:
            return failed(finding, " ".join(r.detail for r in false))
    elif doubts := [left[name] for name in _DOUBTS if name in left]:
        verdict = Outcome.CONSISTENT if finding.verdict.holds else finding.verdict
        return replace(finding, verdict=verdict, caveat=" ".join([finding.caveat, *doubts]).strip())
    return finding


def _of_numbers(saved: SavedModel, request: Request, release: Release) -> Finding:
    model = saved.restored(validated=not unusable_segments(saved))
    checks = list(identities.among_fields(saved, model.training.Y))
    finding = Finding(
        verdict=Outcome.REPRODUCED,
        headline=stand(changes.results_of(bool(saved.arrays.get("validation")))),
        reason="The refit matches in every field.",
        settings=_settings(saved, model),
        fields=(*model_names(saved), *(check.result() for check in checks)),
        notes=tuple(
            f"{named(name)} does not apply to this fit." for name in request.unused_by("mvr")
        ),
    )
    try:
        origin = saved.source.origin
    except Unsupported as error:
        finding = _with_plots(finding, checks)
        return _failed(finding, model, checks) or _unchecked(finding, why_not_checked(error))
    if request.own_digits and saved.data is not None:
        origin = "the file's rows, with the fit's own copy where the file has fewer digits"
    segments = ", with the saved cross-validation segments" if model.validation else ""
    rows = f"The model was fitted again to {origin}{segments}."
    finding = replace(finding, notes=(rows, *finding.notes), not_checked=_not_checked(saved))

    refit, pair, had_raw_data = _nearest_refit(saved, model, release)
    if "scale" in saved.unknown and refit.scale is True:
        finding = replace(
            finding, settings={**finding.settings, "scale": Setting(True, "inferred")}
        )
    fields, lacking = comparisons(pair, model), _lacking(saved, had_raw_data)
    differing = {name: field for name, field in fields.items() if field.wrong.any()}
    if differing and saved.accurate_predictors is None and "" not in lacking:
        tied = list(identities.with_the_data(saved, model.training.predictors()))
        finding = replace(finding, fields=(*finding.fields, *(check.result() for check in tied)))
        checks += tied
    results = _results(pair, refit, differing, lacking, fails=bool(finding.wrong_fields))
    own = tuple(results.get(name) or field.result() for name, field in fields.items())
    faults = {}
    if "P14" in differences_in(own) or any(r.verdict is Verdict.ILL_DETERMINED for r in own):
        excusable = {k: fields[k] for k, r in results.items() if r.verdict in _EXCUSED}
        if not (refit.overrides or refit.relearns):
            faults = {r.name: r for r in held_out.beyond_rounding(excusable, model)}
        own = tuple(faults.get(r.name, r) for r in own)
    finding = replace(finding, fields=(*own, *finding.fields))
    shown = [*fields.values(), *checks]
    finding = _with_plots(finding, shown)
    if faulted := _failed(finding, model, shown):
        why = [fault.detail for fault in faults.values()]
        return replace(faulted, reason=" ".join([faulted.reason, *why[:1]]))
    if left := {r.name: r.detail for r in own if r.verdict is Verdict.UNCHECKED}:
        finding = replace(finding, not_checked={**left, **finding.not_checked})
        return _unchecked(finding, next(iter(left.values())))
    excused = [differing[name] for name, r in results.items() if r.verdict is not Verdict.EQUAL]
    if open_defects := differences_in(results.values()):
        moved = changes.results_moved(excused, fields, refit.in_r.whole.result)
        finding = replace(finding, open_defects=open_defects, open_results=moved)
    finding = _with_defects(finding, saved, model, refit, results)
    return _with_open_places(finding, excused) if excused else finding


def _nearest_refit(
    saved: SavedModel, model: pls.Mvr, release: Release
) -> tuple[RepeatedModel, Pair, bool]:
    """The refit that differs in the fewest fields, and whether any had the untransformed data."""
    fields, tried = saved_fields(saved), []
    for refit in refits(saved, model, release):
        pair = paired_with_refit(fields, refit.replayed, refit.in_r.whole.result, saved)
        tried.append((len(pair.different()), refit, pair))
        if not tried[-1][0]:
            break
    _, nearest, pair = min(tried, key=lambda attempt: attempt[0])
    return nearest, pair, tried[-1][1].relearns


def _results(
    pair: Pair,
    refit: RepeatedModel,
    differing: dict[str, Comparison],
    lacking: dict[str, str],
    fails: bool,
) -> dict[str, FieldResult]:
    """The verdicts on the fields that differ from the replay of R."""
    results = {
        name: field.result(Verdict.UNCHECKED, reason)
        for name, field in differing.items()
        for start, reason in lacking.items()
        if name.startswith(start)
    }
    rest = {name: field for name, field in differing.items() if name not in results}
    # A fit that contradicts itself needs the reference only to say which fields are at fault.
    if not rest or (fails and len(rest) == 1 and not refit.right.whole.result.differs_from_r):
        return results
    try:
        return results | verdicts.against_replay(pair, refit, rest)
    except Unconfirmed as reason:
        disputed = (rest.keys() & set(reason.fields)) or rest.keys()
        results |= {k: rest[k].result(Verdict.UNCHECKED, str(reason)) for k in disputed}
    others = {name: field for name, field in rest.items() if name not in disputed}
    return results | _results(pair, refit, others, {}, fails)


def _with_defects(
    finding: Finding,
    saved: SavedModel,
    model: pls.Mvr,
    refit: RepeatedModel,
    known: dict[str, FieldResult],
) -> Finding:
    """The numbers are R's. ``known`` has the verdicts on those that the replay did not give."""
    right = refit.right.whole
    pair = paired_with_refit(saved_fields(saved), right.fields, right.result, saved)
    fields = comparisons(pair, model)
    if not (changed := {name: field for name, field in fields.items() if field.wrong.any()}):
        return finding
    try:
        results = verdicts.against_right(pair, refit, changed, known)
    except Unconfirmed as reason:
        left = {field.name: f"It differs from our result. {reason}" for field in changed.values()}
        unsettled = [field.result(Verdict.UNCHECKED, str(reason)) for field in changed.values()]
        finding = replace(
            _with_results(finding, unsettled), not_checked={**left, **finding.not_checked}
        )
        would_be = changes.with_changes(finding, [*changed.values()], fields, right.result)
        if isinstance(reason, TooLarge) and would_be.verdict.holds and not known:
            caveat = f"Not checked: whether R's {listed(list(left))} is right."
            return replace(
                finding, reason=f"The refit as R makes it matches. {reason}", caveat=caveat
            )
        return _unchecked(finding, str(reason))
    finding = _with_results(finding, list(results.values()))
    if affected := [changed[name] for name, r in results.items() if r.verdict is Verdict.KNOWN]:
        finding = replace(finding, defects=differences_in(results.values()))
        return changes.with_changes(finding, affected, fields, right.result)
    return finding


def _with_open_places(finding: Finding, excused: list[Comparison]) -> Finding:
    """Where R's value could be one of many, another of them would not show."""
    why = "a defect of R or rounding leaves R's values open. Only R's other fields check them."
    left = {field.name: f"In {changes.places([field])}, {why}" for field in excused}
    finding = replace(finding, not_checked={**left, **finding.not_checked})
    if finding.verdict is Outcome.NOT_CHECKED:
        return finding
    names = [field.name for field in excused]
    which = listed(names) if len(names) <= 2 else f"{len(names)} fields"
    limit = f"Not checked in full: {changes.places(excused)} of {which}."
    if finding.verdict.holds and not finding.defects:
        reason = "The refit matches in all that the data determine. Rounding decides the rest."
        finding = replace(finding, reason=reason)
        if any(map(changes.is_material, excused)):
            finding = replace(finding, headline="All that the data determine stands.")
    verdict = Outcome.CONSISTENT if finding.verdict.holds else finding.verdict
    return replace(finding, verdict=verdict, caveat=limit)


def _with_results(finding: Finding, results: list[FieldResult]) -> Finding:
    new = {result.name: result for result in results}
    return replace(finding, fields=tuple(new.get(old.name, old) for old in finding.fields))


def _with_plots(finding: Finding, fields: list[Comparison]) -> Finding:
    wrong = [field for field in fields if field.name in finding.wrong_fields]
    shown = {c.name: c for c in [*wrong[:2], *(c for c in fields if c.name in _PLOTTED)]}
    return replace(finding, plots=tuple(filter(None, (c.plot() for c in [*shown.values()][:3]))))


def _failed(finding: Finding, model: pls.Mvr, fields: list[Comparison]) -> Finding | None:
    if not (wrong := finding.wrong_fields):
        return None
    rows = suspect_rows(field for field in fields if field.name in wrong)
    named, what = [name for name in wrong if not name.startswith("(")], "the data and the call"
    if not named:  # only identities fail, each named after the field that it gives
        named = list(dict.fromkeys(name.strip("()").partition(",")[0] for name in wrong))
        what = "the other fields and the data"
    reason = failure(named, rows, model.dimnames.row, what)
    return failed(finding, reason, rows)


def _unchecked(finding: Finding, reason: str) -> Finding:
    return replace(finding, verdict=Outcome.NOT_CHECKED, reason=reason)


def _lacking(saved: SavedModel, had_raw_data: bool) -> dict[str, str]:
    """By the start of a field's name, why it may differ for want of something outside the file."""
    advice = f"Give it with {option('data')}"
    if unknown := [f"{name} = {code}" for name, code in saved.unknown.items() if name != "scale"]:
        holder = in_python("a dict", "an R file that holds a named list")
        return {"": f"The file lacks the value of {', '.join(unknown)}. {advice} in {holder}."}
    if saved.has_parts_of_days:
        return {"": "Its dates seem to hold parts of a day, which are lost in reading them."}
    if saved.frame is not None and _hides_contrasts(saved, saved.frame):
        return {
            "": "R's contrasts for an ordered factor of so many levels are rounding error (a known "
            "defect, P58), and the file shows only a part of them."
        }
    if "validation" not in saved.given and relearns(saved) and not had_raw_data:
        lack = (
            "crossval() learned the transforms from the untransformed table, which the file lacks"
        )
        return {"validation": f"{lack}. {advice}."}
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


def _not_checked(saved: SavedModel) -> dict[str, str]:
    left = {"fit.time, nobjOrig, na.action": "They hold a timing, and describe dropped rows."}
    if saved.method == "cppls":
        left["smallNorm"] = (
            "It lists the predictors that became all but zero, which depends on the machine."
        )
    if saved.source.origin in ("its model frame", "its x"):
        left["(data)"] = rows_taken_as_true()
    return left
