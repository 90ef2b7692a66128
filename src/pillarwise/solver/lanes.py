"""A Numba type for WIDTH single-precision numbers that are computed on together.

Kernels written on `Lanes` read like scalar code, and every operation becomes vector instructions of
whatever width the processor has. Unlike a loop left to the auto-vectoriser, they cannot silently
fall back to scalars, and they can skip work that none of them needs.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 16 if binding.get_host_cpu_features().get("avx512f") else 8
"""As many as a vector register holds: more would spill, and run slower."""

Lanes: TypeAlias = Any
"""In kernels: + - * / with numbers or Lanes; < and > give a Mask."""
Mask: TypeAlias = Any
Emitter: TypeAlias = Callable[..., Any]

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(1), WIDTH)
_FUSABLE = ("contract",)  # allows fused multiply-add, and nothing else of fastmath


def _numba_type(name: str, vector: Any) -> Any:
    kind = type(name, (types.Type,), {"__module__": __name__})
    register_model(kind)(lambda manager, front: models.PrimitiveModel(manager, front, vector))
    globals()[name] = kind  # the cache pickles types by name
    return kind(name)


_lanes, _mask = _numba_type("_LanesType", _FLOATS), _numba_type("_MaskType", _BITS)


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """A number in every lane; Lanes and Masks pass through."""
    if kind in (_lanes, _mask):
        return value
    single = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_FLOATS(None), single, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _typed(result: Any, emit: Emitter, *kinds: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        pairs = zip(values, kinds, strict=True)
        return emit(builder, *(_spread(context, builder, value, kind) for value, kind in pairs))

    return result(*kinds), generate


def _unary(emit: Emitter, result: Any = _lanes) -> Callable[[Any], Any]:
    return intrinsic(lambda _, a: _typed(result, emit, a))  # type: ignore[no-any-return]


def _binary(emit: Emitter, result: Any = _lanes) -> Callable[[Any, Any], Any]:
    return intrinsic(lambda _, a, b: _typed(result, emit, a, b))  # type: ignore[no-any-return]


def _llvm(name: str) -> Emitter:
    def emit(builder: Any, value: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
        return builder.call(function, [value])

    return emit


def _overload_operator(symbol: Any, emit: Emitter, result: Any = _lanes) -> None:
    operation = _binary(emit, result)
    overload(symbol, jit_options={"forceinline": True})(
        lambda a, b: (lambda a, b: operation(a, b)) if _lanes in (a, b) else None
    )


_overload_operator(operator.add, lambda build, a, b: build.fadd(a, b, flags=_FUSABLE))
_overload_operator(operator.sub, lambda build, a, b: build.fsub(a, b, flags=_FUSABLE))
_overload_operator(operator.mul, lambda build, a, b: build.fmul(a, b, flags=_FUSABLE))
_overload_operator(operator.truediv, lambda build, a, b: build.fdiv(a, b))
_overload_operator(operator.lt, lambda build, a, b: build.fcmp_ordered("<", a, b), _mask)
_overload_operator(operator.gt, lambda build, a, b: build.fcmp_ordered(">", a, b), _mask)

splat = _unary(lambda _, a: a)
sqrt = _unary(_llvm("sqrt"))
absolute = _unary(_llvm("fabs"))
greater = _binary(lambda build, a, b: build.select(build.fcmp_ordered("<", a, b), b, a))
lesser = _binary(lambda build, a, b: build.select(build.fcmp_ordered(">", a, b), b, a))
anywhere = _unary(
    lambda build, mask: cgutils.is_true(build, build.bitcast(mask, ir.IntType(WIDTH))),
    types.boolean,
)
where: Callable[[Mask, Lanes, Lanes], Lanes] = intrinsic(
    lambda _, mask, a, b: _typed(_lanes, lambda build, *values: build.select(*values), mask, a, b)
)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), _FLOATS.as_pointer())


def _load(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), typ=_FLOATS, align=4)

    return (_lanes(array, types.intp), generate) if array.dtype == types.float32 else None


def _store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return (
        (types.void(array, types.intp, _lanes), generate) if array.dtype == types.float32 else None
    )


load: Callable[[Any, int], Lanes] = intrinsic(_load)
"""The WIDTH numbers from a flat index of a contiguous float32 array. Bounds are not checked."""
store: Callable[[Any, int, Lanes], None] = intrinsic(_store)
