"""Which fields of a pair's two results are compared, and under which names."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clustrd_py.arguments import did_you_mean
from parity.calls.any_result import fields_of
from parity.comparing.fields import Fields, matches
from parity.comparing.values import Array, to_array
from parity.errors import UsageError

_MOST_NAMES_LISTED = 30
# A recording keeps only the name of a field that was left out.
_NOT_STORED = "<not stored>"


def spellings(pattern: str) -> tuple[str, ...]:
    """A dot may lead into a list, or be part of an R name such as ``p.value``."""
    parts = pattern.split(".")
    joined = ("_".join(parts[at:]) for at in range(len(parts)))
    return tuple(".".join([*parts[:at], rest]) for at, rest in enumerate(joined))


def named_by(pattern: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if matches(name, spellings(pattern))]


def no_such_field(keyword: str, pattern: str, names: Iterable[str]) -> UsageError:
    names = list(names)
    listed = ", ".join(names[:_MOST_NAMES_LISTED]) + (", ..." if names[_MOST_NAMES_LISTED:] else "")
    return UsageError(
        f"{keyword}= names {pattern!r}, which matches no field.{did_you_mean(pattern, names)} "
        f"The fields are: {listed or 'none'}."
    )


@dataclass(frozen=True)
class FieldChoice:
    """``sources`` maps R's name to Python's, or to a function of Python's result."""

    sources: Mapping[str, str | Callable[[Any], Any]]
    only: Sequence[str] | None
    ignore: Mapping[str, str]

    def why_left_out(self, name: str) -> str | None:
        for pattern, reason in self.ignore.items():
            if named_by(pattern, [name]):
                return reason
        if self.only is None or any(named_by(pattern, [name]) for pattern in self.only):
            return None
        return "Not listed in only=."

    def python_fields(self, result: Any) -> tuple[Fields, tuple[str, ...]]:
        """Those to compare, under R's names, and the names of the rest."""
        own = fields_of(result, "", self._is_unwanted)
        mapped: Fields = {}
        moved: set[str] = set()
        for target, source in self.sources.items():
            if isinstance(source, str):
                if not (names := named_by(source, own)):
                    raise no_such_field("fields", source, own)
                mapped |= {target + name[len(source) :]: own[name] for name in names}
                moved.update(names)
            else:
                mapped |= fields_of(_computed(target, source, result), target, lambda _: False)
        # A function may replace the field of its name. A renamed field must not hide another.
        hidden = {name for name in mapped if not callable(self.sources.get(name))}
        fields = {
            f"python_{name}" if name in hidden else name: array
            for name, array in own.items()
            if name not in moved
        }
        fields |= mapped
        left_out = [name for name in fields if self._is_left_out(name)]
        kept = {name: array for name, array in fields.items() if name not in left_out}
        return kept, tuple(left_out)

    def r_fields(self, theirs: Fields) -> Fields:
        return {name: array for name, array in theirs.items() if self.why_left_out(name) is None}

    def for_storage(self, theirs: Fields) -> Fields:
        return dict.fromkeys(theirs, to_array(_NOT_STORED)) | self.r_fields(theirs)

    def not_stored(self, theirs: Fields) -> list[str]:
        """The fields that are wanted now, and were left out when R's answer was recorded."""
        texts = {name: array for name, array in self.r_fields(theirs).items() if array.is_text}
        return [name for name, array in texts.items() if array.values.tolist() == [_NOT_STORED]]

    def as_r_has_them(self, ours: Fields, theirs: Fields) -> Fields:
        """Our fields, where R's name or form says the same in another way."""
        ours = dict(ours)
        for target in self.sources:
            ways = (way for way in spellings(target) if any(matches(name, way) for name in theirs))
            spelt = next(ways, target)
            for name in [name for name in ours if matches(name, target) and name not in theirs]:
                ours[spelt + name[len(target) :]] = ours.pop(name)
        for name, array in theirs.items():
            if name not in ours and array.values.ndim == 1 and array.names[0]:
                _gather(ours, name, array.names[0], theirs)
        return ours

    def _is_left_out(self, name: str) -> bool:
        """A mapped field has the user's spelling until R's is known."""
        return all(map(self.why_left_out, spellings(name) if name in self.sources else [name]))

    def _is_unwanted(self, name: str) -> bool:
        """Whether nothing that this part holds can be asked for."""
        renamed = [source for source in self.sources.values() if isinstance(source, str)]
        asked = [way for pattern in (*renamed, *(self.only or ())) for way in spellings(pattern)]
        if any(way.startswith(name) or "*" in way or matches(name, way) for way in asked):
            return False
        return self.why_left_out(name) is not None


def _computed(target: str, source: Callable[[Any], Any], result: Any) -> Any:
    try:
        return source(result)
    except Exception as error:
        raise UsageError(f"fields=: the function for {target!r} raised {error!r}.") from error


def _gather(ours: Fields, name: str, labels: tuple[str, ...], theirs: Fields) -> None:
    """A dict of scalars stands for R's named vector."""
    prefix = "" if name == "value" else f"{name}."
    keys = [prefix + label.replace(".", "_") for label in labels]
    scalars = all(key in ours and ours[key].values.shape == (1,) for key in keys)
    if not scalars or len(set(keys) - theirs.keys()) < len(keys):
        return
    kinds = {ours[key].type.replace("integer", "double") for key in keys}
    if len(kinds) == 1:
        parts: list[Array] = [ours.pop(key) for key in keys]
        values = np.concatenate([part.values for part in parts])
        type_ = "double" if kinds == {"double"} else parts[0].type
        ours[name] = replace(parts[0], type=type_, values=values, names=(labels,))
