"""A warp shuffle of our own, whose direction the kernel chooses."""

import numpy as np
from llvmlite import ir
from numba import cuda, int32
from numba.core import cgutils
from numba.extending import intrinsic

UP, DOWN = 1, 2


@intrinsic
def shuffle(typingctx, direction, value):
    def codegen(context, builder, signature, args):
        direction, value = args
        i32 = ir.IntType(32)
        function_type = ir.FunctionType(ir.LiteralStructType([i32, ir.IntType(1)]), [i32] * 5)
        shfl = cgutils.get_or_insert_function(builder.module, function_type, "llvm.nvvm.shfl.sync.i32")
        pair = builder.call(shfl, [i32(-1), direction, value, i32(1), i32(31)])
        return builder.extract_value(pair, 0)

    return int32(int32, int32), codegen


@cuda.jit
def differences(values, direction):
    lane = cuda.laneid
    values[lane] -= shuffle(direction, values[lane])


values = cuda.to_device(np.arange(32, dtype=np.int32))
differences[1, 32](values, np.int32(DOWN))
print(values.copy_to_host())
