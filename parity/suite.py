"""The stored cases: select them, record R's answers, and check the port against them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from itertools import groupby
from pathlib import Path

from clustrd_py import DataError
from parity.answers import Answer
from parity.errors import RFailure, RUnavailable, UsageError
from parity.families import families
from parity.family import Case
from parity.judge import judge
from parity.live import LiveR
from parity.r_side import Program, r_program
from parity.steps import Step, resolve
from parity.store import FIXTURES, Recording, read_recordings, write_recordings
from parity.verdicts import CaseResult, FieldResult, Verdict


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
    return tuple(sorted(cases.values(), key=group_of))


def group_of(case: Case) -> str:
    return "/".join(case.name.split("/")[:2])


def select(patterns: Sequence[str] = (), *, examples: bool = False) -> list[Case]:
    """The cases whose name has a match for one of ``patterns``; all, if there is none."""
    cases = [case for case in all_cases() if examples or not case.example]
    for pattern in patterns:
        if not any(_named(case, pattern) for case in cases):
            raise UsageError(f"No case matches {pattern!r}. `clustrd-parity list` names them.")
    return [case for case in cases if not patterns or any(_named(case, p) for p in patterns)]


def _named(case: Case, pattern: str) -> bool:
    return pattern in case.name or fnmatchcase(case.name, f"*{pattern}*")


def prepare(case: Case) -> tuple[Step, Program]:
    step = resolve(case.call)
    return step, r_program(resolve(case.r_instead) if case.r_instead else step)


def conclude(case: Case, step: Step, program: Program, answer: Answer, source: str) -> CaseResult:
    result = judge(case, step, answer)
    return replace(result, source=source, r_code=program.code, inputs=program.inputs)


def unchecked(case: Case, reason: object, *, fault: bool = True) -> CaseResult:
    field = FieldResult("(call)", Verdict.UNCHECKED, detail=str(reason))
    return CaseResult(case.name, (field,), case.call.function, fault=fault)


def record(cases: Iterable[Case], r: LiveR, folder: Path = FIXTURES) -> Iterator[tuple[str, int]]:
    """Store R's answers, and drop those of cases that are gone. Yields (group, changed)."""
    current = {case.name for case in all_cases()}
    for group, members in groupby(cases, group_of):
        path = folder / f"{group}.jsonl"
        recordings = {k: v for k, v in read_recordings(path).items() if k in current}
        for case in members:
            step, program = prepare(case)
            recordings.pop(case.name, None)
            if step.function.publishable or not case.example:
                answer = r.ask(program).for_storage(step.function, example=case.example)
                recordings[case.name] = Recording.of(program, answer)
        before = set(path.read_bytes().splitlines()[1:]) if path.exists() else set()
        if recordings:
            write_recordings(path, recordings)
            yield group, len(set(path.read_bytes().splitlines()[1:]) - before)
        else:
            path.unlink(missing_ok=True)


def check(
    cases: Iterable[Case], r: LiveR | None = None, folder: Path = FIXTURES
) -> Iterator[CaseResult]:
    """Against ``r`` where it has the package, and otherwise against the fixtures."""
    for group, members in groupby(cases, group_of):
        recordings = read_recordings(folder / f"{group}.jsonl")
        for case in members:
            yield _check(case, r, recordings.get(case.name))


def _check(case: Case, r: LiveR | None, recording: Recording | None) -> CaseResult:
    try:
        step, program = prepare(case)
    except (DataError, OSError) as error:  # example data that cannot be had
        return unchecked(case, error)
    if r is not None:
        try:
            return conclude(case, step, program, r.ask(program), "live R")
        except (RFailure, UsageError) as error:
            return unchecked(case, error)
        except RUnavailable:
            r.versions()  # only a missing package is made up for
    if recording is None and case.example and not step.function.publishable:
        needs = " and ".join(["R", *program.packages])
        return unchecked(case, f"Example data are checked live only, with {needs}.", fault=False)
    if recording is None or recording.key != program.key:
        state = "There is no fixture" if recording is None else "The fixture is of another call"
        return unchecked(case, f"{state}. Run: clustrd-parity record {group_of(case)}")
    return conclude(case, step, program, recording.answer, "fixture")
