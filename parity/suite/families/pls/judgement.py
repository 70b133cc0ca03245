"""What may differ between two right results: signs, choices that nothing fixes, and rounding."""

from dataclasses import replace
from typing import Any

import numpy as np

from parity.comparing.tolerances import TOLERANCES
from parity.extend import Array, CallPair, Defect, Step
from parity.references.expected import NoReference, Refusal
from parity.references.pls.algorithms import Fitted
from parity.references.pls.canonical import is_powered
from parity.references.pls.results import GROUP_OF, Result, within_reach
from parity.suite.families.pls import scales
from parity.suite.families.pls.declared import SIGNED_FIELDS

# The kinds of the reference's quantities that change sign with their component.
_SIGNED_KINDS = ("scores", "loadings", "weights", "projection", "Yscores", "Yloadings", "mixes")
_ITERATIVE = ("oscorespls", "nipalspls", "nipalspc")
# The defects by which R loses a late component altogether.
_BREAKDOWNS = ("P14", "P15", "P55", "P61")
_OF_COMPONENTS = (*_SIGNED_KINDS, "shares", "tests")


def align(pair: CallPair) -> None:
    try:
        with within_reach(), np.errstate(all="ignore"):
            result: Any = pair.reference.results[pair.step]
            _align(pair, result)
    except (Refusal, NoReference):  # all that is known then is that signs can differ
        pair.flip("scores", dict.fromkeys(SIGNED_FIELDS, 1))


def align_model(pair: CallPair) -> None:
    if "model.frame".startswith(str(pair.step.arguments.get("method")).replace("_", ".")):
        pair.ours, pair.theirs = _by_variable(pair.ours), _by_variable(pair.theirs)
    align(pair)


def align_printed(pair: CallPair) -> None:
    """Before 2.8-2, R leaves a space before the comma in its first sentence."""
    if (words := pair.theirs.get("value")) and words.is_text and "," in words.values.tolist():
        joined = " ".join(words.values.tolist()).replace(" , fitted", ", fitted").split(" ")
        pair.theirs["value"] = replace(words, values=np.array(joined, words.values.dtype))


def _by_variable(fields: dict[str, Array]) -> dict[str, Array]:
    """R's model frame as ``views.model_frame`` gives ours: no attributes, a field a variable."""
    found = {}
    for name, array in fields.items():
        if name == "value" and array.values.ndim == 2:  # all its variables are vectors of numbers
            rows, columns = array.names
            for column, values in zip(columns or (), array.values.T, strict=True):
                found[column] = replace(array, values=values, names=(rows,))
        elif name.startswith("value[") and name.endswith("]"):
            found[name.removeprefix("value[")[:-1]] = array
        elif not name.startswith(("value[", "value@")):
            found[name] = array
    return {name.replace(".", "_"): array for name, array in found.items()}


def explain(pair: CallPair) -> None:
    """R's own answer can show that the failure of a late component has reached earlier ones."""
    result: Any = pair.reference.results[pair.step]
    model = result.model
    if model is result and model.method == "cppls":
        _explain_projection(pair, model)
    if model is not None and model.method in ("widekernelpls", "oscorespls"):
        _explain_gaps(pair, result, model)


def _explain_projection(pair: CallPair, model: Fitted) -> None:
    """P'W is triangular, unless a late weight is rounding error. R inverts it whole."""
    difference = next(
        (difference for difference in ("P57", "P61") if difference in model.fit.found.arises), None
    )
    fields = [pair.theirs.get(name) for name in ("loading_weights", "loadings", "projection")]
    if difference is None or not all(fields):
        return
    W, P, R = (field.values for field in fields if field)
    misfit = np.abs(R @ np.triu(P.T @ W) - W).max(axis=0)
    if (mixed := misfit > TOLERANCES["regression"].limit).any():
        reach = {"projection": np.maximum.accumulate(mixed)[None]}
        pair.r_is_wrong(
            Defect(difference, reach), "R's projection does not follow from its own weights."
        )


