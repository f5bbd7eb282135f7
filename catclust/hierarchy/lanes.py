"""Vectors of 64 floats for kernels, held in registers.

Left to itself, LLVM vectorises a sum over variables through memory, several times slower. These
types spell the vectors out; LLVM still fits them to whatever instructions the processor has.
Arithmetic takes lanes or plain numbers alike, so a formula is written once for both.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending
from numba.core import cgutils, types
from numba.extending import models, overload, register_model

WIDTH = 64

Lanes = Any
"""In annotations: a vector of WIDTH floats, or one float."""

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), WIDTH))


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    vector = context.get_value_type(_LanesType(array_type.dtype))
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())


def _convert(context: Any, builder: Any, value: Any, source: Any, target: Any) -> Any:
    if not isinstance(target, _LanesType):
        return context.cast(builder, value, source, target)
    vector = context.get_value_type(target)
    if isinstance(source, _LanesType):
        widening = source.dtype.bitwidth < target.dtype.bitwidth
        return value if source == target else (builder.fpext if widening else builder.fptrunc)(value, vector)
    number = context.cast(builder, value, source, target.dtype)
    first = builder.insert_element(ir.Constant(vector, None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None))


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The WIDTH values from `index` of a contiguous array, counted as if it were flat."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return _LanesType(array.dtype)(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        vector = _convert(context, builder, values[2], lanes, _LanesType(array.dtype))
        builder.store(vector, _address(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.intp, lanes), emit


@intrinsic
def spread(_: Any, value: Any, array: Any) -> Any:
    """A number or lanes, as lanes of the array's precision."""
    result = _LanesType(array.dtype)
    return result(value, array), lambda context, builder, _, values: _convert(
        context, builder, values[0], value, result
    )


@intrinsic
def at_most(_: Any, lanes: Any, limit: Any) -> Any:
    """One bit for each lane, set where it does not exceed the limit."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        limits = _convert(context, builder, values[1], limit, lanes)
        return builder.bitcast(builder.fcmp_ordered("<=", values[0], limits), ir.IntType(WIDTH))

    return types.int64(lanes, limit), emit


def _elementwise(emit: Callable[..., Any], *operands: Any) -> Any:
    """Signature and code of an operation whose operands all take the type of the first lanes among them."""
    result = next((operand for operand in operands if isinstance(operand, _LanesType)), types.float64)

    def convert_and_emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        pairs = zip(values, operands, strict=True)
        return emit(builder, *(_convert(context, builder, value, source, result) for value, source in pairs))

    return result(*operands), convert_and_emit


@intrinsic
def where_above(_: Any, value: Any, limit: Any, then: Any, otherwise: Any) -> Any:
    """`then` where value > limit, else (also for NaN) `otherwise`."""

    def emit(builder: Any, value: Any, limit: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", value, limit), then, otherwise)

    return _elementwise(emit, value, limit, then, otherwise)


@intrinsic
def root(_: Any, value: Any) -> Any:
    def emit(builder: Any, x: Any) -> Any:
        vector = isinstance(x.type, ir.VectorType)
        suffix = f"v{WIDTH}{x.type.element.intrinsic_name}" if vector else x.type.intrinsic_name
        signature = ir.FunctionType(x.type, [x.type])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, signature, f"llvm.sqrt.{suffix}"), [x]
        )

    return _elementwise(emit, value)


def _define_operator(symbol: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return _elementwise(lambda builder, x, y: getattr(builder, instruction)(x, y), left, right)

    def on_lanes(left, right):  # type: ignore[no-untyped-def]  # numba wants both signatures alike
        if isinstance(left, _LanesType) or isinstance(right, _LanesType):
            return lambda left, right: apply(left, right)
        return None

    overload(symbol, jit_options={"forceinline": True})(on_lanes)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
