"""What tracing adds to an R script's own run. The target is twice that run, and ten seconds."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_MANUAL = "cat(system.file('doc', 'pls-manual.R', package = 'pls'))"


def _seconds(folder: Path, *command: str) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - started


def scripts() -> None:
    """Each figure is of a whole new process. A call that does not pass stops the benchmark."""
    manual = Path(subprocess.check_output(["Rscript", "-e", _MANUAL], text=True))
    print("\n| script | calls | Rscript, s | trace, s | target, s | replay, s |")
    print("|---|--:|--:|--:|--:|--:|")
    for script in [manual, *sorted(Path(__file__).with_name("scripts").glob("*.R"))]:
        with tempfile.TemporaryDirectory() as scratch:
            folder, parity = Path(scratch), (sys.executable, "-m", "parity")
            shutil.copy(script, folder)
            own = _seconds(folder, "Rscript", script.name)
            traced = _seconds(folder, *parity, "trace", script.name, "--record", "calls")
            replayed = _seconds(folder, *parity, "replay", "calls", "--json", "report.json")
            calls = len(json.loads((folder / "report.json").read_bytes())["cases"])
        times = (f"{seconds:.1f}" for seconds in (own, traced, 2 * own + 10, replayed))
        print(f"| {script.name} | {calls} | {' | '.join(times)} |", flush=True)
