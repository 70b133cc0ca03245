"""A case made ready for both sides."""

from dataclasses import dataclass, replace

from parity.calls.call import Stream
from parity.calls.family import Case
from parity.calls.r_side import Program, r_program
from parity.calls.steps import Step
from parity.comparing.verdicts import CaseResult
from parity.judging.judge import judged
from parity.judging.paired import judged_with_pairs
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
        seeds = [link.arguments.get("seed") for link in step.chain()]
        # A seed of its own would restart R's stream in the middle of the script.
        stream = next((seed for seed in seeds if isinstance(seed, Stream) and step.has_pairs), None)
        for link, seed in zip(step.chain(), seeds, strict=True):
            if link.function.seed and seed is None and default_seed is not None:
                link.arguments["seed"] = stream or default_seed
                if stream and (pairing := link.function.pairing):
                    pairing.check_seed(link.function.name, stream, is_stream=True)
        return cls(case, step, r_program(resolve(case.r_instead[1]) if case.r_instead else step))

    def recording(self, answer: Answer) -> Recording:
        if pairing := self.step.function.pairing:
            answer = replace(answer, fields=pairing.selection.for_storage(answer.fields))
        stored = answer.for_storage(self.step.function, example=self.case.example)
        return Recording(self.program.key, self.program.code, self.program.inputs, stored)

    def conclude(self, answer: Answer, source: str, *, thorough: bool = False) -> CaseResult:
        judge = judged_with_pairs if self.step.has_pairs else judged
        result = judge(self.case, self.step, answer, thorough=thorough)
        return replace(result, source=source, r_code=self.program.code, inputs=self.program.inputs)
