import pickle

from clustrd_py import read_r
from clustrd_py.rfiles import Call, Symbol, r_class


def test_text_is_that_of_r_s_deparse(files):
    calls = read_r(files / "calls.rds")
    assert len(calls) == 20
    assert [str(call) for call in calls.values()] == list(calls)


def test_a_call_can_be_taken_apart(files):
    calls = read_r(files / "calls.rds")
    formula = calls["y ~ a + b:c - 1"]
    assert (formula.function, formula.arguments[0]) == (Symbol("~"), Symbol("y"))
    leaves = [part for part in formula.walk() if not isinstance(part, Call)]
    assert leaves == [*map(Symbol, "~y-+a:bc"), 1.0]
    fit = next(call for text, call in calls.items() if text.startswith("pls::"))
    assert fit.names == ("", "ncomp", "data", "tol")
    assert (fit.keywords["ncomp"], fit.keywords["tol"]) == (3, 1e-8)


def test_a_formula_deeper_than_python_s_stack(files):
    formula = pickle.loads(pickle.dumps(read_r(files / "long-formula.rds")))
    assert str(formula) == "y ~ " + " + ".join(f"x{i}" for i in range(1, 3001))
    assert r_class(formula) == ("formula",)


def test_names_and_strings_cannot_break_out_of_their_quotes():
    call = Call(Symbol("f`(1); `g"), ('"); quit("\\',), ("a=b",))
    assert str(call) == r'`f\`(1); \`g`(`a=b` = "\"); quit(\"\\")'


def test_a_negative_base_keeps_its_brackets():
    # R's own deparse writes -1^2, which is another number.
    assert str(Call(Symbol("^"), (-1.0, 2.0), ("", ""))) == "(-1)^2"


def test_an_else_stays_with_its_own_if():
    inner = Call(Symbol("if"), (Symbol("b"), 1.0), ("", ""))
    assert (
        str(Call(Symbol("if"), (Symbol("a"), inner, 2.0), ("",) * 3)) == "if (a) (if (b) 1) else 2"
    )
