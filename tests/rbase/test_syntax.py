"""The one tree of R's syntax. Its text is held to live R in tests/rfiles/test_deparse.py."""

import pickle

import pytest

from clustrd_py import ArgumentError, DataError
from clustrd_py.rbase.recursion import MAX_DEPTH
from clustrd_py.rbase.syntax import Call, Symbol, deparse, names_in, operation, parse


def test_a_sum_nests_from_the_left_and_is_walked_as_one_level():
    total = parse("a - b + c + d")
    assert total.arguments == (parse("a - b + c"), Symbol("d"))
    assert total.operands == (parse("a - b"), Symbol("c"), Symbol("d"))
    assert parse("a^b^c").operands == (Symbol("a"), parse("b^c"))


def test_calls_are_equal_if_they_are_the_same_code():
    assert {parse("f(x,k=1)"): "found"}[parse("f(`x`, k = 1.0)")] == "found"
    others = ["f(x, k = 1)", "f(x, k = TRUE)", "f(x, k = '1')", "f(x, 1)", "f('x', k = 1)"]
    assert len(set(map(parse, others))) == len(others)


def test_a_function_is_known_with_or_without_its_package():
    assert parse("pls::msc(x)").function_name == parse("msc(x)").function_name == "msc"
    assert Call(parse("f(x)"), (), ()).function_name == ""


def test_only_variables_count_as_names():
    assert names_in(parse("log(Y[, k]) + pls::msc(x, 'a')")) == {"Y", "k", "x"}


@pytest.mark.parametrize("text", ["a b", "a`b", 'a"b', "a'b", "a\\nb", "a\nb", "\x01", "NA_real_"])
def test_any_name_or_string_is_read_back(text):
    call = Call(Symbol("f"), (Symbol(text), text), (text, ""))
    assert parse(deparse(call)) == call


def test_a_sum_may_be_longer_than_the_limit_on_depth():
    text = " + ".join(f"x{j}" for j in range(MAX_DEPTH + 1))
    total = parse(text)
    assert deparse(total) == text
    assert pickle.loads(pickle.dumps(total)) == total


def test_other_nesting_is_limited():
    with pytest.raises(ArgumentError, match="nested too deeply"):
        parse("a" + " + b - c" * 100)
    code = Symbol("a")
    for _ in range(MAX_DEPTH + 1):
        code = operation("!", [code])
    with pytest.raises(DataError, match="nested beyond the limit"):
        deparse(code)
