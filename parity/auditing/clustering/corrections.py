"""A clustering that a defect of R spoilt, beside the one without it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from clustrd_py import ClustrdError
from clustrd_py.cluster.engine.kernels import means_and_within
from clustrd_py.cluster.results.coordinates import ClusterFit
from clustrd_py.cluster.results.fits import fit_of
from clustrd_py.columns import quote_some
from clustrd_py.rfiles.fits.clustering.saved import LEFT_BY_KMEANS, NUMBERS, Derivation, SavedFit
from parity.auditing.clustering.comparisons import (
    aligned_numbers,
    compared_with,
)
from parity.auditing.clustering.names import plain_names
from parity.auditing.clustering.reruns import Agreement, Rerun, labels_of, misplaced_rows
from parity.auditing.evidence import Comparison, failure
from parity.auditing.impact import SEGMENTS, change, like_an_edit, weighed
from parity.auditing.request import Request
from parity.auditing.sides import Side, TooLarge, Unconfirmed
from parity.comparing.measure import Scale
from parity.references.expected import NoReference, Refusal
from parity.reports.audit.findings import Change, Correction, Finding, Outcome
from parity.reports.audit.plots import cluster_map
from parity.reports.summary import listed

STARTS_OF_A_CORRECTION = 100
# Stale centroids, wrong category scores and lost digits leave R's partition as it is, unless rows
# then lie nearer to another cluster.
_KEEP_THE_PARTITION = {"C13", "C38", "C41"}
_WORDS = {
    "obscoord": "row scores",
    "attcoord": "loadings",
    "attcatcoord": "category coordinates",
    "centroid": "centroids",
    "criterion": "criterion",
}


def results_of(saved: SavedFit) -> list[str]:
    """With one cluster, the loadings are the coefficients of a PCA or an MCA."""
    return [SEGMENTS, "criterion"] if saved.k > 1 else [_words("attcoord", saved)]


def with_correction(finding: Finding, found: Derivation, rerun: Rerun, request: Request) -> Finding:
    """The finding, with the fit that R should have given and how far the saved one is from it."""
    saved, keeps_partition = found.saved, set(finding.defects) <= _KEEP_THE_PARTITION
    try:
        if keeps_partition:
            side, how = rerun.at(mended(found)), "The corrected fit keeps the saved partition."
        else:
            call = _corrected_call(finding, found, rerun, request)
            side, how = call.side(), f"The corrected fit is {call}."
        fit = side.result
    except ClustrdError as error:
        return unconfirmed(finding, f"We cannot make the corrected fit. {error}")
    agreement, said = Agreement.of(saved.labels, fit), ""
    scores, moved = fit.obscoord.to_numpy(), agreement.moved
    if keeps_partition and saved.k > 1:
        rows, gain, within = misplaced_rows(_clustered(found), saved)
        if gain > LEFT_BY_KMEANS * within:
            moved = rows
            said = f"After the correction {len(rows):,} rows are nearer another cluster."
    changes = list(_changes(found, side, agreement, len(moved)))
    corrected = weighed(finding, changes, results_of(saved))
    try:
        if side.confirm(names=NUMBERS) and not keeps_partition and saved.k > 1:
            call.at(fit).confirm(names=NUMBERS)  # rounding decides where the search ends
    except Unconfirmed as reason:
        if isinstance(reason, TooLarge) and corrected.verdict.holds:
            left = {"(correction)": f"{listed(finding.defects)} may apply. {reason}"}
            return replace(finding, defects=(), not_checked={**finding.not_checked, **left})
        return unconfirmed(finding, str(reason))
    said = said or f"After the correction {agreement}."
    plot = cluster_map("The corrected clusters", scores, agreement.labels, {})
    return replace(
        corrected,
        correction=Correction(said, _figures(saved, fit), fit, agreement.adjusted_rand),
        notes=(*finding.notes, how),
        plots=(finding.plots[0], plot, *finding.plots[1:]),
    )


def unconfirmed(finding: Finding, why: str) -> Finding:
    """The finding, now that nothing confirms the defects that it names."""
    reason = f"The numbers look like those of a known defect ({listed(finding.defects)}). {why}"
    left = {**finding.not_checked, "(correction)": why}
    return replace(
        finding, verdict=Outcome.NOT_CHECKED, reason=reason, defects=(), not_checked=left
    )


def mended(found: Derivation) -> ClusterFit:
    """The fit of the saved partition, without R's defects."""
    assert found.without_defects is not None
    data = found.data
    return fit_of(found.analysis, data.frame, data.table, found.design, found.without_defects, None)


