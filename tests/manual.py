"""Follows a page of the manual as its reader would, for the tests and for its pictures.

- A `python` block is run, in one session for the page.
- A block of another language that opens with a comment such as `# cars.R` is that file.
- A `text` block straight after a block is what that prints. "..." stands for any text.
- On a page that shows what a command prints, each line of an `sh` block is run. It must exit with
  0, or as its comment says: `# exits with 1`. So must the `run:` steps of a CI job, but for pip's.
"""

import contextlib
import doctest
import io
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from parity import cli

ROOT = Path(__file__).parents[1]
PART = re.compile(
    r"^```(?P<language>\w+)\n(?P<code>.*?)^```\n(?:\n```text\n(?P<shown>.*?)^```\n)?"
    r"|\]\(images/(?P<picture>[\w-]+)\.png\)",
    re.M | re.S,
)
FILE = re.compile(r"# ([\w./-]+\.(?:R|py|yml))\n")
# An error of less than 1e-9 is rounding, which varies by machine and may be none at all.
ROUNDING = re.compile(r"(?<!\S)(\d(\.\d)?e-(1\d|[2-9]\d)|0)(?!\S)")


class Part(NamedTuple):
    language: str | None
    code: str | None
    shown: str | None
    picture: str | None


def parts_of(text):
    parts = [Part(**found.groupdict()) for found in PART.finditer(text)]
    if any(part.language == "sh" and part.shown for part in parts):
        return parts
    return [part for part in parts if part.language not in ("sh", "yaml")]


def follow(text):
    """Does each part in the working folder, and yields it with what it printed."""
    names = {"__name__": "__main__"}
    for part in parts_of(text):
        if part.code and part.language != "python" and (file := FILE.match(part.code)):
            Path(file[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(file[1]).write_text(part.code, encoding="utf-8")
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            if part.language == "python":
                with mock.patch("sys.path", [os.getcwd(), *sys.path]):  # as at Python's prompt
                    exec(compile(part.code, "<the manual>", "exec"), names)
            elif part.language == "sh":
                for line in part.code.splitlines():
                    run(line)
            elif part.language == "yaml":
                for line in re.findall(r"run: (?!pip )(.*)", part.code):
                    run(line)
        yield part, printed.getvalue()


def run(line):
    program, *words = shlex.split(line, comments=True)
    if program == "clustrd-parity":  # in this process, which has loaded the libraries
        status = cli.main(words)
    else:
        start = {"python": [sys.executable], "pytest": [sys.executable, "-m", "pytest"]}
        done = subprocess.run(
            [*start.get(program, [program]), *words],
            env=os.environ | {"PYTHONPATH": str(ROOT), "MPLBACKEND": "agg"},
            stdout=subprocess.PIPE,
            encoding="utf-8",
            timeout=300,
        )
        print(done.stdout, end="")
        status = done.returncode
    expected = re.search(r"# exits with (\d)", line)
    assert status == (int(expected[1]) if expected else 0), f"{line} exited with {status}"


def matches(shown, printed):
    shown, printed = (ROUNDING.sub("0", text) for text in (shown, printed))
    lenient = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    return doctest.OutputChecker().check_output(shown, printed, lenient)
