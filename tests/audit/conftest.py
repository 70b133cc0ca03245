from pathlib import Path

import pytest

from clustrd_py.rfiles.fits import find_fits
from parity.auditing.request import Request
from parity.auditing.run import audit_fit


@pytest.fixture(scope="session")
def files():
    """The folder of the files that make.R wrote."""
    return Path(__file__).with_name("files")


@pytest.fixture(scope="session")
def judge():
    """Audits a fit that is already in memory, with no search."""

    def finding(fit, **known):
        return audit_fit(next(find_fits([fit])), Request(starts=0, **known), {})

    return finding
