import random
import subprocess
import sys

import pytest

from clustrd_py.rbase.factors import factor


def characters(*bounds):
    pairs = zip(bounds[::2], bounds[1::2], strict=True)
    return [chr(code) for first, last in pairs for code in range(first, last + 1)]


ALPHABETS = {
    "ascii": characters(1, 127),
    "case": list("aAbB _\x01"),
    "latin": characters(32, 126, 0xA1, 0x17F),
    "accents": [*"aeAEé", *characters(0x300, 0x304, 0x323, 0x328)],
    "cyrillic": characters(0x400, 0x45F, 0x490, 0x491),
    "greek": characters(0x386, 0x38A, 0x391, 0x3A1, 0x3A3, 0x3CE),
    "cjk": characters(0x3041, 0x3096, 0x30A1, 0x30FC, 0x4E00, 0x4EFF, 0xAC00, 0xAC80),
    "digits": characters(48, 57, 0xB2, 0xB3, 0xBC, 0xBE, 0x660, 0x669, 0xFF10, 0xFF19),
    "punctuation": characters(33, 47, 0x2010, 0x2027, 0x20A0, 0x20BF, 0x2260, 0x2265),
    "emoji": characters(0x2600, 0x2620, 0x1F600, 0x1F64F),
}
ALPHABETS["all"] = [character for alphabet in ALPHABETS.values() for character in alphabet]


def words(alphabet):
    draw = random.Random(1)
    drawn = (draw.choices(ALPHABETS[alphabet], k=draw.randint(1, 4)) for _ in range(2000))
    return list(dict.fromkeys(map("".join, drawn)))


def test_ukrainian_levels_are_in_r_s_order():
    assert factor(["Так", "Нормально", "Ні"]).levels == ("Ні", "Нормально", "Так")  # noqa: RUF001


@pytest.mark.parametrize("alphabet", ["ascii", "case"])
def test_ascii_sorts_as_icu_sorts_it(alphabet):
    *by_icu, last = factor([*words(alphabet), "я"]).levels
    assert last == "я"
    assert list(factor(words(alphabet)).levels) == by_icu


def test_ascii_does_not_load_icu():
    program = "import sys, clustrd_py.rbase.factors as f; f.factor(['b', 'A']); print(*sys.modules)"
    assert "icu" not in subprocess.check_output([sys.executable, "-c", program], text=True).split()


@pytest.mark.needs_r
def test_levels_are_in_the_order_of_live_r(tmp_path):
    program = """
    icuSetCollate(locale = "root")
    for (file in commandArgs(TRUE)) {
      x <- vapply(strsplit(readLines(file), " "), function(s) intToUtf8(as.integer(s)), "")
      cat(match(levels(factor(x)), x) - 1, "\\n")
    }
    """
    (tmp_path / "sort.R").write_text(program)
    for name in ALPHABETS:
        lines = (" ".join(str(ord(letter)) for letter in word) + "\n" for word in words(name))
        (tmp_path / name).write_text("".join(lines))
    output = subprocess.check_output(["Rscript", "sort.R", *ALPHABETS], cwd=tmp_path, text=True)
    for name, line in zip(ALPHABETS, output.splitlines(), strict=True):
        texts = words(name)
        assert list(factor(texts).levels) == [texts[int(at)] for at in line.split()], name
