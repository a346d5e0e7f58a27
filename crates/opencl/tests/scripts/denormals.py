"""`-cl-denorms-are-zero` flushes denormals, and keeps each function's normal results of normal arguments."""

import numpy as np
import pyopencl as cl

ONE = """acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt cos cosh cospi erf erfc exp exp2 exp10 expm1 lgamma
    log log2 log10 log1p logb rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma round"""
TWO = "atan2 atan2pi fdim fmod hypot nextafter pow powr remainder"
OTHERS = ["x / y", "ldexp(x, (int)y)", "pown(x, (int)y)", "rootn(x, (int)y)", "normalize((float2)(x, y)).x"]
EXPRESSIONS = [f"{name}(x)" for name in ONE.split()] + [f"{name}(x, y)" for name in TWO.split()] + OTHERS
# Division has other code, and each form may be 2.5 ULP off. The last three lose a correction that is denormal.
TOLERANCES = dict.fromkeys(["x / y", "atan2(x, y)", "atan2pi(x, y)"], 6e-7)
TOLERANCES |= dict.fromkeys(["sinpi(x)", "tanpi(x)", "tgamma(x)"], 2.4e-7)
SMALLEST = np.finfo(np.float32).tiny
COUNT = 1 << 14

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)


def results(expressions, options, x, y):
    stores = "".join(f"out[{row * len(x)} + i] = {text};" for row, text in enumerate(expressions))
    source = f"""kernel void k(global float *xs, global float *ys, global float *out) {{
        int i = get_global_id(0); float x = xs[i], y = ys[i]; {stores} }}"""
    out = np.zeros((len(expressions), len(x)), np.float32)
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=each) for each in (x, y, out)]
    cl.Program(context, source).build(options).k(queue, x.shape, None, *buffers)
    cl.enqueue_copy(queue, out, buffers[2])
    return out


def arguments(seed):
    """Numbers of any size, and many near the bottom of the range, near one, and where exponentials underflow."""
    random = np.random.default_rng(seed)
    ranges = (-126, 128), (-126, -120), (-3, 3), (3, 7.2)
    powers = np.concatenate([random.uniform(*ends, COUNT // len(ranges)) for ends in ranges])
    return (random.permutation(2**powers) * random.choice([-1, 1], COUNT)).astype(np.float32)


edge = np.array([SMALLEST], np.float32)
assert results(["x * y"], "", edge, np.float32([0.5])) == SMALLEST / 2
assert results(["x * y"], "-cl-denorms-are-zero", edge, np.float32([0.5])) == 0

x, y = arguments(1), arguments(2)
wrong = []
for expressions, options in (EXPRESSIONS, ""), (["x / y", "sqrt(x)"], "-cl-fp32-correctly-rounded-divide-sqrt"):
    kept, flushed = (results(expressions, options + more, x, y) for more in ("", " -cl-denorms-are-zero"))
    for text, want, got in zip(expressions, kept, flushed):
        tolerance = 0 if options else TOLERANCES.get(text, 0)
        agrees = np.isclose(got, want, tolerance, 0, equal_nan=True) | (abs(want) <= SMALLEST) & (abs(got) <= SMALLEST)
        if not agrees.all():
            at = agrees.argmin()
            wrong.append(f"{text} {options} of {x[at]}, {y[at]} is {got[at]}, not {want[at]}")
assert not wrong, "\n".join(wrong)
