"""The processor's prefetch instruction, which Numba lacks.

A kernel is a few dozen values in each band of each line. The processor cannot foresee such
strides, and left to itself spends half of the sampling time waiting for memory.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from beltsort.arrays import Lines

_ADDRESS, _INT = ir.IntType(8).as_pointer(), ir.IntType(32)
_READ, _KEEP, _DATA = _INT(0), _INT(3), _INT(1)


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), _ADDRESS)
        signature = ir.FunctionType(ir.VoidType(), [_ADDRESS, _INT, _INT, _INT])
        instruction = builder.module.declare_intrinsic("llvm.prefetch", [_ADDRESS], signature)
        builder.call(instruction, [address, _READ, _KEEP, _DATA])

    return types.void(array, index), generate


prefetch = cast(Callable[[Lines, np.int64], None], intrinsic(_prefetch))
"""In compiled code, asks for `array.flat[index]`. Past the end, it does nothing."""
