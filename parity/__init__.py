"""The harness that compares the port with R. See docs/harness.md."""

from typing import TYPE_CHECKING

from clustrd_py.lazy import on_first_use
from parity.arrays import compare_arrays, compare_labels, compare_rotation, compare_signs
from parity.calls import Stream, call
from parity.comparison import compare
from parity.errors import ParityError
from parity.report import Report
from parity.verdicts import Verdict

if TYPE_CHECKING:
    from parity.auditing.run import audit
else:
    # The audit needs numba, which is slow to import.
    __getattr__ = on_first_use(__name__, {"parity.auditing.run": ["audit"]})

__all__ = [
    "ParityError",
    "Report",
    "Stream",
    "Verdict",
    "audit",
    "call",
    "compare",
    "compare_arrays",
    "compare_labels",
    "compare_rotation",
    "compare_signs",
]


def __dir__() -> list[str]:
    return __all__
