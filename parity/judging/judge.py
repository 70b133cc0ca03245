"""From a call and R's answer to a verdict for each field.

A difference from R passes only if a defect reaches it, and the port equals an independent
reference in every field. Nothing that the port says about its own result counts.
"""

import re
import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from clustrd_py import ClustrdError
from clustrd_py.differences import REGISTER, in_order
from parity.calls.family import Case
from parity.calls.pair import CallPair
from parity.calls.python_side import Run, run_python
from parity.calls.reference_side import Reference
from parity.calls.steps import Step
from parity.comparing.fields import Fields, fingerprint
from parity.comparing.verdicts import (
    WHOLE_CALL,
    CaseResult,
    FieldResult,
    Verdict,
    as_known,
    differences_in,
)
from parity.errors import UsageError
from parity.judging.independent import allowed, independent_check, paired, why_no_fields
from parity.judging.releases import as_installed, fields_not_in, release_defects, release_notes
from parity.oracles.answers import Answer
from parity.references.expected import Defect, NoReference, Refusal

# Makes a chain of calls, with as_r=True if told to.
Port = Callable[[Step, bool], Run]

# The fields of the run with as_r=True have this before their names.
AS_R = "as_r: "


class Judge:
    """Holds R's answer to one call, and works out the references once, when they are needed.

    A ``thorough`` judge asks the reference even if the port equals R, as both may be wrong.
    """

    def __init__(self, case: Case, step: Step, answer: Answer, *, thorough: bool = False) -> None:
        self.case, self.step, self.answer, self._thorough = case, step, answer, thorough
        self.reference = Reference(step)
        self.replayed = Reference(as_installed(step, answer.versions), as_r=True)
        self._too_new = fields_not_in(step, answer.versions)

    def verdict(self, port: Port = run_python) -> CaseResult:
        run, notes = port(self.step, False), list(release_notes(self.step, self.answer.versions))
        fields = self._fields(run, self.reference, notes)
        replays = any(REGISTER[id_].treatment == "replay" for id_ in differences_in(fields))
        failed = run.error or any(result.verdict is Verdict.DIFFERENT for result in fields)
        if replays and not (failed or self.answer.error or self.case.r_instead):
            replayed = self._fields(port(self.replayed.last, True), self.replayed, [])
            fields += [replace(result, name=AS_R + result.name) for result in replayed]
        withheld = dict.fromkeys(self.answer.withheld, "Not stored, as it reveals example data.")
        return CaseResult(
            self.case.name,
            tuple(fields),
            self.step.function.name,
            versions=self.answer.versions,
            differences=differences_in(fields),
            not_compared={**self.step.function.not_compared, **withheld, **self._too_new},
            notes=tuple(notes),
            refused=isinstance(run.error, ClustrdError) and self.answer.error is not None,
            fault=any(result.verdict is Verdict.UNCHECKED for result in fields),
        )

    def _fields(self, run: Run, reference: Reference, notes: list[str]) -> list[FieldResult]:
        if run.error:
            return [self._refusal(run.error, reference)]
        if self.case.refused:
            return [_call(Verdict.DIFFERENT, "The port should refuse this call, and did not.")]
        if self.answer.error is not None:
            return self._where_r_stops(self.answer.error, run, reference)
        pair = paired(reference, self._as_stored(run.fields), self.answer.fields)
        fields = pair.results()
        if not fields:
            return [_call(Verdict.UNCHECKED, "Neither side gave a field.")]
        if pair.different():
            fields = self._explained(pair, run)
        elif self._thorough and not reference.as_r:
            check = independent_check(run.fields, reference)
            if check.verdict in (Verdict.EQUAL, Verdict.DIFFERENT):
                fields.append(check)
        if self.case.r_instead:
            asked = "R was asked the same question in a way that it gets right."
            fields.insert(0, _known([self.case.r_instead[0]], asked))
        notes += pair.notes
        return fields

    def _as_stored(self, fields: Fields) -> Fields:
        left_out = (*self.answer.withheld, *self._too_new)
        kept = {name: array for name, array in fields.items() if name not in left_out}
        return kept | {name: fingerprint(kept[name]) for name in self.answer.hashed if name in kept}

    def _explained(self, pair: CallPair, run: Run) -> list[FieldResult]:
        reference = pair.reference
        if self.step.function.reference is None:
            return pair.results()
        check = independent_check(run.fields, reference)
        if check.verdict is Verdict.UNCHECKED:
            return [*(_undecided(result) for result in pair.results()), check]
        if why_no_fields(reference):  # the call should be refused
            return [*pair.results(), check]
        # The search for R's faults can be long, and cannot save a port that is wrong itself.
        if self.step.function.explain and check.verdict is not Verdict.DIFFERENT:
            self.step.function.explain(pair)
        defects = [] if self.case.r_instead else self._defects(reference, pair.defects)
        return [*allowed(pair, defects), check]

    def _defects(self, reference: Reference, shown: Sequence[Defect] = ()) -> list[Defect]:
        defects = [*reference.defects, *self.case.defects, *shown]
        defects += release_defects(reference, self.answer.versions, self.answer.fields)
        if unknown := {defect.id for defect in defects} - REGISTER.keys():
            raise UsageError(f"The register has no entry {', '.join(sorted(unknown))}.")
        excusing = ("fix",) if reference.as_r else ("fix", "replay")
        return [defect for defect in defects if REGISTER[defect.id].treatment in excusing]

    def _where_r_stops(self, message: str, run: Run, reference: Reference) -> list[FieldResult]:
        stopped = f"R stopped with an error: {message}"
        check = independent_check(run.fields, reference)
        if why_no_fields(reference) or self.case.r_instead:
            return [_call(Verdict.UNCHECKED, stopped), check]
        ids = self._differences_that_stop(message, reference)
        if not ids:
            return [_call(Verdict.UNCHECKED, stopped), check]
        return [_known(ids, stopped), check]

    def _refusal(self, error: Exception, reference: Reference) -> FieldResult:
        ours, r_error = f"{type(error).__name__}: {error}", self.answer.error
        words = self.case.refused
        if not isinstance(error, ValueError | TypeError if words else ClustrdError):
            return _call(Verdict.DIFFERENT, f"The port failed with {ours}")
        if words and not re.search(words, str(error)):
            return _call(Verdict.DIFFERENT, f"The port should refuse with {words!r}, not {ours}")
        both = f"Both refuse. {ours} R: {r_error}"
        if words and r_error is not None:
            return _call(Verdict.EQUAL, both)
        try:
            _ = reference.fields
        except Refusal as refusal:
            if not re.search(refusal.words, str(error)):
                expected = f"The port should refuse with {refusal.words!r}, not {ours}"
                return _call(Verdict.DIFFERENT, expected)
            if refusal.difference and r_error is None:
                return _known([refusal.difference], f"The port refuses with {ours}")
        except NoReference:
            pass
        else:
            if r_error is not None and self._differences_that_stop(r_error, reference):
                return _call(Verdict.DIFFERENT, f"The call has a result, and the port gave {ours}")
        if r_error is not None:
            return _call(Verdict.UNCHECKED, both)
        return _call(Verdict.DIFFERENT, f"R gives a result, and the port refuses: {ours}")

    def _differences_that_stop(self, message: str, reference: Reference) -> tuple[str, ...]:
        """Those that can make R stop with this message."""
        defects = self._defects(reference)
        return in_order(d.id for d in defects if d.r_error and re.search(d.r_error, message))


def judged(
    case: Case, step: Step, answer: Answer, *, thorough: bool = False, port: Port = run_python
) -> CaseResult:
    try:
        return Judge(case, step, answer, thorough=thorough).verdict(port)
    except Exception as error:  # one odd result must not end a run of thousands
        where = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(where.filename).name}, line {where.lineno}"
        return unchecked(case, f"The comparison failed with {error!r} in {place}.")


def unchecked(case: Case, reason: object, *, fault: bool = True) -> CaseResult:
    field = FieldResult(WHOLE_CALL, Verdict.UNCHECKED, detail=str(reason))
    return CaseResult(case.name, (field,), case.call.function, fault=fault)


def _call(verdict: Verdict, detail: str) -> FieldResult:
    return FieldResult(WHOLE_CALL, verdict, detail=detail)


def _known(ids: Iterable[str], detail: str) -> FieldResult:
    return as_known(FieldResult(WHOLE_CALL, Verdict.KNOWN), ids, detail)


def _undecided(result: FieldResult) -> FieldResult:
    """With no reference, nothing says which side is right."""
    return result if result.verdict.passes else replace(result, verdict=Verdict.UNCHECKED)
