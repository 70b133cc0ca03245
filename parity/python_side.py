"""Make a call in Python, and keep what happened."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from clustrd_py import RDifferenceWarning, RRandom
from clustrd_py.differences import REGISTER
from parity.calls import Stream
from parity.family import Function
from parity.fields import Fields, flatten, matches
from parity.steps import Step

# Every result may have these, and R's have not.
_ALWAYS_OURS = ("*differs_from_r", "*may_differ_from_r", "seed", "*.seed")


@dataclass(frozen=True, eq=False)
class Run:
    """One step as Python made it. ``earlier`` has the Runs of the arguments that were calls."""

    function: Function
    _arguments: Mapping[str, Any]
    earlier: Mapping[str, "Run"]
    result: Any = None
    error: Exception | None = None
    differences: tuple[str, ...] = ()

    @property
    def arguments(self) -> Mapping[str, Any]:
        """With a stream as it stood before the call, so that they repeat the call each time."""
        return _with_own_stream(self._arguments)

    @property
    def first(self) -> "Run":
        """The start of the chain: for ``RMSEP(plsr(...))``, the Run of ``plsr``."""
        return next(self.chain())

    def chain(self) -> Iterator["Run"]:
        for run in self.earlier.values():
            yield from run.chain()
        yield self

    def fields(self) -> Fields:
        function = self.function
        result = function.view(self.result) if function.view else self.result
        fields = flatten(result, (*_ALWAYS_OURS, *function.ours_only, *function.not_compared))
        for name, array in fields.items():
            if matches(name, function.positions) and not array.is_text:
                fields[name] = array.with_values(array.values + 1)
        return fields


def run_python(last: Step, *, as_r: bool = False) -> Run:
    runs: dict[Step, Run] = {}
    streams: dict[Stream, RRandom] = {}
    for step in last.chain():
        earlier = {name: runs[a] for name, a in step.arguments.items() if isinstance(a, Step)}
        arguments = {**step.arguments, **{name: run.result for name, run in earlier.items()}}
        if isinstance(seed := arguments.get("seed"), Stream):
            arguments["seed"] = streams.setdefault(seed, RRandom(seed.seed))
        if as_r and step.function.takes_as_r:
            arguments["as_r"] = True
        runs[step] = _run(step, arguments, earlier)
    return runs[last]


def _with_own_stream(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {k: deepcopy(v) if isinstance(v, RRandom) else v for k, v in arguments.items()}


def _run(step: Step, arguments: dict[str, Any], earlier: dict[str, Run]) -> Run:
    function, before = step.function, _with_own_stream(arguments)
    for run in earlier.values():
        if run.error:
            return Run(function, before, earlier, error=run.error)
    args = list(arguments.values())[: step.by_position]
    kwargs = dict(list(arguments.items())[step.by_position :])
    with warnings.catch_warnings(record=True) as caught, redirect_stdout(io.StringIO()):
        warnings.simplefilter("always")
        try:
            python = function.python or getattr(args.pop(0), function.name)
            result = python(*args, **kwargs)
        except Exception as error:  # the verdict says whether it was a refusal or a fault
            return Run(function, before, earlier, error=error)
    # A plain array has no differs_from_r, so its entries are known from the warning alone.
    said = " ".join(str(w.message) for w in caught if w.category is RDifferenceWarning)
    ids = [id_ for id_ in re.findall(r"\b(\w+): ", said) if id_ in REGISTER]
    ids += getattr(result, "differs_from_r", ())
    ids += getattr(result, "attrs", {}).get("differs_from_r", ())
    return Run(function, before, earlier, result, differences=tuple(ids))
