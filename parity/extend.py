"""All that a family needs from the harness. See docs/extending.md."""

from clustrd_py.rbase.syntax import Symbol
from parity.calls.call import Call, Stream, call
from parity.calls.family import Case, Family, Function
from parity.calls.inputs import Input, dataset, generated, normal
from parity.calls.pair import CallPair
from parity.calls.ported import port
from parity.calls.r_side import Formula, as_matrix, from_one, one_of
from parity.calls.steps import Step
from parity.comparing.alignment import tied_blocks
from parity.comparing.fields import Fields
from parity.comparing.pair import Pair
from parity.comparing.values import Array, to_array
from parity.comparing.verdicts import Verdict
from parity.references.expected import Defect, Part

__all__ = [
    "Array",
    "Call",
    "CallPair",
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
    "port",
    "tied_blocks",
    "to_array",
]
