"""The R that is installed: where it is, the settings that it runs under, and how it is stopped."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from parity.errors import RUnavailable

# Text sorts by the locale, the judge knows R's messages in English, and threads change last bits.
SETTINGS = {
    "LC_ALL": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
    "LANGUAGE": "en",
    "OPENBLAS_NUM_THREADS": "1",
}


def find_program(name: str) -> str:
    """``R`` or ``Rscript``, of the R that ``R_HOME`` or else the PATH names."""
    if sys.platform == "win32":
        raise RUnavailable(
            "Live R does not work on Windows. Use WSL, or record R's answers on Linux or macOS: "
            "the stored cases, recordings and the audit need no R."
        )
    home = os.environ.get("R_HOME")
    program = shutil.which(name, path=Path(home, "bin") if home else None)
    if program is None:
        where = (
            f"R_HOME is {home!r}, which holds no bin/{name}" if home else "it is not on the PATH"
        )
        raise RUnavailable(
            f"R was not found: {where}. Install R, or set R_HOME to what `R RHOME` prints."
        )
    return os.path.abspath(program)


def stop_group(process: "subprocess.Popen[bytes]") -> None:
    """End a process that began a session of its own, and all that it started."""
    # macOS answers "not permitted" for a group whose last process has just died.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
