"""The two results of one call, as a family's ``align`` and ``explain`` get them."""

from parity.calls.reference_side import Reference
from parity.comparing.fields import Fields
from parity.comparing.pair import Pair
from parity.references.expected import Defect


class CallPair(Pair):
    """A pair that also knows its call, as ``step``, and the call's independent ``reference``."""

    def __init__(self, reference: Reference, ours: Fields, theirs: Fields, source: str = "R"):
        super().__init__(ours, theirs, reference.last.function.tolerances, source)
        self.step, self.reference = reference.last, reference
        self.defects: list[Defect] = []

    def r_is_wrong(self, defect: Defect, evidence: str) -> None:
        """R's own answer shows this defect, which the call alone does not."""
        self.defects.append(defect)
        self.note(f"{defect.id}: {evidence}")
