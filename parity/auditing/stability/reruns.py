"""A saved bootstrap, repeated from the data, the options and the seed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clustrd_py.cluster.engine.starts import sub_seeds
from clustrd_py.cluster.methods.table import METHODS
from clustrd_py.differences import in_order
from clustrd_py.rbase.arrays import Labels
from clustrd_py.rbase.random import RRandom
from clustrd_py.remedies import option
from parity.auditing.clustering.corrections import unconfirmed
from parity.auditing.clustering.reruns import Agreement, Rerun, labels_of
from parity.auditing.clustering.seeds import RERUN
from parity.auditing.digits import may_be_rounded
from parity.auditing.impact import change, weighed
from parity.auditing.request import ONLY_THE_LATEST, R_STARTS, Request
from parity.auditing.sides import Unconfirmed
from parity.auditing.stability.indexes import jaccard_for
from parity.auditing.stability.saved import GLOBAL, LOCAL, SavedBootstrap
from parity.comparing.verdicts import FieldResult, Verdict
from parity.reports.audit.findings import Correction, Finding, Outcome, Setting, failed

_REFERENCES = 10
ROWS = "index1, index2"
WORDS = {
    "rand": "mean adjusted Rand indexes",
    "moc": "mean concordances",
    "Jaccard": "mean Jaccard similarities",
}


def redrawn(saved: SavedBootstrap, seed: int) -> tuple[float, RRandom]:
    """The share of the saved rows that the seed gives, and the stream that gives the most."""
    (nboot, _, n), shares = saved.rows.shape, {}
    for kind in ("Rejection", "Rounding"):  # the second is the sampler of R before 3.6
        stream = RRandom(seed, sample_kind=kind)
        sub_seeds(stream, nboot)
        rows = stream.positions(n, saved.rows.size, replace=True) + 1
        shares[kind] = float(np.mean(rows == saved.rows.ravel()))
    best: Any = max(shares, key=shares.__getitem__)
    return shares[best], RRandom(seed, sample_kind=best)


def with_repeated_run(
    finding: Finding, saved: SavedBootstrap, frame: pd.DataFrame, request: Request
) -> Finding:
    assert request.seed is not None
    given, call = _given(request), _call(saved, frame, request)
    settings = {k: Setting(x, "given") for k, x in {**given, "seed": request.seed}.items()}
    settings = {"nstart": Setting(R_STARTS, "assumed"), **finding.settings, **settings}
    finding = replace(finding, settings=settings)

    in_r: Any = _as_r_runs_it(call).changed(seed=redrawn(saved, request.seed)[1], as_r=True).run()
    ours = np.stack([np.asarray(x).T.reshape(saved.labels[:, 0].shape) for x in _both(in_r)], 1)
    pairs = zip(*(x.reshape(-1, len(frame)) for x in (saved.partitions, ours - 1)), strict=True)
    differ = [bool(Agreement.between(*pair).moved) for pair in pairs]
    excuse = _why_no_rerun_need_match(in_r, frame, request)
    if any(differ):
        detail = f"{sum(differ)} of the {len(differ)} partitions differ from those of the rerun."
        if not excuse and 2 * sum(differ) < len(differ):
            result = FieldResult(RERUN, Verdict.DIFFERENT, detail=detail)
            finding = replace(finding, fields=(*finding.fields, result))
            return failed(finding, f"{detail} That is under the options given.")
        why = excuse or "The data or an option may differ from the author's."
        left = {**finding.not_checked, RERUN: detail}
        reason = f"The seed gives the saved resamples, but {detail} {why}"
        return replace(finding, verdict=Outcome.NOT_CHECKED, reason=reason, not_checked=left)

    fields = [*finding.fields, FieldResult(RERUN, Verdict.EQUAL, detail="All partitions match.")]
    if saved.function == LOCAL:
        jaccard = jaccard_for(saved, labels_of(in_r))
        if jaccard.wrong.any() and excuse and jaccard.wrong.mean() > 1 / jaccard.wrong.shape[0]:
            reason = f"The rerun gives the saved partitions, but not the Jaccard values. {excuse}"
            return replace(finding, verdict=Outcome.NOT_CHECKED, reason=reason)
        fields = [jaccard.result(), *(result for result in fields if result.name != "Jaccard")]
    finding = replace(finding, fields=tuple(fields), not_checked={}, caveat="")
    if finding.wrong_fields:
        return failed(finding, "The saved Jaccard values do not follow from the partitions.")
    finding = replace(
        finding,
        verdict=Outcome.REPRODUCED,
        headline="The bootstrap is reproduced.",
        reason=f"The rerun with seed {request.seed} gives the resamples, partitions and indexes.",
    )
    return _with_defects(finding, saved, call, request.seed)


def fitted_references(
    saved: SavedBootstrap, frame: pd.DataFrame, request: Request
) -> Iterator[Labels]:
    """Partitions of all rows that a local run may have had, where its seed is unknown."""
    call = _as_r_runs_it(_call(saved, frame, request))
    for seed in range(1, _REFERENCES + 1):
        yield labels_of(call.changed(nboot=1, seed=seed, as_r=True).run())


def _given(request: Request) -> dict[str, Any]:
    given = request.arguments_of(METHODS[str(request.method)])
    return {name: x for name, x in given.items() if name not in ("rotation", "gamma")}


def _call(saved: SavedBootstrap, frame: pd.DataFrame, request: Request) -> Rerun:
    return Rerun(saved.function, frame, {**saved.settings, "nstart": R_STARTS, **_given(request)})


def _both(result: Any) -> tuple[Any, Any]:
    return result.clust1, result.clust2


def _as_r_runs_it(call: Rerun) -> Rerun:
    """R's bootstraps ignore some options (C29)."""
    if METHODS[call.arguments["method"]].reading == "mixed":
        return call.changed(method="mixedRKM", alpha=None)
    return call.changed(alphak=None) if call.function == GLOBAL else call


