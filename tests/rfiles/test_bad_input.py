import gzip
import struct
import subprocess
import sys
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clustrd_py import ArgumentError, ArgumentTypeError, DataError, read_r
from clustrd_py.rbase.recursion import MAX_DEPTH

PAIRLIST, INTEGER, DOUBLE, TEXT, LIST, ALTREP, NULL = 2, 13, 14, 16, 19, 238, 254
WITH_ATTRIBUTES, WITH_TAG = 1 << 9, 1 << 10


def integers(*numbers):
    return struct.pack(f">{len(numbers)}i", *numbers)


def symbol(name):
    return integers(1, 9, len(name)) + name.encode()


def attribute(name, value):
    return integers(PAIRLIST | WITH_TAG) + symbol(name) + value + integers(NULL)


def compact(kind, package, length):
    cells = [symbol(kind), symbol(package), integers(INTEGER, 1, INTEGER)]
    description = b"".join(integers(PAIRLIST) + cell for cell in cells) + integers(NULL)
    state = integers(DOUBLE, 3) + struct.pack(">3d", length, 1, 1)
    return integers(ALTREP) + description + state + integers(NULL)


def nested(depth):
    return integers(LIST, 1) * depth + integers(NULL)


HEADER = b"X\n" + integers(2, 0x040500, 0x020300)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"a,b\n1,2\n", "not written by R.*read_csv"),
        (b"X\n1.5\n2.5\n", "not written by R"),
        (gzip.compress(b"<!DOCTYPE html>", mtime=0), "not written by R.*DOCTYPE"),
        (b"\x28\xb5\x2f\xfd\0\0", "compressed with zstd.*gzip"),
        (b"PK\x03\x04", "compressed with zip"),
        (b"RDX1\n", "R before 1.4"),
        (b"X\n" + integers(4, 0, 0), "version 4"),
        (HEADER + integers(99), "unknown type 99"),
        (HEADER + compact("mmap_integer", "base", 3), "'mmap_integer'.*version = 2"),
        (HEADER + integers(255 | 7 << 8), "damaged.*reference"),
        (HEADER + integers(DOUBLE, -5), "damaged.*negative"),
        (HEADER + nested(MAX_DEPTH + 1), "nested beyond the limit of 20,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_error_names_the_file_and_the_cause(tmp_path, content, cause):
    (tmp_path / "bad.rds").write_bytes(content)
    with pytest.raises(DataError, match=rf"bad\.rds: .*{cause}"):
        read_r(tmp_path / "bad.rds")


def test_nesting_just_inside_the_limit(tmp_path):
    (tmp_path / "deep.rds").write_bytes(HEADER + nested(MAX_DEPTH - 1))
    value, depth = read_r(tmp_path / "deep.rds"), 0
    while value is not None:
        value, depth = value[0], depth + 1
    assert depth == MAX_DEPTH - 1


def test_bad_arguments(files, tmp_path):
    for path in (tmp_path / "absent.rds", tmp_path):
        with pytest.raises(DataError, match=f"{path.name}: .*path of a file"):
            read_r(path)
    with pytest.raises(ArgumentTypeError, match="path"):
        read_r(b"X\n")
    with pytest.raises(ArgumentError, match=r"encoding.*'ansi-ish'"):
        read_r(files / "gzip.rds", encoding="ansi-ish")
    with pytest.raises(DataError, match=r"limit of 1,000 bytes.*max_bytes"):
        read_r(files / "gzip.rds", max_bytes=1000)


@pytest.mark.parametrize("name", ["gzip.rds", "bzip2.rds", "xz.rds", "plain.rds", "ascii.RData"])
def test_a_file_cut_anywhere_is_called_cut(files, tmp_path, name):
    whole = (files / name).read_bytes()
    for length in range(8, len(whole)):
        (tmp_path / name).write_bytes(whole[:length])
        with pytest.raises(DataError, match="cut short"):
            read_r(tmp_path / name)


@pytest.mark.parametrize(("name", "position"), [("gzip", -6), ("bzip2", 11), ("xz", -26)])
def test_the_checksum_is_verified(files, tmp_path, name, position):
    content = bytearray((files / f"{name}.rds").read_bytes())
    content[position] ^= 1
    (tmp_path / "flipped.rds").write_bytes(content)
    with pytest.raises(DataError, match="damaged"):
        read_r(tmp_path / "flipped.rds")


@settings(max_examples=300)
@given(
    name=st.sampled_from(["values.RData", "frames.RData", "workspace.RData", "compact.rds"]),
    edits=st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 255)), min_size=1, max_size=3),
)
def test_changed_bytes_raise_no_other_error(files, tmp_path_factory, name, edits):
    content = bytearray(gzip.decompress((files / name).read_bytes()))
    for position, byte in edits:
        content[position % len(content)] = byte
    path = tmp_path_factory.getbasetemp() / "changed.rds"
    path.write_bytes(content)
    with warnings.catch_warnings(action="ignore"):
        try:
            read_r(path, max_bytes=10**7)
        except DataError as error:
            assert str(path) in str(error)  # noqa: PT017


UNDER_A_CAP = """
import resource, sys
import clustrd_py.rfiles.parser
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 200 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sys.argv[1:]:
    try:
        clustrd_py.read_r(path)
    except clustrd_py.DataError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="The cap on memory needs Linux.")
def test_huge_claims_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    zeros = gzip.compress(bytes(2**24))  # gzip files can be joined end to end
    most = 2**31 - 1
    no_rows = integers(DOUBLE | WITH_ATTRIBUTES, 0) + attribute(
        "dim", integers(INTEGER, 2, 0, most)
    )
    limit, too_many = "more than the limit", "limit of 524,288 objects"
    tiny = integers(INTEGER, 1, 7)
    row = integers(LIST, 2000) + tiny * 2000
    cases = [
        (gzip.compress(HEADER + integers(DOUBLE, 2**29)) + zeros * 256, limit),
        (zeros * 256, "not written by R"),
        (HEADER + integers(DOUBLE, -1, 1000, 0), limit),
        (HEADER + integers(LIST, most), limit),
        (HEADER + integers(TEXT, most), limit),
        (HEADER + integers(TEXT, 1, 9, most), limit),
        (HEADER + compact("compact_realseq", "base", 1e15), limit),
        (HEADER + no_rows, limit),
        (gzip.compress(HEADER + nested(10**6), 1), "nested beyond"),
        (gzip.compress(HEADER + integers(LIST, 5 * 10**6) + tiny * 5 * 10**6, 1), too_many),
        (gzip.compress(HEADER + integers(LIST, 2000) + row * 2000, 1), too_many),
        (gzip.compress(b"RDX2\n" + HEADER + (integers(PAIRLIST) + tiny) * 10**6, 1), too_many),
        (HEADER + integers(DOUBLE, 10**8), "cut short"),
        (gzip.compress(b"A\n2\n") + gzip.compress(b"1" * 2**24) * 256, "too long"),
        (gzip.compress(HEADER + integers(DOUBLE, 10**8)) + zeros * 48, "not fit in memory"),
    ]
    paths = [tmp_path / f"{number}.rds" for number in range(len(cases))]
    for path, (content, _) in zip(paths, cases, strict=True):
        path.write_bytes(content)
    done = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP, *paths], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    for message, (_, cause) in zip(done.stdout.splitlines(), cases, strict=True):
        assert cause in message
