"""The manual's examples run and print what it shows, and its text keeps to the rules."""

import json
import re

import pytest
from matplotlib import pyplot

from clustrd_py import datasets
from clustrd_py.differences import REGISTER
from parity.oracles.store import FIXTURES
from parity.suite.families import families
from parity.tracing.repeats import watched_functions
from tests.manual import ROOT, follow, matches, parts_of

PAGES = {
    page.name: page.read_text("utf-8")
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
}
GUIDES_FOR_A_WHEEL = ("migrating.md", "auditing.md")
EXAMPLE_SETS = set(datasets.available().query("package != 'datasets'").index)


def walks():
    """The sections of the audit's guide stand alone, so those without R run where it is absent."""
    for page, whole in PAGES.items():
        for text in re.split(r"^(?=## )", whole, flags=re.M) if page == "auditing.md" else [whole]:
            if any(part.language in ("python", "sh") for part in parts_of(text)):
                name = page if text == whole else f"{page}: {text.splitlines()[0].lstrip('# ')}"
                yield pytest.param(page, text, id=name, marks=list(needs(parts_of(text))))


def needs(parts):
    python, shell, r = (
        "".join(part.code for part in parts if part.language == language)
        for language in ("python", "sh", "r")
    )
    if EXAMPLE_SETS & set(re.findall(r'datasets\.load\("(\w+)"\)', python)):
        yield pytest.mark.needs_examples
    if "parity.compare(" in python:
        yield pytest.mark.needs_r("pls")
    if re.search("Rscript|clustrd-parity trace", shell):
        yield pytest.mark.needs_r(*sorted(set(re.findall(r"library\((\w+)\)", r))))


@pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")
@pytest.mark.parametrize(("page", "text"), list(walks()))
def test_the_examples_print_what_is_shown(page, text, tmp_path, monkeypatch):
    pyplot.switch_backend("agg")
    if page not in GUIDES_FOR_A_WHEEL:
        (tmp_path / "tests").symlink_to(ROOT / "tests")  # some read the project's own R files
    monkeypatch.chdir(tmp_path)
    for part, printed in follow(text):
        if part.shown and part.language in ("python", "sh"):
            assert matches(part.shown, printed), f"{part.code}printed\n{printed}"
        if part.language == "py" and part.code.startswith('"""The calls of ported functions'):
            written = (file.read_text("utf-8") for file in tmp_path.glob("*.py"))
            assert any(matches(part.code, script) for script in written)
    pyplot.close("all")


@pytest.mark.parametrize(
    ("printed", "same"),
    [
        ("fit  equal  4e-16  1e-08", True),
        ("fit  equal  0  1e-08", True),
        ("fit  equal  2.1e-05  1e-08", False),
        ("fit  equal  1.9e-13  1e-06", False),
        ("fit  different  1.9e-13  1e-08", False),
    ],
)
def test_only_rounding_errors_may_differ_from_what_is_shown(printed, same):
    assert matches("fit  equal  1.9e-13  1e-08", printed) is same


def test_a_command_that_exits_otherwise_than_shown_fails():
    page = "```sh\nclustrd-parity differences C2  # exits with 1\n```\n\n```text\n...\n```\n"
    with pytest.raises(AssertionError, match="exited with 0"):
        list(follow(page))


def bare_ids(text):
    """Ids of the register that are neither code nor the words of a link to the register."""
    text = re.sub(r"^```.*?^```|`[^`\n]*`", "", text, flags=re.M | re.S)
    text = re.sub(r"\[[^\]]*\]\((docs/)?differences\.md[^)]*\)", "", text)
    text = re.sub("S4 (object|slot|class)", "", text)  # R's class system
    return [word for word in re.findall(r"\w+", text) if word in REGISTER]


@pytest.mark.parametrize("page", sorted(PAGES.keys() - {"differences.md"}))
def test_no_page_has_a_bare_id_of_the_register(page):
    assert bare_ids(PAGES[page]) == []


def test_an_id_is_bare_outside_code_and_links():
    assert bare_ids("Under P28, `C2` and [P14](differences.md) | C38 |") == ["P28", "C38"]


def test_the_page_on_scripts_names_all_that_a_trace_watches():
    rows = dict(re.findall(r"^\| (\w+) [\d.-]+ \| (.*) \|$", PAGES["scripts.md"], re.M))
    listed = {
        f"{package}::{name.replace('.', '_')}"
        for package, cell in rows.items()
        for name in (["*"] if cell.startswith("every") else re.findall(r"`([\w.]+)`", cell))
    }
    watched = watched_functions(family for family in families() if family.release)
    # A method that stands for its generic, and the harness's own names, which no package has.
    unlisted = ("_default", "::elbow", "::cmeans_size", "::cmeans_indexes", "::fuzzyclus")
    assert listed == {name for name in watched if not name.endswith(unlisted)}


def test_the_migration_table_names_every_export_of_r():
    table = (ROOT / "docs" / "migration.md").read_text("utf-8")
    packages = json.loads((FIXTURES / "exports.json").read_bytes())["packages"]
    exports = [name for package in packages.values() for name in package["functions"]]
    assert len(exports) > 40
    assert [name for name in exports if not re.search(rf"`{re.escape(name)}[`(]", table)] == []
