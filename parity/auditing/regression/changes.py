"""What R's defects do to the results of an ``mvr``, and where they leave it unchecked."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from clustrd_py import pls
from parity.auditing.evidence import Comparison
from parity.auditing.impact import MATERIAL, change, weighed
from parity.auditing.regression.fields import component_axis, spreads
from parity.comparing.tolerances import TOLERANCES
from parity.reports.audit.findings import Correction, Finding

_ERRORS = "cross-validated errors"
_RESULTS = {
    "coefficients": "coefficients",
    "residuals": "predictions",
    "validation$PRESS": _ERRORS,
    "validation$adj": _ERRORS,
    "validation$pred": "cross-validated predictions",
    "validation$coefficients": "jackknife's coefficients",
    "Xvar": "explained variances",
    "canonical.correlations": "canonical correlations",
}
_OTHERS = {
    "scores": "X scores",
    "Yscores": "Y scores",
    "loadings": "X loadings",
    "Yloadings": "Y loadings",
    "loading.weights": "loading weights",
    "fitted.values": "fitted values",
}
_OF_EMPTY = "explained variances of empty components"
_MOST_FIGURES = 6


def results_of(validated: bool) -> list[str]:
    """The results that a reader takes from a model, in words."""
    results = ["coefficients", "predictions"]
    return [*results, _ERRORS] if validated else results


def with_changes(
    finding: Finding, affected: list[Comparison], fields: dict[str, Comparison], right: pls.Mvr
) -> Finding:
    """The finding, with how far a defect moves the ``affected`` fields.

    ``fields`` compares each saved field with that of the ``right`` model.
    """
    sizes: dict[str, float] = {}
    for field in affected:
        what = _RESULTS.get(field.name) or _OTHERS.get(field.name, f"{field.name} values")
        sizes[what] = max(sizes.get(what, 0.0), _sizes(field, fields, right).max())
        if field.name == "Xvar" and (empty := field.wrong & _is_empty(field)).any():
            sizes[_OF_EMPTY] = _shares_moved(field, fields, right)[empty].max()
            if np.array_equal(empty, field.wrong):
                del sizes[what]
            note = (
                f"Nothing is left to fit in component {empty.argmax() + 1}, so the explained "
                "variance that is saved for it means nothing."
            )
            finding = replace(finding, notes=(*finding.notes, note))
    changes = [change(what, x, is_result=what in _RESULTS.values()) for what, x in sizes.items()]
    # A result that rounding decides does not stand either.
    results, onset = results_of(right.validation is not None), right.ncomp
    for field in (field for field in fields.values() if field.name in _RESULTS):
        if moved := components(field.name, _sizes(field, fields, right) > MATERIAL):
            onset = min(onset, *moved)
            results = [what for what in results if what != _RESULTS[field.name] or what in sizes]
    finding = weighed(finding, changes, results)
    if not finding.verdict.holds and onset:
        sound = f"Models of up to {onset} components" if onset > 1 else "Models of one component"
        finding = replace(finding, headline=f"{finding.headline} {sound} stand.")
    figures = dict([*_errors(fields, right), *map(_worst, affected[:_MOST_FIGURES])])
    return replace(finding, correction=Correction(finding.headline, figures, right))


def results_moved(
    some: Iterable[Comparison], fields: dict[str, Comparison], refit: pls.Mvr
) -> tuple[str, ...]:
    """The results in which ``some`` of the fields differ materially from this refit."""
    results = (field for field in some if field.name in _RESULTS)
    return tuple(_RESULTS[f.name] for f in results if _sizes(f, fields, refit).max() > MATERIAL)


def is_material(field: Comparison) -> bool:
    return field.name in _RESULTS and bool(field.errors.max() > MATERIAL)


def components(name: str, flags: Any) -> list[int]:
    """The components, from 0, in which the field of this name has a flag."""
    axis = component_axis(name)
    if axis is None or axis >= flags.ndim:
        return []
    return np.flatnonzero(
        np.moveaxis(flags, axis, 0).reshape(flags.shape[axis], -1).any(1)
    ).tolist()


def places(fields: Iterable[Comparison]) -> str:
    """Where these fields differ by more than the least that counts."""
    least = TOLERANCES["conditioning"].limit
    found = sorted(
        {a + 1 for field in fields for a in components(field.name, field.errors > least)}
    )
    if len(found) > 1:
        return f"components {found[0]} to {found[-1]}"
    return f"component {found[0]}" if found else "some values"


def _sizes(field: Comparison, fields: dict[str, Comparison], right: pls.Mvr) -> Any:
    """Each change as a reader would see it: in an RMSEP, or a share of the variance."""
    saved, ours = field.saved, field.recomputed
    if saved.shape != ours.shape:
        return np.ones(saved.shape)
    if field.name in ("residuals", "validation$pred"):
        moved = np.abs(saved - ours) / spreads(right)[1]
    elif field.name == "Xvar":
        moved = np.where(_is_empty(field), 0.0, _shares_moved(field, fields, right))
    elif field.name == "validation$PRESS":
        moved = np.abs(
            np.sqrt(saved / ours * right.nobj / len(fields["validation.pred"].saved)) - 1
        )
    elif field.name == "validation$adj" and right.validation:
        # It is a term of the mean squared error.
        moved = np.abs(saved - ours) / (2 * right.validation.PRESS.to_numpy() / right.nobj)
    else:
        return field.errors
    return np.where(field.wrong, np.nan_to_num(moved, nan=np.inf, posinf=np.inf), 0.0)


def _is_empty(variances: Comparison) -> Any:
    alike = variances.saved.shape == variances.recomputed.shape
    return variances.recomputed == 0 if alike else False


def _shares_moved(variances: Comparison, fields: dict[str, Comparison], right: pls.Mvr) -> Any:
    return np.abs(variances.saved / fields["Xtotvar"].saved - variances.recomputed / right.Xtotvar)


def _errors(fields: dict[str, Comparison], right: pls.Mvr) -> Iterator[tuple[str, tuple[str, str]]]:
    left = fields["residuals"]
    a, b = (np.nanmean(x[:, :, -1] ** 2, axis=0) for x in (left.saved, left.recomputed))
    yield f"RMSEP, training, {right.ncomp} comps", (_roots(a), _roots(b))
    if press := fields.get("validation.PRESS"):
        a = press.saved[..., -1] / len(fields["validation.pred"].saved)
        b = press.recomputed[..., -1] / right.nobj
        yield f"RMSEP, cross-validated, {right.ncomp} comps", (_roots(a), _roots(b))


def _worst(field: Comparison) -> tuple[str, tuple[str, str]]:
    if field.saved.shape != field.recomputed.shape:
        return f"shape of {field.name}", (str(field.saved.shape), str(field.recomputed.shape))
    at = np.unravel_index(field.errors.argmax(), field.saved.shape)
    place = f"{field.name}[{', '.join(str(i + 1) for i in at)}]"
    return place, (f"{field.saved[at]:.6g}", f"{field.recomputed[at]:.6g}")


def _roots(squares: Any) -> str:
    shown = ", ".join(f"{value:.5g}" for value in np.sqrt(np.ravel(squares))[:_MOST_FIGURES])
    return f"{shown}, ..." if np.size(squares) > _MOST_FIGURES else shown
