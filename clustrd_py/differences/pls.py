"""The entries for pls."""

from clustrd_py.differences.entry import Difference

ENTRIES: tuple[Difference, ...] = ()
