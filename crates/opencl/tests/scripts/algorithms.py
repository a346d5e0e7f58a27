"""PyOpenCL's own reduction and scan give NumPy's answers."""

import numpy as np
import pyopencl as cl
import pyopencl.array
from pyopencl.reduction import ReductionKernel
from pyopencl.scan import InclusiveScanKernel

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
numbers = np.random.default_rng(1).integers(-99, 99, 20_011, dtype=np.int32)
array = cl.array.to_device(queue, numbers)

squares = ReductionKernel(context, np.int64, "0", "a + b", "x[i] * x[i]", "__global const int *x")
assert squares(array).get() == np.sum(numbers.astype(np.int64) ** 2)

InclusiveScanKernel(context, np.int32, "a + b", "0")(array)
np.testing.assert_array_equal(array.get(), np.cumsum(numbers))
