// OpenCL allows these up to 4 ulps, and PoCL's own result has an error too.
// ulps: 6
TEST() {
    START;
    float x = REAL(0), y = REAL(1), any = as_float(WORD(0));
    NEAR(x / y); NEAR(1 / x); NEAR(sqrt(x)); NEAR(rsqrt(x)); NEAR(cbrt(x)); NEAR(hypot(x, y));
    NEAR(exp(x * y)); NEAR(exp2(x)); NEAR(exp10(x)); NEAR(expm1(x)); NEAR(log(x)); NEAR(log2(x)); NEAR(log10(x));
    NEAR(log1p(x)); NEAR(sin(x)); NEAR(cos(x)); NEAR(sinpi(x)); NEAR(cospi(x)); NEAR(asin(x / 8)); NEAR(acos(x / 8));
    NEAR(sinh(x)); NEAR(cosh(x)); NEAR(asinh(x)); NEAR(acosh(x)); NEAR(degrees(x)); NEAR(radians(x));
    NEAR(sin(any)); NEAR(cos(any)); NEAR(exp(any)); NEAR(log(any)); NEAR(sqrt(any)); NEAR(any / x);
    float cosine;
    NEAR(sincos(y, &cosine)); NEAR(cosine);
}
