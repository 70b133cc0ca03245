"""Why two answers differ: a better optimum, or an answer that the data do not determine."""

import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clustrd_py import ClustrdError, RRandom
from clustrd_py.cluster.rounding import rounding_noise
from parity.extend import Pair, Run
from parity.families.clustrd import dense
from parity.families.clustrd.options import Options
from parity.verdicts import Verdict

_RERUNS = 24
_COORDINATES = ["*coord", "*centroid"]
_RESULTS = [*_COORDINATES, "*cluster", "*size", "*criterion", "clust*", "rand", "moc", "Jaccard"]


def explain(pair: Pair) -> None:
    call = Options.of(pair.run)
    same_partition = not any(name.endswith("cluster") for name in pair.different())
    if not same_partition:
        _compare_optima(pair, call)
    _find_faults_in_rs_answer(pair, call)
    if pair.run.differences:
        return  # the register accounts for it, and the replay is judged on its own
    if reason := _arbitrary_choice(pair, call):
        fields = _COORDINATES if same_partition and not call.bootstrap else _RESULTS
        pair.ill_determined(fields + ["*criterion"] * (call.method == "iFCB"), reason)
    if pair.different():
        _rerun_with_other_rounding(pair)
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
    if call.function in ("cluspca", "cluspcamix"):
        spreads = np.linalg.svd(pair.run.result.obscoord, compute_uv=False)
        if spreads[-1] <= 1e-7 * spreads[0]:
            return f"The data span fewer than {len(spreads)} dimensions, so the last is arbitrary."
        if call.alpha == 1 and pair.run.result.criterion <= 1e-12 * (spreads**2).sum():
            return "With all dimensions kept at alpha=1, every start has a loss of 0."
    return None


def _rerun_with_other_rounding(pair: Pair) -> None:
    """A field is ill-determined if rounding moves it about as far as it lies from R's."""
    apart = {r.name: r.error for r in pair.results() if r.verdict is Verdict.DIFFERENT}
    for count, rerun in enumerate(_reruns(pair.run), 1):
        moved = Pair(rerun.fields(), pair.run.fields(), rerun.function.tolerances)
        moved.run = rerun
        assert rerun.function.align
        rerun.function.align(moved)
        for result in moved.results():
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


def _reruns(run: Run) -> Iterator[Run]:
    if isinstance(run.arguments.get("seed"), RRandom):
        return  # the stream has moved on
    assert run.function.python
    for seed in range(_RERUNS):
        with rounding_noise(seed), warnings.catch_warnings(action="ignore"):
            try:
                result = run.function.python(**{**run.arguments, "n_jobs": 1})
            except ClustrdError:
                continue
        yield replace(run, result=result)
