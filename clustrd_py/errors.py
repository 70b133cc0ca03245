"""The exceptions and warnings of the package."""

import sys
import warnings
from types import FrameType


class ClustrdError(Exception):
    """Base of every error that the package raises on purpose."""


class ArgumentError(ClustrdError, ValueError):
    """An argument has a value that the function cannot use."""


class ArgumentTypeError(ClustrdError, TypeError):
    """An argument is of the wrong kind."""


class DataError(ClustrdError, ValueError):
    """The data cannot be read or analysed as they are."""


class RDifferenceWarning(UserWarning):
    """The result differs from R's, because R's is wrong."""


class ConvergenceWarning(UserWarning):
    """An iteration stopped at its cap."""


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the user's own line, however deep in the package the cause lies."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("clustrd_py"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
