"""The limits on size and nesting, which keep a small file from taking all memory or stack."""

from collections.abc import Generator
from typing import Any

from clustrd_py.errors import DataError

MAX_BYTES = 2**30
# A formula nests one level for each term, and R expands `y ~ .` before it saves a fit.
MAX_DEPTH = 20_000

# What each part takes in memory on top of its data, roughly.
REFERENCE_BYTES = 32
STRING_BYTES = 64
NODE_BYTES = 256
SERIES_BYTES = 2048

Steps = Generator[Any, Any, Any]


class Budget:
    """The bytes that a file may still unpack to."""

    def __init__(self, limit: int) -> None:
        self.limit = self.left = limit

    def check(self, size: int) -> None:
        """Refuse a size as soon as the file declares it, before anything is unpacked."""
        if size < 0:
            raise ValueError("a negative length")
        if size > self.left:
            raise DataError(
                f"it unpacks to more than the limit of {self.limit:,} bytes. If you trust the "
                "file, pass a larger max_bytes to read_r; or save only what you need in R."
            )

    def spend(self, size: int) -> None:
        if not 0 <= size <= self.left:
            self.check(size)
        self.left -= size


def descend(steps: Steps) -> Any:
    """Run a recursive generator without Python's stack: it writes ``f(x)`` as ``(yield f(x))``."""
    stack, result = [steps], None
    while stack:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as finished:
            stack.pop()
            result = finished.value
        if len(stack) > MAX_DEPTH:
            raise DataError(
                f"its objects are nested beyond the limit of {MAX_DEPTH:,} levels. Save only "
                "what you need in R."
            )
    return result
