"""The harness reads the fields that a result declares with Field."""

from clustrd_py import pls
from parity.calls.any_result import fields_of


def test_declared_fields_are_not_taken_for_methods():
    split = pls.kennard_stone([[0, 0], [1, 1], [9, 9], [4, 5], [8, 8]], 3, "euclid")
    assert set(fields_of(split, "", lambda name: False)) == {"model", "test"}
