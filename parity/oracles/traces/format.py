"""A trace: what a script's calls were given and what they gave. docs/formats.md has the files."""

import gzip
import hashlib
import json
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from parity.comparing.codec import Json, digest
from parity.errors import FixtureError, UsageError

FORMAT = "clustrd-parity-trace"
FORMAT_VERSION = 1
MANIFEST = "trace.json"
VALUES = "values"


@dataclass(frozen=True)
class TracedArgument:
    """``value`` is the checksum of a file. ``variable`` is the script's name for it, if any."""

    name: str
    value: str
    variable: str | None = None


@dataclass(frozen=True)
class TracedFrame:
    """What R's ``model.frame`` was given for a formula, in a fit or for new data."""

    formula: str
    data: str
    outside: Sequence[str]  # variables that R found outside the data
    computed: Sequence[str]  # those that the port's formulas cannot work out, as R computed them
    has_table: bool
    has_contrasts: bool
    na_action: str
    subset: str | None = None
    Y_add: str | None = None
    data_variable: str | None = None
    subset_variable: str | None = None


@dataclass(frozen=True)
class TracedCall:
    """One outermost call. ``name`` is that of R's function or method, such as ``predict.mvr``."""

    package: str
    name: str
    code: str
    file: str | None = None
    line: int | None = None
    target: str | None = None  # the variable that the result was assigned to
    finished: bool = False
    arguments: Sequence[TracedArgument] | None = None
    model_frame: TracedFrame | None = None
    settings: str | None = None
    state: str | None = None  # R's .Random.seed before the call, if the call changed it
    doubts: Sequence[str] | None = None  # why the port's call may not be quite R's
    result: str | None = None
    error: str | None = None
    trouble: str | None = None  # why the call could not be noted in full

    @classmethod
    def of(cls, facts: Mapping[str, Json]) -> Self:
        arguments, frame = facts.get("arguments"), facts.get("model_frame")
        parts: dict[str, Any] = {
            "arguments": None if arguments is None else [TracedArgument(**a) for a in arguments],
            "model_frame": frame and TracedFrame(**frame),
        }
        return cls(**{**facts, **parts})

    @property
    def place(self) -> str:
        return "another R process" if self.file is None else f"{self.file}:{self.line}"

    @property
    def checksums(self) -> Iterator[str]:
        frame = self.model_frame
        given = [argument.value for argument in self.arguments or ()]
        of_frame = (frame.data, frame.subset) if frame else ()
        return filter(None, (*given, *of_frame, self.settings, self.state, self.result))


@dataclass(frozen=True)
class Trace:
    """The calls in the order that they ended. ``failure`` says why there may be more."""

    script: str
    sha256: str
    arguments: Sequence[str]
    versions: Mapping[str, str]
    calls: Sequence[TracedCall]
    failure: str | None
    values: Path = field(compare=False)

    def file(self, checksum: str) -> Path:
        return self.values / f"{checksum}.rds"


def check_destination(folder: Path) -> None:
    """A recording replaces an earlier one, and nothing else."""
    if folder.exists() and not (folder.is_dir() and _holds_only_a_recording(folder)):
        raise UsageError(
            f"{folder} holds other files than a recording. Name a new or an empty folder."
        )


def _holds_only_a_recording(folder: Path) -> bool:
    names = {path.name for path in folder.iterdir()}
    stored = (path.name for path in folder.glob(f"{VALUES}/*"))
    is_ours = MANIFEST in names and names <= {MANIFEST, VALUES}
    return not names or (is_ours and all(re.fullmatch(r"[0-9a-f]{32}\.rds", n) for n in stored))


def write_trace(folder: Path, trace: Trace) -> None:
    """The folder appears whole or not at all."""
    check_destination(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        draft = Path(scratch, "new")
        (draft / VALUES).mkdir(parents=True)
        for checksum in _checksums(trace):
            packed = gzip.compress(trace.file(checksum).read_bytes(), compresslevel=1, mtime=0)
            (draft / VALUES / f"{checksum}.rds").write_bytes(packed)
        content = {k: v for k, v in asdict(trace, dict_factory=_given).items() if k != "values"}
        document = {"format": FORMAT, "version": FORMAT_VERSION, **content}
        text = json.dumps(document | {"checksum": digest(document)}, indent=1)
        (draft / MANIFEST).write_text(text + "\n", encoding="utf-8", newline="\n")
        if folder.exists():
            folder.resolve().rename(Path(scratch, "old"))
        shutil.move(draft, folder.resolve())


def read_trace(folder: Path) -> Trace:
    path = folder / MANIFEST
    if not path.is_file():
        raise FixtureError(
            f"{folder} is no recording, as it has no {MANIFEST}. Make one with: "
            "clustrd-parity trace SCRIPT --record FOLDER"
        )
    try:
        document = json.loads(path.read_bytes())
        if document["format"] != FORMAT or document["version"] > FORMAT_VERSION:
            raise FixtureError(
                f"{path} has the format {document['format']} {document['version']}, and this "
                f"release reads {FORMAT} up to {FORMAT_VERSION}. Upgrade clustrd-py."
            )
        if document.pop("checksum") != digest(document):
            raise ValueError(f"{MANIFEST} does not match its checksum")
        calls = [TracedCall.of(facts) for facts in document["calls"]]
        about = (document[key] for key in ("script", "sha256", "arguments", "versions"))
        script, sha256, arguments, versions = about
        failure = document.get("failure")
        trace = Trace(script, sha256, arguments, versions, calls, failure, folder / VALUES)
        for checksum in _checksums(trace):
            _check_value(trace, checksum)
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        OSError,
        EOFError,
        zlib.error,
    ) as error:
        raise FixtureError(
            f"The recording {folder} is damaged ({error}). Restore it, or record it again."
        ) from None
    return trace


def _checksums(trace: Trace) -> set[str]:
    return {checksum for call in trace.calls for checksum in call.checksums}


def _check_value(trace: Trace, checksum: str) -> None:
    if not re.fullmatch(r"[0-9a-f]{32}", checksum):
        raise ValueError(f"{checksum!r} is no checksum")
    with gzip.open(trace.file(checksum)) as file:
        found = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False))
    if found.hexdigest() != checksum:
        raise ValueError(f"{VALUES}/{checksum}.rds does not match its checksum")


def _given(items: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key: value for key, value in items if value is not None}
