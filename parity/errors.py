"""What can stop a comparison from being made."""

from clustrd_py.errors import ClustrdError


class ParityError(ClustrdError):
    """The comparison could not be made. The message says why, and what to do."""


class UsageError(ParityError, ValueError):
    """The call cannot be put to both sides."""


class RUnavailable(ParityError):
    """R, rpy2 or an R package is not installed."""


class RFailure(ParityError):
    """R hung or died. An ordinary R error is an answer, not a failure."""


class FixtureError(ParityError):
    """A file of recorded answers cannot be read."""
