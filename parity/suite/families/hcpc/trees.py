"""How two of Ward's trees, and the clusters that come of them, are set side by side.

A tie between merges may give R another tree. That is a known difference only if the reference
finds each of R's merges to be among the cheapest. If it changes the clusters too, these are
ill-determined, provided that other rounding changes the reference's. Either way, the port must
equal the reference, which follows the port's rule for ties.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from parity.comparing.fields import matches
from parity.extend import CallPair, Defect, Part, to_array
from parity.references.expected import NoReference, Refusal
from parity.references.trees.hcpc import PlainClustering

# Each rerun settles a tie by chance, and they stop once the difference is explained.
RERUNS = 16


def expected_of(pair: CallPair) -> PlainClustering | None:
    try:
        expected = pair.reference.results[pair.step]
    except (Refusal, NoReference):
        return None
    assert isinstance(expected, PlainClustering)
    return expected


def is_with_r(pair: CallPair) -> bool:
    return pair.source != "the reference"


def drop(pair: CallPair, patterns: Iterable[str]) -> None:
    for side in (pair.ours, pair.theirs):
        for name in [name for name in side if matches(name, patterns)]:
            del side[name]


def pairs_of(merge: Any, places: Sequence[int]) -> Any:
    """For each of R's merges, the least of ``places`` in each part. None if it is no tree."""
    n = len(places)
    if merge.shape != (n - 1, 2) or sorted(merge.ravel()) != [*range(-n, 0), *range(1, n - 1)]:
        return None
    pairs: list[list[int]] = []
    for parts in merge.astype(int).tolist():
        if max(parts) > len(pairs):
            return None
        pairs.append(sorted(places[-1 - x] if x < 0 else pairs[x - 1][0] for x in parts))
    return np.array(pairs)


def joins(pairs: Any, height: Any) -> Any:
    """For each leaf, the first of the branch that takes it in, and the height at which it does.

    That is the same in whatever order equal rows, or merges of one height, are taken.
    """
    found = np.zeros((len(pairs) + 1, 2))
    found[pairs[:, 1]] = np.column_stack([pairs[:, 0], height * (height > 1e-20 * height.max())])
    for row in found:
        while row[0] and not row[1] and not found[int(row[0]), 1]:
            row[0] = found[int(row[0]), 0]
    return to_array(found)


def hold_to_rule(pair: CallPair, names: Iterable[str]) -> None:
    """No rerun has these copies of the fields, so no rounding can excuse a difference in them."""
    for side in (pair.ours, pair.theirs):
        side |= {f"by the rule for ties: {name}": side[name] for name in names if name in side}


def explain_tree(pair: CallPair, expected: PlainClustering, field: str, *reach: str) -> None:
    """``field`` holds R's ``joins``, with the leaves in the order of the reference's tree."""
    if field not in pair.different() or field not in pair.theirs or expected.is_gathered:
        return
    if any(matches(field, defect.reach) for defect in expected.found):
        return
    found = pair.theirs[field].values
    steps = 1 + np.argsort(found[1:, 1], kind="stable")
    pairs = np.column_stack([found[steps, 0].astype(int), steps])
    if len(found) == len(expected.tree.x) and expected.tree.allows(pairs, found[steps, 1]):
        defect = Defect("F29", dict.fromkeys((field, *reach), Part.WHOLE))
        pair.r_is_wrong(
            defect, "R's tree is another, and each of its merges is among the cheapest."
        )
    else:
        pair.ours["is Ward's tree"], pair.theirs["is Ward's tree"] = to_array(True), to_array(False)
