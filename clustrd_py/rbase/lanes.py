"""Short vectors that a kernel works on at once, each lane rounded as it would be alone.

numba vectorises only long, plain loops. LLVM splits these vectors on a processor with narrower
ones, so the results are the same everywhere. The operators work lane by lane, and a number stands
for itself in every lane. Each function's body says in NumPy what it does, and runs only where
numba is switched off. Kernels get the instructions that are written above it. A ``width`` must be a
constant.
"""

import operator
from collections.abc import Callable
from ctypes import addressof, c_char
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

WIDTH = 8

Lanes = Any
_Function = TypeVar("_Function", bound=Callable[..., Any])
_LANE = ir.IntType(32)
_USUAL_WIDTH = types.literal(WIDTH)


def aligned(rows: int, columns: int) -> Any:
    """An empty table of doubles whose lanes do not straddle two lines of the cache."""
    room = np.empty(rows * columns + WIDTH)
    first = -addressof(c_char.from_buffer(room.data)) // 8 % WIDTH
    return room[first : first + rows * columns].reshape(rows, columns)


class _LanesType(types.Type):
    """numba's type for ``width`` doubles, whole numbers or truth values."""

    def __init__(self, element: Any, width: int = WIDTH) -> None:
        self.element, self.width = element, width
        super().__init__(f"{width} x {element}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        element = manager.lookup(lanes.element).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


def _compiled_as(result: Any, build: Any, *kinds: Any) -> Callable[[_Function], _Function]:
    """Have kernels ``build`` a function's instructions. ``result`` maps its arguments' types."""

    def register(function: _Function) -> _Function:
        def generic(self: Any, given: Any, named: Any) -> Any:
            fits = all(map(isinstance, given, kinds)) and len(given) >= len(kinds)
            return result(*given)(*given) if fits else None

        typing = {"key": function, "generic": generic, "prefer_literal": True}
        infer_global(function, types.Function(type("Typing", (AbstractTemplate,), typing)))
        lower_builtin(function, *(kinds or [types.VarArg(types.Any)]))(build)
        return function

    return register


def _spread(context: Any, builder: Any, value: Any, given: Any, wanted: _LanesType) -> Any:
    """Lanes as they are, or a number in every lane."""
    if isinstance(given, _LanesType):
        return value
    vector = context.get_value_type(wanted)(None)
    number = context.cast(builder, value, given, wanted.element)
    first = builder.insert_element(vector, number, _LANE(0))
    return builder.shuffle_vector(first, vector, ir.VectorType(_LANE, wanted.width)(None))


def _address(context: Any, builder: Any, signature: Any, values: Any, width: int) -> Any:
    """A pointer to lanes, from the first two arguments: an array and a place in it."""
    kind, places = signature.args[:2]
    pairs = [(values[1], places)]
    if isinstance(places, types.Tuple | types.UniTuple):
        pairs = list(zip(cgutils.unpack_tuple(builder, values[1]), places.types, strict=True))
    indexes = [context.cast(builder, *pair, types.intp) for pair in pairs]
    array = context.make_array(kind)(context, builder, values[0])
    pointer = cgutils.get_item_pointer(context, builder, kind, array, indexes)
    return builder.bitcast(
        pointer, context.get_value_type(_LanesType(kind.dtype, width)).as_pointer()
    )


def _call(builder: Any, name: str, *values: Any) -> Any:
    """One of LLVM's own functions, whose result is like its first argument."""
    shape = ir.FunctionType(values[0].type, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), values)


def _window(place: Any, width: int) -> Any:
    *row, first = np.atleast_1d(place).astype(int)
    return *row, np.arange(first, first + width)


def _widened(array: Any, place: Any, width: Any = _USUAL_WIDTH) -> _LanesType:
    element = types.float64 if array.dtype == types.float64 else types.int64
    return _LanesType(element, width.literal_value)


def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    lanes = signature.return_type
    stored = builder.load(_address(context, builder, signature, values, lanes.width), align=4)
    return builder.zext(stored, context.get_value_type(lanes))  # which keeps a type that is equal


@_compiled_as(_widened, _load)
def load(array: Any, place: Any, width: int = WIDTH) -> Lanes:
    """Doubles or unsigned numbers from ``place`` on, along a last axis that is contiguous."""
    return array[_window(place, width)]


def _store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array, _, lanes = signature.args
    narrowed = builder.trunc(
        values[2], context.get_value_type(_LanesType(array.dtype, lanes.width))
    )
    builder.store(narrowed, _address(context, builder, signature, values, lanes.width), align=4)
    return context.get_dummy_value()


@_compiled_as(lambda array, place, lanes: types.none, _store)
def store(array: Any, place: Any, lanes: Lanes) -> None:
    """Write where ``load`` reads."""
    array[_window(place, len(lanes))] = lanes


