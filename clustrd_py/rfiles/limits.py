"""The limits on size, which keep a small file from taking all memory or time."""

from clustrd_py.errors import DataError
from clustrd_py.remedies import named

MAX_BYTES = 2**30

# What each part takes in memory on top of its data, roughly.
REFERENCE_BYTES = 32
STRING_BYTES = 64
NODE_BYTES = 256
SERIES_BYTES = 2048
# Items take time rather than memory: there may be one for each so many bytes of the limit.
_BYTES_PER_ITEM = 2048


class Budget:
    """The bytes that a file may still unpack to."""

    def __init__(self, limit: int) -> None:
        self.limit = self.left = limit
        self._most_items = self._items_left = max(limit, MAX_BYTES) // _BYTES_PER_ITEM

    def check(self, size: int) -> None:
        """Refuse a size as soon as the file declares it, before anything is unpacked."""
        if size < 0:
            raise ValueError("a negative length")
        if size > self.left:
            raise DataError(
                f"it unpacks to more than the limit of {self.limit:,} bytes. If you trust the "
                f"file, give a larger {named('max_bytes')}; or save only what you need in R."
            )

    def spend(self, size: int) -> None:
        if not 0 <= size <= self.left:
            self.check(size)
        self.left -= size

    def count_items(self, items: int) -> None:
        """Lists declare their length, so most files of too many objects are refused unread."""
        self._items_left -= items
        if self._items_left < 0:
            raise DataError(
                f"it holds more than the limit of {self._most_items:,} objects. If you trust the "
                f"file, give a larger {named('max_bytes')}; or save only what you need in R."
            )
