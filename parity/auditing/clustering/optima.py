"""Many more starts than the author ran. What they find informs, and changes no verdict."""

import time

import numpy as np

from clustrd_py.cluster.methods.analysis import Analysis
from clustrd_py.cluster.results.coordinates import ClusterFit
from clustrd_py.rbase.arrays import Labels
from parity.auditing.clustering.reruns import Agreement, Rerun
from parity.auditing.request import Request
from parity.reports.audit.findings import Optima

_TIMES_THE_AUTHOR = 100
_FEWEST_STARTS, _MOST_STARTS = 1_000, 10_000
# Rows times clusters times starts between two looks at the clock.
_WORK_PER_CALL = 10**6
_SAME = 1e-8

TRIVIAL = "On these data meaningless clusters can fit perfectly, so no search was made."


def search(
    rerun: Rerun, analysis: Analysis, labels: Labels, published: float, whose: str, request: Request
) -> Optima:
    """Compare more starts with the published value. Seeds run from 1, so each can be repeated."""
    wanted = request.starts or int(
        np.clip(_TIMES_THE_AUTHOR * rerun.arguments["nstart"], _FEWEST_STARTS, _MOST_STARTS)
    )
    tandem, sign = analysis.tandem, analysis.method.sign
    each = int(np.clip(_WORK_PER_CALL // (len(labels) * rerun.arguments["nclus"]), 10, 1000))
    losses, deadline = [], time.monotonic() + request.seconds
    best: tuple[float, Rerun, ClusterFit] | None = None
    for seed, done in enumerate(range(0, wanted, each), 1):
        # Where seeds count up, neighbouring ones would share nearly all their starts.
        counts_up = "as_r" in rerun.arguments and analysis.release.has("seeds_count_up")
        call = rerun.changed(nstart=min(each, wanted - done), seed=done if counts_up else seed)
        fit = call.run()
        losses.append(sign * fit.start_criteria.to_numpy())
        if best is None or np.nanmin(losses[-1]) < best[0]:
            best = float(np.nanmin(losses[-1])), call, fit
        if time.monotonic() > deadline:
            break
    assert best is not None
    gains, margin = sign * published - np.concatenate(losses), _SAME * max(abs(published), 1e-12)
    reaching, better = int((np.abs(gains) <= margin).sum()), int((gains > margin).sum())
    agreement = Agreement.of(labels, best[2]) if better else Agreement(labels, [], 1.0)

    what = "within-cluster sum of squares" if tandem else "criterion"
    summary = f"None of {len(gains):,} starts beats the {whose} {what}, {published:.7g}."
    if better:
        summary = (
            f"A better optimum exists: {better:,} of {len(gains):,} starts beat the {whose} "
            f"{what}, {published:.7g}. The best has {sign * best[0]:.7g}, and with it {agreement}."
        )
    summary += (
        f" Of the starts, {reaching:,} ({reaching / len(gains):.1%}) end at the {whose} value."
    )
    budget = f"{wanted:,} starts or {request.seconds:g} seconds"
    figures = len(gains), published, sign * best[0], reaching, better, len(agreement.moved)
    return Optima(summary, budget, *figures, agreement.adjusted_rand, str(best[1]))
