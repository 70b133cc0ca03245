"""Run a user's script in R, with tracer.R watching, and gather what that noted."""

import hashlib
import json
import os
import signal
import subprocess
from collections.abc import Collection, Sequence
from itertools import takewhile
from pathlib import Path

from clustrd_py.remedies import option
from parity.comparing.codec import Json
from parity.errors import UsageError
from parity.oracles.installation import SETTINGS, find_program, stop_group
from parity.oracles.traces.format import Trace, TracedCall

SCRIPT_TIMEOUT = 3600.0
OUTPUT = "output.txt"
_LAST_LINES_OF_OUTPUT = 6
_NO_NEWS = ("Calls:", "Execution halted")  # the calls would be those of tracer.R


def run_script(
    script: Path,
    arguments: Sequence[str],
    scratch: Path,
    *,
    timeout: float,
    functions: Collection[str],
    formula_functions: Collection[str],
    show_output: bool = False,
) -> Trace:
    """The trace keeps its values in ``scratch``. R's output goes there too, unless it is shown.

    ``functions`` are those to watch, as ``package::name``, or ``package::*`` for all of a package.
    """
    try:
        sha256 = hashlib.sha256(script.read_bytes()).hexdigest()
    except OSError as error:
        raise UsageError(f"Cannot read the script {script}: {error.strerror}.") from None
    # R takes a name that starts with a dash for an option.
    name = f"./{script.name}" if script.name.startswith("-") else script.name
    settings = {
        "R_TESTS": str(Path(__file__).with_name("tracer.R")),  # which R runs before all else
        "TMPDIR": str(scratch),
        "CLUSTRD_PARITY_FOLDER": str(scratch),
        "CLUSTRD_PARITY_SCRIPT": name,
        "CLUSTRD_PARITY_FUNCTIONS": " ".join(functions),
        "CLUSTRD_PARITY_FORMULA_FUNCTIONS": " ".join(formula_functions),
    }
    command = [find_program("Rscript"), name, *arguments]
    with (scratch / OUTPUT).open("wb") as output:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=2 if show_output else output,
            stderr=subprocess.STDOUT,
            env=os.environ | SETTINGS | settings,
            cwd=script.parent,
            start_new_session=True,
        )
    try:
        failure = _failure(process.wait(timeout), scratch / OUTPUT)
    except subprocess.TimeoutExpired:
        failure = (
            f"The script was stopped after {timeout:g} s. If it is merely slow, trace it again "
            f"with more seconds in {option('timeout')}."
        )
    finally:
        stop_group(process)
    versions, calls, unwatched = _gathered(scratch)
    failure = " ".join(filter(None, [failure, *unwatched])) or None
    return Trace(script.name, sha256, list(arguments), versions, calls, failure, scratch)


def _failure(status: int, output: Path) -> str | None:
    if status == 0:
        return None
    if status < 0:
        return f"R was ended by the signal {signal.Signals(-status).name}."
    with output.open("rb") as file:
        file.seek(max(0, output.stat().st_size - 4096))
        lines = file.read().decode(errors="replace").splitlines()[-_LAST_LINES_OF_OUTPUT:]
    errors = [at for at, line in enumerate(lines) if line.startswith("Error")]
    said = takewhile(
        lambda x: not x.startswith("In addition"), lines[errors[-1] :] if errors else lines
    )
    words = " ".join(line.strip() for line in said if not line.startswith(_NO_NEWS))
    return f"The script stopped with exit status {status}. {words}".strip()


def _gathered(scratch: Path) -> tuple[dict[str, str], list[TracedCall], list[str]]:
    """Each R process has a file, with a line when a call begins and another when it ends."""
    versions: dict[str, str] = {}
    unwatched: set[str] = set()
    calls: dict[tuple[str, int], dict[str, Json]] = {}
    for path in scratch.glob("*.jsonl"):
        *lines, _cut_short = path.read_bytes().split(b"\n")
        for facts in map(json.loads, lines):
            if "versions" in facts:
                versions |= facts["versions"]
            elif "unwatched" in facts:
                unwatched.add(facts["unwatched"])
            else:
                calls.setdefault((path.name, facts.pop("id")), {}).update(facts)
    ordered = sorted(calls.values(), key=lambda facts: facts["time"])
    made = [TracedCall.of({k: v for k, v in f.items() if k != "time"}) for f in ordered]
    return versions, made, sorted(unwatched)
