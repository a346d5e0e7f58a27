// These have no stated accuracy. The bound is that of the half_ functions.
// ulps: 8192
TEST() {
    START;
    float x = fabs(REAL(0)) + 1.5f, y = REAL(1);
    NEAR(native_divide(y, x)); NEAR(native_recip(x)); NEAR(native_sqrt(x)); NEAR(native_rsqrt(x)); NEAR(native_exp(y));
    NEAR(native_exp2(y)); NEAR(native_log(x)); NEAR(native_log2(x)); NEAR(native_powr(x, y)); NEAR(native_sin(y) + 2);
    NEAR(native_cos(y) + 2); NEAR(half_sqrt(x)); NEAR(half_exp(y)); NEAR(half_log(x)); NEAR(half_divide(y, x));
    NEAR(fast_length((float2)(x, y))); NEAR(mad(x, x, x));
}
