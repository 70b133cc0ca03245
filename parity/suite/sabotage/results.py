"""Ways to break one field of a result. The audit's tests put saved fits through them too."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clustrd_py.rbase.arrays import Floats
from parity.comparing.values import Array

SIZE = 1e-3
# Two programs that agree on a value this closely show that it is more than rounding error.
_AGREEMENT = 1e-6


def broken(
    field: Array, second_opinion: Array | None, negligible: float = 0.0
) -> Iterator[tuple[str, Array]]:
    """Each kind of fault that ``field`` can have. Rounding error alone is not changed."""
    if not field.values.size:
        return
    for axis, names in enumerate(second_opinion.names if second_opinion else ()):
        numbered = names == tuple(map(str, range(1, len(names or ()) + 1)))
        if names and field.names[axis:]:
            own = field.names[axis] or names
            if numbered and (own != names or len(own) == 1):  # R may have dropped ours
                continue
            wrong = own[::-1] if own != own[::-1] else tuple(f"{name}?" for name in own)
            renamed = (*field.names[:axis], wrong, *field.names[axis + 1 :])
            yield "labels changed", replace(field, names=renamed)
    if field.is_text:
        yield "one cell changed", _with_cell(field, -1, f"{field.values.flat[-1]}?")
        return
    comparable = second_opinion and second_opinion.values.shape == field.values.shape
    other = second_opinion.values if second_opinion and comparable else field.values
    yield from _broken_numbers(field, field.values if other.dtype == object else other, negligible)


def _broken_numbers(field: Array, other: Floats, negligible: float) -> Iterator[tuple[str, Array]]:
    values = field.values
    finite = np.isfinite(values)
    if not finite.all():
        yield "a gap filled", _with_cell(field, int(finite.argmin()), 0.0)
    if not finite.any():
        return
    yield "a gap made", _with_cell(field, int(finite.argmax()), np.nan)
    sizes = np.where(finite, np.abs(values), 0.0)
    if (sizes % 1 == 0).all():  # counts, labels and zeros
        yield "shifted", field.with_values(values + 2 + np.ceil(sizes / 10))
        at = int(np.argmax(np.where(finite, sizes, -1)))
        yield "one cell changed", _with_cell(field, at, -1 - values.flat[at])
        return
    with np.errstate(invalid="ignore"):
        # The columns of a table may have other signs.
        gaps = np.abs(values - other if values.ndim == 1 else sizes - np.abs(other))
        real = np.where((gaps < _AGREEMENT * sizes) & (sizes > negligible), sizes, 0.0)
    if not real.any():
        return
    yield "scaled", field.with_values(values * (1 + SIZE))
    # Unevenly, as an even shift of cppls's A can leave the weights that it stands for unchanged.
    steps = np.linspace(1, 2, values.size).reshape(values.shape)
    yield "shifted", field.with_values(values + SIZE * real.max() * steps)
    at = int(real.argmax())
    yield "one cell changed", _with_cell(field, at, values.flat[at] * (1 + SIZE))
    # The largest value of the smallest slice: of the predictor in the largest units, say.
    for axis in range(values.ndim):
        slices = np.moveaxis(real, axis, 0).reshape(values.shape[axis], -1).max(axis=1)
        if len(slices) > 1:
            at = int((real == slices[slices > 0].min()).argmax())
            yield "a small cell doubled", _with_cell(field, at, 2 * values.flat[at])


def _with_cell(field: Array, at: int, value: object) -> Array:
    values = field.values.copy()
    values.flat[at] = value
    return field.with_values(values)
