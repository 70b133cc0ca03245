"""A case made ready for both sides."""

import traceback
from dataclasses import dataclass, replace
from pathlib import Path

from parity.calls.family import Case
from parity.calls.r_side import Program, r_program
from parity.calls.steps import Step
from parity.comparing.verdicts import WHOLE_CALL, CaseResult, FieldResult, Verdict
from parity.judging.judge import Judge
from parity.oracles.answers import Answer
from parity.oracles.store import Recording
from parity.suite.lookup import resolve


@dataclass(frozen=True)
class Trial:
    case: Case
    step: Step
    program: Program

    @classmethod
    def of(cls, case: Case, default_seed: int | None = None) -> "Trial":
        step = resolve(case.call)
        for link in step.chain():
            unseeded = link.function.seed and link.arguments.get("seed") is None
            if unseeded and default_seed is not None:
                link.arguments["seed"] = default_seed
        return cls(case, step, r_program(resolve(case.r_instead[1]) if case.r_instead else step))

    def recording(self, answer: Answer) -> Recording:
        stored = answer.for_storage(self.step.function, example=self.case.example)
        return Recording(self.program.key, self.program.code, self.program.inputs, stored)

    def conclude(self, answer: Answer, source: str, *, thorough: bool = False) -> CaseResult:
        try:
            result = Judge(self.case, self.step, answer, thorough=thorough).verdict()
        except Exception as error:  # one odd result must not end a run of thousands
            where = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{Path(where.filename).name}, line {where.lineno}"
            result = unchecked(self.case, f"The comparison failed with {error!r} in {place}.")
        return replace(result, source=source, r_code=self.program.code, inputs=self.program.inputs)


def unchecked(case: Case, reason: object, *, fault: bool = True) -> CaseResult:
    field = FieldResult(WHOLE_CALL, Verdict.UNCHECKED, detail=str(reason))
    return CaseResult(case.name, (field,), case.call.function, fault=fault)
