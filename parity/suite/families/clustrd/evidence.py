"""R's defects that strike by rounding, which only its answer can show."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from parity.calls.reference_side import Reference
from parity.comparing.allowances import Allowance
from parity.comparing.fields import matches
from parity.extend import CallPair, Defect, Step
from parity.references.clustrd import ExpectedFit
from parity.references.clustrd.arrays import same_partition
from parity.references.clustrd.categorical import centred_within_variables
from parity.references.clustrd.defects import COORDINATES, OTHER_FIT
from parity.references.clustrd.metric import Asymmetric
from parity.references.clustrd.options import LARGE
from parity.references.clustrd.stability import ExpectedStability
from parity.references.clustrd.tuning import OTHER_CELL, ExpectedTuning
from parity.references.expected import Refusal, Rounding
from parity.suite.families.clustrd.asked import arguments_of, coding_of, options_of

# The fewest and the most reruns. Small problems, where exact ties are common, get many.
_RERUNS = 3, 40
_CELLS_RERUN = 2e5
# For each rerun, the guesses at the rounds in which R took the worst subspace.
_TRIES = 8


def reruns(step: Step) -> int:
    """How many times the reference is run again with other rounding."""
    given, coded = arguments_of(step), coding_of(step)
    fits = 2 * given["nboot"] if "nboot" in given else 1
    fits *= np.size(given.get("nclusrange", 1)) * np.size(given.get("ndimrange", 1))
    cells = coded.x.size * options_of(step).nstart * fits if coded else np.inf
    return int(np.clip(_CELLS_RERUN / cells, *_RERUNS))


def explain(pair: CallPair) -> None:
    """Note in ``pair`` each defect that R's answer shows."""
    expected = pair.reference.results[pair.step]
    fit = expected.best if isinstance(expected, ExpectedTuning) else expected
    at = "clusobjbest." if isinstance(expected, ExpectedTuning) else ""
    if isinstance(fit, ExpectedFit):
        _compare_optima(pair, fit, at)
        look_for_defect = _OF_EACH_METHOD.get(fit.problem.options.method)
        if look_for_defect and _unexplained(pair):
            look_for_defect(pair, fit, at)
    if _unexplained(pair):
        _lost_symmetry(pair, expected)


def _unexplained(pair: CallPair) -> list[str]:
    allowances = {name: Allowance(pair.measured(name)) for name in pair.different()}
    for allowance in allowances.values():
        allowance.allow_defects([*pair.reference.defects, *pair.defects])
    return [name for name, allowance in allowances.items() if allowance.needs_rounding]


def _rs_labels(pair: CallPair, fit: ExpectedFit, at: str) -> Any:
    """R's partition from 0, if it is one of these rows."""
    labels = pair.theirs.get(at + "cluster")
    usable = labels and labels.values.shape == fit.solution.labels.shape
    return labels.values.astype(np.intp) - 1 if labels and usable else None


def _compare_optima(pair: CallPair, fit: ExpectedFit, at: str) -> None:
    labels, criterion = _rs_labels(pair, fit, at), pair.theirs.get(at + "criterion")
    if labels is None or not criterion or same_partition(labels, fit.solution.labels):
        return
    right, in_r = fit.solution.criterion, criterion.values.item()
    if np.isclose(right, in_r, rtol=1e-10, atol=0):
        pair.note(f"R has another partition with the same criterion, {right:.10g}.")
    else:
        pair.note(f"R has another partition, with a criterion of {in_r:.10g} against {right:.10g}.")


def _category_means(pair: CallPair, fit: ExpectedFit, at: str) -> None:
    """R's category scores may not be the means of its own row scores (C38)."""
    options, coded = fit.problem.options, fit.problem.coded
    scores, shown = (pair.theirs.get(at + name) for name in ("obscoord", "attcoord"))
    if options.tandem or fit.problem.k == 1 or not (scores and shown):
        return
    means = coded.z.T @ scores.values / coded.z.sum(axis=0)[:, None]
    right = centred_within_variables(coded, means) / np.square(scores.values[:, 0]).sum()
    error = np.abs(shown.values - right).max() / np.abs(right).max()
    if error < 1e-9:
        return
    reach = OTHER_CELL | {"critgrid": True} if at else OTHER_FIT
    if not at and same_partition(_rs_labels(pair, fit, at), fit.solution.labels):
        reach = {"attcoord": True, "centroid": True, "criterion": True, "obscoord": options.gamma}
    evidence = f"R's category scores are {error:.1e} from the means of its own row scores."
    pair.r_is_wrong(Defect("C38", reach), evidence)


