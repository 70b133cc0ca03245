"""Every Python example in the manual runs, and the migration table is whole."""

import doctest
import json
import re
from pathlib import Path

import pytest
from matplotlib import pyplot

from clustrd_py import datasets
from parity.oracles.store import FIXTURES

ROOT = Path(__file__).parents[1]
# A block of text straight after an example is what that prints. "..." stands for any text.
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.M | re.S)
PAGES = {
    page.name: blocks
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if (blocks := EXAMPLE.findall(page.read_text("utf-8")))
}
# A block of R that opens with a file's name is that file.
R_FILE = re.compile(r"^```r\n(# (\w+\.R)\n.*?)^```", re.M | re.S)
EXAMPLE_SETS = set(datasets.available().query("package != 'datasets'").index)


def needs(examples):
    code = "".join(code for code, _ in examples)
    if EXAMPLE_SETS & set(re.findall(r'datasets\.load\("(\w+)"\)', code)):
        yield pytest.mark.needs_examples
    if "parity.compare(" in code:
        yield pytest.mark.needs_r("pls")


@pytest.mark.filterwarnings("ignore::clustrd_py.errors.RDifferenceWarning")
@pytest.mark.parametrize(
    "page", [pytest.param(page, marks=list(needs(code))) for page, code in PAGES.items()]
)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    pyplot.switch_backend("agg")
    (tmp_path / "tests").symlink_to(ROOT / "tests")  # some read the project's own R files
    for text, name in R_FILE.findall(
        next(ROOT.glob(f"docs/{page}"), ROOT / page).read_text("utf-8")
    ):
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for number, (block, shown) in enumerate(PAGES[page], 1):
        exec(compile(block, f"{page}, example {number}", "exec"), names)
        printed = capsys.readouterr().out
        lenient = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert not shown or doctest.OutputChecker().check_output(shown, printed, lenient), printed
    pyplot.close("all")
    assert len(names) > 2


def test_the_migration_table_names_every_export_of_r():
    table = (ROOT / "docs" / "migration.md").read_text("utf-8")
    packages = json.loads((FIXTURES / "exports.json").read_bytes())["packages"]
    exports = [name for package in packages.values() for name in package["functions"]]
    assert len(exports) > 40
    assert [name for name in exports if not re.search(rf"`{re.escape(name)}[`(]", table)] == []
