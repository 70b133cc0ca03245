"""A call as a program for R. Values travel as objects; the code shown is for reading only."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from clustrd_py import ClustrdError
from clustrd_py.arguments import choice
from clustrd_py.rbase.syntax import Symbol
from parity.calls.call import Stream
from parity.calls.steps import Step
from parity.comparing.codec import Json, digest, encode
from parity.comparing.values import Array, List, Value, to_array, to_value

_PYTHON_ONLY = ("as_r", "n_jobs")
_LONGEST_INLINE_VECTOR = 8


@dataclass(frozen=True)
class Formula:
    """A user's formula. R parses it, and refuses any call outside ``formula_functions``."""

    text: str


def as_matrix(x: Any) -> Any:
    """For ``to_r``: a table goes as a matrix, not as a data frame."""
    return to_array(x)


def one_of(*options: str) -> Callable[[Any], Any]:
    """For ``to_r``: the port reads "fkm" as "FKM", so R gets the option in its own spelling."""

    def spelt(value: Any) -> Any:
        try:
            return choice("option", value, options)
        except ClustrdError:
            return value  # for R to refuse as well

    return spelt


def from_one(x: Any) -> Any:
    """For ``to_r``: row positions, or lists of them, counted from 1. A mask is left alone."""

    def shift(value: Value) -> Value:
        if isinstance(value, List):
            return List(tuple(map(shift, value.items)), value.names)
        if value is None or value.type not in ("integer", "double"):
            return value
        return value.with_values(value.values + 1)

    return shift(to_value(x))


@dataclass
class Program:
    """``request`` goes to R. ``inputs`` says what each variable of ``code`` holds."""

    request: dict[str, Json]
    lines: list[str] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)

    @property
    def packages(self) -> list[str]:
        return self.request["packages"]

    @property
    def code(self) -> str:
        return "\n".join([*(f"library({package})" for package in self.packages), *self.lines])

    @property
    def key(self) -> str:
        """Changes with anything that could change R's answer."""
        return digest([self.request["variables"], self.request["steps"]])


def r_program(last: Step) -> Program:
    steps = last.chain()
    packages = sorted({step.family.package for step in steps} - {"base"})
    allowed = sorted({name for step in steps for name in step.family.formula_functions})
    program = Program({"packages": packages, "allowed": allowed, "variables": {}, "steps": []})
    targets = {step: f"result_{number}" for number, step in enumerate(steps, 1)}
    started: set[Stream] = set()
    for step in steps:
        arguments = {k: v for k, v in step.arguments.items() if v is not None}
        seed = _seed_to_set(step, arguments, started)
        if seed is not None:
            seed, text = _argument(program, "seed", seed, None)
            program.lines.append(f"set.seed({text})")
        sent, shown = [], []
        for position, (name, value) in enumerate(arguments.items()):
            if name in _PYTHON_ONLY:
                continue
            convert: Callable[[Any], Any] = step.function.to_r.get(name, lambda value: value)
            value = Symbol(targets[value]) if isinstance(value, Step) else convert(value)
            if value is None:
                continue
            node, text = _argument(program, name, value, step.labels.get(name))
            # R's generics disagree on the name of their first argument.
            unnamed = position == 0 and name in step.function.positional[:1]
            r_name = "" if unnamed else name.replace("_", ".")
            sent.append([r_name, node])
            shown.append(f"{r_name} = {text}" if r_name else text)
        head = step.function.r_name
        program.request["steps"].append(
            {"target": targets[step], "function": head, "arguments": sent, "seed": seed}
        )
        head = head if re.fullmatch(r"[\w.:]+", head) else f"({head})"
        target = "" if step is last else f"{targets[step]} <- "
        program.lines.append(f"{target}{head}({', '.join(shown)})")
    return program


def _seed_to_set(step: Step, arguments: dict[str, Any], started: set[Stream]) -> Any:
    """Take the seed out of ``arguments``, unless R's function has such an argument."""
    seed = arguments.get("seed")
    if isinstance(seed, Stream):
        del arguments["seed"]
        if seed in started:
            return None
        started.add(seed)
        return seed.seed
    if seed is None or step.function.seed != "set.seed":
        return None
    return arguments.pop("seed")


def _argument(program: Program, name: str, value: Any, label: str | None) -> tuple[Json, str]:
    if isinstance(value, Formula):
        return {"type": "formula", "text": value.text}, value.text
    if isinstance(value, Symbol):
        plain = re.fullmatch(r"[A-Za-z][\w.]*", value.name)
        text = value.name if plain else f"`{json.dumps(value.name)[1:-1].replace('`', '?')}`"
        return {"type": "symbol", "text": value.name}, text
    value = to_value(value)
    node = encode(value)
    if label is None and isinstance(value, Array) and (text := _literal(value)):
        return node, text
    # Inputs stand in variables, as in a script: pls evaluates its stored call again.
    variable = f"{name}_{len(program.inputs) + 1}"
    program.request["variables"][variable] = node
    program.inputs[variable] = f"{label or _describe(value)}; sha256 {digest(node)}"
    return {"type": "symbol", "text": variable}, variable


def _literal(array: Array) -> str:
    short = array.values.ndim == 1 and 0 < len(array.values) <= _LONGEST_INLINE_VECTOR
    if not short or array.type == "factor" or any(array.names):
        return ""
    texts = [_scalar(array.type, value) for value in array.values.tolist()]
    return texts[0] if len(texts) == 1 else f"c({', '.join(texts)})"


def _scalar(type_: str, value: Any) -> str:
    if value is None or value != value:
        return "NA"
    if type_ == "character":
        return json.dumps(value, ensure_ascii=False)
    if type_ == "logical":
        return "TRUE" if value else "FALSE"
    return repr(value).removesuffix(".0").replace("inf", "Inf")


def _describe(value: Array | List) -> str:
    if isinstance(value, Array):
        return f"{value.type}, {' x '.join(map(str, value.values.shape))}"
    if value.rows is None:
        return f"list of {len(value.items)}"
    return f"data frame, {value.rows} x {len(value.items)}"
