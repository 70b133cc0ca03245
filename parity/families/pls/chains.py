"""What a chain of calls was about."""

from typing import Any

from clustrd_py.pls.fits import StrippedFit
from parity.extend import Run

_METHOD_OF_FUNCTION = {"nipals_fit": "nipalspls"}


def model_run(run: Run) -> Run | None:
    """The last step that gave a fit."""
    fits = [link for link in run.chain() if isinstance(link.result, StrippedFit)]
    return fits[-1] if fits else None


def model_of(run: Run) -> Any:
    link = model_run(run)
    return None if link is None else link.result


def method_of(run: Run) -> str:
    link = model_run(run)
    if link is None:
        return ""
    name = link.function.name
    return getattr(link.result, "method", _METHOD_OF_FUNCTION.get(name, name.removesuffix("_fit")))


def replays(run: Run) -> bool:
    return any(link.arguments.get("as_r") for link in run.chain())
