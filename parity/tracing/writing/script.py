"""The text of a script, and the files that it loads."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from parity.comparing.verdicts import CaseResult
from parity.oracles.traces.format import Trace
from parity.references.pls.models import SETTINGS, WRAPPERS
from parity.tracing.writing import remarks
from parity.tracing.writing.names import Namespace
from parity.tracing.writing.plan import LONGEST_LITERAL, TAKE_RANGES, plan
from parity.tracing.writing.source import (
    WIDTH,
    Bracketed,
    Code,
    called,
    comment,
    docstring,
    lines_of,
    literal,
    named,
    prefixed,
)
from parity.tracing.writing.statements import Draws, Held, Statement, Stored

_OUR_NAMES = ("INPUTS", "Path", "RRandom", "json", "pls_options", "read_r")
_FITS = (*WRAPPERS, "crossval", "cluspca", "clusmca", "cluspcamix")
# The tracer sees R print the results of these, so it is known when R did not.
_HAVE_PRINT_METHODS = (*_FITS, "tuneclus", "MSEP", "RMSEP", "R2", "jack_test")
# For a result or an input that has no name in R.
_PLAIN_NAMES = {
    **dict.fromkeys(_FITS, "fit"),
    **dict.fromkeys(("cvsegments", "fac2seg"), "segments"),
    **dict.fromkeys(("global_bootclus", "local_bootclus"), "stability"),
    **{name: name.lower() for name in ("MSEP", "RMSEP", "R2")},
    "tuneclus": "tuning",
    "predict": "predictions",
    "jack_test": "tests",
    "selectNcomp": "ncomp",
    "object": "model",
}


def written(
    trace: Trace, cases: Sequence[CaseResult], folder: str
) -> tuple[str, dict[str, Path | str]]:
    """The script, and for each file of its ``folder`` the text or the file to copy."""
    writer = _Writer(trace, plan(trace, cases))
    blocks = list(writer.blocks())
    if trace.failure:
        blocks.append(comment(f"Calls may be missing. {remarks.brief(trace.failure)}"))
    opening = [_docstring(trace.script, folder), *writer.imports()]
    if writer.files:
        opening.append([f"INPUTS = Path(__file__).resolve().parent / {literal(folder)}"])
    return "\n\n".join(map("\n".join, [*opening, *blocks])) + "\n", writer.files


def _docstring(script: str, folder: str) -> list[str]:
    return docstring(
        f"The calls of ported functions in {script}, in Python.",
        "The data preparation is not translated, nor is any other R code. Each call's inputs are "
        f"loaded, as R had them, from the files in the folder {folder} beside this one. "
        "Loops are written out.",
    )


class _Writer:
    def __init__(self, trace: Trace, statements: Sequence[Statement]) -> None:
        self.files: dict[str, Path | str] = {}
        self._trace, self._statements = trace, statements
        functions = (x.function for x in statements if x.function and x.module)
        self._names = Namespace(statements, {*_OUR_NAMES, *functions})
        self._uses = Counter(part for statement in statements for part in statement.parts())
        self._rounds = Counter((x.traced.place, x.traced.name) for x in statements)
        self._imports: dict[str, set[str]] = {}
        self._settings: dict[str, Any] = dict(SETTINGS)

    def imports(self) -> list[list[str]]:
        """Those that the blocks needed."""
        standard = ["import json"] if any(name.endswith(".json") for name in self.files) else []
        standard += ["from pathlib import Path"] if self.files else []
        ours = []
        for module, needed in sorted(self._imports.items()):
            names = sorted(needed, key=lambda x: (not x.isupper(), x[0].islower(), x.lower()))
            line = f"from {module} import {', '.join(names)}"
            spread = [f"from {module} import (", *(f"    {name}," for name in names), ")"]
            ours += [line] if len(line) <= WIDTH else spread
        return [block for block in (standard, ours) if block]

    def blocks(self) -> Iterator[list[str]]:
        printed_at_once = False
        for at, statement in enumerate(self._statements):
            if printed_at_once:
                printed_at_once = False
                continue
            printed_at_once = self._is_only_printed(at)
            if statement.runs and statement.settings is not None:
                yield from self._options(statement.settings)
            yield self._block(statement, at, printed_at_once)

    def _is_only_printed(self, at: int) -> bool:
        """Whether this and the next statement are one: print(RMSEP(fit))."""
        statement, *following = self._statements[at : at + 2]
        if not following or statement.variable or self._uses[statement] != 1:
            return False
        printing = following[0]
        is_plain = printing.function == "print" and [*printing.arguments.values()] == [statement]
        return is_plain and printing.runs and printing.traced.place == statement.traced.place

    def _options(self, settings: Mapping[str, Any]) -> Iterator[list[str]]:
        """For options that were set by no call of the trace, such as those of another process."""
        wanted = {**SETTINGS, **settings}
        changes = {name: x for name, x in wanted.items() if self._settings.get(name) != x}
        self._settings = wanted
        if changes:
            items = [named(name, literal(value)) for name, value in changes.items()]
            code = called(self._imported("clustrd_py.pls", "pls_options"), *items)
            yield [*comment(remarks.OPTIONS), *lines_of(code)]

    def _block(self, statement: Statement, at: int, printed_at_once: bool) -> list[str]:
        lines = comment(remarks.heading(statement, self._trace.script), hanging=True)
        said = [*statement.remarks, *(self._statements[at + 1].remarks if printed_at_once else ())]
        lines += (line for text in dict.fromkeys(said) for line in comment(text))
        if statement.function is None:
            return lines
        for part in statement.parts():
            if part not in self._names:
                lines += self._load(part, at)
        code = self._call(statement)
        if moved := self._names.make_room(statement, at):
            lines += [*comment(remarks.STILL_NEEDED), " = ".join(moved)]
        code = called("print", code) if printed_at_once else self._as_statement(statement, code)
        if statement.runs and statement.function == "pls_options":
            self._settings |= {k: v for k, v in statement.arguments.items() if k != "wanted"}
        return lines + [line if statement.runs else f"# {line}" for line in lines_of(code)]

    def _as_statement(self, statement: Statement, code: Code) -> Code:
        """R shows a result that is neither assigned nor used, and so does this, but for loops."""
        function, traced = statement.function or "", statement.traced
        if function == "print":
            return code
        is_unused = not (statement.variable or self._uses[statement])
        if function == "pls_options" and is_unused and set(statement.arguments) - {"wanted"}:
            return code
        is_once = self._rounds[traced.place, traced.name] == 1
        is_shown = is_unused and is_once and function not in _HAVE_PRINT_METHODS
        if function == "summary" or is_shown:
            return called("print", code)
        plain = "fit" if function.endswith("_fit") else _PLAIN_NAMES.get(function, "result")
        return prefixed(f"{self._names.name_result(statement, plain)} = ", code)

    def _call(self, statement: Statement) -> Code:
        function = statement.function or ""
        values = [(name, self._value(name, value)) for name, value in statement.arguments.items()]
        items = [code for _, code in values[: statement.by_position]]
        items += (named(name, code) for name, code in values[statement.by_position :])
        if statement.module:
            if statement.runs:
                self._imported(statement.module, function)
            return called(function, *items)
        if function == "print" and len(items) == 1:
            return called("print", *items)
        return called(f"{items[0]}.{function}", *items[1:])

    def _value(self, argument: str, value: Any) -> Code:
        if isinstance(value, Draws) and value not in self._names:
            if value.needs_object or value.sample_kind != "Rejection":
                return self._stream(value)
            return literal(value.start)
        if isinstance(value, Statement) and value not in self._names:
            return "..."  # the result of a call that was not translated
        if isinstance(value, Held):
            return self._names[value]
        return literal(value, ranges=argument in TAKE_RANGES)

    def _load(self, part: Held, at: int) -> list[str]:
        if isinstance(part, Stored):
            plain = _PLAIN_NAMES.get(part.argument, part.argument)
            name = self._names.name_input(part, part.variable, plain, at)
            return lines_of(prefixed(f"{name} = ", self._stored(part, name)))
        if isinstance(part, Statement) or (isinstance(part.start, int) and self._uses[part] == 1):
            return []
        name = self._names.name_input(part, None, "stream", at)
        stream = self._imported("clustrd_py", "RRandom")
        if isinstance(part.start, int):
            return [*comment(remarks.SHARED_STREAM), f"{name} = {self._stream(part)}"]
        code = called(f"{name} = {stream}.from_state", self._json("random_state", list(part.start)))
        return [*comment(remarks.on_state(part)), *lines_of(code)]

    def _stream(self, draws: Draws) -> Code:
        kind = [] if draws.sample_kind == "Rejection" else [literal(draws.sample_kind)]
        named = (prefixed("sample_kind=", code) for code in kind)
        return called(self._imported("clustrd_py", "RRandom"), literal(draws.start), *named)

    def _stored(self, stored: Stored, name: str) -> Code:
        if stored.checksum:
            file = self._names.file_for(name, ".rds")
            self.files[file] = self._trace.file(stored.checksum)
            code = called(self._imported("clustrd_py", "read_r"), f"INPUTS / {literal(file)}")
            return replace(code, closing=").to_numpy()") if stored.by_position else code
        short = literal(stored.value, ranges=stored.argument in TAKE_RANGES)
        return self._json(name, stored.value) if len(str(short)) > LONGEST_LITERAL else short

    def _json(self, name: str, value: Any) -> Bracketed:
        file = self._names.file_for(name, ".json")
        self.files[file] = json.dumps(value) + "\n"
        return called("json.loads", f"(INPUTS / {literal(file)}).read_text()")

    def _imported(self, module: str, name: str) -> str:
        self._imports.setdefault(module, set()).add(name)
        return name
