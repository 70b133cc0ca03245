"""The entries for clustrd."""

from clustrd_py.differences.entry import Difference

ENTRIES: tuple[Difference, ...] = ()
