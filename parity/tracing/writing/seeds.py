"""The plainest way to give each call the random numbers that it had in R."""

from dataclasses import dataclass, replace

import numpy as np

from clustrd_py import RRandom
from clustrd_py.rbase.random import MAX_SEED, seeded_states
from parity.calls.call import RandomState
from parity.calls.python_side import make_call, run_python
from parity.calls.steps import Step
from parity.tracing.repeats import RESEEDS
from parity.tracing.writing.statements import Draws, Statement


@dataclass(frozen=True)
class _Drawing:
    statement: Statement
    step: Step


class Seeds:
    """Is shown the calls that run, in order, and sets the ``seed`` of those that draw."""

    def __init__(self) -> None:
        self._last: _Drawing | None = None
        self._joins: list[tuple[Statement, bool, Statement]] = []

    def add(self, statement: Statement, step: Step) -> None:
        seed, last = step.arguments.get("seed"), self._last
        reseeds = step.function.name in RESEEDS
        if isinstance(seed, RandomState):
            fresh = seed_of(seed.words)
            kind = RRandom.from_state(seed.words).sample_kind
            start = seed.words if fresh is None else fresh
            statement.arguments["seed"] = Draws(start, last is None, reseeds, kind)
            if fresh is None and last and _state_after(last) == seed.words:
                self._joins.append((last.statement, bool(last.statement.replayed), statement))
        elif type(seed) is int and not reseeds:
            statement.arguments["seed"] = Draws(seed)
        if seed is not None:
            self._last = _Drawing(statement, step)

    def share_streams(self) -> None:
        """This comes last, as a later call can give an earlier one as_r=True, and other draws."""
        for earlier, as_r, later in self._joins:
            if bool(earlier.replayed) == as_r:
                later.arguments["seed"] = earlier.arguments["seed"]


def seed_of(words: tuple[int, ...]) -> int | None:
    """The seed, if this is the state just after ``set.seed``."""
    # The first word of the twister is a * seed + c, modulo 2^32, and a is odd.
    c, a_plus_c = seeded_states([0, 1])[:, 0].tolist()
    unsigned = (words[2] - c) * pow(a_plus_c - c, -1, 2**32) % 2**32
    seed = int(np.uint32(unsigned).astype(np.int32))
    if seed < -MAX_SEED:
        return None
    fresh = RRandom(seed, RRandom.from_state(words).sample_kind)
    return seed if tuple(fresh.state.tolist()) == words else None


def _state_after(drawing: _Drawing) -> tuple[int, ...] | None:
    """Where the port leaves the stream. This makes the call once more."""
    draws = drawing.statement.arguments["seed"]
    if not isinstance(draws, Draws):
        return None
    start = draws.start
    stream = (
        RRandom(start, draws.sample_kind) if isinstance(start, int) else RRandom.from_state(start)
    )
    again = replace(drawing.step, kept=None)
    run = run_python(
        again,
        bool(drawing.statement.replayed),
        lambda step, given: make_call(step, given | {"seed": stream} if step is again else given),
    )
    return None if run.error else tuple(stream.state.tolist())
