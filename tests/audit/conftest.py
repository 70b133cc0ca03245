from pathlib import Path

import pytest

from clustrd_py import read_r
from clustrd_py.rfiles.fits import find_fits
from parity.auditing.objects import audit_fit
from parity.auditing.request import Request


@pytest.fixture(scope="session")
def files():
    """The folder of the files that make.R wrote."""
    return Path(__file__).with_name("files")


@pytest.fixture(scope="session")
def genuine_lists(files):
    """Each call of make.R's long list, and its fit as R saved it."""
    return read_r(files / "genuine.rds", fits=False)


@pytest.fixture(scope="session")
def judge():
    """Audits a fit that is already in memory, by default with no search."""

    def finding(fit, **known):
        return audit_fit(next(find_fits([fit])), Request(**{"starts": 0} | known), {})

    return finding
