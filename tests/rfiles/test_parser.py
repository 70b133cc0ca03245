import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

from clustrd_py import read_r
from clustrd_py.rfiles import Opaque, attributes, r_class

FRAME = pd.DataFrame(
    {
        "number": [1 / 3, np.nan, -np.inf],
        "count": pd.array([1, None, 3], "Int64"),
        "flag": pd.array([True, None, False], "boolean"),
        "text": ["Næs 東京", None, 'a "b"\\? \n'],
        "size": pd.Categorical(["small", None, "large"], ["small", "medium", "large"], True),
        "day": np.array(["2024-02-29", "NaT", "1066-10-14"], "datetime64[us]"),
        "byte": np.array([0, 10, 255], np.uint8),
        "root": [1j, 2, np.nan],
    },
    index=["\N{GREEK SMALL LETTER ALPHA}", "b", "c"],
)


@pytest.mark.parametrize(
    "name", ["gzip", "bzip2", "xz", "plain", "ascii", "hexadecimal", "version2", "native"]
)
def test_every_form_of_rds_gives_the_same_frame(files, name):
    assert_frame_equal(read_r(files / f"{name}.rds"), FRAME, check_exact=True)


@pytest.mark.parametrize("name", ["ascii", "xz"])
def test_a_workspace_is_a_dict_whatever_the_file_is_called(files, tmp_path, name):
    (tmp_path / "wrong.rds").write_bytes((files / f"{name}.RData").read_bytes())
    workspace = read_r(str(tmp_path / "wrong.rds"))
    assert list(workspace) == ["frame"]
    assert_frame_equal(workspace["frame"], FRAME, check_exact=True)


def test_ascii_with_windows_line_endings(files, tmp_path):
    text = (files / "ascii.RData").read_bytes()
    (tmp_path / "crlf.RData").write_bytes(text.replace(b"\n", b"\r\n"))
    assert_frame_equal(read_r(tmp_path / "crlf.RData")["frame"], FRAME)


def test_workspaces_of_none_and_of_2000_objects(files):
    assert read_r(files / "empty.RData") == {}
    assert read_r(files / "2000-objects.RData") == {f"x{i}": i for i in range(1, 2001)}


@pytest.mark.parametrize("name", ["workspace.RData", "workspace-ascii.RData"])
def test_objects_after_byte_code_keep_their_attributes(files, name):
    workspace = read_r(files / name)
    assert workspace["code"].type == "closure"
    assert_frame_equal(workspace["after"], pd.DataFrame([[1, 3, 5], [2, 4, 6]], ["r", "s"]))
    assert_series_equal(workspace["last"], pd.Series(["b", "a"], ["u", "v"], "category"))


def test_code_stays_inert(files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    workspace = read_r(files / "workspace.RData")
    loop, inert = workspace["loop"], workspace["inert"]
    assert (loop["trap"].type, loop["active"].type) == ("promise", "closure")
    assert not list(tmp_path.iterdir())
    assert loop["self"] is loop
    assert loop.parent.name == "R_GlobalEnv"
    assert [item.type for item in inert[:3]] == ["builtin", "special", "externalptr"]
    names = ["namespace:base", "namespace:stats", "package:stats", "R_EmptyEnv"]
    assert [item.name for item in inert[3:]] == names
    assert r_class(workspace["account"]) == ("Account",)
    assert attributes(workspace["account"])["balance"] == 2


def test_a_fit_made_in_a_function_shows_that_function_s_arguments(files):
    fit = read_r(files / "fit-in-function.rds", fits=False)
    assert r_class(fit) == ("mvr",)
    assert str(fit["call"]) == "pls::plsr(formula = mpg ~ wt + hp, ncomp = k, data = d)"
    assert fit["coefficients"].shape == (2, 1, 2)
    assert r_class(fit["scores"]) == ("scores",)
    assert r_class(fit["terms"]) == ("terms", "formula")
    assert attributes(fit["terms"])["term.labels"].tolist() == ["wt", "hp"]
    local = attributes(fit["terms"])[".Environment"]
    assert local["k"] == 2
    assert_frame_equal(local["d"][["mpg", "wt", "hp"]], fit["model"])
    assert local["unused"].name == ""
    assert isinstance(local["lazy"], Opaque)
    assert list(local["..."]) == ["extra"]


def test_compact_vectors_equal_those_that_r_wrote_in_full(files):
    compact, expanded = read_r(files / "compact.rds"), read_r(files / "expanded.rds")
    assert compact["falling"].tolist() == [3, 2, 1, 0, -1, -2]
    for name, vector in expanded.items():
        assert_series_equal(compact[name], vector, check_exact=True, obj=name)


def test_unmarked_text_takes_the_encoding_given(files):
    with pytest.warns(UserWarning, match=r"1 string.*caf.*encoding="):
        assert read_r(files / "unmarked.rds") == r"caf\xe9"
    assert read_r(files / "unmarked.rds", encoding="cp1252") == "café"


@pytest.mark.parametrize(
    ("declared", "text"),
    [(b"CP1251", "Привет".encode("cp1251")), (b"ANSI_X3.4-1968", "Привет".encode())],
)
def test_unmarked_text_takes_the_encoding_that_the_file_declares(tmp_path, declared, text):
    escaped = b"".join(b"\\%o" % byte for byte in text)
    lines = b"A 3 263427 197888 %d %s 16 1 9 %d %s " % (len(declared), declared, len(text), escaped)
    (tmp_path / "text.rds").write_bytes(lines.replace(b" ", b"\n"))
    assert read_r(tmp_path / "text.rds") == "Привет"


def test_a_second_object_is_not_dropped_in_silence(files, tmp_path):
    (tmp_path / "two.rds").write_bytes((files / "gzip.rds").read_bytes() * 2)
    with pytest.warns(UserWarning, match="after its object"):
        assert_frame_equal(read_r(tmp_path / "two.rds"), FRAME)


def test_libraries_load_only_on_use():
    code = "import sys, clustrd_py.rfiles, clustrd_py.datasets; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "clustrd_py.rfiles.read" in loaded
    assert not {"rdata", "pooch", "xarray"} & set(loaded)
