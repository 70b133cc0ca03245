"""The harness that compares the port with R. See docs/harness.md."""

from typing import TYPE_CHECKING

from clustrd_py.lazy import on_first_use
from parity.calls.call import Stream, call
from parity.calls.ported import port
from parity.checks.arrays import compare_arrays, compare_labels, compare_rotation, compare_signs
from parity.checks.live_call import compare
from parity.checks.printed import printed
from parity.comparing.verdicts import Verdict
from parity.errors import ParityError
from parity.reports.report import Report

if TYPE_CHECKING:
    from parity.auditing.run import audit
    from parity.checks.saved.objects import compare_saved
    from parity.checks.scripts import replay, trace
else:
    # These need numba or SciPy, which are slow to import.
    __getattr__ = on_first_use(
        __name__,
        {
            "parity.auditing.run": ["audit"],
            "parity.checks.saved.objects": ["compare_saved"],
            "parity.checks.scripts": ["replay", "trace"],
        },
    )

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
    "compare_saved",
    "compare_signs",
    "port",
    "printed",
    "replay",
    "trace",
]


def __dir__() -> list[str]:
    return __all__
