"""A call as a program for R. Values travel as objects; the code shown is for reading only."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from clustrd_py import ClustrdError
from clustrd_py.arguments import choice
from clustrd_py.rbase.syntax import Symbol
from parity.calls.call import Stream
from parity.calls.paired import Pairing
from parity.calls.r_function import r_name
from parity.calls.steps import Step
from parity.comparing.codec import Json, digest, encode
from parity.comparing.values import Array, List, Value, to_array, to_value
from parity.errors import UsageError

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
class Line:
    """A call as it is shown. An argument by position has an empty name."""

    head: str
    names: list[str]
    values: list[str]

    def __str__(self) -> str:
        pairs = zip(self.names, self.values, strict=True)
        shown = (f"{r_name(name)} = {value}" if name else value for name, value in pairs)
        return f"{self.head}({', '.join(shown)})"


@dataclass
class Program:
    """``request`` goes to R. ``inputs`` says what each variable of ``code`` holds."""

    request: dict[str, Json]
    lines: list[str | Line] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)

    @property
    def packages(self) -> list[str]:
        of_pairs = {step.get("package") for step in self.request["steps"]} - {None, "", "base"}
        return sorted({*self.request["packages"], *of_pairs})

    @property
    def code(self) -> str:
        libraries = (f"library({package})" for package in self.packages)
        return "\n".join([*libraries, *map(str, self.lines)])

    def respell(self, names: list[list[str] | None]) -> None:
        """Show each step's arguments under the names that R found for them, such as ``na.rm``."""
        calls = (line for line in self.lines if isinstance(line, Line))
        for line, spelt in zip(calls, names, strict=True):
            line.names = spelt or line.names

    @property
    def key(self) -> str:
        """Changes with anything that could change R's answer."""
        return digest([self.request["variables"], self.request["steps"]])


def r_program(last: Step) -> Program:
    steps = last.chain()
    ours = (step for step in steps if not step.function.pairing)
    packages = sorted({step.family.package for step in ours} - {"base"})
    allowed = sorted({name for step in steps for name in step.family.formula_functions})
    # Paths differ between machines, so they stand apart from the steps, which make the key.
    request: Json = {
        "packages": packages,
        "allowed": allowed,
        "variables": {},
        "steps": [],
        "files": {},
    }
    program = Program(request)
    targets = {step: f"result_{number}" for number, step in enumerate(steps, 1)}
    started: set[Stream] = set()
    sampler = "Rejection"
    for step in steps:
        pairing = step.function.pairing
        arguments = {k: v for k, v in step.arguments.items() if v is not None or pairing}
        head = step.function.r_name
        about: Json = {"function": head}
        head = head if re.fullmatch(r"[\w.:]+", head) else f"({head})"
        if pairing:
            head, about = pairing.r.shown, _paired_function(program, pairing, targets[step])
        if (given := arguments.get("seed")) is not None:
            kind = given.sample_kind if isinstance(given, Stream) else "Rejection"
            if kind != sampler:
                _set_sampler(program, sampler := kind)
        seed = _seed_to_set(step, arguments, started)
        if seed is not None:
            seed, text = _argument(program, "seed", seed, None)
            program.lines.append(f"set.seed({text})")
        line = Line(head if step is last else f"{targets[step]} <- {head}", [], [])
        sent = []
        for name, in_r, value in (_paired_arguments if pairing else _our_arguments)(
            step, arguments
        ):
            value = Symbol(targets[value]) if isinstance(value, Step) else value
            node, text = _argument(program, name, value, step.labels.get(name))
            sent.append([in_r, node])
            line.names.append(in_r)
            line.values.append(text)
        program.request["steps"].append(
            {"target": targets[step], **about, "arguments": sent, "seed": seed}
        )
        program.lines.append(line)
    return program


def _set_sampler(program: Program, kind: str) -> None:
    """A step of its own, so that the keys of programs without one do not depend on it."""
    node, text = _argument(program, "kind", kind, None)
    arguments = [["sample.kind", node]]
    program.request["steps"].append(
        {"target": "sampler", "function": "RNGkind", "arguments": arguments, "seed": None}
    )
    program.lines.append(Line("RNGkind", ["sample.kind"], [text]))


