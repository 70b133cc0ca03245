"""A family that tests can fill with functions of their own."""

import pytest

from parity.calls.family import Family, Function
from parity.suite import lookup
from parity.suite.families import families


@pytest.fixture
def define(monkeypatch):
    """``define(name, python, r=...)`` makes a function known to the harness, for one test."""
    defined = []
    monkeypatch.setattr(lookup, "families", lambda: (*defined, *families()))

    def define(name, python, *, package="base", family=None, **options):
        function = Function(name, python, **options)
        defined.append(Family("toy", package, [function], list, **(family or {})))

    return define
