"""The deparser against live R's, on code from R's files and on the text of formulas."""

from itertools import product

import pytest

from clustrd_py import read_r
from clustrd_py.rbase.syntax import deparse, parse

pytestmark = pytest.mark.needs_r

OPERATORS = ["+", "-", "*", "/", "^", ":", "%in%", "%%", "%/%", "&", "|", "~"]
# What a formula may hold.
IN_FORMULAS = [
    *(f"a {one} b {two} c" for one, two in product(OPERATORS, repeat=2)),
    *(f"a {one} (b {two} c)" for one, two in product(OPERATORS, repeat=2)),
    *(f"{sign}a {op} {sign}b {op} c" for sign, op in product("-+!~", OPERATORS)),
    *(f"!a {test} b + 1 & c" for test in ["==", "!=", "<", ">", "<=", ">="]),
    *r"""
    - -a; -(-a); -2^2; (-2)^2; 2**-1; -a[1]; (a)[1]; ((a)); a- -1
    `a b`+`a`; `1a`+`.1`+`._`+`_a`; `if`+`NA_real_`+`TRUE`; `a\`b`+`a\\b`+`a\nb`; f(...); .+..1
    f(1,1.0,1.50,.5,100000,123456,1e5,1e-4,0.001,0.0001234,1e15,1e-300,1e999)
    f(0.1234567890123456789,123456789012345678,1234567.1,99999.99999999999999,1e+22)
    f("a",'b',"",'a"b',"a'b",'a\'b',"a\\b","a\tb\n","\001"); f(TRUE,FALSE,NULL,T)
    f(); f(a=1,2,`b c`=3,`d`=4); f(g(h(x)),k=-1); pls::msc(X); stats::poly(x,2)+base::pi
    X[,1]; X[1,]; X[,]; X[]; X[,-(1:3)]; X[,c("a","b")][,1]; X[,1,drop=FALSE]; f(x)[,1]
    """.replace("\n", ";").split(";"),
]
# What only a file may hold.
IN_FILES = r"""
    a$b$c; a$`b c`; a$"b"; a$"b c"; a@b; a@"b"; f(x)$a[[1]][2]; x[[1,exact=TRUE]]; (a+b)$c; -a$b
    a::b; a:::b(1); a::`b c`; f(1)(2); (f)(1); a$f(1); `a b`(1); f(,a=); f(a,,b)
    a%o%b%*%c; a&&b||!c; a<-b<-c; a<<-1; 1->a; f((a=1)); `+`(1,2,3); `-`(); `[`(x)
    f(1L,-1L,100000L,2i,1+2i,NA,NA_integer_,NA_real_,NA_character_,NaN,Inf,-Inf,0x10)
    function(x,y=2,...)x+y; function()NULL; function(`a b`=f(1))-1; (function(x)x)(1); \(x)x
    if(a)b; if(a)b else if(c)d else e; for(i in 1:n)f(i); while(TRUE)next; repeat break
    """.replace("\n", ";").split(";")
# Trees that no text gives, as they have no calls of "(" or hold values.
BUILT = """
    operators <- c("+", "-", "*", "/", "^", ":", "%in%", "&", "||", "~", "==")
    built <- list(call("f", 1:3, c(a = 1.5, b = NA), c("a", "b"), list(a = 1, 2), -1, TRUE))
    for (outer in operators) for (inner in operators) {
      pair <- call(inner, quote(a), quote(b))
      built <- c(built, call(outer, pair, quote(c)), call(outer, quote(c), pair))
    }
    for (op in operators) built <- c(built, call("-", call(op, 1, 2)), call("[", call(op, 1, 2), 3))
"""
BRACES = ["{}", "{a}", "function(x) {y <- x; if (y) {1} else {2}}", "f({a; b}, k = {c})"]


@pytest.fixture
def in_r(run_r, tmp_path):
    """For each text, the code that R makes of it and the line that R writes for that code."""

    def parsed(texts, more="built <- NULL"):
        (tmp_path / "texts.R").write_text("\n".join(texts), encoding="utf-8")
        lines = run_r(f"""
            {more}
            code <- c(as.list(parse("texts.R", keep.source = FALSE)), built)
            saveRDS(code, "code.rds")
            writeLines(vapply(code, deparse1, "", backtick = TRUE))
        """)
        return read_r(tmp_path / "code.rds"), lines.splitlines()

    return parsed


def test_formulas_are_parsed_and_written_as_in_r(in_r):
    texts = [text for text in IN_FORMULAS if text.strip()]
    trees, lines = in_r(texts)
    assert len(trees) > 350
    assert [deparse(parse(text)) for text in texts] == lines
    assert [parse(text) for text in texts] == trees


def test_code_from_files_is_written_as_in_r(in_r):
    trees, lines = in_r(IN_FILES, BUILT)
    assert len(trees) > 300
    assert [deparse(tree) for tree in trees] == lines


def test_braces_go_on_one_line_that_r_reads_back(in_r):
    trees, _ = in_r(BRACES)
    assert [deparse(tree) for tree in trees] == BRACES
