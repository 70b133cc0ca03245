"""Files of R's recorded answers. docs/formats.md describes them."""

import json
import os
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from parity.comparing.codec import Json, compact, decode_array, digest, encode
from parity.errors import FixtureError
from parity.oracles.answers import Answer

# The wheel has the fixtures inside this package, and a checkout has them beside it.
_PACKAGE = Path(__file__).parents[1]
FIXTURES = (_PACKAGE if (_PACKAGE / "fixtures").is_dir() else _PACKAGE.parent) / "fixtures"
FORMAT = "clustrd-parity-fixture"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Recording:
    """An answer, with the question that it answers."""

    key: str
    code: str
    inputs: Mapping[str, str]
    answer: Answer


def read_recordings(path: Path) -> dict[str, Recording]:
    """The recordings by name; none if there is no such file."""
    if not path.exists():
        return {}
    try:
        header, *lines = map(json.loads, path.read_bytes().splitlines())
        if header["format"] != FORMAT or header["version"] > FORMAT_VERSION:
            raise FixtureError(
                f"{path} has the format {header['format']} {header['version']}, and this release "
                f"reads {FORMAT} up to {FORMAT_VERSION}. Upgrade clustrd-py."
            )
        return {line["name"]: _recording(line) for line in lines}
    except (ValueError, KeyError, TypeError, AttributeError, OSError) as error:
        raise FixtureError(
            f"{path} is damaged ({error}). Restore it, or delete it and record it again."
        ) from None


def write_recordings(path: Path, recordings: Mapping[str, Recording]) -> None:
    """One line for each recording, in order of name, so that a change shows as one line."""
    header = {"format": FORMAT, "version": FORMAT_VERSION}
    lines = [header, *(_line(name, recordings[name]) for name in sorted(recordings))]
    write_atomically(path, "".join(f"{compact(line)}\n" for line in lines))


def write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_text(text, encoding="utf-8", newline="\n")
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _line(name: str, recording: Recording) -> Json:
    answer = recording.answer
    line = {
        "name": name,
        "code": recording.code,
        "inputs": recording.inputs,
        "key": recording.key,
        "versions": answer.versions,
        "error": answer.error,
        "hashed": answer.hashed,
        "withheld": answer.withheld,
        "fields": {field: encode(array) for field, array in answer.fields.items()},
    }
    line = {key: value for key, value in line.items() if value or value == ""}
    return line | {"checksum": digest(line)}


def _recording(line: Json) -> Recording:
    if line.pop("checksum") != digest(line):
        raise ValueError(f"{line['name']} does not match its checksum")
    fields = {name: decode_array(node) for name, node in line.get("fields", {}).items()}
    hashed, withheld = (tuple(line.get(key, ())) for key in ("hashed", "withheld"))
    answer = Answer(line["versions"], fields, line.get("error"), hashed, withheld)
    return Recording(line["key"], line["code"], line.get("inputs", {}), answer)
