// What IEEE 754 defines exactly, on ordinary numbers and on any bits: NaNs, infinities and subnormals.
#define OPERATORS(x, y) \
    NEAR(x + y); NEAR(x - y); NEAR(x * y); NEAR(-x * fabs(y)); NEAR(fma(x, y, x)); NEAR(x * y + x); \
    NEAR(floor(x)); NEAR(ceil(x)); NEAR(trunc(x)); NEAR(rint(x)); NEAR(round(x)); NEAR(copysign(x, y)); \
    NEAR(fmin(x, y)); NEAR(fmax(x, y)); NEAR(fdim(x, y)); NEAR(x < y ? x : y); \
    PUT(x < y); PUT(x <= y); PUT(x == y); PUT(x != y); PUT(!(x > y)); PUT(!(x >= y)); PUT(islessgreater(x, y)); \
    PUT(isordered(x, y)); PUT(isunordered(x, y)); PUT(isnan(x)); PUT(isinf(x)); PUT(isfinite(x)); PUT(isnormal(x)); \
    PUT(signbit(x))
// Signalling NaNs are made quiet, since devices differ on them.
float quiet(uint bits) { return as_float((bits & 0x7fffffff) > 0x7f800000 ? bits | 0x400000 : bits); }
TEST() {
    START;
    float x = REAL(0), y = REAL(1), u = quiet(WORD(0)), v = quiet(WORD(1)), infinite = id % 2 ? INFINITY : -INFINITY;
    OPERATORS(x, y); OPERATORS(u, v); OPERATORS(x, reals[five]); OPERATORS(reals[1], reals[five]);
    OPERATORS(u, 0.5f); OPERATORS(infinite, v); OPERATORS((float)(id * 0.5f - 9), x);
    PUT(as_uint(-0.0f * fabs(x))); PUT(as_uint(x - x)); PUT(as_uint(-(x - x))); PUT(as_uint(-0.0f * fabs(x) + 0.0f));
    NEAR(clamp(x, 0.0f, 1.0f)); NEAR(clamp(x * y, -2.0f, 3.0f)); NEAR(step(x, y)); NEAR(sign(x));
}
