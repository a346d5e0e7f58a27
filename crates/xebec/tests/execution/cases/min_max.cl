// fires: combine-min-max
// emits: mul (16|M0) (sat)
// emits: sel (16|M0) (ge)f0.0 (sat)
#define BITS(x) PUT(isnan(x) ? 1 : as_uint(x))
#define CLAMPS(x) \
    BITS(fmin(fmax(x * 0.25f, 0.0f), 1.0f)); BITS(fmax(fmin(x, 1.0f), 0.0f)); BITS(fmin(fmax(x, 0.5f), 1.0f)); \
    BITS(fmax(fmin(x, 0.5f), 0.0f)); BITS(fmin(fmax(fmin(fmax(x, -4.0f), 2.0f), -1.0f), 3.0f)); \
    BITS(x > 2 ? x : 2); BITS(x < 2 ? 2 : x); PUT(x > -3 ? (int)x : -3); PUT(x < 16777216.0f ? (int)x : 16777217)
TEST() {
    START;
    float varying = id % 7 == 0 ? NAN : REAL(0), uniform = reals[five], nan = five == 5 ? NAN : uniform;
    CLAMPS(varying); CLAMPS(uniform); CLAMPS(nan);
    BITS(clamp(clamp(REAL(1) + REAL(2), 0.0f, 1.0f), 0.0f, 1.0f));
    float4 four = clamp(clamp(vload4(id, reals), -2.0f, 1.0f), 0.0f, 5.0f);
    BITS(four.x); BITS(four.w);
}
