"""Whether the call of an ``mvr`` describes the fit. R prints it, and ``update`` runs it.

Only constants are checked: a variable may have changed between the fit and the saving.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from clustrd_py import ClustrdError
from clustrd_py.pls.algorithms.methods import PCR_METHODS
from clustrd_py.pls.fitting import FUNCTIONS
from clustrd_py.pls.formula.terms import expand
from clustrd_py.rbase.syntax import Call, Symbol, is_call_of, operation
from clustrd_py.rfiles.fits.regression.read import SavedModel
from clustrd_py.rfiles.fits.regression.scope import Scope
from clustrd_py.rfiles.fits.regression.sources import formula_of_names
from parity.comparing.verdicts import FieldResult, Verdict

_CONSTANTS = Scope(None, None, {})
_DEFAULTS = {"scale": False, "center": True}


def call_results(saved: SavedModel) -> Iterator[FieldResult]:
    """One for each argument that the fit contradicts, or that the file cannot settle."""
    function = saved.call.function
    if isinstance(function, Symbol | Call) and saved.call.function_name not in FUNCTIONS:
        yield FieldResult("call", Verdict.UNCHECKED, detail="It calls no function of pls.")
        return
    yield from _formula(saved)
    if (saved.call.function_name, saved.method in PCR_METHODS) in (("plsr", True), ("pcr", False)):
        yield _fault("call", f"The call is of {function}, but the method is {saved.method}.")
    for name in ("ncomp", "method", "scale", "center"):
        if name not in saved.given and name not in _DEFAULTS:
            continue
        code = saved.given.get(name, _DEFAULTS.get(name))
        try:
            fact = _contradiction(saved, name, _CONSTANTS.value(code))
        except (LookupError, TypeError, ValueError):
            yield _unchecked(name, f"{code} is no constant, so the fit's own value is taken.")
            continue
        if fact:
            said = operation("=", [Symbol(name), code])
            yield _fault(f"call${name}", f"The call means {str(said)[:80]}, but {fact}.")
    for name in sorted(saved.given.keys() & {"data", "subset"}):
        yield _unchecked(name, "It was not evaluated. The audit uses the rows that the fit names.")


def segment_results(saved: SavedModel) -> Iterator[FieldResult]:
    """``summary`` prints the segments' type. ``crossval`` replaces them and keeps the call."""
    if not (validation := saved.arrays.get("validation")) or not validation["segments"]:
        return
    segments, kind = validation["segments"], validation["segment_type"]
    count, longest = len(segments), max(map(len, segments))
    if (method := str(saved.fields["validation"].get("method", "CV"))) != "CV":
        yield _fault("validation$method", f'validation$method is {method!r}; R writes only "CV".')
    # With nrep, R says so of whole blocks of replicates.
    blocks = all(
        len(rows) == longest and np.array_equal(rows, rows[:1] + np.arange(longest))
        for rows in segments
    )
    if kind == "leave-one-out" and not blocks:
        detail = f"The {count} segments are labelled leave-one-out, but hold up to {longest} rows."
        yield _fault("validation$segments", detail)
    steps = np.unique(np.concatenate([np.diff(rows) for rows in segments]))
    if not np.isin(steps, {"consecutive": [1], "interleaved": [1, count]}.get(kind, steps)).all():
        detail = f"The segments are not {kind}, as they are labelled, unless within strata."
        yield FieldResult("type of the segments", Verdict.UNCHECKED, detail=detail)
    asked, number = saved.given.get("validation"), saved.given.get("segments")
    if isinstance(asked, str) and (
        (asked.startswith("L") and longest > 1)
        or (asked.startswith("C") and isinstance(number, int | float) and number != count)
    ):
        yield _unchecked(
            "validation",
            f"The call asks for other segments than the {count} saved. crossval() leaves a call "
            "so, and so does an edit.",
        )


def _contradiction(saved: SavedModel, name: str, value: Any) -> str:
    """What in the fit contradicts this value of an argument, or "" if nothing does."""
    if name == "method":
        agrees = not isinstance(value, str) or saved.method.startswith(value)
        return "" if agrees else f"the method is {saved.method}"
    if name == "center":  # without the field, the call and the numbers decide the release
        centred = saved.fields.get("center", value is True)
        return "" if centred == (value is True) else _the_fit_is("centred", centred)
    if name == "ncomp":
        ncomp, validated = saved.options["ncomp"], saved.arrays.get("validation")
        longest = max(map(len, validated["segments"]), default=0) if validated else 0
        # Validation lowers it to what the smallest training set allows.
        lowered = longest and ncomp >= len(saved.arrays["fitted_values"]) - longest - 1
        asked = int(np.ravel(value)[0])
        return "" if asked == ncomp or (lowered and asked > ncomp) else f"the fit has {ncomp}"
    scale = saved.arrays.get("scale")
    if value is None or isinstance(value, bool | str):
        agrees = (value is True) == (scale is not None)
        return "" if agrees else _the_fit_is("scaled", scale is not None)
    agrees = scale is not None and np.allclose(np.ravel(value), scale, rtol=1e-12, atol=0)
    return "" if agrees else "the fit has another scale"


def _the_fit_is(state: str, holds: bool) -> str:
    return f"the fit is {state}" if holds else f"the fit is not {state}"


def _formula(saved: SavedModel) -> Iterator[FieldResult]:
    code = saved.given.get("formula")
    if not (is_call_of(code, "~") and len(code.arguments) == 2):
        yield _unchecked("formula", "It is not written out, so the fit's terms are taken.")
        return
    try:
        called, fitted = (_terms(formula, saved) for formula in (code, saved.terms))
    except ClustrdError:
        yield _unchecked("formula", "We cannot expand it, so the fit's terms are taken.")
        return
    agrees = called == fitted
    if _has_dot(code):
        agrees = called <= fitted or _dot_changes_others(code)
        yield _unchecked("formula's dot", "It is taken to stand for the fit's other terms.")
    if not agrees or str(code.arguments[0]) != str(saved.terms.arguments[0]):
        detail = f"The call has {str(code)[:80]}, but the fit is of {str(saved.terms)[:80]}."
        yield _fault("call$formula", detail)


def _has_dot(code: Any) -> bool:
    parts = code.walk() if isinstance(code, Call) else [code]
    return any(isinstance(part, Symbol) and part.name == "." for part in parts)


def _dot_changes_others(formula: Call) -> bool:
    """Mostly a dot only adds terms. Nested or taken away, it alters those that are written out."""
    return any(
        (is_call_of(part, "/", "%in%") and _has_dot(part))
        or (is_call_of(part, "-") and any(map(_has_dot, part.arguments[-1:])))
        for part in formula.walk()
    )


def _terms(formula: Call, saved: SavedModel) -> set[frozenset[Any]]:
    """The formula's terms, without the one that R takes out for ``Y.add``."""
    plan = expand(formula_of_names(formula), ())
    added = frozenset([str(saved.given.get("Y_add", "")).strip('`"')])
    names = [getattr(variable, "name", variable) for variable in plan.variables]
    return {frozenset(names[at] for at in term) for term in plan.terms} - {added}


def _fault(name: str, detail: str) -> FieldResult:
    return FieldResult(name, Verdict.DIFFERENT, detail=detail)


def _unchecked(argument: str, detail: str) -> FieldResult:
    return FieldResult(f"call${argument}", Verdict.UNCHECKED, detail=detail)
