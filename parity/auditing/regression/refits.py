"""The call that a saved ``mvr`` came from, made again: as R makes it, and without R's defects."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from clustrd_py import ClustrdError, pls
from clustrd_py.releases.history import Release
from clustrd_py.rfiles.fits.regression.read import SavedModel
from parity.auditing.evidence import bare
from parity.auditing.regression import folds
from parity.auditing.regression.fields import depends_on_predictors
from parity.auditing.regression.releases import centres_folds
from parity.auditing.sides import Side
from parity.calls.call import Call, call
from parity.comparing.fields import Fields
from parity.references.expected import Defect, Part
from parity.suite.lookup import resolve

_LEARNS = ("msc(", "stdize(", "scale(", "poly(")
_OF_VALIDATION = ("validation", "segments", "jackknife")
_HAVE_REPLAYS = ("cppls", "nipalspls", "nipalspc")


@dataclass(frozen=True)
class Sides:
    """A call with its validation, and without it for when only the model is in question."""

    whole: Side
    model: Side

    def for_fields(self, names: Any) -> Side:
        return self.whole if any(name.startswith("validation") for name in names) else self.model


@dataclass(frozen=True)
class RepeatedModel:
    """A saved model's call, fitted again as R does it (``in_r``) and without defects (``right``).

    ``overrides`` holds the fields in which the audit repeats a defect that the port cannot.
    ``shown`` are the defects that the file shows, and the corrected call does not.
    """

    in_r: Sides
    right: Sides
    scale: Any
    overrides: Fields
    shown: tuple[Defect, ...] = ()
    relearns: bool = False

    @cached_property
    def replayed(self) -> Fields:
        fields, model = self.in_r.whole.fields | self.overrides, self.in_r.whole.result
        if model.method.startswith("nipals"):  # R fits every response as it does the first [P1]
            fitted, means = model.fitted_values.to_numpy(), model.Ymeans.to_numpy()[:, None]
            fitted = fitted[:, :1] - means[0] + means
            fields |= {"fitted_values": bare(fitted)}
            fields |= {"residuals": bare(model.training.Y[..., None] - fitted)}
        return fields


def refits(saved: SavedModel, model: pls.Mvr, release: Release) -> Iterator[RepeatedModel]:
    """Each way that the call may have been meant."""
    rows = model.training.rows()
    data = {"X": model.training.predictors(), "Y": rows.Y}
    arguments = {"formula": "Y ~ X", "data": data, "method": saved.method} | _asked(saved, release)
    arguments |= {} if rows.Y_add is None else {"Y_add": rows.Y_add}
    arguments |= {} if rows.weights is None else {"weights": rows.weights}
    scales = [arguments.get("scale", False)]
    if "scale" in saved.unknown:
        scales.append(True)
    for scale in scales:
        yield _of_matrices(saved, model, arguments | {"scale": scale}, release)
    if model.validation is None or not relearns(saved):
        return
    try:  # crossval() learns the transforms in each fold, from the data as they were
        plain = saved.raw_arguments() | _asked(saved, release) | {"method": saved.method}
        segments = list(model.validation.segments)
        for scale in scales:
            in_r = right = _crossvalidated(saved, plain | {"scale": scale}, segments)
            if replay := _replay(saved, release):
                in_r = _crossvalidated(saved, plain | {"scale": scale} | replay, segments)
            if right.whole.fields and in_r.whole.fields:
                shown = tuple(_of_release(saved, release, by_crossval=True))
                yield RepeatedModel(in_r, right, scale, {}, shown, relearns=True)
    except ClustrdError:
        return


def relearns(saved: SavedModel) -> bool:
    """Whether the formula has a transform that ``crossval`` learns afresh in each fold."""
    return any(word in str(saved.terms) for word in _LEARNS)


def _asked(saved: SavedModel, release: Release) -> dict[str, Any]:
    """The options of the right fit. One that has converged needs no limit on its steps."""
    options = saved.options | ({"center": False} if saved.ignores_center else {})
    if saved.method == "oscorespls" and release.has("no step limit"):
        options.pop("maxit", None)
    return options


def _replay(saved: SavedModel, release: Release) -> dict[str, str]:
    """The argument that gives R's numbers, if they can differ from the right ones."""
    is_old = release.has("always centres") or centres_folds(saved, release)
    return {"as_r": release.name} if is_old or saved.method in _HAVE_REPLAYS else {}


