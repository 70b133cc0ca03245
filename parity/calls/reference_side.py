"""Work a call out again with the references, which never see the port's result."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np

from parity.calls.python_side import results_of_pairs
from parity.calls.steps import Step
from parity.comparing.fields import Fields, flatten
from parity.comparing.measure import Measured
from parity.references.expected import Defect, Expected, NoReference, Rounding
from parity.references.random import Twister


class Reference:
    """The references of one chain of calls. Each member may raise Refusal or NoReference."""

    def __init__(self, last: Step, *, as_r: bool = False, rounding: Rounding | None = None) -> None:
        self.last, self.as_r, self._rounding = last, as_r, rounding or Rounding()
        self.movement: dict[str, Measured] | None = None  # of a rerun, once it has been measured
        self._reruns: list[Reference] = []

    @cached_property
    def results(self) -> dict[Step, Expected]:
        """What each step's reference returned, in the order of the chain."""
        found: dict[Step, Expected] = {}
        rounding = self._rounding
        side = "reference", rounding.key
        # What a paired function hands to one of ours is input, like the data of any other call.
        takes_input = self.last.has_pairs and not self.last.function.pairing
        given = results_of_pairs(self.last, self.as_r) if takes_input else {}
        for step, arguments in self.last.calls(found, Twister, as_r=self.as_r, side=side):
            if step in given:
                found[step], state = given[step]
                if state is not None:
                    vars(arguments["seed"]).update(vars(Twister.from_state(state.tolist())))
                continue
            if step.function.reference is None:
                raise NoReference(f"{step.function.name} has no independent reference.")
            args, kwargs = step.split(arguments)
            with _quietly():
                found[step] = step.function.reference(rounding, *args, **kwargs)
        return found

    @cached_property
    def fields(self) -> Fields:
        with _quietly():
            return flatten(self.results[self.last].fields(), self.last.function.not_compared)

    @cached_property
    def defects(self) -> list[Defect]:
        """Those of the last call, and those that stop R on the way there."""
        with _quietly():
            ours = (result for step, result in self.results.items() if not step.function.pairing)
            *earlier, last = ([*result.defects()] for result in ours)
        stopping = (d for defects in earlier for d in defects if d.r_error)
        return [*(Defect(d.id, r_error=d.r_error) for d in stopping), *last]

    def reruns(self) -> Iterator["Reference"]:
        """The same chain with other last bits, as many times as its functions ask for."""
        for at in range(max(step.function.reruns(step) for step in self.last.chain())):
            if at == len(self._reruns):
                self._reruns.append(Reference(self.last, as_r=self.as_r, rounding=Rounding(at)))
            yield self._reruns[at]


@contextmanager
def _quietly() -> Iterator[None]:
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield
