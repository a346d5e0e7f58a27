// PoCL has no half arithmetic. One operation in float, rounded to half, gives the same result.
#ifdef REFERENCE
typedef float number;
float rounded(float x) { ushort bits; vstore_half(x, 0, (half *)&bits); return vload_half(0, (half *)&bits); }
#else
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half number;
#define rounded(x) ((half)(x))
#endif
TEST() {
    START;
    number x = rounded(REAL(0)), y = rounded(REAL(1)), shared = rounded(reals[five]);
    NEAR(x); NEAR(rounded(x + y)); NEAR(rounded(x * y)); NEAR(rounded(shared - x)); NEAR(rounded(shared * shared));
    NEAR(-x); NEAR(fabs(x)); NEAR(fmin(x, y)); NEAR(floor(x)); NEAR(x < y ? x : shared); PUT(x >= y); PUT((int)x);
    NEAR(rounded((int)WORD(0) >> 18));
    number sum = 0;
    for (uint i = 0; i < id % 7; i++)
        sum = rounded(sum + x);
    NEAR(sum);
}
