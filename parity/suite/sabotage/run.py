"""Put each stored case to every broken port, and see that the judge passes none."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from random import Random
from typing import Any

import numpy as np
import pandas as pd

from parity.calls.python_side import Run, make_call, run_python
from parity.calls.steps import Step
from parity.comparing.fields import Fields
from parity.comparing.values import Array
from parity.comparing.verdicts import CaseResult, Verdict
from parity.errors import UsageError
from parity.judging.independent import INDEPENDENT, paired
from parity.judging.judge import AS_R, Judge, Port
from parity.oracles.answers import Answer
from parity.suite.sabotage.entrance import Sabotage, at_entrance
from parity.suite.sabotage.results import SIZE, broken
from parity.suite.trial import Trial


@dataclass(frozen=True)
class Attempt:
    """One sabotage of one case. ``differences`` are those by which the sound port passes it."""

    case: str
    function: str
    differences: tuple[str, ...]
    kind: str
    target: str
    verdict: Verdict

    @property
    def caught(self) -> bool:
        return not self.verdict.passes


def attempts(trial: Trial, answer: Answer, share: float = 1.0, seed: int = 1) -> Iterator[Attempt]:
    """A random ``share`` of the sabotages that change this case's outcome."""
    judge, sound = Judge(trial.case, trial.step, answer, thorough=True), cache(run_python)
    genuine, random = judge.verdict(sound), Random(f"{seed} {trial.case.name}")
    if trial.case.tied:  # even the sound port does not pass
        return
    if not genuine.verdict.passes:
        raise UsageError(f"{genuine.name} fails as it is, so breaking it would show nothing.")
    attempt = partial(Attempt, genuine.name, genuine.function, genuine.differences)
    run = sound(trial.step, False)
    for sabotage in at_entrance(trial.step):
        if random.random() < share:
            port = cache(partial(run_python, make=partial(_sabotaged, sabotage)))
            fails = sabotage.kind == "an unrelated error"
            if _changes(run, port(trial.step, False), by_failing=fails):
                yield attempt(sabotage.kind, sabotage.target, judge.verdict(port).verdict)
    if run.error:
        answering = _giving(answer.fields, False, sound)
        yield attempt("no refusal", genuine.function, judge.verdict(answering).verdict)
        return
    replays = any(result.name.startswith(AS_R) for result in genuine.fields)
    for as_r in (False, True) if replays else (False,):
        fields = sound(trial.step, as_r).fields
        opinion = _second_opinion(judge, genuine, fields, as_r)
        for kind, name, changed in _in_result(fields, opinion, trial.step.function.negligible):
            if random.random() < share:
                port_: Port = _giving(changed, as_r, sound)
                yield attempt(kind, (AS_R if as_r else "") + name, judge.verdict(port_).verdict)


def _sabotaged(sabotage: Sabotage, step: Step, arguments: dict[str, Any]) -> Any:
    return make_call(step, sabotage.change(arguments) if step is sabotage.step else arguments)


def _giving(fields: Fields, when_as_r: bool, sound: Port) -> Port:
    return lambda step, as_r: Run(fields) if as_r == when_as_r else sound(step, as_r)


def _second_opinion(judge: Judge, genuine: CaseResult, fields: Fields, as_r: bool) -> Fields:
    """What the sound port was held to."""
    reference = judge.replayed if as_r else judge.reference
    checked = (AS_R if as_r else "") + INDEPENDENT in {result.name for result in genuine.fields}
    return paired(reference, fields, reference.fields if checked else judge.answer.fields).theirs


def _in_result(
    fields: Fields, second_opinion: Fields, negligible: float
) -> Iterator[tuple[str, str, Fields]]:
    for name, field in fields.items():
        others = {key: array for key, array in fields.items() if key != name}
        yield "a field renamed", name, others | {f"{name}_2": field}
        for kind, changed in broken(field, second_opinion.get(name), negligible):
            yield kind, name, fields | {name: changed}


def _changes(sound: Run, sabotaged: Run, *, by_failing: bool) -> bool:
    """Whether the sabotage took effect. One that makes a valid call invalid is too easy."""
    if sabotaged.error or sound.error:
        return by_failing and str(sabotaged.error) != str(sound.error)
    if sound.fields.keys() != sabotaged.fields.keys():
        return True
    return not all(_alike(name, x, sabotaged.fields[name]) for name, x in sound.fields.items())


def _alike(name: str, one: Array, other: Array) -> bool:
    """But for signs, the numbers of clusters and small changes, and without the judge's help."""
    a, b = one.values, other.values
    if a.shape != b.shape or one.is_text or other.is_text:
        return np.array_equal(a, b)
    if name.endswith("cluster"):
        return np.array_equal(pd.factorize(a)[0], pd.factorize(b)[0])
    a, b = (np.sort(abs(x), 0) if name.endswith(("centroid", "cluasw")) else abs(x) for x in (a, b))
    return np.allclose(a, b, 0, SIZE * a[np.isfinite(a)].max(initial=0.0), equal_nan=True)
