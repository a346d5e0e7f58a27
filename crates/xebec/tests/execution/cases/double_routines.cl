// Enough operations for shared routines, on vectors and under a branch.
// ulps: 1
// emits: call
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
TEST() {
    START;
    double8 v = convert_double8(vload8(id, reals));
    v = v * v.s12345670 + v - v.s76543210 * 0.3;
    PUT_WIDE(as_ulong(v.s0) ^ as_ulong(v.s3) ^ as_ulong(v.s7));
    if (id % 3)
        NEAR(exp(v.s1));
}
