"""One call, as the port makes it and as the independent reference does. Both wait to be asked."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from parity.calls.python_side import make_call, run_python
from parity.calls.reference_side import Reference
from parity.calls.steps import Step
from parity.comparing.fields import Fields
from parity.comparing.verdicts import Verdict
from parity.judging.independent import allowed, paired
from parity.references.expected import NoReference, Refusal


class Unconfirmed(Exception):
    """The reference does not bear the port out. The message says why."""

    def __init__(self, message: str, fields: Collection[str] = ()) -> None:
        super().__init__(message)
        self.fields = fields  # those in dispute, if not all are


class TooLarge(Unconfirmed):
    """There is no reference to ask."""


@dataclass(frozen=True)
class Side:
    step: Step
    as_r: bool = False
    _verdicts: dict[str, Verdict] = field(default_factory=dict, init=False, repr=False)

    @property
    def result(self) -> Any:
        return self._made[0]

    @property
    def fields(self) -> Fields:
        return self._made[1]

    @cached_property
    def reference(self) -> Reference:
        return Reference(self.step, as_r=self.as_r)

    def confirm(self, ours: Fields | None = None, names: Collection[str] | None = None) -> set[str]:
        """Raise unless the reference agrees. Returns the fields that rounding decides."""
        ours = self.fields if ours is None else ours
        try:
            theirs = self.reference.fields
        except NoReference as reason:
            raise TooLarge(f"No independent reference can be had. {reason}") from reason
        except Refusal as refusal:
            raise Unconfirmed("The independent reference refuses this call.") from refusal
        wanted = [name for name in theirs if names is None or name in names]
        if not self._verdicts.keys() >= set(wanted):
            ours, theirs = ({k: side[k] for k in wanted if k in side} for side in (ours, theirs))
            results = allowed(paired(self.reference, ours, theirs, "the reference"))
            self._verdicts.update({result.name: result.verdict for result in results})
        found = {name: self._verdicts.get(name) for name in wanted}
        if unlike := [name for name in wanted if found[name] is Verdict.DIFFERENT]:
            raise Unconfirmed(
                f"The independent reference disagrees with our own refit in {', '.join(unlike)}, "
                "so we cannot say who is right.",
                unlike,
            )
        return {name for name in wanted if found[name] is Verdict.ILL_DETERMINED}

    @cached_property
    def _made(self) -> tuple[Any, Fields]:
        results = []

        def kept(step: Step, arguments: dict[str, Any]) -> Any:
            results.append(make_call(step, arguments))
            return results[-1]

        run = run_python(self.step, self.as_r, kept)
        if run.error:
            raise run.error
        return results[-1], run.fields
