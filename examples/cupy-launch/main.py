"""Lets a field decay on the GPU, one step at a time."""

from pathlib import Path

import cupy as cp
import numpy as np

module = cp.RawModule(code=(Path(__file__).parent / "decay.cu").read_text())
decay = module.get_function("decay")

field = cp.ones(1024, dtype=np.float32)
for _ in range(10):
    decay((4,), (256,), (field, 0.5, field.size))
print(field[:4])
