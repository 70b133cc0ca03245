"""A call with all its values as JSON, so that a failure that a campaign found can be kept."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parity.calls.call import Call, Stream
from parity.calls.inputs import Input
from parity.comparing.codec import Json, compact, decode_array, encode
from parity.comparing.values import to_array
from parity.errors import FixtureError, UsageError
from parity.oracles.store import write_atomically
from parity.suite.families import families

FORMAT = "clustrd-parity-call"
FORMAT_VERSION = 1


def write_call(path: Path, call: Call) -> None:
    document = {"format": FORMAT, "version": FORMAT_VERSION, "call": _dump(call)}
    write_atomically(path, compact(document) + "\n")


def read_call(path: Path) -> Call:
    try:
        document = json.loads(path.read_bytes())
        if document["format"] != FORMAT or document["version"] > FORMAT_VERSION:
            raise ValueError("its format is unknown to this release")
        return _load(document["call"], {})
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise FixtureError(f"{path} cannot be read ({error}).") from None


def _dump(x: Any) -> Json:
    if isinstance(x, np.generic):
        x = x.item()
    match x:
        case float() if not np.isfinite(x):
            return {"float": repr(x)}
        case None | bool() | int() | float() | str():
            return x
        case Input():
            return _dump(x.value)
        case Call():
            if x.paired and not any(x.paired in family.functions for family in families()):
                raise UsageError(f"A call of {x.function} can be saved only if a family lists it.")
            return {"call": [x.function, _dump(x.args), _dump(dict(x.kwargs))]}
        case Stream():
            return {"stream": x.seed if x == Stream(x.seed) else [x.seed, x.sample_kind]}
        case range():
            return {"range": [x.start, x.stop, x.step]}
        case list() | tuple():
            return {"list" if isinstance(x, list) else "tuple": [_dump(item) for item in x]}
        case dict():
            return {"dict": [[_dump(key), _dump(value)] for key, value in x.items()]}
        case pd.Index():
            return {"index": _dump(x.tolist())}
        case pd.Categorical():
            return {"categorical": [_dump(x.codes), _dump(x.categories), bool(x.ordered)]}
        case pd.Series():
            values = x.array if x.dtype == "category" else x.to_numpy()
            return {"series": [_dump(values), _dump(x.index), _dump(x.name)]}
        case pd.DataFrame():
            columns = [c.array if c.dtype == "category" else c.to_numpy() for _, c in x.items()]
            return {"frame": [_dump(columns), _dump(x.index), _dump(x.columns)]}
        case np.ndarray() if x.dtype.kind in "biuf":
            return {"array": [encode(to_array(x)), x.dtype.name]}
        case np.ndarray():
            return {"objects": _dump(x.tolist())}
    raise UsageError(f"A {type(x).__name__} cannot be saved as an argument.")


def _load(node: Json, calls: dict[str, Call]) -> Any:
    if not isinstance(node, dict):
        return node
    ((kind, content),) = node.items()
    if kind == "array":
        return decode_array(content[0]).values.astype(content[1])
    if kind == "dict":
        return {_load(key, calls): _load(value, calls) for key, value in content}
    parts = (
        [_load(p, calls) for p in content] if isinstance(content, list) else _load(content, calls)
    )
    if kind == "call":  # one that is named twice runs once
        return calls.setdefault(compact(content), Call(*parts))
    return _BUILDERS[kind](parts)


def _frame(columns: list[Any], index: pd.Index, names: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(dict(enumerate(columns)), index).set_axis(names, axis=1)


_BUILDERS: dict[str, Any] = {
    "float": float,
    "stream": lambda parts: Stream(*parts) if isinstance(parts, list) else Stream(parts),
    "list": list,
    "tuple": tuple,
    "index": pd.Index,
    "range": lambda parts: range(*parts),
    "objects": lambda values: np.array(values, object),
    "categorical": lambda parts: pd.Categorical.from_codes(*parts),
    "series": lambda parts: pd.Series(parts[0], parts[1], name=parts[2]),
    "frame": lambda parts: _frame(*parts),
}
