"""Every public result is saved and restored, and the files of every release still open."""

import importlib
import inspect
import pkgutil
import sys

import numpy as np
import pytest

import clustrd_py
from clustrd_py import DataError, pls, read_r, write_r
from clustrd_py.fields import fields_of
from clustrd_py.rfiles import r_class
from clustrd_py.rfiles.read import read_nodes
from clustrd_py.rfiles.results import record
from clustrd_py.rfiles.results.kinds import all_kinds

from .examples import assert_same
from .results import FILES, MAKERS, answers, result, uses

pytestmark = pytest.mark.filterwarnings("ignore")
NOT_RESULTS = {"RRandom", "ModelCall", "Recipe", "TrainingData"}
KEPT_IN_R_S_FILE = {"CaretModel", "FinalModel"}


def public_classes():
    """Those that a package exports, and any other that declares fields."""
    found = set()
    for module in pkgutil.walk_packages(clustrd_py.__path__, "clustrd_py."):
        if not module.name.startswith(("clustrd_py.plots", "clustrd_py.estimators")):
            importlib.import_module(module.name)
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "clustrd_py" and "estimators" not in name:
            is_public = hasattr(module, "__path__") and not ("rfiles" in name or "rbase" in name)
            exported = [getattr(module, x) for x in getattr(module, "__all__", ()) if is_public]
            found |= {x for x in exported if inspect.isclass(x) and "differences" not in name}
            found |= {x for x in vars(module).values() if inspect.isclass(x) and fields_of(x)}
    return {x for x in found if not issubclass(x, Exception)}


def facts_in(path):
    """Each kind in a file, alone and with the name of each of its facts."""
    root = read_nodes(path, lambda root, *_: root.value[0])
    pending, found = [root.attributes["clustrd_py"].value[1]["facts"]], set()
    while pending:
        if (node := pending.pop()).type == "list":
            pending += node.value
            if (kind := "".join(node.text("type"))).startswith("kind "):
                found |= {kind[5:], *((kind[5:], name) for name in node.text("names"))}
    return found


def test_every_result_class_has_a_kind_and_an_example():
    """If this fails, see "Saving a new kind of result" in docs/saving.md."""
    classes = {x for x in public_classes() if x.__name__ not in NOT_RESULTS | KEPT_IN_R_S_FILE}
    saved = {kind.result_class for kind in all_kinds()}
    bases = {base for x in classes for base in x.__mro__[1:]} - saved
    assert sorted(x.__name__ for x in classes - saved - bases) == []
    assert len(classes) > 40
    stored = set().union(*map(facts_in, FILES.glob("*.rds")))
    names = [kind.name for kind in all_kinds()]
    assert len(set(names)) == len(names)
    assert [name for name in names if name not in stored] == []


@pytest.mark.parametrize("name", MAKERS)
def test_a_result_comes_back_whole(name, again):
    original = result(name)
    back = again(original)
    if name != "mvr-without-rows":
        assert_same(back, original)
    assert_same(uses(name, back), uses(name, original))
    assert (FILES / f"{name}-{record.FORMAT_VERSION}.rds").exists()


@pytest.mark.parametrize("path", sorted(FILES.glob("*.rds")), ids=lambda path: path.stem)
def test_stored_files_give_what_they_gave_when_they_were_written(path, tmp_path):
    stored = read_r(path)
    assert type(stored["result"]).__module__.startswith("clustrd_py")
    found = answers(path.stem.rpartition("-")[0], stored["result"])
    # A fact that has lost its name would be passed over without a word.
    write_r(tmp_path / "again.rds", {"result": stored["result"]})
    assert facts_in(path) <= facts_in(tmp_path / "again.rds")
    for name, numbers in (stored["answers"] or {}).items():
        np.testing.assert_allclose(found[name], numbers, rtol=1e-9, atol=1e-12, err_msg=name)


@pytest.mark.needs_r("pls")
def test_r_prints_every_result_and_saves_it_unedited(in_r):
    results = {name: result(name) for name in MAKERS if name != "mvr-without-rows"}
    path = in_r("out <- results; capture.output(out, str(out)); plot(out$tree)", results=results)
    assert_same(read_r(path), results)


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(record, "FORMAT_VERSION", record.FORMAT_VERSION + 1)
        write_r(tmp_path / "new.rds", result("mvr"))
    with pytest.raises(DataError, match=r"new\.rds.*format version 2.*Upgrade clustrd-py"):
        read_r(tmp_path / "new.rds")
    assert r_class(read_r(tmp_path / "new.rds", fits=False)) == ("mvr",)


def test_a_kind_is_only_looked_up(tmp_path, monkeypatch):
    kind = next(kind for kind in all_kinds() if kind.result_class is pls.Segments)
    with monkeypatch.context() as later:
        later.setitem(vars(kind), "name", "antigravity.fly")
        write_r(tmp_path / "other.rds", result("segments"))
    with pytest.raises(DataError, match=r"'antigravity\.fly', which this release does not know"):
        read_r(tmp_path / "other.rds")
    assert "antigravity" not in sys.modules


def test_equal_results_give_equal_files(tmp_path):
    for name in ("a.rds", "b.rds"):
        write_r(tmp_path / name, MAKERS["cluspca"]())
    assert (tmp_path / "a.rds").read_bytes() == (tmp_path / "b.rds").read_bytes()
