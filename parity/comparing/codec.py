"""Values as JSON, at full precision: the form that goes to R and into fixtures."""

import base64
import hashlib
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.comparing.values import Array, List, Names, Value

Json = Any

_NA_BITS = 0x7FF00000000007A2  # R's NA_real_
_MOST_DOUBLES_AS_TEXT = 6


def encode(value: Value) -> Json:
    if value is None:
        return None
    node: dict[str, Json]
    extras: dict[str, Json]
    if isinstance(value, List):
        node = {"type": "list", "items": [encode(item) for item in value.items]}
        extras = {"names": value.names, "rows": value.rows, "row_names": value.row_names}
    else:
        node = {"type": value.type, "values": _encode_values(value)}
        extras = {
            "dim": value.values.shape if value.values.ndim > 1 else None,
            "names": value.names if any(value.names) else None,
            "levels": value.levels,
            "ordered": value.ordered or None,
        }
    extras["attributes"] = {name: encode(v) for name, v in value.attributes.items()} or None
    return node | {key: extra for key, extra in extras.items() if extra is not None}


def decode(node: Json) -> Value:
    if node is None:
        return None
    if node["type"] != "list":
        return decode_array(node)
    items = tuple(map(decode, node["items"]))
    names, row_names = _names(node.get("names")), _names(node.get("row_names"))
    return List(items, names, node.get("rows"), row_names, _attributes(node))


def decode_array(node: Json) -> Array:
    values: NDArray[Any]
    if isinstance(node["values"], str):
        bits = np.frombuffer(base64.b64decode(node["values"], validate=True), "<f8")
        values = np.where(np.isnan(bits), np.nan, bits)  # NA is a signalling NaN
    else:
        values = np.array(
            node["values"], object if node["type"] in ("character", "factor") else float
        )
    values = values.reshape(node.get("dim", len(values)), order="F")
    names = tuple(map(_names, node.get("names", [None] * values.ndim)))
    levels, ordered = _names(node.get("levels")), node.get("ordered", False)
    return Array(node["type"], values, names, levels, ordered, _attributes(node))


def digest(node: Json) -> str:
    """The first 16 hex digits of the SHA-256 of the compact JSON."""
    return hashlib.sha256(compact(node).encode()).hexdigest()[:16]


def compact(node: Json) -> str:
    return json.dumps(node, separators=(",", ":"), allow_nan=False)


def _encode_values(array: Array) -> Json:
    flat = array.values.ravel(order="F")
    if array.is_text:
        return flat.tolist()
    missing = np.isnan(flat)
    known = flat[~missing]
    if (np.abs(known) < 2**31).all() and (known == np.round(known)).all():
        return [None if x != x else int(x) for x in flat.tolist()]
    if len(flat) <= _MOST_DOUBLES_AS_TEXT and np.isfinite(flat).all():
        return flat.tolist()
    bits = flat.astype("<f8").view("<u8")
    bits[missing] = _NA_BITS
    return base64.b64encode(bits.tobytes()).decode()


def _names(names: Json) -> Names:
    return None if names is None else tuple("NA" if name is None else name for name in names)


def _attributes(node: Json) -> dict[str, Value]:
    return {name: decode(value) for name, value in node.get("attributes", {}).items()}