def _paired_function(program: Program, pairing: Pairing, target: str) -> dict[str, Json]:
    r, checksum = pairing.r, pairing.r.checksum()
    if r.source:
        program.request["files"][target] = str(r.source)
        program.inputs[r.source.name] = f"R code; sha256 {checksum}"
        if (line := f"source({_scalar('character', r.source.name)})") not in program.lines:
            program.lines.append(line)
    return {"function": r.text, "is_code": r.is_code, "package": r.package or "", "file": checksum}


def _our_arguments(step: Step, arguments: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    """Python's name, R's name and the value of each that R gets."""
    for position, (name, value) in enumerate(arguments.items()):
        if name not in _PYTHON_ONLY and (value := _converted(step, name, value)) is not None:
            # R's generics disagree on the name of their first argument.
            unnamed = position == 0 and name in step.function.positional[:1]
            yield name, "" if unnamed else name.replace("_", "."), value


def _paired_arguments(step: Step, arguments: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    """As ``_our_arguments``. None keeps its place as NULL, and by name leaves R its default."""
    assert step.function.pairing
    by_position = list(step.arguments)[: step.by_position]
    for name, value in arguments.items():
        in_r = step.function.pairing.renamed.get(name, "" if name in by_position else name)
        if in_r is None or (value is None and in_r):
            continue
        try:
            value = None if value is None else _converted(step, name, value)
        except Exception as error:
            raise UsageError(f"arguments=: converting {name!r} raised {error!r}.") from error
        if isinstance(value, list | tuple) and not value:
            value = np.empty(0)
        if isinstance(value, complex | np.ndarray) and np.iscomplexobj(value):
            raise UsageError(f"{name} is complex. Pass its two parts, and join them in r=.")
        if value is not None or not in_r:
            yield name, in_r, value


def _converted(step: Step, name: str, value: Any) -> Any:
    convert = step.function.to_r.get(name)
    return value if convert is None or isinstance(value, Step) else convert(value)


def _seed_to_set(step: Step, arguments: dict[str, Any], started: set[Stream]) -> Any:
    """Take the seed out of ``arguments``, unless R's function has such an argument."""
    seed = arguments.get("seed")
    if isinstance(seed, Stream):
        del arguments["seed"]
        if seed in started:
            return None
        started.add(seed)
        return seed.seed
    if pairing := step.function.pairing:
        is_argument = "seed" in (*pairing.renamed, *list(step.arguments)[: step.by_position])
        return seed if is_argument else arguments.pop("seed", None)
    if seed is None or step.function.seed != "set.seed":
        return None
    return arguments.pop("seed")


def _argument(program: Program, name: str, value: Any, label: str | None) -> tuple[Json, str]:
    if value is None:
        return None, "NULL"
    if isinstance(value, Formula):
        return {"type": "formula", "text": value.text}, value.text
    if isinstance(value, Symbol):
        plain = re.fullmatch(r"[A-Za-z][\w.]*", value.name)
        text = value.name if plain else f"`{json.dumps(value.name)[1:-1].replace('`', '?')}`"
        return {"type": "symbol", "text": value.name}, text
    value = _with_valid_row_names(to_value(value))
    node = encode(value)
    if label is None and isinstance(value, Array) and (text := _literal(value)):
        return node, text
    # Inputs stand in variables, as in a script: pls evaluates its stored call again.
    variable = f"{name}_{len(program.request['variables']) + 1}"
    program.request["variables"][variable] = node
    program.inputs[variable] = f"{label or _describe(value)}; sha256 {digest(node)}"
    return {"type": "symbol", "text": variable}, variable


def _with_valid_row_names(value: Value) -> Value:
    """Those of a data frame cannot repeat, as the labels of pandas can."""
    if not isinstance(value, List):
        return value
    repeats = value.row_names and len(set(value.row_names)) < len(value.row_names)
    return replace(
        value,
        items=tuple(map(_with_valid_row_names, value.items)),
        row_names=None if repeats else value.row_names,
    )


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
