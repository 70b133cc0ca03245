"""Markers for tests that need more than Python, and the seeded hypothesis profile."""

import functools
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from parity.errors import RUnavailable
from parity.oracles.live import shared_r

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,  # a first call may compile
    max_examples=25,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.data_too_large],
)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@functools.cache
def why_no_r(*packages):
    try:
        shared_r().versions(*packages)
    except RUnavailable as error:
        return str(error)
    return None


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs_r"):
        if reason := why_no_r(*marker.args):
            pytest.skip(reason)
    if item.get_closest_marker("needs_examples") and not os.environ.get("CLUSTRD_PY_DATA"):
        pytest.skip("Set CLUSTRD_PY_DATA to a folder with the R packages' example data.")


@pytest.fixture
def live_r():
    """The R worker that all tests share. Skips where there is no R."""
    if reason := why_no_r():
        pytest.skip(reason)
    return shared_r()
