"""Checking on several cores gives the results of one, and always comes to an end."""

import subprocess
import sys

from parity.suite import stored_cases
from parity.suite.spreading import check_on_cores


def printed_by(ending):
    """Run a script that has had its first result, which this process found itself."""
    script = f"""
import multiprocessing, time
from parity.errors import ParityError
from parity.suite import spreading, stored_cases
running = spreading.check_on_cores(stored_cases.select(["pls/"]), None, 2)
next(running)
while not (others := multiprocessing.active_children()):
    time.sleep(0.01)
{ending}
"""
    ended = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=120
    )
    assert (ended.returncode, ended.stderr) == (0, "")
    return ended.stdout


def test_every_case_gets_the_verdict_that_it_gets_on_one_core():
    cases = stored_cases.select(["stats/"])
    alone, shared = (
        sorted((result.name, result.verdict.name) for result in check_on_cores(cases, None, jobs))
        for jobs in (1, 2)
    )
    assert shared == alone
    assert len(shared) == len(cases)


def test_python_exits_when_the_check_is_cut_short():
    assert printed_by("running.close()\nprint(others[0].is_alive())") == "False\n"


def test_a_process_that_dies_is_reported():
    ending = "others[0].terminate()\ntry: list(running)\nexcept ParityError as error: print(error)"
    assert "Try --jobs 1" in printed_by(ending)
