"""Why two answers differ: a better optimum, or an answer that the data do not determine."""

import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clustrd_py import ClustrdError
from clustrd_py.cluster.rounding import rounding_noise
from parity.extend import Pair, Run
from parity.families.clustrd import dense
from parity.families.clustrd.options import Options
from parity.fields import Fields, matches
from parity.verdicts import Verdict

# The fewest and the most reruns. Small problems, where exact ties are common, get many.
_RERUNS = 12, 500
_CELLS_RERUN = 1e6
_COORDINATES = ["*coord", "*centroid"]
_RESULTS = [*_COORDINATES, "*cluster", "*size", "*criterion", "clust*", "rand", "moc", "Jaccard"]


def explain(pair: Pair) -> None:
    call = Options.of(pair.run)
    same_partition = not any(name.endswith("cluster") for name in pair.different())
    if not same_partition:
        _compare_optima(pair, call)
    _find_faults_in_rs_answer(pair, call)
    if set(pair.run.differences) - {"C13", "C32"}:  # these leave the partitions alone
        return  # the register accounts for it, and the replay is judged on its own
    if reason := _arbitrary_choice(pair, call):
        fields = _COORDINATES if same_partition and not call.bootstrap else _RESULTS
        pair.ill_determined(fields + ["*criterion"] * (call.method == "iFCB"), reason)
    if pair.different():
        _rerun_with_other_rounding(pair, call)
    if pair.different() and call.alpha is not None and call.alpha < 0.5:
        _replay_lost_symmetry(pair, call)
    if pair.different() and call.alphak not in (None, 1):
        pair.note(
            "MCAk's search follows the signs of LAPACK's singular vectors (C13). If R and NumPy "
            "use different LAPACK builds, these can differ, and with them the partition."
        )


def _compare_optima(pair: Pair, call: Options) -> None:
    name = "clusobjbest.criterion" if call.function == "tuneclus" else "criterion"
    if name not in pair.ours or name not in pair.theirs:
        return
    ours, theirs = pair.ours[name].values.item(), pair.theirs[name].values.item()
    if np.isclose(ours, theirs, rtol=1e-10, atol=1e-20):
        pair.note(f"Another partition with the same criterion, {ours:.10g}.")
    else:
        better = "ours" if (ours > theirs) == (call.method == "clusCA") else "R's"
        pair.note(f"Another optimum: {ours:.10g} against R's {theirs:.10g}, so {better} is better.")


def _find_faults_in_rs_answer(pair: Pair, call: Options) -> None:
    at = "clusobjbest." * (call.function == "tuneclus")
    categories = pair.theirs.get(at + "attcatcoord")
    if categories and call.alpha == 0 and not np.isfinite(categories.values).any():
        pair.r_is_wrong("C19", at + "attcatcoord", "R divides the category scores by alpha = 0.")
    scores, shown = (pair.theirs.get(at + name) for name in ("obscoord", "attcoord"))
    if call.alphak in (None, 1) or not (scores and shown) or call.sizes[0][0] == 1:
        return
    means = [z.T @ scores.values / z.sum(axis=0)[:, None] for z in dense.indicators(call.data)]
    expected = np.vstack([m - m.mean(axis=0) for m in means]) / (scores.values[:, 0] ** 2).sum()
    error = np.abs(shown.values - expected).max() / np.abs(expected).max()
    if error > 1e-6:
        evidence = f"R's category scores are {error:.1e} from the means of its own row scores."
        pair.r_is_wrong("C38", [*_RESULTS, "crit*", "n*best", "cluasw"], evidence)


def _arbitrary_choice(pair: Pair, call: Options) -> str | None:
    """Where R's choice is rounding error and ours is by rule, so that reruns would not show it."""
    if call.alpha == 0.5 or call.method in ("clusCA", "iFCB"):
        uncentred = not call.given.get("center", True) and not call.categorical
        for k, d in call.sizes:
            if 1 < k <= d - uncentred:
                return (
                    f"{k} cluster means span {k - 1 + uncentred} dimensions, so the eigenvalue of "
                    f"dimension {d} is 0 and its direction is arbitrary."
                )
    if not call.categorical:
        options = {name: call.given[name] for name in ("center", "scale")}
        spreads = np.linalg.svdvals(dense.standardised(call.data, mixed=call.mixed, **options))
        rank, d = np.count_nonzero(spreads > 1e-7 * spreads[0]), max(d for _, d in call.sizes)
        if d > rank:
            return f"The data span {rank} dimensions, so dimension {d} is arbitrary."
        if d == rank and call.alpha == 1:
            return f"With all {rank} dimensions kept at alpha=1, every start has a loss of 0."
    return None


def _replay_lost_symmetry(pair: Pair, call: Options) -> None:
    """C3 strikes in rounds that rounding picks, so try many picks for one that gives R's answer."""
    reruns = _reruns(pair.run, call, [1, 0.5, 0.25, 0.1], as_r=True)
    for count, rerun in enumerate(reruns, 1):
        # A fixture has only hashes of the echoed input, and not all fields of example data.
        left = set(_aligned(rerun, pair.theirs).different()) & pair.theirs.keys()
        if all(matches(name, "*odata") for name in left):
            evidence = f"Ranking eigenvalues by size in some rounds gives R's answer (try {count})."
            pair.r_is_wrong("C3", "*", evidence)
            return


def _aligned(run: Run, theirs: Fields) -> Pair:
    pair = Pair(run.fields(), theirs, run.function.tolerances)
    pair.run = run
    assert run.function.align
    run.function.align(pair)
    return pair


def _rerun_with_other_rounding(pair: Pair, call: Options) -> None:
    """A field is ill-determined if rounding moves it about as far as it lies from R's."""
    apart = {r.name: r.error for r in pair.results() if r.verdict is Verdict.DIFFERENT}
    unsettled = set(apart)
    for count, rerun in enumerate(_reruns(pair.run, call, [0]), 1):
        for result in _aligned(rerun, pair.run.fields()).results():
            error = apart.get(result.name, np.inf)
            if (
                result.verdict is Verdict.DIFFERENT
                and (result.error or np.inf) >= (error or 0) / 100
            ):
                apart.pop(result.name, None)
                pair.ill_determined(
                    result.name,
                    f"Changing the last bits of intermediate results changes it (rerun {count}): "
                    + result.detail.replace("R has", "without the change"),
                )
        if not apart:
            return
    if any(name.endswith("cluster") for name in unsettled - apart.keys()):
        pair.ill_determined(_RESULTS, "It follows from the partition, which rounding changes.")


def _reruns(run: Run, call: Options, asymmetries: list[float], **changes: bool) -> Iterator[Run]:
    assert run.function.python
    work = call.data.size * call.given["nstart"] * call.given.get("nboot", 1) * len(call.sizes)
    for seed in range(int(np.clip(_CELLS_RERUN / work, *_RERUNS))):
        asymmetry = asymmetries[seed % len(asymmetries)]
        with rounding_noise(seed, asymmetry), warnings.catch_warnings(action="ignore"):
            try:
                result = run.function.python(**{**run.arguments, **changes, "n_jobs": 1})
            except ClustrdError:
                continue
        yield replace(run, result=result)
