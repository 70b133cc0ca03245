"""All that a family needs from the harness. See docs/extending.md."""

from parity.alignment import tied_blocks
from parity.calls import Call, Stream, call
from parity.family import Case, Family, Function
from parity.fields import Fields
from parity.inputs import Input, dataset, generated, normal
from parity.pair import Pair
from parity.r_side import Formula, Symbol, as_matrix, from_one, one_of
from parity.references.expected import Defect, Part
from parity.steps import Step
from parity.values import Array, to_array
from parity.verdicts import Verdict

__all__ = [
    "Array",
    "Call",
    "Case",
    "Defect",
    "Family",
    "Fields",
    "Formula",
    "Function",
    "Input",
    "Pair",
    "Part",
    "Step",
    "Stream",
    "Symbol",
    "Verdict",
    "as_matrix",
    "call",
    "dataset",
    "from_one",
    "generated",
    "normal",
    "one_of",
    "tied_blocks",
    "to_array",
]
