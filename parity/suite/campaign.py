"""Many generated calls against live R, with each kind of failure shrunk to its smallest call."""

import contextlib
import re
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase
from hypothesis.errors import Flaky, NoSuchExample

from parity.calls.call import Call
from parity.calls.family import Case
from parity.comparing.verdicts import CaseResult, Verdict
from parity.errors import RFailure, UsageError
from parity.judging.judge import unchecked
from parity.oracles.live import LiveR
from parity.suite.trial import Trial

_MOST_ILL_DETERMINED = 0.05
_FEWEST_CALLS_FOR_A_SHARE = 100
_MOST_KINDS_SHRUNK = 5


@dataclass
class Campaign:
    """The calls of one strategy. Equal calls run, and count, once."""

    name: str
    strategy: Any
    r: LiveR
    seed: int = 1
    results: list[CaseResult] = field(default_factory=list)
    _first_failures: dict[str, Call] = field(default_factory=dict)
    _known: dict[str, CaseResult] = field(default_factory=dict)

    def run(self, calls: int, progress: Callable[[], object] = lambda: None) -> None:
        def observe(call: Call) -> bool:
            before = len(self._known)
            result = self._try(call)
            if len(self._known) > before:
                self.results.append(result)
                progress()
            if result.failed:
                self._first_failures.setdefault(_kind(result), call)
            return len(self.results) >= calls

        self._search(observe, calls, [Phase.generate])

    def objections(self) -> Iterator[CaseResult]:
        """A fault, if too many calls were ill-determined for the campaign to show much."""
        ill = sum(result.verdict is Verdict.ILL_DETERMINED for result in self.results)
        if ill > _MOST_ILL_DETERMINED * max(len(self.results), _FEWEST_CALLS_FOR_A_SHARE):
            reason = (
                f"{ill} of {len(self.results)} calls are ill-determined. Above "
                f"{_MOST_ILL_DETERMINED:.0%}, the strategy or the rule is too lax."
            )
            yield unchecked(Case(f"campaign/{self.name}/share", Call(self.name, (), {})), reason)

    def shrunk_failures(self, seconds: float) -> Iterator[tuple[Call, CaseResult]]:
        """The smallest call of each kind of failure that ``seconds`` of shrinking finds."""
        for kind, first in list(self._first_failures.items())[:_MOST_KINDS_SHRUNK]:
            call = self._shrink(kind, first, seconds)
            yield call, self._try(call)

    def _shrink(self, kind: str, first: Call, seconds: float) -> Call:
        deadline = None

        def fails(call: Call) -> bool:
            nonlocal deadline
            late = deadline is not None and time.monotonic() > deadline
            if late and self._trial(call).case.name not in self._known:
                return False
            result = self._try(call)
            alike = result.failed and _kind(result) == kind
            if alike and deadline is None:
                deadline = time.monotonic() + seconds
            return alike

        # The same seed leads through the same calls, whose results are known, to the failure.
        return self._search(fails, len(self.results), [Phase.generate, Phase.shrink]) or first

    def _search(self, stop: Callable[[Call], bool], calls: int, phases: Iterable[Phase]) -> Any:
        settings = hypothesis.settings(
            max_examples=4 * calls + 10,  # some repeat
            phases=list(phases),
            database=None,
            deadline=None,
            derandomize=False,
            suppress_health_check=list(HealthCheck),
        )
        with contextlib.suppress(NoSuchExample, Flaky):
            return hypothesis.find(self.strategy, stop, settings=settings, random=Random(self.seed))

    def _trial(self, call: Call) -> Trial:
        trial = Trial.of(Case("", call), default_seed=1)
        as_r = any(step.arguments.get("as_r") for step in trial.step.chain())
        name = f"campaign/{self.name}/{trial.program.key}{'-as_r' if as_r else ''}"
        return replace(trial, case=Case(name, call))

    def _try(self, call: Call) -> CaseResult:
        trial = self._trial(call)
        if trial.case.name not in self._known:
            try:
                result = trial.conclude(self.r.ask(trial.program), "live R", thorough=True)
            except (RFailure, UsageError) as error:
                result = replace(unchecked(trial.case, error), r_code=trial.program.code)
            # A call that neither side accepts shows nothing, and is no fault.
            self._known[trial.case.name] = replace(
                result, fault=result.fault and not result.refused
            )
        return self._known[trial.case.name]


def _kind(result: CaseResult) -> str:
    first = next(field for field in result.fields if field.verdict is result.verdict)
    words = re.findall(r"[A-Za-z]+", f"{first.name} {first.detail}")
    return " ".join(words[:8])
