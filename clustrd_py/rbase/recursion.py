"""Recursion over R's objects, which may be nested more deeply than Python's stack allows."""

from collections.abc import Generator
from typing import Any

from clustrd_py.errors import DataError

# A formula nests one level for each term, and R expands `y ~ .` before it saves a fit.
MAX_DEPTH = 20_000

Steps = Generator[Any, Any, Any]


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