def _explain_gaps(pair: CallPair, result: Result, model: Fitted) -> None:
    """Two methods get all model sizes from one product, so a late NaN spreads to them all."""
    gaps = {
        name: np.isnan(theirs.values)
        for name, quantity in result.quantities.items()
        if quantity.kind in GROUP_OF and (theirs := pair.theirs.get(name)) and not theirs.is_text
    }
    for name in ("val", "SSE"):  # R's training errors skip what is NaN, and so come to nothing
        if name in gaps and (gaps[name] | np.isin(pair.theirs[name].values, (0, 1))).any():
            gaps[name] = gaps[name] | (result.quantities[name].of_model > 0)
    if reach := {name: cells for name, cells in gaps.items() if cells.any()}:
        lost = (
            defect.id
            for defect in model.fit_defects
            if np.isinf(defect.caps.get("components", 0)).any()
        )
        if difference := next(
            (difference for difference in lost if difference in _BREAKDOWNS), None
        ):
            pair.r_is_wrong(
                Defect(difference, reach), "R gives NaN, also for the sizes before it fails."
            )


def reruns(step: Step) -> int:
    """Where the objective of a power is flat, only some last bits send the search another way."""
    return 12 if {"lower", "upper"} & step.arguments.keys() else 3


def _align(pair: CallPair, result: Result) -> None:
    model, quantities = result.model, result.quantities
    scales.set_scales(pair, quantities)
    if model is None:
        return
    _set_tolerances(pair, result, model)
    if not _has_sign_rule(model):
        signed = [name for name, quantity in quantities.items() if quantity.kind in _SIGNED_KINDS]
        if signed:
            by = next((name for name in ("scores", "train", "test") if name in signed), signed[0])
            pair.flip(by, dict.fromkeys(signed, 1))
    if result is model:
        _leave_open(pair, model)
    if pair.different():
        scales.allow_for_conditioning(pair, quantities, model)


def _set_tolerances(pair: CallPair, result: Result, model: Fitted) -> None:
    kinds = {name: quantity.kind for name, quantity in result.quantities.items()}
    pair.tolerate([name for name in kinds if kinds[name] in _OF_COMPONENTS], "decomposition")
    if model.ncomp > 10 or model.method in _ITERATIVE:
        pair.tolerate("*", "many components")
    if model.method == "cppls" and len(model.fit.Ymeans) > 1:
        pair.tolerate("*", "decomposition")  # its weights are canonical vectors
    if model.method == "widekernelpls":
        pair.tolerate("*", "drifting")
    if model.method == "cppls" and is_powered(**model.fit.recipe.options):
        pair.tolerate("*", "power search")
    pair.tolerate("nits", "step counts")


def _has_sign_rule(model: Fitted) -> bool:
    """Other signs come from LAPACK, and may change with its build."""
    one, method = len(model.fit.Ymeans) == 1, model.method
    return method in (*_ITERATIVE, "widekernelpls") or (one and method in ("kernelpls", "simpls"))


def _leave_open(pair: CallPair, model: Any) -> None:
    extras = model.fit.found.extras
    if (means := pair.theirs.get("Xmeans")) and means.values.shape[:-1] == (1,):
        # Older releases keep weighted means as a matrix of one row.
        pair.theirs["Xmeans"] = replace(means, values=means.values[0], names=means.names[1:])
    if "nobjOrig" not in pair.theirs and hasattr(model, "frame") and model.frame.table.is_list:
        pair.ours.pop("nobjOrig", None)  # R does not count the rows of a list
    ours, theirs = pair.ours.get("A"), pair.theirs.get("A")
    if ours and theirs and ours.values.shape == theirs.values.shape == extras["A"].shape:
        # Where one candidate is a mix of the others, many mixes give the same weights.
        mixes = ours.values.copy()
        for a, idle in extras["idle_mixes"].items():
            missed = np.nan_to_num(theirs.values[:, a] - mixes[:, a])
            mixes[:, a] += idle @ np.linalg.lstsq(idle, missed)[0]
        # At a power near 1 a share can overflow, to infinity or to NaN.
        overflowed = ~np.isfinite(ours.values) & np.isinf(theirs.values)
        pair.ours["A"] = ours.with_values(np.where(overflowed, theirs.values, mixes))
    for side in (pair.ours, pair.theirs):
        if (listed := side.get("smallNorm")) and not listed.is_text and extras.get("near_X_tol"):
            sure = listed.values[~np.isin(listed.values, extras["near_X_tol"])]
            side["smallNorm"] = replace(listed, values=sure, names=(None,))
