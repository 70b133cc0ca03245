"""The process that holds R: one line of JSON in, one line out.

It runs as a script and imports nothing of ours, since rpy2 must be loaded before NumPy.
"""

import base64
import json
import os
import queue
import shutil
import signal
import sys
import threading
from array import array
from pathlib import Path
from typing import Any

import rpy2.rinterface as r
from rpy2.rinterface_lib import embedded

Json = Any

_OPTIONS: Any = ("rpy2", "--quiet", "--no-save", "--no-restore", "--no-init-file")
# Made for this process alone. A forked owner ends without running its own clean-up.
_FOLDER = sys.argv[1]
_STRUCTURE = {"names", "dim", "dimnames", "levels", "class", "row.names"}


def to_r(node: Json) -> Any:
    if node is None:
        return r.NULL
    type_, values = node["type"], node.get("values")
    if type_ in ("symbol", "formula"):
        return _with(_text([node["text"]]), {"class": _text([f"parity_{type_}"])})
    if type_ == "list":
        return _list_to_r(node)
    attributes = {}
    if type_ == "character":
        x = _text(values)
    elif type_ == "factor":
        codes = {level: code for code, level in enumerate(node["levels"], 1)}
        x = r.IntSexpVector([codes.get(value, r.NA_Integer) for value in values])
        classes = ["ordered", "factor"] if node.get("ordered") else ["factor"]
        attributes = {"levels": _text(node["levels"]), "class": _text(classes)}
    elif isinstance(values, str):
        x = r.FloatSexpVector.from_memoryview(memoryview(array("d", base64.b64decode(values))))
    else:
        vector, missing = {
            "double": (r.FloatSexpVector, r.NA_Real),
            "integer": (r.IntSexpVector, r.NA_Integer),
            "logical": (r.BoolSexpVector, r.NA_Logical),
        }[type_]
        x = vector([missing if value is None else value for value in values])
    names = [r.NULL if axis is None else _text(axis) for axis in node.get("names", [])]
    if "dim" in node:
        attributes["dim"] = r.IntSexpVector(node["dim"])
    if names:
        attributes |= (
            {"dimnames": r.ListSexpVector(names)} if "dim" in node else {"names": names[0]}
        )
    return _with(x, attributes)


def _list_to_r(node: Json) -> Any:
    attributes = {"names": _text(node["names"])} if "names" in node else {}
    if "rows" in node:
        automatic = r.IntSexpVector([r.NA_Integer, -node["rows"]])
        attributes["row.names"] = _text(node["row_names"]) if "row_names" in node else automatic
        attributes["class"] = _text(["data.frame"])
    return _with(r.ListSexpVector([to_r(item) for item in node["items"]]), attributes)


def _text(values: Any) -> Any:
    return r.StrSexpVector([r.NA_Character if value is None else value for value in values])


def _with(x: Any, attributes: dict[str, Any]) -> Any:
    for name, value in attributes.items():
        x = r.baseenv["attr<-"](x, name, value)  # do_slot_assign would not make a class count
    return x


def _named(items: list[tuple[str, Any]]) -> Any:
    return _with(r.ListSexpVector([x for _, x in items]), {"names": _text(n for n, _ in items)})


def from_r(x: Any) -> Json:
    """Code, functions and environments are no data, and come back as NULL."""
    vectors = r.FloatSexpVector | r.IntSexpVector | r.BoolSexpVector | r.StrSexpVector
    if not isinstance(x, vectors | r.ListSexpVector):
        return None
    has = {name: x.do_slot(name) for name in x.list_attrs()}
    node: dict[str, Json] = {
        "attributes": {name: from_r(v) for name, v in has.items() if name not in _STRUCTURE}
    }
    if isinstance(x, r.ListSexpVector):
        node |= {"type": "list", "items": [from_r(item) for item in x]}
        if "row.names" in has:
            node |= {"rows": len(has["row.names"]), "row_names": _strings(has["row.names"])}
        return node | {"names": _strings(has.get("names"))}
    if isinstance(x, r.FloatSexpVector):
        data = x.memoryview().tobytes("A") if len(x) else b""
        node |= {"type": "double", "values": base64.b64encode(data).decode()}
    elif isinstance(x, r.StrSexpVector):
        node |= {"type": "character", "values": _strings(x)}
    else:
        values: list[Any] = [None if v is r.NA_Integer or v is r.NA_Logical else v for v in x]
        node |= {"type": "logical" if isinstance(x, r.BoolSexpVector) else "integer"}
        if "levels" in has:
            levels = _strings(has["levels"])
            values = [value and levels[value - 1] for value in values]
            node |= {"type": "factor", "levels": levels, "ordered": "ordered" in has["class"]}
        node["values"] = values
    if "dim" in has:
        node["dim"] = list(has["dim"])
    if "dimnames" in has:
        node["names"] = [_strings(axis) for axis in has["dimnames"]]
    elif "names" in has and "dim" not in has:
        node["names"] = [_strings(has["names"])]
    return node


def _strings(x: Any) -> Json:
    if x is None or x is r.NULL or x.typeof == r.RTYPES.NILSXP:
        return None
    return [None if value is r.NA_Character else str(value) for value in x]


def answer(driver: Any, request: Json) -> Json:
    if "package" in request:
        reply = driver["versions"](request["package"])
    elif "exports" in request:
        reply = driver["exports"](request["exports"])
    else:
        steps = [
            _named(
                [
                    ("target", _text([step["target"]])),
                    ("head", _text([step["function"]])),
                    ("arguments", _named([(n, to_r(node)) for n, node in step["arguments"]])),
                    ("seed", to_r(step["seed"])),
                    ("is_paired", r.BoolSexpVector(["is_code" in step])),
                    ("is_code", r.BoolSexpVector([step.get("is_code", False)])),
                    ("package", _text([step.get("package", "")])),
                    ("source", _text([request["files"].get(step["target"], "")])),
                ]
            )
            for step in request["steps"]
        ]
        variables = _named([(name, to_r(node)) for name, node in request["variables"].items()])
        reply = driver["run"](
            _text(request["packages"]),
            _text(request["allowed"]),
            variables,
            r.ListSexpVector(steps),
        )
        items = dict(zip(reply.names, reply, strict=True))
        names = [_strings(step) for step in items.pop("names")]
        said = {key: from_r(item) if key == "value" else item[0] for key, item in items.items()}
        return said | {"names": names}
    return {name: item[0] for name, item in zip(reply.names, reply, strict=True)}


def _read_requests(requests: "queue.SimpleQueue[bytes]", pipe: Any) -> None:
    for line in pipe:
        requests.put(line)
    shutil.rmtree(_FOLDER, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)  # the parent is gone, perhaps while R is stuck


def main() -> None:
    # R keeps the standard streams to itself, and its output goes to the log.
    pipe, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_read_requests, args=[requests, pipe], daemon=True).start()
    embedded.set_initoptions(_OPTIONS)
    r.initr(interactive=False)
    # A user's file may define a `get` or `c` of its own in the global environment.
    driver = r.baseenv["new.env"](parent=r.baseenv["as.environment"]("package:stats"))
    for file in ("driver.R", "paired.R"):
        r.baseenv["sys.source"](str(Path(__file__).with_name(file)), driver)
    print("{}", file=replies, flush=True)
    while True:
        print(json.dumps(answer(driver, json.loads(requests.get()))), file=replies, flush=True)


if __name__ == "__main__":
    main()
