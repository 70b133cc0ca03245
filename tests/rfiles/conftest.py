import os
import subprocess
from pathlib import Path

import pytest

from clustrd_py import read_r


@pytest.fixture(scope="session")
def files():
    """The folder of the files that make.R wrote."""
    return Path(__file__).with_name("files")


@pytest.fixture(scope="session")
def frames(files):
    return read_r(files / "frames.RData")


@pytest.fixture(scope="session")
def values(files):
    return read_r(files / "values.RData")


def run_script(code, folder):
    (folder / "script.R").write_text(code, encoding="utf-8")
    rscript = Path(os.environ["R_HOME"], "bin", "Rscript") if "R_HOME" in os.environ else "Rscript"
    done = subprocess.run(
        [rscript, "--vanilla", "script.R"], cwd=folder, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def run_r(tmp_path):
    """Runs R code in the test's own folder, for tests marked needs_r."""
    return lambda code: run_script(code, tmp_path)
