"""A clustering that a defect of R spoilt, beside the one without it."""

from dataclasses import replace

from clustrd_py import ClustrdError
from clustrd_py.cluster.restore.saved import CLOSE, Derivation, SavedFit, errors
from clustrd_py.cluster.results import ClusterFit
from clustrd_py.columns import quote_some
from parity.alignment import best_signs
from parity.auditing.findings import Correction, Finding, Outcome
from parity.auditing.plots import cluster_map
from parity.auditing.request import Request
from parity.auditing.reruns import Agreement, Rerun

STARTS_OF_A_CORRECTION = 100


def with_correction(finding: Finding, found: Derivation, rerun: Rerun, request: Request) -> Finding:
    saved, ids = found.saved, " and ".join(finding.defects)
    finding = replace(
        finding,
        verdict=Outcome.DEFECT,
        reason=f"The numbers are those that R gives, but they are wrong because of {ids}.",
    )
    call = rerun.changed(seed=1, nstart=STARTS_OF_A_CORRECTION)
    if request.seed is not None:
        call = rerun.changed(seed=request.seed)
    if "C23" in finding.defects:
        call = replace(call, data=saved.odata)
    try:
        if set(finding.defects) <= {"C13", "C38"}:
            fit, how = _mended(found), "The corrected fit keeps the saved partition."
        else:
            fit, how = call.run(), f"The corrected fit is {call}."
    except ClustrdError as error:
        return replace(finding, not_checked={**finding.not_checked, "(correction)": str(error)})
    agreement, scores = Agreement.of(saved.labels, fit), fit.obscoord.to_numpy()
    figures = {
        "criterion": (f"{saved.criterion:.7g}", f"{fit.criterion:.7g}"),
        "sizes": tuple(", ".join(f"{x:.0f}" for x in sizes) for sizes in (saved.size, fit.size)),
        "spread of the scores": tuple(
            ", ".join(f"{x:.4g}" for x in part.std(axis=0)) for part in (saved.obscoord, scores)
        ),
    }
    said = f"After the correction {agreement}."
    if not agreement.moved:
        signs, changes = best_signs(scores, saved.obscoord), []
        for name in ("obscoord", "attcoord", "centroid")[: 2 + ("C13" in finding.defects)]:
            new, old = getattr(fit, name).to_numpy() * signs, getattr(saved, name)
            if new.shape == old.shape and (change := errors(old, new).max()) > CLOSE:
                changes.append(f" {name} is off by up to {100 * change:.3g}% of its scale.")
        said += "".join(changes)
    plot = cluster_map("The corrected clusters", scores, agreement.labels, {})
    return replace(
        finding,
        correction=Correction(said, figures, fit, agreement.adjusted_rand),  # type: ignore[arg-type]
        notes=(*finding.notes, how),
        plots=(finding.plots[0], plot, *finding.plots[1:]),
    )


def _mended(found: Derivation) -> ClusterFit:
    assert found.without_defects is not None
    data = found.data
    return found.analysis.result(data.frame, data.table, found.design, found.without_defects, None)


def with_scaled_constant(saved: SavedFit) -> Finding | None:
    """``cluspcamix`` then analyses that column's rounding error, which nothing can recompute."""
    if saved.function != "cluspcamix" or not (saved.center and saved.scale):
        return None
    numbers = saved.odata.select_dtypes("number")
    if (constant := numbers.columns[numbers.nunique() == 1]).empty:
        return None
    return Finding(
        verdict=Outcome.DEFECT,
        reason="Because of C23, R analysed the rounding error of the constant column "
        f"{quote_some(constant)}. Drop it, and fit again.",
        defects=("C23",),
        not_checked={"all fields": "They rest on that rounding error."},
    )
