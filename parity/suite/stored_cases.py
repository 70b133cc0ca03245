"""The stored cases: select them, record R's answers, and check the port against them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from itertools import groupby
from pathlib import Path

from clustrd_py import DataError
from parity.calls.family import Case
from parity.comparing.verdicts import CaseResult, Verdict, group_of
from parity.errors import RFailure, UsageError
from parity.judging.drift import drift
from parity.judging.judge import unchecked
from parity.oracles.answers import Answer
from parity.oracles.live import LiveR
from parity.oracles.store import FIXTURES, Recording, read_recordings, write_recordings
from parity.suite.families import families
from parity.suite.trial import Trial


@cache
def all_cases() -> tuple[Case, ...]:
    """Every case, under its full name: "family/group/name"."""
    cases: dict[str, Case] = {}
    for family in families():
        for case in family.cases():
            name = f"{family.name}/{case.name}"
            if name in cases or name.count("/") < 2:
                raise UsageError(f"The case {name!r} needs a name of its own, as group/name.")
            cases[name] = replace(case, name=name)
    return tuple(sorted(cases.values(), key=_group))


def _group(case: Case) -> str:
    return group_of(case.name)


def select(patterns: Sequence[str] = (), *, examples: bool = False) -> list[Case]:
    """The cases whose name has a match for one of ``patterns``; all, if there is none."""
    cases = [case for case in all_cases() if examples or not case.example]
    for pattern in patterns:
        if not any(_named(case, pattern) for case in cases):
            raise UsageError(f"No case matches {pattern!r}. `clustrd-parity list` names them.")
    return [case for case in cases if not patterns or any(_named(case, p) for p in patterns)]


def _named(case: Case, pattern: str) -> bool:
    return pattern in case.name or fnmatchcase(case.name, f"*{pattern}*")


def record(cases: Iterable[Case], r: LiveR, folder: Path = FIXTURES) -> Iterator[tuple[str, int]]:
    """Store R's answers, and drop those of cases that are gone. Yields (group, changed)."""
    current = {case.name for case in all_cases()}
    for group, members in groupby(cases, _group):
        path = folder / f"{group}.jsonl"
        recordings = {k: v for k, v in read_recordings(path).items() if k in current}
        for case in members:
            trial = Trial.of(case)
            recordings.pop(case.name, None)
            if _is_stored(trial):
                recordings[case.name] = trial.recording(r.ask(trial.program))
        before = set(path.read_bytes().splitlines()[1:]) if path.exists() else set()
        if recordings:
            write_recordings(path, recordings)
            yield group, len(set(path.read_bytes().splitlines()[1:]) - before)
        else:
            path.unlink(missing_ok=True)


def check(
    cases: Iterable[Case],
    r: LiveR | None = None,
    folder: Path = FIXTURES,
    read: Callable[[Path], dict[str, Recording]] = read_recordings,
) -> Iterator[CaseResult]:
    """Against ``r`` where it has the package, and otherwise against the fixtures."""
    for group, members in groupby(cases, _group):
        recordings = read(folder / f"{group}.jsonl")
        for case in members:
            yield _check(case, r, recordings.get(case.name))


def stored(cases: Iterable[Case]) -> Iterator[tuple[Trial, Answer]]:
    """Each case with R's recorded answer."""
    for group, members in groupby(cases, _group):
        recordings = read_recordings(FIXTURES / f"{group}.jsonl")
        yield from ((Trial.of(case), recordings[case.name].answer) for case in members)


def _is_stored(trial: Trial) -> bool:
    return bool(trial.step.function.publishable) or not trial.case.example


def _check(case: Case, r: LiveR | None, recording: Recording | None) -> CaseResult:
    try:
        trial = Trial.of(case)
    except (DataError, OSError) as error:  # example data that cannot be had
        return unchecked(case, error)
    current = recording if recording and recording.key == trial.program.key else None
    if r is not None and r.has(*trial.program.packages):
        return _check_live(trial, r, current)
    if not _is_stored(trial):
        needs = " and ".join(["R", *trial.program.packages])
        reason = f"Results that reveal example data are not stored. They need --live, with {needs}."
        return unchecked(case, reason, fault=False)
    if current is None:
        state = "R's recorded answer is for another call" if recording else "R's answer is missing"
        return unchecked(case, f"{state}. With R, run: clustrd-parity record {_group(case)}")
    result = trial.conclude(current.answer, "fixture", thorough=True)
    # The data determine all other stored cases, so there "ill-determined" can only hide a fault.
    expected = case.tied and result.verdict is Verdict.ILL_DETERMINED
    return replace(result, fault=not (result.verdict.passes or expected))


def _check_live(trial: Trial, r: LiveR, recording: Recording | None) -> CaseResult:
    try:
        answer = r.ask(trial.program)
    except (RFailure, UsageError) as error:
        return unchecked(trial.case, error)
    result = trial.conclude(answer, "live R", thorough=True)
    if recording is None:
        return result
    if answer.error is not None and recording.answer.error is None:  # no entry explains that
        result = unchecked(trial.case, f"R stopped with an error: {answer.error}")
    installed = trial.recording(answer).answer
    return replace(result, drift=drift(trial.step, installed, recording.answer))
