"""A vector of 32 floats for Numba kernels. LLVM maps it to whatever registers the processor has.

Numba has no bf16, and does not vectorise loops as short as an attention head. ``load`` and
``store`` take a matrix of float32, or of int16 that holds bf16, so that one kernel serves both.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from fidelign.core import compilation

WIDTH = 32
Array = NDArray[Any]
# Inside a kernel these have Numba's types, which a checker cannot follow.
kernel: Callable[..., Callable[[Any], Any]] = partial(compilation.kernel, error_model="numpy")
_intrinsic: Callable[[Any], Any] = intrinsic

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(_FLOAT, WIDTH), ir.VectorType(_INT, WIDTH)
_HALVES = ir.VectorType(ir.IntType(16), WIDTH)
_FAST = ("reassoc", "contract", "nsz", "arcp")


def fit(*tensors: torch.Tensor) -> bool:
    """Whether the kernels can take these tensors."""
    return all(each.is_cpu and each.shape[-1] % WIDTH == 0 for each in tensors)


def array(tensor: torch.Tensor) -> Array:
    """A tensor's memory, as ``load`` and ``store`` take it. A strided tensor is copied."""
    tensor = tensor.detach().contiguous()
    return (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).numpy()


class _Lanes(types.Type):
    """Numba's name for the vector."""


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _spread(builder: Any, scalar: Any) -> Any:
    vector = builder.insert_element(ir.VectorType(scalar.type, WIDTH)(None), scalar, _INT(0))
    return builder.shuffle_vector(vector, vector, _INTS(0))


def _llvm(builder: Any, name: str, *values: Any, result: Any = _FLOATS) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32")
    return builder.call(function, values, fastmath=(*_FAST, "nnan"))


def _operation(
    emit: Callable[..., Any], arity: int, result: Any = _LANES, name: Any = None
) -> Callable[..., Any]:
    """Teach Numba a function of vectors. A number in a vector's place fills every lane."""
    name = name or (lambda *_: None)

    def typer(*kinds: Any) -> Any:
        is_operator = name.__module__ == "_operator"
        return None if is_operator and _LANES not in kinds else result

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = [
            value
            if kind == _LANES
            else _spread(builder, context.cast(builder, value, kind, types.float32))
            for value, kind in zip(values, signature.args, strict=True)
        ]
        return emit(builder, *vectors)

    type_callable(name)(lambda _: (lambda a: typer(a)) if arity == 1 else lambda a, b: typer(a, b))
    for kinds in {(_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)}:
        lower_builtin(name, *kinds[:arity])(lower)
    return name  # type: ignore[no-any-return]


def _arithmetic(instruction: str, builder: Any, left: Any, right: Any) -> Any:
    return getattr(builder, instruction)(left, right, flags=_FAST)


def _exp(builder: Any, values: Any) -> Any:
    """2 to the nearest whole power, times a Taylor series of the rest. Six digits are right."""
    multiply, add = (partial(_arithmetic, name, builder) for name in ("fmul", "fadd"))
    bounded = _llvm(
        builder, "minnum", _llvm(builder, "maxnum", values, _FLOATS(-60.0)), _FLOATS(60.0)
    )
    power = _llvm(builder, "rint", multiply(bounded, _FLOATS(1.4426950408889634)))
    rest, series = add(bounded, multiply(power, _FLOATS(-0.6931471805599453))), _FLOATS(1 / 720)
    for factorial in (120, 24, 6, 2, 1, 1):
        series = add(multiply(series, rest), _FLOATS(1 / factorial))
    exponent = builder.shl(builder.fptosi(power, _INTS), _INTS(23))
    return builder.bitcast(builder.add(builder.bitcast(series, _INTS), exponent), _FLOATS)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _spelling in (_name, f"i{_name}"):
        _operation(partial(_arithmetic, _instruction), 2, name=getattr(operator, _spelling))

filled = _operation(lambda _, values: values, 1)
exp = _operation(_exp, 1)
maximum = _operation(lambda builder, *both: _llvm(builder, "maxnum", *both), 2)
largest = _operation(
    lambda builder, values: _llvm(builder, "vector.reduce.fmax", values, result=_FLOAT),
    1,
    types.float32,
)
total = _operation(
    lambda builder, values: _llvm(builder, "vector.reduce.fadd", _FLOAT(0), values, result=_FLOAT),
    1,
    types.float32,
)


def _address(context: Any, builder: Any, kind: Any, matrix: Any, *place: Any) -> Any:
    matrix = context.make_array(kind)(context, builder, matrix)
    pointer = cgutils.get_item_pointer(context, builder, kind, matrix, place)
    return builder.bitcast(
        pointer, (_HALVES if kind.dtype == types.int16 else _FLOATS).as_pointer()
    )


@_intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """``matrix[row, column : column + WIDTH]``."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        loaded = builder.load(_address(context, builder, matrix, *values), align=2)
        if loaded.type == _FLOATS:
            return loaded
        return builder.bitcast(builder.shl(builder.zext(loaded, _INTS), _INTS(16)), _FLOATS)

    return _LANES(matrix, types.intp, types.intp), emit


@_intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """Set ``matrix[row, column : column + WIDTH]``, rounding to the nearest bf16."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        *place, stored = values
        if matrix.dtype == types.int16:
            rounded = builder.add(builder.bitcast(stored, _INTS), _INTS(0x8000))
            stored = builder.trunc(builder.lshr(rounded, _INTS(16)), _HALVES)
        builder.store(stored, _address(context, builder, matrix, *place), align=2)

    return types.none(matrix, types.intp, types.intp, _LANES), emit


@_intrinsic
def kept(_: Any, counter: Any, rate: Any) -> Any:
    """Dropout's factors for elements from ``counter`` on: 0, or 1 / (1 - rate).

    They are a hash of the counter (MurmurHash3's last step), which a backward pass can repeat.
    """

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        first, share = (_spread(builder, value) for value in values)
        bits = builder.add(first, _INTS(list(range(WIDTH))))
        for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
            bits = builder.mul(builder.xor(bits, builder.lshr(bits, _INTS(shift))), _INTS(factor))
        draws = builder.sitofp(builder.lshr(bits, _INTS(8)), _FLOATS)
        keep = builder.fcmp_ordered(">=", draws, builder.fmul(share, _FLOATS(2.0**24)))
        scale = builder.fdiv(_FLOATS(1.0), builder.fsub(_FLOATS(1.0), share))
        return builder.select(keep, scale, _FLOATS(0.0))

    return _LANES(types.uint32, types.float32), emit
