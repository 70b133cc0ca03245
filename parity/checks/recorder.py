"""What the pytest fixture does: record R's answers for one test, or replay them."""

import re
import shlex
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from parity.calls.call import Call
from parity.checks.live_call import under_hypothesis, users_case
from parity.comparing.codec import digest
from parity.comparing.verdicts import CaseResult
from parity.errors import ParityError, RUnavailable
from parity.oracles.live import DEFAULT_TIMEOUT, shared_r
from parity.oracles.store import Recording, read_recordings, write_recordings
from parity.reports.report import Report
from parity.suite.trial import Trial

_LONGEST_FILE_STEM = 80


class Recorder:
    """Each test has a file of its own, so that no two of pytest-xdist's workers share one."""

    def __init__(self, module: Path, test_id: str, *, record: bool) -> None:
        name = test_id.partition("::")[2]
        stem = re.sub(r"[^a-z0-9_]+", "-", name.lower())[:_LONGEST_FILE_STEM]
        if stem != name:  # names that differ must stay apart, on any file system
            stem = f"{stem.strip('-')}-{digest(name)[:8]}"
        self.path = module.with_name("r_recordings") / module.stem / f"{stem}.jsonl"
        self._remedy = f"Record it where R is installed: pytest --r-record {shlex.quote(test_id)}"
        self._record = record
        self._made: dict[str, Recording] = {}
        self._calls = 0

    def __call__(
        self,
        function: Callable[..., Any] | str | Call,
        /,
        *args: Any,
        timeout: float = DEFAULT_TIMEOUT,
        **kwargs: Any,
    ) -> Report:
        __tracebackhide__ = True
        try:
            trial = Trial.of(users_case(function, args, kwargs), default_seed=1)
            result = (self._drawn if under_hypothesis() else self._kept)(trial, timeout)
        except ParityError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        report = Report(f"{trial.case.name} against R", (result,))
        report.assert_ok()
        return report

    def _kept(self, trial: Trial, timeout: float) -> CaseResult:
        self._calls += 1
        recording = self._ask(trial, timeout) if self._record else self._replay(trial)
        result = trial.conclude(recording.answer, "live R" if self._record else "recording")
        return replace(result, r_code=recording.code)

    def _drawn(self, trial: Trial, timeout: float) -> CaseResult:
        """Hypothesis draws other calls in each run, so no recording could answer them."""
        import hypothesis

        try:
            answer = shared_r().ask(trial.program, timeout)
        except RUnavailable as error:
            if self._record:
                raise
            pytest.skip(f"Under hypothesis, assert_matches_r needs live R. {error}")
        result = trial.conclude(answer, "live R")
        # A call that neither side accepts shows nothing. Hypothesis fails if all are such.
        if result.refused and result.fault:
            hypothesis.event(result.fields[0].detail)
            hypothesis.reject()
        return result

    def _ask(self, trial: Trial, timeout: float) -> Recording:
        recording = trial.recording(shared_r().ask(trial.program, timeout))
        self._made[f"call {self._calls}"] = recording
        write_recordings(self.path, self._made)
        return recording

    def _replay(self, trial: Trial) -> Recording:
        recording = read_recordings(self.path).get(f"call {self._calls}")
        if recording is None:
            raise ParityError(f"{self.path} has no answer for call {self._calls}.\n{self._remedy}")
        now = trial.program
        if recording.key != now.key:
            before, after = (
                [*x.code.splitlines(), *(f"{name}: {what}" for name, what in x.inputs.items())]
                for x in (recording, now)
            )
            changes = [
                *(f"  recorded: {line}" for line in before if line not in after),
                *(f"  now:      {line}" for line in after if line not in before),
            ]
            stale = f"{self.path} is stale: the input, the arguments or R's code have changed."
            raise ParityError("\n".join([stale, *changes, self._remedy]))
        pairing = trial.step.function.pairing
        if pairing and (missing := pairing.selection.not_stored(recording.answer.fields)):
            stale = f"{self.path} is stale: {', '.join(missing)} was left out when it was made."
            raise ParityError(f"{stale}\n{self._remedy}")
        return recording
