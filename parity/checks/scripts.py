"""``parity.trace`` and ``parity.replay``: every call of a user's R script, on both sides."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from clustrd_py.arguments import real_number
from parity.errors import UsageError
from parity.oracles.traces.format import Trace, check_destination, read_trace, write_trace
from parity.oracles.traces.run import SCRIPT_TIMEOUT, run_script
from parity.reports.report import Report
from parity.suite.families import families
from parity.tracing.repeats import watched_functions
from parity.tracing.verdicts import judge_trace
from parity.tracing.writing.destination import check_script_destination, inputs_of, save_script
from parity.tracing.writing.script import written

FilePath = str | os.PathLike[str]


def trace(
    script: FilePath,
    arguments: Sequence[str] = (),
    *,
    timeout: float = SCRIPT_TIMEOUT,
    record: FilePath | None = None,
    python: FilePath | None = None,
    show_output: bool = False,
) -> Report:
    """Run an R script, and repeat each of its calls of a ported function in Python.

    This runs the script's code with your rights, in the script's folder, as ``Rscript`` would.

    Args:
        script: the path of the R script.
        arguments: the words that the script gets from ``commandArgs(trailingOnly = TRUE)``.
        timeout: the most seconds that the script may run. Its calls until then are still judged.
        record: a folder in which to store the calls for ``replay``. It will hold their data.
        python: a .py file to write, which makes the same calls. Their data go in a folder beside
            it. A file that was edited since it was written is not replaced.
        show_output: whether the script's output goes to the standard error stream.

    Returns:
        A report with a case for each call. It is not ``ok`` if a call differs or could not be
        repeated, if the script failed, or if it made no such call.

    Examples:
        >>> import parity, pathlib
        >>> _ = pathlib.Path("cars.R").write_text("fit <- pls::plsr(mpg ~ ., 2, data = mtcars)")
        >>> report = parity.trace("cars.R")
        >>> report.ok, report.cases[0].name
        (True, 'cars.R:1 plsr')
    """
    timeout = real_number("timeout", timeout, 0.001, 1e9)
    if isinstance(arguments, str) or not all(isinstance(word, str) for word in arguments):
        raise UsageError('arguments must be a list of words, such as ["data.csv", "3"].')
    if record is not None:
        check_destination(Path(record))
    if python is not None:
        check_script_destination(_path(python), None if record is None else Path(record))
    ported = [family for family in families() if family.release]
    with tempfile.TemporaryDirectory(prefix="clustrd-parity-") as scratch:
        traced = run_script(
            Path(script),
            arguments,
            Path(scratch),
            timeout=timeout,
            functions=watched_functions(ported),
            formula_functions={name for family in ported for name in family.formula_functions},
            show_output=show_output,
        )
        if record is not None:
            write_trace(Path(record), traced)
        return _report(traced, "live R", python)


def replay(folder: FilePath, *, python: FilePath | None = None) -> Report:
    """Repeat the calls that ``trace`` recorded, against the answers that R gave then.

    R is not needed, and none of the script's code is run.

    Args:
        folder: the folder that was given to ``trace`` as ``record``.
        python: a .py file to write, as for ``trace``.

    Returns:
        A report like that of ``trace``.

    Examples:
        >>> import parity, pathlib
        >>> _ = pathlib.Path("cars.R").write_text("fit <- pls::plsr(mpg ~ ., 2, data = mtcars)")
        >>> _ = parity.trace("cars.R", record="cars")  # once, where R is installed
        >>> parity.replay("cars").ok
        True
    """
    if python is not None:
        check_script_destination(_path(python), Path(folder))
    return _report(read_trace(Path(folder)), "recording", python)


def _path(python: FilePath) -> Path:
    if not isinstance(python, str | os.PathLike):
        raise UsageError(f'python must be the path of a file, such as "port.py", not {python!r}.')
    return Path(python)


def _report(traced: Trace, source: str, python: FilePath | None) -> Report:
    report = judge_trace(traced, source)
    if python is None:
        return report
    file = Path(python)
    text, files = written(traced, report.cases, inputs_of(file).name)
    save_script(file, text, files)
    beside = f", and its inputs to {inputs_of(file)}" if files else ""
    return replace(report, notes=(*report.notes, f"The Python was written to {file}{beside}."))
