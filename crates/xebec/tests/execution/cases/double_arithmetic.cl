// Few enough operations to be written out, with a constant that widens a float expression.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
TEST() {
    START;
    double x = REAL(0) * 0.1, y = (long)WIDE(1), sum = five;
    for (uint i = 0; i < id % 5; i++)
        sum = sum * x - 1;
    PUT_WIDE(as_ulong(sum));
    PUT(x < y ? (int)(x * 1e6) : as_int((float)y));
}