def _pick(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    table = context.make_array(signature.args[0])(context, builder, values[0])
    width = builder.extract_value(table.shape, 1)
    row = context.cast(builder, values[1], signature.args[1], types.intp)
    first = builder.gep(table.data, [builder.mul(row, width)])
    vector = context.get_value_type(signature.return_type)

    def one_by_one() -> Any:
        picked = vector(None)
        for at in map(_LANE, range(WIDTH)):
            value = builder.load(builder.gep(first, [builder.extract_element(values[2], at)]))
            picked = builder.insert_element(picked, value, at)
        return picked

    if "+avx512f" not in context.codegen().magic_tuple()[2].split(","):
        return one_by_one()
    # LLVM does not see for itself that one instruction picks from a row that fits a register.
    name = f"llvm.x86.avx512.permvar.d{'f' if vector.element == ir.DoubleType() else 'i'}.512"
    result = cgutils.alloca_once(builder, vector)
    with builder.if_else(builder.icmp_signed("==", width, width.type(WIDTH)), True) as (fits, wide):
        with fits:
            whole = builder.load(builder.bitcast(first, vector.as_pointer()), align=8)
            builder.store(_call(builder, name, whole, values[2]), result)
        with wide:
            builder.store(one_by_one(), result)
    return builder.load(result)


@_compiled_as(lambda table, row, columns: _LanesType(table.dtype), _pick)
def pick(table: Any, row: Any, columns: Lanes) -> Lanes:
    """Some elements of a row of a contiguous table. It is fastest if that is ``WIDTH`` wide."""
    return table[row, columns]


def _repeated(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _spread(context, builder, values[0], signature.args[0], signature.return_type)


@_compiled_as(
    lambda number, width=_USUAL_WIDTH: _LanesType(types.unliteral(number), width.literal_value),
    _repeated,
)
def repeated(number: float, width: int = WIDTH) -> Lanes:
    """One number in every lane."""
    return np.full(width, number)


@_compiled_as(
    lambda: _LanesType(types.int64),
    lambda *_: ir.VectorType(ir.IntType(64), WIDTH)(list(range(WIDTH))),
)
def lane_numbers() -> Lanes:
    """0, 1, 2 and so on."""
    return np.arange(WIDTH)


@_compiled_as(
    lambda lanes, number: lanes.element,
    lambda context, builder, signature, values: builder.extract_element(*values),
)
def lane(lanes: Lanes, number: int) -> Any:
    """The value in one lane."""
    return lanes[number]


def _where(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    choices = zip(values[1:], signature.args[1:], strict=True)
    return builder.select(
        values[0], *(_spread(context, builder, *one, signature.return_type) for one in choices)
    )


@_compiled_as(lambda mask, chosen, other: other, _where)
def where(mask: Lanes, chosen: Any, other: Lanes) -> Lanes:
    """``chosen`` in the lanes where ``mask`` holds, and ``other`` in the rest."""
    return np.where(mask, chosen, other)


def _square_root(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _call(builder, f"llvm.sqrt.v{WIDTH}f64", *values)


@_compiled_as(lambda lanes: lanes, _square_root)
def square_root(lanes: Lanes) -> Lanes:
    """The root of each lane."""
    return np.sqrt(lanes)


def _power_of_two(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    width = signature.return_type.width
    exponent = ir.VectorType(ir.IntType(64), width)([0x7FF << 52] * width)
    kept = builder.and_(builder.bitcast(values[0], exponent.type), exponent)
    return builder.bitcast(kept, values[0].type)


@_compiled_as(lambda lanes: lanes, _power_of_two)
def power_of_two(lanes: Lanes) -> Lanes:
    """The largest power of two that is not above each lane's magnitude."""
    return (lanes.view(np.int64) & 0x7FF << 52).view(np.float64)


def _first_true(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    bits = builder.bitcast(values[0], ir.IntType(WIDTH))
    return builder.zext(builder.cttz(bits, cgutils.false_bit), ir.IntType(64))


@_compiled_as(lambda mask: types.int64, _first_true)
def first_true(mask: Lanes) -> int:
    """The first lane in which ``mask`` holds, or else ``WIDTH``."""
    return int(np.append(mask, True).argmax())


def _define(operation: Any, of_floats: str, of_integers: str = "") -> None:
    """Give lanes an operator, by the names of its instructions or the sign of its comparison."""
    compares = not (of_floats or of_integers).isidentifier()

    def result(left: _LanesType, right: Any) -> _LanesType:
        return _LanesType(types.boolean, left.width) if compares else left

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = signature.args
        both = values[0], _spread(context, builder, values[1], right, left)
        floats = left.element == types.float64
        if compares:
            return (builder.fcmp_ordered if floats else builder.icmp_signed)(of_floats, *both)
        return getattr(builder, of_floats if floats else of_integers)(*both)

    _compiled_as(result, build, _LanesType, types.Type)(operation)


_define(operator.add, "fadd", "add")
_define(operator.sub, "fsub", "sub")
_define(operator.mul, "fmul", "mul")
_define(operator.truediv, "fdiv")
_define(operator.and_, "", "and_")
_define(operator.or_, "", "or_")
_define(operator.lt, "<")
_define(operator.le, "<=")
_define(operator.eq, "==")
_define(operator.ne, "!=")
