"""A case made ready for both sides."""

from dataclasses import dataclass, replace

from parity.answers import Answer
from parity.family import Case
from parity.judge import judge
from parity.r_side import Program, r_program
from parity.steps import Step, resolve
from parity.store import Recording
from parity.verdicts import WHOLE_CALL, CaseResult, FieldResult, Verdict


@dataclass(frozen=True)
class Trial:
    case: Case
    step: Step
    program: Program

    @classmethod
    def of(cls, case: Case, default_seed: int | None = None) -> "Trial":
        step = resolve(case.call)
        for link in step.chain():
            if default_seed and link.function.seed and link.arguments.get("seed") is None:
                link.arguments["seed"] = default_seed
        return cls(case, step, r_program(resolve(case.r_instead) if case.r_instead else step))

    def recording(self, answer: Answer) -> Recording:
        stored = answer.for_storage(self.step.function, example=self.case.example)
        return Recording(self.program.key, self.program.code, self.program.inputs, stored)

    def conclude(self, answer: Answer, source: str) -> CaseResult:
        result = judge(self.case, self.step, answer)
        return replace(result, source=source, r_code=self.program.code, inputs=self.program.inputs)


def unchecked(case: Case, reason: object, *, fault: bool = True) -> CaseResult:
    field = FieldResult(WHOLE_CALL, Verdict.UNCHECKED, detail=str(reason))
    return CaseResult(case.name, (field,), case.call.function, fault=fault)
