"""A case made ready for both sides."""

from dataclasses import dataclass, replace

from parity.calls.family import Case
from parity.calls.r_side import Program, r_program
from parity.calls.steps import Step
from parity.comparing.verdicts import CaseResult
from parity.judging.judge import judged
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
        result = judged(self.case, self.step, answer, thorough=thorough)
        return replace(result, source=source, r_code=self.program.code, inputs=self.program.inputs)
