"""The harness that compares the port with R. See docs/harness.md."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from parity.arrays import compare_arrays, compare_labels, compare_rotation, compare_signs
    from parity.auditing.run import audit
    from parity.calls import Stream, call
    from parity.comparison import compare
    from parity.errors import ParityError
    from parity.report import Report
    from parity.verdicts import Verdict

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

_HOMES = ("errors", "verdicts", "calls", "report", "arrays", "comparison", "auditing.run")


def __getattr__(name: str) -> Any:
    # On first use, since pytest imports this package for the plugin in every project.
    if name in __all__:
        for home in _HOMES:
            module = importlib.import_module(f"{__name__}.{home}")
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
