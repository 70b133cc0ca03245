"""The pytest plugin: the fixture ``assert_matches_r``, and the option ``--r-record``.

pytest loads this in every project, which may have a ``parity`` of its own. So it stands apart.
"""

from typing import Any

import pytest

_TEST = pytest.StashKey[pytest.Item]()
_RECORDER = pytest.StashKey[Any]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("clustrd-parity").addoption(
        "--r-record",
        action="store_true",
        help="let assert_matches_r ask live R, and store the answers beside the tests",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    item.config.stash[_TEST] = item
    item.stash[_RECORDER] = None
    if "assert_matches_r" in getattr(item, "fixturenames", ()):
        _lift_deadline(getattr(item, "function", None))


def _lift_deadline(test: Any) -> None:
    """The example that waits for R to start would miss hypothesis's deadline."""
    if settings := getattr(test, "_hypothesis_internal_use_settings", None):
        test._hypothesis_internal_use_settings = type(settings)(settings, deadline=None)


# Hypothesis refuses a fixture that is made anew for each test, so this one looks the test up.
@pytest.fixture(scope="session")
def assert_matches_r(pytestconfig: pytest.Config) -> Any:
    """``assert_matches_r(cluspca, data, 3, 2, seed=1)`` fails unless the call gives R's answer.

    It takes what ``parity.compare`` takes, and returns the report. The answer is the one stored
    by the last run with ``--r-record``, so that other runs need no R. Under hypothesis's ``@given``
    it always asks live R, and skips the test where there is none.
    """
    from parity.checks.recorder import Recorder

    def assert_matches_r(function: Any, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        test = pytestconfig.stash[_TEST]
        if test.stash[_RECORDER] is None:
            record = pytestconfig.getoption("r_record")
            test.stash[_RECORDER] = Recorder(test.path, test.nodeid, record=record)
        return test.stash[_RECORDER](function, *args, **kwargs)

    return assert_matches_r
