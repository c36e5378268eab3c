"""Compiles a colour operator, written in Python, for the C++ kernel in blend.cu to call."""

from pathlib import Path

import numba
import numpy as np
from cuda.parallel.experimental.struct import gpu_struct
from numba import cuda


@gpu_struct
class Rgb:
    r: np.uint8
    g: np.uint8
    b: np.uint8


def blend(top, bottom):
    return (top.g + bottom.g) // 2


rgb = numba.typeof(Rgb(0, 0, 0))
ptx, _ = cuda.compile(blend, numba.int32(rgb, rgb), abi="c")
Path("blend.ptx").write_text(ptx)