def _of_release(saved: SavedModel, release: Release, by_crossval: bool = False) -> Iterator[Defect]:
    """The defects of an older release. They explain only fields that equal its replay."""
    everything = [*depends_on_predictors(), "Ymeans"]
    if saved.ignores_center:
        yield Defect("P69", dict.fromkeys(everything, True))
    if centres_folds(saved, release) and not by_crossval:
        yield Defect("P68", {"validation": True})
    centres = "center" not in saved.options or centres_folds(saved, release)
    if saved.method == "cppls" and release.has("uncentred responses") and centres:
        whole = saved.arrays["fitted_values"].shape[1] > 1 or "weights" in saved.options
        reached = everything if whole else ["Yscores", "canonical_correlations"]
        yield Defect("P67", dict.fromkeys(reached, True))


def _crossvalidated(saved: SavedModel, arguments: dict[str, Any], segments: list[Any]) -> Sides:
    fit = call("mvr", **arguments)
    whole = fit.then("crossval", segments, jackknife=_keeps_folds(saved))
    return _sides(whole, fit, as_r="as_r" in arguments)


def _of_matrices(
    saved: SavedModel, model: pls.Mvr, arguments: dict[str, Any], release: Release
) -> RepeatedModel:
    validation, overrides, differences = _validation(saved, model, arguments, release)
    shown = [Defect(difference, {"validation": Part.WHOLE}) for difference in differences]
    shown += _of_release(saved, release)
    fit, whole = call("mvr", **arguments), call("mvr", **arguments | validation)
    in_r = right = _sides(whole if validation else fit, fit)
    if replay := _replay(saved, release):
        fit = call("mvr", **arguments | replay)
        whole = call("mvr", **arguments | replay | validation)
        in_r = _sides(whole if validation else fit, fit, as_r=True)
    if saved.accurate_predictors is not None:
        shown.append(Defect("P58", dict.fromkeys(depends_on_predictors(), True)))
        accurate = arguments | {"data": arguments["data"] | {"X": saved.accurate_predictors}}
        table = model.call.arguments
        if "data" in table and not arguments.keys() & {"Y_add", "weights"}:
            # The reference then makes the contrasts for itself.
            accurate |= {k: table[k] for k in ("formula", "data", "subset") if k in table}
        right = _sides(call("mvr", **accurate | validation), call("mvr", **accurate))
    return RepeatedModel(in_r, right, arguments["scale"], overrides, tuple(shown))


def _validation(
    saved: SavedModel, model: pls.Mvr, arguments: dict[str, Any], release: Release
) -> tuple[dict[str, Any], Fields, list[str]]:
    """The arguments of a sound validation, R's own fields if it is not sound, and why."""
    if not saved.arrays.get("validation"):
        return {}, {}, []
    X, Y = arguments["data"].values()
    rows, unusable = folds.validated_rows(saved, X, Y), folds.unusable_segments(saved)
    checked = model.validation  # None if the segments are unusable
    segments = list(checked.segments) if checked else folds.mended_segments(saved, rows)
    sound = dict(zip(_OF_VALIDATION, ("CV", segments, _keeps_folds(saved)), strict=True))
    by_crossval = "validation" not in saved.given
    names_no_method = str(saved.call.function).endswith("pcr") and "method" not in saved.given
    by_svd = saved.method == "nipalspc" and by_crossval and names_no_method
    differences = [unusable] if unusable else []
    if by_svd:  # R's crossval() then fits the folds by pcr's default method
        differences.append("P8")
    if not differences and not (np.isnan(X).any() or np.isnan(Y).any()):
        return sound, {}, differences
    if by_svd:
        arguments = {k: v for k, v in arguments.items() if k not in ("maxiter", "tol")}
        arguments["method"] = "svdpc"
    if centres_folds(saved, release):
        arguments = arguments | {"center": True}
    held = saved.arrays["validation"]["segments"]
    fields = folds.as_r_validates(arguments, rows, held, release.name)
    return (
        sound,
        {f"validation.{name}": bare(values) for name, values in fields.items()},
        differences,
    )


def _keeps_folds(saved: SavedModel) -> bool:
    return "coefficients" in saved.arrays["validation"]


def _sides(whole: Call, fit: Call, *, as_r: bool = False) -> Sides:
    side = Side(resolve(whole), as_r)
    return Sides(side, side if whole is fit else replace(side, step=resolve(fit)))
