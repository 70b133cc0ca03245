"""What every result of the clustering functions has, and how to ask for its declared fields."""

from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any, TypeVar

from clustrd_py.cluster.results.dimnames import ClusterDimnames
from clustrd_py.display import Printable
from clustrd_py.fields import Field, fields_of


@dataclass(frozen=True, eq=False, repr=False)
class ClusteringResult(Printable):
    """A result whose fields are read-only views of ``arrays``, labelled by ``dimnames``."""

    arrays: SimpleNamespace
    dimnames: ClusterDimnames

    seed = Field[int | None](in_r=False)
    """The seed that repeats the call, or None if it was given a stream or was read from R."""
    differs_from_r = Field[tuple[str, ...]](in_r=False)
    """The ids of the differences from R that changed this result."""
    may_differ_from_r = Field[tuple[str, ...]](in_r=False)
    """The ids of those that may change R's answer, where only running R could tell."""


Result = TypeVar("Result", bound=ClusteringResult)


def fields_in_r(result_class: type) -> dict[str, Field[Any]]:
    """The declared fields that R's list has too, in R's order."""
    return {name: field for name, field in fields_of(result_class).items() if field.in_r}


def with_fields(result: Result, **values: Any) -> Result:
    """A result like this one, but with other unlabelled values in some fields."""
    return replace(result, arrays=SimpleNamespace(**vars(result.arrays) | values))