def _why_no_rerun_need_match(in_r: Any, frame: pd.DataFrame, request: Request) -> str:
    assert request.method is not None
    if request.older_release:
        return ONLY_THE_LATEST
    if request.nstart is None:
        return f"The rerun took {R_STARTS} starts. Give the author's {option('nstart')}."
    if METHODS[request.method].reading == "categorical":
        return "On categories distances tie, and the author's machine decides between them."
    if in_r.may_differ_from_r or "C19" in in_r.differs_from_r:
        return "With these options, rounding error can steer R's search."
    if may_be_rounded(frame):
        return "If the table's numbers were rounded, the search may take another path on them."
    return ""


def _with_defects(finding: Finding, saved: SavedBootstrap, call: Rerun, seed: int) -> Finding:
    """The finding, with how far R's defects moved the means that a paper would quote."""
    stream = redrawn(saved, seed)[1]
    usual = stream.sample_kind == "Rejection"
    side = call.changed(seed=seed).side()
    right: Any = side.result if usual else call.changed(seed=stream).run()
    if not right.differs_from_r:
        return finding
    changes, figures = [], {}
    for name, values in saved.indexes.items():
        means = values.mean(axis=0), np.asarray(getattr(right, name)).mean(axis=0)
        changes.append(change(WORDS[name], np.abs(means[0] - means[1]).max(), is_result=True))
        shown = [", ".join(f"{x:.3f}" for x in part) for part in means]
        figures[WORDS[name]] = shown[0], shown[1]
    finding = replace(finding, defects=in_order(right.differs_from_r))
    found = weighed(finding, changes, [WORDS[name] for name in saved.indexes])
    if not found.verdict.holds:
        try:
            side.confirm(names=list(saved.indexes))
        except Unconfirmed as reason:
            left = unconfirmed(finding, str(reason))
            return replace(left, reason=f"{finding.reason} {found.headline} {left.reason}")
    said = "The corrected run has the same resamples. A change is a share of the index's range."
    headline = (
        f"R gives these numbers from the seed. We also ran it without R's defects. {found.headline}"
    )
    return replace(found, headline=headline, correction=Correction(said, figures, right))