def _clustered(found: Derivation) -> Any:
    """The corrected scores as k-means would see them, before any rotation."""
    right = found.without_defects
    assert right is not None
    if found.saved.function == "clusmca":
        return right.scores
    return found.design.project(right.assignment_axes[None])[0]


def _corrected_call(finding: Finding, found: Derivation, rerun: Rerun, request: Request) -> Rerun:
    if "C23" in finding.defects:  # R dropped the text columns
        rerun = replace(rerun, data=found.saved.odata)
    if request.seed is not None:
        return rerun.changed(seed=request.seed)
    call = rerun.changed(seed=1, nstart=STARTS_OF_A_CORRECTION)
    # The reference is slow, so spare it the starts after the one that wins.
    fit = call.run()
    winning = np.isclose(fit.start_criteria, fit.criterion, rtol=1e-12, atol=0)
    shorter = call.changed(nstart=int(winning.argmax()) + 1)
    return call if Agreement.of(labels_of(fit), shorter.run()).moved else shorter


def _changes(found: Derivation, side: Side, agreement: Agreement, moved: int) -> Iterator[Change]:
    saved, values = found.saved, aligned_numbers(side.result, found)
    if moved:
        yield change(SEGMENTS, moved / len(saved.labels), is_result=True)
    if len(values["centroid"]) == saved.k:  # in the order of the saved clusters
        new_numbers = np.zeros(saved.k, int)
        new_numbers[labels_of(side.result)] = agreement.labels
        values["centroid"] = values["centroid"][np.argsort(new_numbers)]
    for field in compared_with(found, side.step, values):
        if field.name == "attcoord":  # a reader sees a loading beside the others
            field = replace(field, scale=Scale())
        if (
            field.name in _WORDS
            and field.saved.shape == field.recomputed.shape
            and field.wrong.any()
        ):
            what = _words(field.name, saved)
            yield change(what, field.errors.max(), is_result=what in results_of(saved))
    if saved.k == 1 and values["attcoord"].shape != saved.attcoord.shape:
        yield change(_words("attcoord", saved), 1.0, is_result=True)


def _words(name: str, saved: SavedFit) -> str:
    return _WORDS["attcatcoord" if (name, saved.function) == ("attcoord", "clusmca") else name]


def _figures(saved: SavedFit, fit: ClusterFit) -> dict[str, tuple[str, str]]:
    sizes = [", ".join(f"{x:.0f}" for x in part) for part in (saved.size, fit.size)]
    both = saved.obscoord, fit.obscoord.to_numpy()
    spreads = [", ".join(f"{x:.4g}" for x in part.std(axis=0)) for part in both]
    return {
        "criterion": (f"{saved.criterion:.7g}", f"{fit.criterion:.7g}"),
        "sizes": (sizes[0], sizes[1]),
        "spread of the scores": (spreads[0], spreads[1]),
    }


def with_scaled_constant(fields: Mapping[Any, Any], saved: SavedFit) -> Finding | None:
    """The finding if ``cluspcamix`` scaled a constant column, and so analysed rounding error."""
    if saved.function != "cluspcamix" or not (saved.center and saved.scale):
        return None
    numbers = saved.odata.select_dtypes("number")
    if (constant := numbers.columns[numbers.nunique() == 1]).empty:
        return None
    means = means_and_within(saved.obscoord, saved.labels, saved.k)[0]
    scale = Scale(least=(np.abs(saved.obscoord).max(axis=0),))
    own = [
        Comparison("size", saved.size, np.bincount(saved.labels).astype(float), "exact"),
        Comparison("centroid", saved.centroid, means, "decomposition", scale),
    ]
    finding = Finding(
        verdict=Outcome.DEFECT,
        headline=f"The saved values are wrong. {like_an_edit(['C23'])} Not checked: any field "
        "against the data.",
        reason="By a known defect (C23), R analyses the rounding error of the constant column "
        f"{quote_some(constant)}. Drop it, and fit again.",
        fields=(*(field.result() for field in own), *plain_names(fields, saved)),
        defects=("C23",),
        not_checked={"all fields": "They rest on that rounding error."},
    )
    if finding.wrong_fields:
        reason = failure(finding.wrong_fields, [], None, "the scores and the partition")
        return replace(finding, verdict=Outcome.FAILS, reason=reason, defects=())
    call = Rerun(saved.function, saved.odata, {"nclus": saved.k, "ndim": saved.d, "seed": 1})
    try:
        _ = call.changed(nstart=1).side().reference.results
    except (Refusal, NoReference) as refusal:
        if getattr(refusal, "difference", None) == "C23":
            return finding
    return unconfirmed(finding, "The independent reference does not find that defect.")
