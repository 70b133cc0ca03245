"""What a reference returns, and how a defect of a fit reaches all that is computed from it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from parity.references.expected import Defect, NoReference, Part

Array = NDArray[Any]
Names = Sequence[str] | None

# Text and lists can change their length once the numbers behind them move this much.
_VISIBLE = 1e-9
_GROUPS = {
    "components": (
        *("scores", "loadings", "weights", "projection", "Yscores", "Yloadings", "shares"),
        *("mixes", "powers", "steps", "used up"),
    ),
    "slopes": ("slopes", "variances", "tests"),
    "responses": ("predictions", "residuals", "squares", "errors", "words"),
}
GROUP_OF = {kind: group for group, kinds in _GROUPS.items() for kind in kinds}


@dataclass(frozen=True)
class Quantity:
    """What a field holds. All but ``kind`` broadcast to the field.

    ``of_model`` and ``of_folds`` give the last component of that fit on which each value rests,
    or 0. ``fold`` says which fold, if only one. ``size`` is a value's natural unit, and ``gain``
    how many times its relative error can exceed that of the fit.
    """

    kind: str
    of_model: Any = 0
    of_folds: Any = 0
    fold: Any = None
    size: Any = 0.0
    gain: Any = 1.0
    by_predictor: bool = False

    def spread(self, of_model: Array | None, of_folds: Array | None) -> Array:
        """From a figure for each component, and for each fold and component, one for each value."""
        found = np.zeros(())
        if of_model is not None:
            found = np.append(0.0, of_model)[self.of_model]
        if of_folds is not None:
            table = np.pad(of_folds, ((0, 0), (1, 0)))
            pooled = self.fold is None
            chosen = table.max(0)[self.of_folds] if pooled else table[self.fold, self.of_folds]
            found = np.maximum(found, chosen)
        return np.asarray(np.where(found > 0, found * np.nan_to_num(self.gain, nan=np.inf), 0.0))


@dataclass(frozen=True)
class FitDefect:
    """A defect of R in one fit, before it is traced to the fields of a result.

    ``caps`` maps a kind of field, or a group of kinds, to R's largest relative error in each
    component. For the folds, each cap has a row for each fold.
    """

    id: str
    caps: Mapping[str, Any]
    r_error: str | None = None
    in_folds: bool = False

    @classmethod
    def onwards(
        cls, id_: str, first: int, ncomp: int, kinds: Iterable[str] = _GROUPS, **more: Any
    ) -> "FitDefect":
        """R's values can be anything from component ``first``, counted from 0."""
        return cls(id_, dict.fromkeys(kinds, np.where(np.arange(ncomp) < first, 0, np.inf)), **more)

    def reach(self, quantity: Quantity) -> Any:
        """What the defect can change in a field, in the form of ``Defect.reach``, or None."""
        caps = self.caps.get(quantity.kind, self.caps.get(GROUP_OF.get(quantity.kind, "")))
        if caps is None:
            return None
        if quantity.kind not in GROUP_OF:  # it does not depend on the components
            return None if self.in_folds else caps
        found = quantity.spread(None, caps) if self.in_folds else quantity.spread(caps, None)
        if quantity.kind in ("words", "used up"):
            return Part.WHOLE if found.max() > _VISIBLE else None
        if quantity.kind == "steps":
            found = found > _VISIBLE / 100
        return found if found.any() else None


class Result:
    """What a function of pls should give, worked out when it is asked for.

    ``value`` makes the fields, and ``own`` the defects that do not come from ``model``'s fit.
    """

    def __init__(
        self,
        value: Callable[[], Any],
        model: Any = None,
        quantities: Callable[[], Mapping[str, Quantity]] = dict,
        own: Callable[[], Iterable[Defect]] = tuple,
    ) -> None:
        self._value, self.model, self._quantities, self._own = value, model, quantities, own

    @cached_property
    def quantities(self) -> Mapping[str, Quantity]:
        with within_reach():
            return self._quantities()

    def fields(self) -> Any:
        with within_reach():
            return self._value()

    def defects(self) -> list[Defect]:
        with within_reach():
            return [*self._own(), *self._inherited()]

    def _inherited(self) -> Iterator[Defect]:
        if self.model is None:
            return
        for defect in self.model.fit_defects:
            reach = {name: defect.reach(quantity) for name, quantity in self.quantities.items()}
            reach = {name: cells for name, cells in reach.items() if cells is not None}
            r_error = defect.r_error if self.model is self else None
            if reach or r_error:
                yield Defect(defect.id, reach, r_error)
        named = [name for name, quantity in self.quantities.items() if quantity.by_predictor]
        if named and self.model.r_loses_name:
            yield Defect("P51", dict.fromkeys(named, Part.LABELS))


class AttributedList(dict[Any, Any]):
    """An R list with attributes."""

    def __init__(self, items: Any, **attrs: Any) -> None:
        super().__init__(items)
        self.attrs = attrs


@contextmanager
def within_reach() -> Iterator[None]:
    """The references do not check their input, so what they cannot read has no reference."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise NoReference(f"The reference cannot work this call out: {error!r}.") from error


def labelled(values: Any, *names: Names, **attrs: Any) -> xr.DataArray:
    dims = [f"axis{j}" for j in range(len(names))]
    given = {dim: list(n) for dim, n in zip(dims, names, strict=True) if n is not None}
    return xr.DataArray(values, given, dims, attrs=attrs)


def component_names(numbers: Iterable[int]) -> list[str]:
    return [f"Comp {a}" for a in numbers]


def model_names(numbers: Iterable[int]) -> list[str]:
    return [f"{a} comps" for a in numbers]


def matching_option(given: str, options: Iterable[str]) -> str:
    """The one option that begins so."""
    options = list(options)
    fitting = [option for option in options if option.lower().startswith(given.lower())]
    (found,) = [given] if given in options else fitting
    return found


def ratio(top: Any, bottom: Any) -> Any:
    """The quotient, and 0 where ``bottom`` is. It also takes decimals."""
    if np.ndim(bottom) == 0:
        return top / bottom if bottom != 0 else top * 0
    return top / np.where(bottom == 0, 1, bottom) * (bottom != 0).astype(int).astype(bottom.dtype)