def _arbitrary_dimension(pair: CallPair, fit: ExpectedFit, at: str, *, lags: bool = False) -> None:
    """R's fit may be right but for the dimensions that separate no clusters (C40).

    A method that ``lags`` has the scores of the partition before the last.
    """
    problem, options = fit.problem, fit.problem.options
    spanned = problem.k - (options.categorical or options.center)
    labels, scores = _rs_labels(pair, fit, ""), pair.theirs.get("obscoord")
    if at or not (options.alpha == 0.5 and problem.k > 1 and (problem.d or 0) > spanned):
        return
    if labels is None or not scores or labels.max() + 1 != problem.k:
        return
    in_r = scores.values
    if lags:  # its criterion cannot be recomputed, but the last dimension has no weight
        weights = np.abs(pair.theirs["attcoord"].values).max(axis=0)
        holds = weights[-1] < 1e-8 * weights[0]
    else:
        unrotated = replace(problem, options=replace(options, rotation="none"))
        criterion = pair.theirs["criterion"].values.item()
        holds = np.isclose(unrotated.at(labels).criterion, criterion, rtol=1e-9, atol=0)
    if not holds:
        return
    reach = OTHER_FIT
    if same_partition(labels, fit.solution.labels):
        mixed_in = options.rotation != "none" or (options.categorical and options.gamma)
        dimensions = (np.arange(in_r.shape[1]) >= spanned) | mixed_in
        reach = dict.fromkeys(COORDINATES, dimensions) | {"criterion": lags}
    evidence = f"R's fit is right in the {spanned} dimensions that its cluster means span."
    pair.r_is_wrong(Defect("C40", reach), evidence)


# The defect that each of R's methods can show in its answer. Any other method has no such excuse.
_OF_EACH_METHOD: dict[str, Callable[[CallPair, ExpectedFit, str], None]] = {
    **dict.fromkeys(["RKM", "FKM", "mixedRKM", "mixedFKM", "clusCA"], _arbitrary_dimension),
    "iFCB": partial(_arbitrary_dimension, lags=True),
    "MCAk": _category_means,
}


def _lost_symmetry(pair: CallPair, expected: Any) -> None:
    """R takes the worst subspace in rounds that rounding picks (C3). Look for picks that match."""
    options, coded = options_of(pair.step), coding_of(pair.step)
    if options.categorical or options.alpha >= 0.5 or pair.step.arguments.get("nclus") == 1:
        return
    if coded is None or (len(coded.x) >= LARGE and coded.x.shape[1] > 2):
        return
    unlike_plain_replay = _unlike_r(pair, Rounding())
    wanted = {name for name in _unexplained(pair) if name in unlike_plain_replay}
    for count, left in enumerate(_replays(pair) if wanted else (), 1):
        evidence = f"Ranking eigenvalues by size in some rounds gives R's answer (try {count})."
        if isinstance(expected, ExpectedStability):
            places = [p for p in expected.refits if expected.name_of(p) in wanted - left]
            if places:
                pair.r_is_wrong(Defect("C3", expected.reach(places)), evidence)
            if not left:
                pair.r_is_wrong(Defect("C3", {"Jaccard": True}), evidence)
        elif not left:
            reach = (
                OTHER_CELL | {"critgrid": True}
                if isinstance(expected, ExpectedTuning)
                else OTHER_FIT
            )
            pair.r_is_wrong(Defect("C3", reach), evidence)
        if not (wanted := wanted & set(_unexplained(pair))):
            return


def _replays(pair: CallPair) -> Iterator[set[str]]:
    for seed in range(_TRIES * reruns(pair.step)):
        share = (0.5, 0.25, 0.1, 0.03)[seed % 4] if seed else 1.0
        with suppress(Refusal):
            yield _unlike_r(pair, Asymmetric(share, seed))


def _unlike_r(pair: CallPair, rounding: Rounding) -> set[str]:
    """The fields in which R differs from the reference's replay of it, on this machine."""
    replayed = Reference(pair.step, as_r=True, rounding=rounding)
    replay, function = CallPair(pair.reference, replayed.fields, pair.theirs), pair.step.function
    assert function.align
    function.align(replay)
    # A fixture has only hashes of the echoed input, and not all fields of example data.
    left = set(replay.different()) & pair.theirs.keys()
    return {name for name in left if not matches(name, ("*odata", "*attcatcoord"))}
