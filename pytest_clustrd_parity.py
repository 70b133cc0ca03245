"""The pytest plugin: the fixture ``assert_matches_r``, and the option ``--r-record``.

pytest loads this in every project, which may have a ``parity`` of its own. So it stands apart.
"""

from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("clustrd-parity").addoption(
        "--r-record",
        action="store_true",
        help="let assert_matches_r ask live R, and store the answers beside the tests",
    )


@pytest.fixture
def assert_matches_r(request: pytest.FixtureRequest) -> Any:
    """``assert_matches_r(cluspca, data, 3, 2, seed=1)`` fails unless the call gives R's answer.

    It takes what ``parity.compare`` takes, and returns the report. The answer is the one stored
    by the last run with ``--r-record``, so that other runs need no R.
    """
    from parity.checks.recorder import Recorder

    return Recorder(request.path, request.node.nodeid, record=request.config.getoption("r_record"))
