"""The exceptions and warnings of the package."""

import sys
import warnings
from types import FrameType


class ClustrdError(Exception):
    """The base of every error that the package raises on purpose.

    Catch it to tell a call that was refused from a bug. It is never raised itself.
    """


class ArgumentError(ClustrdError, ValueError):
    """Raised when an argument has a value that the function cannot use.

    Examples are an unknown ``method``, an ``alpha`` above 1, and more components than the data
    allow. The message names the argument. It is also a ``ValueError``.
    """


class ArgumentTypeError(ClustrdError, TypeError):
    """Raised when an argument is of the wrong type.

    Examples are text for a number, the text "FALSE" for False, and a keyword that a plot does not
    have. It is also a ``TypeError``.
    """


class DataError(ClustrdError, ValueError):
    """Raised when the data or a file cannot be read or analysed as they are.

    Examples are an infinite value, numbers stored as text, labels that do not match those of the
    fit, and a damaged R file. It is also a ``ValueError``.
    """


class RDifferenceWarning(UserWarning):
    """Issued when a partition, coefficients, segments or indexes differ from R's.

    The cause is a defect of R's that the port corrects. The message says what R does, and whether
    ``as_r=True`` gives R's numbers. Lesser differences give no warning, and are only listed in the
    result's ``differs_from_r``.
    """


class ConvergenceWarning(UserWarning):
    """Issued when an iteration runs out of steps before it has converged.

    The message names the components and folds, or the models, and the argument that allows more
    steps.
    """


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the user's own line, however deep in the package the cause lies."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("clustrd_py"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
