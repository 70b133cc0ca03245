"""The names of a script's variables and files: the user's own, as far as Python allows."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from parity.tracing.writing.statements import Held, Statement

_LONGEST_NAME = 50
_DEVICES_OF_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def identifier(name: object) -> str:
    """Python takes names that NFKC makes equal for one name, so they are made equal here."""
    normal = unicodedata.normalize("NFKC", str(name))[:_LONGEST_NAME]
    letters = (x if x.isprintable() and f"a{x}".isidentifier() else "_" for x in normal)
    valid = re.sub("_+", "_", "".join(letters)).strip("_") or "value"
    valid = unicodedata.normalize("NFKC", valid if valid.isidentifier() else f"x_{valid}")
    return f"{valid}_" if keyword.iskeyword(valid) or hasattr(builtins, valid) else valid


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name.rstrip('_')}_{number}" for number in count(2))


class Namespace:
    """Knows what each variable holds, and until which statement that is needed."""

    def __init__(self, statements: Sequence[Statement], imported: Iterable[str]) -> None:
        self._last_use = {part: at for at, x in enumerate(statements) for part in x.parts()}
        self._imported = set(imported)
        self._taken = set(self._imported)
        self._holds: dict[str, Held] = {}
        self._name: dict[Held, str] = {}
        self._files: set[str] = set()
        held = (part for statement in statements for part in (*statement.parts(), statement))
        own = (getattr(x, "variable", None) for x in held)
        aliases = (alias for statement in statements for alias in statement.aliases)
        variables = dict.fromkeys(filter(None, (*own, *aliases)))
        # A name that is valid as it stands goes first, so that a.b does not take that of a_b.
        ordered = sorted(variables, key=lambda variable: identifier(variable) != variable)
        self._of_variable = {variable: self.unused(identifier(variable)) for variable in ordered}
        self._of_plain: dict[str, str] = {}

    def __contains__(self, held: Held) -> bool:
        return held in self._name

    def __getitem__(self, held: Held) -> str:
        return self._name[held]

    def is_needed_after(self, held: Held, at: int) -> bool:
        return self._last_use.get(held, -1) > at

    def unused(self, wish: str) -> str:
        candidates = _numbered(f"{wish}_" if wish in self._imported else wish)
        name = next(name for name in candidates if name not in self._taken)
        self._taken.add(name)
        return name

    def name_input(self, held: Held, variable: str | None, plain: str, at: int) -> str:
        """It may take the place of an input that is no longer needed, but never of a result."""
        if not variable and plain not in self._of_plain:
            self._of_plain[plain] = self.unused(identifier(plain))
        name = self._of_variable[variable] if variable else self._of_plain[plain]
        older = self._holds.get(name)
        if isinstance(older, Statement):
            name = self.unused(f"{name.rstrip('_')}_in_r")
        elif older and self.is_needed_after(older, at - 1):
            name = self.unused(name)
        return self._bind(held, name)

    def make_room(self, statement: Statement, at: int) -> tuple[str, str] | None:
        """The new and the old name of a value that is needed after its variable is assigned."""
        name = self._of_variable[statement.variable] if statement.variable else ""
        older = self._holds.get(name)
        if not (older and statement.runs and self.is_needed_after(older, at)):
            return None
        aliases = (self._of_variable[alias] for alias in getattr(older, "aliases", ())[::-1])
        free = next((alias for alias in aliases if alias not in self._holds), None)
        return self._bind(older, free or self.unused(f"earlier_{name}")), name

    def name_result(self, statement: Statement, plain: str) -> str:
        variable = statement.variable
        name = self._of_variable[variable] if variable else self.unused(plain)
        if statement.runs:
            self._holds[name] = statement
        self._name[statement] = name
        return name

    def file_for(self, name: str, suffix: str) -> str:
        """Some file systems do not tell x from X."""
        stem = name.rstrip("_") + ("_" if _DEVICES_OF_WINDOWS.fullmatch(name) else "")
        stem = next(stem for stem in _numbered(stem) if stem.casefold() not in self._files)
        self._files.add(stem.casefold())
        return stem + suffix

    def _bind(self, held: Held, name: str) -> str:
        self._holds[name], self._name[held] = held, name
        return name
