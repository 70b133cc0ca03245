"""The outcome of the sabotage suite, for a terminal."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from parity.comparing.verdicts import Verdict
from parity.reports.text import for_console, table

if TYPE_CHECKING:
    from parity.suite.sabotage.run import Attempt


def sabotage_text(attempts: Sequence["Attempt"]) -> str:
    rows = []
    for kind, tried in sorted(Counter(attempt.kind for attempt in attempts).items()):
        mine = [attempt for attempt in attempts if attempt.kind == kind]
        different = sum(attempt.verdict is Verdict.DIFFERENT for attempt in mine)
        passed = sum(not attempt.caught for attempt in mine)
        rows.append((kind, tried, different, tried - different - passed, passed))
    passing = [f"PASSED: {a.case}: {a.kind} in {a.target}" for a in attempts if not a.caught]
    cases, functions = ({getattr(a, key) for a in attempts} for key in ("case", "function"))
    differences = {id_ for attempt in attempts for id_ in attempt.differences}
    ending = (
        f"{len(attempts) - len(passing):,} of {len(attempts):,} sabotages were caught, in "
        f"{len(cases):,} cases of {len(functions)} functions, under {len(differences)} "
        "differences from R."
    )
    header = ("sabotage", "tried", "different", "not confirmed", "passed")
    return for_console("\n".join([*table(header, rows), "", *passing, ending]))
