"""What it takes to save a class: a lasting name, its facts, and the way back from them."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from clustrd_py.fields import fields_of
from clustrd_py.rfiles.nodes import Node
from clustrd_py.rfiles.writing.values import Values

View = Callable[[Any, Values], Node]


@dataclass(frozen=True)
class Kind:
    """``name`` and the names of the facts are in users' files, so they can never change."""

    name: str
    result_class: type
    facts: Callable[[Any], dict[str, Any]]
    rebuild: Callable[..., Any]  # takes the facts by name
    view: View | None = None  # by default a list of the public fields
    has_subclasses: bool = False  # which its facts tell apart

    def result_of(self, facts: dict[str, Any]) -> Any:
        """Facts that a later release has added are passed over."""
        taken = inspect.signature(self.rebuild).parameters
        takes_any = any(x.kind is x.VAR_KEYWORD for x in taken.values())
        return self.rebuild(**{name: x for name, x in facts.items() if takes_any or name in taken})

    def covers(self, value: object) -> bool:
        exactly = type(value) is self.result_class
        return exactly or (self.has_subclasses and isinstance(value, self.result_class))


def declared(
    name: str,
    result_class: type,
    view: View | None = None,
    /,
    *,
    namespace: Callable[[dict[str, Any]], Any] = lambda values: SimpleNamespace(**values),
    **others: str,
) -> Kind:
    """The kind of a dataclass or named tuple, whose facts are its fields and public attributes.

    ``others`` gives a lasting name to each private attribute, and to each entry of ``arrays``
    that is no field: ``values="_values"``, or ``tree="arrays.tree"``. ``namespace`` makes
    ``arrays``. A fact that an older file lacks is left to the class's default.
    """
    attributes = _attributes(result_class)
    places = {x: x for x in attributes if not x.startswith("_") and x != "arrays"}
    if "arrays" in attributes:
        places = {x: f"arrays.{x}" for x in fields_of(result_class)} | places
    places = {fact: x for fact, x in places.items() if x not in others.values()} | others

    def facts(result: Any) -> dict[str, Any]:
        held = {x: getattr(result, x) for x in attributes}
        if "arrays" in held:
            held |= {f"arrays.{x}": value for x, value in vars(held.pop("arrays")).items()}
        if unnamed := sorted(held.keys() - places.values()):
            raise NotImplementedError(f"Name {unnamed} in the declaration of the kind {name!r}.")
        return {fact: held[place] for fact, place in places.items() if place in held}

    def rebuild(**found: Any) -> Any:
        held = {place: found[fact] for fact, place in places.items() if fact in found}
        own = {x: held.pop(x) for x in attributes if x in held}
        if "arrays" in attributes:
            own["arrays"] = namespace({x.removeprefix("arrays."): held[x] for x in held})
        return result_class(**own)

    return Kind(name, result_class, facts, rebuild, view)


def _attributes(result_class: Any) -> list[str]:
    if issubclass(result_class, tuple):
        return list(result_class._fields)
    return [part.name for part in dataclasses.fields(result_class) if part.init]


def public_fields(result: Any, *left_out: str) -> Mapping[str, Any]:
    """The declared fields under R's names, or for a class with none its public attributes."""
    result_class: type = type(result)
    if fields := fields_of(result_class):
        return {
            field.r_name if field.in_r else name: getattr(result, name)
            for name, field in fields.items()
            if name not in left_out
        }
    if isinstance(result, Mapping):
        return result
    names = _attributes(result_class)
    return {name: getattr(result, name) for name in names if not name.startswith("_")}
