"""What a script must do for each call of a trace, in the light of the verdict on it."""

import importlib
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from clustrd_py.differences import REGISTER
from clustrd_py.releases.pls import PLS
from parity.calls.call import RandomState
from parity.calls.python_side import run_python
from parity.calls.steps import Step
from parity.comparing.verdicts import WHOLE_CALL, CaseResult
from parity.judging.judge import AS_R
from parity.judging.releases import OF_OLDER_PLS
from parity.oracles.traces.format import Trace, TracedCall
from parity.tracing.draft import Given, NothingToCompare
from parity.tracing.repeats import Repeat, repeats
from parity.tracing.writing import remarks
from parity.tracing.writing.seeds import Seeds
from parity.tracing.writing.source import literal
from parity.tracing.writing.statements import Statement, Stored

# These take a range as they do a list.
TAKE_RANGES = ("ncomp", "comps", "subset", "segments", "nclusrange", "ndimrange")
LONGEST_LITERAL = 60

# After a function's first argument, people give these without their names.
_BY_POSITION = ("nclus", "ndim", "nclusrange", "ndimrange", "Y", "k", "newdata")
# The harness has functions of its own for these methods.
_METHODS = {"residuals": "resid", "print": "print"}


def plan(trace: Trace, cases: Sequence[CaseResult]) -> list[Statement]:
    """A statement for each call. ``cases`` are those that ``judge_trace`` gave."""
    planner, verdicts = _Planner(trace.script), iter(cases)
    statements = [
        planner.statement(r, None if isinstance(r.obstacle, NothingToCompare) else next(verdicts))
        for r in repeats(trace)
    ]
    planner.seeds.share_streams()
    for statement in statements:
        if statement.replayed & set(OF_OLDER_PLS):
            statement.as_r = PLS.release(trace.versions["pls"]).name
        if statement.runs:
            statement.remarks += remarks.on_differences(statement, trace.script)
        if statement.replayed:
            statement.arguments["as_r"] = statement.as_r
    return statements


class _Planner:
    def __init__(self, script: str) -> None:
        self.seeds = Seeds()
        self._script = script
        self._of_step: WeakKeyDictionary[Step, Statement] = WeakKeyDictionary()
        self._of_result: dict[str | None, Statement] = {}
        self._stored: dict[str, Stored] = {}

    def statement(self, repeat: Repeat, case: CaseResult | None) -> Statement:
        traced, step = repeat.traced, repeat.step
        if case is None:
            return self._printing(traced) or Statement(
                traced, remarks=[f"Not translated. {repeat.obstacle}"]
            )
        if step is None:
            reason = remarks.brief(str(repeat.obstacle))
            return Statement(traced, remarks=[f"Not translated, and UNCHECKED. {reason}"])
        statement = self._of_step[step] = Statement(traced)
        try:
            self._spell(statement, repeat, step)
        except TypeError as error:
            statement.remarks.append(f"Not translated. {error}")
            return statement
        self._decide(statement, repeat, step, case)
        if statement.runs:
            self._of_result[traced.result] = statement
            self.seeds.add(statement, step)
        return statement

    def _printing(self, traced: TracedCall) -> Statement | None:
        """The print or summary of a clustering, which the report does not compare."""
        generic = traced.name.partition(".")[0]
        source = self._of_result.get(traced.arguments[0].value) if traced.arguments else None
        if not (traced.arguments and source and generic in ("print", "summary")):
            return None
        if source.module in (None, "clustrd_py.pls"):
            return None
        _name_result(source, traced.arguments[0].variable)
        return Statement(traced, generic, {"object": source}, runs=True)

    def _spell(self, statement: Statement, repeat: Repeat, step: Step) -> None:
        """Raises TypeError for a call that only a forged recording or an odd value can give."""
        traced, function = repeat.traced, step.function
        package = importlib.import_module(step.family.module)
        is_method = function.python is None or function.name in _METHODS
        if not (step.by_position if is_method else function.name in package.__all__):
            raise TypeError("The port has no such function.")
        statement.arguments = {
            name: self._argument(name, given) for name, given in repeat.arguments.items()
        }
        statement.function = _METHODS.get(function.name, function.name)
        statement.module = None if is_method else package.__name__
        statement.by_position = step.by_position and 1 + len(list(_also_by_position(step)))
        has_options = traced.package == "pls" and not is_method
        statement.settings = repeat.settings if has_options else None
        # Where R stopped, it assigned nothing.
        statement.variable = None if traced.error else traced.target

    def _argument(self, name: str, given: Given) -> Any:
        if isinstance(given.value, Step):
            _name_result(self._of_step[given.value], given.variable)
            return self._of_step[given.value]
        if isinstance(given.value, RandomState):
            return None  # until it is known whether the call runs
        if given.file:
            key = f"{given.file} {given.by_position}"
            new = Stored(name, checksum=given.file, by_position=given.by_position)
        else:
            value = _without_numpy(given.value)
            key, new = str(literal(value, ranges=name in TAKE_RANGES)), Stored(name, value=value)
            is_short = len(key) <= LONGEST_LITERAL and not given.variable
            if is_short or not isinstance(value, list | dict):
                return value
        stored = self._stored.setdefault(key, new)
        stored.variable = stored.variable or given.variable
        return stored

    def _decide(self, statement: Statement, repeat: Repeat, step: Step, case: CaseResult) -> None:
        """Whether the call runs, and what must be said of it."""
        traced = repeat.traced
        statement.remarks += remarks.on_inputs(repeat)
        missing = [x for x in statement.parts() if isinstance(x, Statement) and not x.runs]
        # An error of the port always gives a verdict on the call as a whole.
        may_fail = any(field.name.endswith(WHOLE_CALL) for field in case.fields)
        as_r = any(self._of_step[link].replayed for link in step.chain())
        error = run_python(step, as_r).error if may_fail and not missing else None
        if missing or error:
            if isinstance(step.arguments.get("seed"), RandomState):
                del statement.arguments["seed"]
            statement.remarks += (
                remarks.on_refusal(case, traced, error)
                if error
                else remarks.on_missing_input(case, missing[0], self._script)
            )
        else:
            statement.runs, statement.differences = True, case.differences
            statement.remarks += remarks.on_verdict(case, traced)
            self._replay(step, case)

    def _replay(self, step: Step, case: CaseResult) -> None:
        """as_r=True goes on the call that has the defect, which may be an earlier one."""
        ids = [id_ for id_ in case.differences if REGISTER[id_].treatment == "replay"]
        replayed = [field.name for field in case.fields if field.name.startswith(AS_R)]
        if ids and (not replayed or AS_R + WHOLE_CALL in replayed):
            if not self._of_step[step].traced.error:
                self._of_step[step].remarks += map(remarks.on_difference, ids)
            return
        takers = [link for link in step.chain() if link.function.takes_as_r] if ids else []
        for id_ in ids:
            named = [link for link in takers if link.function.name in REGISTER[id_].functions]
            for link in named or takers:
                self._of_step[link].replayed.add(id_)


def _name_result(source: Statement, variable: str | None) -> None:
    """A result that came through try() or a user's function shows its name when it is used."""
    if not variable:
        return
    source.variable = source.variable or variable
    if variable != source.variable:
        source.aliases.append(variable)


def _also_by_position(step: Step) -> Iterator[str]:
    pairs = zip(list(step.arguments)[1:], step.function.positional[1:], strict=False)
    usual = takewhile(lambda pair: pair[0] == pair[1] and pair[0] in _BY_POSITION, pairs)
    return (name for name, _ in usual)


def _without_numpy(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_numpy(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_without_numpy(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value
