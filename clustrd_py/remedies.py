"""Words a remedy for its reader: as a keyword in Python, or as an option on the command line."""

import shlex
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_OPTIONS: ContextVar[Collection[str] | None] = ContextVar("options", default=None)


@contextmanager
def command_line(options: Collection[str]) -> Iterator[None]:
    """Messages made inside are for the user of a command with these options, by Python's names."""
    token = _OPTIONS.set(options)
    try:
        yield
    finally:
        _OPTIONS.reset(token)


def named(name: str) -> str:
    """An argument as the subject of a sentence: ``skip_footer``, or ``--skip-footer``."""
    return f"--{name.replace('_', '-')}" if name in (_OPTIONS.get() or ()) else name


def option(name: str, value: Any = None) -> str:
    """An argument as the reader types it: ``sep=';'``, or ``--sep ';'``."""
    spelt = named(name)
    if spelt == name:
        return f"{name}={'' if value is None else repr(value)}"
    if value is None or value is True:
        return spelt
    if value is False:
        return spelt.replace("--", "--no-")
    text = shlex.quote(str(value).replace("\t", r"\t"))
    return f"{spelt}={text}" if text.startswith("-") else f"{spelt} {text}"


def options(**values: Any) -> str:
    """Several arguments, to be typed together."""
    return in_python(", ", " ").join(option(name, value) for name, value in values.items())


def in_python(text: str, otherwise: str = "") -> str:
    """Advice that only Python code can follow, or what to say in its place."""
    return text if _OPTIONS.get() is None else otherwise
