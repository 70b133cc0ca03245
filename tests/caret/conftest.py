from pathlib import Path

import pytest

from clustrd_py import read_r


@pytest.fixture(scope="session")
def files():
    """The folder of the files that make.R wrote."""
    return Path(__file__).with_name("files")


@pytest.fixture
def saved(files):
    """Reads a fit as R's list, which a test may edit."""
    return lambda name: read_r(files / f"{name}.rds", fits=False)["fit"]
